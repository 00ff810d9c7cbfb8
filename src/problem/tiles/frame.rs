//! The shape of a board, whatever is on it.

use super::Slide;

/// The longest side of a board.
const LONGEST_SIDE: usize = 16;
/// The most cells on a board.
const MOST_CELLS: usize = 128;

/// Rows and columns, and what follows from them.
#[derive(Debug)]
pub(super) struct Frame {
    pub rows: usize,
    pub columns: usize,
    /// For each cell of the blank, its moves and the cells that they take it to.
    pub slides: Vec<Vec<(Slide, u8)>>,
    /// The cells of each ring, clockwise from its top left corner, the outermost first.
    pub rings: Vec<Vec<usize>>,
}

impl Frame {
    pub fn new(rows: usize, columns: usize, most_cells: usize) -> Result<Self, String> {
        let most_cells = most_cells.min(MOST_CELLS);
        let side_fits = |side| (2..=LONGEST_SIDE).contains(&side);
        if !side_fits(rows) || !side_fits(columns) || rows * columns > most_cells {
            return Err(format!(
                "a board has 2 to {LONGEST_SIDE} rows and columns and at most {most_cells} cells, \
                 so {rows}x{columns} cannot be used"
            ));
        }
        let slides_from = |cell: usize| {
            let (row, column) = (cell / columns, cell % columns);
            let slides = [
                (row > 0).then(|| (Slide::Up, cell - columns)),
                (row + 1 < rows).then(|| (Slide::Down, cell + columns)),
                (column > 0).then(|| (Slide::Left, cell - 1)),
                (column + 1 < columns).then(|| (Slide::Right, cell + 1)),
            ];
            slides.into_iter().flatten().map(|(slide, to)| (slide, to as u8)).collect()
        };
        let slides = (0..rows * columns).map(slides_from).collect();
        let rings = (0..rows.min(columns).div_ceil(2)).map(|inset| ring(rows, columns, inset));
        Ok(Self { rows, columns, slides, rings: rings.collect() })
    }

    pub fn cells(&self) -> usize {
        self.rows * self.columns
    }

    pub fn row_and_column(&self, cell: usize) -> (usize, usize) {
        (cell / self.columns, cell % self.columns)
    }

    /// The row in the high four bits, and the column in the low four.
    pub fn address(&self, cell: usize) -> u8 {
        let (row, column) = self.row_and_column(cell);
        (row << 4 | column) as u8
    }

    pub fn distance(&self, from: usize, to: usize) -> u8 {
        let (from, to) = (self.row_and_column(from), self.row_and_column(to));
        (from.0.abs_diff(to.0) + from.1.abs_diff(to.1)) as u8
    }

    /// Which of the two halves of the puzzle a board is in. A move swaps two cells and takes the
    /// blank one step, so it changes both terms of the sum and keeps its parity.
    pub fn half(&self, tiles: &[u8]) -> bool {
        let mut tiles = tiles.to_vec();
        let blank = tiles.iter().position(|&tile| tile == 0).unwrap_or(0);
        let mut swaps = 0;
        for cell in 0..tiles.len() {
            while usize::from(tiles[cell]) != cell {
                let home = tiles[cell].into();
                tiles.swap(cell, home);
                swaps += 1;
            }
        }
        (swaps + usize::from(self.distance(0, blank))) % 2 == 1
    }
}

fn ring(rows: usize, columns: usize, inset: usize) -> Vec<usize> {
    let (top, left, bottom, right) = (inset, inset, rows - 1 - inset, columns - 1 - inset);
    let mut places: Vec<_> = (left..=right).map(|column| (top, column)).collect();
    places.extend((top + 1..=bottom).map(|row| (row, right)));
    if top < bottom && left < right {
        places.extend((left..right).rev().map(|column| (bottom, column)));
        places.extend((top + 1..bottom).rev().map(|row| (row, left)));
    }
    places.into_iter().map(|(row, column)| row * columns + column).collect()
}
