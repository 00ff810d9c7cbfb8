//! `heurlab learn`.

use std::path::{Path, PathBuf};

use super::options::{FormatOption, ProblemOptions, SetOptions, WorkOptions, count};
use super::output::{print_results, tell};
use crate::Result;
use crate::evaluator::{EvaluatorSource, Purpose};
use crate::experiment::Experiment;
use crate::learn::MethodKind;
use crate::problem::constraint::Constraints;
use crate::problem::go::Go;
use crate::problem::{Game, Observable, Problem, WithProblem};

const FORMULA_BUDGET: u64 = 3_000_000;
const NETWORK_BUDGET: u64 = 10_000_000;
const EVOLVE_BUDGET: u64 = 30_000_000;
const GAME_BUDGET: u64 = 100_000_000;
/// This method takes only a few samples from each large tree.
const DISTANCE_FIT: (&str, u64) = ("distance-fit", 200_000_000);

/// Learn one evaluator, and write it to a file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heurlab learn tiles:4x4 --seconds 10 --out fifteen.toml")]
pub(super) struct Learn {
    #[command(flatten)]
    problem: ProblemOptions,
    /// The evaluator file to write
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// The method [default: the best for the evaluator]
    #[arg(long, value_name = "NAME")]
    method: Option<String>,
    /// What to start from [default: a new network, or the untuned formula if the method needs one]
    #[arg(long, short, value_name = "START", allow_hyphen_values = true)]
    evaluator: Option<String>,
    /// Files of training instances [default: random ones]
    #[arg(long, value_name = "FILES", num_args = 1..)]
    instances: Vec<String>,
    /// The budget [default: 3 million for a formula, 10 million for a network, 200 million on a map, 100 million positions in a game]
    #[arg(long, value_name = "N", value_parser = count)]
    developments: Option<u64>,
    /// A budget of time instead, whose result is not repeatable
    #[arg(long, value_name = "S", conflicts_with = "developments")]
    seconds: Option<f64>,
    #[command(flatten)]
    set: SetOptions,
    #[command(flatten)]
    work: WorkOptions,
    #[command(flatten)]
    format: FormatOption,
}

impl Learn {
    pub fn run(self) -> Result<()> {
        let experiment = self.problem.with(&self)?;
        let results = self.work.with(self.out.clone(), |options| experiment.learn(options))?;
        print_results(&results, self.format.format)?;
        tell(format_args!("Evaluator: {}", self.out.display()));
        Ok(())
    }

    fn learns_network(&self, purpose: &Purpose) -> bool {
        let takes_network =
            |method: &String| ["lookahead", MethodKind::for_network(purpose)].contains(&method.to_lowercase().as_str());
        match &self.evaluator {
            Some(text) => EvaluatorSource::from_text(text, Path::new("")).is_network(purpose),
            None => {
                purpose.profile.facts + purpose.profile.quantities > 0 && self.method.as_ref().is_none_or(takes_network)
            }
        }
    }

    fn experiment(&self, purpose: &Purpose) -> Result<Experiment> {
        let (profile, learns_network) = (purpose.profile, self.learns_network(purpose));
        let method = self.method.as_deref().unwrap_or(if learns_network {
            MethodKind::for_network(purpose)
        } else {
            MethodKind::for_formula(purpose)
        });
        let budget = match learns_network {
            _ if purpose.game.is_some() => GAME_BUDGET,
            _ if method.eq_ignore_ascii_case("evolve") => EVOLVE_BUDGET,
            true if method.eq_ignore_ascii_case(DISTANCE_FIT.0) => DISTANCE_FIT.1,
            true => NETWORK_BUDGET,
            false => FORMULA_BUDGET,
        };
        let mut experiment = Experiment::parse("")?;
        experiment.set_as("PROBLEM", "problem", self.problem.problem.as_str())?;
        if let Some(goal) = &self.problem.goal {
            experiment.set_as("--goal", "goal", goal.as_str())?;
        }
        experiment.set_as("--method", "method", toml::Table::from_iter([("name".to_owned(), method.into())]))?;
        match &self.evaluator {
            Some(start) if start != "network" => experiment.set_as("--evaluator", "evaluator", start.as_str())?,
            None if method.eq_ignore_ascii_case("imitate") && profile.concepts.is_some() => {
                experiment.set_as("--evaluator", "evaluator", "concepts")?
            }
            _ if learns_network => experiment.set_as("--evaluator", "evaluator.network", toml::Table::new())?,
            _ => {}
        }
        experiment.set_as("--instances", "instances", self.instances.clone())?;
        match self.seconds {
            Some(seconds) => experiment.set_as("--seconds", "budget.seconds", seconds)?,
            None => experiment.set_as(
                "--developments",
                "budget.developments",
                self.developments.unwrap_or(budget) as i64,
            )?,
        }
        // As many instances as keep the closing test short beside the learning.
        experiment.set_as(
            "--set test",
            "test.random",
            (1_000_000 / profile.experiment_tree.max(1)).clamp(5, 200) as i64,
        )?;
        self.set.apply(&mut experiment)?;
        Ok(experiment)
    }
}

impl WithProblem for &Learn {
    type Output = Experiment;

    fn apply<P: Problem>(self, problem: P) -> Result<Experiment> {
        self.experiment(&Purpose::of(&problem))
    }

    fn apply_to_go(self, go: Go) -> Result<Experiment> {
        self.experiment(&Purpose::without_goal(go.profile()))
    }

    fn apply_to_constraints(self, problem: Constraints) -> Result<Experiment> {
        self.experiment(&Purpose::without_goal(problem.profile()))
    }

    fn apply_to_game<G: Game>(self, game: G) -> Result<Experiment> {
        self.experiment(&Purpose::of_game(&game))
    }
}
