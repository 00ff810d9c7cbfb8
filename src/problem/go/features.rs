//! The primitive features of a move: counts of stones, strings and liberties. No move is played to find them.

use super::board::Colour;
use super::points::{Point, Points};
use super::scene::{Chain, ENDLESS, Scene};
use crate::problem::Feature;

/// Liberties are counted up to this, and a missing string has this many.
const PLENTY: u32 = 6;

macro_rules! features {
    ($($name:ident: $about:literal,)*) => {
        /// A move that is worth a look, with its features.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct Candidate {
            /// Where it is played, or `None` for a pass.
            pub point: Option<Point>,
            $(pub(super) $name: i8,)*
        }

        impl Candidate {
            #[inline(always)]
            pub(super) fn feature(&self, feature: usize) -> i8 {
                [$(self.$name),*][feature]
            }
        }

        pub(super) fn list() -> Vec<Feature> {
            vec![$(Feature::whole(stringify!($name), $about)),*]
        }
    };
}

features! {
    hunting: "1 if the mover is trying to capture, and 0 if to survive",
    passes: "1 for a pass",
    own_liberties: "the liberties of the mover's string, or 6 if there is none",
    foe_liberties: "those of the other's string",
    takes: "1 if the move fills a liberty of the other's string",
    touches: "1 if it is on a liberty of the mover's string",
    own_gain: "the liberties that the mover's string gains, which may be -1",
    foe_gain: "those that the other's string would gain by the same point",
    room: "the liberties of the new stone's string, up to 6",
    foe_room: "those that the other's stone would have there",
    captures: "the stones that it captures, up to 6",
    rescues: "the stones that the other would capture there",
    weakest_foe: "the fewest liberties of an enemy string beside it, apart from the other's string, up to 6",
    weakest_friend: "the same of the mover's strings, apart from the one at stake",
    friends: "the mover's strings beside it",
    empties: "the empty points beside it",
    in_own_eye: "the size of the eye space of the mover's string that it is in, or 0",
    in_foe_eye: "the same of the other's string",
    eye_neighbours: "the points beside it in that eye space",
    settled: "1 if that eye space is worth one eye whoever plays first",
    line: "its line from the edge, up to 3",
}

/// What a stone of one colour would do on a point.
pub(super) struct Effect {
    pub liberties: u32,
    pub captured: Points,
    /// What that side's string would gain.
    pub gain: i32,
}

fn small(count: u32) -> i8 {
    count.min(PLENTY) as i8
}

impl Scene<'_> {
    fn effect(&self, stone: Points, friends: &[Chain], enemies: &[Chain], string: Option<Chain>) -> Effect {
        let captured =
            enemies.iter().filter(|chain| chain.count == 1).fold(Points::NONE, |all, chain| all | chain.stones);
        let (joined, open) =
            (friends.iter().fold(stone, |all, chain| all | chain.stones), (self.vacant | captured) - stone);
        let liberties = if joined.meets(self.terrain.immortal) { ENDLESS } else { (joined.grown() & open).count() };
        let gain = string.map_or(0, |string| match joined.meets(string.stones) {
            true => liberties as i32 - string.count as i32,
            false => (string.stones.grown() & captured).count() as i32,
        });
        Effect { liberties, captured, gain }
    }

    pub(super) fn effect_of(&mut self, point: Point, colour: Colour) -> Effect {
        let (stone, string) = (Points::of(point), if colour == self.board.turn() { self.own } else { self.foe });
        let (friends, enemies) = (self.chains_by(stone, colour), self.chains_by(stone, colour.other()));
        self.effect(stone, &friends, &enemies, string)
    }

    pub(super) fn pass(&self) -> Candidate {
        let [own_liberties, foe_liberties] =
            [self.own, self.foe].map(|string| string.map_or(PLENTY, |string| string.count.min(99)) as i8);
        let (hunting, plenty) = (self.is_hunters_turn().into(), small(PLENTY));
        Candidate {
            hunting,
            passes: 1,
            own_liberties,
            foe_liberties,
            weakest_foe: plenty,
            weakest_friend: plenty,
            ..Candidate::default()
        }
    }

    /// `eyes` are those of the mover's string and of the other's, and `settled` is the points of any that is a nakade.
    pub(super) fn describe(&mut self, point: Point, eyes: [&[Points]; 2], settled: Points) -> Candidate {
        let (stone, mover) = (Points::of(point), self.board.turn());
        let (friends, enemies) = (self.chains_by(stone, mover), self.chains_by(stone, mover.other()));
        let (ours, theirs) =
            (self.effect(stone, &friends, &enemies, self.own), self.effect(stone, &enemies, &friends, self.foe));
        let weakest = |chains: &[Chain], but: Option<Chain>| {
            let others = chains.iter().filter(|chain| but.is_none_or(|but| but.stones != chain.stones));
            small(others.map(|chain| chain.count).min().unwrap_or(PLENTY))
        };
        let is_liberty = |string: Option<Chain>| string.is_some_and(|string| string.liberties.has(point)).into();
        let [own_eye, foe_eye] = eyes.map(|eyes| eyes.iter().copied().find(|eye| eye.has(point)).unwrap_or_default());
        let (beside, last) = (stone.grown() - stone, self.board.size() - 1);
        Candidate {
            point: Some(point),
            passes: 0,
            takes: is_liberty(self.foe),
            touches: is_liberty(self.own),
            own_gain: ours.gain.min(PLENTY as i32) as i8,
            foe_gain: theirs.gain.min(PLENTY as i32) as i8,
            room: small(ours.liberties),
            foe_room: small(theirs.liberties),
            captures: small(ours.captured.count()),
            rescues: small(theirs.captured.count()),
            weakest_foe: weakest(&enemies, self.foe),
            weakest_friend: weakest(&friends, self.own),
            friends: friends.len() as i8,
            empties: small((beside & self.vacant).count()),
            in_own_eye: own_eye.count() as i8,
            in_foe_eye: foe_eye.count() as i8,
            eye_neighbours: small((beside & (own_eye | foe_eye)).count()),
            settled: settled.has(point).into(),
            line: point.column_and_row().into_iter().map(|place| place.min(last - place)).fold(2, u8::min) as i8 + 1,
            ..self.pass()
        }
    }
}
