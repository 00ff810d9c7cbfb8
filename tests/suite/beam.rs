use std::collections::HashSet;

use heurlab::evaluator::Valuer;
use heurlab::problem::Observable;
use heurlab::problem::Problem;
use heurlab::problem::tiles::Tiles16;
use heurlab::search::{Ending, SearchSettings, Searcher};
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
    desk.refuses("solve cube --random 1 -e travel --width 5", &["--width", "beam"]);
    desk.refuses("solve cube --random 1 --search beam --prune", &["a beam cannot"]);
}

/// Gives each node of a star its own number as its value. Its rough twin is right only to the nearest ten.
struct Star {
    is_rough: bool,
}

impl Valuer<Graph> for Star {
    fn value(&mut self, _: &Graph, &node: &usize, _: &usize) -> f64 {
        (if self.is_rough { node / 10 * 10 } else { node }) as f64
    }

    fn rough(&self) -> Option<Box<dyn Valuer<Graph> + '_>> {
        Some(Box::new(Self { is_rough: true }))
    }
}

#[test]
fn a_bushy_beam_chooses_from_the_rough_valuers_shortlist() {
    // Nodes are developed one at a time: 0, 1, then one of 20 to 39, of which only `way` leads on.
    let solves = |way: usize| {
        let arcs: Vec<_> = (1..20)
            .map(|node| (0, node, 1))
            .chain((20..40).rev().map(|node| (1, node, 1)))
            .chain([(way, 40, 1)])
            .collect();
        let graph = Graph::new(&arcs, &[0.0; 41]);
        let outcome = Searcher::new(&graph, &SearchSettings::beam(1))
            .unwrap()
            .solve(&graph.instance(0), &mut Star { is_rough: false });
        outcome.unwrap().ending == Ending::Solved
    };
    // The shortlist is the first three that were made of the roughly best: 29, 28 and 27.
    assert_eq!(Vec::from_iter((20..40).filter(|&way| solves(way))), [27]);
}
