//! Eye spaces, and life beyond any attack.

use smallvec::SmallVec;

use super::board::Colour;
use super::points::{Point, Points};
use super::scene::{Chain, Scene};

/// An enclosed space with more points than this is no eye, but room to live.
const LARGEST_EYE: u32 = 10;
/// Benson's test gives up on a group of more strings than this.
const MOST_CHAINS: usize = 8;

/// An eye space that is worth only one eye.
#[derive(Clone, Copy)]
pub(super) struct Nakade {
    pub size: u32,
    /// The moves that it takes to fill it, less those that its owner must make.
    pub moves: u32,
}

/// The same for an empty eye: 1, 2, 3, 5, 8, 12, 17.
pub(super) fn moves_to_fill(size: u32) -> u32 {
    if size < 2 { size } else { (size * size + 6 - 3 * size) / 2 }
}

/// The points on which one stone keeps `shape` from being two eyes. All the rest is beside such a point, but for the far corner of one square.
fn hubs(shape: Points) -> Points {
    let is_hub = |&point: &Point| {
        let near = Points::of(point).grown() & shape;
        let far = shape - near;
        far.is_empty() || far.count() == 1 && (far.grown() & near).count() == 2
    };
    shape.iter().filter(is_hub).collect()
}

/// Whether the attacker's `stones` can grow into a killing shape that all but fills `eye`, whichever point its owner takes first.
///
/// The `hidden` points do not touch the owner. They need no filling, which upsets the count unless they are the hub.
fn is_nakade(eye: Points, stones: Points, hidden: Points) -> bool {
    let empty = eye - stones;
    let kills_without = |last: Point| {
        let (hubs, hidden) = (hubs(eye - Points::of(last)), hidden - Points::of(last).grown());
        !hubs.is_empty() && hidden.is_within(hubs) && (hidden.is_empty() || hubs.count() < 4)
    };
    match hubs(eye) {
        _ if eye.count() <= 2 => true,
        hubs if hubs == eye && stones.is_empty() => true,
        _ if hubs(stones).is_empty() || !empty.iter().any(kills_without) => false,
        hubs if hubs.meets(stones) && stones.is_within((hubs & stones).grown()) => true,
        _ => {
            let is_no_help = |taken: Point| is_nakade(eye - Points::of(taken), stones, Points::NONE);
            empty.count() == 1 || empty.is_within(stones.grown()) && empty.iter().all(is_no_help)
        }
    }
}

impl Scene<'_> {
    /// The small spaces round `liberties` that stones of `colour` enclose, with any other stones in them.
    pub(super) fn eyes(&self, mut liberties: Points, colour: Colour) -> SmallVec<[Points; 2]> {
        let (open, mut eyes) = (self.board.area() - self.board.of(colour), SmallVec::new());
        while let Some(liberty) = liberties.first() {
            let mut space = Points::of(liberty).flooded_up_to(open, 4);
            if space.count() <= LARGEST_EYE {
                space = space.flooded_up_to(open, LARGEST_EYE);
            }
            let holds_a_rival = space.has(self.hunt.prey) || self.hunt.at_stake.is_some_and(|stone| space.has(stone));
            eyes.extend((space.count() <= LARGEST_EYE && !holds_a_rival).then_some(space));
            liberties = liberties - space;
        }
        eyes
    }

    /// What an `eye` of one string is worth, if its owner cannot make two of it even with the first move.
    pub(super) fn nakade(&self, eye: Points, owner: Chain) -> Option<Nakade> {
        let (size, stones, hidden) = (eye.count(), eye - self.vacant, eye - owner.stones.grown());
        let is_plain =
            size <= 7 && (eye.grown() & self.board.area()).is_within(eye | owner.stones) && hidden.is_within(stones);
        (is_plain && is_nakade(eye, stones, hidden))
            .then(|| Nakade { size, moves: moves_to_fill(size) - stones.count() })
    }

    /// Whether a string could not be captured even if its owner always passed, by Benson's test.
    pub(super) fn is_alive(&mut self, string: Chain, colour: Colour) -> bool {
        let (mut chains, mut eyes) = (vec![string], self.eyes(string.liberties, colour).into_vec());
        let vacant = self.vacant;
        let has_two = |chain: &Chain, eyes: &[Points]| {
            eyes.iter()
                .filter(|&&eye| eye.meets(chain.liberties) && ((eye & vacant) - chain.liberties).is_empty())
                .count()
                >= 2
        };
        if !has_two(&string, &eyes) {
            return false;
        }
        let mut looked_at = 0;
        while let Some(&eye) = eyes.get(looked_at).filter(|_| chains.len() <= MOST_CHAINS) {
            for chain in self.chains_by(eye, colour) {
                if chains.iter().all(|known| known.stones != chain.stones) {
                    let unseen = eyes.iter().fold(chain.liberties, |left, &eye| left - eye);
                    eyes.extend(self.eyes(unseen, colour));
                    chains.push(chain);
                }
            }
            looked_at += 1;
        }
        eyes.truncate(looked_at);
        while let Some(weak) = chains.iter().position(|chain| !has_two(chain, &eyes)) {
            let Chain { stones, .. } = chains.remove(weak);
            if weak == 0 {
                return false;
            }
            eyes.retain(|eye| !eye.meets(stones.grown()));
        }
        true
    }
}
