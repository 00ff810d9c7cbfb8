//! What a job hands out as it runs: its log, and its saves.

use serde::{Deserialize, Serialize};

use super::{Adjustment, Budget, Record, Turn};
use crate::Result;
use crate::evaluator::Evaluator;

/// Receives a job's log. Each call has a default that ignores it.
pub trait Sink {
    /// A search that was made for step number `step`, from start number `start`.
    fn search(&mut self, _step: u64, _start: u64, _evaluator: &Evaluator, _record: &Record) {}
    /// An adjustment. Step 0 is the start.
    fn step(&mut self, _entry: &StepEntry) -> Result<()> {
        Ok(())
    }
    /// The result of learning, before it is tested.
    fn learned(&mut self, _evaluator: &Evaluator) -> Result<()> {
        Ok(())
    }
    /// Each problem of a sequence.
    fn turns(&mut self, _turns: Vec<Turn>) {}
    /// A test.
    fn test(&mut self, _entry: &TestEntry) {}
    /// A save, which covers the log so far. With `is_for_growth` it is about the last that a larger
    /// budget could go on from, and is worth keeping after the job has ended.
    fn save(&mut self, _save: &Save, _is_for_growth: bool) -> Result<()> {
        Ok(())
    }
}

impl Sink for () {}

/// One adjustment of the evaluator.
pub struct StepEntry<'a> {
    /// Its number.
    pub step: u64,
    /// The developments spent by its end.
    pub spent: u64,
    /// The learning time by its end.
    pub seconds: f64,
    /// The share of the budget spent by its end.
    pub progress: f64,
    /// The searches made by its end.
    pub searches: u64,
    /// How many of those failed.
    pub failures: u64,
    /// What the method says of it.
    pub adjustment: Adjustment,
    /// The evaluator after it.
    pub evaluator: &'a Evaluator,
}

/// One test set, tried at one point in a job.
pub struct TestEntry<'a> {
    /// The test set's number.
    pub test: usize,
    /// The developments allowed by this point.
    pub mark: u64,
    /// The developments that went into the evaluator, which are never more.
    pub spent: u64,
    /// The learning time that went into it.
    pub seconds: f64,
    /// Whether this is the job's result.
    pub is_last: bool,
    /// A record for each instance.
    pub records: &'a [Record],
}

/// A job as it stood between two steps. [`Job::resume`](super::Job::resume) goes on from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Save {
    /// The job's budget.
    #[serde(with = "Plain")]
    pub budget: Budget,
    /// Whether no step so far depended on the budget's size, so that it serves a larger one too.
    pub can_grow: bool,
    /// The developments spent.
    pub spent: u64,
    /// The share of the budget spent.
    pub progress: f64,
    /// The state of the method, the meter and the tests.
    #[serde(skip)]
    pub state: Vec<u8>,
}

impl Save {
    /// Whether a job with `budget` would have come to this same state.
    pub fn serves(&self, budget: Budget) -> bool {
        budget == self.budget || self.can_grow && budget.exceeds(self.budget)
    }
}

/// A budget without the leniency that a typed one needs.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Budget")]
enum Plain {
    Developments(u64),
    Trials(u64),
    Seconds(f64),
}
