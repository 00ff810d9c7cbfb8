//! The arena of a constraint problem: a trial is the search of one instance.

use std::ops::Range;
use std::sync::Arc;

use rand::seq::IndexedRandom;

use super::{Arena, Workout, each_trial};
use crate::Result;
use crate::error::require;
use crate::evaluator::{Evaluator, Purpose};
use crate::learn::{Chapter, Detail, Merit, Notebook, Record, Trial};
use crate::problem::Observable;
use crate::problem::constraint::{Constraints, Model};
use crate::random::Streams;
use crate::search::constraint::{check, limit_of, satisfy_unchecked};
use crate::search::{Algorithm, SearchSettings};

/// The instances on which the best seed is chosen.
const VALIDATION: u64 = 50;

/// A constraint problem, with the search that gives the figure of merit, and the tests.
pub struct ConstraintArena<'p> {
    problem: &'p Constraints,
    purpose: Purpose<'p>,
    search: SearchSettings,
    /// If there are any, training instances are drawn from these.
    training: Vec<Arc<Model>>,
    tests: Vec<(Vec<Arc<Model>>, SearchSettings)>,
}

impl<'p> ConstraintArena<'p> {
    /// With no `training` instances it draws random ones. Each test is some instances and their search.
    pub fn new(
        problem: &'p Constraints,
        search: SearchSettings,
        training: Vec<Arc<Model>>,
        tests: Vec<(Vec<Arc<Model>>, SearchSettings)>,
    ) -> Self {
        Self { problem, purpose: Purpose::without_goal(problem.profile()), search, training, tests }
    }

    fn records(
        &self,
        chapter: &Chapter,
        first: u64,
        models: &[Arc<Model>],
        search: &SearchSettings,
    ) -> Result<Vec<Record>> {
        // The instances of one problem pass or fail alike.
        models.first().map_or(Ok(()), |model| check(model, search))?;
        each_trial(chapter, first, models.len(), Detail::Assignment, |evaluator, place| {
            let stream = &mut Streams::new(0, "").stream("repair", first + place as u64);
            let found =
                satisfy_unchecked(self.problem, &models[place], &chapter.evaluators()[evaluator], search, stream)?;
            Ok(Record { detail: Detail::Assignment, ..Record::new(found.ending, found.effort) })
        })
    }

    fn train(&self, chapter: &Chapter, streams: Streams, starts: Range<u64>) -> Result<Vec<Record>> {
        let model = |start| {
            let stream = &mut streams.stream("start", start);
            self.training.choose(stream).cloned().unwrap_or_else(|| self.problem.random_instance(stream))
        };
        self.records(chapter, starts.start, &starts.map(model).collect::<Vec<_>>(), &self.search)
    }

    fn limit(&self) -> u64 {
        limit_of(&self.search)
    }
}

impl Arena for ConstraintArena<'_> {
    fn purpose(&self) -> &Purpose<'_> {
        &self.purpose
    }

    fn trials(&self) -> &'static [Trial] {
        &[Trial::Assignment]
    }

    fn usual_merit(&self) -> Option<&'static str> {
        // A few instances take a hundred times the median, and would drown the rest.
        Some("-log(1 + generated)")
    }

    fn check(&self, _: &Evaluator, merit: Option<&Merit>) -> Result<()> {
        let has_a_say = merit.is_none() || self.search.name != Algorithm::MinConflicts;
        require(
            has_a_say,
            "",
            "min-conflicts reads no evaluator; learn with backtracking, and give a test its own search",
        )
    }

    fn workout<'w>(&'w self, streams: Streams, notebook: &'w Notebook) -> Box<dyn Workout + 'w> {
        Box::new(ConstraintWorkout { arena: self, streams, notebook })
    }

    fn test(&self, evaluator: &Evaluator, notebook: &Notebook) -> Result<Vec<Vec<Record>>> {
        let chapter = |number| notebook.chapter(&format!("test {number}"), std::slice::from_ref(evaluator));
        (0..)
            .zip(&self.tests)
            .map(|(number, (models, search))| self.records(&chapter(number), 0, models, search))
            .collect()
    }

    fn validate(&self, evaluator: &Evaluator, merit: &Merit, notebook: &Notebook) -> Result<f64> {
        let chapter = notebook.chapter("validation", std::slice::from_ref(evaluator));
        Ok(merit
            .mean(&self.train(&chapter, Streams::new(0, "the choice of the best seed"), 0..VALIDATION)?, self.limit()))
    }
}

struct ConstraintWorkout<'a> {
    arena: &'a ConstraintArena<'a>,
    streams: Streams,
    notebook: &'a Notebook,
}

impl Workout for ConstraintWorkout<'_> {
    fn trials(&mut self, evaluators: &[Evaluator], starts: Range<u64>, _: bool) -> Result<Vec<Record>> {
        self.arena.train(&self.notebook.chapter("trial", evaluators), self.streams, starts)
    }

    fn longest_search(&self) -> u64 {
        self.arena.limit()
    }
}
