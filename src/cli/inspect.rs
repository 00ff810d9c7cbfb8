//! `heurlab inspect`.

use serde_json::{Value, json};

use super::options::{FormatOption, ProblemOptions, given_or_random};
use super::output::print;
use crate::Result;
use crate::problem::{Problem, WithProblem};
use crate::report::Sheet;
use crate::search::Properties;

/// Grow a small tree, and report what it shows of the problem's graph
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heurlab inspect tiles:4x4")]
pub(super) struct Inspect {
    #[command(flatten)]
    problem: ProblemOptions,
    /// The tree's root [default: a random start]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    state: Option<String>,
    /// Chooses the random start
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    format: FormatOption,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        self.problem.with(&self)
    }
}

impl WithProblem for &Inspect {
    type Output = ();

    fn apply<P: Problem>(self, problem: P) -> Result<()> {
        let found = Properties::inspect(&problem, &given_or_random(&problem, self.state.as_deref(), self.seed)?);
        let undoing: Value =
            found.undoing.iter().map(|pair| [pair.0, pair.1].map(|name| problem.show_move(name)).join("/")).collect();
        let mut sheet = Sheet::new([
            "developed",
            "symmetric",
            "tree_like",
            "duplicates",
            "branching",
            "fewest_children",
            "most_children",
            "undoing",
        ]);
        let [fewest, most] = found.branching_range.map(Value::from);
        let shape =
            [json!(found.developed), json!(found.is_symmetric), json!(found.is_tree_like()), json!(found.duplicates)];
        sheet.rows.push(shape.into_iter().chain([json!(found.branching), fewest, most, undoing]).collect());
        print(sheet, self.format.format)
    }
}
