//! The features of a board.

use super::frame::Frame;
use super::goal::OFF_LINE;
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

/// By place in a line: a 1 in the 4-bit counter of each earlier place.
const EARLIER_PLACES: [u64; 32] = {
    let mut masks = [0; 32];
    let mut place = 1;
    while place < OFF_LINE as usize {
        masks[place] = masks[place - 1] << 4 | 1;
        place += 1;
    }
    masks
};

impl<const CELLS: usize, const WORDS: usize> Tiles<CELLS, WORDS> {
    #[inline]
    pub(super) fn whole_feature(
        &self,
        feature: usize,
        board: &Board<CELLS, WORDS>,
        goal: &Goal<CELLS, WORDS>,
    ) -> u32 {
        let mut total = 0;
        match feature {
            MANHATTAN => board.each_cell(self.frame.cells(), |cell, tile| {
                total += u32::from(goal.distance[cell][tile]);
            }),
            MISPLACED => board.each_cell(self.frame.cells(), |cell, tile| {
                total += u32::from(goal.distance[cell][tile] != 0);
            }),
            CONFLICTS => total = self.conflicts(board, goal),
            REVERSALS => total = self.reversals(board, goal),
            _ => total = self.sequence(board, goal),
        }
        total
    }

    #[inline]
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

    /// Each line keeps a 4-bit counter for each place: how many of the tiles passed so far belong
    /// further along. A tile conflicts with as many as the counter at its own place shows.
    #[inline(never)]
    fn conflicts(&self, board: &Board<CELLS, WORDS>, goal: &Goal<CELLS, WORDS>) -> u32 {
        let mut total = 0;
        let mut lines = [0u64; 32];
        board.each_cell(
            self.frame.cells(),
            #[inline(always)]
            |cell, tile| {
                for (line, place) in self.lines[cell].into_iter().zip(goal.place_in_lines[cell][tile]) {
                    let counters = &mut lines[usize::from(line) % 32];
                    // Nothing belongs beyond the last place, so a tile from another line reads 0 there.
                    total += (*counters >> (4 * place.min(OFF_LINE - 1)) & 15) as u32;
                    *counters += EARLIER_PLACES[usize::from(place) % 32];
                }
            },
        );
        total
    }

    #[inline(never)]
    fn reversals(&self, board: &Board<CELLS, WORDS>, goal: &Goal<CELLS, WORDS>) -> u32 {
        let mut members = 0;
        board.each_cell(self.frame.cells(), |cell, tile| {
            let owner = goal.board.tile(cell);
            let owner_is_in_its_home = board.tile(goal.home[tile].into()) == owner;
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
                breaks += u32::from(usize::from(goal.successor[previous]) != tile);
                previous = tile;
            }
        }
        2 * breaks + u32::from(board.blank() != usize::from(goal.home[0]))
    }
}
