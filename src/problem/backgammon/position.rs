//! A position in backgammon, and its legal plays.

use std::ops::{Deref, DerefMut};

use wide::{CmpEq, CmpGt, i8x32};

use crate::problem::bits::bits;

/// Where a side's checkers are once they are borne off.
pub const OFF: usize = 0;
/// Where they are once they are hit.
pub const BAR: usize = 25;
pub(super) const CHECKERS: u8 = 15;
/// The bits of points 1 to 24.
pub(super) const POINTS: u32 = (1 << BAR) - 2;

/// One side's checkers on each of its own points. It moves from 24 toward 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Side([u8; 32]);

impl Deref for Side {
    type Target = [u8; 32];

    fn deref(&self) -> &[u8; 32] {
        &self.0
    }
}

impl DerefMut for Side {
    fn deref_mut(&mut self) -> &mut [u8; 32] {
        &mut self.0
    }
}

impl Side {
    #[inline(always)]
    fn lanes(&self) -> i8x32 {
        bytemuck::cast(self.0)
    }

    /// A bit for each place that has more than `count` checkers.
    #[inline(always)]
    pub fn with_more_than(&self, count: i8) -> u32 {
        self.lanes().cmp_gt(i8x32::splat(count)).move_mask() as u32
    }

    #[inline(always)]
    pub fn differences(&self, other: &Self) -> u32 {
        !self.lanes().cmp_eq(other.lanes()).move_mask() as u32
    }

    /// The place of the checker that has furthest to go.
    pub fn rear(&self) -> u32 {
        (self.with_more_than(0) | 1).ilog2()
    }
}

/// The same points, by the other side's numbers.
#[inline(always)]
pub(super) fn mirrored(points: u32) -> u32 {
    (points & POINTS).reverse_bits() >> (31 - BAR)
}

/// A position, before the dice are rolled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// The side that has just moved.
    pub(super) own: Side,
    /// The side on roll.
    pub(super) foe: Side,
}

/// One checker's move by one die.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Step {
    pub from: u8,
    pub to: u8,
    pub hits: bool,
}

/// All that a player does with one roll.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Play {
    steps: [Step; 4],
    length: u8,
}

impl Play {
    pub(super) fn steps(&self) -> &[Step] {
        &self.steps[..self.length.into()]
    }
}

impl Position {
    pub(super) fn start() -> Self {
        let mut side = Side::default();
        [(24, 2), (13, 5), (8, 3), (6, 5)].into_iter().for_each(|(point, count)| side[point] = count);
        Self { own: side, foe: side }
    }

    /// The checkers of the side that has just moved and of the side on roll, each by its own points,
    /// from [`OFF`] to [`BAR`].
    pub fn checkers(&self) -> [&[u8]; 2] {
        [&self.own[..=BAR], &self.foe[..=BAR]]
    }

    /// The pips by which the two sides' last checkers have yet to pass each other. In a race it is 0.
    pub fn contact(&self) -> u32 {
        (self.own.rear() + self.foe.rear()).saturating_sub(BAR as u32)
    }

    pub(super) fn passed(&self) -> Self {
        Self { own: self.foe, foe: self.own }
    }

    /// Moves a checker of `own`, and says whether it hit.
    #[inline(always)]
    pub(super) fn shift(&mut self, from: usize, to: usize) -> bool {
        let hits = to != OFF && self.foe[BAR - to] == 1;
        self.own[from] -= 1;
        self.own[to] += 1;
        if hits {
            self.foe[BAR - to] = 0;
            self.foe[BAR] += 1;
        }
        hits
    }

    /// Adds one play for each position that the side on roll can reach with `dice`.
    pub(super) fn plays(&self, [high, low]: [u8; 2], found: &mut Vec<(Play, Self)>) {
        let start = self.passed();
        let open = POINTS & !mirrored(start.foe.with_more_than(1));
        let mut finder = Finder { open, found, best: 0, group: 0, may_repeat: high != low };
        let orders: &[&[u8]] = if high == low { &[&[high; 4]] } else { &[&[high, low], &[low, high]] };
        let sources = [high, low].map(|die| finder.sources(&start.own, die));
        for from in highest_first(sources[0] | sources[1]) {
            finder.group = finder.found.len();
            for (dice, _) in orders.iter().zip(sources).filter(|(_, sources)| sources >> from & 1 == 1) {
                finder.step(start, Play::default(), from, dice, 0);
            }
        }
        if found.is_empty() {
            found.push((Play::default(), start));
        }
    }
}

#[inline(always)]
fn highest_first(points: u32) -> impl Iterator<Item = u32> {
    bits(points.reverse_bits().into()).map(|bit| 31 - bit)
}

/// Any play can be made with the checkers taken from the back first, so only that order is tried.
/// Two plays with one result then begin on the same point.
struct Finder<'f> {
    open: u32,
    found: &'f mut Vec<(Play, Position)>,
    /// The most pips of the dice that a play has used. The rules ask for both dice, or else the higher.
    best: u8,
    /// Where the plays from the current first point begin.
    group: usize,
    may_repeat: bool,
}

impl Finder<'_> {
    /// The places from which a checker can move by `die`.
    #[inline(always)]
    fn sources(&self, side: &Side, die: u8) -> u32 {
        let held = side.with_more_than(0) & !1;
        let rear = (held | 1).ilog2();
        let free = if rear == BAR as u32 { 1 << BAR } else { held };
        let bears_off = if rear <= 6 { 1 << rear.min(die.into()) } else { 0 };
        free & (self.open << die | bears_off)
    }

    fn step(&mut self, mut position: Position, mut play: Play, from: u32, dice: &[u8], used: u8) {
        let (to, used) = (from.saturating_sub(dice[0].into()), used + dice[0]);
        let hits = position.shift(from as usize, to as usize);
        play.steps[usize::from(play.length)] = Step { from: from as u8, to: to as u8, hits };
        play.length += 1;
        let next = dice.get(1).map_or(0, |&die| self.sources(&position.own, die) & ((2 << from) - 1));
        if next != 0 {
            return highest_first(next).for_each(|from| self.step(position, play, from, &dice[1..], used));
        }
        if used > self.best {
            (self.best, self.group) = (used, 0);
            self.found.clear();
        }
        if used == self.best && !(self.may_repeat && self.found[self.group..].iter().any(|other| other.1 == position)) {
            self.found.push((play, position));
        }
    }
}
