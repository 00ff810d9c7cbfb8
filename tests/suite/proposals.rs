//! Exact distances, sweeps, and the ideas that the Graph Traverser's paper only proposes.

use heurlab::problem::Observable;
use heurlab::problem::Problem;
use heurlab::problem::tiles::Tiles16;
use heurlab::search::{Advice, Commit, Ending, Properties, SearchSettings, Searcher, enumerate};
use proptest::prelude::*;
use rand::seq::SliceRandom;
use serde_json::json;

use crate::common::*;
use crate::search::Graph;

#[test]
fn the_eight_puzzle_has_its_published_size_and_mean_distance() {
    let desk = Desk::new();
    let all = &desk.json("exact tiles:3x3 --goal spiral --evaluator manhattan")[0];
    assert_eq!(
        (number(all, "states"), number(all, "greatest_distance"), number(all, "overestimates")),
        (181_440.0, 30.0, 0.0)
    );
    assert!((number(all, "mean_distance") - 21.503).abs() < 5e-4);
    let hardest = desk.json("exact tiles:3x3 --goal spiral --at 30");
    assert_eq!(hardest.iter().filter(|row| numbers(row["state"].as_str().unwrap())[4] == 0).count(), 60);
}

#[test]
fn efficiencies_come_from_a_star_or_from_a_file() {
    let desk = Desk::new();
    let found = desk.json("solve tiles:3x3 --random 30 --exact");
    let lengths: String = found.iter().map(|row| format!("{}\r\n", row["optimal"])).collect();
    let read = desk
        .write("lengths.txt", format!("length\n{lengths}"))
        .json("solve tiles:3x3 --random 30 --optimal lengths.txt");
    assert!(
        found
            .iter()
            .all(|row| number(row, "development_efficiency") == number(row, "optimal") / number(row, "developed"))
    );
    assert_eq!(without_times(found), without_times(read));
    desk.refuses("solve tiles:3x3 --random 29 --optimal lengths.txt", &["30 lengths for 29 instances"]);
}

#[test]
fn a_sweep_gives_what_each_point_gives_alone() {
    let desk = Desk::new();
    let experiment = "problem = 'tiles:3x3'\ntest.random = 40\nevaluator.formula = 'manhattan + w * sequence'\n[sweep]\n\
        w = { from = 0, to = 1, count = 3 }\nsearch.tree = [30, 90]";
    let rows = desk.write("e.toml", experiment).json("run e.toml --out run");
    assert_eq!(rows.len(), 6);
    for row in rows {
        let alone = desk.json(&format!(
            "solve tiles:3x3 --random 40 --seed 0 --tree {} -e manhattan+{}*sequence",
            row["search.tree"], row["w"]
        ));
        assert!((mean(&alone, "developed") - number(&row, "developed")).abs() < 1e-9);
    }
    assert!(desk.path("run/charts/heat-solved-1.png").exists() && desk.path("run/charts/sweep-solved.svg").exists());
    desk.write("e.toml", experiment.replace("search.tree", "search.tre"))
        .refuses("run e.toml", &["line 6", "did you mean `tree`"]);
    desk.write("e.toml", experiment.replace("search.tree", "v")).refuses("run e.toml", &["line 6", "neither"]);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_rule_is_met_exactly_when_enumeration_says_it_can_be(seed: u64, free in 1..5usize) {
        let stream = &mut stream(seed);
        let [mut goal, mut start] = [(); 2].map(|()| ["0", "1", "2", "3", "4", "5"]);
        start.shuffle(stream);
        goal.shuffle(stream);
        goal[..free].fill("*");
        goal.shuffle(stream);
        let puzzle = Tiles16::new(2, 3, &goal.join(" ")).unwrap();
        let instance = puzzle.instance(puzzle.parse_state(&start.join(" ")).unwrap());
        let distance = enumerate(&puzzle, &instance).unwrap()[0].1;
        let outcome = solve(&puzzle, &instance, &formula(&puzzle, "manhattan"), &SearchSettings::weighted(1.0));
        prop_assert_eq!(puzzle.is_cut_off(&instance.start, &instance.goal), distance.is_infinite());
        if distance.is_finite() {
            prop_assert_eq!(outcome.effort.cost, distance);
            prop_assert!(puzzle.show_state(&outcome.state).split(' ').zip(goal).all(|(tile, wanted)| wanted == "*" || tile == wanted));
        }
    }
}

fn variants() -> [SearchSettings; 6] {
    let plain = SearchSettings { practice: Some(60), ..SearchSettings::default().capped(20_000) };
    [
        SearchSettings { both_ends: true, ..plain.clone() },
        SearchSettings { inspect: true, ..plain.clone() },
        SearchSettings { operators: Some(2), ..plain.clone() },
        SearchSettings { macros: 8, commit: Some(Commit::Steps(2)), ..plain.clone().capped(300) },
        SearchSettings { macros: 8, ..plain.clone() },
        SearchSettings { advice: Some(Advice { formula: "misplaced".into(), every: 2, among: 5 }), ..plain },
    ]
}

#[test]
fn every_proposal_gives_paths_that_replay_in_single_moves() {
    let puzzle = Tiles16::new(3, 4, "blank-last").unwrap();
    let evaluator = formula(&puzzle, "manhattan + 2 * conflicts");
    let totals = |settings: &SearchSettings| {
        let (mut searcher, stream) = (Searcher::new(&puzzle, settings).unwrap(), &mut stream(1));
        let (mut solved, mut total) = (0, heurlab::search::Effort::default());
        for _ in 0..50 {
            let instance = puzzle.random_instance(stream);
            let outcome = searcher.solve(&instance, &mut *evaluator.valuer()).unwrap();
            check_path(&puzzle, &instance, &outcome);
            solved += usize::from(outcome.ending == Ending::Solved);
            total += outcome.effort;
        }
        assert!(solved >= 45, "{settings:?}");
        total
    };
    let (plain, [both_ends, inspect, operators, _, macros, advice]) =
        (totals(&SearchSettings::default()), variants().each_ref().map(totals));
    assert!(both_ends.developed != plain.developed && advice.developed != plain.developed);
    assert!(inspect.developed == plain.developed && inspect.generated < plain.generated);
    assert!(operators.generated <= 2 * operators.developed);
    assert!(2 * macros.developed < plain.developed);
}

#[test]
fn a_search_with_no_path_ends_where_one_with_a_path_does() {
    let desk = Desk::new();
    let [with, without] = ["", "--no-path"].map(|option| {
        desk.json(&format!("solve tiles:3x3 --random 20 --goal '1 2 3 * * * * * *' --tree 50 --commit all {option}"))
    });
    for (with, without) in with.iter().zip(&without) {
        assert!(["outcome", "state", "developed"].iter().all(|field| with[field] == without[field]));
        assert_eq!((&without["moves"], &without["path_length"]), (&json!([]), &json!(null)));
    }
}

#[test]
fn inspection_tells_graphs_apart() {
    let tiles = &Desk::new().json("inspect tiles:4x4")[0];
    assert_eq!(
        (&tiles["symmetric"], &tiles["tree_like"], &tiles["most_children"]),
        (&json!(true), &json!(false), &json!(4))
    );
    assert!(tiles["undoing"].as_array().unwrap().contains(&json!("L/R")));

    let one_way = Graph::new(&[(0, 1, 1), (0, 2, 1), (2, 3, 1)], &[0.0; 4]);
    let found = Properties::inspect(&one_way, &one_way.instance(0));
    assert!(found.is_tree_like() && !found.is_symmetric && found.undoing.is_empty());
    let inspecting = SearchSettings { inspect: true, ..SearchSettings::default() };
    assert_eq!(solve(&one_way, &one_way.instance(0), &formula(&one_way, "h"), &inspecting).moves, [1, 2]);

    let (two_way, both_ends) = (
        Graph::new(&[(0, 1, 1), (1, 0, 1), (1, 2, 1), (2, 1, 1)], &[0.0; 3]),
        SearchSettings { both_ends: true, ..inspecting },
    );
    assert!(Searcher::new(&one_way, &both_ends).is_err());
    assert_eq!(solve(&two_way, &two_way.instance(0), &formula(&two_way, "h"), &both_ends).moves, [0, 2]);
}

#[test]
fn a_person_can_choose_and_revalue_nodes() {
    let desk = Desk::new();
    // The start's children are nodes 1 to 4: U, D, L and R. D is the best.
    let first_move = |typed: &str| {
        let reply = desk
            .run_typing("solve tiles:3x3 --state '1 2 3 4 0 6 7 5 8' -e manhattan --interactive --format json", typed);
        assert!(reply.err.contains("1 2 3 4 5 6 7 0 8"), "the frontier is shown");
        let row: serde_json::Value = serde_json::from_str(&reply.out).unwrap();
        (row["moves"][0].as_str().unwrap().to_owned(), number(&row, "developed"))
    };
    assert_eq!(first_move("\nrun\n"), ("D".into(), 2.0));
    assert_eq!(first_move("\nnonsense\n77\n3\nrun\n"), ("D".into(), 3.0));
    assert_eq!(first_move("\nvalue 4 -1\nquit\n"), ("R".into(), 1.0));
}

#[test]
fn learning_on_the_first_problems_makes_the_rest_cheaper() {
    let desk = Desk::new();
    let experiment = "problem = 'tiles:4x4'\nseeds = 3\nsequence = { problems = 12, learn_on = 3 }\nbudget.developments = 50_000\n\
        search = { tree = 250, resign = 5000 }\ntest.random = 1\nmethod = ['hill-climb', 'depth-fit']";
    desk.write("e.toml", experiment).json("run e.toml --out run");
    let (turns, searches) = (desk.json("export run sequence"), desk.json("export run searches"));
    let total = |rows: &[serde_json::Value], method: &str, wanted: &dyn Fn(&serde_json::Value) -> bool| -> f64 {
        rows.iter().filter(|row| row["method"] == method && wanted(row)).map(|row| number(row, "developed")).sum()
    };
    assert!(
        turns.iter().all(|row| row["is_learning"] == (row["method"] != "untuned" && number(row, "problem") <= 3.0))
    );
    assert_eq!(total(&turns, "depth-fit", &|row| row["is_learning"] == true), total(&searches, "depth-fit", &|_| true));
    let rest = |method| total(&turns, method, &|row| number(row, "problem") > 3.0);
    assert!(2.0 * rest("depth-fit") < rest("untuned") && rest("hill-climb") < rest("untuned"));
    assert!(desk.path("run/charts/sequence.svg").exists());
}
