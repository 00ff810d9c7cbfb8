//! `heurlab moves`.

use super::options::{DiceOption, EvaluatorOptions, FormatOption, ProblemOptions, parse_instance, parse_position};
use super::output::print;
use crate::Result;
use crate::error::require;
use crate::evaluator::Purpose;
use crate::problem::{Game, Problem, WithProblem};
use crate::report::Sheet;
use crate::search::game::GameSearch;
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
    dice: DiceOption,
    /// In a game: the plies to search, where 1 is no lookahead [default: 4, or 1 in backgammon]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// In Connect Four: give each move's exact score
    #[arg(long, conflicts_with = "depth")]
    exact: bool,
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

    fn apply_to_game<G: Game>(self, game: G) -> Result<()> {
        let (evaluator, state) =
            (self.evaluator.named_or_built_in(&Purpose::of_game(&game))?, parse_position(&game, &self.state)?);
        require(!self.exact || G::IS_SOLVABLE, "exact", "this game is too large to search to its end")?;
        let settings = if self.exact {
            SearchSettings::exact()
        } else {
            SearchSettings { depth: self.depth, ..SearchSettings::default() }
        };
        let ranked = GameSearch::new(&game, &evaluator, &settings)?.rank(&state, self.dice.roll(&game)?)?;
        let mut sheet = Sheet::new(["move", "state", "value", "proved"]);
        for (name, state, worth) in ranked {
            sheet.rows.push(vec![
                game.show_move(name).into(),
                game.show_state(&state).into(),
                worth.value.into(),
                worth.is_proved.into(),
            ]);
        }
        if sheet.rows.is_empty() {
            super::output::tell("The game is over.");
        }
        print(sheet, self.format.format)
    }

    fn apply<P: Problem>(self, problem: P) -> Result<()> {
        self.dice.refuse(&problem)?;
        require(self.depth.is_none() && !self.exact, "", "--depth and --exact are for games")?;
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
