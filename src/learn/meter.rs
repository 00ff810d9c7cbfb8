//! The budget, and the one meter through which every method searches.

use std::cell::Cell;
use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Harvest, Labelling, Record, Sink, Workout};
use crate::error::require;
use crate::evaluator::Evaluator;
use crate::saving::{Resumable, put, take};
use crate::{Error, Result};

/// A method whose first trials all fail, this many of them, is given up.
const HOPELESS: u64 = 2000;

/// What each method may spend on each seed. Tests are not charged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Budget {
    /// Nodes developed, or in a game positions visited. The results are the same on any number of threads.
    Developments(#[serde(deserialize_with = "crate::document::whole")] u64),
    /// Runs of an outside program.
    Trials(#[serde(deserialize_with = "crate::document::whole")] u64),
    /// Time by the clock.
    Seconds(f64),
}

impl Budget {
    /// Refuses a budget that is not a positive number.
    pub fn check(self) -> Result<()> {
        match self {
            Self::Developments(count) => {
                require((1..1 << 53).contains(&count), "developments", "must be from 1 to 2^53")
            }
            Self::Trials(count) => require((1..1 << 53).contains(&count), "trials", "must be from 1 to 2^53"),
            Self::Seconds(seconds) => {
                require(seconds > 0.0 && seconds < 1e9, "seconds", "must be above 0, and below a billion")
            }
        }
    }

    /// The developments, trials or seconds.
    pub fn size(self) -> f64 {
        match self {
            Self::Developments(count) | Self::Trials(count) => count as f64,
            Self::Seconds(seconds) => seconds,
        }
    }

    /// Whether it is more of the same than `other`.
    pub fn exceeds(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other) && self.size() > other.size()
    }

    /// The limit on the meter's count, unless the budget is a time.
    pub fn count(self) -> Option<u64> {
        match self {
            Self::Developments(count) | Self::Trials(count) => Some(count),
            Self::Seconds(_) => None,
        }
    }
}

/// A method's only way to search. It counts and logs every search.
pub struct Meter<'a> {
    pub(super) workout: Box<dyn Workout + 'a>,
    pub(super) sink: &'a mut dyn Sink,
    budget: Budget,
    pub(super) step: u64,
    pub(super) spent: u64,
    pub(super) time: Duration,
    pub(super) searches: u64,
    pub(super) failures: u64,
    first_failure: Option<Box<str>>,
    next_start: u64,
    /// Whether it has turned down trials that the budget would not cover.
    pub(super) has_refused: bool,
    /// Whether the method has been told anything that depends on the budget's size.
    has_shown_budget: Cell<bool>,
}

impl Resumable for Meter<'_> {
    fn save_state(&self, tape: &mut Vec<u8>) {
        let Self {
            workout,
            sink: _,
            budget: _,
            has_refused: _,
            step,
            spent,
            time,
            searches,
            failures,
            first_failure,
            next_start,
            has_shown_budget,
        } = self;
        put(&(step, spent, time, searches, failures, first_failure, next_start, has_shown_budget), tape);
        workout.save_state(tape);
    }

    fn restore_state(&mut self, tape: &mut &[u8]) -> Result<()> {
        (
            self.step,
            self.spent,
            self.time,
            self.searches,
            self.failures,
            self.first_failure,
            self.next_start,
            self.has_shown_budget,
        ) = take(tape)?;
        self.workout.restore_state(tape)
    }
}

impl<'a> Meter<'a> {
    pub(super) fn new(workout: Box<dyn Workout + 'a>, sink: &'a mut dyn Sink, budget: Budget) -> Self {
        Self {
            workout,
            sink,
            budget,
            step: 0,
            spent: 0,
            time: Duration::ZERO,
            searches: 0,
            failures: 0,
            first_failure: None,
            next_start: 0,
            has_refused: false,
            has_shown_budget: Cell::new(false),
        }
    }

    /// The numbers of `count` starts that have not been used yet, or of one in a sequence.
    pub fn fresh(&mut self, count: usize) -> Range<u64> {
        // In a sequence there is only ever one place to go on from.
        let count = if self.workout.is_sequence() { 1 } else { count };
        self.next_start += count as u64;
        self.next_start - count as u64..self.next_start
    }

    /// Searches from each start with each evaluator. The records go evaluator by evaluator.
    /// Optimal costs are an oracle's, and are not charged.
    pub fn trials(&mut self, evaluators: &[Evaluator], starts: Range<u64>, needs_optimal: bool) -> Result<Vec<Record>> {
        // What a search will cost is not known beforehand, but a program's trials can be counted.
        let wanted = self.spent + (evaluators.len() * starts.clone().count()) as u64;
        if matches!(self.budget, Budget::Trials(limit) if wanted > limit) {
            self.has_refused = true;
            return Err(Error::Failed("the budget is spent".into()));
        }
        let records = self.workout.trials(evaluators, starts.clone(), needs_optimal)?;
        for (evaluator, records) in evaluators.iter().zip(records.chunks(starts.clone().count().max(1))) {
            starts.clone().zip(records).for_each(|(start, record)| self.charge(evaluator, start, record));
        }
        Ok(records)
    }

    /// Searches from `count` fresh starts, and labels what the searches found.
    pub fn harvest(&mut self, evaluator: &Evaluator, labelling: &Labelling, count: usize) -> Result<Harvest> {
        let starts = self.fresh(count);
        let mut whole = Harvest::default();
        for (start, part) in starts.clone().zip(self.workout.harvest(evaluator, labelling, starts)?) {
            part.records.iter().for_each(|record| self.charge(evaluator, start, record));
            whole.append(&part);
        }
        Ok(whole)
    }

    fn charge(&mut self, evaluator: &Evaluator, start: u64, record: &Record) {
        self.spent += record.charge();
        self.searches += 1;
        if let Some(cause) = &record.failure {
            self.failures += 1;
            self.first_failure.get_or_insert_with(|| cause.clone());
        }
        self.sink.search(self.step, start, evaluator, record);
    }

    /// Fails if every search has failed, and either `is_over` or there have been very many.
    pub(super) fn check_hope(&self, is_over: bool) -> Result<()> {
        match &self.first_failure {
            Some(cause) if self.failures == self.searches && (is_over || self.searches >= HOPELESS) => {
                Err(Error::Failed(format!("all {} trials failed; in the first, {cause}", self.searches)))
            }
            _ => Ok(()),
        }
    }

    /// The developments made so far.
    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// The share of the budget that is spent, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.has_shown_budget.set(true);
        self.share_spent()
    }

    pub(super) fn is_timed(&self) -> bool {
        self.budget.count().is_none()
    }

    pub(super) fn has_shown_budget(&self) -> bool {
        self.has_shown_budget.get()
    }

    pub(super) fn share_spent(&self) -> f64 {
        match self.budget {
            Budget::Seconds(seconds) => (self.time.as_secs_f64() / seconds).min(1.0),
            counted => (self.spent as f64 / counted.count().unwrap_or(1) as f64).min(1.0),
        }
    }

    /// Whether [`left`](Self::left) has anything to go on yet.
    pub fn knows_its_pace(&self) -> bool {
        self.budget.count().is_some() || self.spent > 0
    }

    /// The developments left. Under a budget of time this is a guess from the rate so far.
    pub fn left(&self) -> f64 {
        self.has_shown_budget.set(true);
        self.unspent()
    }

    /// As many of `wanted` searches as the budget will pay for at `each` developments, and at least one.
    pub fn afford(&self, wanted: usize, each: f64) -> usize {
        let count = wanted.min((self.unspent() / each) as usize).max(1);
        self.has_shown_budget.set(self.has_shown_budget() || count < wanted);
        count
    }

    fn unspent(&self) -> f64 {
        match self.budget.count() {
            Some(count) => count.saturating_sub(self.spent) as f64,
            None if self.spent == 0 => self.longest_search() as f64,
            None => self.spent as f64 * (1.0 / self.share_spent() - 1.0),
        }
    }

    /// The most developments that one search for merit can make.
    pub fn longest_search(&self) -> u64 {
        self.workout.longest_search()
    }

    /// Roughly how many more searches the budget will pay for.
    pub fn searches_left(&self) -> f64 {
        let usual =
            if self.spent == 0 { self.longest_search() as f64 / 2.0 } else { self.spent as f64 / self.searches as f64 };
        self.left() / usual.max(1.0)
    }
}
