//! A Moving AI map: its cells, the moves between them, and the parts that they join.

use crate::error::excerpt;
use crate::problem::LineError;
use crate::problem::bits::bits;
use crate::problem::instances::{below_title, numbered_lines};
use crate::random::Digest;

const LONGEST_SIDE: usize = 4096;
/// √2 to 32 binary places. Sums of it are exact, so equal paths have equal costs in any order.
pub(super) const DIAGONAL: f64 = 6_074_001_000.0 / 4_294_967_296.0;

/// Each move's name and its change of column and row. The straight ones come first.
pub(super) const MOVES: [(&str, i32, i32); 8] =
    [("N", 0, -1), ("E", 1, 0), ("S", 0, 1), ("W", -1, 0), ("NE", 1, -1), ("SE", 1, 1), ("SW", -1, 1), ("NW", -1, -1)];

/// A column and a row, counted from 0 at the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// The column.
    pub x: u16,
    /// The row.
    pub y: u16,
}

impl std::hash::Hash for Cell {
    #[inline(always)]
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write_u32(u32::from(self.x) | u32::from(self.y) << 16);
    }
}

impl Cell {
    /// The columns and the rows between two cells, the greater first.
    #[inline(always)]
    pub(super) fn spans(self, other: Self) -> [f64; 2] {
        let (across, down) = (self.x.abs_diff(other.x), self.y.abs_diff(other.y));
        [across.max(down).into(), across.min(down).into()]
    }

    #[inline(always)]
    pub(crate) fn octile(self, other: Self) -> f64 {
        let [long, short] = self.spans(other);
        long + (DIAGONAL - 1.0) * short
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Terrain {
    Blocked,
    Ground,
    /// It can be crossed, but not entered from the ground.
    Water,
}

#[derive(Debug)]
pub(super) struct Map {
    pub width: usize,
    pub height: usize,
    /// By cell: a bit for each of [`MOVES`] that it has.
    moves: Vec<u8>,
    /// By cell: the number of its region, from 1, or 0 if it is blocked.
    region: Vec<u32>,
    /// The open cells, region by region.
    open: Vec<Cell>,
    /// Where each region ends in `open`, after a first 0.
    region_ends: Vec<usize>,
    /// The most moves that it took to flood a region from its first cell.
    pub reach: usize,
}

impl Map {
    pub fn parse(text: &str) -> Result<Self, LineError> {
        let lines = numbered_lines(text).map(|(line, text)| (line, text.trim())).filter(|(_, text)| !text.is_empty());
        let mut lines = below_title(lines, &["type", "height", "width"]);
        let (mut height, mut width, mut last_line) = (None, None, 1);
        loop {
            let (line, text) =
                lines.next().ok_or_else(|| LineError::new(last_line, "the file ends before the line `map`"))?;
            last_line = line;
            let side = |word: &str| {
                let side = word.parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
                side.ok_or_else(|| {
                    LineError::new(line, format!("a side has 1 to {LONGEST_SIDE} cells, not `{}`", excerpt(word)))
                })
            };
            match text.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
                ["type", "octile"] => {}
                ["height", word] => height = Some(side(word)?),
                ["width", word] => width = Some(side(word)?),
                ["map"] => break,
                _ => {
                    return Err(LineError::new(
                        line,
                        format!("expected `type octile`, `height N`, `width N` or `map`, not `{}`", excerpt(text)),
                    ));
                }
            }
        }
        let (height, width) = height
            .zip(width)
            .ok_or_else(|| LineError::new(last_line, "`height` and `width` must come before `map`"))?;
        let mut terrain = Vec::new();
        for (line, row) in lines {
            last_line = line;
            if terrain.len() == width * height {
                return Err(LineError::new(line, format!("the map has more than its {height} rows")));
            }
            if row.chars().count() != width {
                return Err(LineError::new(
                    line,
                    format!("a row has {width} cells, but this has {}", row.chars().count()),
                ));
            }
            for symbol in row.chars() {
                terrain.push(match symbol.to_ascii_uppercase() {
                    '.' | 'G' | 'S' => Terrain::Ground,
                    '@' | 'O' | 'T' => Terrain::Blocked,
                    'W' => Terrain::Water,
                    _ => {
                        return Err(LineError::new(
                            line,
                            format!("{symbol:?} is no terrain; the kinds are . G S W @ O T"),
                        ));
                    }
                });
            }
        }
        if terrain.len() < width * height {
            return Err(LineError::new(
                last_line,
                format!("the file ends after {} of {height} rows", terrain.len() / width),
            ));
        }
        Some(Self::new(width, height, &terrain))
            .filter(|map| !map.open.is_empty())
            .ok_or_else(|| LineError::new(last_line, "the map has no open cell"))
    }

    fn new(width: usize, height: usize, terrain: &[Terrain]) -> Self {
        let at = |x: i32, y: i32| {
            let is_inside = (0..width as i32).contains(&x) && (0..height as i32).contains(&y);
            if is_inside { terrain[y as usize * width + x as usize] } else { Terrain::Blocked }
        };
        let cells = || (0..height as u16).flat_map(|y| (0..width as u16).map(move |x| Cell { x, y }));
        let moves = cells().map(|cell| {
            let (x, y) = (cell.x.into(), cell.y.into());
            // A diagonal move may not cut a corner.
            let is_open = |&(_, dx, dy): &(_, i32, i32)| {
                at(x, y) != Terrain::Blocked && [at(x + dx, y), at(x, y + dy), at(x + dx, y + dy)] == [at(x, y); 3]
            };
            MOVES.iter().rev().fold(0, |bits, way| bits << 1 | u8::from(is_open(way)))
        });
        let mut map = Self {
            width,
            height,
            moves: moves.collect(),
            region: vec![0; terrain.len()],
            open: Vec::new(),
            region_ends: vec![0],
            reach: 0,
        };
        for cell in cells() {
            if terrain[map.index(cell)] != Terrain::Blocked && map.region_number(cell) == 0 {
                map.flood(cell);
            }
        }
        map
    }

    fn flood(&mut self, first: Cell) {
        let (number, mut next, mut depth) = (self.region_ends.len() as u32, self.open.len(), 0);
        let (mut region, mut open) = (std::mem::take(&mut self.region), std::mem::take(&mut self.open));
        region[self.index(first)] = number;
        open.push(first);
        while next < open.len() {
            for place in std::mem::replace(&mut next, open.len())..next {
                self.neighbours(open[place], |_, cell, _| {
                    open.extend((std::mem::replace(&mut region[self.index(cell)], number) == 0).then_some(cell));
                });
            }
            depth += 1;
        }
        self.region_ends.push(open.len());
        (self.region, self.open, self.reach) = (region, open, self.reach.max(depth));
    }

    #[inline(always)]
    pub fn index(&self, cell: Cell) -> usize {
        usize::from(cell.y) * self.width + usize::from(cell.x)
    }

    /// Calls `visit` with each move's place in [`MOVES`], where it leads and its cost.
    #[inline(always)]
    pub fn neighbours(&self, cell: Cell, mut visit: impl FnMut(u8, Cell, f64)) {
        for way in bits(self.moves[self.index(cell)].into()) {
            let way = way as usize;
            let (_, dx, dy) = MOVES[way];
            let next = Cell { x: cell.x.wrapping_add(dx as u16), y: cell.y.wrapping_add(dy as u16) };
            visit(way as u8, next, [1.0, DIAGONAL][way / 4]);
        }
    }

    /// The open cell at a column and a row.
    pub fn cell(&self, x: usize, y: usize) -> Result<Cell, String> {
        if x >= self.width || y >= self.height {
            return Err(format!("{x} {y} is off the map, which is {} wide and {} high", self.width, self.height));
        }
        Some(Cell { x: x as u16, y: y as u16 })
            .filter(|&cell| self.region_number(cell) > 0)
            .ok_or_else(|| format!("the cell {x} {y} is blocked"))
    }

    pub fn open_cells(&self) -> &[Cell] {
        &self.open
    }

    pub fn region_number(&self, cell: Cell) -> usize {
        self.region[self.index(cell)] as usize
    }

    /// The cells that can be reached from the open `cell`.
    pub fn region_of(&self, cell: Cell) -> &[Cell] {
        let number = self.region_number(cell);
        &self.open[self.region_ends[number - 1]..self.region_ends[number]]
    }

    pub fn regions(&self) -> impl Iterator<Item = &[Cell]> {
        self.region_ends.windows(2).map(|ends| &self.open[ends[0]..ends[1]])
    }

    /// For each row, the lengths of its runs of open and blocked cells, in turn.
    pub fn runs(&self) -> Vec<Vec<u32>> {
        let runs = |row: &[u32]| {
            let lengths = row.chunk_by(|&a, &b| (a == 0) == (b == 0)).map(|run| run.len() as u32);
            (row[0] == 0).then_some(0).into_iter().chain(lengths).collect()
        };
        self.region.chunks(self.width).map(runs).collect()
    }

    pub fn fingerprint(&self) -> String {
        let words = self.moves.chunks(8).map(|cells| cells.iter().fold(0, |word, &moves| word << 8 | u64::from(moves)));
        words.fold(Digest::default().number(self.width as u64), Digest::number).to_string()
    }
}
