//! Runs an outside program once, under a time limit, and leaves no process behind.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

#[cfg(unix)]
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::Error;
use crate::error::excerpt;
use crate::interrupt::{Deferral, is_interrupted};

/// The most that a program may print, in bytes.
const MOST_OUTPUT: u64 = 256 << 20;

/// The number on the last line that `command` prints, or why there is none.
pub(super) fn figure_of(command: Command, limit: Duration) -> crate::Result<Result<f64, String>> {
    // A program has a process group of its own, which Ctrl-C does not reach. So a signal waits until it has been killed.
    let _deferral = Deferral::new()?;
    // Files, because a pipe would stay open for as long as any stray child of the program lived.
    let file = || tempfile::tempfile().map_err(Error::io(&std::env::temp_dir()));
    let program = std::path::PathBuf::from(command.get_program());
    let ending = match run(command, [file()?, file()?], limit) {
        // The machine is short of something, which says nothing of the parameters.
        Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::OutOfMemory) => {
            return Err(Error::io(&program)(cause));
        }
        ending => ending,
    };
    // A trial that was cut short must not be logged.
    if is_interrupted() {
        Err(Error::Interrupted)
    } else {
        Ok(ending.map_err(|cause| cause.to_string()).and_then(figure_in))
    }
}

fn figure_in((output, complaint): (String, String)) -> Result<f64, String> {
    let figure = output.parse().ok().filter(|figure: &f64| figure.is_finite());
    figure.ok_or_else(|| format!("its last line is `{}`, which is not a finite number{complaint}", excerpt(&output)))
}

/// The last line of its output, and a clause with the last line of its errors.
fn run(mut command: Command, [mut output, mut errors]: [File; 2], limit: Duration) -> io::Result<(String, String)> {
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let (began, mut family) = (Instant::now(), Family::start(command)?);
    let status = loop {
        if let Some(status) = family.0.try_wait()? {
            break status;
        }
        if began.elapsed() > limit || is_interrupted() {
            return Err(io::Error::other(format!("it ran past its limit of {} seconds", limit.as_secs_f64())));
        }
        if output.metadata()?.len() + errors.metadata()?.len() > MOST_OUTPUT {
            return Err(io::Error::other(format!("it printed more than {} MB", MOST_OUTPUT >> 20)));
        }
        std::thread::sleep((began.elapsed() / 20).clamp(Duration::from_micros(100), Duration::from_millis(20)));
    };
    drop(family);
    // A supervisor that stops every process may reach the program first.
    #[cfg(unix)]
    if let Some(SIGINT | SIGTERM) = std::os::unix::process::ExitStatusExt::signal(&status) {
        (0..50).take_while(|_| !is_interrupted()).for_each(|_| std::thread::sleep(Duration::from_millis(20)));
    }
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
struct Family(Child);

impl Family {
    /// Without process groups a program shares the console, so Ctrl-C reaches it, and only it is killed at its limit.
    fn start(mut command: Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn().map(Self)
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // Each of these fails only if its target has gone already.
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.0),
            rustix::process::Signal::KILL,
        );
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
