//! One position of a hunt, with its strings worked out as they are needed.

use smallvec::SmallVec;

use super::board::{Board, Colour};
use super::points::{Point, Points};

/// One side tries to capture a string. In a race it must keep one of its own alive meanwhile.
#[derive(Clone, Copy, Debug)]
pub struct Hunt {
    /// The side that tries.
    pub hunter: Colour,
    /// A stone of the string that is hunted.
    pub prey: Point,
    /// In a race: a stone of the hunter's string.
    pub at_stake: Option<Point>,
    /// Whether the hunter may only give atari.
    pub is_ladder: bool,
}

/// A string.
#[derive(Clone, Copy)]
pub(super) struct Chain {
    pub stones: Points,
    pub liberties: Points,
    /// How many liberties it has.
    pub count: u32,
}

/// A position of a [`Hunt`] in which neither string has been captured.
pub struct Scene<'s> {
    pub(super) board: &'s Board,
    pub(super) hunt: Hunt,
    pub(super) vacant: Points,
    /// The mover's string and the other's. Outside a race, the hunter has none.
    pub(super) own: Option<Chain>,
    pub(super) foe: Option<Chain>,
    known: Vec<Chain>,
}

impl<'s> Scene<'s> {
    /// Looks at `board`.
    pub fn new(board: &'s Board, hunt: Hunt) -> Self {
        let mut scene =
            Self { board, hunt, vacant: board.vacant(), own: None, foe: None, known: Vec::with_capacity(12) };
        let [prey, at_stake] = [Some(hunt.prey), hunt.at_stake].map(|point| point.map(|point| scene.chain(point)));
        (scene.own, scene.foe) = if scene.is_hunters_turn() { (at_stake, prey) } else { (prey, at_stake) };
        scene
    }

    /// Whether the hunter is to move.
    pub fn is_hunters_turn(&self) -> bool {
        self.board.turn() == self.hunt.hunter
    }

    pub(super) fn prey(&mut self) -> Chain {
        self.chain(self.hunt.prey)
    }

    /// The liberties of the hunted string.
    pub fn preys_liberties(&mut self) -> u32 {
        self.prey().count
    }

    /// The move that captures the other side's string, if it is in atari.
    pub fn capturing_move(&self) -> Option<Point> {
        self.foe.filter(|foe| foe.count == 1)?.liberties.first()
    }

    /// The string of the stone on `point`.
    pub(super) fn chain(&mut self, point: Point) -> Chain {
        self.known.iter().find(|chain| chain.stones.has(point)).copied().unwrap_or_else(|| {
            let stones = Points::of(point).flooded(self.board.stones[usize::from(self.board.stones[1].has(point))]);
            let liberties = stones.grown() & self.vacant;
            self.known.push(Chain { stones, liberties, count: liberties.count() });
            self.known[self.known.len() - 1]
        })
    }

    /// The strings of `colour` that are on or beside `points`.
    pub(super) fn chains_by(&mut self, points: Points, colour: Colour) -> SmallVec<[Chain; 4]> {
        let (mut left, mut chains) = (points.grown() & self.board.of(colour), SmallVec::new());
        while let Some(chain) = left.first().map(|stone| self.chain(stone)) {
            left = left - chain.stones;
            chains.push(chain);
        }
        chains
    }
}
