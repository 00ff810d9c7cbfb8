use std::sync::Arc;

use heurlab::problem::tiles::Tiles16;
use heurlab::problem::{Feature, Instance, Observable, Problem, Profile};
use heurlab::random::Stream;
use heurlab::search::{Commit, Effort, Ending, SearchSettings, Searcher};
use proptest::prelude::*;

use crate::common::*;

/// A graph given by its arcs, whose one feature `h` is given for each node. The goal is the last node.
pub struct Graph {
    arcs: Vec<(usize, usize, u32)>,
    h: Vec<f64>,
    goal: Arc<usize>,
    profile: Profile,
}

impl Graph {
    pub fn new(arcs: &[(usize, usize, u32)], h: &[f64]) -> Self {
        let profile = Profile::new("graph", vec![Feature::whole("h", "")], h.len());
        Self { arcs: arcs.to_vec(), h: h.to_vec(), goal: Arc::new(h.len() - 1), profile }
    }

    /// The cheapest cost from each node to the goal, by Bellman and Ford.
    fn distances(&self) -> Vec<f64> {
        let mut distances = vec![f64::INFINITY; self.h.len()];
        distances[*self.goal] = 0.0;
        for &(from, to, cost) in self.arcs.iter().cycle().take(self.arcs.len() * self.h.len()) {
            distances[from] = distances[from].min(distances[to] + f64::from(cost));
        }
        distances
    }
}

impl Observable for Graph {
    type State = usize;
    type Goal = usize;

    fn profile(&self) -> &Profile {
        &self.profile
    }
    fn measure(&self, _: usize, state: &usize, _: &usize) -> f64 {
        self.h[*state]
    }
    fn facts(&self, state: &usize, _: &usize, mut visit: impl FnMut(u32)) {
        visit(*state as u32);
    }
    fn parse_state(&self, text: &str) -> Result<usize, String> {
        text.parse().map_err(|_| "not a node".into())
    }
    fn show_state(&self, state: &usize) -> String {
        state.to_string()
    }
}

impl Problem for Graph {
    type Move = usize;
    type Cost = u32;

    fn goal(&self) -> &Arc<usize> {
        &self.goal
    }
    fn goal_at(&self, state: &usize, _: &usize) -> usize {
        *state
    }
    fn is_goal(&self, state: &usize, goal: &usize) -> bool {
        state == goal
    }
    fn goal_state(&self, goal: &usize, _: &mut Stream) -> usize {
        *goal
    }
    fn successors(&self, state: &usize, _: &usize, mut visit: impl FnMut(usize, usize, u32)) {
        self.arcs
            .iter()
            .enumerate()
            .filter(|(_, arc)| arc.0 == *state)
            .for_each(|(name, arc)| visit(name, arc.1, arc.2));
    }
    fn random_instance(&self, _: &mut Stream) -> Instance<Self> {
        self.instance(0)
    }
    fn show_goal(&self, goal: &usize) -> String {
        goal.to_string()
    }
    fn show_move(&self, name: usize) -> String {
        name.to_string()
    }
}

#[test]
fn a_star_finds_breadth_first_distances_on_the_eight_puzzle() {
    let puzzle = Tiles16::new(3, 3, "spiral").unwrap();
    let distances = tile_distances("1 2 3 8 0 4 7 6 5", 3);
    assert_eq!(distances.len(), 181_440);
    let stream = &mut stream(1);
    // The second never overestimates either, but is inconsistent, so nodes must be reopened.
    for text in ["manhattan", "manhattan * (sequence < 12)"] {
        for _ in 0..60 {
            let instance = puzzle.random_instance(stream);
            let outcome = solve(&puzzle, &instance, &formula(&puzzle, text), &SearchSettings::weighted(1.0));
            assert_eq!(outcome.effort.path_length, distances[&numbers(&puzzle.show_state(&instance.start))]);
        }
    }
}

#[test]
fn a_star_reopens_and_survives_a_free_loop() {
    let reopening = Graph::new(&[(0, 1, 3), (1, 2, 3), (2, 3, 3), (0, 2, 8), (0, 3, 10)], &[9.0, 6.0, 0.0, 0.0]);
    let free_loop = Graph::new(&[(0, 1, 1), (1, 1, 0), (1, 2, 1)], &[0.0; 3]);
    for (graph, cost) in [(reopening, 9.0), (free_loop, 2.0)] {
        assert_eq!(
            solve(&graph, &graph.instance(0), &formula(&graph, "h"), &SearchSettings::weighted(1.0)).effort.cost,
            cost
        );
    }
}

/// The Graph Traverser as the paper describes it, in lists. Gives P, D and T.
fn plain_traverser(start: Vec<usize>, goal: &[usize], cap: usize, value: impl Fn(&[usize]) -> f64) -> (u64, u64, u64) {
    let mut nodes = vec![(value(&start), start, 0, false)];
    for developed in 0.. {
        let best =
            (0..nodes.len()).filter(|&node| !nodes[node].3).min_by(|&a, &b| nodes[a].0.total_cmp(&nodes[b].0)).unwrap();
        let children = ["U", "D", "L", "R"].into_iter().filter_map(|way| slide(&nodes[best].1, 3, way));
        let fresh: Vec<_> = children.filter(|child| nodes.iter().all(|node| node.1 != *child)).collect();
        let (depth, size) = (nodes[best].2, nodes.len() + fresh.len());
        if size > cap {
            return (depth, developed, nodes.len() as u64);
        }
        if fresh.iter().any(|child| child == goal) {
            return (depth + 1, developed + 1, size as u64);
        }
        nodes[best].3 = true;
        nodes.extend(fresh.into_iter().map(|child| (value(&child), child, depth + 1, false)));
    }
    unreachable!()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_graph_traverser_agrees_with_a_plain_one(seed: u64, cap in 5..400usize, text in "manhattan|misplaced|manhattan \\+ 2\\.7 \\* sequence|0") {
        let puzzle = Tiles16::new(3, 3, "spiral").unwrap();
        let (instance, evaluator) = (puzzle.random_instance(&mut stream(seed)), formula(&puzzle, &text));
        let value = |board: &[usize]| evaluator.valuer().value(&puzzle, &puzzle.parse_state(&format!("{board:?}")).unwrap(), puzzle.goal());
        let expected = plain_traverser(numbers(&puzzle.show_state(&instance.start)), &numbers("1 2 3 8 0 4 7 6 5"), cap, value);
        let effort = solve(&puzzle, &instance, &evaluator, &SearchSettings::default().capped(cap)).effort;
        prop_assert_eq!((effort.path_length, effort.developed, effort.tree_size), expected);
    }

    #[test]
    fn any_graph_is_searched_rightly(
        arcs in prop::collection::vec((0..12usize, 0..12usize, 0..9u32), 0..40),
        shares in prop::collection::vec(0.0..1.0f64, 12),
        weight in prop::sample::select(vec![0.0, 0.5, 1.0]),
    ) {
        let distances = Graph::new(&arcs, &shares).distances();
        let h: Vec<f64> = shares.iter().zip(&distances).map(|(share, distance)| share * distance.min(50.0)).collect();
        let graph = Graph::new(&arcs, &h);
        let outcome = solve(&graph, &graph.instance(0), &formula(&graph, "h"), &SearchSettings::weighted(weight));
        prop_assert_eq!(outcome.ending, if distances[0].is_finite() { Ending::Solved } else { Ending::Unreachable });
        prop_assert!(weight < 1.0 || distances[0].is_infinite() || outcome.effort.cost == distances[0]);
    }

    #[test]
    fn a_search_that_outlives_its_tree_keeps_its_limits_and_its_counts_add_up(
        seed: u64,
        cap in 1..300usize,
        steps in 0..6u32,
        weight in prop::sample::select(vec![0.0, 0.3, 1.0]),
    ) {
        let puzzle = Tiles16::new(3, 4, "blank-last").unwrap();
        let commit = [None, Some(Commit::All)].get(steps as usize).copied().unwrap_or(Some(Commit::Steps(steps.max(1) - 1)));
        let settings = SearchSettings { commit, prune: commit.is_none(), resign: Some(1500), ..SearchSettings::weighted(weight).capped(cap) };
        let outcome = solve(&puzzle, &puzzle.random_instance(&mut stream(seed)), &formula(&puzzle, "manhattan + 2 * conflicts"), &settings);
        let mut total = Effort::default();
        outcome.partials.iter().for_each(|&partial| total += partial);
        prop_assert_eq!(total, outcome.effort);
        prop_assert!(total.developed <= 1500 && total.path_length <= total.developed && outcome.ending != Ending::Unreachable);
    }
}

#[test]
fn the_static_tree_is_a_chain_of_fresh_searches() {
    let puzzle = Tiles16::new(4, 4, "blank-last").unwrap();
    let (mut instance, evaluator) = (puzzle.random_instance(&mut stream(2)), formula(&puzzle, "manhattan"));
    let single = SearchSettings::default().capped(60);
    let whole = solve(&puzzle, &instance, &evaluator, &SearchSettings { commit: Some(Commit::All), ..single.clone() });
    for partial in &whole.partials[..5] {
        let alone = solve(&puzzle, &instance, &evaluator, &single);
        assert_eq!((alone.effort.path_length, alone.effort.developed), (partial.path_length, partial.developed));
        instance.start = alone.state;
    }
}

#[test]
fn the_edge_cases_end_plainly() {
    let puzzle = Tiles16::new(3, 3, "blank-last").unwrap();
    let end = |board, settings: SearchSettings| {
        let outcome = solve(
            &puzzle,
            &puzzle.instance(puzzle.parse_state(board).unwrap()),
            &formula(&puzzle, "manhattan"),
            &settings,
        );
        (outcome.ending, outcome.effort.developed, outcome.effort.penetrance())
    };
    assert_eq!(end("1 2 3 4 5 6 7 8 0", SearchSettings::default()), (Ending::Solved, 0, 1.0));
    assert_eq!(end("2 1 3 4 5 6 7 8 0", SearchSettings::default()), (Ending::Unreachable, 0, 1.0));
    assert_eq!(end("1 2 3 4 5 6 7 0 8", SearchSettings::default().capped(1)), (Ending::Resigned, 1, 0.0));
    assert_eq!(
        end("8 6 7 2 5 4 3 0 1", SearchSettings { resign: Some(1), ..SearchSettings::default() }),
        (Ending::Resigned, 1, 1.0)
    );
}

#[test]
fn a_value_that_is_not_finite_is_an_error_that_shows_the_state() {
    let graph = Graph::new(&[(0, 1, 1), (1, 2, 1)], &[1.0, f64::NAN, 0.0]);
    for text in ["h", "min(h, 1)", "if(h > 0, 1, 2)"] {
        let error = Searcher::new(&graph, &SearchSettings::default())
            .unwrap()
            .solve(&graph.instance(0), &mut *formula(&graph, text).valuer());
        assert_eq!(error.err().unwrap().to_string(), "the evaluator's value is NaN at the state 1");
    }
}
