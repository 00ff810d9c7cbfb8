//! A whole search: a sequence of partial searches that ends in a solution or a resignation.

use std::time::Instant;

use super::moves::cheapest_move;
use super::settings::node_bytes;
use super::{Commit, Effort, Ending, NodeId, Outcome, Progress, SearchSettings, Traverser, Tree};
use crate::Result;
use crate::evaluator::Valuer;
use crate::problem::{Instance, Problem};

/// Solves instances one after another, reusing its memory.
///
/// ```
/// use heurlab::evaluator::{Evaluator, Formula};
/// use heurlab::problem::{Problem, tiles::Tiles16};
/// use heurlab::search::{Ending, SearchSettings, Searcher};
///
/// let puzzle = Tiles16::new(3, 3, "blank-last")?;
/// let manhattan = Evaluator::from(Formula::parse("manhattan", puzzle.profile())?);
/// let instance = puzzle.instance(puzzle.parse_state("8 6 7 2 5 4 3 0 1").unwrap());
/// let mut a_star = Searcher::new(&puzzle, &SearchSettings::weighted(1.0))?;
/// let outcome = a_star.solve(&instance, &mut *manhattan.valuer())?;
/// assert_eq!((outcome.ending, outcome.moves.len()), (Ending::Solved, 31));
/// # Ok::<(), heurlab::Error>(())
/// ```
pub struct Searcher<'p, P: Problem> {
    problem: &'p P,
    settings: SearchSettings,
    traverser: Traverser<'p, P>,
    keeps_partials: bool,
    /// The developments in the partial searches that have ended.
    developed_before: u64,
}

impl<'p, P: Problem> Searcher<'p, P> {
    /// A searcher with these settings, if they are valid.
    pub fn new(problem: &'p P, settings: &SearchSettings) -> Result<Self> {
        settings.check()?;
        let traverser = Traverser::new(problem, settings);
        Ok(Self { problem, settings: settings.clone(), traverser, keeps_partials: false, developed_before: 0 })
    }

    /// Has each outcome list the measures of its partial searches.
    #[must_use]
    pub fn keep_partials(self, keep: bool) -> Self {
        Self { keeps_partials: keep, ..self }
    }

    /// The tree as the last search left it.
    pub fn tree(&self) -> &Tree<P> {
        self.traverser.tree()
    }

    /// The developments that the last search made, even if it ended in an error.
    pub fn developed(&self) -> u64 {
        self.developed_before + self.traverser.effort.developed
    }

    /// Searches for a path. A value that is NaN or infinite is an error.
    pub fn solve(&mut self, instance: &Instance<P>, valuer: &mut dyn Valuer<P>) -> Result<Outcome<P>> {
        let began = Instant::now();
        self.developed_before = 0;
        let mut outcome = Outcome {
            ending: Ending::Unreachable,
            moves: Vec::new(),
            state: instance.start.clone(),
            start_value: f64::NAN,
            effort: Effort::default(),
            partials: Vec::new(),
            seconds: 0.0,
        };
        if !self.problem.is_cut_off(&instance.start, &instance.goal) {
            outcome.ending = self.traverse(&instance.goal, valuer, &mut outcome)?;
        }
        outcome.seconds = began.elapsed().as_secs_f64();
        Ok(outcome)
    }

    fn traverse(&mut self, goal: &P::Goal, valuer: &mut dyn Valuer<P>, outcome: &mut Outcome<P>) -> Result<Ending> {
        let cap = self.settings.tree_cap(node_bytes(self.problem, &outcome.state));
        let limit = self.settings.most_developments(cap);
        outcome.start_value = self.traverser.begin(&outcome.state, goal, cap, valuer, &mut ())?;
        let mut has_lost_nodes = false;
        loop {
            let left = limit - self.developed();
            let (ending, end) = match self.traverser.advance(left, goal, valuer, &mut ())? {
                Progress::Found(node) => (Ending::Solved, Some(node)),
                Progress::Exhausted if !has_lost_nodes => (Ending::Unreachable, None),
                Progress::Full(excess) if self.make_room(excess, goal, outcome) => {
                    has_lost_nodes = true;
                    continue;
                }
                Progress::Full(_) if self.developed() == 0 => {
                    // The start was developed, though its children did not fit.
                    self.traverser.effort.developed = 1;
                    (Ending::Resigned, None)
                }
                _ => (Ending::Resigned, self.traverser.best()),
            };
            self.end_partial(&self.tree().path_to(end.unwrap_or(0)), goal, outcome);
            return Ok(ending);
        }
    }

    /// Ends a partial search whose tree is full, if the settings give a way to go on.
    fn make_room(&mut self, excess: usize, goal: &P::Goal, outcome: &mut Outcome<P>) -> bool {
        let Some(best @ 1..) = self.traverser.best() else { return false };
        let Some(commit) = self.settings.commit else {
            let pruned = self.settings.prune && self.traverser.prune(excess);
            if pruned {
                self.end_partial(&[0], goal, outcome);
            }
            return pruned;
        };
        let path = self.tree().path_to(best);
        let steps = match commit {
            Commit::All => path.len(),
            Commit::Steps(steps) => steps as usize,
        };
        let (committed, keep) = self.traverser.plan_commitment(&path, steps, excess);
        self.end_partial(&path[..=committed], goal, outcome);
        self.traverser.retain(&keep);
        true
    }

    /// Adds `path`, and the counts since the last partial search, to the outcome.
    fn end_partial(&mut self, path: &[NodeId], goal: &P::Goal, outcome: &mut Outcome<P>) {
        let mut effort = std::mem::take(&mut self.traverser.effort);
        // Moves are found again here, so that the tree need not store them.
        for &node in &path[1..] {
            let next = self.tree().state(node);
            if let Some((name, cost)) = cheapest_move(self.problem, &outcome.state, next, goal) {
                outcome.moves.push(name);
                effort.path_length += 1;
                effort.cost += cost.into();
            }
            outcome.state.clone_from(next);
        }
        outcome.effort += effort;
        self.developed_before = outcome.effort.developed;
        if self.keeps_partials {
            outcome.partials.push(effort);
        }
    }
}
