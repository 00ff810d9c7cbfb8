//! The rows that `heurlab solve` prints.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};

use super::output::{Bar, stdout, tell, unwritable};
use crate::Result;
use crate::learn::{Measure, Record};
use crate::problem::Problem;
use crate::report::{Format, Sheet, SheetWriter, rounded};
use crate::search::{Effort, Ending, Outcome};

const MEASURES: [&str; 7] = ["path_length", "cost", "developed", "generated", "tree_size", "penetrance", "seconds"];
const EFFICIENCIES: [&str; 2] = ["path_efficiency", "development_efficiency"];

/// Which columns there are.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub format: Format,
    pub has_optimal: bool,
    pub has_partials: bool,
}

impl Columns {
    fn measures(self) -> impl Iterator<Item = &'static Measure> {
        MEASURES
            .into_iter()
            .chain(EFFICIENCIES.into_iter().filter(move |_| self.has_optimal))
            .filter_map(Measure::named)
    }

    pub fn names(self) -> Vec<String> {
        let optional = self.has_optimal.then_some("optimal").into_iter().chain(self.has_partials.then_some("partials"));
        let names = ["instance", "outcome"].into_iter().chain(self.measures().map(|measure| measure.name));
        names.chain(optional).chain(["state", "moves"]).map(str::to_owned).collect()
    }

    pub fn row<P: Problem>(self, problem: &P, number: usize, outcome: &Outcome<P>, record: &Record) -> Vec<Value> {
        let mut row = vec![json!(number + 1), json!(record.outcome())];
        row.extend(self.measures().map(|measure| match measure.of(record) {
            figure if measure.is_count || measure.name == "cost" => Sheet::number(figure),
            figure => figure.into(),
        }));
        row.extend(self.has_optimal.then(|| Sheet::number(record.optimal)));
        row.extend(self.has_partials.then(|| outcome.partials.iter().map(|effort| self.partial(effort)).collect()));
        row.extend([
            json!(problem.show_state(&outcome.state)),
            outcome.moves.iter().map(|&name| problem.show_move(name)).collect(),
        ]);
        row
    }

    fn partial(self, effort: &Effort) -> Value {
        let (length, penetrance) = (Sheet::number(effort.of_path(effort.path_length as f64)), effort.penetrance());
        let Effort { developed, tree_size, .. } = effort;
        match self.format {
            Format::Json => {
                json!({"path_length": length, "developed": developed, "tree_size": tree_size, "penetrance": penetrance})
            }
            _ => json!(format!("(P={length} D={developed} T={tree_size} P/D={penetrance:.2})")),
        }
    }
}

/// Prints rows from any thread in the order of their instances, as soon as it can.
pub(super) struct Printer {
    queue: Mutex<Queue>,
    has_failed: AtomicBool,
}

impl Printer {
    pub fn new(columns: Vec<String>, format: Format, total: usize) -> Result<Self> {
        let writer = SheetWriter::new(columns, format, Box::new(stdout()) as _).map_err(unwritable)?;
        let queue = Queue { writer, waiting: BTreeMap::new(), printed: 0, total, bar: Bar::new() };
        Ok(Self { queue: Mutex::new(queue), has_failed: AtomicBool::new(false) })
    }

    /// Solves an instance and prints it, unless another has failed. `solve` gives its row, its seconds and what to keep.
    pub fn print<T>(&self, number: usize, solve: impl FnOnce() -> Result<(Vec<Value>, f64, T)>) -> Option<Result<T>> {
        let solve_and_print = || {
            let (row, seconds, kept) = solve()?;
            self.queue.lock().unwrap_or_else(PoisonError::into_inner).add(number, row, seconds).map(|()| kept)
        };
        let kept = (!self.has_failed.load(Ordering::Relaxed)).then(solve_and_print);
        self.has_failed.fetch_or(matches!(kept, Some(Err(_))), Ordering::Relaxed);
        kept
    }

    /// Ends the table. Gives what was kept of each instance, or else the first failure.
    pub fn finish<T>(self, kept: Vec<Option<Result<T>>>) -> Result<Vec<T>> {
        self.queue.into_inner().unwrap_or_else(PoisonError::into_inner).finish()?;
        kept.into_iter().flatten().collect()
    }
}

struct Queue {
    writer: SheetWriter<Box<dyn Write + Send>>,
    waiting: BTreeMap<usize, Vec<Value>>,
    printed: usize,
    total: usize,
    bar: Bar,
}

impl Queue {
    fn add(&mut self, number: usize, row: Vec<Value>, seconds: f64) -> Result<()> {
        self.waiting.insert(number, row);
        self.bar.show((self.printed + self.waiting.len()) as f64 / self.total as f64, "");
        while let Some(row) = self.waiting.remove(&self.printed) {
            self.writer.row(row).map_err(unwritable)?;
            self.printed += 1;
        }
        // Quick searches come too fast to be read, and flushing each would slow them.
        if seconds > 0.01 { self.bar.aside(|| self.writer.flush().map_err(unwritable)) } else { Ok(()) }
    }

    fn finish(self) -> Result<()> {
        drop(self.bar);
        if self.printed > 0 { self.writer.finish().map_err(unwritable) } else { Ok(()) }
    }
}

/// Tells how many were solved, and the means.
pub(super) fn summarise(records: &mut [Record]) {
    let ended = |ending| records.iter().filter(|record| record.ending == ending).count();
    let (solved, resigned, unreachable) = (ended(Ending::Solved), ended(Ending::Resigned), ended(Ending::Unreachable));
    Record::rank(records);
    let names = ["path_length", "developed", "penetrance", "estimate_error", "rank_correlation", "overestimates"];
    let means = names.into_iter().chain(EFFICIENCIES).filter_map(Measure::named).filter_map(|measure| {
        Some(measure.mean(records))
            .filter(|mean| !mean.is_nan())
            .map(|mean| format!("{} {}", measure.name, rounded(mean)))
    });
    let means = if unreachable == 0 {
        format!(" Means over all: {}.", means.collect::<Vec<_>>().join(", "))
    } else {
        String::new()
    };
    tell(format_args!("{solved} solved, {resigned} resigned, {unreachable} unreachable.{means}"));
}
