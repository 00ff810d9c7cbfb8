//! What holds for every kind of problem that a user can bring.

use crate::common::*;

fn kinds() -> [String; 6] {
    let [psvn, tws, map] = ["torus.psvn", "wheels.tws", "rooms.map"].map(|name| repository(&format!("data/{name}")));
    [psvn, tws, map, "cube".into(), "pancake:9".into(), "sokoban".into()]
}

#[test]
fn every_method_and_chart_works_on_every_kind() {
    let methods: Vec<String> = puzzle_methods().map(|name| format!("'{name}'")).collect();
    for problem in kinds() {
        let desk = Desk::new();
        let experiment = format!(
            "problem = '{problem}'\nbudget.developments = 6000\nsearch.tree = 100\nmarks = []\n\
             test = [{{ random = 5 }}, {{ random = 5, search = {{ name = 'beam', width = 5, resign = 50 }} }}]\n\
             method = [{}, {{ name = 'best', label = 'network', evaluator = 'network' }}]",
            methods.join(", ")
        );
        assert_eq!(desk.write("e.toml", experiment).json("run e.toml --out run").len(), 2 * (methods.len() + 1));
        assert!(desk.read("run/index.html").contains("<svg"));
    }
}

#[test]
fn every_search_works_on_every_kind() {
    let desk = Desk::new();
    for problem in kinds() {
        for search in [
            "",
            "--path-weight 1",
            "--search beam --width 9",
            "--commit 2",
            "--commit all",
            "--prune",
            "--no-path",
            "--inspect",
            "--operators 2 --macros 2 --practice 2",
            "-e network --picture p.html",
        ] {
            let rows = desk.json(&format!("solve '{problem}' --random 2 --tree 200 --resign 500 {search}"));
            assert!(
                rows.iter().all(|row| row["outcome"] != "unreachable" && number(row, "developed") <= 500.0),
                "{problem} {search}"
            );
        }
        let both_ends = desk.run(&format!("solve '{problem}' --random 2 --both-ends --tree 2000"));
        assert_eq!(both_ends.code == 0, !problem.ends_with("psvn") && problem != "sokoban", "{}", both_ends.err);
    }
}

#[test]
fn an_evaluator_goes_with_the_rules_and_not_with_the_files_name() {
    let (desk, rules) = (Desk::new(), std::fs::read_to_string(repository("data/torus.psvn")).unwrap());
    desk.write("a.psvn", &rules)
        .write("B.PSVN", format!("# A copy\n{}", rules.to_lowercase()))
        .json("learn a.psvn --developments 300000 --out e.toml");
    assert!(
        desk.json("solve B.PSVN --random 20 -e e.toml --resign 20000").iter().all(|row| row["outcome"] == "solved")
    );
    desk.refuses("solve pancake:12 --random 1 -e e.toml", &["a.psvn", "pancake:12"]);
    desk.refuses("solve a.psvn --random 1 -e e.toml --goal '1 - - - - - - - - - - -'", &["made for the goal"]);
    desk.write("e2.toml", "problem = 'a.psvn'").json("run e2.toml --out run");
    desk.write("a.psvn", rules.replace("LABEL top", "COST 2"))
        .refuses("solve a.psvn --random 1 -e e.toml", &["another file of the same name"]);
    desk.refuses("run e2.toml --out run", &["different run"]);
}

#[test]
fn a_dead_end_does_not_poison_the_labels() {
    // From each of ten cells one move goes on, one falls into a pit, and one into a loop too long to exhaust.
    let mut rules: String = (0..9).map(|cell| format!("{cell} 0 => {} 0 LABEL on\n", cell + 1)).collect();
    rules += "- 0 => - 1 LABEL pit\n- 0 => - 2 LABEL loop\n- 99 => - 2\n";
    (2..99).for_each(|place| rules += &format!("- {place} => - {}\n", place + 1));
    let desk = Desk::new();
    desk.write("p.psvn", format!("2 10 100\n{rules}GOAL 9 0")).json("learn p.psvn --developments 600000 --out e.toml");
    for cell in [0, 4, 7] {
        let moves = desk.json(&format!("moves p.psvn --state '{cell} 0' -e e.toml"));
        assert!(
            moves[0]["move"] == "ON" && (number(&moves[0], "value") - f64::from(8 - cell)).abs() < 0.5,
            "{moves:?}"
        );
        assert!(
            moves[1..].iter().all(|row| (f64::from(10 - cell)..100.0).contains(&number(row, "value"))),
            "{moves:?}"
        );
    }
    let small = "2 3 3\n- 0 => Z -\nGOAL 0 2";
    assert_eq!(
        desk.write("s.psvn", small).json("solve s.psvn --state '0 0' --inspect --resign 99")[0]["outcome"],
        "unreachable"
    );
    assert_eq!(desk.json("solve p.psvn --state '0 2' -e e.toml")[0]["outcome"], "unreachable");
    assert_eq!(desk.json("solve p.psvn --state '0 2' -e e.toml --resign 50")[0]["outcome"], "resigned");
}

#[test]
fn the_tutorial_has_the_sample_puzzle_as_it_is() {
    let [tutorial, rules] =
        ["docs/tutorial.md", "data/torus.psvn"].map(|file| std::fs::read_to_string(repository(file)).unwrap());
    assert!(rules.lines().filter(|line| !line.starts_with('#')).all(|line| tutorial.contains(line)));
}
