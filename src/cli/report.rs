//! `heurlab report`.

use std::path::PathBuf;

use super::options::{FormatOption, ThreadsOption};
use super::output::{print_results, tell};
use crate::experiment::on_threads;
use crate::report::{Results, check_replaceable};
use crate::store::RunFolder;
use crate::{Error, Result};

/// Rebuild the charts and page of a run, or compare several runs on one page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heurlab report reports/quickstart reports/twenty --out reports/both")]
pub(super) struct Report {
    /// The runs' folders
    #[arg(required = true, value_name = "DIR")]
    runs: Vec<PathBuf>,
    /// Where to write [default: the run's own folder; for several, `comparison` beside the first]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    format: FormatOption,
}

impl Report {
    pub fn run(self) -> Result<()> {
        let folders: Vec<RunFolder> = self.runs.iter().map(|path| RunFolder::open(path)).collect::<Result<_>>()?;
        let first = &self.runs[0];
        let out = self
            .out
            .unwrap_or_else(|| if folders.len() == 1 { first.clone() } else { first.with_file_name("comparison") });
        let is_own = folders.len() == 1 && out.canonicalize().ok() == first.canonicalize().ok();
        if !is_own && RunFolder::open(&out).is_ok() {
            return Err(Error::Input(format!("{} holds another run; choose another folder with --out", out.display())));
        }
        check_replaceable(&out.join("index.html"))?;
        let _turn = is_own.then(|| folders[0].turn_to_report()).transpose()?;
        on_threads(self.threads.count(), || {
            let results = Results::read(&folders)?;
            let page = results.write_report(&out)?;
            print_results(&results, self.format.format)?;
            results.verdicts().iter().for_each(tell);
            tell(format_args!("Charts: {}", page.display()));
            Ok(())
        })
    }
}
