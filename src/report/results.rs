//! The results of one or more runs, read from their folders and reduced to what reports need.

use super::statistics::mean;
use super::trace::{Checkpoint, Trace, read_trials};
use crate::document::Document;
use crate::learn::{Measure, Record, UNTUNED};
use crate::store::{JobSummary, Manifest, RunFolder, SeriesInfo, TestInfo, method_label};
use crate::{Error, Result};

/// What a report is made from.
pub struct Results {
    pub(super) runs: Vec<Manifest>,
    pub(super) tests: Vec<TestInfo>,
    pub(super) series: Vec<Series>,
    /// Failures, unfinished jobs and other things that a reader should know.
    pub notes: Vec<String>,
    /// How many jobs failed.
    pub failures: usize,
    /// How many jobs have not ended.
    pub unfinished: usize,
}

/// One method at one point of a sweep, over its seeds.
pub(super) struct Series {
    pub info: SeriesInfo,
    /// Its label may have changed, to tell runs apart.
    is_baseline: bool,
    /// Only those seeds that gave a result.
    pub traces: Vec<Trace>,
    /// If there are none of those: the tests so far of the seeds that are begun.
    pub begun: Vec<Trace>,
    /// A tuner's trials for its first seed: a column for each measure, then one for each parameter.
    pub trials: Vec<Vec<f64>>,
    pub picture: Option<crate::search::Picture>,
    /// The names and texts of the formulas that its first seed evolved.
    pub pool: Vec<(String, String)>,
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
        let mut results =
            Self { runs: Vec::new(), tests, series: Vec::new(), notes: Vec::new(), failures: 0, unfinished: 0 };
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
                pool: Vec::new(),
                trials: Vec::new(),
                begun: Vec::new(),
                traces: vec![Trace { tests: tests.iter().map(checkpoint).collect(), ..Trace::default() }],
            }
        });
        Self {
            runs: vec![manifest.clone()],
            tests: manifest.tests.clone(),
            series: series.collect(),
            notes: Vec::new(),
            failures: 0,
            unfinished: 0,
        }
    }

    /// Whether the objective was an outside program.
    pub fn is_of_program(&self) -> bool {
        self.runs.iter().any(|run| run.settings.contains_key("program"))
    }

    /// Whether its work is counted in positions, as in a game, in Go or with constraints.
    pub fn is_of_game(&self) -> bool {
        let is_named =
            |name: &str| matches!(name.split(':').next(), Some("go" | "cryptarithm" | "queens" | "colouring"));
        self.runs.iter().any(|run| run.settings.contains_key("against") || is_named(&run.problem))
    }

    /// Whether it is of a puzzle, whose searches may resign.
    pub fn is_of_puzzle(&self) -> bool {
        !self.is_of_program() && !self.is_of_game()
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
            .collect::<Result<Vec<_>>>()?;
        let is_tuner = |method: &toml::Value| {
            method.get("merit").is_some() && method_label(method).eq_ignore_ascii_case(&stored.method)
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
        let mut begun = Vec::new();
        for &seed in stored.seeds.iter().filter(|_| ended.is_empty()) {
            if let Some(tests) = folder.part(stored, seed).tests_so_far(folder.manifest(), stored)? {
                begun.push(Trace::of_tests(&tests, &self.tests)?);
            }
        }
        let picture = ended.first().map(|(part, _)| part.picture()).transpose()?.flatten();
        let mut pool = Vec::new();
        if let Some(trace) = traces.first().filter(|trace| !trace.generations.is_empty()) {
            let file = Document::read(&folder.part(stored, trace.seed).evaluator())?;
            let formulas = file.table.get("formulas").and_then(toml::Value::as_table).into_iter().flatten();
            pool.extend(formulas.filter_map(|(name, text)| Some((name.clone(), text.as_str()?.to_owned()))));
        }
        let mut series = Series {
            info: stored.clone(),
            is_baseline: stored.method == UNTUNED,
            traces,
            begun,
            picture,
            trials,
            pool,
        };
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
            let effect = match self.is_of_program() {
                true => "its figures leave them out",
                false => "they count as not solved, or lost",
            };
            self.notes
                .push(format!("{} failed on {failures} instance(s) of its last tests; {effect}", series.info.label()));
        }
        self.series.push(series);
        Ok(())
    }

    fn add_notes<'s>(&mut self, info: &SeriesInfo, ended: impl Iterator<Item = &'s JobSummary> + Clone) {
        let (label, seeds) = (info.label(), info.seeds.len());
        let missing = seeds - ended.clone().count();
        self.unfinished += missing;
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
