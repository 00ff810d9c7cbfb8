use std::collections::HashMap;

use heurlab::problem::Observable;
use heurlab::problem::Problem;
use heurlab::problem::tiles::{Tiles16, Tiles32, Tiles64, Tiles128};
use proptest::prelude::*;
use rand::seq::SliceRandom;

use crate::common::*;

fn text(board: &[usize]) -> String {
    board.iter().map(usize::to_string).collect::<Vec<_>>().join(" ")
}

/// The features by their definitions.
fn plain_features(board: &[usize], goal: &[usize], columns: usize) -> [(&'static str, usize); 5] {
    let place =
        |of: &[usize], tile| of.iter().position(|&t| t == tile).map(|cell| (cell / columns, cell % columns)).unwrap();
    let apart = |a: (usize, usize), b: (usize, usize)| a.0.abs_diff(b.0) + a.1.abs_diff(b.1);
    let tiles: Vec<_> = (1..board.len()).map(|tile| (place(board, tile), place(goal, tile))).collect();
    let pairs = || tiles.iter().enumerate().flat_map(|(first, a)| tiles[first + 1..].iter().map(move |b| (*a, *b)));
    let conflicts = pairs().filter(|&((a, a_home), (b, b_home))| {
        let in_row = [a_home.0, b.0, b_home.0] == [a.0; 3] && (a.1 < b.1) != (a_home.1 < b_home.1);
        in_row || ([a_home.1, b.1, b_home.1] == [a.1; 3] && (a.0 < b.0) != (a_home.0 < b_home.0))
    });
    [
        ("manhattan", tiles.iter().map(|&(at, home)| apart(at, home)).sum()),
        ("misplaced", tiles.iter().filter(|(at, home)| at != home).count()),
        ("conflicts", conflicts.count()),
        ("reversals", pairs().filter(|&(a, b)| a == (b.1, b.0) && apart(a.0, b.0) == 1).count()),
        (
            "sum(blank_distance * home_distance^2)",
            tiles.iter().map(|&(at, home)| apart(at, place(board, 0)) * apart(at, home).pow(2)).sum(),
        ),
    ]
}

fn check_board<P: Problem>(make: impl Fn(&str) -> P, rows: usize, columns: usize, seed: u64) {
    let (mut goal, stream) = (Vec::from_iter(0..rows * columns), &mut stream(seed));
    goal.shuffle(stream);
    let puzzle = make(&text(&goal));
    for instance in [puzzle.random_instance(stream), puzzle.instance_near_goal(40, stream)] {
        let board = numbers(&puzzle.show_state(&instance.start));
        for (feature, expected) in plain_features(&board, &goal, columns) {
            assert_eq!(
                formula(&puzzle, feature).valuer().value(&puzzle, &instance.start, &instance.goal),
                expected as f64,
                "{feature}"
            );
        }
        check_views(&puzzle, &instance);
        let mut moves = 0;
        puzzle.successors(&instance.start, &instance.goal, |name, child, _| {
            moves += 1;
            assert_eq!(slide(&board, columns, &puzzle.show_move(name)), Some(numbers(&puzzle.show_state(&child))));
        });
        assert_eq!(moves, ["U", "D", "L", "R"].iter().filter_map(|way| slide(&board, columns, way)).count());
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn moves_features_and_facts_follow_their_definitions(rows in 2..=16usize, columns in 2..=11usize, seed: u64) {
        match rows * columns {
            ..=16 => check_board(|goal| Tiles16::new(rows, columns, goal).unwrap(), rows, columns, seed),
            17..=32 => check_board(|goal| Tiles32::new(rows, columns, goal).unwrap(), rows, columns, seed),
            33..=64 => check_board(|goal| Tiles64::new(rows, columns, goal).unwrap(), rows, columns, seed),
            65..=128 => check_board(|goal| Tiles128::new(rows, columns, goal).unwrap(), rows, columns, seed),
            _ => prop_assert!(Tiles128::new(rows, columns, "blank-last").is_err()),
        }
    }

    #[test]
    fn any_text_is_boards_or_an_error_on_one_of_its_lines(file in "[0-9 ,;#\\[\\]a.\n\r-]{0,60}") {
        if let Err(error) = Tiles16::new(2, 2, "blank-last").unwrap().parse_instances(&file) {
            prop_assert!((1..=file.split(['\n', '\r']).count()).contains(&error.line));
        }
    }
}

#[test]
fn sequence_is_dorans_score() {
    let puzzle = Tiles16::new(3, 3, "spiral").unwrap();
    let score = |board| {
        formula(&puzzle, "sequence").valuer().value(&puzzle, &puzzle.parse_state(board).unwrap(), puzzle.goal())
    };
    assert_eq!(score("1 2 3 8 0 4 7 6 5"), 0.0);
    assert_eq!(score("8 1 2 7 0 3 6 5 4"), 0.0);
    // 1 is followed by 3, and the centre is occupied.
    assert_eq!(score("1 0 3 8 2 4 7 6 5"), 3.0);
    // Round the ring: 2 1 6 8 3 5 7, of which none is followed by its successor.
    assert_eq!(score("2 1 6 0 4 8 7 5 3"), 15.0);
}

#[test]
fn parity_agrees_with_breadth_first_search() {
    for (rows, columns, goal) in
        [(2, 2, "0 1 2 3"), (2, 3, "1 2 3 4 5 0"), (3, 2, "5 0 1 3 2 4"), (2, 4, "1 2 3 4 5 6 7 0")]
    {
        let (puzzle, reachable) = (Tiles16::new(rows, columns, goal).unwrap(), tile_distances(goal, columns));
        let (mut board, stream) = (numbers(goal), &mut stream(3));
        for _ in 0..500 {
            board.shuffle(stream);
            assert_eq!(
                puzzle.is_cut_off(&puzzle.parse_state(&text(&board)).unwrap(), puzzle.goal()),
                !reachable.contains_key(&board)
            );
        }
    }
}

#[test]
fn random_boards_are_uniform_over_the_solvable_ones() {
    let (puzzle, stream) = (Tiles16::new(2, 3, "blank-last").unwrap(), &mut stream(4));
    let mut counts: HashMap<_, f64> = tile_distances("1 2 3 4 5 0", 3).into_keys().map(|board| (board, 0.0)).collect();
    for _ in 0..36_000 {
        *counts.get_mut(&numbers(&puzzle.show_state(&puzzle.random_instance(stream).start))).unwrap() += 1.0;
    }
    // With 359 degrees of freedom, chi-squared passes 450 once in a thousand times.
    assert!(counts.values().map(|count| (count - 100.0).powi(2) / 100.0).sum::<f64>() < 450.0);
}

#[test]
fn files_as_people_save_them_give_the_clean_result() {
    let puzzle = Tiles16::new(2, 3, "blank-last").unwrap();
    for file in [
        "1 2 3 4 0 5\n0 1 2 4 5 3",
        "My 2 boards\r\n1,2,3,4,0,5\r\n,,,,,\r\n0,1,2,4,5,3\r\n",
        "# boards\n1. [1; 2; 3; 4; 0; 5]\n\n2. [0; 1; 2; 4; 5; 3] # easy\n",
        "a\tb\tc\td\te\tf\r1\t2\t3\t4\t0\t5\r0\t1\t2\t4\t5\t3.0\r",
    ] {
        let boards: Vec<_> =
            puzzle.parse_instances(file).unwrap().iter().map(|i| puzzle.show_state(&i.start)).collect();
        assert_eq!(boards, ["1 2 3 4 0 5", "0 1 2 4 5 3"], "{file:?}");
    }
}

#[test]
fn a_large_boards_facts_follow_its_moves_and_its_mirror_image() {
    let puzzle = heurlab::problem::tiles::Tiles64::new(6, 6, "blank-first").unwrap();
    let (mirror, flip) = (&puzzle.symmetries(9)[0], |place: usize| place % 6 * 6 + place / 6);
    let facts = |board, image: &dyn Fn(u32) -> u32| {
        let mut facts = Vec::new();
        puzzle.facts(&board, puzzle.goal(), |fact| facts.push(image(fact)));
        facts.sort_unstable();
        facts
    };
    for steps in [0, 3, 30, 300, 3000] {
        let instance = puzzle.instance_near_goal(steps, &mut stream(1));
        check_views(&puzzle, &instance);
        let tiles = puzzle.tiles(&instance.start);
        let flipped: Vec<usize> = (0..36).map(|cell| flip(tiles[flip(cell)].into())).collect();
        let twin = puzzle.parse_state(&format!("{flipped:?}")).unwrap();
        assert_eq!(facts(instance.start, &|fact| mirror[fact as usize]), facts(twin, &|fact| fact));
    }
}
