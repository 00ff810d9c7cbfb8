//! Layered genetic programming, through the command line.

use crate::common::*;

const LEARN: &str = "learn tiles:3x3 --method evolve --set search.tree=60 --set method.population=24";

fn formulas(desk: &Desk, file: &str) -> toml::Table {
    desk.read(file).parse::<toml::Table>().unwrap()["formulas"].as_table().unwrap().clone()
}

#[test]
fn it_invents_a_better_formula_than_manhattan_on_any_threads_and_explain_reads_it() {
    let desk = Desk::new();
    let [one, three] = [1, 3].map(|threads| {
        without_times(desk.json(&format!("{LEARN} --developments 1e6 --threads {threads} --out e{threads}.toml")))
    });
    assert_eq!((&one, desk.read("e1.toml")), (&three, desk.read("e3.toml")));
    assert!(number(&one[1], "penetrance") > number(&one[0], "penetrance") + 0.1, "{one:?}");
    assert_eq!(Vec::from_iter(formulas(&desk, "e1.toml").keys()), ["near_goal", "midway", "whole"]);
    assert_eq!(
        desk.json("explain tiles:3x3 --state '1 2 3 4 0 6 7 5 8' --instead U -e e1.toml")[0]["instead"]["move"],
        "U"
    );
}

#[test]
fn the_pool_is_tried_first_and_evolved_only_where_it_falls_short() {
    let desk = Desk::new();
    desk.write("p.toml", "formula = 'whole'\npool = { good = 0, whole = 2 }\nformulas = { good = 'manhattan + 3 * sequence + 9 * conflicts', whole = '0 - good' }");
    let learn = |more: &str| {
        let spent = number(
            &desk.json(&format!("{LEARN} -e p.toml --out e.toml --set method.layered=false {more}"))[1],
            "spent",
        );
        (spent, formulas(&desk, "e.toml"))
    };
    for enough in ["--set method.memory=true", "--set method.enough=0.05"] {
        let (spent, pool) = learn(&format!("--developments 1e6 {enough}"));
        assert!(spent < 20_000.0);
        assert_eq!((pool["whole"].as_str(), pool["whole_1"].as_str()), (Some("good"), Some("0 - good")));
    }
    assert!(learn("--developments 300000").0 > 200_000.0);
    desk.refuses(&format!("{LEARN} --out e.toml --set method.memory=true"), &["needs a pool"]);

    let experiment = "problem = 'tiles:3x3'\nsearch.tree = 60\nevaluator = 'p.toml'\nbudget.seconds = 0.2\nmarks = []\nmethod = 'evolve'";
    desk.write("x.toml", experiment).json("run x.toml --out r");
    let steps = desk.json("export r steps");
    assert_eq!(steps.iter().find_map(|row| row["layer"].as_str()), Some("whole"));
    assert!(desk.read("r/index.html").contains("Generation"));
}

#[test]
fn go_is_learned_layer_by_layer_and_its_page_has_the_board_and_the_trees() {
    let desk = Desk::new();
    let experiment = "problem = 'go'\nbudget.developments = 150_000\nmarks = []\ntest.random = 10\nsearch.resign = 30\nmethod = { name = 'evolve', population = 6 }";
    desk.write("x.toml", experiment).json("run x.toml --out r");
    assert_eq!(
        Vec::from_iter(formulas(&desk, "r/evaluators/evolve.toml").keys()),
        ["liberties", "atari", "escape", "capture", "ladder", "race"]
    );
    assert!(
        ["aria-label=\"Board\"", "class=\"tree\"", "Generation"]
            .iter()
            .all(|part| desk.read("r/index.html").contains(part))
    );
}
