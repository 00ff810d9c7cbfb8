//! The training searches of one job on a [`Problem`].

use std::ops::Range;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::labels::{Labeller, Origin};
use super::{ProblemArena, Workout};
use crate::Result;
use crate::evaluator::Evaluator;
use crate::learn::{Harvest, Labelling, Notebook, Record};
use crate::problem::{Instance, Problem};
use crate::random::Streams;
use crate::search::search_each;

pub(super) struct ProblemWorkout<'a, P: Problem> {
    pub arena: &'a ProblemArena<'a, P>,
    pub streams: Streams,
    pub notebook: &'a Notebook,
}

impl<P: Problem> ProblemWorkout<'_, P> {
    /// Start number `index`. With a chance of `walks`, it is a random walk from the goal.
    pub fn start(&self, index: u64, walks: f64) -> (Instance<P>, Origin) {
        let problem = self.arena.problem;
        let stream = &mut self.streams.stream("start", index);
        if walks > 0.0 && stream.random_bool(walks) {
            let mut steps = 0;
            let instance = self.arena.unseen(stream, |stream| {
                steps = stream.random_range(1..=problem.profile().longest_walk.max(1));
                match self.arena.training.choose(stream) {
                    Some(Instance { goal, .. }) => {
                        Instance { start: problem.walk_back(goal, steps, stream), goal: goal.clone() }
                    }
                    None => problem.instance_near_goal(steps, stream),
                }
            });
            return (instance, Origin::Walk(steps));
        }
        let listed = self.arena.training.choose(stream).cloned();
        (listed.unwrap_or_else(|| self.arena.unseen(stream, |stream| problem.random_instance(stream))), Origin::Drawn)
    }

    /// [`Workout::trials`], noted as being of this `kind`.
    pub fn records(
        &self,
        kind: &str,
        evaluators: &[Evaluator],
        starts: Range<u64>,
        needs_optimal: bool,
    ) -> Result<Vec<Record>> {
        let instances: Vec<_> = starts.clone().map(|index| self.start(index, 0.0).0).collect();
        let mut records = self.arena.records(
            &self.notebook.chapter(kind, evaluators),
            starts.start,
            &instances,
            &self.arena.search,
        )?;
        if needs_optimal {
            self.arena.add_optimal(&mut records, &instances)?;
        }
        Ok(records)
    }
}

impl<P: Problem> Workout for ProblemWorkout<'_, P> {
    fn trials(&mut self, evaluators: &[Evaluator], starts: Range<u64>, needs_optimal: bool) -> Result<Vec<Record>> {
        self.records("trial", evaluators, starts, needs_optimal)
    }

    fn harvest(&mut self, evaluator: &Evaluator, labelling: &Labelling, starts: Range<u64>) -> Result<Vec<Harvest>> {
        let arena = self.arena;
        let search = labelling.search(&arena.search);
        let sample = self.start(starts.start, 0.0).0.start;
        let prepare = || Labeller::new(arena, evaluator, labelling, &search);
        let chapter = self.notebook.chapter(&format!("{labelling:?}"), std::slice::from_ref(evaluator));
        let harvests =
            search_each(arena.problem, &search, &sample, starts.clone().count(), prepare, |labeller, task| {
                let index = starts.start + task as u64;
                chapter.recall_or(0, index, || {
                    let (instance, origin) = self.start(index, labelling.walks(index));
                    labeller.harvest(&instance, origin, labelling.is_probe(index)).map(|(harvest, _)| harvest)
                })
            });
        harvests?.into_iter().collect()
    }

    fn longest_search(&self) -> u64 {
        self.arena.longest_search()
    }
}
