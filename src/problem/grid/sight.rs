//! Straight lines across a map. The cell `x y` is the square from there to `x + 1` and `y + 1`.

use super::{Cell, Grid};

/// A line that comes this near to an obstacle, along either axis, counts as touching it.
const CLEARANCE: f64 = 0.01;

impl Cell {
    /// Its middle.
    pub fn centre(self) -> [f64; 2] {
        [self.x, self.y].map(|place| f64::from(place) + 0.5)
    }
}

impl Grid {
    /// The cell that holds `point`, if it is open.
    pub(crate) fn cell_at(&self, [x, y]: [f64; 2]) -> Option<Cell> {
        self.map.cell(x as usize, y as usize).ok()
    }

    /// The cells that a line touches and that cannot be reached from `home`, up to `enough` of them.
    pub(crate) fn obstacles(&self, home: Cell, from: [f64; 2], to: [f64; 2], enough: u32) -> u32 {
        // Along the axis with fewer cells, since each costs a few multiplications.
        let along = usize::from((to[1] - from[1]).abs() < (to[0] - from[0]).abs());
        let [from, to] = if from[along] <= to[along] { [from, to] } else { [to, from] };
        let (across, region, sides) = (1 - along, self.map.region_number(home), [self.map.width, self.map.height]);
        let slope = (to[across] - from[across]) / (to[along] - from[along]);
        // Everything is moved on by 1, so that a cast rounds down.
        let cells = |low: f64, high: f64| (low + (1.0 - CLEARANCE)) as usize..(high + (1.0 + CLEARANCE)) as usize + 1;
        let mut found = 0;
        for strip in cells(from[along], to[along]) {
            let (enters, leaves) = (strip as f64 - 1.0 - CLEARANCE - from[along], strip as f64 + CLEARANCE - to[along]);
            let first = if enters > 0.0 { from[across] + slope * enters } else { from[across] };
            let last = if leaves < 0.0 { to[across] + slope * leaves } else { to[across] };
            for place in cells(first.min(last), first.max(last)) {
                let [x, y] =
                    if along == 0 { [strip, place] } else { [place, strip] }.map(|place| place.wrapping_sub(1));
                let is_open =
                    x < sides[0] && y < sides[1] && self.map.region_number(Cell { x: x as u16, y: y as u16 }) == region;
                found += u32::from(!is_open);
                if found == enough {
                    return found;
                }
            }
        }
        found
    }
}
