//! A level's walls and targets, with the tables that follow from them.

use std::sync::OnceLock;

/// The distance of a cell from which no pushes lead to the target.
pub(super) const NEVER: u16 = u16::MAX;

/// The walls and targets. A ring of wall is added round them, so every open cell has eight neighbours.
#[derive(Debug)]
pub struct Level {
    pub(super) width: usize,
    /// By cell, row by row.
    pub(super) is_wall: Vec<bool>,
    /// In order.
    pub(super) targets: Vec<u16>,
    /// By cell: the pushes that take a lone box to the nearest target. A dead square has [`NEVER`].
    pub(super) nearest: Vec<u16>,
    /// The same for each target, by cell and then by target.
    to_each: OnceLock<Vec<u16>>,
}

impl PartialEq for Level {
    fn eq(&self, other: &Self) -> bool {
        (self.width, &self.targets, &self.is_wall) == (other.width, &other.targets, &other.is_wall)
    }
}

impl Eq for Level {}

impl Level {
    pub(super) fn new(width: usize, is_wall: Vec<bool>, targets: Vec<u16>) -> Self {
        let mut level = Self { width, is_wall, targets, nearest: Vec::new(), to_each: OnceLock::new() };
        level.nearest = level.pushes_to(&level.targets);
        level
    }

    /// What a step left, up, right and down adds to a cell.
    #[inline(always)]
    pub(super) fn steps(&self) -> [isize; 4] {
        [-1, -(self.width as isize), 1, self.width as isize]
    }

    #[inline(always)]
    pub(super) fn is_target(&self, cell: usize) -> bool {
        self.nearest[cell] == 0
    }

    /// The pushes from `cell` to each target.
    #[inline(always)]
    pub(super) fn pushes_from(&self, cell: usize) -> &[u16] {
        let table = self.to_each.get_or_init(|| {
            let by_target: Vec<_> = self.targets.chunks(1).map(|target| self.pushes_to(target)).collect();
            (0..self.is_wall.len()).flat_map(|cell| by_target.iter().map(move |pushes| pushes[cell])).collect()
        });
        &table[cell * self.targets.len()..][..self.targets.len()]
    }

    /// Breadth-first, by pulling a box away from `targets`.
    fn pushes_to(&self, targets: &[u16]) -> Vec<u16> {
        let (mut pushes, mut queue, mut next) = (vec![NEVER; self.is_wall.len()], targets.to_vec(), 0);
        targets.iter().for_each(|&target| pushes[usize::from(target)] = 0);
        while let Some(cell) = queue.get(next).map(|&cell| usize::from(cell)) {
            next += 1;
            for step in self.steps() {
                let from = cell.wrapping_add_signed(step);
                if !self.is_wall[from] && !self.is_wall[from.wrapping_add_signed(step)] && pushes[from] == NEVER {
                    pushes[from] = pushes[cell] + 1;
                    queue.push(from as u16);
                }
            }
        }
        pushes
    }
}
