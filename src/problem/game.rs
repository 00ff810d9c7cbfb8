//! Games of two players who move in turn, with or without dice.

use std::hash::BuildHasher;
use std::ops::RangeInclusive;
use std::path::Path;

use rand::Rng;

use super::bits::bits;
use super::instances::{at_least_one, filled_lines, parse_rows};
use super::{Diagram, FactChanges, Feature, LineError, Observable};
use crate::error::excerpt;
use crate::random::Stream;
use crate::{Result, files};

/// A game of two players who move in turn. One who cannot move has a move that passes, unless the game is over.
///
/// A state is a position before any dice are rolled. Its features, facts, value and result are all for
/// *the player who has just moved*, so a player picks the move that leaves the highest value.
pub trait Game: Observable<Goal = ()> {
    /// A move's name.
    type Move: Copy + Eq + Send + Sync;

    /// The most points that one game can win.
    const MOST_POINTS: i32 = 1;
    /// The plies that a player searches by default.
    const USUAL_DEPTH: u32 = 4;
    /// The random plies that open a game of a match, so that the games differ.
    const OPENING_PLIES: RangeInclusive<u32> = 4..=6;
    /// The random plies that make a random position.
    const RANDOM_PLIES: RangeInclusive<u32> = 4..=40;
    /// Whether a search can reach the end of every line. It must have no dice.
    const IS_SOLVABLE: bool = false;

    /// The position in which a game begins.
    fn start(&self) -> Self::State;

    /// If the game is over, the score of the player who has just moved. It is 0 for a draw.
    fn result(&self, state: &Self::State) -> Option<i32>;

    /// Adds each legal move to `choices`, which is empty. `roll` is a place in [`rolls`](Self::rolls), or 0.
    fn moves(&self, state: &Self::State, roll: usize, choices: &mut Choices<Self>);

    /// A move's name.
    fn show_move(&self, name: Self::Move) -> String;

    /// What a score counts for in a match.
    fn points(&self, score: i32) -> f64 {
        score.into()
    }

    /// What the dice can show before each move. A game without dice has none.
    fn rolls(&self) -> &[Roll] {
        &[]
    }

    /// Whether a search may stop here. It plays on while, say, a capture is due.
    fn is_quiet(&self, _state: &Self::State) -> bool {
        true
    }

    /// For an exact search: the least and greatest score that the player to move can get by best play.
    fn bounds(&self, _state: &Self::State) -> [i32; 2] {
        [-Self::MOST_POINTS, Self::MOST_POINTS]
    }

    /// For an exact search: [`moves`](Self::moves), less some that are plainly no better than one that stays.
    fn sound_moves(&self, state: &Self::State, choices: &mut Choices<Self>) {
        self.moves(state, 0, choices);
    }

    /// A number that tells positions apart in a transposition table.
    fn key(&self, state: &Self::State) -> u64 {
        foldhash::quality::FixedState::default().hash_one(state)
    }

    /// The place among `choices` of the move that `text` names, or why it names none.
    fn read_move(&self, _state: &Self::State, text: &str, choices: &Choices<Self>) -> Result<usize, String> {
        let place = choices.iter().position(|&(name, _)| self.show_move(name).eq_ignore_ascii_case(text));
        place.ok_or_else(|| "there is no such move here".into())
    }

    /// Reads a file's positions. The default takes one a line.
    fn parse_states(&self, text: &str) -> Result<Vec<Self::State>, LineError> {
        parse_rows(filled_lines(text), |_| false, |row| self.parse_state(row))
    }

    /// The board, for the player to move or else for the one who has just moved.
    fn diagram(&self, state: &Self::State, _is_for_last_mover: bool) -> Diagram {
        Diagram { rows: Vec::new(), caption: self.show_state(state) }
    }
}

/// Moves, each with the position that it leaves.
pub type Choices<G> = Vec<(<G as Game>::Move, <G as Observable>::State)>;

/// One thing that the dice can show.
#[derive(Clone, Debug)]
pub struct Roll {
    /// Its name, such as `31`.
    pub name: String,
    /// Its probability.
    pub chance: f64,
    /// Whether a game can begin with it.
    pub can_open: bool,
}

/// The legal moves. There are none once the game is over.
pub fn legal_moves<G: Game>(game: &G, state: &G::State, roll: usize) -> Choices<G> {
    let mut choices = Vec::new();
    if game.result(state).is_none() {
        game.moves(state, roll, &mut choices);
    }
    choices
}

/// The move that `text` names. The error says why it is not legal, and lists those that are.
pub fn find_move<G: Game>(game: &G, state: &G::State, roll: usize, text: &str) -> Result<(G::Move, G::State), String> {
    let (mut choices, text) = (legal_moves(game, state, roll), text.trim());
    let refuse = |why: &str| format!("`{}` is not a legal move: {why}", excerpt(text));
    if choices.is_empty() {
        return Err(refuse("the game is over"));
    }
    match game.read_move(state, text, &choices) {
        Ok(place) => Ok(choices.swap_remove(place)),
        Err(why) => Err(format!("{}. {}", refuse(&why), list_moves(game, &choices))),
    }
}

/// A sentence that names each of `choices`.
pub fn list_moves<G: Game>(game: &G, choices: &Choices<G>) -> String {
    let names: Vec<String> = choices.iter().map(|&(name, _)| game.show_move(name)).collect();
    format!("The legal moves are: {}", names.join(", "))
}

/// The place in [`Game::rolls`] of the roll that `text` names, whichever way round its dice are.
pub fn find_roll<G: Game>(game: &G, text: Option<&str>) -> Result<usize, String> {
    let dice = |text: &str| {
        let mut dice: Vec<char> = text.chars().filter(|c| !c.is_whitespace() && !"-,".contains(*c)).collect();
        dice.sort_unstable();
        dice
    };
    match (text, game.rolls().get(1).or(game.rolls().first())) {
        (None, None) => Ok(0),
        (Some(_), None) => Err(format!("{} has no dice", game.profile().name)),
        (None, Some(sample)) => Err(format!("the moves depend on the roll, so give one, such as {}", sample.name)),
        (Some(text), Some(sample)) => (game.rolls().iter().position(|roll| dice(&roll.name) == dice(text)))
            .ok_or_else(|| format!("the dice cannot show `{}`; a roll is like {}", excerpt(text), sample.name)),
    }
}

/// Rolls the dice, if the game has any.
pub fn roll_dice<G: Game>(game: &G, is_first: bool, stream: &mut Stream) -> usize {
    let chance = |roll: &Roll| if is_first && !roll.can_open { 0.0 } else { roll.chance };
    let Some((_, all_but_last)) = game.rolls().split_last() else { return 0 };
    let mut left = stream.random::<f64>() * game.rolls().iter().map(chance).sum::<f64>();
    let is_passed = |roll: &&Roll| {
        left -= chance(roll);
        left >= 0.0
    };
    all_but_last.iter().take_while(is_passed).count()
}

/// What a random move leaves. It is sound if the game can tell, and does not end the game.
pub fn random_step<G: Game>(game: &G, state: &G::State, roll: usize, stream: &mut Stream) -> Option<G::State> {
    let mut choices = Vec::new();
    if G::IS_SOLVABLE {
        game.sound_moves(state, &mut choices)
    } else {
        game.moves(state, roll, &mut choices)
    }
    choices.retain(|(_, child)| game.result(child).is_none());
    (!choices.is_empty()).then(|| choices.swap_remove(stream.random_range(0..choices.len())).1)
}

/// The position after some number of `plies` at random, or fewer if the game would then be over.
pub fn random_position<G: Game>(game: &G, plies: RangeInclusive<u32>, stream: &mut Stream) -> G::State {
    let mut state = game.start();
    for ply in 0..stream.random_range(plies) {
        let roll = roll_dice(game, ply == 0, stream);
        let Some(next) = random_step(game, &state, roll, stream) else { break };
        state = next;
    }
    state
}

/// The first `count` random positions for `seed`.
pub fn random_positions<G: Game>(game: &G, count: usize, seed: u64) -> Vec<G::State> {
    let streams = crate::random::Streams::new(seed, "");
    (0..count as u64).map(|index| random_position(game, G::RANDOM_PLIES, &mut streams.stream("test", index))).collect()
}

/// The lines of play that are `depth` plies long, or end the game sooner if `counts_endings`. Dice are not allowed for.
pub fn count_lines<G: Game>(game: &G, state: &G::State, depth: u32, counts_endings: bool) -> u64 {
    fn count<G: Game>(game: &G, state: &G::State, rooms: &mut [Choices<G>], ending: u64) -> u64 {
        let Some((choices, deeper)) = rooms.split_first_mut() else { return 1 };
        if game.result(state).is_some() {
            return ending;
        }
        choices.clear();
        game.moves(state, 0, choices);
        choices.iter().map(|(_, child)| count(game, child, deeper, ending)).sum()
    }
    count(game, state, &mut vec![Vec::new(); depth as usize], counts_endings.into())
}

/// Reads the positions in a file, which must hold at least one.
pub fn read_positions<G: Game>(game: &G, path: &Path) -> Result<Vec<G::State>> {
    let parsed = game.parse_states(&files::read_text_lossily(path)?);
    at_least_one(parsed, path, &format!("position of {}", game.profile().name))
}

/// Each of `kinds` for the player who has just moved, and then for the other.
pub(super) fn features_of_both<'k>(kinds: impl Iterator<Item = (&'k str, &'k str)>) -> Vec<Feature> {
    let both = |(name, about)| {
        [("own", "the last mover's"), ("foe", "the other player's")]
            .map(|(side, whose)| Feature::whole(&format!("{side}_{name}"), &format!("{whose} {about}")))
    };
    kinds.flat_map(both).collect()
}

/// Facts that are the bits of some planes, each `width` bits wide.
#[inline(always)]
pub(super) fn plane_facts<const N: usize>(planes: [u64; N], width: u32, mut visit: impl FnMut(u32)) {
    for (plane, set) in (0..).zip(planes) {
        bits(set).for_each(|bit| visit(plane * width + bit));
    }
}

#[inline(always)]
pub(super) fn plane_changes<const N: usize>(from: [u64; N], to: [u64; N], width: u32, changes: &mut FactChanges) {
    let only_in = |a: [u64; N], b: [u64; N]| std::array::from_fn::<_, N, _>(|plane| a[plane] & !b[plane]);
    plane_facts(only_in(from, to), width, |fact| changes.lost.push(fact));
    plane_facts(only_in(to, from), width, |fact| changes.gained.push(fact));
}
