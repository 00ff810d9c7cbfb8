//! `heurlab play`.

use std::io;
use std::time::Instant;

use super::options::{EvaluatorOptions, FormatOption, ThreadsOption, count, named_evaluator, parse_position};
use super::output::{Bar, print, tell};
use crate::error::require;
use crate::evaluator::{Evaluator, Purpose};
use crate::experiment::on_threads;
use crate::learn::Rival;
use crate::problem::game::{find_move, legal_moves, list_moves};
use crate::problem::{Game, Problem, WithProblem, with_problem};
use crate::random::{Stream, Streams};
use crate::report::{Sheet, match_sheet};
use crate::search::SearchSettings;
use crate::search::game::{GameSearch, Player, play_game, play_match};
use crate::{Error, Result};

const MOST_GAMES: u64 = 100_000_000;

/// Play a match between two evaluators, or play against one yourself
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  heurlab play checkers --against material\n  heurlab play backgammon --against human"
)]
pub(super) struct Play {
    /// The game: connect4, checkers or backgammon
    game: String,
    #[command(flatten)]
    evaluator: EvaluatorOptions,
    /// The opponent: another evaluator, `random` or `human`
    #[arg(long, value_name = "E|random|human", allow_hyphen_values = true)]
    against: String,
    /// The games, in pairs with the same opening and dice [default: 200, or 1 against a person]
    #[arg(long, value_name = "N", value_parser = count)]
    games: Option<u64>,
    /// The plies that both players search [default: 4, or 1 in backgammon]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// The plies that the opponent searches, if they differ
    #[arg(long, value_name = "N")]
    against_depth: Option<u32>,
    /// Against a person: the position to start from
    #[arg(long, value_name = "TEXT")]
    state: Option<String>,
    /// Against a person: let heurlab move first
    #[arg(long)]
    second: bool,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    format: FormatOption,
}

impl Play {
    pub fn run(self) -> Result<()> {
        require(
            self.games.is_none_or(|games| (1..=MOST_GAMES).contains(&games)),
            "games",
            &format!("must be from 1 to {MOST_GAMES}"),
        )?;
        on_threads(self.threads.count(), || with_problem(&self.game, None, &self))
    }

    fn play_rival<G: Game>(&self, game: &G, evaluator: &Evaluator, settings: &SearchSettings) -> Result<Sheet> {
        require(
            self.state.is_none() && !self.second,
            "against",
            "--state and --second are for a game against `human`",
        )?;
        let rival = match self.against.trim().eq_ignore_ascii_case("random") {
            true => Rival::Random,
            false => Rival::Searching(named_evaluator(
                "against",
                &self.against,
                &Purpose::of_game(game),
                self.evaluator.seed + 1,
            )?),
        };
        let theirs = SearchSettings { depth: self.against_depth.or(self.depth), ..SearchSettings::default() };
        GameSearch::new(game, evaluator, settings)?;
        theirs.check_for_game().map_err(|error| error.without_key().within("against_depth"))?;
        let (games, began, bar) = (self.games.unwrap_or(200) as usize, Instant::now(), Bar::new());
        let seat = || Ok([Box::new(GameSearch::new(game, evaluator, settings)?) as _, rival.player(game, &theirs)?]);
        let points = play_match(game, games.div_ceil(2), self.evaluator.seed, seat, |share| bar.show(share, ""))?;
        Ok(match_sheet(&points.as_flattened()[..games], G::MOST_POINTS.into(), began.elapsed().as_secs_f64()))
    }

    /// The sheet is `None` if the person left before any game had ended.
    fn play_person<G: Game>(
        &self,
        game: &G,
        evaluator: &Evaluator,
        settings: &SearchSettings,
    ) -> Result<Option<Sheet>> {
        let start = self.state.as_deref().map_or_else(|| Ok(game.start()), |text| parse_position(game, text))?;
        let (mut engine, mut points, began) =
            (Announced(GameSearch::new(game, evaluator, settings)?), Vec::new(), Instant::now());
        tell("Type a move, `moves` for the legal ones, or `quit`.");
        for number in 0..self.games.unwrap_or(1) {
            let dice = Streams::new(self.evaluator.seed, "").stream("play", number);
            let outcome = match (number % 2 == 1) != self.second {
                true => play_game(game, [&mut engine, &mut Person], start.clone(), dice),
                false => play_game(game, [&mut Person, &mut engine], start.clone(), dice).map(|points| 0.0 - points),
            };
            match outcome {
                Err(Error::Interrupted) => break,
                Ok(0.0) => tell("The game is a draw."),
                Ok(won) => {
                    tell(format_args!("{} {} point(s).", if won > 0.0 { "heurlab wins" } else { "You win" }, won.abs()))
                }
                Err(other) => return Err(other),
            }
            points.extend(outcome);
        }
        points.first().inspect(|_| tell("heurlab's results:"));
        Ok((!points.is_empty()).then(|| match_sheet(&points, G::MOST_POINTS.into(), began.elapsed().as_secs_f64())))
    }
}

impl WithProblem for &Play {
    type Output = ();

    fn apply<P: Problem>(self, problem: P) -> Result<()> {
        Err(Error::Input(format!(
            "{} is a puzzle; the games are connect4, checkers and backgammon",
            problem.profile().name
        )))
    }

    fn apply_to_game<G: Game>(self, game: G) -> Result<()> {
        let (evaluator, settings) = (
            self.evaluator.named_or_built_in(&Purpose::of_game(&game))?,
            SearchSettings { depth: self.depth, ..SearchSettings::default() },
        );
        let sheet = match self.against.trim().eq_ignore_ascii_case("human") {
            true => self.play_person(&game, &evaluator, &settings)?,
            false => Some(self.play_rival(&game, &evaluator, &settings)?),
        };
        sheet.map_or(Ok(()), |sheet| print(sheet, self.format.format))
    }
}

fn rolled<G: Game>(game: &G, roll: usize) -> String {
    game.rolls().get(roll).map(|roll| format!(" with {}", roll.name)).unwrap_or_default()
}

/// A search that says what it plays.
struct Announced<'g, G: Game>(GameSearch<'g, G>);

impl<G: Game> Player<G> for Announced<'_, G> {
    fn reply(&mut self, game: &G, state: &G::State, roll: usize, stream: &mut Stream) -> Result<(G::Move, G::State)> {
        let (name, next) = self.0.reply(game, state, roll, stream)?;
        tell(format_args!("heurlab plays {}{}.", game.show_move(name), rolled(game, roll)));
        game.result(&next).inspect(|_| tell(format_args!("\n{}", game.diagram(&next, false))));
        Ok((name, next))
    }
}

/// Someone who types moves on standard input.
struct Person;

impl<G: Game> Player<G> for Person {
    fn reply(&mut self, game: &G, state: &G::State, roll: usize, _: &mut Stream) -> Result<(G::Move, G::State)> {
        let mut choices = legal_moves(game, state, roll);
        tell(format_args!("\n{}\nPosition: {}", game.diagram(state, false), game.show_state(state)));
        if choices.len() == 1 && game.show_move(choices[0].0) == "pass" {
            tell(format_args!("You cannot move{}.", rolled(game, roll)));
            return Ok(choices.swap_remove(0));
        }
        loop {
            tell(format_args!("Your move{}:", rolled(game, roll)));
            let line = io::stdin().lines().next().transpose().map_err(Error::io("standard input".as_ref()))?;
            match line.as_deref().map(str::trim) {
                None | Some("quit" | "q" | "exit" | "resign") => return Err(Error::Interrupted),
                Some("" | "moves" | "help" | "?") => tell(list_moves(game, &choices)),
                Some(text) => match find_move(game, state, roll, text) {
                    Ok(played) => {
                        game.result(&played.1).inspect(|_| tell(format_args!("\n{}", game.diagram(&played.1, true))));
                        return Ok(played);
                    }
                    Err(why) => tell(why),
                },
            }
        }
    }
}
