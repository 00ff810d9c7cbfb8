//! One position of a hunt, with its strings worked out as they are needed.

use smallvec::SmallVec;

use super::board::{Board, Colour};
use super::points::{PLACES, Point, Points};

/// The liberties that a string which cannot be captured is said to have.
pub(super) const ENDLESS: u32 = 99;

/// One side tries to capture a string. In a race it must keep one of its own alive meanwhile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hunt {
    /// The side that tries.
    pub hunter: Colour,
    /// A stone of the string that is hunted.
    pub prey: Point,
    /// In a race: a stone of the hunter's string.
    pub at_stake: Option<Point>,
    /// Whether the hunter may only give atari.
    pub is_ladder: bool,
}

/// What is known from the position where a hunt begins.
pub(crate) struct Terrain {
    /// The string on each point. A flood that starts from it has little left to do.
    strings: Vec<Points>,
    /// The stones that can never be captured.
    pub(super) immortal: Points,
}

impl Terrain {
    pub fn new(board: &Board, hunt: Hunt) -> Self {
        let mut terrain = Self { strings: vec![Points::NONE; PLACES], immortal: Points::NONE };
        let (mut scene, mut immortal) = (Scene::new(board, hunt, &terrain), Points::NONE);
        for colour in [Colour::Black, Colour::White] {
            for chain in scene.chains_by(board.of(colour), colour) {
                if !hunt.is_ladder && scene.is_alive(chain, colour) {
                    immortal |= chain.stones;
                }
            }
        }
        for Chain { stones, .. } in std::mem::take(&mut scene.known) {
            stones.iter().for_each(|stone| terrain.strings[stone.place()] = stones);
        }
        Self { immortal, ..terrain }
    }
}

/// A string.
#[derive(Clone, Copy)]
pub(super) struct Chain {
    pub stones: Points,
    pub liberties: Points,
    /// How many liberties it has, or [`ENDLESS`].
    pub count: u32,
}

/// A string that is at stake, and the spaces that its side encloses beside it.
#[derive(Clone)]
pub(super) struct Racer {
    pub chain: Chain,
    pub colour: Colour,
    pub eyes: SmallVec<[Points; 2]>,
}

/// A position of a [`Hunt`] in which neither string has been captured.
pub(crate) struct Scene<'s> {
    pub(super) board: &'s Board,
    pub(super) hunt: Hunt,
    pub(super) terrain: &'s Terrain,
    pub(super) vacant: Points,
    /// The mover's string and the other's. Outside a race, the hunter has none.
    pub(super) own: Option<Chain>,
    pub(super) foe: Option<Chain>,
    known: Vec<Chain>,
}

impl<'s> Scene<'s> {
    pub fn new(board: &'s Board, hunt: Hunt, terrain: &'s Terrain) -> Self {
        let (vacant, known) = (board.vacant(), Vec::with_capacity(12));
        let mut scene = Self { board, hunt, terrain, vacant, own: None, foe: None, known };
        let [prey, at_stake] = [Some(hunt.prey), hunt.at_stake].map(|point| point.map(|point| scene.chain(point)));
        (scene.own, scene.foe) = if scene.is_hunters_turn() { (at_stake, prey) } else { (prey, at_stake) };
        scene
    }

    pub fn is_hunters_turn(&self) -> bool {
        self.board.turn() == self.hunt.hunter
    }

    /// The mover's string and the other's, with their eyes. A ladder is too quick for eyes to matter.
    pub(super) fn racers(&self) -> [Option<Racer>; 2] {
        let mover = self.board.turn();
        [(self.own, mover), (self.foe, mover.other())].map(|(chain, colour)| {
            let eyes = |chain: Chain| self.eyes(chain.liberties, colour);
            chain.map(|chain| Racer {
                chain,
                colour,
                eyes: if self.hunt.is_ladder { SmallVec::new() } else { eyes(chain) },
            })
        })
    }

    /// The move that captures the other side's string, if it is in atari.
    pub fn capturing_move(&self) -> Option<Point> {
        self.foe.filter(|foe| foe.count == 1)?.liberties.first()
    }

    /// The string of the stone on `point`.
    pub(super) fn chain(&mut self, point: Point) -> Chain {
        self.known.iter().find(|chain| chain.stones.has(point)).copied().unwrap_or_else(|| {
            let (friends, before) =
                (self.board.stones[usize::from(self.board.stones[1].has(point))], self.terrain.strings[point.place()]);
            let stones =
                (Points::of(point) | if before.is_within(friends) { before } else { Points::NONE }).flooded(friends);
            let liberties = stones.grown() & self.vacant;
            let count = if stones.meets(self.terrain.immortal) { ENDLESS } else { liberties.count() };
            self.known.push(Chain { stones, liberties, count });
            self.known[self.known.len() - 1]
        })
    }

    /// The strings of `colour` that are on or beside `points`.
    #[inline(always)]
    pub(super) fn chains_by(&mut self, points: Points, colour: Colour) -> SmallVec<[Chain; 4]> {
        let (mut left, mut chains) = (points.grown() & self.board.of(colour), SmallVec::new());
        while let Some(chain) = left.first().map(|stone| self.chain(stone)) {
            left = left - chain.stones;
            chains.push(chain);
        }
        chains
    }
}
