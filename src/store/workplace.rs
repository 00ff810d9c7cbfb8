//! A run's folder as the processes that work on it share it.

use std::fs::{self, File};
use std::path::Path;

use super::columns::{PARAMETER, parameter_column};
use super::folder::MANIFEST;
use super::{Manifest, Part, RunFolder, TableName, lock};
use crate::document::encode;
use crate::learn::Budget;
use crate::{Error, Result, files};

/// Locked by one process at a time, while it joins the run or writes its report.
const GATE: &str = ".gate";
/// Locked by all the processes that work on the run.
const WORKERS: &str = ".workers";

/// A run's folder, open for work. Other processes may share the work, and none may change the run.
pub struct Workplace {
    /// The folder.
    pub folder: RunFolder,
    _share: File,
}

impl Workplace {
    /// Makes the folder for a new run, or joins the one that holds this run or a smaller form of it.
    /// A folder that holds anything else is refused. With `tidies`, the drafts of killed processes are removed.
    /// Shards must not ask for that: where there are no locks, each would think itself alone.
    pub fn join(path: &Path, mut manifest: Manifest, tidies: bool) -> Result<Self> {
        let refuse = |why: String| Error::Input(format!("{} {why}; choose another folder with --out", path.display()));
        // A run's description is the first of its files that is not hidden.
        let is_visible = |entry: fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_used = path.is_file() || fs::read_dir(path).is_ok_and(|entries| entries.flatten().any(is_visible));
        if is_used && !path.join(MANIFEST).exists() {
            return Err(refuse("is in use, and is not a run's folder".into()));
        }
        let (_gate, workers) = (lock::wait_alone(&path.join(GATE))?, path.join(WORKERS));
        let is_alone = lock::try_alone(&lock::open(&workers)?, &workers)?;
        if path.join(MANIFEST).exists() {
            let stored = RunFolder::open(path)?;
            let earlier = &stored.manifest;
            if let Some(difference) = earlier.difference(&manifest, stored.budget_of_results()) {
                return Err(refuse(format!("holds a different run: {difference}")));
            }
            if !is_alone && !earlier.is_same_run(&manifest) {
                return Err(Error::Input(format!(
                    "{} cannot grow while another process is working on it",
                    path.display()
                )));
            }
            (manifest.heurlab, manifest.hardware) = (stored.manifest.heurlab, stored.manifest.hardware);
        }
        let folder = RunFolder { path: path.into(), manifest };
        if is_alone && tidies {
            files::remove_old_drafts(path, 2);
        }
        if is_alone {
            files::write(&path.join(MANIFEST), encode(&folder.manifest)?.to_string())?;
            folder.align_parameters()?;
        }
        Ok(Self { folder, _share: lock::share(&workers)? })
    }
}

impl RunFolder {
    /// Waits its turn to read the run and write its report, so that no page replaces a later one.
    pub fn turn_to_report(&self) -> Result<File> {
        lock::wait_alone(&self.path.join(GATE))
    }

    fn parts(&self) -> impl Iterator<Item = Part> {
        self.manifest.series.iter().flat_map(|series| series.seeds.iter().map(|&seed| self.part(series, seed)))
    }

    /// The largest budget with which any job has ended.
    fn budget_of_results(&self) -> Option<Budget> {
        self.parts().filter_map(|part| part.last_summary().ok()??.budget).max_by(|a, b| a.size().total_cmp(&b.size()))
    }

    /// Gives older parts the columns of the parameters that later methods brought.
    fn align_parameters(&self) -> Result<()> {
        let names: Vec<String> = self.manifest.parameters().iter().map(|name| parameter_column(name)).collect();
        for part in self.parts() {
            for table in [TableName::Steps, TableName::Searches] {
                // A part that does not open is made again anyway.
                if let Ok(stored) = part.open(table)
                    && !stored.names().filter(|name| name.starts_with(PARAMETER)).eq(&names)
                {
                    part.amend(table, || stored.replace_columns(PARAMETER, &names))?;
                }
            }
        }
        Ok(())
    }
}
