//! `heurlab status`.

use std::path::PathBuf;

use super::options::FormatOption;
use super::output::{print, tell};
use crate::Result;
use crate::report::Sheet;
use crate::store::{JobState, RunFolder};

/// Show how far a run has got
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heurlab status reports/quickstart")]
pub(super) struct Status {
    /// The run's folder
    #[arg(value_name = "DIR")]
    run: PathBuf,
    #[command(flatten)]
    format: FormatOption,
}

fn column(state: JobState) -> usize {
    match state {
        JobState::Done => 0,
        JobState::Running(_) => 1,
        JobState::Stopped(_) => 2,
        JobState::Waiting => 3,
        JobState::Failed => 4,
    }
}

impl Status {
    pub fn run(self) -> Result<()> {
        let folder = RunFolder::open(&self.run)?;
        let mut sheet = Sheet::new(["method", "seeds", "done", "running", "stopped", "waiting", "failed", "progress"]);
        let mut all = Vec::new();
        for series in &folder.manifest().series {
            let states: Vec<JobState> = series.seeds.iter().map(|&seed| folder.state(series, seed)).collect();
            let mut row = vec![series.label().into(), states.len().into()];
            row.extend(counts(&states).map(Into::into));
            row.push((states.iter().map(|state| state.progress()).sum::<f64>() / states.len() as f64).into());
            sheet.rows.push(row);
            all.extend(states);
        }
        print(sheet, self.format.format)?;
        let ([done, running, .., failed], jobs) = (counts(&all), all.len());
        tell(match (jobs - done - failed, running) {
            (0, _) if failed == 0 => "The run is finished.".into(),
            (0, _) => format!("The run has ended, and {failed} of its {jobs} jobs failed. `heurlab report` says why."),
            (_, 0) => format!(
                "The run is unfinished, with {done} of {jobs} jobs done and none running. The same `heurlab run` goes on."
            ),
            _ => format!("The run is unfinished, with {done} of {jobs} jobs done and {running} running."),
        });
        Ok(())
    }
}

fn counts(states: &[JobState]) -> [usize; 5] {
    std::array::from_fn(|place| states.iter().filter(|&&state| column(state) == place).count())
}
