//! Where each thing is in a run's folder.

use std::path::{Path, PathBuf};

use super::{JobSummary, Manifest, Part, RUN_FORMAT, SeriesInfo};
use crate::document::{Document, decode};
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
        Part::new(&self.path, series, seed)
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
