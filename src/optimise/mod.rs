//! Optimisers of a point in the unit cube. They know nothing of search.

mod cma_es;
pub(crate) mod descent;
mod hill_climb;
mod race;
mod random;
pub(crate) mod regression;
mod solvers;
mod spsa;
mod surface;
mod trial;

use std::ops::Range;

use ndarray::Array2;
use rand::Rng;
use rand_distr::StandardNormal;

pub use cma_es::CmaEs;
pub use hill_climb::HillClimb;
pub use race::Race;
pub use random::RandomSearch;
use serde::{Deserialize, Serialize};
pub use solvers::{Anneal, NelderMead};
pub use spsa::Spsa;
pub use surface::Surface;

use crate::Result;
use crate::random::Stream;
use crate::saving::Resumable;

/// A noisy figure of merit, to be made as great as possible.
pub trait Objective {
    /// The numbers of up to `count` instances that have not been used yet.
    fn fresh(&mut self, count: usize) -> Range<u64>;

    /// Tries each point on each instance, and gives a row for each point. A failed trial is NaN.
    fn compare(&mut self, points: &[Vec<f64>], instances: Range<u64>) -> Result<Array2<f64>>;

    /// The share of the budget that is spent, from 0 to 1.
    fn progress(&self) -> f64;

    /// For each axis, the least move from `point` that changes anything, as for a whole number.
    fn grains(&self, point: &[f64]) -> Vec<f64> {
        vec![0.0; point.len()]
    }

    /// Roughly how many more trials the budget will pay for.
    fn trials_left(&self) -> f64;
}

/// An optimiser in the midst of its work. Whoever owns the budget calls it step by step.
pub trait Tuner: Send + Resumable {
    /// Runs some trials and learns from them.
    fn step(&mut self, objective: &mut dyn Objective, stream: &mut Stream) -> Result<()>;

    /// The point that the tuner would choose if it had to stop now.
    fn best(&self) -> Vec<f64>;
}

/// A tuner's settings.
pub trait Tuning {
    /// Checks the settings, and makes a tuner that begins at `start`.
    fn begin(&self, start: Vec<f64>) -> Result<Box<dyn Tuner>>;
}

/// A draw from the standard normal distribution in each of `dimensions`.
fn normal_vector(dimensions: usize, stream: &mut Stream) -> Vec<f64> {
    stream.sample_iter(StandardNormal).take(dimensions).collect()
}

/// `from + length × direction`, reflected at the walls of the cube.
fn moved(from: &[f64], length: f64, direction: &[f64]) -> Vec<f64> {
    from.iter().zip(direction).map(|(from, direction)| reflected(from + length * direction)).collect()
}

fn reflected(coordinate: f64) -> f64 {
    if (0.0..=1.0).contains(&coordinate) { coordinate } else { 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs() }
}

/// A mean of points that leans toward the later ones.
#[derive(Serialize, Deserialize)]
struct RecentMean {
    point: Vec<f64>,
    count: f64,
}

impl RecentMean {
    fn new(point: Vec<f64>) -> Self {
        Self { point, count: 0.0 }
    }

    fn add(&mut self, newest: &[f64]) {
        self.count += 1.0;
        let share = (4.0 / self.count).min(1.0);
        self.point.iter_mut().zip(newest).for_each(|(mean, newest)| *mean += share * (newest - *mean));
    }
}
