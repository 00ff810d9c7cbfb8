//! Ctrl-C and SIGTERM. They end the process at once, unless something has asked to tidy up first.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::{Error, Result};

/// A supervisor may send one signal twice, to the process and to its group. That is not a second request.
const ECHO: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Signals {
    deferrals: Mutex<usize>,
    is_fatal: Arc<AtomicBool>,
    received: Arc<AtomicUsize>,
}

static SIGNALS: OnceLock<std::io::Result<Signals>> = OnceLock::new();

fn listen() -> std::io::Result<Signals> {
    let signals = Signals { is_fatal: Arc::new(true.into()), ..Signals::default() };
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&signals.is_fatal))?;
        signal_hook::flag::register_usize(signal, Arc::clone(&signals.received), signal as usize)?;
    }
    Ok(signals)
}

/// Whether a signal is waiting for the work to stop.
pub(crate) fn is_interrupted() -> bool {
    matches!(SIGNALS.get(), Some(Ok(signals)) if signals.received.load(SeqCst) != 0)
}

/// While any of these lives, a signal is only noted. It takes effect when the last is dropped.
pub(crate) struct Deferral(&'static Signals);

impl Deferral {
    pub fn new() -> Result<Self> {
        let signals = SIGNALS
            .get_or_init(listen)
            .as_ref()
            .map_err(|cause| Error::Failed(format!("signals cannot be caught: {cause}")))?;
        *signals.deferrals.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        signals.is_fatal.store(false, SeqCst);
        Ok(Self(signals))
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut deferrals = self.0.deferrals.lock().unwrap_or_else(PoisonError::into_inner);
        *deferrals -= 1;
        if *deferrals == 0 {
            self.0.is_fatal.store(true, SeqCst);
            if let signal @ 1.. = self.0.received.load(SeqCst) {
                let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
            }
        }
    }
}

/// Does `work`, which a signal asks to stop. If that is slow, `on_delay` is called, and another signal is fatal.
#[cfg_attr(not(feature = "lab"), expect(dead_code))]
pub(crate) fn gracefully<T>(on_delay: impl FnOnce() + Send, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let deferral = Deferral::new()?;
    let (is_working, watch) = channel::<()>();
    let signals = deferral.0;
    let outcome = std::thread::scope(|scope| {
        scope.spawn(move || {
            let still_works_after = |wait| watch.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            while !is_interrupted() && still_works_after(ECHO / 10) {}
            if still_works_after(ECHO) {
                signals.is_fatal.store(true, SeqCst);
                on_delay();
            }
        });
        let _until_done = is_working;
        work()
    });
    signals.received.store(0, SeqCst);
    outcome
}
