//! A goal board, with the tables that make features against it quick to measure.

use super::board::Board;
use super::frame::Frame;

/// The board to reach.
#[derive(Debug)]
pub struct Goal<const CELLS: usize, const WORDS: usize> {
    pub(super) board: Board<CELLS, WORDS>,
    pub(super) half: bool,
    /// By tile: its cell.
    pub(super) home: [u8; CELLS],
    /// By cell and tile: the tile's distance from home. The blank's is 0.
    pub(super) distance: [[u8; CELLS]; CELLS],
    /// By cell and tile: the address of the tile's home. The blank's shares no line with the cell.
    pub(super) home_address: [[u8; CELLS]; CELLS],
    /// By tile: the next one clockwise on its ring, or 0 if it is alone there.
    pub(super) successor: [u8; CELLS],
}

impl<const CELLS: usize, const WORDS: usize> Goal<CELLS, WORDS> {
    pub(super) fn new(frame: &Frame, tiles: &[u8]) -> Self {
        let mut goal = Self {
            board: Board::pack(tiles.iter().copied()),
            half: frame.half(tiles),
            home: [0; CELLS],
            distance: [[0; CELLS]; CELLS],
            home_address: std::array::from_fn(|cell| [!frame.address(cell); CELLS]),
            successor: [0; CELLS],
        };
        for (home, &tile) in tiles.iter().enumerate() {
            goal.home[usize::from(tile)] = home as u8;
        }
        for (home, &tile) in tiles.iter().enumerate().filter(|&(_, &tile)| tile != 0) {
            for cell in 0..frame.cells() {
                goal.distance[cell][usize::from(tile)] = frame.distance(cell, home);
                goal.home_address[cell][usize::from(tile)] = frame.address(home);
            }
        }
        for ring in frame.rings.iter().filter(|ring| ring.len() > 1) {
            let order: Vec<u8> = ring.iter().map(|&cell| tiles[cell]).filter(|&t| t != 0).collect();
            for (&tile, &next) in order.iter().zip(order.iter().cycle().skip(1)) {
                goal.successor[usize::from(tile)] = next;
            }
        }
        goal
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
