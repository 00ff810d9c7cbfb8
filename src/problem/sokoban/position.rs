//! Where the player and the boxes are, and how they move.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use super::level::{Level, NEVER};

/// In a table of walking distances: an open cell that the player cannot get to, a box, and a wall.
pub(super) const CLOSED: u16 = u16::MAX - 2;
pub(super) const BOX: u16 = u16::MAX - 1;
pub(super) const WALL: u16 = u16::MAX;

/// A step left, up, right or down, which may push a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub(super) way: u8,
    pub(super) pushes: bool,
}

/// The player and the boxes in a level.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// The player's cell, and then the boxes' in order.
    cells: SmallVec<[u16; 12]>,
    pub(super) level: Arc<Level>,
}

impl Hash for Position {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(bytemuck::cast_slice(&self.cells));
    }
}

impl Position {
    pub(super) fn new(level: Arc<Level>, player: usize, boxes: &[u16]) -> Self {
        let mut cells = SmallVec::from_slice(boxes);
        cells.sort_unstable();
        cells.insert(0, player as u16);
        Self { cells, level }
    }

    #[inline(always)]
    pub(super) fn player(&self) -> usize {
        self.cells[0].into()
    }

    #[inline(always)]
    pub(super) fn boxes(&self) -> &[u16] {
        &self.cells[1..]
    }

    #[inline(always)]
    pub(super) fn has_box(&self, cell: usize) -> bool {
        self.boxes().contains(&(cell as u16))
    }

    pub(super) fn owned_bytes(&self) -> usize {
        if self.cells.spilled() { 2 * self.cells.len() + 16 } else { 0 }
    }

    /// The position with the player in another cell, and perhaps a box moved from one cell to another.
    #[inline(always)]
    pub(super) fn moved(&self, player: usize, shifted: Option<[usize; 2]>) -> Self {
        let mut cells = SmallVec::from_slice(&self.cells);
        cells[0] = player as u16;
        if let Some([from, to]) = shifted {
            cells[1..].iter_mut().filter(|cell| usize::from(**cell) == from).for_each(|cell| *cell = to as u16);
            cells[1..].sort_unstable();
        }
        Self { cells, level: Arc::clone(&self.level) }
    }

    /// Calls `visit` with each step, but for pushes after which `goal` plainly cannot be met.
    #[inline(always)]
    pub(super) fn steps(&self, goal: &Level, mut visit: impl FnMut(Step, Self)) {
        for (way, step) in (0..).zip(goal.steps()) {
            let next = self.player().wrapping_add_signed(step);
            let beyond = next.wrapping_add_signed(step);
            if !self.has_box(next) {
                if !goal.is_wall[next] {
                    visit(Step { way, pushes: false }, self.moved(next, None));
                }
            } else if goal.nearest[beyond] != NEVER && !self.has_box(beyond) {
                let pushed = self.moved(next, Some([next, beyond]));
                if !pushed.is_jammed_at(beyond, goal) {
                    visit(Step { way, pushes: true }, pushed);
                }
            }
        }
    }

    /// Whether the box in `cell` is in a square of four boxes and walls, with a box off its target.
    pub(super) fn is_jammed_at(&self, cell: usize, goal: &Level) -> bool {
        [cell, cell - 1, cell - goal.width, cell - goal.width - 1].into_iter().any(|corner| {
            let square = [corner, corner + 1, corner + goal.width, corner + goal.width + 1];
            square.iter().all(|&cell| goal.is_wall[cell] || self.has_box(cell))
                && square.iter().any(|&cell| !goal.is_wall[cell] && !goal.is_target(cell))
        })
    }

    /// By cell: the steps that take the player there without pushing, or else why there are none.
    /// Then the cells that the player can get to, the nearest first.
    pub(super) fn walks(&self) -> (SmallVec<[u16; 256]>, SmallVec<[u16; 128]>) {
        let mut table: SmallVec<[u16; 256]> = SmallVec::from_elem(CLOSED, self.level.is_wall.len());
        let (distances, steps) = (&mut table[..], self.level.steps());
        distances
            .iter_mut()
            .zip(&self.level.is_wall)
            .for_each(|(distance, &is_wall)| *distance += (WALL - CLOSED) * u16::from(is_wall));
        self.boxes().iter().for_each(|&cell| distances[usize::from(cell)] = BOX);
        distances[self.player()] = 0;
        let (mut queue, mut next) = (SmallVec::from_slice(&self.cells[..1]), 0);
        while let Some(cell) = queue.get(next).map(|&cell| usize::from(cell)) {
            next += 1;
            for neighbour in steps.map(|step| cell.wrapping_add_signed(step)) {
                if distances[neighbour] == CLOSED {
                    distances[neighbour] = distances[cell] + 1;
                    queue.push(neighbour as u16);
                }
            }
        }
        (table, queue)
    }
}
