//! Hunts that are decided without a move: by escape, by two eyes, or by counting liberties.
//!
//! The counting rules are those of Martin Müller's "Race to Capture" (1999).

use std::cmp::Ordering;

use super::board::Colour;
use super::eyes::Nakade;
use super::points::Points;
use super::scene::{ENDLESS, Racer, Scene};

/// A wall with this many liberties away from the race is taken to hold.
const FIRM: u32 = 4;
/// A string is out in the open with this many empty points beyond its liberties.
const ROOM: u32 = 3;

/// The least that a string has to race with.
struct Tally {
    /// The moves that it takes to fill the liberties that are not shared.
    liberties: u32,
    /// The bigger eye has the shared liberties. It is 0 with none, and small ones are all alike.
    eye: u32,
    /// Whether this is also the most, for it is walled in and can make no second eye.
    is_closed: bool,
}

impl Scene<'_> {
    /// The hunted string's liberties outside its eyes.
    pub fn preys_open_liberties(&self) -> u32 {
        let prey = self.racers()[usize::from(self.is_hunters_turn())].take();
        prey.map_or(0, |prey| prey.open_liberties())
    }

    /// The winner, if there is no need to read. The prey has got away with `escape` liberties outside its eyes.
    pub fn winner(&mut self, escape: u32) -> Option<Colour> {
        let [own, foe] = self.racers();
        let (hunter, prey) = if self.is_hunters_turn() { (own, foe?) } else { (foe, own?) };
        // In a race, liberties with no room behind them are there to be counted.
        let room = (prey.chain.liberties.grown() & self.vacant) - prey.chain.liberties - prey.eye_points();
        let is_out = hunter.is_none() || prey.chain.count == ENDLESS || room.count() >= ROOM;
        if prey.open_liberties() >= escape && is_out || prey.eyes.len() > 1 && self.is_alive(prey.chain, prey.colour) {
            return Some(prey.colour);
        }
        if self.hunt.is_ladder {
            return None;
        }
        let preys = self.tally(&prey, hunter.as_ref());
        let Some(hunter) = hunter.filter(|hunter| hunter.eyes.len() < 2 || !self.is_alive(hunter.chain, hunter.colour))
        else {
            return preys.is_closed.then_some(self.hunt.hunter);
        };
        let (hunters, shared) =
            (self.tally(&hunter, Some(&prey)), (hunter.chain.liberties & prey.chain.liberties).count());
        let (for_hunter, for_prey) = match hunters.eye.cmp(&preys.eye) {
            Ordering::Greater => (shared, 0),
            Ordering::Equal if preys.eye == 0 => (0, shared.saturating_sub(1)),
            _ => (0, shared),
        };
        if hunters.liberties + for_hunter >= preys.liberties + for_prey + u32::from(!self.is_hunters_turn()) {
            preys.is_closed.then_some(hunter.colour)
        } else {
            hunters.is_closed.then_some(prey.colour)
        }
    }

    fn tally(&mut self, racer: &Racer, rival: Option<&Racer>) -> Tally {
        let (chain, enemy) = (racer.chain, racer.colour.other());
        let (rivals, theirs) = rival.map_or_else(Default::default, |rival| (rival.chain.stones, rival.chain.liberties));
        let nakade = racer.eyes.iter().find_map(|&eye| Some((eye, self.nakade(eye, chain)?)));
        let (eye, Nakade { size, moves }) = nakade.unwrap_or((Points::NONE, Nakade { size: 0, moves: 0 }));
        let outer = chain.liberties - eye;
        let walls = self.board.of(enemy) - eye;
        let is_closed = racer.eyes.len() == usize::from(size > 0)
            && chain.count < ENDLESS
            && (outer.grown() & self.board.area()).is_within(outer | chain.stones | walls)
            && outer.is_within(walls.grown())
            && self.chains_by(chain.stones | outer, enemy).iter().all(|wall| {
                wall.stones.meets(rivals | eye) || wall.count == ENDLESS || (wall.liberties - outer).count() >= FIRM
            });
        let liberties = if chain.count == ENDLESS { ENDLESS } else { (outer - theirs).count() + moves };
        Tally { liberties, eye: if size > 0 { size.max(3) } else { 0 }, is_closed }
    }
}

impl Racer {
    fn open_liberties(&self) -> u32 {
        self.chain.count - (self.chain.liberties & self.eye_points()).count()
    }

    pub fn eye_points(&self) -> Points {
        self.eyes.iter().fold(Points::NONE, |all, &eye| all | eye)
    }
}
