//! What the caller is told while jobs run.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use super::RunOptions;
use crate::Result;
use crate::evaluator::Evaluator;
use crate::learn::{Budget, Record, Save, Sink, StepEntry, TestEntry, Turn};

/// Sums the progress of all jobs.
pub(super) struct Tally<'o> {
    jobs: usize,
    millionths: AtomicU64,
    told: Mutex<HashSet<String>>,
    pub options: &'o RunOptions<'o>,
}

impl<'o> Tally<'o> {
    pub fn new(jobs: usize, options: &'o RunOptions<'o>) -> Self {
        Self { jobs, millionths: AtomicU64::new(0), told: Mutex::default(), options }
    }

    pub fn watch<S>(&self, inner: S, name: String) -> Watched<'_, S> {
        Watched { inner, tally: self, name, millionths: 0 }
    }

    pub fn tell_once(&self, news: String) {
        if self.told.lock().unwrap_or_else(PoisonError::into_inner).insert(news.clone()) {
            self.options.tell(&news);
        }
    }

    /// Says where a job of `method` starts from, unless it is new.
    pub fn tell_of_start(&self, method: &str, from: Option<&Save>, had_less: bool, faults: &[String], budget: Budget) {
        let news = match from {
            Some(_) if !faults.is_empty() => {
                format!("{}, so {method} goes on from an earlier save.", faults.join(", and "))
            }
            None if !faults.is_empty() => format!("{}, so {method} starts again.", faults.join(", and ")),
            Some(save) if save.budget != budget => format!("{method} goes on to the larger budget."),
            Some(_) => format!("{method} goes on from its last save."),
            None if had_less => {
                format!("{method} starts again, since none of its work carries over to the larger budget.")
            }
            None => return,
        };
        self.tell_once(news);
    }
}

/// A sink that also reports its job's progress.
pub(super) struct Watched<'t, S> {
    inner: S,
    tally: &'t Tally<'t>,
    name: String,
    millionths: u64,
}

impl<S> Watched<'_, S> {
    /// The job has ended.
    pub fn finish(mut self) -> S {
        self.advance(1.0);
        self.inner
    }

    fn advance(&mut self, progress: f64) {
        let gain = ((progress * 1e6) as u64).saturating_sub(self.millionths);
        self.millionths += gain;
        let total = self.tally.millionths.fetch_add(gain, Ordering::Relaxed) + gain;
        if let Some(show) = self.tally.options.progress {
            show((total as f64 / 1e6 / self.tally.jobs as f64).min(1.0), &self.name);
        }
    }
}

impl<S: Sink> Sink for Watched<'_, S> {
    fn search(&mut self, step: u64, start: u64, evaluator: &Evaluator, record: &Record) {
        self.inner.search(step, start, evaluator, record);
    }

    fn step(&mut self, entry: &StepEntry) -> Result<()> {
        self.advance(entry.progress);
        self.inner.step(entry)
    }

    fn learned(&mut self, evaluator: &Evaluator) -> Result<()> {
        self.inner.learned(evaluator)
    }

    fn turns(&mut self, turns: Vec<Turn>) {
        self.inner.turns(turns);
    }

    fn test(&mut self, entry: &TestEntry) {
        self.inner.test(entry);
    }

    fn save(&mut self, save: &Save, is_for_growth: bool) -> Result<()> {
        self.inner.save(save, is_for_growth)
    }
}
