//! `heurlab new`.

use std::path::PathBuf;

use super::output::tell;
use crate::experiment::{READY, SAMPLES};
use crate::{Error, Result, files};

/// Write a ready experiment to NAME.toml, to edit
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heurlab new quickstart")]
pub(super) struct New {
    /// A ready experiment from `heurlab list`; any other name gets the quickstart's settings
    name: String,
}

impl New {
    pub fn run(self) -> Result<()> {
        let path = PathBuf::from(format!("{}.toml", self.name.trim_end_matches(".toml")));
        if path.exists() {
            return Err(Error::Input(format!("{} exists already, and is left as it is", path.display())));
        }
        let stem = path.file_stem().unwrap_or_default();
        let (name, text) = READY.iter().find(|(name, _)| stem.eq_ignore_ascii_case(name)).unwrap_or(&READY[0]);
        for (sample, rules) in SAMPLES.iter().filter(|(sample, _)| text.contains(sample)) {
            let beside = path.with_file_name(sample);
            if beside.exists() {
                tell(format_args!("{} exists already, and is left as it is.", beside.display()));
            } else {
                files::write(&beside, rules)?;
                tell(format_args!("Wrote its problem to {}.", beside.display()));
            }
        }
        files::write(&path, text.replace("../data/", ""))?;
        tell(format_args!("Wrote the experiment `{name}` to {}. Run it with `heurlab run`.", path.display()));
        Ok(())
    }
}
