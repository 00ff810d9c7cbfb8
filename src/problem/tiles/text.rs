//! Boards as people write them.

use super::frame::Frame;
use super::goal::ANY;
use crate::error::excerpt;
use crate::problem::instances::{number, words};

/// Reads a board's tiles, row by row.
pub(super) fn parse_tiles<'t>(frame: &Frame, words: impl Iterator<Item = &'t str>) -> Result<Vec<u8>, String> {
    check_tiles(frame, words.map(|word| tile_number(word).map(Some)).collect::<Result<_, _>>()?)
}

/// Reads a goal, in which a cell may take any tile.
pub(super) fn parse_pattern(frame: &Frame, text: &str) -> Result<Vec<u8>, String> {
    let is_any = |word| ["*", "?", "x", "X", "_", ".", "-"].contains(&word);
    check_tiles(
        frame,
        words(text).map(|word| (!is_any(word)).then(|| tile_number(word)).transpose()).collect::<Result<_, _>>()?,
    )
}

fn tile_number(word: &str) -> Result<usize, String> {
    number(word).ok_or_else(|| format!("`{}` is not a tile's number", excerpt(word)))
}

fn check_tiles(frame: &Frame, numbers: Vec<Option<usize>>) -> Result<Vec<u8>, String> {
    let (rows, columns, cells) = (frame.rows, frame.columns, frame.cells());
    if numbers.len() != cells {
        let found = numbers.len();
        return Err(format!("a {rows}x{columns} board has {cells} numbers, but this has {found}"));
    }
    let mut seen = vec![false; cells];
    for &tile in numbers.iter().flatten() {
        if tile >= cells {
            let last = cells - 1;
            return Err(format!("there is no tile {tile}: tiles are 1 to {last}, and the blank is 0"));
        }
        if std::mem::replace(&mut seen[tile], true) {
            let missing = (0..cells).find(|&tile| !numbers.contains(&Some(tile))).unwrap_or_default();
            return Err(format!("tile {tile} is repeated, and {missing} is missing"));
        }
    }
    Ok(numbers.into_iter().map(|tile| tile.map_or(ANY, |tile| tile as u8)).collect())
}

/// Reads the size in a name such as `tiles:4x4`.
pub(super) fn parse_size(size: &str) -> Result<(usize, usize), String> {
    size.split_once(['x', '×'])
        .and_then(|(rows, columns)| Some((rows.trim().parse().ok()?, columns.trim().parse().ok()?)))
        .ok_or_else(|| "give the board's rows and columns, as in `tiles:4x4`".to_owned())
}
