//! The rows that `heurlab solve` prints.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};

use super::output::{Bar, stdout, tell, unwritable};
use crate::Result;
use crate::learn::{Detail, Measure, Record};
use crate::problem::Problem;
use crate::report::{Format, Sheet, SheetWriter, rounded};
use crate::search::{Effort, Ending, Outcome};

const EFFICIENCIES: [&str; 2] = ["path_efficiency", "development_efficiency"];

/// One instance's fields, each after its name.
pub(super) type Row = Vec<(&'static str, Value)>;

/// The fields that every kind of search has.
pub(super) fn effort_fields(effort: &Effort, seconds: f64) -> [(&'static str, Value); 7] {
    [
        ("path_length", Sheet::number(effort.of_path(effort.path_length as f64))),
        ("cost", Sheet::number(effort.of_path(effort.cost))),
        ("developed", effort.developed.into()),
        ("generated", effort.generated.into()),
        ("tree_size", effort.tree_size.into()),
        ("penetrance", effort.penetrance().into()),
        ("seconds", seconds.into()),
    ]
}

/// Which columns a puzzle's rows have.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub format: Format,
    pub has_optimal: bool,
    pub has_partials: bool,
    pub has_route: bool,
}

impl Columns {
    pub fn row<P: Problem>(self, problem: &P, number: usize, outcome: &Outcome<P>, record: &Record) -> Row {
        let mut row = vec![("instance", json!(number + 1)), ("outcome", json!(record.outcome()))];
        let measured = |name| (name, Measure::named(name).map(|measure| measure.of(record)).into());
        row.extend(effort_fields(&outcome.effort, outcome.seconds));
        if self.has_optimal {
            row.extend(EFFICIENCIES.map(measured));
            row.push(("optimal", Sheet::number(record.optimal)));
        }
        if self.has_partials {
            row.push(("partials", outcome.partials.iter().map(|effort| self.partial(effort)).collect()));
        }
        if self.has_route {
            row.extend([
                measured("route_length"),
                ("route", outcome.route.iter().map(|&at| self.vertex(at)).collect()),
            ]);
        }
        row.push(("state", problem.show_state(&outcome.state).into()));
        row.push(("moves", outcome.moves.iter().map(|&name| problem.show_move(name)).collect()));
        row
    }

    /// Three places keep a route clear of the obstacles.
    fn vertex(self, [x, y]: [f64; 2]) -> Value {
        if self.format == Format::Json { json!([x, y]) } else { format!("({x:.3} {y:.3})").into() }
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
    pub fn new(format: Format, total: usize) -> Self {
        let queue = Queue { format, writer: None, waiting: BTreeMap::new(), printed: 0, total, bar: Bar::new() };
        Self { queue: Mutex::new(queue), has_failed: AtomicBool::new(false) }
    }

    /// Solves an instance and prints it, unless another has failed. `solve` gives its row, its seconds and what to keep.
    pub fn print<T>(&self, number: usize, solve: impl FnOnce() -> Result<(Row, f64, T)>) -> Option<Result<T>> {
        let solve_and_print = || {
            let (row, seconds, kept) = solve()?;
            self.queue
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .add(number, row, seconds)
                .map(|()| kept)
                .map_err(unwritable)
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
    format: Format,
    /// It begins with the first row, which names the columns.
    writer: Option<SheetWriter<Box<dyn Write + Send>>>,
    waiting: BTreeMap<usize, Row>,
    printed: usize,
    total: usize,
    bar: Bar,
}

impl Queue {
    fn add(&mut self, number: usize, row: Row, seconds: f64) -> std::io::Result<()> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            empty => {
                let columns = row.iter().map(|field| field.0.to_owned()).collect();
                empty.insert(SheetWriter::new(columns, self.format, Box::new(stdout()) as _)?)
            }
        };
        self.waiting.insert(number, row);
        self.bar.show((self.printed + self.waiting.len()) as f64 / self.total as f64, "");
        while let Some(row) = self.waiting.remove(&self.printed) {
            writer.row(row.into_iter().map(|field| field.1).collect())?;
            self.printed += 1;
        }
        // Quick searches come too fast to be read, and flushing each would slow them.
        if seconds > 0.01 { self.bar.aside(|| writer.flush()) } else { Ok(()) }
    }

    fn finish(self) -> Result<()> {
        drop(self.bar);
        self.writer.filter(|_| self.printed > 0).map_or(Ok(()), SheetWriter::finish).map_err(unwritable)
    }
}

/// Tells how many were solved, and the means, if there are several.
pub(super) fn summarise(records: &mut [Record]) {
    if records.len() < 2 {
        return;
    }
    let ended = |ending| records.iter().filter(|record| record.ending == ending).count();
    let (solved, resigned, unreachable) = (ended(Ending::Solved), ended(Ending::Resigned), ended(Ending::Unreachable));
    Record::rank(records);
    let names = [
        "path_length",
        "route_length",
        "developed",
        "generated",
        "penetrance",
        "estimate_error",
        "rank_correlation",
        "overestimates",
    ];
    let means = names.into_iter().chain(EFFICIENCIES).filter_map(Measure::named).filter_map(|measure| {
        Some(measure.mean(records))
            .filter(|mean| !mean.is_nan())
            .map(|mean| format!("{} {}", measure.name, rounded(mean)))
    });
    let means = if unreachable == 0 || records[0].detail == Detail::Assignment {
        format!(" Means over all: {}.", means.collect::<Vec<_>>().join(", "))
    } else {
        String::new()
    };
    tell(format_args!("{solved} solved, {resigned} resigned, {unreachable} unreachable.{means}"));
}
