//! Grows search trees, and labels their nodes for a fitter.

use super::ProblemArena;
use crate::evaluator::{Evaluator, Valuer};
use crate::learn::fit::Backup;
use crate::learn::{Harvest, Labelling, Record};
use crate::problem::{Instance, Problem};
use crate::search::{Effort, Ending, NodeId, Progress, SearchSettings, Searcher, Traverser, states_along};
use crate::{Error, Result};

/// One thread's working memory.
pub(super) struct Labeller<'a, P: Problem> {
    arena: &'a ProblemArena<'a, P>,
    evaluator: &'a Evaluator,
    labelling: &'a Labelling,
    valuer: Box<dyn Valuer<P> + 'a>,
    yardstick: Box<dyn Valuer<P> + 'a>,
    searcher: Searcher<'a, P>,
    traverser: Traverser<'a, P>,
    backup: Backup,
}

impl<'a, P: Problem> Labeller<'a, P> {
    pub fn new(
        arena: &'a ProblemArena<'a, P>,
        evaluator: &'a Evaluator,
        labelling: &'a Labelling,
        search: &SearchSettings,
    ) -> Result<Self> {
        Ok(Self {
            arena,
            evaluator,
            labelling,
            valuer: evaluator.valuer(),
            yardstick: arena.yardstick.valuer(),
            searcher: Searcher::new(arena.problem, search)?,
            traverser: Traverser::new(arena.problem, search),
            backup: Backup::default(),
        })
    }

    /// The samples, and the state at which the searches ended unless they failed.
    pub fn harvest(&mut self, instance: &Instance<P>) -> Result<(Harvest, Option<P::State>)> {
        let mut harvest = Harvest::default();
        let end = match *self.labelling {
            Labelling::Depths { samples } => self.depths(instance, samples, &mut harvest)?,
            Labelling::Paths { is_exact, with_siblings } => {
                self.path(instance, is_exact, with_siblings, &mut harvest)?
            }
            Labelling::BackedUp { developments, chain, .. } => {
                self.chain(instance, developments, chain, &mut harvest)?
            }
        };
        Ok((harvest, end))
    }

    fn chain(
        &mut self,
        instance: &Instance<P>,
        developments: u64,
        trees: u64,
        harvest: &mut Harvest,
    ) -> Result<Option<P::State>> {
        let mut state = instance.start.clone();
        for _ in 0..trees {
            let ending;
            (ending, state) = match self.backed_up(&state, &instance.goal, developments, harvest) {
                Err(cause @ Error::NotFinite { .. }) => {
                    harvest.records.push(Record::failed(cause, self.traverser.effort().developed));
                    return Ok(None);
                }
                end => end?,
            };
            if ending != Ending::Resigned || self.arena.is_held_out(&state) {
                break;
            }
        }
        Ok(Some(state))
    }

    fn path(
        &mut self,
        instance: &Instance<P>,
        is_exact: bool,
        with_siblings: bool,
        harvest: &mut Harvest,
    ) -> Result<Option<P::State>> {
        let (problem, goal, mut admissible) = (self.arena.problem, &*instance.goal, self.arena.yardstick.valuer());
        let valuer = if is_exact { &mut *admissible } else { &mut *self.valuer };
        let (record, outcome) = self.arena.attempt(&mut self.searcher, instance, valuer, &mut *self.yardstick)?;
        if let Some(outcome) = outcome.as_ref().filter(|_| record.is_solved()) {
            let (mut remaining, mut previous) = (outcome.effort.cost, instance.start.clone());
            for (state, &played) in states_along(problem, instance, &outcome.moves).zip(&outcome.moves) {
                let before = remaining;
                problem.successors(&state, goal, |name, child, cost| {
                    remaining -= if name == played { cost.into() } else { 0.0 };
                    // A search never goes back to the parent, and values the goal at 0 whatever a formula says.
                    if (name == played || with_siblings) && child != previous && !problem.is_goal(&child, goal) {
                        self.evaluator.read(problem, &child, goal, &mut harvest.inputs);
                        harvest.labels.push(if name == played { remaining } else { before + cost.into() });
                    }
                });
                if with_siblings {
                    harvest.end_group();
                }
                previous = state;
            }
            harvest.end_group();
        }
        harvest.records.push(record);
        Ok(outcome.map(|outcome| outcome.state))
    }

    /// Labels each node with its depth, and reads it with the root as the goal.
    fn depths(&mut self, instance: &Instance<P>, samples: usize, harvest: &mut Harvest) -> Result<Option<P::State>> {
        let (record, outcome) =
            self.arena.attempt(&mut self.searcher, instance, &mut *self.valuer, &mut *self.yardstick)?;
        if record.failure.is_none() && record.effort.developed > 0 {
            let (problem, tree) = (self.arena.problem, self.searcher.tree());
            let root = problem.goal_at(tree.state(0), &instance.goal);
            let mut depths = vec![0.0; tree.size()];
            for node in 1..tree.size() {
                depths[node] = depths[tree.parent(node as NodeId) as usize] + 1.0;
            }
            for node in (1..tree.size()).step_by(tree.size().div_ceil(samples)) {
                self.evaluator.read(problem, tree.state(node as NodeId), &root, &mut harvest.inputs);
                harvest.labels.push(depths[node]);
            }
            harvest.end_group();
        }
        harvest.records.push(record);
        Ok(outcome.map(|outcome| outcome.state))
    }

    /// Labels each developed node of one small tree, and returns how and where it ended.
    fn backed_up(
        &mut self,
        start: &P::State,
        goal: &P::Goal,
        developments: u64,
        harvest: &mut Harvest,
    ) -> Result<(Ending, P::State)> {
        let Self { traverser, backup, valuer, .. } = self;
        backup.clear();
        let start_value = traverser.begin(start, goal, usize::MAX, &mut **valuer, backup)?;
        let (ending, end) = match traverser.advance(developments, goal, &mut **valuer, backup)? {
            Progress::Found(node) => (Ending::Solved, node),
            Progress::Exhausted => (Ending::Unreachable, 0),
            _ => (Ending::Resigned, traverser.best().unwrap_or(0)),
        };
        let tree = traverser.tree();
        for (node, label) in backup.labels() {
            self.evaluator.read(self.arena.problem, tree.state(node), goal, &mut harvest.inputs);
            harvest.labels.push(label);
        }
        harvest.end_group();
        let effort = Effort { path_length: tree.depth(end), cost: backup.cost_to(end), ..traverser.effort() };
        harvest.records.push(Record { start_value, ..Record::new(ending, effort) });
        Ok((ending, tree.state(end).clone()))
    }
}
