//! The results of one or more runs, read from their folders and reduced to what reports need.

use super::statistics::mean;
use crate::learn::{Estimate, Measure, Record, UNTUNED};
use crate::store::{Frame, JobSummary, Manifest, Part, RunFolder, SeriesInfo, TableName, TestInfo};
use crate::{Error, Result};

/// The most steps of one job that are kept for drawing.
const MOST_STEPS: usize = 400;

/// The most instances of one test that are kept for drawing.
const MOST_INSTANCES: usize = 3000;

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
    /// Its label may have changed, to tell runs apart.
    is_baseline: bool,
    /// Only those seeds that gave a result.
    pub traces: Vec<Trace>,
    /// A tuner's trials for its first seed: a column for each measure, then one for each parameter.
    pub trials: Vec<Vec<f64>>,
    pub picture: Option<crate::search::Picture>,
}

/// One method and seed.
#[derive(Default)]
pub(super) struct Trace {
    /// By test set: each time that it was tried, in order.
    pub tests: Vec<Vec<Checkpoint>>,
    /// By test set and measure: the last test's figure for each instance.
    pub instances: Vec<Vec<Vec<f64>>>,
    /// How many of those instances failed.
    failures: usize,
    pub seed: u64,
    pub validation: f64,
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
        self.is_baseline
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
            let is_same_folder =
                |other: &RunFolder| other.path().canonicalize().ok() == folder.path().canonicalize().ok();
            if folders[..results.runs.len()].iter().any(is_same_folder) {
                return Err(Error::Input(format!("{} is given twice", folder.path().display())));
            }
            for key in ["search", "test", "program", "budget"] {
                if folder.manifest().settings.get(key) != first.manifest().settings.get(key) {
                    let [a, b] = [first, folder].map(|folder| folder.path().display());
                    results
                        .notes
                        .push(format!("{a} and {b} differ in `{key}`, so their methods are not on equal terms"));
                }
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
                let means =
                    Measure::ALL.iter().map(|measure| mean(records.iter().map(|record| measure.of(record)))).collect();
                vec![Checkpoint { mark: *spent as f64, spent: *spent as f64, seconds: *seconds, means }]
            };
            Series {
                info: info.clone(),
                is_baseline: info.method == UNTUNED,
                picture: None,
                trials: Vec::new(),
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

    /// Whether the objective was an outside program.
    pub fn is_of_program(&self) -> bool {
        self.runs.iter().any(|run| run.settings.contains_key("program"))
    }

    fn add_series(&mut self, folder: &RunFolder, stored: &SeriesInfo) -> Result<()> {
        let ended = folder.ended_parts(stored)?;
        // One at a time: polars has threads of its own, and a thread that waits for them would take on
        // the next part too, until its stack ran out.
        let finished = ended.iter().filter(|(_, summary)| summary.failure.is_none());
        let traces = finished
            .map(|(part, summary)| {
                Trace::read(part, stored, folder.manifest()).map(|trace| Trace {
                    seed: part.seed(),
                    validation: summary.validation.unwrap_or(f64::NEG_INFINITY),
                    ..trace
                })
            })
            .collect::<Result<_>>()?;
        let is_tuner = |method: &toml::Value| {
            method.get("merit").is_some()
                && method
                    .get("label")
                    .or(method.get("name"))
                    .and_then(|label| label.as_str())
                    .is_some_and(|label| label.eq_ignore_ascii_case(&stored.method))
        };
        let is_tuned = folder
            .manifest()
            .settings
            .get("method")
            .and_then(|methods| methods.as_array())
            .is_some_and(|methods| methods.iter().any(is_tuner));
        let trials = ended
            .first()
            .filter(|_| is_tuned)
            .map(|(part, _)| read_trials(part, stored))
            .transpose()?
            .unwrap_or_default();
        let picture = ended.first().map(|(part, _)| part.picture()).transpose()?.flatten();
        let mut series =
            Series { info: stored.clone(), is_baseline: stored.method == UNTUNED, traces, picture, trials };
        if let Some(twin) = self.series.iter().find(|other| other.info.label() == stored.label()) {
            let figures = |series: &Series| {
                Measure::ALL
                    .iter()
                    .filter(|measure| measure.name != "seconds")
                    .flat_map(|measure| series.finals(0, measure))
                    .map(f64::to_bits)
                    .collect::<Vec<_>>()
            };
            if series.is_untuned() && figures(twin) == figures(&series) {
                return Ok(());
            }
            let name = folder.path().file_name().unwrap_or_default().to_string_lossy();
            series.info.method = format!("{} (run {}, {name})", stored.method, self.runs.len());
        }
        self.add_notes(&series.info, ended.iter().map(|(_, summary)| summary));
        let failures: usize = series.traces.iter().map(|trace| trace.failures).sum();
        if failures > 0 {
            let effect = if self.is_of_program() { "its figures leave them out" } else { "they count as not solved" };
            self.notes
                .push(format!("{} failed on {failures} instance(s) of its last tests; {effect}", series.info.label()));
        }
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
            turns: if manifest.has_sequence() {
                part.read(TableName::Sequence)?.numbers("developed")?
            } else {
                Vec::new()
            },
            parameters: parameters.collect::<Result<_>>()?,
            spent: thin(all_spent),
            estimates: estimates.map(|(distance, value)| Estimate { distance, value }).collect(),
            ..Self::of_tests(&part.read(TableName::Tests)?, &manifest.tests)?
        })
    }
}

fn read_trials(part: &Part, info: &SeriesInfo) -> Result<Vec<Vec<f64>>> {
    const MOST_TRIALS: usize = 20_000;
    let searches = part.read(TableName::Searches)?;
    let names = Measure::ALL
        .iter()
        .map(|measure| measure.name.into())
        .chain(info.parameters.iter().map(|name| format!("param_{name}")));
    let thin = |column: Vec<f64>| column.iter().copied().step_by(1 + column.len() / MOST_TRIALS).collect();
    names.map(|name: String| searches.numbers(&name).map(thin)).collect()
}

/// Rows spaced evenly on a logarithmic axis, with the first and the last.
fn spread_out(rows: usize) -> Vec<usize> {
    let spaced = (0..=MOST_STEPS).map(|place| (rows as f64).powf(place as f64 / MOST_STEPS as f64).round() as usize);
    let mut kept: Vec<usize> = spaced.filter(|row| (1..=rows).contains(row)).map(|row| row - 1).collect();
    kept.dedup();
    kept
}

impl Trace {
    fn of_tests(frame: &Frame, tests: &[TestInfo]) -> Result<Self> {
        let [marks, spent, seconds, instances] =
            ["mark", "spent", "learning_seconds", "instance"].map(|name| frame.numbers(name));
        let (marks, spent, seconds, instances, labels) = (marks?, spent?, seconds?, instances?, frame.texts("test")?);
        let measures: Vec<Vec<f64>> =
            Measure::ALL.iter().map(|measure| frame.numbers(measure.name)).collect::<Result<_>>()?;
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
