//! The columns of each table.

use indexmap::IndexSet;
use polars::prelude::Column;

use super::log::{SearchRow, StepRow, TestRow};
use super::table::{counts, numbers};
use super::{Manifest, SeriesInfo};
use crate::learn::{Estimate, Measure, Record, Turn};

/// What the name of a parameter's column begins with.
pub(super) const PARAMETER: &str = "param_";

pub(crate) fn parameter_column(name: &str) -> String {
    format!("{PARAMETER}{name}")
}

/// Turns one job's rows into columns.
pub(super) struct Columns<'m> {
    pub manifest: &'m Manifest,
    pub series: &'m SeriesInfo,
    pub seed: u64,
}

impl Manifest {
    /// Every part has a column for every method's parameters, so that all parts open as one table.
    pub(super) fn parameters(&self) -> IndexSet<&String> {
        self.series.iter().flat_map(|series| &series.parameters).collect()
    }
}

impl Columns<'_> {
    /// The columns that say whose rows these are, and then `own`.
    fn keyed(&self, rows: usize, own: impl IntoIterator<Item = Column>) -> Vec<Column> {
        let mut keys = vec![
            Column::new("method".into(), [self.series.method.as_str()]),
            Column::new("seed".into(), [self.seed as i64]),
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
        keys.iter().map(|key| key.new_from_index(0, rows)).chain(own).collect()
    }

    fn parameters<'r>(&self, rows: impl Iterator<Item = &'r [f64]> + Clone) -> impl Iterator<Item = Column> {
        self.manifest.parameters().into_iter().map(move |name| {
            let place = self.series.parameters.iter().position(|own| own == name);
            let values =
                rows.clone().map(|values| place.and_then(|place| values.get(place).copied()).unwrap_or(f64::NAN));
            numbers(&parameter_column(name), values)
        })
    }

    pub fn estimates(&self, rows: &[Estimate]) -> Vec<Column> {
        self.keyed(
            rows.len(),
            [
                numbers("distance", rows.iter().map(|row| row.distance)),
                numbers("value", rows.iter().map(|row| row.value)),
            ],
        )
    }

    pub fn turns(&self, rows: &[(u32, Turn)]) -> Vec<Column> {
        let own = [
            counts("problem", rows.iter().map(|row| row.0.into())),
            Column::new("is_learning".into(), rows.iter().map(|row| row.1.is_learning).collect::<Vec<_>>()),
        ];
        self.keyed(rows.len(), own.into_iter().chain(of_records(rows.iter().map(|row| &row.1.record))))
    }

    pub fn steps(&self, rows: &[StepRow]) -> Vec<Column> {
        let whole = (0..)
            .zip(["step", "spent", "searches", "failures"])
            .map(|(place, name)| counts(name, rows.iter().map(|row| row.counts[place] as f64)));
        let others = (0..)
            .zip(["learning_seconds", "merit", "error", "size"])
            .map(|(place, name)| numbers(name, rows.iter().map(|row| row.numbers[place])));
        let layers = Column::new("layer".into(), rows.iter().map(|row| row.layer.as_deref()).collect::<Vec<_>>());
        self.keyed(
            rows.len(),
            whole.chain(others).chain([layers]).chain(self.parameters(rows.iter().map(|row| &*row.parameters))),
        )
    }

    pub fn searches(&self, rows: &[SearchRow], sample_every: u64) -> Vec<Column> {
        let own = [
            counts("search", rows.iter().map(|row| row.index as f64)),
            counts("sample_every", rows.iter().map(|_| sample_every as f64)),
            counts("step", rows.iter().map(|row| row.step as f64)),
            counts("start", rows.iter().map(|row| row.start as f64)),
        ];
        let own = own.into_iter().chain(of_records(rows.iter().map(|row| &*row.record)));
        self.keyed(rows.len(), own.chain(self.parameters(rows.iter().map(|row| &*row.parameters))))
    }

    pub fn tests(&self, rows: &[TestRow]) -> Vec<Column> {
        let labels: Vec<&str> = rows.iter().map(|row| self.manifest.tests[row.test].label.as_str()).collect();
        let own = [
            Column::new("test".into(), labels),
            counts("mark", rows.iter().map(|row| row.mark as f64)),
            counts("spent", rows.iter().map(|row| row.spent as f64)),
            numbers("learning_seconds", rows.iter().map(|row| row.seconds)),
            Column::new("is_last".into(), rows.iter().map(|row| row.is_last).collect::<Vec<_>>()),
            counts("instance", rows.iter().map(|row| row.instance as f64)),
        ];
        self.keyed(rows.len(), own.into_iter().chain(of_records(rows.iter().map(|row| &*row.record))))
    }
}

fn of_records<'r>(records: impl Iterator<Item = &'r Record> + Clone) -> Vec<Column> {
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
