//! Eye spaces, and life beyond any attack.

use smallvec::SmallVec;

use super::board::Colour;
use super::points::Points;
use super::scene::{Chain, Scene};

/// An enclosed space with more points than this is no eye, but room to live.
const LARGEST_EYE: u32 = 10;
/// Benson's test gives up on a group of more strings than this.
const MOST_CHAINS: usize = 8;

impl Scene<'_> {
    /// The small spaces round `liberties` that stones of `colour` enclose, with any other stones in them.
    pub(super) fn eyes(&self, mut liberties: Points, colour: Colour) -> SmallVec<[Points; 4]> {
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

    /// Whether the hunted string could not be captured even if its owner always passed, by Benson's test.
    pub fn is_prey_alive(&mut self) -> bool {
        let (prey, colour) = (self.prey(), self.hunt.hunter.other());
        let (mut chains, mut eyes) = (vec![prey], self.eyes(prey.liberties, colour).into_vec());
        let vacant = self.vacant;
        let has_two = |chain: &Chain, eyes: &[Points]| {
            eyes.iter()
                .filter(|&&eye| eye.meets(chain.liberties) && ((eye & vacant) - chain.liberties).is_empty())
                .count()
                >= 2
        };
        if !has_two(&prey, &eyes) {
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
