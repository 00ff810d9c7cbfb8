//! Finer sections for a coarse route. A section may find a better way round an obstacle, which no small move can.

use super::{Route, SLIGHT, length};
use crate::Result;
use crate::problem::Instance;
use crate::problem::grid::{Cell, Grid};
use crate::search::{Ending, SearchSettings, Searcher, states_along};

impl Route<'_> {
    /// The whole route is searched again, then its halves, and so on. Sections of one size overlap by half.
    pub(super) fn splice(&mut self) -> Result<()> {
        self.descend();
        let mut a_star = Searcher::new(self.grid, &SearchSettings::weighted(1.0))?;
        let mut legs = self.vertices.len() - 1;
        while legs >= 2 {
            let mut first = 0;
            loop {
                self.try_section(&mut a_star, first, legs)?;
                if first + legs + 1 >= self.vertices.len() {
                    break;
                }
                first += legs / 2;
            }
            legs = legs.min(self.vertices.len() - 1) / 2;
        }
        self.descend();
        Ok(())
    }

    fn try_section(&mut self, a_star: &mut Searcher<Grid>, first: usize, legs: usize) -> Result<()> {
        let (grid, last) = (self.grid, (first + legs).min(self.vertices.len() - 1));
        let ends = [self.vertices[first], self.vertices[last]];
        let [Some(start), Some(goal)] = ends.map(|end| grid.cell_at(end)) else { return Ok(()) };
        let instance = Instance { start, goal: goal.into() };
        let found = a_star.solve(&instance, &mut |cell: &Cell, goal: &Cell| cell.octile(*goal))?;
        let mut section = Route::along(grid, &states_along(grid, &instance, &found.moves).collect::<Vec<_>>());
        section.vertices = [&ends[..1], &section.vertices, &ends[1..]].concat();
        section.straighten();
        section.descend();
        if found.ending == Ending::Solved && length(&section.vertices) < length(&self.vertices[first..=last]) - SLIGHT {
            self.vertices.splice(first..=last, section.vertices);
        }
        Ok(())
    }
}
