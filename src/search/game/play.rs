//! Players, and games between them.

use rand::Rng;

use super::GameSearch;
use crate::Result;
use crate::problem::Game;
use crate::problem::game::{legal_moves, random_position, roll_dice};
use crate::random::{Stream, Streams};
use crate::search::batch::each_on;

/// A game that lasts this many plies is a draw.
pub(crate) const LONGEST_GAME: u32 = 10_000;

/// Anything that can play a game: a search, a person or another program.
///
/// A closure of a position and a roll is a player. [`find_move`](crate::problem::game::find_move) reads a move's name.
pub trait Player<G: Game> {
    /// A legal move in a game that is not over, and the position that it leaves. `stream` is for breaking ties.
    fn reply(&mut self, game: &G, state: &G::State, roll: usize, stream: &mut Stream) -> Result<(G::Move, G::State)>;

    /// The positions that it has visited in all.
    fn positions(&self) -> u64 {
        0
    }
}

impl<G: Game, F: FnMut(&G::State, usize) -> Result<(G::Move, G::State)>> Player<G> for F {
    fn reply(&mut self, _: &G, state: &G::State, roll: usize, _: &mut Stream) -> Result<(G::Move, G::State)> {
        self(state, roll)
    }
}

impl<G: Game> Player<G> for GameSearch<'_, G> {
    fn reply(&mut self, _: &G, state: &G::State, roll: usize, stream: &mut Stream) -> Result<(G::Move, G::State)> {
        self.choose(state, roll, stream).map(|(name, next, _)| (name, next))
    }

    fn positions(&self) -> u64 {
        self.tally().generated
    }
}

/// Plays any legal move, each as often as another.
pub struct RandomPlayer;

impl<G: Game> Player<G> for RandomPlayer {
    fn reply(&mut self, game: &G, state: &G::State, roll: usize, stream: &mut Stream) -> Result<(G::Move, G::State)> {
        let mut choices = legal_moves(game, state, roll);
        Ok(choices.swap_remove(stream.random_range(0..choices.len())))
    }
}

/// Plays from `state` to the end, and gives the points of the first player, who moves first.
pub fn play_game<G: Game>(
    game: &G,
    players: [&mut dyn Player<G>; 2],
    mut state: G::State,
    mut dice: Stream,
) -> Result<f64> {
    let (mut ties, is_start) = (dice.clone(), state == game.start());
    ties.jump();
    for ply in 0..LONGEST_GAME {
        if let Some(score) = game.result(&state) {
            return Ok(game.points(if ply % 2 == 1 { score } else { -score }));
        }
        let roll = roll_dice(game, is_start && ply == 0, &mut dice);
        state = players[ply as usize % 2].reply(game, &state, roll, &mut ties)?.1;
    }
    Ok(0.0)
}

/// Plays two games with the same opening and dice, once from each side. Gives the points of `ours`.
pub fn play_pair<G: Game>(
    game: &G,
    ours: &mut dyn Player<G>,
    theirs: &mut dyn Player<G>,
    mut luck: Stream,
) -> Result<[f64; 2]> {
    let opening = random_position(game, G::OPENING_PLIES, &mut luck);
    let first = play_game(game, [&mut *ours, &mut *theirs], opening.clone(), luck.clone())?;
    Ok([first, 0.0 - play_game(game, [theirs, ours], opening, luck)?])
}

/// Plays `pairs` of games on all cores, and gives the first player's points. Each thread calls `seat` once
/// for its players, and `progress` hears of the share that is done.
///
/// ```
/// use heurlab::evaluator::{Evaluator, Formula};
/// use heurlab::problem::{Observable, checkers::Checkers};
/// use heurlab::search::{SearchSettings, game::{GameSearch, RandomPlayer, play_match}};
///
/// let game = Checkers::default();
/// let material = Evaluator::from(Formula::parse("material", game.profile())?);
/// let settings = SearchSettings::to_depth(3);
/// let seat = || Ok([Box::new(GameSearch::new(&game, &material, &settings)?) as _, Box::new(RandomPlayer) as _]);
/// let points = play_match(&game, 5, 1, seat, |_| {})?;
/// assert!(points.as_flattened().iter().sum::<f64>() > 5.0);
/// # Ok::<(), heurlab::Error>(())
/// ```
pub fn play_match<'p, G: Game>(
    game: &G,
    pairs: usize,
    seed: u64,
    seat: impl Fn() -> Result<[Box<dyn Player<G> + 'p>; 2]> + Sync,
    progress: impl Fn(f64) + Sync,
) -> Result<Vec<[f64; 2]>> {
    let streams = Streams::new(seed, "");
    let pair = |[ours, theirs]: &mut [Box<dyn Player<G> + 'p>; 2], pair: usize| {
        progress(pair as f64 / pairs as f64);
        play_pair(game, &mut **ours, &mut **theirs, streams.stream("test", pair as u64))
    };
    each_on(rayon::current_num_threads(), pairs, seat, pair)?.into_iter().collect()
}
