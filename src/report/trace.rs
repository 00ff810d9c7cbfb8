//! One job's tables, reduced to what reports need.

use super::statistics::mean;
use crate::Result;
use crate::learn::{Estimate, Measure};
use crate::store::{Frame, Manifest, Part, SeriesInfo, TableName, TestInfo, parameter_column};

/// The most steps of one job that are kept for drawing.
const MOST_STEPS: usize = 400;

/// The most instances of one test that are kept for drawing.
const MOST_INSTANCES: usize = 3000;

/// One method and seed.
#[derive(Default)]
pub(super) struct Trace {
    /// By test set: each time that it was tried, in order.
    pub tests: Vec<Vec<Checkpoint>>,
    /// By test set and measure: the last test's figure for each instance.
    pub instances: Vec<Vec<Vec<f64>>>,
    /// How many of those instances failed.
    pub failures: usize,
    pub seed: u64,
    pub validation: f64,
    /// The developments spent by each kept step.
    pub spent: Vec<f64>,
    /// By parameter: its value at each kept step.
    pub parameters: Vec<Vec<f64>>,
    pub estimates: Vec<Estimate>,
    /// The developments for each problem of a sequence.
    pub turns: Vec<f64>,
    /// For each generation of an evolution: its layer, and its champion's merit and size.
    pub generations: Vec<(String, [f64; 2])>,
}

/// One test of one evaluator.
pub(super) struct Checkpoint {
    pub mark: f64,
    pub spent: f64,
    pub seconds: f64,
    /// The mean of each of [`Measure::ALL`].
    pub means: Vec<f64>,
}

impl Checkpoint {
    pub fn mean(&self, measure: &Measure) -> f64 {
        self.means[measure.place()]
    }
}

impl Trace {
    pub fn read(part: &Part, info: &SeriesInfo, manifest: &Manifest) -> Result<Self> {
        let steps = part.open(TableName::Steps)?;
        let mut parameters = steps.pick(&with_parameters(["size", "spent"], info), &spread_out(steps.height()))?;
        let mut generations = Vec::new();
        if parameters.remove(0).iter().any(|size| size.is_finite()) {
            let steps = steps.read()?;
            let rows = steps.texts("layer")?.into_iter().zip(steps.numbers("merit")?).zip(steps.numbers("size")?);
            generations.extend(
                rows.filter(|row| row.1.is_finite()).map(|((layer, merit), size)| (layer.to_owned(), [merit, size])),
            );
        }
        let estimates = part.open(TableName::Estimates)?.read()?;
        let estimates = estimates.numbers("distance")?.into_iter().zip(estimates.numbers("value")?);
        Ok(Self {
            turns: if manifest.has_sequence() {
                part.open(TableName::Sequence)?.read()?.numbers("developed")?
            } else {
                Vec::new()
            },
            spent: parameters.remove(0),
            parameters,
            generations,
            estimates: estimates.map(|(distance, value)| Estimate { distance, value }).collect(),
            ..Self::of_tests(&part.open(TableName::Tests)?.read()?, &manifest.tests)?
        })
    }
}

fn with_parameters<'n>(names: impl IntoIterator<Item = &'n str>, info: &SeriesInfo) -> Vec<String> {
    names.into_iter().map(str::to_owned).chain(info.parameters.iter().map(|name| parameter_column(name))).collect()
}

pub(super) fn read_trials(part: &Part, info: &SeriesInfo) -> Result<Vec<Vec<f64>>> {
    const MOST_TRIALS: usize = 20_000;
    let searches = part.open(TableName::Searches)?;
    let rows = Vec::from_iter((0..searches.height()).step_by(1 + searches.height() / MOST_TRIALS));
    searches.pick(&with_parameters(Measure::ALL.iter().map(|measure| measure.name), info), &rows)
}

/// Rows spaced evenly on a logarithmic axis, with the first and the last.
fn spread_out(rows: usize) -> Vec<usize> {
    let spaced = (0..=MOST_STEPS).map(|place| (rows as f64).powf(place as f64 / MOST_STEPS as f64).round() as usize);
    let mut kept: Vec<usize> = spaced.filter(|row| (1..=rows).contains(row)).map(|row| row - 1).collect();
    kept.dedup();
    kept
}

impl Trace {
    pub fn of_tests(frame: &Frame, tests: &[TestInfo]) -> Result<Self> {
        let [marks, spent, seconds, instances] =
            ["mark", "spent", "learning_seconds", "instance"].map(|name| frame.numbers(name));
        let (marks, spent, seconds, instances, labels) = (marks?, spent?, seconds?, instances?, frame.texts("test")?);
        let measures: Vec<Vec<f64>> =
            Measure::ALL.iter().map(|measure| frame.measure(measure.name)).collect::<Result<_>>()?;
        let last_outcomes = frame.texts("outcome")?.into_iter().zip(frame.numbers("is_last")?);
        let mut trace = Self {
            tests: tests.iter().map(|_| Vec::new()).collect(),
            instances: vec![Vec::new(); tests.len()],
            failures: last_outcomes.filter(|&last| last == ("failed", 1.0)).count(),
            ..Self::default()
        };
        let mut first = 0;
        for rows in instances.chunk_by(|a, b| a < b) {
            let columns = measures.iter().map(|column| &column[first..first + rows.len()]);
            if let Some(test) = tests.iter().position(|test| test.label == labels[first]) {
                let means = columns.clone().map(|column| mean(column.iter().copied())).collect();
                trace.tests[test].push(Checkpoint {
                    mark: marks[first],
                    spent: spent[first],
                    seconds: seconds[first],
                    means,
                });
                trace.instances[test] =
                    columns.map(|column| column[..column.len().min(MOST_INSTANCES)].to_vec()).collect();
            }
            first += rows.len();
        }
        Ok(trace)
    }
}
