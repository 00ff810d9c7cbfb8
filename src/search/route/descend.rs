//! Gradient descent on a route's vertices.

use super::{MOST_ROUNDS, Route, SLIGHT, distance, heading, length, moved};

impl Route<'_> {
    pub(super) fn descend(&mut self) {
        for _ in 0..MOST_ROUNDS {
            let before = length(&self.vertices);
            (1..self.vertices.len().saturating_sub(1)).for_each(|place| self.descend_at(place));
            if !self.end_round(before) {
                break;
            }
        }
    }

    fn descend_at(&mut self, place: usize) {
        let (before, after) = (self.vertices[place - 1], self.vertices[place + 1]);
        // Once one leg rests on an obstacle, only the gradient's part along that leg is of any use.
        for [back, on] in [[1.0, 1.0], [1.0, 0.0], [0.0, 1.0]] {
            let mut vertex = self.vertices[place];
            let way = moved(moved([0.0; 2], back, heading(vertex, before)), on, heading(vertex, after));
            let mut step = (back * distance(vertex, before) + on * distance(vertex, after)) / 2.0;
            while step > SLIGHT {
                let next = moved(vertex, step, way);
                let gain = length(&[before, vertex, after]) - length(&[before, next, after]);
                if gain > 0.0 && self.is_clear(next, next) && self.is_clear(before, next) && self.is_clear(next, after)
                {
                    vertex = next;
                }
                step /= 2.0;
            }
            self.vertices[place] = vertex;
        }
    }
}
