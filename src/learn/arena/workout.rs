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
use crate::random::{Stream, Streams};
use crate::search::search_each;

pub(super) struct ProblemWorkout<'a, P: Problem> {
    arena: &'a ProblemArena<'a, P>,
    streams: Streams,
    notebook: &'a Notebook,
    /// If there is one, the trials start from walks of this many steps from the goal.
    walk: Option<usize>,
}

impl<'a, P: Problem> ProblemWorkout<'a, P> {
    pub fn new(arena: &'a ProblemArena<'a, P>, streams: Streams, notebook: &'a Notebook) -> Self {
        Self { arena, streams, notebook, walk: None }
    }

    fn near_goal(&self, steps: usize, stream: &mut Stream) -> Instance<P> {
        match self.arena.training.choose(stream) {
            Some(Instance { goal, .. }) => {
                Instance { start: self.arena.problem.walk_back(goal, steps, stream), goal: goal.clone() }
            }
            None => self.arena.problem.instance_near_goal(steps, stream),
        }
    }

    /// Start number `index`. With a chance of `walks`, it is a random walk from the goal.
    pub fn start(&self, index: u64, walks: f64) -> (Instance<P>, Origin) {
        let problem = self.arena.problem;
        let stream = &mut self.streams.stream("start", index);
        if walks > 0.0 && stream.random_bool(walks) {
            let mut steps = 0;
            let instance = self.arena.unseen(stream, |stream| {
                steps = stream.random_range(1..=problem.profile().longest_walk.max(1));
                self.near_goal(steps, stream)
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
        let start = |index| match self.walk {
            Some(steps) => {
                self.arena.unseen(&mut self.streams.stream("start", index), |stream| self.near_goal(steps, stream))
            }
            None => self.start(index, 0.0).0,
        };
        let instances: Vec<_> = starts.clone().map(start).collect();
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

    fn turn_to_layer(&mut self, layer: usize) {
        self.walk = [5, 2].get(layer).map(|share| self.arena.problem.profile().longest_walk.div_ceil(*share));
    }

    fn longest_search(&self) -> u64 {
        self.arena.longest_search()
    }
}
