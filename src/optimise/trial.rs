//! What tuners share: how many instances a point deserves, and its mean merit on them.

use std::ops::Range;

use ndarray::ArrayView1;

use super::{Objective, reflected};
use crate::error::require;
use crate::{Error, Result};

/// Worse than any merit, and still safe to do arithmetic on.
pub(super) const FAILED: f64 = -1e150;

/// The mean of `merits`. A point that failed even once is worse than any that did not.
pub(super) fn mean_merit(merits: ArrayView1<f64>) -> f64 {
    merits.mean().filter(|mean| mean.is_finite()).unwrap_or(FAILED)
}

/// The mean merit of any point, reflected into the cube.
pub(super) fn try_point(objective: &mut dyn Objective, point: &[f64], instances: Range<u64>) -> Result<f64> {
    Ok(mean_merit(objective.compare(&[point.iter().copied().map(reflected).collect()], instances)?.row(0)))
}

/// For another crate's solver, which cannot carry our errors: the first waits in `error`, and no
/// trial runs after it.
pub(super) fn unless_stopped(error: &mut Option<Error>, trial: impl FnOnce() -> Result<f64>) -> Option<f64> {
    error.is_none().then(trial)?.map_err(|cause| *error = Some(cause)).ok()
}

/// A random step's size along each axis, which is less the more axes there are.
pub(super) fn per_axis(step: f64, dimensions: usize) -> f64 {
    step / (dimensions as f64).powf(0.25)
}

/// The instances for each point, if the budget is to pay for about `points` of them.
pub(super) fn starts_for(points: usize, objective: &dyn Objective) -> usize {
    (objective.trials_left() / points as f64).clamp(1.0, 2000.0) as usize
}

pub(super) fn check_starts(starts: Option<usize>) -> Result<()> {
    require(starts.is_none_or(|starts| (1..=100_000).contains(&starts)), "starts", "must be from 1 to 100,000")
}

pub(super) fn check_step(step: f64) -> Result<()> {
    require(step > 0.0 && step <= 1.0, "step", "must be above 0, and at most 1")
}

/// The mean of `leads`, in standard errors.
pub(super) fn standard_errors(leads: ArrayView1<f64>) -> f64 {
    leads.sum() / leads.std(1.0) / (leads.len() as f64).sqrt()
}
