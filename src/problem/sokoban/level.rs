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
    /// The cells that the player could get to if there were no boxes.
    pub(super) inside: Vec<u16>,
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
    /// `player` is any cell that is inside the walls.
    pub(super) fn new(width: usize, is_wall: Vec<bool>, targets: Vec<u16>, player: u16) -> Self {
        let mut level =
            Self { width, is_wall, inside: Vec::new(), targets, nearest: Vec::new(), to_each: OnceLock::new() };
        level.inside = level.flood(&[player], 1).1;
        level.nearest = level.flood(&level.targets, 2).0;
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
            let by_target: Vec<_> = self.targets.chunks(1).map(|target| self.flood(target, 2).0).collect();
            (0..self.is_wall.len()).flat_map(|cell| by_target.iter().map(move |pushes| pushes[cell])).collect()
        });
        &table[cell * self.targets.len()..][..self.targets.len()]
    }

    /// The same walls with other targets.
    pub(super) fn with_targets(&self, targets: &[u16]) -> Self {
        Self::new(self.width, self.is_wall.clone(), targets.to_vec(), self.inside[0])
    }

    /// Breadth-first distances from `sources`, and the cells that have one. A step needs `room` open
    /// cells ahead: 1 to walk, and 2 to pull a box.
    fn flood(&self, sources: &[u16], room: isize) -> (Vec<u16>, Vec<u16>) {
        let (mut distances, mut queue, mut next) = (vec![NEVER; self.is_wall.len()], sources.to_vec(), 0);
        sources.iter().for_each(|&source| distances[usize::from(source)] = 0);
        while let Some(cell) = queue.get(next).map(|&cell| usize::from(cell)) {
            next += 1;
            for step in self.steps() {
                let ahead = cell.wrapping_add_signed(step);
                if !self.is_wall[ahead]
                    && !self.is_wall[cell.wrapping_add_signed(room * step)]
                    && distances[ahead] == NEVER
                {
                    distances[ahead] = distances[cell] + 1;
                    queue.push(ahead as u16);
                }
            }
        }
        (distances, queue)
    }
}
