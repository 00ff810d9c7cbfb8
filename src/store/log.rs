//! One job's log: its rows as they come, on their way to its tables.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::columns::Columns;
use super::table::{Frame, write};
use super::{Manifest, Part, Saves, SeriesInfo, TableName, spool};
use crate::Result;
use crate::evaluator::Evaluator;
use crate::learn::{Estimate, Record, Save, Sink, StepEntry, TestEntry, Turn};

/// Each time that a job has made this many searches more than it may keep, it keeps only every other one.
const MOST_SEARCHES: u64 = 1 << 19;

/// The log of one method and seed.
pub struct JobLog {
    saves: Saves,
    turns: Vec<Turn>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StepRow<'r> {
    /// The step, and the developments, searches and failures so far.
    pub counts: [u64; 4],
    /// The learning time, the merit, the error and an evolved formula's size.
    pub numbers: [f64; 4],
    pub layer: Option<Cow<'r, str>>,
    pub parameters: Cow<'r, [f64]>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SearchRow<'r> {
    pub index: u64,
    pub step: u64,
    pub start: u64,
    pub record: Cow<'r, Record>,
    pub parameters: Cow<'r, [f64]>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TestRow<'r> {
    pub test: usize,
    pub mark: u64,
    pub spent: u64,
    pub seconds: f64,
    pub is_last: bool,
    pub instance: usize,
    pub record: Cow<'r, Record>,
}

fn parameters_of(evaluator: &Evaluator) -> Cow<'_, [f64]> {
    // An evolved formula's parameters are not those of the start, whose names the columns have.
    evaluator.formula().filter(|formula| !formula.has_evolved()).map_or(&[][..], |formula| formula.values()).into()
}

fn sample_every(searches: u64) -> u64 {
    searches.div_ceil(MOST_SEARCHES).next_power_of_two()
}

impl Sink for JobLog {
    fn search(&mut self, step: u64, start: u64, evaluator: &Evaluator, record: &Record) {
        let spool = &mut self.saves.spool;
        let index = spool.extent.searches;
        spool.extent.searches += 1;
        if index.is_multiple_of(sample_every(index + 1)) {
            spool.push(
                TableName::Searches,
                &SearchRow { index, step, start, record: Cow::Borrowed(record), parameters: parameters_of(evaluator) },
            );
        }
    }

    fn step(&mut self, entry: &StepEntry) -> Result<()> {
        let row = StepRow {
            counts: [entry.step, entry.spent, entry.searches, entry.failures],
            numbers: [
                entry.seconds,
                entry.adjustment.merit,
                entry.adjustment.error,
                entry.adjustment.generation.map_or(f64::NAN, |generation| generation.size as f64),
            ],
            layer: entry.adjustment.generation.map(|generation| generation.layer.into()),
            parameters: parameters_of(entry.evaluator),
        };
        self.saves.spool.push(TableName::Steps, &row);
        self.saves.spool.write_full_blocks()
    }

    fn turns(&mut self, turns: Vec<Turn>) {
        self.turns = turns;
    }

    fn test(&mut self, entry: &TestEntry) {
        let &TestEntry { test, mark, spent, seconds, is_last, records } = entry;
        for (instance, record) in (1..).zip(records.iter().map(Cow::Borrowed)) {
            self.saves.spool.push(TableName::Tests, &TestRow { test, mark, spent, seconds, is_last, instance, record });
        }
    }

    fn save(&mut self, save: &Save, is_for_growth: bool) -> Result<()> {
        self.saves.keep(save, is_for_growth)
    }
}

impl JobLog {
    /// The log that goes on from where `saves` stands.
    pub fn new(saves: Saves) -> Self {
        Self { saves, turns: Vec::new() }
    }

    /// Writes the job's part of each table.
    pub fn write(
        mut self,
        manifest: &Manifest,
        series: &SeriesInfo,
        part: &Part,
        estimates: &[Estimate],
    ) -> Result<()> {
        let columns = Columns { manifest, series, seed: part.seed() };
        let every = sample_every(self.saves.spool.extent.searches);
        let log = self.saves.spool.finish()?;
        write(&part.table(TableName::Estimates), estimates.iter().copied(), |rows| columns.estimates(rows))?;
        if manifest.has_sequence() {
            write(&part.table(TableName::Sequence), (1..).zip(self.turns), |rows| columns.turns(rows))?;
        }
        write(&part.table(TableName::Steps), spool::rows(log, TableName::Steps), |rows| columns.steps(rows))?;
        let searches = spool::rows::<SearchRow>(log, TableName::Searches).filter(|row| row.index.is_multiple_of(every));
        write(&part.table(TableName::Searches), searches, |rows| columns.searches(rows, every))?;
        write(&part.table(TableName::Tests), spool::rows(log, TableName::Tests), |rows| columns.tests(rows))
    }
}

impl Part {
    /// The tests that its job has logged, if it is begun and has no result yet.
    pub fn tests_so_far(&self, manifest: &Manifest, series: &SeriesInfo) -> Result<Option<Frame>> {
        let log = self.saves().log();
        let is_kept = |row: &TestRow| !row.is_last && row.test < manifest.tests.len();
        let rows: Vec<TestRow> = spool::rows(&log, TableName::Tests).filter(is_kept).collect();
        let columns = Columns { manifest, series, seed: self.seed() };
        (!rows.is_empty()).then(|| Frame::of(log, columns.tests(&rows))).transpose()
    }
}
