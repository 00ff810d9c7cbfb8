//! Where and how an experiment runs.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use crate::{Result, interrupt};

/// Is told the share of a run that is done, and the name of a job that is running.
pub type ShowProgress<'a> = &'a (dyn Fn(f64, &str) + Sync);

/// Where and how an experiment runs. None of this changes its results.
pub struct RunOptions<'a> {
    /// The folder of a run, or the file that [`Experiment::learn`](super::Experiment::learn) writes.
    pub out: PathBuf,
    /// The threads to use. Left out, it is one for each core.
    pub threads: Option<usize>,
    /// The time between a job's saves. Where saving is slow it is up to five times this, within 25 seconds.
    pub save_every: Duration,
    /// Whether to catch Ctrl-C and SIGTERM, save, and return [`Error::Interrupted`](crate::Error::Interrupted).
    pub catches_signals: bool,
    /// What to tell of progress.
    pub progress: Option<ShowProgress<'a>>,
    /// What to tell of news, such as that a method goes on from a save.
    pub news: Option<&'a (dyn Fn(&str) + Sync)>,
}

impl RunOptions<'_> {
    /// The usual time between saves.
    pub const SAVE_EVERY: Duration = Duration::from_secs(5);

    /// Writes to `out`, on all cores, in silence.
    pub fn to(out: impl Into<PathBuf>) -> Self {
        Self {
            out: out.into(),
            threads: None,
            save_every: Self::SAVE_EVERY,
            catches_signals: false,
            progress: None,
            news: None,
        }
    }

    pub(super) fn threads(&self) -> usize {
        self.threads.unwrap_or_else(rayon::current_num_threads).max(1)
    }

    pub(super) fn tell(&self, news: &str) {
        self.news.inspect(|tell| tell(news));
    }

    pub(super) fn stoppably<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.catches_signals {
            interrupt::gracefully(|| self.tell("Saving. Another Ctrl-C stops at once."), work)
        } else {
            work()
        }
    }
}

/// One of several equal shares of a run's jobs, written `I/N`. Shard 0 is shard N, so I may count from 0 or from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    place: usize,
    count: usize,
}

impl Shard {
    pub(super) fn has(self, job: usize) -> bool {
        (job + 1) % self.count == self.place % self.count
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').map(|(place, count)| (place.trim().parse(), count.trim().parse())) {
            Some((Ok(place), Ok(count @ 1..))) if place <= count => Ok(Self { place, count }),
            _ => Err("expected I/N, with I at most N, as in 2/3".into()),
        }
    }
}
