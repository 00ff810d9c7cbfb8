//! The trained evaluators that come with heurlab.

use heurlab::evaluator::Shipped;
use heurlab::problem::Observable;
use heurlab::problem::Problem;
use heurlab::problem::tiles::{Tiles16, Tiles32};
use proptest::prelude::*;

use crate::common::*;

fn spelt(board: &[usize]) -> String {
    board.iter().map(usize::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
fn they_take_under_five_megabytes() {
    let files = std::fs::read_dir(repository("data/evaluators")).unwrap();
    assert!(files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>() < 5_000_000);
}

#[test]
fn the_cube_is_solved_with_no_options() {
    let (desk, scramble) = (Desk::new(), "R U F' L D D B R' U F F D' L B' U R D F' L' B U' R F D L L U B' R' F");
    let row = desk.write("cube.txt", scramble).json("solve cube cube.txt").remove(0);
    let moves: Vec<_> = row["moves"].as_array().unwrap().iter().map(|turn| turn.as_str().unwrap()).collect();
    desk.write("both.txt", format!("{scramble} {}", moves.join(" ")));
    assert!(row["outcome"] == "solved" && moves.len() <= 26, "{row}");
    assert_eq!(number(&desk.json("solve cube both.txt -e 0 --resign 1")[0], "developed"), 0.0);
}

#[test]
fn their_greedy_paths_are_shorter_than_those_of_weighted_a_star() {
    let desk = Desk::new();
    for goal in ["blank-last", "blank-first"] {
        let lengths = |options: &str| {
            mean(&desk.json(&format!("solve tiles:4x4 --goal {goal} --random 30 {options}")), "path_length")
        };
        assert!(lengths("") < lengths("-e manhattan --path-weight 0.5"));
    }
    let rows = desk.json("solve tiles:5x5 --random 10 --search beam");
    assert!(rows.iter().all(|row| row["outcome"] == "solved") && mean(&rows, "path_length") < 112.0);
}

#[test]
fn a_formula_serves_where_the_network_does_not_fit() {
    for goal in ["spiral", "1 2 3 4 5 6 7 8 * * * * * * * 0"] {
        assert!(Shipped::load(&Tiles16::new(4, 4, goal).unwrap()).unwrap().is_none());
    }
    let desk = Desk::new();
    let start = "--state '5 1 2 4 9 6 3 8 13 10 7 0 14 11 15 12'";
    let profile = Tiles16::new(4, 4, "blank-last").unwrap().profile().clone();
    for (options, formula) in [("--path-weight 1", profile.admissible), ("--both-ends", profile.built_in)] {
        let run = |more: &str| without_times(desk.json(&format!("solve tiles:4x4 {start} {options} {more}")));
        assert_eq!(run(""), run(&format!("-e '{formula}'")));
    }
    assert_eq!(desk.json("solve tiles:4x4 --goal spiral --random 1")[0]["outcome"], "solved");
    assert_eq!(desk.json("solve cube --goal R --state 'R U'")[0]["moves"], serde_json::json!(["U'"]));
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_board_turned_half_round_has_the_same_value_under_the_other_goal(seed: u64) {
        let [last, first] = ["blank-last", "blank-first"].map(|goal| Tiles32::new(5, 5, goal).unwrap());
        let board = last.random_instance(&mut stream(seed)).start;
        let turned: Vec<usize> = numbers(&last.show_state(&board)).iter().rev().map(|tile| (25 - tile) % 25).collect();
        let value = |puzzle: &Tiles32, board| Shipped::load(puzzle).unwrap().unwrap().1.valuer().value(puzzle, &board, puzzle.goal());
        prop_assert!((value(&last, board) - value(&first, first.parse_state(&spelt(&turned)).unwrap())).abs() < 0.01);
    }
}
