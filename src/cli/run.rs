//! `heurlab run`.

use std::path::{Path, PathBuf};

use super::options::{FormatOption, SetOptions, ThreadsOption, warn};
use super::output::{Bar, print_results, tell};
use crate::experiment::{Experiment, RunOptions};
use crate::{Error, Result};

/// Run an experiment, and write its tables, evaluators, charts and page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heurlab run quickstart.toml --set seeds=20 --out reports/twenty")]
pub(super) struct Run {
    /// The experiment file
    experiment: PathBuf,
    /// The run's folder [default: reports/ and the experiment's name]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    set: SetOptions,
    /// The goal, in place of the file's
    #[arg(long, allow_hyphen_values = true)]
    goal: Option<String>,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    format: FormatOption,
}

impl Run {
    pub fn run(self) -> Result<()> {
        let mut experiment = Experiment::read(&self.experiment)?;
        self.goal.map_or(Ok(()), |goal| experiment.set_as("--goal", "goal", goal))?;
        self.set.apply(&mut experiment)?;
        warn(&experiment.warnings());
        let out = self.out.unwrap_or_else(|| Path::new("reports").join(experiment.name()));
        let bar = Bar::new();
        let show = |share, job: &str| bar.show(share, job);
        let run = experiment.run(&RunOptions { out, threads: Some(self.threads.count()), progress: Some(&show) })?;
        drop(bar);
        print_results(&run.results, self.format.format)?;
        run.results.verdicts().iter().for_each(tell);
        if let Some(folder) = run.evaluators.first().and_then(|file| file.parent()) {
            tell(format_args!("Evaluators: {}", folder.display()));
        }
        tell(format_args!("Charts:     {}", run.page.display()));
        match run.results.failures {
            0 if run.results.has_no_winner() => Err(Error::Failed("every test of every method failed".into())),
            0 => Ok(()),
            failures => Err(Error::Failed(format!("{failures} job(s) failed"))),
        }
    }
}
