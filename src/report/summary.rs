//! The closing table of a run.

use serde_json::Value;

use super::statistics::median;
use super::{Results, Sheet};
use crate::learn::Measure;
use crate::store::SeriesInfo;

impl Results {
    /// The measures that some test gave a figure for.
    pub(super) fn known_measures(&self) -> impl Iterator<Item = &'static Measure> {
        Measure::ALL.iter().filter(|measure| {
            let figures = |test| self.series.iter().flat_map(move |series| series.finals(test, measure));
            (0..self.tests.len()).flat_map(figures).any(|figure| !figure.is_nan())
        })
    }

    /// For each method and test set, the medians over seeds of the last test's means.
    pub fn summary(&self) -> Sheet {
        let always: &[&str] = match self.is_of_program() {
            true => &["figure"],
            false if self.is_of_game() => &["points", "score", "solved", "wrong", "generated", "depth_gain"],
            false => &["solved", "penetrance", "path_length", "developed"],
        };
        let is_given =
            |measure: &&Measure| !self.is_of_game() || self.known_measures().any(|known| known.name == measure.name);
        let always = always.iter().copied().filter_map(Measure::named).filter(is_given);
        let exact = self.known_measures().filter(|measure| measure.needs_optimal() || measure.name == "route_length");
        let measures: Vec<&Measure> = always.chain(exact).collect();
        let swept: indexmap::IndexSet<&String> =
            self.series.iter().flat_map(|series| series.info.sweep.keys()).collect();
        let several_tests = self.tests.len() > 1;

        let mut columns = vec!["method"];
        columns.extend(swept.iter().map(|key| key.as_str()));
        columns.extend(several_tests.then_some("test"));
        columns.extend(measures.iter().map(|measure| measure.name));
        columns.extend(["seeds", "spent", "learning_seconds"].into_iter().filter(|_| self.has_learning()));
        let mut sheet = Sheet::new(columns);
        for series in &self.series {
            for (test, info) in self.tests.iter().enumerate() {
                let mut row: Vec<Value> = vec![series.info.method.as_str().into()];
                row.extend(swept.iter().map(|&key| series.info.sweep.get(key).map_or(Value::Null, cell_of)));
                row.extend(several_tests.then(|| info.label.as_str().into()));
                row.extend(measures.iter().map(|measure| Value::from(median(series.finals(test, measure)))));
                row.push(series.traces.len().into());
                row.push((median(series.last_tests(test).map(|last| last.spent)) as u64).into());
                row.push(median(series.last_tests(test).map(|last| last.seconds)).into());
                row.truncate(sheet.columns.len());
                sheet.rows.push(row);
            }
        }
        sheet
    }

    /// The parameters of each method's best seed, if any were learned.
    pub fn best_parameters(&self) -> Option<Sheet> {
        let learners = || self.series.iter().filter(|series| !series.is_untuned());
        let names: indexmap::IndexSet<&str> =
            learners().flat_map(|series| &series.info.parameters).map(String::as_str).collect();
        let rows = learners().filter_map(|series| {
            let best = series
                .traces
                .iter()
                .rev()
                .max_by(|a, b| a.validation.total_cmp(&b.validation))
                .filter(|best| !best.parameters.is_empty())?;
            let value = |name: &&str| {
                best.parameters[series.info.parameters.iter().position(|own| own == name)?].last().copied()
            };
            Some(
                std::iter::once(series.info.label().into())
                    .chain(names.iter().map(|name| Sheet::number(value(name).unwrap_or(f64::NAN))))
                    .collect(),
            )
        });
        Some(Sheet { rows: rows.collect(), ..Sheet::new(std::iter::once("method").chain(names.iter().copied())) })
            .filter(|sheet| !sheet.rows.is_empty())
    }

    /// Other people's figures, if the experiment gives any.
    pub fn published(&self) -> Option<Sheet> {
        let rows = || self.runs.iter().flat_map(|run| &run.presentation.published);
        let columns: indexmap::IndexSet<&String> = rows().flat_map(|row| row.keys()).collect();
        let cells = |row: &toml::Table| columns.iter().map(|&key| row.get(key).map_or(Value::Null, cell_of)).collect();
        rows().next().map(|_| Sheet { rows: rows().map(cells).collect(), ..Sheet::new(columns.iter().copied()) })
    }
}

fn cell_of(value: &toml::Value) -> Value {
    match value {
        toml::Value::Integer(whole) => (*whole).into(),
        toml::Value::Float(number) => (*number).into(),
        other => SeriesInfo::show(other).into(),
    }
}
