//! Why one move is better than another, by a hierarchy of concepts, as data.

mod focus;
mod words;

use serde::Serialize;

pub use words::Class;

use crate::error::{excerpt, require};
use crate::evaluator::{Evaluator, Formula, FormulaSource, Remark};
use crate::problem::game::{find_move, legal_moves};
use crate::problem::{Diagram, Game, Instance, Observable, Problem};
use crate::search::SearchSettings;
use crate::search::game::GameSearch;
use crate::{Error, Result};
use focus::Focus;

/// Without a goodness metric of its own, a formula's is this share of the range of its values of the moves.
const USUAL_METRIC: f64 = 1.0 / 16.0;

/// What is asked: why this move, and not that?
#[derive(Clone, Copy, Debug, Default)]
pub struct Question<'q> {
    /// The move that was made. Left out, it is the hierarchy's best apart from the other.
    pub made: Option<&'q str>,
    /// The other move.
    pub instead: &'q str,
    /// The number of a topic to open.
    pub topic: Option<usize>,
}

/// The answer to a [`Question`]. Differences and contributions are in favour of the move that was made.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// The position or state in which the move is chosen.
    pub state: String,
    /// Some sentences on it.
    pub situation: Vec<String>,
    /// The move that was made.
    #[serde(rename = "move")]
    pub made: Candidate,
    /// The other.
    pub instead: Candidate,
    /// How much better the move is.
    pub difference: f64,
    /// The least difference that is significant.
    pub metric: f64,
    /// The difference in words.
    pub class: Class,
    /// The topic that was opened, if one was.
    pub topic: Option<Contribution>,
    /// A sentence or two on which is better, overall or in that topic.
    pub verdict: String,
    /// The advantages of the better move and then of the other, each with the greatest first.
    pub reasons: Vec<Reason>,
    /// Every part at the level of the reasons, named or not. They add up to the difference, or to the topic's contribution.
    pub contributions: Vec<Contribution>,
    /// What a trained network makes of the two moves.
    pub network: Option<SecondOpinion>,
}

/// One of the two moves.
#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    /// Its name.
    #[serde(rename = "move")]
    pub name: String,
    /// What it leads to.
    pub state: String,
    /// The hierarchy's value there.
    pub value: f64,
    /// The board there.
    #[serde(skip)]
    pub diagram: Diagram,
}

/// One advantage of a move.
#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    /// The number that opens it. A primitive has nothing inside, and no number.
    pub topic: Option<usize>,
    /// The move that has the advantage.
    pub favours: String,
    /// Its size, in words.
    pub class: Class,
    /// The whole phrase.
    pub text: String,
    /// Its concept, and size.
    #[serde(flatten)]
    pub part: Contribution,
}

/// What one concept adds to the difference.
#[derive(Clone, Debug, Serialize)]
pub struct Contribution {
    /// Its name in the hierarchy.
    pub concept: String,
    /// The words for it.
    pub says: String,
    /// Its values after the move and after the other.
    pub values: [f64; 2],
    /// The amount.
    pub contribution: f64,
}

/// A trained network's view.
#[derive(Clone, Debug, Serialize)]
pub struct SecondOpinion {
    /// How much better it finds the move, in its own units.
    pub difference: f64,
    /// Whether it prefers the same move as the hierarchy, or neither.
    pub agrees: bool,
    /// A sentence.
    pub text: String,
}

/// A legal move.
struct Legal<S> {
    name: String,
    state: S,
    /// What it does, if that puts it beyond any evaluator, and whether that is good (1), bad (-1) or neither.
    ending: Option<(&'static str, i32)>,
}

/// A choice among moves, in a game or a puzzle.
struct Choice<'c, P: Observable> {
    problem: &'c P,
    goal: &'c P::Goal,
    state: &'c P::State,
    moves: Vec<Legal<P::State>>,
    /// 1 if a higher value is better, and otherwise -1.
    sign: f64,
}

/// Explains a move in a game. `roll` is a place in [`Game::rolls`], or 0.
///
/// ```
/// use heurlab::evaluator::Formula;
/// use heurlab::explain::{Question, explain_game};
/// use heurlab::problem::{Game, Observable, connect4::Connect4};
///
/// let game = Connect4::default();
/// let formula = Formula::parse("2 * own_centre - foe_lines", game.profile())?;
/// let question = Question { made: Some("4"), instead: "1", topic: None };
/// let explanation = explain_game(&game, &game.start(), 0, &formula, None, question)?;
/// assert_eq!((explanation.difference, explanation.reasons[0].part.concept.as_str()), (6.0, "foe_lines"));
/// # Ok::<(), heurlab::Error>(())
/// ```
pub fn explain_game<G: Game>(
    game: &G,
    state: &G::State,
    roll: usize,
    hierarchy: &Formula,
    network: Option<&Evaluator>,
    question: Question,
) -> Result<Explanation> {
    let ending = |score: i32| {
        (["loses the game", "draws the game", "wins the game"][(score.signum() + 1) as usize], score.signum())
    };
    let moves = legal_moves(game, state, roll).into_iter();
    let moves =
        moves.map(|(name, state)| Legal { name: game.show_move(name), ending: game.result(&state).map(ending), state });
    let choice = Choice { problem: game, goal: &(), state, moves: moves.collect(), sign: 1.0 };
    let find = |text: &str| {
        let name = game.show_move(find_move(game, state, roll, text)?.0);
        Ok(choice.moves.iter().take_while(|option| option.name != name).count())
    };
    let ranked = network
        .map(|network| GameSearch::new(game, network, &SearchSettings::default())?.rank(state, roll))
        .transpose()?;
    let worth = |child: &G::State| {
        let worth = ranked.as_ref()?.iter().find(|ranked| ranked.1 == *child)?.2;
        Some(worth.sure_points(game).unwrap_or(worth.value))
    };
    choice.explain(hierarchy, question, find, worth, |child| game.diagram(child, true))
}

/// Explains a move in a puzzle.
pub fn explain_puzzle<P: Problem>(
    problem: &P,
    Instance { start, goal }: &Instance<P>,
    hierarchy: &Formula,
    network: Option<&Evaluator>,
    question: Question,
) -> Result<Explanation> {
    require(!problem.is_goal(start, goal), "state", "it meets the goal already, so no move is needed")?;
    let hint = || problem.hint_for_unreachable(&[start]).map(|hint| format!("; {hint}")).unwrap_or_default();
    if problem.is_cut_off(start, goal) {
        return Err(Error::setting("state", format!("it cannot reach the goal, so no move is better{}", hint())));
    }
    let mut moves = Vec::new();
    problem.successors(start, goal, |name, state, _| {
        moves.push(Legal {
            name: problem.show_move(name),
            ending: problem.is_goal(&state, goal).then_some(("reaches the goal", 1)),
            state,
        });
    });
    let choice = Choice { problem, goal, state: start, moves, sign: -1.0 };
    let find = |text: &str| {
        let names = || choice.moves.iter().map(|option| option.name.as_str());
        let place = names()
            .position(|name| name == text.trim())
            .or_else(|| names().position(|name| name.eq_ignore_ascii_case(text.trim())));
        let legal = || names().collect::<Vec<_>>().join(", ");
        place.ok_or_else(|| format!("`{}` is not a legal move here. The legal moves are: {}", excerpt(text), legal()))
    };
    let worth = |child: &P::State| {
        network.map(
            |network| if problem.is_goal(child, goal) { 0.0 } else { -network.valuer().value(problem, child, goal) },
        )
    };
    let draw = |child: &P::State| match (problem.profile().board_columns, problem.show_state(child)) {
        (Some(columns), text) => Diagram::of_tiles(&text, columns),
        (None, caption) => Diagram { rows: Vec::new(), caption },
    };
    choice.explain(hierarchy, question, find, worth, draw)
}

impl<P: Observable> Choice<'_, P> {
    fn value(&self, formula: Formula, state: &P::State) -> Result<f64> {
        let value = Evaluator::from(formula).valuer().value(self.problem, state, self.goal);
        if value.is_finite() {
            Ok(value)
        } else {
            Err(Error::NotFinite { state: self.problem.show_state(state), value })
        }
    }

    /// What `remarks` have to say of `state`, each in its place.
    fn remarks(&self, source: &FormulaSource, remarks: &[Remark], state: &P::State) -> Result<Vec<Option<String>>> {
        let value = |text: &str| {
            let FormulaSource { formulas, concepts, parameters, .. } = source.clone();
            let source = FormulaSource { formulas, concepts, parameters, ..FormulaSource::plain(text) };
            self.value(Formula::new(source, self.problem.profile())?, state)
        };
        let said = |remark: &Remark| {
            let piece = |(place, text): (usize, &str)| {
                if place % 2 == 0 { Ok(text.to_owned()) } else { value(text).map(words::figure) }
            };
            (value(&remark.when)? != 0.0).then(|| remark.pieces().enumerate().map(piece).collect()).transpose()
        };
        remarks.iter().map(said).collect()
    }

    fn explain(
        &self,
        hierarchy: &Formula,
        question: Question,
        find: impl Fn(&str) -> Result<usize, String>,
        network_worth: impl Fn(&P::State) -> Option<f64>,
        draw: impl Fn(&P::State) -> Diagram,
    ) -> Result<Explanation> {
        let values: Vec<f64> =
            self.moves.iter().map(|option| self.value(hierarchy.clone(), &option.state)).collect::<Result<_>>()?;
        let standing =
            |place: usize| (self.moves[place].ending.map_or(0, |ending| ending.1), self.sign * values[place]);
        let instead = find(question.instead).map_err(|why| Error::setting("instead", why))?;
        let made = match question.made {
            Some(text) => find(text).map_err(|why| Error::setting("move", why))?,
            None => (0..values.len())
                .filter(|&place| place != instead)
                .reduce(|a, b| if standing(b) > standing(a) { b } else { a })
                .unwrap_or(instead),
        };
        if made == instead {
            let why = if values.len() == 1 { "is the only legal move" } else { "is given twice" };
            return Err(Error::setting(
                "instead",
                format!("`{}` {why}, so there is nothing to compare", self.moves[made].name),
            ));
        }

        let (source, pair) = (hierarchy.source(), [made, instead].map(|place| &self.moves[place]));
        let range = values.iter().copied().fold(f64::MIN, f64::max) - values.iter().copied().fold(f64::MAX, f64::min);
        let metric = source.significant.unwrap_or(if range > 0.0 { range * USUAL_METRIC } else { 1.0 });
        let (difference, names) =
            (self.sign * (values[made] - values[instead]) + 0.0, pair.map(|option| option.name.as_str()));
        let contrast = hierarchy.contrast(self.problem, pair.map(|option| &option.state), self.goal);
        let mut focus = Focus::new(&contrast, &source, metric, self.sign, names);
        let account = focus.account(question.topic)?;

        let mut verdict = words::verdict(names, account.topic.as_ref(), difference, metric);
        let mut lead = difference;
        if account.topic.is_none() {
            let effects = [
                self.remarks(&source, &source.effects, &pair[0].state)?,
                self.remarks(&source, &source.effects, &pair[1].state)?,
            ];
            let endings = pair.map(|option| option.ending);
            if let Some(side) = (0..2).find(|&side| endings[side].is_some() && endings[0] != endings[1]) {
                let [ours, theirs] = endings.map(|ending| ending.map_or(0, |ending| ending.1));
                lead = if ours == theirs { lead } else { f64::from(ours - theirs) };
                verdict = format!(
                    "{} {} at once. By the formula alone, {verdict}",
                    names[side],
                    endings[side].map_or("", |ending| ending.0)
                );
            }
            verdict += &words::effects(names, &effects);
        }
        verdict.extend(account.narrowed_to.map(|concept| format!(" The difference lies in {concept}.")));
        let second_opinion = |(ours, theirs): (f64, f64)| words::second_opinion(names, ours - theirs, lead);
        let candidate = |place: usize| {
            let Legal { name, state, .. } = &self.moves[place];
            Candidate {
                name: name.clone(),
                state: self.problem.show_state(state),
                value: values[place],
                diagram: draw(state),
            }
        };
        let mut situation: Vec<String> =
            self.remarks(&source, &source.situation, self.state)?.into_iter().flatten().collect();
        situation.push(words::standings(
            names,
            [made, instead]
                .map(|place| 1 + (0..values.len()).filter(|&other| standing(other) > standing(place)).count()),
            values.len(),
        ));
        Ok(Explanation {
            state: self.problem.show_state(self.state),
            situation,
            made: candidate(made),
            instead: candidate(instead),
            difference,
            metric,
            class: Class::of(difference, metric),
            topic: account.topic,
            verdict,
            reasons: account.reasons,
            contributions: account.contributions,
            network: network_worth(&pair[0].state).zip(network_worth(&pair[1].state)).map(second_opinion),
        })
    }
}
