//! `heurlab moves`.

use super::options::{EvaluatorOptions, FormatOption, ProblemOptions, parse_instance};
use super::output::print;
use crate::Result;
use crate::problem::{Problem, WithProblem};
use crate::report::Sheet;
use crate::search::{SearchSettings, rank_moves};

/// List every move from a state, best first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heurlab moves tiles:3x3 --state \"1 2 3 4 0 6 7 5 8\" --evaluator manhattan")]
pub(super) struct Moves {
    #[command(flatten)]
    problem: ProblemOptions,
    /// The state
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    state: String,
    #[command(flatten)]
    evaluator: EvaluatorOptions,
    #[command(flatten)]
    format: FormatOption,
}

impl Moves {
    pub fn run(self) -> Result<()> {
        self.problem.with(&self)
    }
}

impl WithProblem for &Moves {
    type Output = ();

    fn apply<P: Problem>(self, problem: P) -> Result<()> {
        let (evaluator, _) = self.evaluator.build(&problem, &SearchSettings::default())?;
        let mut sheet = Sheet::new(["move", "state", "value"]);
        for ranked in rank_moves(&problem, &parse_instance(&problem, &self.state)?, &mut *evaluator.valuer())? {
            sheet.rows.push(vec![
                problem.show_move(ranked.name).into(),
                problem.show_state(&ranked.state).into(),
                ranked.value.into(),
            ]);
        }
        print(sheet, self.format.format)
    }
}
