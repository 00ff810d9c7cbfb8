//! A board as plain data, which a terminal and a page both draw.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A board: rows of cells, from the top.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Diagram {
    /// The cells of each row.
    pub rows: Vec<Vec<Cell>>,
    /// A line below the board.
    pub caption: String,
}

/// One place on a board.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cell {
    /// What lies under any piece.
    pub ground: Ground,
    /// The side whose piece is here: 0 is drawn dark or as `X`, and 1 light or as `O`.
    pub piece: Option<u8>,
    /// A few characters on the piece, or on the ground.
    pub text: String,
}

/// What a cell is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ground {
    /// Not part of the playing area.
    #[default]
    Margin,
    /// A square that pieces use.
    Square,
    /// A square that they do not.
    Unused,
    /// Where two lines of a Go board cross.
    Crossing,
    /// The base of a backgammon point, which reaches this many cells down, or up if negative.
    Point(i8),
}

impl Cell {
    /// Text in the margin.
    pub fn label(text: impl ToString) -> Self {
        Self { text: text.to_string(), ..Self::default() }
    }

    /// A square, with or without a piece.
    pub fn square(piece: Option<u8>) -> Self {
        Self { ground: Ground::Square, piece, ..Self::default() }
    }
}

impl Diagram {
    /// The words of `text` as tiles, in rows of `columns`. `0` is an empty square.
    pub fn of_tiles(text: &str, columns: usize) -> Self {
        let tile = |word: &str| match word {
            "0" => Cell::square(None),
            _ => Cell { text: word.into(), ..Cell::square(Some(1)) },
        };
        let cells: Vec<Cell> = text.split_whitespace().map(tile).collect();
        Self { rows: cells.chunks(columns.max(1)).map(<[_]>::to_vec).collect(), caption: String::new() }
    }
}

impl fmt::Display for Diagram {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let word = |cell: &Cell| match (cell.piece, cell.ground) {
            (Some(side), _) => format!("{}{}", if side == 0 { 'X' } else { 'O' }, cell.text),
            (None, Ground::Square | Ground::Crossing | Ground::Point(_)) if cell.text.is_empty() => ".".into(),
            (None, _) => cell.text.clone(),
        };
        for row in &self.rows {
            let line: String = row.iter().map(|cell| format!("{:>3}", word(cell))).collect();
            writeln!(formatter, "{}", line.trim_end())?;
        }
        formatter.write_str(&self.caption)
    }
}
