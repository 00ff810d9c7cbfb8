//! A goal, with the tables that make features against it quick to measure.

use super::board::Board;
use super::frame::Frame;

/// In place of a tile, a cell or a successor: the goal does not care which.
pub(super) const ANY: u8 = u8::MAX;

/// The board to reach, or a rule that some tiles be home and the others anywhere.
#[derive(Debug)]
pub struct Goal<const CELLS: usize, const WORDS: usize> {
    /// The tile that each cell must hold, or [`ANY`].
    pub(super) pattern: Vec<u8>,
    /// The pattern, with 0 for `ANY`.
    pub(super) board: Board<CELLS, WORDS>,
    /// All ones in each cell that matters.
    pub(super) mask: Board<CELLS, WORDS>,
    /// By half of the puzzle: whether some board in it meets the goal.
    pub(super) halves: [bool; 2],
    /// By tile: its cell, or `ANY`.
    pub(super) home: [u8; CELLS],
    /// By cell and tile: the tile's distance from home. It is 0 for the blank, and with no home.
    pub(super) distance: [[u8; CELLS]; CELLS],
    /// For a board of one word, by each byte's place and value: the distances of its two tiles, summed.
    pub(super) pair_distance: [[u8; 256]; 8],
    /// By cell and tile: the address of the tile's home. The blank's shares no line with the cell.
    pub(super) home_address: [[u8; CELLS]; CELLS],
    /// By tile: the next one clockwise on its ring, 0 if it is alone there, or `ANY`.
    pub(super) successor: [u8; CELLS],
}

impl<const CELLS: usize, const WORDS: usize> Goal<CELLS, WORDS> {
    pub(super) fn new(frame: &Frame, pattern: Vec<u8>) -> Self {
        let mut goal = Self {
            board: Board::pack(pattern.iter().map(|&tile| if tile == ANY { 0 } else { tile })),
            mask: Board::pack(pattern.iter().map(|&tile| if tile == ANY { 0 } else { CELLS as u8 - 1 })),
            halves: [false; 2],
            home: [ANY; CELLS],
            distance: [[0; CELLS]; CELLS],
            pair_distance: [[0; 256]; 8],
            home_address: std::array::from_fn(|cell| [!frame.address(cell); CELLS]),
            successor: [ANY; CELLS],
            pattern,
        };
        for (home, &tile) in goal.pattern.iter().enumerate().filter(|&(_, &tile)| tile != ANY) {
            let tile = usize::from(tile);
            (goal.home[tile], goal.successor[tile]) = (home as u8, 0);
            for cell in (0..frame.cells()).filter(|_| tile != 0) {
                goal.distance[cell][tile] = frame.distance(cell, home);
                goal.home_address[cell][tile] = frame.address(home);
            }
        }
        for (table, [low, high]) in
            goal.pair_distance.iter_mut().zip(goal.distance.as_chunks().0).filter(|_| WORDS == 1)
        {
            for (row, high) in table.as_chunks_mut::<16>().0.iter_mut().zip(high) {
                *row = std::array::from_fn(|tile| low[tile] + high);
            }
        }
        for ring in frame.rings.iter().filter(|ring| ring.len() > 1) {
            let order: Vec<u8> = ring.iter().map(|&cell| goal.pattern[cell]).filter(|&tile| tile != 0).collect();
            for (&tile, &next) in order.iter().zip(order.iter().cycle().skip(1)).filter(|pair| *pair.0 != ANY) {
                goal.successor[usize::from(tile)] = next;
            }
        }
        // Swapping two tiles changes the half, so these two boards show every half that can be had.
        let mut free = goal.free_tiles();
        goal.halves[usize::from(frame.half(&goal.filled_with(&free)))] = true;
        if let [.., a, b] = &mut free[..] {
            std::mem::swap(a, b);
            goal.halves[usize::from(frame.half(&goal.filled_with(&free)))] = true;
        }
        goal
    }

    /// The tiles that may be anywhere, in order.
    pub(super) fn free_tiles(&self) -> Vec<u8> {
        (0..self.pattern.len()).filter(|&tile| self.home[tile] == ANY).map(|tile| tile as u8).collect()
    }

    /// The pattern, with `free` in its open cells.
    pub(super) fn filled_with(&self, free: &[u8]) -> Vec<u8> {
        let mut free = free.iter();
        self.pattern.iter().map(|&tile| if tile == ANY { free.next().copied().unwrap_or(0) } else { tile }).collect()
    }
}

/// The goals that have a name. The first is the default.
pub(super) const NAMED_GOALS: [&str; 3] = ["blank-last", "blank-first", "spiral"];

/// The board of one of the [`NAMED_GOALS`].
pub(super) fn named_goal(frame: &Frame, name: &str) -> Option<Vec<u8>> {
    let cells = frame.cells();
    let counting_from_one = |place: usize| ((place + 1) % cells) as u8;
    match name {
        "blank-last" => Some((0..cells).map(counting_from_one).collect()),
        "blank-first" => Some((0..cells).map(|cell| cell as u8).collect()),
        "spiral" => {
            let mut tiles = vec![0; cells];
            for (place, &cell) in frame.rings.iter().flatten().enumerate() {
                tiles[cell] = counting_from_one(place);
            }
            Some(tiles)
        }
        _ => None,
    }
}
