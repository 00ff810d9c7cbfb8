//! The facts of a board: the tile in each cell and, on a large board, how each tile lies from the blank.
//!
//! What a move is worth depends on where tiles are as seen from the blank, and on where they are bound.
//! On a large board a network cannot learn that anew for each place of the blank.

use super::goal::ANY;
use super::{Board, Goal, Tiles};
use crate::problem::FactChanges;

/// Boards up to this size learn as well with the first kind of fact alone.
const SMALL_BOARD: usize = 25;

/// Rows and then columns, either way.
type Offset = [i8; 2];

/// A kind of bearing: how far a tile's offsets from the blank and to its home are told apart.
struct Sight {
    from_blank: i8,
    to_home: i8,
    first: usize,
}

/// Within two steps of the blank.
const NEAR: Sight = Sight { from_blank: 2, to_home: 2, first: 0 };
const FAR: Sight = Sight { from_blank: 3, to_home: 1, first: NEAR.end() };

impl Sight {
    const fn end(&self) -> usize {
        self.first + ((2 * self.from_blank as usize + 1) * (2 * self.to_home as usize + 1)).pow(2)
    }

    #[inline(always)]
    fn number(&self, from_blank: Offset, to_home: Offset) -> usize {
        let digits = |number: usize, offset: Offset, reach: i8| {
            offset.into_iter().fold(number, |number, part| {
                number * (2 * reach as usize + 1) + (part.clamp(-reach, reach) + reach) as usize
            })
        };
        self.first + digits(digits(0, from_blank, self.from_blank), to_home, self.to_home)
    }
}

/// A tile that is home and far from the blank has no bearing.
#[inline(always)]
fn bearing(from_blank: Offset, to_home: Offset) -> Option<usize> {
    if from_blank[0].abs() + from_blank[1].abs() <= NEAR.from_blank {
        Some(NEAR.number(from_blank, to_home))
    } else {
        (to_home != [0, 0]).then(|| FAR.number(from_blank, to_home))
    }
}

pub(super) fn count(cells: usize) -> usize {
    cells * cells + if cells > SMALL_BOARD { FAR.end() } else { 0 }
}

/// One of the eight ways to mirror and turn an offset.
fn turned(kind: u8, [rows, columns]: Offset) -> Offset {
    let [rows, columns] = if kind & 4 > 0 { [columns, rows] } else { [rows, columns] };
    [if kind & 2 > 0 { -rows } else { rows }, if kind & 1 > 0 { -columns } else { columns }]
}

impl<const CELLS: usize, const WORDS: usize> Tiles<CELLS, WORDS> {
    #[inline(always)]
    fn placing(&self, cell: usize, tile: usize) -> u32 {
        (cell * self.frame.cells() + tile) as u32
    }

    #[inline(always)]
    fn has_bearings(&self) -> bool {
        CELLS > SMALL_BOARD && self.frame.cells() > SMALL_BOARD
    }

    #[inline(always)]
    fn offset(&self, from: usize, to: usize) -> Offset {
        let [from, to] = [from, to].map(|cell| self.addresses[cell % CELLS]);
        [(to >> 4) as i8 - (from >> 4) as i8, (to & 15) as i8 - (from & 15) as i8]
    }

    #[inline(always)]
    fn bearing(&self, blank: usize, cell: usize, tile: usize, goal: &Goal<CELLS, WORDS>) -> Option<u32> {
        let home = if goal.home[tile] == ANY { cell } else { goal.home[tile].into() };
        let number = bearing(self.offset(blank, cell), self.offset(cell, home)).filter(|_| tile != 0)?;
        Some((self.frame.cells().pow(2) + number) as u32)
    }

    #[inline(always)]
    pub(super) fn each_fact(&self, board: &Board<CELLS, WORDS>, goal: &Goal<CELLS, WORDS>, mut visit: impl FnMut(u32)) {
        board.each_cell(self.frame.cells(), |cell, tile| visit(self.placing(cell, tile)));
        if self.has_bearings() {
            let blank = board.blank();
            board.each_cell(self.frame.cells(), |cell, tile| {
                self.bearing(blank, cell, tile, goal).into_iter().for_each(&mut visit)
            });
        }
    }

    #[inline(always)]
    pub(super) fn changed_facts(
        &self,
        [from, to]: [&Board<CELLS, WORDS>; 2],
        goal: &Goal<CELLS, WORDS>,
        changes: &mut FactChanges,
    ) {
        if self.has_bearings() {
            let blanks = [from.blank(), to.blank()];
            from.each_cell(self.frame.cells(), |cell, tile| {
                let (old, new) =
                    (self.bearing(blanks[0], cell, tile, goal), self.bearing(blanks[1], cell, to.tile(cell), goal));
                if old != new {
                    changes.lost.extend(old);
                    changes.gained.extend(new);
                }
            });
            changes.cancel(self.profile.facts);
        }
        from.each_difference(to, |cell| {
            changes.lost.push(self.placing(cell, from.tile(cell)));
            changes.gained.push(self.placing(cell, to.tile(cell)));
        });
    }

    /// What each fact becomes in a mirror image or a turn of the board, with the tiles renamed to
    /// suit. There is none if the blank's home would move.
    pub(super) fn symmetry(&self, kind: u8) -> Option<Vec<u32>> {
        let (Goal { pattern, home, .. }, last) = (&*self.goal, self.offset(0, self.frame.cells() - 1));
        let image = |cell: usize| {
            let [row, column] =
                [0, 1].map(|axis| turned(kind, self.offset(0, cell))[axis] - turned(kind, last)[axis].min(0));
            row as usize * self.frame.columns + column as usize
        };
        let fits =
            turned(kind, last).map(i8::abs) == last && !pattern.contains(&ANY) && pattern[image(home[0].into())] == 0;
        let mut images = Vec::from_iter(0..fits.then_some(self.profile.facts as u32)?);
        let (placings, bearings) = images.split_at_mut(pattern.len().pow(2));
        for (fact, becomes) in placings.iter_mut().enumerate() {
            let (cell, tile) = (fact / pattern.len(), fact % pattern.len());
            *becomes = self.placing(image(cell), pattern[image(home[tile].into())].into());
        }
        let offsets = || {
            (-FAR.from_blank..=FAR.from_blank)
                .flat_map(|rows| (-FAR.from_blank..=FAR.from_blank).map(move |columns| [rows, columns]))
        };
        for (from_blank, to_home) in
            offsets().flat_map(|a| offsets().map(move |b| (a, b))).filter(|_| self.has_bearings())
        {
            if let Some((own, twin)) =
                bearing(from_blank, to_home).zip(bearing(turned(kind, from_blank), turned(kind, to_home)))
            {
                bearings[own] = (placings.len() + twin) as u32;
            }
        }
        Some(images)
    }
}
