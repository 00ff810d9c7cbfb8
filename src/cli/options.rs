//! Options that several commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::output::{Bar, tell};
use crate::evaluator::{Evaluator, EvaluatorSource, Formula, Purpose, Shipped};
use crate::experiment::{Experiment, RunOptions};
use crate::learn::TestSet;
use crate::problem::constraint::Constraints;
use crate::problem::game::find_roll;
use crate::problem::go::Go;
use crate::problem::{Game, Instance, Observable, Problem, WithProblem, is_problem_file, with_problem};
use crate::random::Streams;
use crate::report::Format;
use crate::search::SearchSettings;
use crate::{Error, Result};

#[derive(Args)]
pub(super) struct ProblemOptions {
    /// The problem, such as tiles:4x4, cube, backgammon or a .psvn, .tws or .map file; `heurlab list` names them all
    pub problem: String,
    /// The goal: a state or a pattern; for tiles also blank-last (the default), blank-first or spiral
    #[arg(long, allow_hyphen_values = true)]
    pub goal: Option<String>,
}

impl ProblemOptions {
    pub fn with<W: WithProblem>(&self, work: W) -> Result<W::Output> {
        with_problem(&self.problem, self.goal.as_deref(), Warned(work))
    }
}

/// Tells of anything that may be amiss in the problem's file, and then does the work.
pub(super) struct Warned<W>(pub W);

impl<W: WithProblem> WithProblem for Warned<W> {
    type Output = W::Output;

    fn apply<P: Problem>(self, problem: P) -> Result<W::Output> {
        warn(&problem.profile().warnings);
        self.0.apply(problem)
    }

    fn apply_to_game<G: Game>(self, game: G) -> Result<W::Output> {
        self.0.apply_to_game(game)
    }

    fn apply_to_go(self, go: Go) -> Result<W::Output> {
        self.0.apply_to_go(go)
    }

    fn apply_to_constraints(self, problem: Constraints) -> Result<W::Output> {
        self.0.apply_to_constraints(problem)
    }
}

pub(super) fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
}

pub(super) fn parse_instance<P: Problem>(problem: &P, state: &str) -> Result<Instance<P>> {
    problem.parse_instance(state).map_err(|why| Error::setting("state", why))
}

pub(super) fn parse_position<G: Game>(game: &G, state: &str) -> Result<G::State> {
    game.parse_state(state).map_err(|why| Error::setting("state", why))
}

#[derive(Args)]
pub(super) struct DiceOption {
    /// In backgammon: the roll, such as 31
    #[arg(long, value_name = "ROLL")]
    pub dice: Option<String>,
}

impl DiceOption {
    pub fn roll<G: Game>(&self, game: &G) -> Result<usize> {
        find_roll(game, self.dice.as_deref()).map_err(|why| Error::setting("dice", why))
    }

    pub fn refuse(&self, puzzle: &impl Observable) -> Result<()> {
        crate::error::require(self.dice.is_none(), "dice", &format!("{} has no dice", puzzle.profile().name))
    }
}

/// The evaluator that `text` names, as the option `key`. Only a new network needs the `seed`.
pub(super) fn named_evaluator(key: &str, text: &str, purpose: &Purpose, seed: u64) -> Result<Evaluator> {
    let evaluator = EvaluatorSource::from_text(text, Path::new(""))
        .build(purpose, &mut Streams::new(seed, "").stream("network", 0));
    evaluator.map_err(|error| error.without_key().within(key))
}

pub(super) fn given_or_random<P: Problem>(problem: &P, state: Option<&str>, seed: u64) -> Result<Instance<P>> {
    state.map_or_else(
        || Ok(TestSet::random_instances(problem, 1, seed).swap_remove(0)),
        |state| parse_instance(problem, state),
    )
}

#[derive(Args)]
pub(super) struct EvaluatorOptions {
    /// A formula, an evaluator file, `concepts`, `built-in`, or `network` for a new one [default: the problem's own]
    #[arg(long, short, value_name = "E", allow_hyphen_values = true)]
    evaluator: Option<String>,
    /// Chooses random instances, a new network's weights, and the repairs of min-conflicts
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
}

impl EvaluatorOptions {
    /// The evaluator that was named, or else the built-in one that suits `search`.
    pub fn build<P: Problem>(
        &self,
        problem: &P,
        search: &SearchSettings,
    ) -> Result<(Evaluator, Option<&'static Shipped>)> {
        let Some(text) = &self.evaluator else { return built_in(problem, search) };
        Ok((named_evaluator("evaluator", text, &Purpose::of(problem), self.seed)?, None))
    }

    pub fn is_given(&self) -> bool {
        self.evaluator.is_some()
    }

    /// The evaluator that was named, or else the built-in one.
    pub fn named_or_built_in(&self, purpose: &Purpose) -> Result<Evaluator> {
        named_evaluator("evaluator", self.evaluator.as_deref().unwrap_or("built-in"), purpose, self.seed)
    }
}

fn built_in<P: Problem>(problem: &P, search: &SearchSettings) -> Result<(Evaluator, Option<&'static Shipped>)> {
    // A network may overestimate, and knows only the way to its own goal.
    if !search.is_a_star()
        && !search.both_ends
        && let Some((shipped, network)) = Shipped::load(problem)?
    {
        return Ok((network, Some(shipped)));
    }
    let profile = problem.profile();
    let formula = if search.path_weight > 0.0 { &profile.admissible } else { &profile.built_in };
    Ok((Formula::parse(formula, profile)?.into(), None))
}

#[derive(Args)]
pub(super) struct FormatOption {
    /// How results are printed
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

#[derive(Args)]
pub(super) struct ThreadsOption {
    /// The threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl ThreadsOption {
    pub fn count(&self) -> usize {
        self.threads.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from)
    }
}

#[derive(Args)]
pub(super) struct WorkOptions {
    #[command(flatten)]
    threads: ThreadsOption,
    /// The time between saves, from which the same command goes on if it is stopped [default: 5]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    save_every: Option<Duration>,
}

impl WorkOptions {
    /// Does `work` behind a progress bar, with options that write to `out`.
    pub fn with<T>(&self, out: PathBuf, work: impl FnOnce(&RunOptions) -> T) -> T {
        let bar = Bar::new();
        work(&RunOptions {
            out,
            threads: Some(self.threads.count()),
            save_every: self.save_every.unwrap_or(RunOptions::SAVE_EVERY),
            catches_signals: true,
            progress: Some(&|share, job| bar.show(share, job)),
            news: Some(&|news| bar.aside(|| tell(news))),
        })
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| "expected a number of seconds, up to a million".into())
}

#[derive(Args)]
pub(super) struct SetOptions {
    /// Changes a setting, as in `--set search.tree=1000` or `--set method.0.step=0.1`
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// The first seed
    #[arg(long, value_parser = clap::value_parser!(i64).range(0..))]
    seed: Option<i64>,
}

impl SetOptions {
    pub fn apply(&self, experiment: &mut Experiment) -> Result<()> {
        self.seed.map_or(Ok(()), |seed| experiment.set_as("--seed", "seed", seed))?;
        for assignment in &self.set {
            let (key, text) = assignment.split_once('=').ok_or_else(|| Error::setting("set", "expected KEY=VALUE"))?;
            let (key, text) = (key.trim(), text.trim());
            // What is not a TOML value is text, so that a shell needs no quotes within quotes.
            let value = match text.parse().unwrap_or_else(|_| toml::Value::from(text)) {
                toml::Value::String(path)
                    if key.ends_with(".file")
                        || key.ends_with(".optimal")
                        || key == "instances"
                        || key == "problem" && is_problem_file(&path) =>
                {
                    from_here(path)
                }
                value => value,
            };
            experiment.set_as(&format!("--set {key}"), key, value)?;
        }
        Ok(())
    }
}

/// A path typed on the command line is from the current folder, if there is such a file. Otherwise
/// it is from the experiment's folder, like those in the file.
fn from_here(path: String) -> toml::Value {
    Path::new(&path).canonicalize().ok().and_then(|found| found.to_str().map(str::to_owned)).unwrap_or(path).into()
}

/// Reads a count, which may be written as `30_000_000`, `30,000,000` or `3e7`.
pub(super) fn count(text: &str) -> Result<u64, String> {
    let is_grouped = text.split(',').skip(1).all(|group| group.len() == 3);
    match text.replace(['_', ','], "").parse::<f64>() {
        Ok(number) if is_grouped && (0.0..9e15).contains(&number) && number.fract() == 0.0 => Ok(number as u64),
        _ => Err("expected a whole number, 0 or more".into()),
    }
}
