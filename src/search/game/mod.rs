//! Searches of games, players, and matches.

mod judge;
mod play;
mod table;
mod tree;

pub(crate) use judge::GREATEST_GUESS;
pub(crate) use play::LONGEST_GAME;
pub use play::{Player, RandomPlayer, play_game, play_match, play_pair};
pub use tree::{Tally, Worth};

use rand::Rng;

use super::{Algorithm, MoveOrder, SearchSettings};
use crate::Result;
use crate::error::require;
use crate::evaluator::Evaluator;
use crate::problem::game::{Choices, legal_moves};
use crate::problem::{Game, Observable};
use crate::random::Stream;
use judge::Judge;
use tree::{Rules, TO_THE_END, Tree};

/// The greatest depth of a search.
pub const DEEPEST: u32 = 64;

/// Searches a game's positions with one evaluator.
///
/// ```
/// use heurlab::evaluator::{Evaluator, Formula};
/// use heurlab::problem::{Observable, connect4::Connect4};
/// use heurlab::search::{SearchSettings, game::GameSearch};
///
/// let game = Connect4::default();
/// let evaluator = Evaluator::from(Formula::parse("own_threats", game.profile())?);
/// let mut search = GameSearch::new(&game, &evaluator, &SearchSettings::exact())?;
/// // The first player's fourth stone wins: 22 - 4.
/// assert_eq!(search.analyse(&game.parse_state("4455").unwrap(), None)?.worth.value, 18.0);
/// # Ok::<(), heurlab::Error>(())
/// ```
pub struct GameSearch<'g, G: Game> {
    game: &'g G,
    tree: Tree<'g, G>,
    depth: u32,
    deepens: bool,
    limit: u64,
    choices: Choices<G>,
}

/// A move, the position that it leaves, and its worth to the mover.
pub type Valued<G> = (<G as Game>::Move, <G as Observable>::State, Worth);

/// What a search found out about a position.
pub struct Analysis<G: Game> {
    /// Its worth to the player to move.
    pub worth: Worth,
    /// The best play for both, as far as it was searched or until the dice are rolled again.
    pub line: Choices<G>,
    /// The counts. They leave out the reading back of the line.
    pub tally: Tally,
}

impl<'g, G: Game> GameSearch<'g, G> {
    /// A search with these settings, if they are valid for `game`.
    pub fn new(game: &'g G, evaluator: &'g Evaluator, settings: &SearchSettings) -> Result<Self> {
        settings.check_for_game()?;
        let (is_exact, has_dice) = (settings.name == Algorithm::Exact, !game.rolls().is_empty());
        let too_large = format!("{} is too large to search to its end; give a depth", game.profile().name);
        require(!is_exact || G::IS_SOLVABLE, "name", &too_large)?;
        let depth = if is_exact { TO_THE_END } else { settings.depth.unwrap_or(G::USUAL_DEPTH) };
        let prunes = settings.name != Algorithm::Minimax;
        let order = settings.ordering.unwrap_or(if prunes { MoveOrder::Evaluator } else { MoveOrder::Given });
        let uses_table = settings.table.unwrap_or(prunes && depth > 2) && !has_dice;
        let usual_size = settings.resign.unwrap_or(u64::MAX).saturating_mul(2).min(table::USUAL_SIZE as u64) as usize;
        let rules = Rules { prunes, order, table: uses_table.then(|| settings.tree.unwrap_or(usual_size)) };
        Ok(Self {
            game,
            tree: Tree::new(game, Judge::new(game, evaluator, settings.noise)?, rules),
            depth,
            deepens: !is_exact && (settings.deepen.unwrap_or(uses_table) || settings.resign.is_some()),
            limit: settings.resign.unwrap_or(u64::MAX),
            choices: Vec::new(),
        })
    }

    /// The counts of all its searches so far.
    pub fn tally(&self) -> Tally {
        self.tree.tally
    }

    /// The best move in a game that is not over, and its worth. `stream` breaks ties.
    pub fn choose(&mut self, state: &G::State, roll: usize, stream: &mut Stream) -> Result<Valued<G>> {
        let (game, mut choices) = (self.game, std::mem::take(&mut self.choices));
        choices.clear();
        game.moves(state, roll, &mut choices);
        let first = stream.random_range(0..choices.len());
        choices.rotate_left(first);
        let (worth, best) = self.run(|tree, depth| tree.best_of(state, &choices, depth))?;
        let (name, next) = choices.swap_remove(best);
        self.choices = choices;
        Ok((name, next, worth))
    }

    /// Every move with its worth to the mover, the best first.
    pub fn rank(&mut self, state: &G::State, roll: usize) -> Result<Vec<Valued<G>>> {
        let mut ranked = Vec::new();
        for choice in legal_moves(self.game, state, roll) {
            let (worth, _) = self.run(|tree, depth| tree.best_of(state, std::slice::from_ref(&choice), depth))?;
            ranked.push((choice.0, choice.1, worth));
        }
        ranked.sort_by(|a, b| b.2.rank.total_cmp(&a.2.rank));
        Ok(ranked)
    }

    /// Searches a position. With dice but no `roll`, its worth is the mean over the rolls.
    pub fn analyse(&mut self, state: &G::State, roll: Option<usize>) -> Result<Analysis<G>> {
        let (game, before) = (self.game, self.tree.tally);
        let roll = roll.or(game.rolls().is_empty().then_some(0));
        let choices = roll.map_or(Vec::new(), |roll| legal_moves(game, state, roll));
        let (worth, best) = self.run(|tree, depth| match choices.is_empty() || depth == TO_THE_END {
            true => (tree.whole(state, depth), 0),
            false => tree.best_of(state, &choices, depth),
        })?;
        let tally = self.tree.tally;
        let line = match choices.into_iter().nth(best) {
            Some(_) if self.depth == TO_THE_END && worth.is_proved => self.tree.exact_line(state, worth),
            Some(first) if self.depth != TO_THE_END => self.tree.line_from(first, worth.plies - 1),
            _ => Vec::new(),
        };
        self.tree.tally = tally;
        Ok(Analysis { worth, line, tally: tally - before })
    }

    /// Does `search` at the full depth, or at each depth in turn until the result is sure or the positions run out.
    fn run(&mut self, mut search: impl FnMut(&mut Tree<'g, G>, u32) -> (f64, usize)) -> Result<(Worth, usize)> {
        let Self { tree, depth, deepens, limit, .. } = self;
        let limit = tree.tally.generated.saturating_add(*limit);
        tree.begin(if *deepens { u64::MAX } else { limit });
        let mut reached = if *deepens { 1 } else { *depth };
        let (value, mut best) = search(tree, reached);
        let mut worth = tree.worth(value, reached);
        while reached < *depth && !worth.is_proved {
            tree.go_on(limit);
            reached += 1;
            let (value, better) = search(tree, reached);
            if tree.is_spent() {
                break;
            }
            (worth, best) = (tree.worth(value, reached), better);
        }
        tree.end().map(|()| (worth, best))
    }
}
