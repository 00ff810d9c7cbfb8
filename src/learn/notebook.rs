//! When a job saves, and what it keeps of searches that end between two saves.
//!
//! A job can be saved only between steps, and one step or one test may take an hour. So a search that
//! is slow, or that ends when a save is overdue, is noted at once. A job that goes on from its last
//! save comes to the same searches, and looks them up.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{OnceLock, PoisonError, RwLock};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::evaluator::Evaluator;
use crate::interrupt::is_interrupted;
use crate::random::Digest;
use crate::saving::{Resumable, put, take};
use crate::{Error, Result};

/// A search that takes this long is always worth a note.
const SLOW: Duration = Duration::from_millis(50);
/// After a signal, a step has this long to end, so that it can be saved whole.
const GRACE: Duration = Duration::from_secs(2);
/// Saves are this many times as far apart as one takes, up to `LONGEST_INTERVAL`.
const SPACING: u32 = 50;
const LONGEST_INTERVAL: Duration = Duration::from_secs(25);

/// The result of one search.
#[derive(Debug, Serialize, Deserialize)]
pub struct Note {
    /// A digest of the evaluator, the start and the kind of search.
    key: u64,
    /// The step in which it was made.
    step: u64,
    took: Duration,
    result: Vec<u8>,
}

/// Where notes are kept. Many threads write at once.
pub trait Pages: Send + Sync {
    /// Adds a note.
    fn add(&self, note: &Note) -> Result<()>;
    /// Drops them all.
    fn clear(&self) -> Result<()>;
}

/// One job's notes, and the clock of its saves. The default keeps nothing, and never calls for a save.
#[derive(Default)]
pub struct Notebook {
    keeping: Option<(Box<dyn Pages>, Duration)>,
    /// Nothing changes this while searches run.
    due: RwLock<Option<Instant>>,
    known: HashMap<u64, Note>,
    /// The step of the latest of those.
    known_until: u64,
    step: AtomicU64,
    recalled_microseconds: AtomicU64,
    interrupted_at: OnceLock<Instant>,
}

impl Notebook {
    /// A notebook that begins with `notes`, and calls for a save after each `interval`.
    pub fn new(pages: Box<dyn Pages>, notes: Vec<Note>, interval: Duration) -> Self {
        Self {
            keeping: Some((pages, interval)),
            due: Some(Instant::now() + interval).into(),
            known_until: notes.iter().map(|note| note.step).max().unwrap_or(0),
            known: notes.into_iter().map(|note| (note.key, note)).collect(),
            ..Self::default()
        }
    }

    fn due(&self) -> Option<Instant> {
        *self.due.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn is_due(&self) -> bool {
        self.due().is_some_and(|due| Instant::now() >= due)
    }

    /// Everything up to the current step has been saved, which took from `began` until now.
    pub(super) fn saved(&self, began: Instant) -> Result<()> {
        let Some((pages, interval)) = &self.keeping else { return Ok(()) };
        let wait = (SPACING * began.elapsed()).min(LONGEST_INTERVAL).min(5 * *interval).max(*interval);
        *self.due.write().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now() + wait);
        if self.step.load(Relaxed) >= self.known_until { pages.clear() } else { Ok(()) }
    }

    pub(super) fn turn_to(&self, step: u64) {
        self.step.store(step, Relaxed);
        self.recalled_microseconds.store(0, Relaxed);
    }

    /// About how much longer this step would have taken without the notes.
    pub(super) fn time_spared(&self) -> Duration {
        Duration::from_micros(self.recalled_microseconds.load(Relaxed) / rayon::current_num_threads() as u64)
    }

    /// Some searches by `evaluators`. The `kind` and a number must tell each from all the job's others.
    pub fn chapter<'n>(&'n self, kind: &str, evaluators: &'n [Evaluator]) -> Chapter<'n> {
        let kind = Digest::default().bytes(kind.as_bytes());
        Chapter { notebook: self, due: self.due(), kind, evaluators, digests: vec![OnceLock::new(); evaluators.len()] }
    }
}

/// See [`Notebook::chapter`].
pub struct Chapter<'n> {
    notebook: &'n Notebook,
    due: Option<Instant>,
    kind: Digest,
    evaluators: &'n [Evaluator],
    digests: Vec<OnceLock<Digest>>,
}

impl Chapter<'_> {
    /// Its evaluators.
    pub fn evaluators(&self) -> &[Evaluator] {
        self.evaluators
    }

    fn key(&self, evaluator: usize, number: u64) -> u64 {
        let digest = self.digests[evaluator].get_or_init(|| {
            let mut state = Vec::new();
            self.evaluators[evaluator].save_state(&mut state);
            self.kind.bytes(&state)
        });
        digest.number(number).0
    }

    /// The result of search `number` by the evaluator in place `evaluator`: from the notes, or else from `search`.
    pub fn recall_or<T: Serialize + DeserializeOwned>(
        &self,
        evaluator: usize,
        number: u64,
        search: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let notebook = self.notebook;
        let is_stopping = is_interrupted();
        if is_stopping && notebook.interrupted_at.get_or_init(Instant::now).elapsed() > GRACE {
            return Err(Error::Interrupted);
        }
        let (Some((pages, _)), Some(due)) = (&notebook.keeping, self.due) else { return search() };
        let step = notebook.step.load(Relaxed);
        let may_know = !notebook.known.is_empty() && step <= notebook.known_until;
        if may_know && let Some(note) = notebook.known.get(&self.key(evaluator, number)) {
            notebook.recalled_microseconds.fetch_add(note.took.as_micros() as u64, Relaxed);
            return take(&mut &note.result[..]);
        }
        let began = Instant::now();
        let found = search()?;
        let took = began.elapsed();
        if took >= SLOW || began + took >= due || is_stopping {
            let mut result = Vec::new();
            put(&found, &mut result);
            pages.add(&Note { key: self.key(evaluator, number), step, took, result })?;
        }
        Ok(found)
    }
}
