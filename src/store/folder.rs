//! Where each thing is in a run's folder.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Manifest, RUN_FORMAT, SavePlace, SeriesInfo, Stored, TableName};
use crate::document::{Document, decode, encode};
use crate::learn::Budget;
use crate::random::Digest;
use crate::search::Picture;
use crate::{Error, Result, files};

pub(super) const MANIFEST: &str = "run.toml";

/// A run's folder.
#[derive(Debug)]
pub struct RunFolder {
    pub(super) path: PathBuf,
    pub(super) manifest: Manifest,
}

impl RunFolder {
    /// Opens a run.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.join(MANIFEST).is_file() {
            return Err(Error::Input(format!("{} is not a run's folder: it has no {MANIFEST}", path.display())));
        }
        let document = Document::read(&path.join(MANIFEST))?;
        document.check_version(RUN_FORMAT)?;
        let manifest = decode(document.table.clone()).map_err(|error| document.locate(error))?;
        Ok(Self { path: path.into(), manifest })
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the run is.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The files of one seed of `series`.
    pub fn part(&self, series: &SeriesInfo, seed: u64) -> Part {
        Part {
            run: self.path.clone(),
            stem: format!("{}.seed-{seed}", series.file_stem()),
            seed,
            budget: series.budget,
            job: Digest::default().text(&series.label()).text(&series.digest).number(seed).0,
        }
    }

    /// How a job ended, if it gave a result and its files still open.
    pub fn result_of(&self, part: &Part) -> Option<JobSummary> {
        let tables = [TableName::Steps, TableName::Searches, TableName::Tests, TableName::Estimates];
        let mut tables = tables.into_iter().chain(self.manifest.has_sequence().then_some(TableName::Sequence));
        let summary = part.summary().ok()?.filter(|summary| summary.failure.is_none())?;
        let is_whole = Document::read(&part.evaluator()).is_ok()
            && part.picture().is_ok()
            && tables.all(|table| part.open(table).is_ok_and(|table| table.is_whole()));
        is_whole.then_some(summary)
    }

    /// The parts of `series` whose jobs have ended, with how they did.
    pub fn ended_parts(&self, series: &SeriesInfo) -> Result<Vec<(Part, JobSummary)>> {
        let parts = series.seeds.iter().map(|&seed| self.part(series, seed));
        parts.filter_map(|part| part.summary().map(|summary| Some((part, summary?))).transpose()).collect()
    }

    /// Copies the evaluator of the seed with the best validation to `evaluators/`, and gives its path.
    pub fn publish_best(&self, series: &SeriesInfo) -> Result<Option<PathBuf>> {
        let score = |(_, summary): &(Part, JobSummary)| summary.validation.unwrap_or(f64::NEG_INFINITY);
        let finished = self.ended_parts(series)?.into_iter().filter(|(_, summary)| summary.failure.is_none());
        let Some((best, _)) = finished.rev().max_by(|a, b| score(a).total_cmp(&score(b))) else { return Ok(None) };
        let path = self.path.join("evaluators").join(format!("{}.toml", series.file_stem()));
        files::write(&path, files::read_text(&best.evaluator())?)?;
        Ok(Some(path))
    }
}

/// The files of one method and seed.
#[derive(Debug)]
pub struct Part {
    run: PathBuf,
    stem: String,
    seed: u64,
    budget: Option<Budget>,
    job: u64,
}

/// How a job ended. It is written last, so a job that has one is whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct JobSummary {
    /// Its budget, unless it had nothing to learn.
    pub budget: Option<Budget>,
    /// The developments that went into its evaluator.
    pub spent: u64,
    /// The learning time that went into it.
    pub seconds: f64,
    /// Its merit on instances that are in no test, signed so that more is better.
    pub validation: Option<f64>,
    /// Anything that a reader of its result should know.
    pub note: Option<String>,
    /// Why it has no result, if it has none.
    pub failure: Option<String>,
}

impl Part {
    fn file(&self, folder: &str, extension: &str) -> PathBuf {
        self.run.join(folder).join(format!("{}.{extension}", self.stem))
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The path of its part of a table.
    pub fn table(&self, table: TableName) -> PathBuf {
        self.file(table.name(), "parquet")
    }

    /// Opens its part of a table.
    pub fn open(&self, table: TableName) -> Result<Stored> {
        Stored::open(self.table(table))
    }

    /// Where its saves are.
    pub fn saves(&self) -> SavePlace {
        SavePlace { stem: self.run.join("saves").join(&self.stem), job: self.job }
    }

    /// The path of the evaluator that it learned.
    pub fn evaluator(&self) -> PathBuf {
        self.file("evaluators/seeds", "toml")
    }

    /// Stores the picture of one of its searches.
    pub fn write_picture(&self, picture: &Picture) -> Result<()> {
        files::write(&self.file("pictures", "toml"), encode(picture)?.to_string())
    }

    /// The picture of one of its searches, if it has one.
    pub fn picture(&self) -> Result<Option<Picture>> {
        read_if_there(&self.file("pictures", "toml"))
    }

    /// How its job ended, if it has. The result of a smaller budget does not count.
    pub fn summary(&self) -> Result<Option<JobSummary>> {
        Ok(read_if_there::<JobSummary>(&self.file("jobs", "toml"))?.filter(|summary| summary.budget == self.budget))
    }

    /// Marks its job as not ended, and says whether it had a result for a smaller budget.
    pub fn withdraw(&self) -> Result<bool> {
        let path = self.file("jobs", "toml");
        let had_less =
            matches!(read_if_there(&path), Ok(Some(JobSummary { budget, failure: None, .. })) if budget != self.budget);
        files::remove(&path).map(|()| had_less)
    }

    /// Marks its job as ended.
    pub fn end(&self, summary: &JobSummary) -> Result<()> {
        files::write(&self.file("jobs", "toml"), encode(summary)?.to_string())
    }
}

fn read_if_there<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    if !path.exists() {
        return Ok(None);
    }
    let document = Document::read(path)?;
    decode(document.table.clone()).map(Some).map_err(|error| document.locate(error))
}
