use std::collections::HashSet;

use heurlab::problem::Problem;
use heurlab::problem::tiles::Tiles16;
use heurlab::search::{Ending, SearchSettings};
use proptest::prelude::*;

use crate::common::*;
use crate::search::Graph;

/// A beam in lists. Gives P and D if it reaches the goal.
fn plain_beam(start: Vec<usize>, width: usize, value: impl Fn(&[usize]) -> f64) -> Option<(u64, u64)> {
    let (mut seen, mut layer, mut developed) = (HashSet::from([start.clone()]), vec![start], 0);
    for depth in 1.. {
        developed += layer.first().map(|_| layer.len() as u64)?;
        let mut children: Vec<_> =
            layer.iter().flat_map(|board| ["U", "D", "L", "R"].map(|way| slide(board, 3, way))).flatten().collect();
        if children.iter().any(|board| board.is_sorted()) {
            return Some((depth, developed));
        }
        children.sort_by_cached_key(|board| value(board) as u64);
        layer = children.into_iter().filter(|board| seen.insert(board.clone())).take(width).collect();
    }
    None
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_beam_agrees_with_a_plain_one(seed: u64, width in prop::sample::select(vec![1, 2, 7, 60, 1100])) {
        let puzzle = Tiles16::new(3, 3, "blank-first").unwrap();
        let (instance, manhattan) = (puzzle.random_instance(&mut stream(seed)), formula(&puzzle, "manhattan"));
        let value = |board: &[usize]| manhattan.valuer().value(&puzzle, &puzzle.parse_state(&format!("{board:?}")).unwrap(), puzzle.goal());
        let outcome = solve(&puzzle, &instance, &manhattan, &SearchSettings::beam(width));
        let found = (outcome.ending == Ending::Solved).then_some((outcome.effort.path_length, outcome.effort.developed));
        prop_assert_eq!(found, plain_beam(numbers(&puzzle.show_state(&instance.start)), width, value));
    }

    #[test]
    fn a_beam_keeps_its_limits(seed: u64, width in 1..40usize, cap in 1..300usize, resign in 1..300u64) {
        let puzzle = Tiles16::new(4, 4, "blank-last").unwrap();
        let settings = SearchSettings { resign: Some(resign), ..SearchSettings::beam(width).capped(cap) };
        let outcome = solve(&puzzle, &puzzle.random_instance(&mut stream(seed)), &formula(&puzzle, "manhattan"), &settings);
        prop_assert!(outcome.effort.developed <= resign && outcome.ending != Ending::Unreachable);
    }
}

#[test]
fn a_beam_proves_nothing_once_it_has_dropped_a_node() {
    let fork = Graph::new(&[(0, 1, 1), (0, 2, 1), (2, 3, 1)], &[0.0, 0.0, 5.0, 0.0]);
    let cut = Graph::new(&[(0, 1, 1), (0, 2, 1), (1, 2, 1)], &[0.0; 4]);
    for (graph, width, ending) in [
        (&fork, 1, Ending::Resigned),
        (&fork, 2, Ending::Solved),
        (&cut, 2, Ending::Unreachable),
        (&cut, 1, Ending::Resigned),
    ] {
        assert_eq!(solve(graph, &graph.instance(0), &formula(graph, "h"), &SearchSettings::beam(width)).ending, ending);
    }
    assert_eq!(solve(&cut, &cut.instance(3), &formula(&cut, "h"), &SearchSettings::beam(1)).effort.penetrance(), 1.0);
}

#[test]
fn a_wide_beam_gives_the_same_on_any_number_of_threads() {
    let desk = Desk::new();
    let run = |threads| {
        without_times(desk.json(&format!(
            "solve cube --random 2 -e network --search beam --width 1500 --resign 12000 --threads {threads}"
        )))
    };
    assert_eq!(run(1), run(3));
    desk.refuses("solve cube --random 1 --width 5", &["--width", "beam"]);
    desk.refuses("solve cube --random 1 --search beam --prune", &["a beam cannot"]);
}
