//! Where each thing is in a run's folder.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Frame, Manifest, RUN_FORMAT, SeriesInfo, TableName};
use crate::document::{Document, decode, encode};
use crate::search::Picture;
use crate::{Error, Result, files};

const MANIFEST: &str = "run.toml";

/// A run's folder.
#[derive(Debug)]
pub struct RunFolder {
    path: PathBuf,
    manifest: Manifest,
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

    /// Makes the folder for a new run, or opens the one that this same run began before.
    /// A folder that holds anything else is refused.
    pub fn create(path: &Path, manifest: Manifest) -> Result<Self> {
        let refuse = |why: String| Error::Input(format!("{} {why}; choose another folder with --out", path.display()));
        if path.join(MANIFEST).exists() {
            let earlier = Self::open(path)?;
            if let Some(difference) = earlier.manifest.difference(&manifest) {
                return Err(refuse(format!("holds a different run: {difference}")));
            }
            return Self {
                path: path.into(),
                manifest: Manifest { presentation: manifest.presentation, ..earlier.manifest },
            }
            .described();
        }
        let is_visible = |entry: fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        if path.is_file() || fs::read_dir(path).is_ok_and(|entries| entries.flatten().any(is_visible)) {
            return Err(refuse("is in use, and is not a run's folder".into()));
        }
        Self { path: path.into(), manifest }.described()
    }

    fn described(self) -> Result<Self> {
        files::write(&self.path.join(MANIFEST), encode(&self.manifest)?.to_string())?;
        Ok(self)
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
        Part { run: self.path.clone(), stem: format!("{}.seed-{seed}", series.file_stem()), seed }
    }

    /// Whether a job gave a result, and its files still open.
    pub fn is_whole(&self, part: &Part) -> bool {
        let tables = [TableName::Steps, TableName::Searches, TableName::Tests, TableName::Estimates];
        let mut tables = tables.into_iter().chain(self.manifest.has_sequence().then_some(TableName::Sequence));
        let has_result = matches!(part.summary(), Ok(Some(JobSummary { failure: None, .. })));
        has_result
            && part.evaluator().is_file()
            && part.picture().is_ok()
            && tables.all(|table| part.read(table).is_ok())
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
}

/// How a job ended. It is written last, so a job that has one is whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct JobSummary {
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

    /// Reads its part of a table.
    pub fn read(&self, table: TableName) -> Result<Frame> {
        Frame::read(self.table(table))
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

    /// How its job ended, if it has.
    pub fn summary(&self) -> Result<Option<JobSummary>> {
        read_if_there(&self.file("jobs", "toml"))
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
