//! Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::error::printable;
use crate::report::{Format, Results, Sheet};
use crate::{Error, Result};

pub(super) fn stdout() -> impl Write {
    BufWriter::new(io::stdout())
}

pub(super) fn unwritable(source: io::Error) -> Error {
    Error::io(Path::new("standard output"))(source)
}

pub(super) fn print(sheet: Sheet, format: Format) -> Result<()> {
    sheet.write(format, stdout()).map_err(unwritable)
}

/// Prints a closing table and its notes.
pub(super) fn print_results(results: &Results, format: Format) -> Result<()> {
    print(results.summary(), format)?;
    if results.is_of_puzzle() {
        tell("A resigned search counts as not solved, and is in the other means as far as it went.");
    }
    if let Some(parameters) =
        results.best_parameters().filter(|sheet| sheet.columns.len() <= 10 && results.is_of_program())
    {
        tell(format_args!("\nLearned parameters:\n{}\n", parameters.aligned()));
    }
    if let Some(published) = results.published() {
        tell(format_args!("\nPublished figures, not measured here:\n{}\n", published.aligned()));
    }
    results.correlations().iter().for_each(tell);
    results.notes.iter().for_each(|note| tell(format_args!("note: {note}")));
    Ok(())
}

/// Writes a line to standard error. If that is closed, there is nobody to tell.
pub(super) fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// A progress bar, which shows only in a terminal and is cleared when dropped.
pub(super) struct Bar(ProgressBar);

impl Bar {
    const STEPS: f64 = 1000.0;

    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed}, {eta} left  {wide_msg}");
        let bar =
            ProgressBar::new(Self::STEPS as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, share: f64, message: &str) {
        let position = (share * Self::STEPS) as u64;
        if position != self.0.position() {
            self.0.set_message(message.chars().map(printable).collect::<String>());
            self.0.set_position(position);
        }
    }

    /// Hides the bar while `work` prints.
    pub fn aside<T>(&self, work: impl FnOnce() -> T) -> T {
        self.0.suspend(work)
    }
}
