//! `heurlab run`.

use std::path::{Path, PathBuf};

use super::options::{FormatOption, SetOptions, WorkOptions, warn};
use super::output::{print_results, tell};
use crate::experiment::{Experiment, Shard};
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
    /// Where the jobs run
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    on: Place,
    /// Run only the Ith of N shares of the jobs; the last share to end writes the report
    #[arg(long, value_name = "I/N", conflicts_with = "on")]
    shard: Option<Shard>,
    #[command(flatten)]
    work: WorkOptions,
    #[command(flatten)]
    format: FormatOption,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Place {
    /// This machine
    #[default]
    Local,
    /// A Slurm job array, with the experiment's `slurm` settings
    Slurm,
}

impl Run {
    pub fn run(self) -> Result<()> {
        let mut experiment = Experiment::read(&self.experiment)?;
        self.goal.map_or(Ok(()), |goal| experiment.set_as("--goal", "goal", goal))?;
        self.set.apply(&mut experiment)?;
        warn(&experiment.warnings());
        let out = self.out.unwrap_or_else(|| Path::new("reports").join(experiment.name()));
        let run = self.work.with(out.clone(), |options| match (self.shard, self.on) {
            (Some(shard), _) => experiment.run_shard(shard, options),
            (None, Place::Local) => experiment.run(options).map(Some),
            (None, Place::Slurm) => experiment
                .run_on_slurm(&std::env::current_exe().map_err(Error::io(Path::new("heurlab")))?, options)
                .map(Some),
        });
        let Some(run) = run? else {
            tell("This shard has ended. The last of them to end writes the report.");
            return Ok(());
        };
        print_results(&run.results, self.format.format)?;
        run.results.verdicts().iter().for_each(tell);
        if let Some(folder) = run.evaluators.first().and_then(|file| file.parent()) {
            tell(format_args!("Evaluators: {}", folder.display()));
        }
        tell(format_args!("Charts:     {}", run.page.display()));
        match run.results.failures {
            _ if run.results.unfinished > 0 && matches!(self.on, Place::Slurm) => Err(Error::Failed(format!(
                "Slurm ended some tasks early, and the same command submits what is missing. Their output is in {}",
                out.join("slurm").display()
            ))),
            0 if run.results.has_no_winner() => Err(Error::Failed("every test of every method failed".into())),
            0 => Ok(()),
            failures => Err(Error::Failed(format!("{failures} job(s) failed"))),
        }
    }
}
