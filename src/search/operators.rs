//! What earlier searches teach about moves: which are promising, and which run together as macros.

use indexmap::{IndexMap, IndexSet};
use ndarray::Array2;
use smallvec::SmallVec;

use super::SearchSettings;
use crate::evaluator::Valuer;
use crate::problem::{Instance, Problem};

/// The passes over the practice paths when the order of moves is fitted.
const PASSES: usize = 8;
const LONGEST_MACRO: usize = 24;

/// A solved instance and its path.
pub(super) type Solution<P> = (Instance<P>, Vec<<P as Problem>::Move>);

/// The operators with which a node is developed.
pub struct Operators<P: Problem> {
    /// How many single moves are applied, if not all.
    promising: Option<usize>,
    names: IndexSet<P::Move>,
    /// By fact and move: how much the fact speaks for the move.
    votes: Array2<f32>,
    macros: Vec<Vec<P::Move>>,
}

impl<P: Problem> Operators<P> {
    pub(super) fn learn(
        problem: &P,
        settings: &SearchSettings,
        solutions: &[Solution<P>],
        valuer: &mut dyn Valuer<P>,
    ) -> Self {
        // With nothing solved there is no order, and guessing one could only do harm.
        let promising = settings.operators.filter(|_| !solutions.is_empty());
        let names: IndexSet<_> =
            solutions.iter().filter(|_| promising.is_some()).flat_map(|(_, path)| path).copied().collect();
        let votes = Array2::zeros((problem.profile().facts, names.len()));
        let mut operators =
            Self { promising, names, votes, macros: mine_macros(problem, solutions, valuer, settings.macros) };
        for pass in (0..PASSES).filter(|_| promising.is_some()) {
            for (instance, path) in solutions {
                for (state, &played) in states_along(problem, instance, path).zip(path) {
                    operators.fit(problem, &state, &instance.goal, played, 0.1 / (1.0 + pass as f32));
                }
            }
        }
        operators
    }

    /// The macro-operators, the most used first.
    pub fn macros(&self) -> &[Vec<P::Move>] {
        &self.macros
    }

    fn score(&self, facts: &[usize], name: P::Move) -> f32 {
        self.names
            .get_index_of(&name)
            .map_or(f32::NEG_INFINITY, |name| facts.iter().map(|&fact| self.votes[[fact, name]]).sum())
    }

    /// One step of softmax regression toward the move that was played.
    fn fit(&mut self, problem: &P, state: &P::State, goal: &P::Goal, played: P::Move, rate: f32) {
        let facts = facts_of(problem, state, goal);
        let mut scores = Vec::new();
        problem.successors(state, goal, |name, _, _| scores.push((name, self.score(&facts, name))));
        let highest = scores.iter().map(|score| score.1).fold(f32::NEG_INFINITY, f32::max);
        let total: f32 = scores.iter().map(|score| (score.1 - highest).exp()).sum();
        for (name, score) in scores {
            let surprise = f32::from(u8::from(name == played)) - (score - highest).exp() / total;
            if let Some(name) = self.names.get_index_of(&name) {
                facts.iter().for_each(|&fact| self.votes[[fact, name]] += rate * surprise);
            }
        }
    }

    /// Lists the children of `state`, which was reached from `parent`.
    pub(super) fn develop(
        &self,
        problem: &P,
        [parent, state]: [&P::State; 2],
        goal: &P::Goal,
        add: &mut dyn FnMut(P::State, P::Cost),
    ) {
        if let Some(promising) = self.promising {
            let facts = facts_of(problem, state, goal);
            let mut ranked: SmallVec<[_; 8]> = SmallVec::new();
            problem.successors(state, goal, |name, child, cost| {
                ranked.extend((child != *parent).then(|| (self.score(&facts, name), child, cost)))
            });
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            ranked.into_iter().take(promising).for_each(|(_, child, cost)| add(child, cost));
        } else {
            problem.successors(state, goal, |_, child, cost| add(child, cost));
        }
        self.macros
            .iter()
            .filter_map(|moves| play(problem, state, moves, goal))
            .for_each(|(child, cost)| add(child, cost));
    }
}

fn facts_of<P: Problem>(problem: &P, state: &P::State, goal: &P::Goal) -> SmallVec<[usize; 32]> {
    let mut facts = SmallVec::new();
    problem.facts(state, goal, |fact| facts.push(fact as usize));
    facts
}

/// Where `moves` lead from `state` and what they cost, if each is legal in its turn.
pub fn play<P: Problem>(
    problem: &P,
    state: &P::State,
    moves: &[P::Move],
    goal: &P::Goal,
) -> Option<(P::State, P::Cost)> {
    moves.iter().try_fold((state.clone(), P::Cost::default()), |(state, cost), &wanted| {
        let mut next = None;
        problem.successors(&state, goal, |name, child, step| {
            if name == wanted {
                next = Some((child, cost + step));
            }
        });
        next
    })
}

/// The start of `instance`, then the state after each move of `path`.
pub fn states_along<'a, P: Problem>(
    problem: &'a P,
    instance: &'a Instance<P>,
    path: &'a [P::Move],
) -> impl Iterator<Item = P::State> + 'a {
    let mut moves = path.chunks(1);
    std::iter::successors(Some(instance.start.clone()), move |state| {
        Some(play(problem, state, moves.next()?, &instance.goal)?.0)
    })
}

/// The commonest ways out of a local minimum: from a state that was the best so far, over some that
/// looked no better, to one that is. Those are the stretches on which a search wastes developments.
fn mine_macros<P: Problem>(
    problem: &P,
    solutions: &[Solution<P>],
    valuer: &mut dyn Valuer<P>,
    count: usize,
) -> Vec<Vec<P::Move>> {
    let mut uses: IndexMap<&[P::Move], usize> = IndexMap::new();
    for (instance, path) in solutions.iter().filter(|_| count > 0) {
        let (mut lowest, mut lowest_at) = (f64::INFINITY, 0);
        for (step, state) in states_along(problem, instance, path).enumerate() {
            let value = valuer.value(problem, &state, &instance.goal);
            if value < lowest || step == path.len() {
                if (2..=LONGEST_MACRO).contains(&(step - lowest_at)) {
                    *uses.entry(&path[lowest_at..step]).or_default() += 1;
                }
                (lowest, lowest_at) = (value, step);
            }
        }
    }
    // A macro saves more the longer it is, but one that was seen only once may be chance.
    uses.sort_by_key(|moves, uses| std::cmp::Reverse((uses - 1) * moves.len()));
    uses.into_keys().take(count).map(<[_]>::to_vec).collect()
}
