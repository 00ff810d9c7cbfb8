//! The files of one method and seed.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{SavePlace, SeriesInfo, Stored, TableName};
use crate::document::{Document, decode, encode};
use crate::learn::Budget;
use crate::random::Digest;
use crate::search::Picture;
use crate::{Error, Result, files};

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
    /// The CRC-32 of each of its files, by folder.
    pub checks: IndexMap<String, u32>,
}

impl Part {
    pub(super) fn new(run: &Path, series: &SeriesInfo, seed: u64) -> Self {
        let job = Digest::default().text(&series.label()).text(&series.digest).number(seed).0;
        Self { run: run.into(), stem: format!("{}.seed-{seed}", series.file_stem()), seed, budget: series.budget, job }
    }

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
        Ok(self.last_summary()?.filter(|summary| summary.budget == self.budget))
    }

    /// How its job ended last, with any budget.
    pub fn last_summary(&self) -> Result<Option<JobSummary>> {
        read_if_there(&self.file("jobs", "toml"))
    }

    /// How its job ended, if it gave a result and its files are still as they were.
    pub fn result(&self) -> Option<JobSummary> {
        self.summary().ok()?.filter(|summary| summary.failure.is_none() && self.is_as_in(summary))
    }

    fn outputs(&self) -> impl Iterator<Item = (&'static str, PathBuf)> {
        let tables =
            <TableName as clap::ValueEnum>::value_variants().iter().map(|&table| (table.name(), self.table(table)));
        tables.chain([("evaluators", self.evaluator()), ("pictures", self.file("pictures", "toml"))])
    }

    fn is_as_in(&self, summary: &JobSummary) -> bool {
        self.outputs().all(|(name, path)| {
            summary.checks.get(name).is_none_or(|&check| check_of(&path).is_ok_and(|found| found == check))
        })
    }

    /// Marks its job as not ended.
    pub fn withdraw(&self) -> Result<()> {
        files::remove(&self.file("jobs", "toml"))
    }

    /// Marks its job as ended, with its files as they are now.
    pub fn end(&self, mut summary: JobSummary) -> Result<()> {
        let outputs = self.outputs().filter(|(_, path)| path.exists());
        summary.checks = outputs
            .map(|(name, path)| Ok((name.into(), check_of(&path).map_err(Error::io(&path))?)))
            .collect::<Result<_>>()?;
        self.write_summary(&summary)
    }

    fn write_summary(&self, summary: &JobSummary) -> Result<()> {
        files::write(&self.file("jobs", "toml"), encode(summary)?.to_string())
    }

    /// Lets `rewrite` replace one table of an ended job, unless its files are damaged. A kill at any point leaves the job ended.
    pub(super) fn amend(&self, table: TableName, rewrite: impl FnOnce() -> Result<()>) -> Result<()> {
        let Some(mut summary) = self.last_summary().ok().flatten().filter(|summary| self.is_as_in(summary)) else {
            return Ok(());
        };
        summary.checks.shift_remove(table.name());
        self.write_summary(&summary).and_then(|()| rewrite())?;
        self.end(summary)
    }
}

fn check_of(path: &Path) -> std::io::Result<u32> {
    let (mut reader, mut hasher) = (BufReader::with_capacity(1 << 16, File::open(path)?), crc32fast::Hasher::new());
    while let bytes @ [_, ..] = reader.fill_buf()? {
        hasher.update(bytes);
        let count = bytes.len();
        reader.consume(count);
    }
    Ok(hasher.finalize())
}

fn read_if_there<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    if !path.exists() {
        return Ok(None);
    }
    let document = Document::read(path)?;
    decode(document.table.clone()).map(Some).map_err(|error| document.locate(error))
}
