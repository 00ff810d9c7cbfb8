//! How far each of a run's jobs has got.

use super::{RunFolder, SeriesInfo};

/// Where a job stands. The numbers are the share of its budget that is saved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JobState {
    /// It has its result.
    Done,
    /// It ended with no result.
    Failed,
    /// A process has it now.
    Running(f64),
    /// It was begun, and no process has it.
    Stopped(f64),
    /// It has not been begun.
    Waiting,
}

impl JobState {
    /// The share of its budget that need not be spent again.
    pub fn progress(self) -> f64 {
        match self {
            Self::Done => 1.0,
            Self::Running(share) | Self::Stopped(share) => share,
            Self::Failed | Self::Waiting => 0.0,
        }
    }
}

impl RunFolder {
    /// Where one seed of `series` stands.
    pub fn state(&self, series: &SeriesInfo, seed: u64) -> JobState {
        let part = self.part(series, seed);
        let saves = part.saves();
        let saved = || {
            let save = series.budget.and_then(|budget| Some((saves.glance(budget)?, budget)));
            save.map_or(0.0, |(save, budget)| save.progress * save.budget.size() / budget.size())
        };
        match part.summary() {
            _ if saves.is_claimed() => JobState::Running(saved()),
            Ok(Some(summary)) if summary.failure.is_some() => JobState::Failed,
            Ok(Some(_)) => JobState::Done,
            _ if saves.is_begun() || saved() > 0.0 => JobState::Stopped(saved()),
            _ => JobState::Waiting,
        }
    }
}
