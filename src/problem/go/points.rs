//! Sets of points on a Go board, as bits.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use crate::problem::bits::bits;

/// The longest side of a board.
pub const LARGEST: u8 = 19;
/// A row has a spare bit, so that its ends are not neighbours of the next row's.
const STRIDE: u16 = LARGEST as u16 + 1;
const WORDS: usize = 6;
/// Every point's [place](Point::place) is below this.
pub(super) const PLACES: usize = 64 * WORDS;
/// GTP leaves out I.
pub(super) const COLUMNS: &str = "ABCDEFGHJKLMNOPQRST";

/// A point of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Point(u16);

impl Point {
    /// The point in a column from the left and a row from the bottom, both from 0.
    pub(super) fn at(column: u8, row: u8) -> Self {
        Self(u16::from(row) * STRIDE + u16::from(column))
    }

    pub(super) fn place(self) -> usize {
        self.0.into()
    }

    pub(super) fn column_and_row(self) -> [u8; 2] {
        [self.0 % STRIDE, self.0 / STRIDE].map(|place| place as u8)
    }
}

impl std::fmt::Display for Point {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [column, row] = self.column_and_row().map(usize::from);
        write!(formatter, "{}{}", &COLUMNS[column..=column], row + 1)
    }
}

#[derive(Clone, Copy, Debug, Default, Eq, Hash)]
#[expect(clippy::derived_hash_with_manual_eq, reason = "it is the same equality")]
pub(super) struct Points([u64; WORDS]);

/// The derived one calls `memcmp`, which took a tenth of a reading's time.
impl PartialEq for Points {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.zip(*other, |a, b| a ^ b).is_empty()
    }
}

impl Points {
    pub const NONE: Self = Self([0; WORDS]);

    #[inline(always)]
    pub fn of(point: Point) -> Self {
        Self(std::array::from_fn(|word| if word == usize::from(point.0 / 64) { 1 << (point.0 % 64) } else { 0 }))
    }

    pub fn square(size: u8) -> Self {
        (0..size).flat_map(|row| (0..size).map(move |column| Point::at(column, row))).collect()
    }

    #[inline(always)]
    pub fn has(&self, point: Point) -> bool {
        self.0[usize::from(point.0 / 64)] >> (point.0 % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    #[inline(always)]
    pub fn is_within(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0.iter().filter(|&&word| word != 0).map(|word| word.count_ones()).sum()
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Point> {
        (0..).zip(self.0).flat_map(|(word, set): (u16, _)| bits(set).map(move |bit| Point(64 * word + bit as u16)))
    }

    #[inline(always)]
    pub fn first(self) -> Option<Point> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(Point((64 * word as u32 + self.0[word].trailing_zeros()) as u16))
    }

    /// These points and their neighbours, some of which may be off the board.
    #[inline(always)]
    pub fn grown(self) -> Self {
        let word = |place: usize| self.0.get(place).copied().unwrap_or(0);
        Self(std::array::from_fn(|place| {
            let (below, own, above) = (word(place.wrapping_sub(1)), word(place), word(place + 1));
            let both_ways = |by: u16| own << by | below >> (64 - by) | own >> by | above << (64 - by);
            own | both_ways(1) | both_ways(STRIDE)
        }))
    }

    /// The points of `within` that are joined to these.
    #[inline]
    pub fn flooded(self, within: Self) -> Self {
        self.flooded_up_to(within, u32::MAX)
    }

    /// The same, but it may stop once it is `steps` from these.
    #[inline(always)]
    pub fn flooded_up_to(mut self, within: Self, steps: u32) -> Self {
        for _ in 0..steps {
            let next = self.grown() & within;
            if std::mem::replace(&mut self, next) == next {
                break;
            }
        }
        self
    }

    #[inline(always)]
    fn zip(self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|word| join(self.0[word], other.0[word])))
    }
}

impl BitAnd for Points {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl BitOr for Points {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl BitOrAssign for Points {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Sub for Points {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}

impl FromIterator<Point> for Points {
    fn from_iter<I: IntoIterator<Item = Point>>(points: I) -> Self {
        points.into_iter().fold(Self::NONE, |all, point| all | Self::of(point))
    }
}
