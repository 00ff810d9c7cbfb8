//! The features of a board.

use super::frame::Frame;
use super::goal::ANY;
use super::{Board, Goal, Tiles};
use crate::problem::Feature;

const MANHATTAN: usize = 0;
const MISPLACED: usize = 1;
const CONFLICTS: usize = 2;
const REVERSALS: usize = 3;
const HOME_DISTANCE: usize = 5;

/// The features, in the order of the constants above.
pub(super) fn list(frame: &Frame) -> Vec<Feature> {
    let distances = (frame.rows + frame.columns - 1) as u32;
    vec![
        Feature::whole("manhattan", "the tiles' distances from their homes, summed"),
        Feature::whole("misplaced", "tiles that are not at home"),
        Feature::whole("conflicts", "pairs in their home row or column, in the wrong order"),
        Feature::whole("reversals", "pairs of neighbouring tiles in each other's homes"),
        Feature::whole(
            "sequence",
            "2 for each tile not followed clockwise by its successor, and 1 if the blank is not home",
        ),
        Feature::each_part("home_distance", "a tile's distance from its home", distances),
        Feature::each_part("blank_distance", "a tile's distance from the blank", distances),
    ]
}

impl<const CELLS: usize, const WORDS: usize> Tiles<CELLS, WORDS> {
    #[inline(always)]
    pub(super) fn whole_feature(&self, feature: usize, board: &Board<CELLS, WORDS>, goal: &Goal<CELLS, WORDS>) -> u32 {
        let mut total = 0;
        match feature {
            MANHATTAN if WORDS == 1 => {
                total = board
                    .bytes()
                    .into_iter()
                    .zip(&goal.pair_distance)
                    .map(|(pair, table)| u32::from(table[usize::from(pair)]))
                    .sum()
            }
            MANHATTAN => board.each_cell(self.frame.cells(), |cell, tile| {
                total += u32::from(goal.distance[cell][tile]);
            }),
            MISPLACED => total = self.misplaced(board, goal),
            CONFLICTS => total = self.conflicts(board, goal),
            REVERSALS => total = self.reversals(board, goal),
            _ => total = self.sequence(board, goal),
        }
        total
    }

    #[inline(always)]
    pub(super) fn part_feature(
        &self,
        feature: usize,
        board: &Board<CELLS, WORDS>,
        goal: &Goal<CELLS, WORDS>,
        values: &mut [u32],
    ) {
        let cells = self.frame.cells();
        // The blank has a slot too, so that the loop needs no branch.
        let mut by_tile = [0; CELLS];
        if feature == HOME_DISTANCE {
            board.each_cell(cells, |cell, tile| by_tile[tile] = goal.distance[cell][tile].into());
        } else {
            let from_blank = &self.cell_distance[board.blank()];
            board.each_cell(cells, |cell, tile| by_tile[tile] = from_blank[cell].into());
        }
        // A copy of constant length is a few instructions rather than a call.
        if cells == CELLS {
            values.copy_from_slice(&by_tile[1..]);
        } else {
            values.copy_from_slice(&by_tile[1..cells]);
        }
    }

    #[inline(always)]
    pub(super) fn sum_over_tiles(
        &self,
        features: [usize; 2],
        board: &Board<CELLS, WORDS>,
        goal: &Goal<CELLS, WORDS>,
        term: impl Fn(usize, [u32; 2]) -> f64,
    ) -> f64 {
        let blank = board.blank();
        let (cells, from_blank) = (self.frame.cells(), &self.cell_distance[blank]);
        let (home, away) = (|cell: usize, tile: usize| goal.distance[cell][tile], |cell: usize, _| from_blank[cell]);
        match features.map(|feature| feature == HOME_DISTANCE) {
            [true, true] => board.sum_tiles(cells, |cell, tile, part| term(part, [home(cell, tile); 2].map(u32::from))),
            [true, false] => board
                .sum_tiles(cells, |cell, tile, part| term(part, [home(cell, tile), away(cell, tile)].map(u32::from))),
            [false, true] => board
                .sum_tiles(cells, |cell, tile, part| term(part, [away(cell, tile), home(cell, tile)].map(u32::from))),
            [false, false] => {
                board.sum_tiles(cells, |cell, tile, part| term(part, [away(cell, tile); 2].map(u32::from)))
            }
        }
    }

    #[inline(never)]
    fn misplaced(&self, board: &Board<CELLS, WORDS>, goal: &Goal<CELLS, WORDS>) -> u32 {
        let mut total = 0;
        board.each_cell(self.frame.cells(), |cell, tile| total += u32::from(goal.distance[cell][tile] != 0));
        total
    }

    /// Compares all cells at once with those a fixed way along their lines, which vectorises.
    #[inline(never)]
    fn conflicts(&self, board: &Board<CELLS, WORDS>, goal: &Goal<CELLS, WORDS>) -> u32 {
        let mut homes = self.addresses;
        homes.iter_mut().for_each(|address| *address = !*address);
        board.each_cell(self.frame.cells(), |cell, tile| homes[cell] = goal.home_address[cell][tile]);
        let (rows, columns) = (self.frame.rows, self.frame.columns);
        let mut counts = [0u8; CELLS];
        for (line_bits, stride, length) in [(0xf0, 1, columns), (0x0f, columns, rows)] {
            // A tile whose home is in another line is neither above nor below any other. Nor can
            // the end of one row be above the start of the next.
            let (mut earlier, mut later) = ([0; CELLS], [[u8::MAX; CELLS]; 2]);
            for cell in 0..CELLS {
                let in_line = u8::from((homes[cell] ^ self.addresses[cell]) & line_bits == 0).wrapping_neg();
                (earlier[cell], later[0][cell]) = (homes[cell] & in_line, homes[cell] | !in_line);
            }
            for apart in 1..length {
                let later = &later.as_flattened()[apart * stride..][..CELLS];
                for cell in 0..CELLS {
                    counts[cell] += u8::from(earlier[cell] > later[cell]);
                }
            }
        }
        counts.into_iter().map(u32::from).sum()
    }

    #[inline(never)]
    fn reversals(&self, board: &Board<CELLS, WORDS>, goal: &Goal<CELLS, WORDS>) -> u32 {
        let mut members = 0;
        board.each_cell(self.frame.cells(), |cell, tile| {
            let owner = goal.board.tile(cell);
            let owner_is_in_its_home = board.tile(usize::from(goal.home[tile]).min(CELLS - 1)) == owner;
            members += u32::from((goal.distance[cell][tile] == 1) & (owner != 0) & owner_is_in_its_home);
        });
        members / 2
    }

    /// Doran's score, on each of the board's concentric rings.
    #[inline(never)]
    fn sequence(&self, board: &Board<CELLS, WORDS>, goal: &Goal<CELLS, WORDS>) -> u32 {
        let mut breaks = 0;
        for ring in self.frame.rings.iter().filter(|ring| ring.len() > 1) {
            let tiles = || ring.iter().map(|&cell| board.tile(cell)).filter(|&tile| tile != 0);
            let mut previous = tiles().next_back().unwrap_or(0);
            for tile in tiles() {
                breaks += u32::from(![ANY, tile as u8].contains(&goal.successor[previous]));
                previous = tile;
            }
        }
        2 * breaks + u32::from(![ANY, board.blank() as u8].contains(&goal.home[0]))
    }
}
