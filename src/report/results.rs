//! The results of one or more runs, read from their folders and reduced to what reports need.

use rayon::prelude::*;

use super::statistics::mean;
use crate::learn::{Estimate, Measure, Record, UNTUNED};
use crate::store::{Frame, JobSummary, Manifest, Part, RunFolder, SeriesInfo, TableName, TestInfo};
use crate::{Error, Result};

/// The most steps of one job that are kept for drawing.
const MOST_STEPS: usize = 400;

/// What a report is made from.
pub struct Results {
    pub(super) runs: Vec<Manifest>,
    pub(super) tests: Vec<TestInfo>,
    pub(super) series: Vec<Series>,
    /// Failures, unfinished jobs and other things that a reader should know.
    pub notes: Vec<String>,
    /// How many jobs failed.
    pub failures: usize,
}

/// One method at one point of a sweep, over its seeds.
pub(super) struct Series {
    pub info: SeriesInfo,
    /// Only those seeds that gave a result.
    pub traces: Vec<Trace>,
    pub picture: Option<crate::search::Picture>,
}

/// One method and seed.
#[derive(Default)]
pub(super) struct Trace {
    /// By test set: each time that it was tried, in order.
    pub tests: Vec<Vec<Checkpoint>>,
    /// The developments spent by each kept step.
    pub spent: Vec<f64>,
    /// By parameter: its value at each kept step.
    pub parameters: Vec<Vec<f64>>,
    pub estimates: Vec<Estimate>,
    /// The developments for each problem of a sequence.
    pub turns: Vec<f64>,
}

/// One test of one evaluator.
pub(super) struct Checkpoint {
    pub mark: f64,
    pub spent: f64,
    pub seconds: f64,
    /// The mean of each of [`Measure::ALL`].
    means: Vec<f64>,
}

impl Checkpoint {
    pub fn mean(&self, measure: &Measure) -> f64 {
        self.means[measure.place()]
    }
}

impl Series {
    pub fn is_untuned(&self) -> bool {
        self.info.method == UNTUNED
    }

    /// Each seed's last test on the test set numbered `test`.
    pub fn last_tests(&self, test: usize) -> impl Iterator<Item = &Checkpoint> {
        self.traces.iter().filter_map(move |trace| trace.tests[test].last())
    }

    /// Each seed's final figure.
    pub fn finals(&self, test: usize, measure: &Measure) -> Vec<f64> {
        self.last_tests(test).map(|last| last.mean(measure)).collect()
    }
}

impl Results {
    /// Reads one run, or several that were tested on the same instances.
    pub fn read(folders: &[RunFolder]) -> Result<Self> {
        let first = folders.first().ok_or_else(|| Error::input("no run was given"))?;
        let tests = first.manifest().tests.clone();
        let mut results = Self { runs: Vec::new(), tests, series: Vec::new(), notes: Vec::new(), failures: 0 };
        for folder in folders {
            let digests =
                |folder: &RunFolder| folder.manifest().tests.iter().map(|test| test.digest.clone()).collect::<Vec<_>>();
            if digests(folder) != digests(first) {
                let [a, b] = [first, folder].map(|folder| folder.path().display());
                return Err(Error::Input(format!(
                    "{a} and {b} were tested on different instances, so they cannot be compared"
                )));
            }
            results.runs.push(folder.manifest().clone());
            for info in &folder.manifest().series {
                results.add_series(folder, info)?;
            }
        }
        Ok(results)
    }

    /// The results of jobs that were not stored: for each label, its developments, seconds and records.
    pub(crate) fn of_last_tests(manifest: &Manifest, jobs: &[(u64, f64, Vec<Vec<Record>>)]) -> Self {
        let series = manifest.series.iter().zip(jobs).map(|(info, (spent, seconds, tests))| {
            let checkpoint = |records: &Vec<Record>| {
                let means = Measure::ALL.iter().map(|measure| mean(records.iter().map(measure.of))).collect();
                vec![Checkpoint { mark: *spent as f64, spent: *spent as f64, seconds: *seconds, means }]
            };
            Series {
                info: info.clone(),
                picture: None,
                traces: vec![Trace { tests: tests.iter().map(checkpoint).collect(), ..Trace::default() }],
            }
        });
        Self {
            runs: vec![manifest.clone()],
            tests: manifest.tests.clone(),
            series: series.collect(),
            notes: Vec::new(),
            failures: 0,
        }
    }

    fn add_series(&mut self, folder: &RunFolder, stored: &SeriesInfo) -> Result<()> {
        let ended = folder.ended_parts(stored)?;
        let finished = ended.par_iter().filter(|(_, summary)| summary.failure.is_none());
        let traces = finished.map(|(part, _)| Trace::read(part, stored, folder.manifest())).collect::<Result<_>>()?;
        let picture = ended.first().map(|(part, _)| part.picture()).transpose()?.flatten();
        let mut series = Series { info: stored.clone(), traces, picture };
        if let Some(twin) = self.series.iter().find(|other| other.info.label() == stored.label()) {
            let penetrances =
                |series: &Series| series.finals(0, &Measure::ALL[0]).iter().map(|p| p.to_bits()).collect::<Vec<_>>();
            if series.is_untuned() && penetrances(twin) == penetrances(&series) {
                return Ok(());
            }
            let name = folder.path().file_name().unwrap_or_default().to_string_lossy();
            series.info.method = format!("{} (run {}, {name})", stored.method, self.runs.len());
        }
        self.add_notes(&series.info, ended.iter().map(|(_, summary)| summary));
        self.series.push(series);
        Ok(())
    }

    fn add_notes<'s>(&mut self, info: &SeriesInfo, ended: impl Iterator<Item = &'s JobSummary> + Clone) {
        let (label, seeds) = (info.label(), info.seeds.len());
        let missing = seeds - ended.clone().count();
        if missing > 0 {
            self.notes.push(format!("{label} is unfinished: {missing} of its {seeds} seed(s) have no result yet"));
        }
        let failures: Vec<_> = ended.clone().filter_map(|summary| summary.failure.as_ref()).collect();
        if let Some(cause) = failures.first() {
            self.failures += failures.len();
            self.notes.push(format!(
                "{label} failed on {} of {seeds} seed(s), which its figures leave out: {cause}",
                failures.len()
            ));
        }
        let notes: Vec<_> = ended.filter_map(|summary| summary.note.as_ref()).collect();
        if let Some(note) = notes.first() {
            self.notes.push(format!("{label}, on {} of {seeds} seed(s): {note}", notes.len()));
        }
    }
}

impl Trace {
    fn read(part: &Part, info: &SeriesInfo, manifest: &Manifest) -> Result<Self> {
        let steps = part.read(TableName::Steps)?;
        let all_spent = steps.numbers("spent")?;
        let kept = spread_out(all_spent.len());
        let thin = |column: Vec<f64>| kept.iter().map(|&row| column[row]).collect();
        let parameters = info.parameters.iter().map(|name| steps.numbers(&format!("param_{name}")).map(thin));
        let estimates = part.read(TableName::Estimates)?;
        let estimates = estimates.numbers("distance")?.into_iter().zip(estimates.numbers("value")?);
        Ok(Self {
            tests: checkpoints(&part.read(TableName::Tests)?, &manifest.tests)?,
            turns: if manifest.has_sequence() {
                part.read(TableName::Sequence)?.numbers("developed")?
            } else {
                Vec::new()
            },
            parameters: parameters.collect::<Result<_>>()?,
            spent: thin(all_spent),
            estimates: estimates.map(|(distance, value)| Estimate { distance, value }).collect(),
        })
    }
}

/// Rows spaced evenly on a logarithmic axis, with the first and the last.
fn spread_out(rows: usize) -> Vec<usize> {
    let spaced = (0..=MOST_STEPS).map(|place| (rows as f64).powf(place as f64 / MOST_STEPS as f64).round() as usize);
    let mut kept: Vec<usize> = spaced.filter(|row| (1..=rows).contains(row)).map(|row| row - 1).collect();
    kept.dedup();
    kept
}

fn checkpoints(frame: &Frame, tests: &[TestInfo]) -> Result<Vec<Vec<Checkpoint>>> {
    let [marks, spent, seconds, instances] =
        ["mark", "spent", "learning_seconds", "instance"].map(|name| frame.numbers(name));
    let (marks, spent, seconds, instances, labels) = (marks?, spent?, seconds?, instances?, frame.texts("test")?);
    let measures: Vec<Vec<f64>> =
        Measure::ALL.iter().map(|measure| frame.numbers(measure.name)).collect::<Result<_>>()?;
    let mut by_test: Vec<Vec<Checkpoint>> = tests.iter().map(|_| Vec::new()).collect();
    let mut first = 0;
    for rows in instances.chunk_by(|a, b| a < b) {
        let rows = first..first + rows.len();
        let means = measures.iter().map(|column| mean(column[rows.clone()].iter().copied())).collect();
        if let Some(test) = tests.iter().position(|test| test.label == labels[first]) {
            by_test[test].push(Checkpoint { mark: marks[first], spent: spent[first], seconds: seconds[first], means });
        }
        first = rows.end;
    }
    Ok(by_test)
}
