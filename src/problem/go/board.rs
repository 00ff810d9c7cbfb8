//! A position in Go, and the rules of capture, suicide and ko.

use std::sync::LazyLock;

use super::points::{COLUMNS, LARGEST, Point, Points};
use crate::error::excerpt;
use crate::problem::{Cell, Diagram, Ground};

static AREAS: LazyLock<Vec<Points>> = LazyLock::new(|| (0..=LARGEST).map(Points::square).collect());

/// A player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Colour {
    /// `X` in a board's text.
    Black,
    /// `O`.
    White,
}

impl Colour {
    /// The opponent.
    #[must_use]
    pub fn other(self) -> Self {
        if self == Self::Black { Self::White } else { Self::Black }
    }
}

impl std::str::FromStr for Colour {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "b" | "black" => Ok(Self::Black),
            "w" | "white" => Ok(Self::White),
            _ => Err("expected B or W".into()),
        }
    }
}

/// A position, and whose turn it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    pub(super) stones: [Points; 2],
    size: u8,
    turn: Colour,
    /// Where the player to move may not take back a ko.
    ko: Option<Point>,
}

impl Board {
    pub(super) fn empty(size: u8) -> Self {
        Self { stones: [Points::NONE; 2], size, turn: Colour::Black, ko: None }
    }

    /// The length of a side.
    pub fn size(&self) -> u8 {
        self.size
    }

    /// The player to move.
    pub fn turn(&self) -> Colour {
        self.turn
    }

    /// Where the player to move may not play, for it would take back a ko.
    pub fn ko(&self) -> Option<Point> {
        self.ko
    }

    /// The same stones with `turn` to move. If that is a change, the other has passed.
    #[must_use]
    pub fn with_turn(&self, turn: Colour) -> Self {
        Self { turn, ko: self.ko.filter(|_| turn == self.turn), ..*self }
    }

    /// The stone on a point, if there is one.
    pub fn stone(&self, point: Point) -> Option<Colour> {
        [Colour::Black, Colour::White].into_iter().find(|&colour| self.of(colour).has(point))
    }

    pub(super) fn area(&self) -> Points {
        AREAS[usize::from(self.size)]
    }

    pub(super) fn of(&self, colour: Colour) -> Points {
        self.stones[colour as usize]
    }

    pub(super) fn vacant(&self) -> Points {
        self.area() - (self.stones[0] | self.stones[1])
    }

    /// The liberties of the string on a point, or 0 if it is empty.
    pub fn liberties(&self, point: Point) -> u32 {
        self.stone(point)
            .map_or(0, |colour| (Points::of(point).flooded(self.of(colour)).grown() & self.vacant()).count())
    }

    /// The position after a move or, with `None`, a pass. There is none if the point is taken or the move is suicide.
    /// It is for the caller to keep to the rule of [`ko`](Self::ko).
    pub fn after(&self, point: Option<Point>) -> Option<Self> {
        let mut next = self.with_turn(self.turn.other());
        let Some(point) = point else { return Some(next) };
        let (stone, theirs) = (Points::of(point) & self.vacant(), self.of(next.turn));
        let (vacant, mut captured) = (self.vacant() - stone, Points::NONE);
        for neighbour in
            (stone.grown() & theirs).iter().map(Points::of).filter(|neighbour| !neighbour.grown().meets(vacant))
        {
            captured |=
                Some(neighbour.flooded(theirs)).filter(|string| !string.grown().meets(vacant)).unwrap_or_default();
        }
        let ours = self.of(self.turn) | stone;
        (next.stones[self.turn as usize], next.stones[next.turn as usize]) = (ours, theirs - captured);
        let is_surrounded = !(stone.grown() - stone).meets(ours | vacant);
        next.ko = captured.first().filter(|_| is_surrounded && captured.count() == 1);
        (stone.grown().meets(vacant | captured) || stone.flooded(ours).grown().meets(vacant)).then_some(next)
    }

    /// Reads a vertex as GTP writes it, such as `C4`.
    pub fn vertex(&self, text: &str) -> Result<Point, String> {
        let text = text.trim().to_uppercase();
        let read = || {
            let (letter, number) = text.split_at_checked(1)?;
            let (column, row) = (COLUMNS.find(letter)? as u8, number.parse::<u8>().ok()?.checked_sub(1)?);
            (column.max(row) < self.size).then(|| Point::at(column, row))
        };
        let last = Point::at(self.size - 1, self.size - 1);
        read().ok_or_else(|| {
            format!("`{}` is not a point of this board, which runs from A1 to {last} with no column I", excerpt(&text))
        })
    }

    /// Reads what [`Display`](std::fmt::Display) writes.
    pub fn parse(text: &str) -> Result<Self, String> {
        let rows: Vec<&str> =
            text.split(|c: char| c == '/' || c.is_whitespace()).filter(|row| !row.is_empty()).collect();
        if !(2..=usize::from(LARGEST)).contains(&rows.len()) || rows.iter().any(|row| row.chars().count() != rows.len())
        {
            return Err(format!(
                "a board is a square of 2 to {LARGEST} rows of `X`, `O` and `.`, from the top, with `/` between them"
            ));
        }
        let mut board = Self::empty(rows.len() as u8);
        for (row, text) in (0..).zip(rows.iter().rev()) {
            for (column, mark) in (0..).zip(text.chars()).filter(|cell| cell.1 != '.') {
                let side =
                    "XO".find(mark.to_ascii_uppercase()).ok_or_else(|| format!("`{mark}` is not `X`, `O` or `.`"))?;
                board.stones[side] |= Points::of(Point::at(column, row));
            }
        }
        Ok(board)
    }

    /// The position, with the moves of `line` numbered, and each of `marked` shown by a triangle.
    pub fn diagram(&self, marked: &[Point], line: &[Option<Point>]) -> Diagram {
        let first_at =
            |point| line.iter().position(|&played| played == Some(point)).filter(|_| self.stone(point).is_none());
        let cell = |point: Point| {
            let (piece, text) = match first_at(point) {
                Some(ply) => (Some((self.turn as usize + ply) as u8 % 2), (ply + 1).to_string()),
                None => (self.stone(point).map(|colour| colour as u8), "△".repeat(marked.contains(&point).into())),
            };
            Cell { ground: Ground::Crossing, piece, text }
        };
        let row = |row: u8| {
            std::iter::once(Cell::label(row + 1))
                .chain((0..self.size).map(|column| cell(Point::at(column, row))))
                .collect()
        };
        let letters = " ".chars().chain(COLUMNS.chars()).take(1 + usize::from(self.size)).map(Cell::label).collect();
        let unseen = line.iter().enumerate().filter(|&(ply, played)| played.and_then(first_at) != Some(ply));
        let notes: Vec<_> = unseen
            .map(|(ply, played)| {
                played.map_or(format!("{} passes", ply + 1), |point| format!("{} at {point}", ply + 1))
            })
            .collect();
        Diagram { rows: (0..self.size).rev().map(row).chain([letters]).collect(), caption: notes.join(", ") }
    }
}

impl std::fmt::Display for Board {
    /// The rows from the top, with `/` between them.
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mark = |point| self.stone(point).map_or('.', |colour| ['X', 'O'][colour as usize]);
        let rows: Vec<String> = (0..self.size)
            .rev()
            .map(|row| (0..self.size).map(|column| mark(Point::at(column, row))).collect())
            .collect();
        formatter.write_str(&rows.join("/"))
    }
}
