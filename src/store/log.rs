//! Gathers one job's log, and turns it into the columns of its tables.

use indexmap::IndexSet;
use polars::prelude::Column;

use super::table::{counts, numbers, write};
use super::{Manifest, Part, SeriesInfo, TableName};
use crate::Result;
use crate::evaluator::Evaluator;
use crate::learn::{Estimate, Measure, Record, Sink, StepEntry, TestEntry, Turn};

/// When a job has logged this many searches, it keeps only every other one.
const MOST_SEARCHES: usize = 1 << 19;

/// The log of one method and seed.
pub struct JobLog<'m> {
    manifest: &'m Manifest,
    series: &'m SeriesInfo,
    steps: Vec<StepRow>,
    searches: Vec<SearchRow>,
    searches_seen: u64,
    sample_every: u64,
    tests: Vec<TestRow>,
    turns: Vec<Turn>,
}

struct StepRow {
    /// In the order of `STEP_COLUMNS`.
    numbers: [f64; 7],
    parameters: Box<[f64]>,
}

const STEP_COLUMNS: [&str; 7] = ["step", "spent", "searches", "failures", "learning_seconds", "merit", "error"];

struct SearchRow {
    index: u64,
    step: u64,
    start: u64,
    record: Record,
    parameters: Box<[f64]>,
}

struct TestRow {
    test: usize,
    mark: u64,
    spent: u64,
    learning_seconds: f64,
    is_last: bool,
    instance: usize,
    record: Record,
}

fn parameters_of(evaluator: &Evaluator) -> Box<[f64]> {
    evaluator.formula().map(|formula| formula.values().into()).unwrap_or_default()
}

impl Sink for JobLog<'_> {
    fn search(&mut self, step: u64, start: u64, evaluator: &Evaluator, record: &Record) {
        let index = self.searches_seen;
        self.searches_seen += 1;
        if self.searches.len() == MOST_SEARCHES {
            self.sample_every *= 2;
            self.searches.retain(|row| row.index.is_multiple_of(self.sample_every));
        }
        if index.is_multiple_of(self.sample_every) {
            self.searches.push(SearchRow {
                index,
                step,
                start,
                record: record.clone(),
                parameters: parameters_of(evaluator),
            });
        }
    }

    fn step(&mut self, entry: &StepEntry) {
        let [step, spent, searches, failures] =
            [entry.step, entry.spent, entry.searches, entry.failures].map(|count| count as f64);
        let numbers = [step, spent, searches, failures, entry.seconds, entry.adjustment.merit, entry.adjustment.error];
        self.steps.push(StepRow { numbers, parameters: parameters_of(entry.evaluator) });
    }

    fn turns(&mut self, turns: Vec<Turn>) {
        self.turns = turns;
    }

    fn test(&mut self, entry: &TestEntry) {
        let &TestEntry { test, mark, spent, seconds: learning_seconds, is_last, records } = entry;
        let row = |(instance, record): (usize, &Record)| TestRow {
            test,
            mark,
            spent,
            learning_seconds,
            is_last,
            instance,
            record: record.clone(),
        };
        self.tests.extend((1..).zip(records).map(row));
    }
}

impl<'m> JobLog<'m> {
    /// An empty log for one seed of `series`.
    pub fn new(manifest: &'m Manifest, series: &'m SeriesInfo) -> Self {
        Self {
            manifest,
            series,
            steps: Vec::new(),
            searches: Vec::new(),
            searches_seen: 0,
            sample_every: 1,
            tests: Vec::new(),
            turns: Vec::new(),
        }
    }

    /// Writes the job's part of each table.
    pub fn write(&self, part: &Part, estimates: &[Estimate]) -> Result<()> {
        let keys = self.keys(part.seed());
        let estimates = vec![
            numbers("distance", estimates.iter().map(|estimate| estimate.distance)),
            numbers("value", estimates.iter().map(|estimate| estimate.value)),
        ];
        write(&part.table(TableName::Estimates), &keys, estimates)?;
        if self.manifest.has_sequence() {
            let mut columns = vec![
                counts("problem", (1..=self.turns.len()).map(|number| number as f64)),
                Column::new("is_learning".into(), self.turns.iter().map(|turn| turn.is_learning).collect::<Vec<_>>()),
            ];
            columns.extend(record_columns(self.turns.iter().map(|turn| &turn.record)));
            write(&part.table(TableName::Sequence), &keys, columns)?;
        }
        write(&part.table(TableName::Steps), &keys, self.step_columns())?;
        write(&part.table(TableName::Searches), &keys, self.search_columns())?;
        write(&part.table(TableName::Tests), &keys, self.test_columns())
    }

    fn keys(&self, seed: u64) -> Vec<Column> {
        let mut keys = vec![
            Column::new("method".into(), [self.series.method.as_str()]),
            Column::new("seed".into(), [seed as i64]),
        ];
        let as_number = |value: &toml::Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
        for (key, value) in &self.series.sweep {
            let name = format!("sweep_{}", key.replace('.', "_"));
            let all_numbers =
                self.manifest.series.iter().all(|series| series.sweep.get(key).and_then(as_number).is_some());
            keys.push(match all_numbers {
                true => Column::new(name.into(), [as_number(value)]),
                false => Column::new(name.into(), [SeriesInfo::show(value)]),
            });
        }
        keys
    }

    /// Every part has a column for every method's parameters, so that all parts open as one table.
    fn parameter_columns<'r>(&self, rows: impl Iterator<Item = &'r [f64]> + Clone) -> Vec<Column> {
        let names: IndexSet<&String> = self.manifest.series.iter().flat_map(|series| &series.parameters).collect();
        let column = |name: &String| {
            let place = self.series.parameters.iter().position(|own| own == name);
            let values =
                rows.clone().map(|values| place.and_then(|place| values.get(place).copied()).unwrap_or(f64::NAN));
            numbers(&format!("param_{name}"), values)
        };
        names.into_iter().map(column).collect()
    }

    fn step_columns(&self) -> Vec<Column> {
        let columns = STEP_COLUMNS.iter().enumerate().map(|(place, name)| {
            let values = self.steps.iter().map(|row| row.numbers[place]);
            if place < 4 { counts(name, values) } else { numbers(name, values) }
        });
        columns.chain(self.parameter_columns(self.steps.iter().map(|row| &*row.parameters))).collect()
    }

    fn search_columns(&self) -> Vec<Column> {
        let rows = || self.searches.iter();
        let mut columns = vec![
            counts("search", rows().map(|row| row.index as f64)),
            counts("sample_every", rows().map(|_| self.sample_every as f64)),
            counts("step", rows().map(|row| row.step as f64)),
            counts("start", rows().map(|row| row.start as f64)),
        ];
        columns.extend(record_columns(rows().map(|row| &row.record)));
        columns.extend(self.parameter_columns(rows().map(|row| &*row.parameters)));
        columns
    }

    fn test_columns(&self) -> Vec<Column> {
        let rows = || self.tests.iter();
        let labels: Vec<&str> = rows().map(|row| self.manifest.tests[row.test].label.as_str()).collect();
        let mut columns = vec![
            Column::new("test".into(), labels),
            counts("mark", rows().map(|row| row.mark as f64)),
            counts("spent", rows().map(|row| row.spent as f64)),
            numbers("learning_seconds", rows().map(|row| row.learning_seconds)),
            Column::new("is_last".into(), rows().map(|row| row.is_last).collect::<Vec<_>>()),
            counts("instance", rows().map(|row| row.instance as f64)),
        ];
        columns.extend(record_columns(rows().map(|row| &row.record)));
        columns
    }
}

fn record_columns<'r>(records: impl Iterator<Item = &'r Record> + Clone) -> Vec<Column> {
    let mut columns = vec![Column::new("outcome".into(), records.clone().map(Record::outcome).collect::<Vec<_>>())];
    columns.extend(Measure::ALL.iter().map(|measure| {
        let values = records.clone().map(|record| measure.of(record));
        if measure.is_count { counts(measure.name, values) } else { numbers(measure.name, values) }
    }));
    columns.push(numbers("start_value", records.clone().map(|record| record.start_value)));
    columns.push(numbers("optimal", records.clone().map(|record| record.optimal)));
    columns.push(Column::new("failure".into(), records.map(|record| record.failure.as_deref()).collect::<Vec<_>>()));
    columns
}
