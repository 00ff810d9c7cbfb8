//! `heurlab explain`.

use std::io::Write;
use std::path::PathBuf;

use super::options::{DiceOption, ProblemOptions, named_evaluator, parse_instance, parse_position};
use super::output::{stdout, tell, unwritable};
use crate::error::require;
use crate::evaluator::{Evaluator, Formula, Purpose, Shipped};
use crate::explain::{Explanation, Question, explain_game, explain_puzzle};
use crate::problem::{Game, Problem, WithProblem};
use crate::report::{self, Format, Sheet};
use crate::{Error, Result, files};

/// Say why one move is better than another
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heurlab explain backgammon --state start --dice 31 --instead \"24/23 13/10\"")]
pub(super) struct Explain {
    #[command(flatten)]
    problem: ProblemOptions,
    /// The position or state
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    state: String,
    #[command(flatten)]
    dice: DiceOption,
    /// The move that was made [default: the hierarchy's best, apart from the other]
    #[arg(long = "move", value_name = "A", allow_hyphen_values = true)]
    made: Option<String>,
    /// The move to compare it with
    #[arg(long, value_name = "B", allow_hyphen_values = true)]
    instead: String,
    /// Open the topic with this number
    #[arg(long, value_name = "N")]
    topic: Option<usize>,
    /// A formula, or an evaluator file that holds one [default: the problem's own hierarchy]
    #[arg(long, short, value_name = "E", allow_hyphen_values = true)]
    evaluator: Option<String>,
    /// The evaluator file of the network that gives a second opinion [default: the problem's own]
    #[arg(long, value_name = "FILE")]
    network: Option<String>,
    /// Also write a page with both boards and a chart of the contributions
    #[arg(long, visible_alias = "picture", value_name = "FILE.html")]
    page: Option<PathBuf>,
    /// How it is printed; csv gives the contributions
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Style,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Style {
    #[default]
    #[value(alias = "table")]
    Text,
    Json,
    Csv,
    Html,
}

impl Explain {
    pub fn run(self) -> Result<()> {
        self.page.as_deref().map_or(Ok(()), report::check_replaceable)?;
        let explanation = self.problem.with(&self)?;
        if let Some(page) = &self.page {
            files::write(page, report::explanation_page(&explanation)?)?;
            tell(format_args!("Page: {}", page.display()));
        }
        let text = match self.format {
            Style::Text => explanation.to_string(),
            Style::Json => format!("{}\n", serde_json::json!(explanation)),
            Style::Html => report::explanation_page(&explanation)?,
            Style::Csv => {
                let rows = explanation
                    .contributions
                    .into_iter()
                    .map(|part| vec![part.concept.into(), part.contribution.into()]);
                return super::output::print(
                    Sheet { rows: rows.collect(), ..Sheet::new(["concept", "contribution"]) },
                    Format::Csv,
                );
            }
        };
        let mut out = stdout();
        out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(unwritable)
    }

    fn question(&self) -> Question<'_> {
        Question { made: self.made.as_deref(), instead: &self.instead, topic: self.topic }
    }

    fn hierarchy(&self, purpose: &Purpose) -> Result<Formula> {
        let own = if purpose.profile.concepts.is_some() { "concepts" } else { &purpose.profile.built_in };
        let evaluator = named_evaluator("evaluator", self.evaluator.as_deref().unwrap_or(own), purpose, 1)?;
        let why = "only a formula has concepts to explain by; give a network as --network, for a second opinion";
        evaluator.formula().cloned().ok_or_else(|| Error::setting("evaluator", why))
    }

    fn given_network(&self, purpose: &Purpose) -> Result<Option<Evaluator>> {
        let given = self.network.as_deref().map(|text| named_evaluator("network", text, purpose, 1)).transpose()?;
        require(
            matches!(given, None | Some(Evaluator::Network(_))),
            "network",
            "this is a formula; give it as --evaluator",
        )
        .map(|()| given)
    }
}

impl WithProblem for &Explain {
    type Output = Explanation;

    fn apply<P: Problem>(self, problem: P) -> Result<Explanation> {
        self.dice.refuse(&problem)?;
        let (purpose, instance) = (Purpose::of(&problem), parse_instance(&problem, &self.state)?);
        let network = match self.given_network(&purpose)? {
            None => Shipped::load(&problem)?.map(|(_, network)| network),
            given => given,
        };
        explain_puzzle(&problem, &instance, &self.hierarchy(&purpose)?, network.as_ref(), self.question())
    }

    fn apply_to_game<G: Game>(self, game: G) -> Result<Explanation> {
        let (purpose, state) = (Purpose::of_game(&game), parse_position(&game, &self.state)?);
        let network = match self.given_network(&purpose)? {
            None => Shipped::trained_for(&purpose)?,
            given => given,
        };
        explain_game(
            &game,
            &state,
            self.dice.roll(&game)?,
            &self.hierarchy(&purpose)?,
            network.as_ref(),
            self.question(),
        )
    }
}
