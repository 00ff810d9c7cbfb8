//! Where learning meets a problem. Above these two traits, nothing is generic over problems.

mod constraint;
mod estimates;
mod game;
mod go;
mod labels;
mod problem;
mod sequence;
mod workout;

use std::ops::Range;
use std::time::Instant;

pub use constraint::ConstraintArena;
pub use estimates::Estimate;
pub use game::{GameArena, GameTask, GameTest, Rival};
pub use go::GoArena;
pub use problem::{ProblemArena, TestSet};
pub use sequence::{Sequence, Turn};

use super::{Chapter, Detail, Harvest, Labelling, Merit, Notebook, Record, Trial};
use crate::evaluator::{Evaluator, Purpose};
use crate::random::Streams;
use crate::search::{Picture, each_on};
use crate::{Error, Result};

/// A problem with its searches and its tests, shared by all the jobs of an experiment.
pub trait Arena: Send + Sync {
    /// The problem and goal.
    fn purpose(&self) -> &Purpose<'_>;

    /// The kinds of trial in its tests. The first is also that of its training.
    fn trials(&self) -> &'static [Trial];

    /// The figure of merit of a method that names none, if it is not the penetrance.
    fn usual_merit(&self) -> Option<&'static str> {
        None
    }

    /// Refuses an evaluator, or a figure of merit, that its searches cannot use.
    fn check(&self, _evaluator: &Evaluator, _merit: Option<&Merit>) -> Result<()> {
        Ok(())
    }

    /// The training searches of one job, whose starts come from `streams`.
    fn workout<'w>(&'w self, streams: Streams, notebook: &'w Notebook) -> Box<dyn Workout + 'w>;

    /// For each test set, a record for each instance.
    fn test(&self, evaluator: &Evaluator, notebook: &Notebook) -> Result<Vec<Vec<Record>>>;

    /// The mean merit on instances that are in no test, by which the best seed is chosen.
    fn validate(&self, evaluator: &Evaluator, merit: &Merit, notebook: &Notebook) -> Result<f64>;

    /// The values of some states whose true distances are known.
    fn estimates(&self, _evaluator: &Evaluator) -> Result<Vec<Estimate>> {
        Ok(Vec::new())
    }

    /// The search of the first test instance, if there is one to draw.
    fn picture(&self, _evaluator: &Evaluator) -> Option<Picture> {
        None
    }
}

/// Training searches from numbered starts. A number always means the same start.
pub trait Workout {
    /// Searches from each start with each evaluator. The records go evaluator by evaluator.
    fn trials(&mut self, evaluators: &[Evaluator], starts: Range<u64>, needs_optimal: bool) -> Result<Vec<Record>>;

    /// Searches from each start, and labels what was found.
    fn harvest(&mut self, _evaluator: &Evaluator, _labelling: &Labelling, _starts: Range<u64>) -> Result<Vec<Harvest>> {
        Err(Error::input("there are no search trees to fit here; use a tuner, such as `auto`"))
    }

    /// The most developments that one trial can make.
    fn longest_search(&self) -> u64;

    /// Has the trials from now on be of the task at this place in [`Purpose::layers`].
    fn turn_to_layer(&mut self, _layer: usize) {}

    /// Whether the starts are the successive positions in a [`Sequence`] of problems.
    fn is_sequence(&self) -> bool {
        false
    }

    /// Whether the starts have run out. Searching is then an error.
    fn is_over(&self) -> bool {
        false
    }

    /// See [`Resumable`](crate::saving::Resumable). Most workouts have no state.
    fn save_state(&self, _tape: &mut Vec<u8>) {}

    /// The reverse of [`save_state`](Self::save_state).
    fn restore_state(&mut self, _tape: &mut &[u8]) -> Result<()> {
        Ok(())
    }

    /// Solves what is left of a sequence, and gives all its problems.
    fn solve_rest(&mut self, _evaluator: &Evaluator) -> Result<Vec<Turn>> {
        Ok(Vec::new())
    }
}

/// Gives `trial` the place of each of the chapter's evaluators in turn, with that of each of `count` instances.
/// The instances are numbered from `first`. A value that is not finite makes a failed trial, with this `detail`.
fn each_trial(
    chapter: &Chapter,
    first: u64,
    count: usize,
    detail: Detail,
    trial: impl Fn(usize, usize) -> Result<Record> + Sync,
) -> Result<Vec<Record>> {
    let timed = |evaluator, place| {
        let began = Instant::now();
        let record = match trial(evaluator, place) {
            Err(cause @ Error::NotFinite { .. }) => Record { detail, ..Record::failed(cause, 1) },
            other => other?,
        };
        Ok(Record { seconds: began.elapsed().as_secs_f64(), ..record })
    };
    let work = |(): &mut (), task| {
        let (evaluator, place) = (task / count, task % count);
        chapter.recall_or(evaluator, first + place as u64, || timed(evaluator, place))
    };
    each_on(rayon::current_num_threads(), chapter.evaluators().len() * count, || Ok(()), work)?.into_iter().collect()
}
