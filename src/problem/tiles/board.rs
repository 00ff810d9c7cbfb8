//! A board, packed into as few machine words as its size allows.

use std::hash::{Hash, Hasher};

/// The tile in each cell, for boards of up to `CELLS` cells (a power of two). 0 is the blank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Board<const CELLS: usize, const WORDS: usize>([u64; WORDS]);

impl<const CELLS: usize, const WORDS: usize> Board<CELLS, WORDS> {
    const BITS: usize = CELLS.ilog2() as usize;
    const PER_WORD: usize = 64 / Self::BITS;
    const FIELD: u64 = CELLS as u64 - 1;
    /// The lowest bit of each cell in a word.
    const LOW_BITS: u64 = (u64::MAX >> (64 - Self::PER_WORD * Self::BITS)) / Self::FIELD;

    pub(super) fn pack(tiles: impl IntoIterator<Item = u8>) -> Self {
        let mut board = Self([0; WORDS]);
        for (cell, tile) in tiles.into_iter().enumerate() {
            board.toggle(cell, tile.into());
        }
        board
    }

    #[inline(always)]
    fn place(cell: usize) -> (usize, usize) {
        let word = if WORDS == 1 { 0 } else { cell / Self::PER_WORD };
        (word, (cell % Self::PER_WORD) * Self::BITS)
    }

    #[inline(always)]
    fn toggle(&mut self, cell: usize, tile: usize) {
        let (word, shift) = Self::place(cell);
        self.0[word] ^= (tile as u64) << shift;
    }

    /// The tile in `cell`.
    #[inline(always)]
    pub fn tile(&self, cell: usize) -> usize {
        let (word, shift) = Self::place(cell);
        (self.0[word] >> shift & Self::FIELD) as usize
    }

    /// Calls `visit` with each of the first `cells` cells and its tile.
    #[inline(always)]
    pub(super) fn each_cell(&self, cells: usize, mut visit: impl FnMut(usize, usize)) {
        for (index, &word) in self.0.iter().enumerate() {
            let first = index * Self::PER_WORD;
            let mut visit_slot = |slot: usize| {
                visit((first + slot) % CELLS, (word >> (slot * Self::BITS) & Self::FIELD) as usize);
            };
            // A full word has a loop of constant length, which is unrolled.
            if first + Self::PER_WORD <= cells {
                (0..Self::PER_WORD).for_each(&mut visit_slot);
            } else {
                (0..cells.saturating_sub(first)).for_each(&mut visit_slot);
                return;
            }
        }
    }

    /// The sum of `term` of each tile's cell, its number and its place among the parts, in the order of the tiles.
    #[inline(always)]
    pub(super) fn sum_tiles(&self, cells: usize, term: impl Fn(usize, usize, usize) -> f64) -> f64 {
        // The blank has a slot too, so that the loop needs no branch.
        let mut terms = [0.0; CELLS];
        self.each_cell(
            cells,
            #[inline(always)]
            |cell, tile| terms[tile] = term(cell, tile, tile.saturating_sub(1)),
        );
        if cells == CELLS { terms[1..].iter().sum() } else { terms[1..cells].iter().sum() }
    }

    /// The first word, a byte at a time.
    #[inline(always)]
    pub(super) fn bytes(&self) -> [u8; 8] {
        self.0[0].to_le_bytes()
    }

    /// The cell of the blank. Unused cells are 0 too, but they come after it.
    #[inline(always)]
    pub fn blank(&self) -> usize {
        for (index, &word) in self.0.iter().enumerate() {
            let empty = word.wrapping_sub(Self::LOW_BITS) & !word & Self::LOW_BITS << (Self::BITS - 1);
            if empty != 0 {
                return (index * Self::PER_WORD + empty.trailing_zeros() as usize / Self::BITS) % CELLS;
            }
        }
        0
    }

    /// The board with only those bits that are set in `mask`.
    #[inline(always)]
    pub(super) fn masked(mut self, mask: &Self) -> Self {
        self.0.iter_mut().zip(&mask.0).for_each(|(word, mask)| *word &= mask);
        self
    }

    /// The board after the tile in `from` slides into the `blank` cell.
    #[inline(always)]
    pub(super) fn slide(mut self, from: usize, blank: usize) -> Self {
        let tile = self.tile(from);
        self.toggle(from, tile);
        self.toggle(blank, tile);
        self
    }

    /// Calls `visit` with each cell whose tile differs in `other`.
    #[inline(always)]
    pub(super) fn each_difference(&self, other: &Self, mut visit: impl FnMut(usize)) {
        for (index, (ours, theirs)) in self.0.iter().zip(&other.0).enumerate() {
            let mut differing = ours ^ theirs;
            while differing != 0 {
                let slot = differing.trailing_zeros() as usize / Self::BITS;
                visit(index * Self::PER_WORD + slot);
                differing &= !(Self::FIELD << (slot * Self::BITS));
            }
        }
    }
}

impl<const CELLS: usize, const WORDS: usize> Hash for Board<CELLS, WORDS> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.iter().for_each(|&word| hasher.write_u64(word));
    }
}
