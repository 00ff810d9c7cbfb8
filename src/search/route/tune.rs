//! A route as the objective of an optimiser, a stretch at a time.

use std::ops::Range;

use ndarray::Array2;

use super::{MOST_ROUNDS, Route, Vertex, length};
use crate::Result;
use crate::optimise::{Objective, Tuning};
use crate::random::Streams;

/// The vertices that move together.
const STRETCH: usize = 2;
/// The side of the square in which each may move, in cells.
const ROOM: f64 = 32.0;
/// An optimiser's first step, as a share of that.
pub(super) const STEP: f64 = 0.04;
/// What each obstacle that a line touches adds to its length.
const TOLL: f64 = 0.5;

/// Some vertices that may move, between two that stay.
struct Stretch<'r> {
    route: &'r Route<'r>,
    home: &'r [Vertex],
    /// The shortest form so far that touches nothing. An optimiser's own best need not be clear.
    best: Vec<Vertex>,
    tried: u64,
    steps: u64,
}

impl Route<'_> {
    pub(super) fn tune(&mut self, tuning: &dyn Tuning, steps: u64) -> Result<()> {
        let stream = &mut Streams::new(0, "").stream("route", 0);
        for _ in 0..MOST_ROUNDS {
            let (before, moving) = (length(&self.vertices), STRETCH.min(self.vertices.len().saturating_sub(2)));
            for first in (0..self.vertices.len() - moving - 1).filter(|_| moving > 0) {
                let home = &self.vertices[first..first + moving + 2];
                let mut stretch = Stretch { route: self, home, best: home.to_vec(), tried: 0, steps };
                let mut tuner = tuning.begin(vec![0.5; 2 * moving])?;
                while stretch.tried < steps {
                    tuner.step(&mut stretch, stream)?;
                }
                let best = stretch.best;
                self.vertices[first..first + best.len()].copy_from_slice(&best);
            }
            if !self.end_round(before) {
                break;
            }
        }
        Ok(())
    }
}

impl Stretch<'_> {
    fn merit(&mut self, point: &[f64]) -> f64 {
        let mut vertices = self.home.to_vec();
        vertices[1..].as_flattened_mut().iter_mut().zip(point).for_each(|(place, unit)| *place += ROOM * (unit - 0.5));
        let Route { grid, start, .. } = self.route;
        let touched: u32 = vertices.windows(2).map(|leg| grid.obstacles(*start, leg[0], leg[1], u32::MAX)).sum();
        let cost = length(&vertices) + TOLL * f64::from(touched);
        if touched == 0 && cost < length(&self.best) {
            self.best = vertices;
        }
        self.tried += 1;
        // A short cut through a wall must not pay.
        -if touched > 0 { cost.max(length(self.home) + TOLL) } else { cost }
    }
}

impl Objective for Stretch<'_> {
    fn fresh(&mut self, _: usize) -> Range<u64> {
        0..1
    }

    fn compare(&mut self, points: &[Vec<f64>], _: Range<u64>) -> Result<Array2<f64>> {
        Ok(Array2::from_shape_fn((points.len(), 1), |(row, _)| self.merit(&points[row])))
    }

    fn progress(&self) -> f64 {
        self.tried as f64 / self.steps as f64
    }

    fn trials_left(&self) -> f64 {
        self.steps.saturating_sub(self.tried) as f64
    }
}
