//! A position in checkers, and its moves.

use crate::problem::bits::bits;

/// A spare bit after every 8 squares puts each square's neighbours 4 and 5 bits away.
pub(super) const BITS: u32 = 35;
const SQUARES: u64 = (1 << BITS) - 1 - (1 << 8) - (1 << 17) - (1 << 26);
/// The row of squares 1 to 4, and that of 29 to 32.
pub(super) const BACK_ROWS: [u64; 2] = [0b1111, 0b1111 << 31];
/// As rotations to the left: toward square 32, and then toward square 1.
const DIRECTIONS: [u32; 4] = [4, 5, 60, 59];

pub(super) const fn square_bit(number: u32) -> u64 {
    1 << (number - 1 + (number - 1) / 8)
}

pub(super) fn square_number(bit: u32) -> u32 {
    bit - bit / 9 + 1
}

/// A position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    /// The pieces of the player who has just moved.
    pub(super) own: u64,
    /// Those of the player to move.
    pub(super) foe: u64,
    pub(super) kings: u64,
    pub(super) is_blacks_turn: bool,
    /// The plies since a capture or a man's move.
    pub(super) lull: u8,
}

/// A move: the squares on which a piece starts and lands, in 6 bits each, the last one lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Path(u64);

impl Path {
    const EMPTY: Self = Self(0);

    #[inline(always)]
    fn to(self, square: u64) -> Self {
        Self(self.0 << 6 | u64::from(square.trailing_zeros() + 1))
    }

    /// The squares' numbers, in order.
    pub fn squares(self) -> impl Iterator<Item = u32> {
        (0..10).rev().filter_map(move |place| ((self.0 >> (6 * place) & 63) as u32).checked_sub(1)).map(square_number)
    }

    /// Whether it captures.
    pub fn is_jump(self) -> bool {
        (self.0 & 63).abs_diff(self.0 >> 6 & 63) > 5
    }
}

impl Board {
    pub(super) fn by_colour(&self) -> [u64; 2] {
        if self.is_blacks_turn { [self.foe, self.own] } else { [self.own, self.foe] }
    }

    /// The same pieces, with the other player to move.
    pub(super) fn passed(&self) -> Self {
        Self { own: self.foe, foe: self.own, is_blacks_turn: !self.is_blacks_turn, ..*self }
    }

    /// The men and the kings among `pieces`, on a board that is turned so that the last mover began on square 1.
    #[inline(always)]
    pub(super) fn seen_by_last_mover(&self, pieces: u64) -> [u64; 2] {
        let seen = |set: u64| if self.is_blacks_turn { set.reverse_bits() >> (64 - BITS) } else { set };
        [seen(pieces & !self.kings), seen(pieces & self.kings)]
    }

    fn empty(&self) -> u64 {
        SQUARES & !(self.own | self.foe)
    }

    /// Each direction, with the pieces of the player to move that may go that way.
    #[inline(always)]
    fn ways(&self) -> [(u32, u64); 4] {
        DIRECTIONS.map(|way| (way, if (way < 32) == self.is_blacks_turn { self.foe } else { self.foe & self.kings }))
    }

    /// How many moves there would be if no capture were due.
    #[inline(always)]
    pub(super) fn steps(&self) -> u32 {
        self.ways().iter().map(|&(way, pieces)| (pieces.rotate_left(way) & self.empty()).count_ones()).sum()
    }

    /// The pieces that can capture.
    #[inline(always)]
    pub(super) fn jumpers(&self) -> u64 {
        let can_jump =
            |(way, pieces): (u32, u64)| pieces & (self.own & self.empty().rotate_right(way)).rotate_right(way);
        self.ways().into_iter().fold(0, |all, way| all | can_jump(way))
    }

    /// The position with the piece at `from` put on `to`, and the turn not yet over.
    #[inline(always)]
    fn shifted(&self, from: u64, to: u64, taken: u64) -> Self {
        let kings = if self.kings & from != 0 { self.kings ^ from ^ to } else { self.kings };
        Self { own: self.own ^ taken, foe: self.foe ^ from ^ to, kings: kings & !taken, ..*self }
    }

    /// Ends the turn of the piece that has landed `at`.
    #[inline(always)]
    fn ended(&self, at: u64, lull: u8) -> Self {
        Self { kings: self.kings | at & BACK_ROWS[usize::from(self.is_blacks_turn)], lull, ..self.passed() }
    }

    #[inline(always)]
    pub(super) fn moves(&self, visit: &mut impl FnMut(Path, Self)) {
        let jumpers = self.jumpers();
        if jumpers != 0 {
            return bits(jumpers).for_each(|bit| self.jump_on(1 << bit, Path::EMPTY.to(1 << bit), visit));
        }
        for (way, pieces) in self.ways() {
            for from in bits(pieces & self.empty().rotate_right(way)).map(|bit| 1u64 << bit) {
                let (to, lull) = (from.rotate_left(way), if self.kings & from != 0 { self.lull + 1 } else { 0 });
                visit(Path::EMPTY.to(from).to(to), self.shifted(from, to, 0).ended(to, lull));
            }
        }
    }

    /// A man is crowned only when its turn ends, so it stops on the far row.
    fn jump_on(&self, at: u64, path: Path, visit: &mut impl FnMut(Path, Self)) {
        let mut has_jumped = false;
        for (way, pieces) in self.ways() {
            let taken = (at & pieces).rotate_left(way) & self.own;
            let to = taken.rotate_left(way) & self.empty();
            if to != 0 {
                has_jumped = true;
                self.shifted(at, to, taken).jump_on(to, path.to(to), visit);
            }
        }
        if !has_jumped {
            visit(path, self.ended(at, 0));
        }
    }
}
