//! `heurlab learn`.

use std::path::{Path, PathBuf};

use super::options::{FormatOption, ProblemOptions, SetOptions, ThreadsOption, count};
use super::output::{Bar, print_results, tell};
use crate::Result;
use crate::document::Document;
use crate::evaluator::EvaluatorSource;
use crate::experiment::{Experiment, RunOptions};
use crate::problem::{Problem, WithProblem};

const NETWORK_METHOD: &str = "lookahead";
const FORMULA_METHOD: &str = "auto";
const NETWORK_BUDGET: u64 = 10_000_000;
const FORMULA_BUDGET: u64 = 3_000_000;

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
    /// The budget [default: 10 million for a network, 3 million for a formula]
    #[arg(long, value_name = "N", value_parser = count)]
    developments: Option<u64>,
    /// A budget of time instead, whose result is not repeatable
    #[arg(long, value_name = "S", conflicts_with = "developments")]
    seconds: Option<f64>,
    #[command(flatten)]
    set: SetOptions,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    format: FormatOption,
}

impl Learn {
    pub fn run(self) -> Result<()> {
        let experiment = self.experiment()?;
        let bar = Bar::new();
        let show = |share, job: &str| bar.show(share, job);
        let options = RunOptions { out: self.out.clone(), threads: Some(self.threads.count()), progress: Some(&show) };
        let results = experiment.learn(&options)?;
        drop(bar);
        print_results(&results, self.format.format)?;
        tell(format_args!("Evaluator: {}", self.out.display()));
        Ok(())
    }

    fn learns_network(&self) -> bool {
        match self.evaluator.as_deref().map(|text| EvaluatorSource::from_text(text, Path::new(""))) {
            None => self.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(NETWORK_METHOD)),
            Some(EvaluatorSource::Network { .. }) => true,
            Some(EvaluatorSource::Formula(_)) => false,
            Some(EvaluatorSource::File { file }) => {
                Document::read(&file).is_ok_and(|file| file.table.contains_key("network"))
            }
        }
    }

    fn experiment(&self) -> Result<Experiment> {
        let (method, budget) =
            if self.learns_network() { (NETWORK_METHOD, NETWORK_BUDGET) } else { (FORMULA_METHOD, FORMULA_BUDGET) };
        let mut experiment = Experiment::parse("")?;
        experiment.set_as("PROBLEM", "problem", self.problem.problem.as_str())?;
        if let Some(goal) = &self.problem.goal {
            experiment.set_as("--goal", "goal", goal.as_str())?;
        }
        let method = toml::Table::from_iter([("name".to_owned(), self.method.as_deref().unwrap_or(method).into())]);
        experiment.set_as("--method", "method", method)?;
        match &self.evaluator {
            Some(start) if start != "network" => experiment.set_as("--evaluator", "evaluator", start.as_str())?,
            _ if self.learns_network() => experiment.set_as("--evaluator", "evaluator.network", toml::Table::new())?,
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
        experiment.set_as("--set test", "test.random", self.problem.with(TestSize)?)?;
        self.set.apply(&mut experiment)?;
        Ok(experiment)
    }
}

/// As many instances as keep the closing test short beside the learning.
struct TestSize;

impl WithProblem for TestSize {
    type Output = i64;

    fn apply<P: Problem>(self, problem: P) -> Result<i64> {
        Ok((400_000 / problem.profile().experiment_tree.max(1)).clamp(5, 200) as i64)
    }
}
