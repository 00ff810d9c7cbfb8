//! Runs an outside program once, under a time limit, and leaves no process behind.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::error::excerpt;

/// The most that a program may print, in bytes.
const MOST_OUTPUT: u64 = 256 << 20;

/// The number on the last line that `command` prints, or why there is none.
pub(super) fn figure_of(command: Command, limit: Duration) -> Result<f64, String> {
    let (output, complaint) = run(command, limit).map_err(|cause| cause.to_string())?;
    let figure = output.parse().ok().filter(|figure: &f64| figure.is_finite());
    figure.ok_or_else(|| format!("its last line is `{}`, which is not a finite number{complaint}", excerpt(&output)))
}

/// The last line of its output, and a clause with the last line of its errors.
fn run(mut command: Command, limit: Duration) -> io::Result<(String, String)> {
    // Files, because a pipe would stay open for as long as any stray child of the program lived.
    let (mut output, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let (began, mut family) = (Instant::now(), Family::start(command)?);
    let status = loop {
        if let Some(status) = family.0.try_wait()? {
            break status;
        }
        if began.elapsed() > limit || system::is_interrupted() {
            return Err(io::Error::other(format!("it ran past its limit of {} seconds", limit.as_secs_f64())));
        }
        if output.metadata()?.len() + errors.metadata()?.len() > MOST_OUTPUT {
            return Err(io::Error::other(format!("it printed more than {} MB", MOST_OUTPUT >> 20)));
        }
        std::thread::sleep((began.elapsed() / 20).clamp(Duration::from_micros(100), Duration::from_millis(20)));
    };
    drop(family);
    let complaint = Some(last_line(&mut errors)?).filter(|line| !line.is_empty());
    let complaint = complaint.map(|line| format!(" (it said: {})", excerpt(&line))).unwrap_or_default();
    if status.success() {
        Ok((last_line(&mut output)?, complaint))
    } else {
        Err(io::Error::other(format!("it ended with {status}{complaint}")))
    }
}

fn last_line(file: &mut File) -> io::Result<String> {
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(1 << 16)))?;
    file.read_to_end(&mut tail)?;
    Ok(String::from_utf8_lossy(&tail).trim_end().rsplit(['\n', '\r']).next().unwrap_or_default().trim().into())
}

/// A program and all that it starts. Dropping this ends them.
struct Family(Child, #[expect(dead_code, reason = "held until the child is gone")] system::Running);

impl Family {
    fn start(mut command: Command) -> io::Result<Self> {
        let running = system::Running::new(&mut command)?;
        Ok(Self(command.spawn()?, running))
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        system::kill_descendants(&self.0);
        // Either fails only if the child has gone already.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[cfg(unix)]
mod system {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
    use std::sync::{Arc, LazyLock, Mutex, PoisonError};

    use rustix::process::{Pid, Signal, kill_process_group};
    use signal_hook::consts::{SIGINT, SIGTERM};

    /// A program has a process group of its own, which Ctrl-C does not reach. So while any is
    /// running, a signal is only noted, and takes effect once they have all been killed.
    #[derive(Default)]
    struct Signals {
        running: Mutex<usize>,
        none_running: Arc<AtomicBool>,
        received: Arc<AtomicUsize>,
    }

    static SIGNALS: LazyLock<io::Result<Signals>> = LazyLock::new(|| {
        let signals = Signals { none_running: Arc::new(true.into()), ..Signals::default() };
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_conditional_default(signal, Arc::clone(&signals.none_running))?;
            signal_hook::flag::register_usize(signal, Arc::clone(&signals.received), signal as usize)?;
        }
        Ok(signals)
    });

    pub struct Running(&'static Signals);

    impl Running {
        pub fn new(command: &mut Command) -> io::Result<Self> {
            command.process_group(0);
            let signals = SIGNALS.as_ref().map_err(|cause| io::Error::other(cause.to_string()))?;
            let mut running = signals.running.lock().unwrap_or_else(PoisonError::into_inner);
            *running += 1;
            signals.none_running.store(false, SeqCst);
            Ok(Self(signals))
        }
    }

    impl Drop for Running {
        fn drop(&mut self) {
            let mut running = self.0.running.lock().unwrap_or_else(PoisonError::into_inner);
            *running -= 1;
            let is_last = *running == 0;
            self.0.none_running.store(is_last, SeqCst);
            let signal = self.0.received.load(SeqCst);
            if signal != 0 && is_last {
                let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
            }
            drop(running);
            // A trial that was cut short must not be logged. The last to stop ends the process.
            while is_interrupted() && !is_last {
                std::thread::park();
            }
        }
    }

    pub fn is_interrupted() -> bool {
        SIGNALS.as_ref().is_ok_and(|signals| signals.received.load(SeqCst) != 0)
    }

    pub fn kill_descendants(child: &Child) {
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
}

/// Elsewhere a program shares the console, so Ctrl-C reaches it, and only it is killed at its limit.
#[cfg(not(unix))]
mod system {
    pub struct Running;

    impl Running {
        pub fn new(_: &mut std::process::Command) -> std::io::Result<Self> {
            Ok(Self)
        }
    }

    pub fn is_interrupted() -> bool {
        false
    }

    pub fn kill_descendants(_: &std::process::Child) {}
}
