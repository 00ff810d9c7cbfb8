//! Positions that can be solved, made by pulling boxes away from their targets.

use std::sync::Arc;

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::level::Level;
use super::matching::least_pushes;
use super::position::{CLOSED, Position};
use crate::random::Stream;

/// A generated level is Boxoban's size: 10 by 10 with its outer wall, and 4 boxes.
const INNER_SIDE: usize = 8;
const BOXES: usize = 4;

/// Every box on a target, and the player anywhere else.
pub(super) fn solved(level: &Arc<Level>, stream: &mut Stream) -> Position {
    let free = || level.inside.iter().map(|&cell| usize::from(cell)).filter(|&cell| !level.is_target(cell));
    let beside: Vec<usize> = free()
        .filter(|cell| level.steps().iter().any(|&step| level.is_target(cell.wrapping_add_signed(step))))
        .collect();
    let player = beside.choose(stream).copied().or_else(|| free().next());
    Position::new(Arc::clone(level), player.unwrap_or(level.inside[0].into()), &level.targets)
}

/// Walks to a box and pulls it some way, in at most `steps` steps, which it then takes from `steps`.
fn pull(position: &Position, steps: &mut usize, stream: &mut Stream) -> Option<Position> {
    let (walks, _) = position.walks();
    let ways = position.boxes().iter().flat_map(|&cell| position.level.steps().map(|step| (usize::from(cell), step)));
    let is_free = |cell: usize| walks[cell] <= CLOSED;
    let pulls: Vec<_> = ways
        .filter(|&(cell, step)| {
            let grip = cell.wrapping_add_signed(step);
            walks[grip] < CLOSED && usize::from(walks[grip]) < *steps && is_free(grip.wrapping_add_signed(step))
        })
        .collect();
    let &(from, step) = pulls.choose(stream)?;
    let mut to = from.wrapping_add_signed(step);
    *steps -= usize::from(walks[to]) + 1;
    while *steps > 0 && is_free(to.wrapping_add_signed(2 * step)) && stream.random_bool(0.5) {
        (to, *steps) = (to.wrapping_add_signed(step), *steps - 1);
    }
    Some(position.moved(to.wrapping_add_signed(step), Some([from, to])))
}

/// The player, up to `steps` steps away.
fn stroll(position: &Position, steps: usize, stream: &mut Stream) -> Position {
    let (walks, reached) = position.walks();
    let near = &reached[..reached.partition_point(|&cell| usize::from(walks[usize::from(cell)]) <= steps)];
    position.moved(near.choose(stream).map_or(position.player(), |&cell| cell.into()), None)
}

pub(super) fn walk_back(level: &Arc<Level>, mut steps: usize, stream: &mut Stream) -> Position {
    let mut position = solved(level, stream);
    while let Some(pulled) = pull(&position, &mut steps, stream) {
        position = pulled;
    }
    stroll(&position, steps, stream)
}

/// A random room, and the position in it, of several that were pulled, that needs the most pushes.
pub(super) fn random_position(stream: &mut Stream) -> Position {
    loop {
        let level = Arc::new(random_level(stream));
        let mut positions = Vec::new();
        for _ in 0..4 {
            let first = solved(&level, stream);
            positions.extend(std::iter::successors(Some(first), |last| pull(last, &mut 1000, stream)).take(20));
        }
        positions.retain(|position| position.boxes().iter().all(|&cell| !level.is_target(cell.into())));
        if let Some(hardest) = positions.iter().max_by_key(|position| least_pushes(&level, position.boxes())) {
            return stroll(hardest, usize::MAX, stream);
        }
    }
}

/// Digs along a wandering line, with a pick that is one or two cells wide.
fn random_level(stream: &mut Stream) -> Level {
    let (width, inner) = (INNER_SIDE + 4, 2..INNER_SIDE + 2);
    let (mut is_wall, mut floor) = (vec![true; width * width], Vec::new());
    let mut place = [(); 2].map(|()| stream.random_range(inner.clone()));
    let (mut way, area) = (0, stream.random_range(26..42));
    while floor.len() < area {
        way = if stream.random_bool(0.35) { stream.random_range(0..4usize) } else { way };
        place[way % 2] = (place[way % 2] + way / 2 * 2 - 1).clamp(inner.start, inner.end - 1);
        let [right, below] = place.map(|from| (from + stream.random_range(0..2usize)).min(inner.end - 1));
        for cell in [place[1] * width + place[0], place[1] * width + right, below * width + place[0]] {
            floor.extend(std::mem::take(&mut is_wall[cell]).then_some(cell as u16));
        }
    }
    floor.shuffle(stream);
    floor[..BOXES].sort_unstable();
    Level::new(width, is_wall, floor[..BOXES].to_vec(), floor[BOXES])
}
