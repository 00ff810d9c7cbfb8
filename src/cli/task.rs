//! `heurlab task`, which is what Slurm runs for `heurlab run --on slurm`.

use std::path::PathBuf;

use super::output::tell;
use crate::experiment::{RunOptions, Ticket};
use crate::{Error, Result};

/// Run one task of a job array
#[derive(clap::Args)]
pub(super) struct Task {
    ticket: PathBuf,
}

impl Task {
    pub fn run(self) -> Result<()> {
        let task = std::env::var("SLURM_ARRAY_TASK_ID").ok().and_then(|place| place.parse().ok());
        let task = task.ok_or_else(|| Error::input("SLURM_ARRAY_TASK_ID is not set; use `heurlab run --on slurm`"))?;
        let options = RunOptions { catches_signals: true, news: Some(&|news| tell(news)), ..RunOptions::to("") };
        Ticket::read(&self.ticket)?.run(task, options).map(drop)
    }
}
