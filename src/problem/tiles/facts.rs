//! The facts of a board: the tile in each cell.

use super::goal::ANY;
use super::{Board, Goal, Tiles};
use crate::problem::FactChanges;

impl<const CELLS: usize, const WORDS: usize> Tiles<CELLS, WORDS> {
    #[inline(always)]
    fn placing(&self, cell: usize, tile: usize) -> u32 {
        (cell * self.frame.cells() + tile) as u32
    }

    #[inline(always)]
    pub(super) fn each_fact(&self, board: &Board<CELLS, WORDS>, mut visit: impl FnMut(u32)) {
        board.each_cell(self.frame.cells(), |cell, tile| visit(self.placing(cell, tile)));
    }

    #[inline(always)]
    pub(super) fn changed_facts(&self, [from, to]: [&Board<CELLS, WORDS>; 2], changes: &mut FactChanges) {
        from.each_difference(to, |cell| {
            changes.lost.push(self.placing(cell, from.tile(cell)));
            changes.gained.push(self.placing(cell, to.tile(cell)));
        });
    }

    /// What each fact becomes in one of the eight mirror images and turns of the board, with the
    /// tiles renamed to suit `target`. There is none unless the blank's home lands on its home there.
    pub(super) fn symmetry(&self, kind: u8, target: &Goal<CELLS, WORDS>) -> Option<Vec<u32>> {
        let (home, pattern, rows, columns) = (&self.goal.home, &target.pattern, self.frame.rows, self.frame.columns);
        let [flips_columns, flips_rows, transposes] = [1, 2, 4].map(|bit| kind & bit > 0);
        let image = |cell: usize| {
            let (row, column) =
                if transposes { (cell % columns, cell / columns) } else { (cell / columns, cell % columns) };
            let flipped = |flips, place, size| if flips { size - 1 - place } else { place };
            flipped(flips_rows, row, rows) * columns + flipped(flips_columns, column, columns)
        };
        let is_whole = !pattern.contains(&ANY) && !self.goal.pattern.contains(&ANY);
        let fits = is_whole && (!transposes || rows == columns) && pattern[image(home[0].into())] == 0;
        let becomes = |fact: usize| {
            let (cell, tile) = (fact / pattern.len(), fact % pattern.len());
            self.placing(image(cell), pattern[image(home[tile].into())].into())
        };
        fits.then(|| (0..self.profile.facts).map(becomes).collect())
    }
}
