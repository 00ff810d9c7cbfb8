//! `heurlab solve`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};

use super::options::{EvaluatorOptions, FormatOption, ProblemOptions, ThreadsOption, count, parse_instance};
use super::output::{Bar, stdout, tell, unwritable};
use crate::Result;
use crate::document::decode;
use crate::error::require;
use crate::experiment::on_threads;
use crate::learn::{Measure, Record, TestSet};
use crate::problem::{Instance, Problem, WithProblem, read_instances};
use crate::report::{Format, SheetWriter, rounded};
use crate::search::{Commit, Effort, Ending, Outcome, SearchSettings, Searcher, search_each};

const MOST_RANDOM: u64 = 10_000_000;

/// Solve instances with an evaluator
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  heurlab solve tiles:4x4 --random 10\n  \
    heurlab solve tiles:3x3 --state \"8 6 7 2 5 4 3 0 1\" --path-weight 1")]
pub(super) struct Solve {
    #[command(flatten)]
    problem: ProblemOptions,
    #[command(flatten)]
    instances: Instances,
    #[command(flatten)]
    evaluator: EvaluatorOptions,
    #[command(flatten)]
    search: SearchOptions,
    /// Also give the measures of each partial search
    #[arg(long)]
    partials: bool,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    format: FormatOption,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Instances {
    /// A file of instances
    file: Option<PathBuf>,
    /// One start
    #[arg(long, value_name = "TEXT")]
    state: Option<String>,
    /// This many random instances
    #[arg(long, value_name = "N", value_parser = count)]
    random: Option<u64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
struct SearchOptions {
    /// The search
    #[arg(long, value_name = "NAME", default_value = "best-first")]
    search: String,
    /// Nodes are ordered by W × cost so far + value: 0 is the Graph Traverser, and 1 is A*
    #[arg(long, value_name = "W", default_value_t = 0.0, allow_negative_numbers = true)]
    path_weight: f64,
    /// The most nodes stored [default: 20 million, or what fits in 1 GiB]
    #[arg(long, value_name = "N", value_parser = count)]
    tree: Option<u64>,
    /// When the tree is full, commit N steps and keep that subtree, or `all` and start afresh
    #[arg(long, value_name = "N|all")]
    commit: Option<Commit>,
    /// When the tree is full, drop its least promising branches
    #[arg(long)]
    prune: bool,
    /// The most developments [default: with --commit or --prune, 200 times the tree]
    #[arg(long, value_name = "N", value_parser = count)]
    resign: Option<u64>,
}

impl SearchOptions {
    fn settings(&self) -> Result<SearchSettings> {
        let settings = SearchSettings {
            name: decode(self.search.to_lowercase()).map_err(|error| error.within("search"))?,
            path_weight: self.path_weight,
            tree: self.tree.map(|tree| tree as usize),
            commit: self.commit,
            prune: self.prune,
            resign: self.resign,
        };
        settings.check()?;
        Ok(settings)
    }
}

impl Instances {
    fn read<P: Problem>(&self, problem: &P, seed: u64) -> Result<Vec<Instance<P>>> {
        if let Some(file) = &self.file {
            return read_instances(problem, file);
        }
        if let Some(state) = &self.state {
            return Ok(vec![parse_instance(problem, state)?]);
        }
        let count = self.random.unwrap_or(0);
        require((1..=MOST_RANDOM).contains(&count), "random", &format!("must be from 1 to {MOST_RANDOM}"))?;
        Ok(TestSet::random_instances(problem, count as usize, seed))
    }
}

impl Solve {
    pub fn run(self) -> Result<()> {
        on_threads(self.threads.count(), || self.problem.with(&self))
    }

    fn columns(&self) -> Vec<String> {
        let first = [
            "instance",
            "outcome",
            "path_length",
            "cost",
            "developed",
            "generated",
            "tree_size",
            "penetrance",
            "seconds",
        ];
        let last = self.partials.then_some("partials").into_iter().chain(["state", "moves"]);
        first.into_iter().chain(last).map(str::to_owned).collect()
    }

    fn row<P: Problem>(&self, problem: &P, number: usize, outcome: &Outcome<P>) -> Vec<Value> {
        let Effort { path_length, cost, developed, generated, tree_size } = outcome.effort;
        let cost = if cost.fract() == 0.0 { json!(cost as u64) } else { json!(cost) };
        let mut row = vec![
            json!(number + 1),
            json!(outcome.ending.name()),
            json!(path_length),
            cost,
            json!(developed),
            json!(generated),
        ];
        row.extend([json!(tree_size), json!(outcome.effort.penetrance()), json!(outcome.seconds)]);
        let partial = |effort: &Effort| {
            let Effort { path_length, developed, tree_size, .. } = effort;
            match self.format.format {
                Format::Json => {
                    json!({"path_length": path_length, "developed": developed, "tree_size": tree_size, "penetrance": effort.penetrance()})
                }
                _ => json!(format!("(P={path_length} D={developed} T={tree_size} P/D={:.2})", effort.penetrance())),
            }
        };
        row.extend(self.partials.then(|| outcome.partials.iter().map(partial).collect()));
        row.extend([
            json!(problem.show_state(&outcome.state)),
            outcome.moves.iter().map(|&name| problem.show_move(name)).collect(),
        ]);
        row
    }
}

impl WithProblem for &Solve {
    type Output = ();

    fn apply<P: Problem>(self, problem: P) -> Result<()> {
        let (settings, profile) = (self.search.settings()?, problem.profile());
        let default = if settings.path_weight > 0.0 { &profile.admissible } else { &profile.built_in };
        let evaluator = self.evaluator.build(&problem, default)?;
        let instances = self.instances.read(&problem, self.evaluator.seed)?;

        let writer = SheetWriter::new(self.columns(), self.format.format, stdout()).map_err(unwritable)?;
        let printer = Mutex::new(Printer {
            writer,
            waiting: BTreeMap::new(),
            printed: 0,
            total: instances.len(),
            bar: Bar::new(),
        });
        let has_failed = AtomicBool::new(false);
        let prepare = || Ok((Searcher::new(&problem, &settings)?.keep_partials(self.partials), evaluator.valuer()));
        let records = search_each(
            &problem,
            &settings,
            &instances[0].start,
            instances.len(),
            prepare,
            |(searcher, valuer), number| {
                let solve_and_print = || {
                    let outcome = searcher.solve(&instances[number], &mut **valuer)?;
                    let row = self.row(&problem, number, &outcome);
                    printer
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .print(number, row, outcome.seconds)
                        .map_err(unwritable)?;
                    Ok(Record::of(&outcome))
                };
                let record: Option<Result<Record>> = (!has_failed.load(Ordering::Relaxed)).then(solve_and_print);
                has_failed.fetch_or(matches!(record, Some(Err(_))), Ordering::Relaxed);
                record
            },
        )?;
        let Printer { writer, bar, printed, .. } = printer.into_inner().unwrap_or_else(PoisonError::into_inner);
        drop(bar);
        if printed > 0 {
            writer.finish().map_err(unwritable)?;
        }
        summarise(&problem, &instances, &records.into_iter().flatten().collect::<Result<Vec<_>>>()?);
        Ok(())
    }
}

/// Prints rows in the order of their instances, as soon as it can.
struct Printer<W: Write> {
    writer: SheetWriter<W>,
    waiting: BTreeMap<usize, Vec<Value>>,
    printed: usize,
    total: usize,
    bar: Bar,
}

impl<W: Write> Printer<W> {
    fn print(&mut self, number: usize, row: Vec<Value>, seconds: f64) -> std::io::Result<()> {
        self.waiting.insert(number, row);
        self.bar.show((self.printed + self.waiting.len()) as f64 / self.total as f64, "");
        while let Some(row) = self.waiting.remove(&self.printed) {
            self.writer.row(row)?;
            self.printed += 1;
        }
        // Quick searches come too fast to be read, and flushing each would slow them.
        if seconds > 0.01 { self.bar.aside(|| self.writer.flush()) } else { Ok(()) }
    }
}

fn summarise<P: Problem>(problem: &P, instances: &[Instance<P>], records: &[Record]) {
    let ended = |ending| records.iter().filter(|record| record.ending == ending).count();
    let (solved, resigned, unreachable) = (ended(Ending::Solved), ended(Ending::Resigned), ended(Ending::Unreachable));
    if records.len() > 1 {
        let [path, developed, penetrance] = ["path_length", "developed", "penetrance"]
            .map(|name| Measure::named(name).map(|measure| rounded(measure.mean(records))).unwrap_or_default());
        let means = if unreachable == 0 {
            format!(" Means over all: P {path}, D {developed}, penetrance {penetrance}.")
        } else {
            String::new()
        };
        tell(format_args!("{solved} solved, {resigned} resigned, {unreachable} unreachable.{means}"));
    }
    let starts: Vec<_> = instances.iter().map(|instance| &instance.start).collect();
    if let Some(hint) = (unreachable > 0).then(|| problem.hint_for_unreachable(&starts)).flatten() {
        tell(format_args!("hint: {hint}"));
    }
}
