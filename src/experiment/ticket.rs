//! What the tasks of one job array are to do. It holds the experiment, whose file may be edited while they wait.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Experiment, Run, RunOptions};
use crate::document::{Document, decode, encode};
use crate::random::Digest;
use crate::store::RUN_FORMAT;
use crate::{Error, Result, files};

#[derive(Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub(super) version: u32,
    /// The run's folder.
    pub(super) out: PathBuf,
    /// A digest of the run's settings.
    pub(super) run: String,
    pub(super) threads: usize,
    /// In seconds.
    pub(super) save_every: f64,
    /// For each task, the numbers of its jobs.
    pub(super) tasks: Vec<Vec<usize>>,
    /// The experiment's file, from whose folder its paths are taken.
    pub(super) file: PathBuf,
    pub(super) experiment: toml::Table,
}

impl Ticket {
    pub fn read(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        document.check_version(RUN_FORMAT)?;
        decode(document.table.clone()).map_err(|error| document.locate(error))
    }

    /// Writes it into `folder`, and gives the file's name.
    pub(super) fn write(&self, folder: &Path) -> Result<String> {
        let text = encode(self)?.to_string();
        let name = format!("{}.toml", Digest::default().bytes(text.as_bytes()));
        files::write(&folder.join(&name), text).map(|()| name)
    }

    /// Runs the jobs of the task in place `task`, as [`Experiment::run_shard`] does a shard's.
    pub fn run(self, task: usize, options: RunOptions) -> Result<Option<Run>> {
        let jobs = self.tasks.get(task).ok_or_else(|| Error::input(format!("the array has no task {task}")))?;
        let save_every = std::time::Duration::try_from_secs_f64(self.save_every).map_err(Error::input)?;
        let options = RunOptions { out: self.out, threads: Some(self.threads), save_every, ..options };
        Experiment::of(Document::parse(&self.file, self.experiment.to_string())?)?
            .run_some(|number| jobs.contains(&number), &options)
    }
}
