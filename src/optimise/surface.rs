//! A local response surface, after Coulom's CLOP.
//!
//! Quadratics are fitted to all trials so far, one after another. Each takes weight from the places
//! that it is confident are below average. New points are drawn in proportion to the weight, and the
//! answer is the weighted mean. So the region narrows only as fast as the noise allows.

use linfa_linalg::cholesky::SolveC;
use ndarray::{Array1, Array2, ArrayView1, Axis};
use rand::Rng;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::{Objective, Tuner, Tuning, reflected};
use crate::Result;
use crate::error::require;
use crate::random::Stream;

/// The points that share an instance.
const BATCH: usize = 8;
/// With more parameters than this, the quadratics leave out products of two.
const MOST_INTERACTING: usize = 6;
const MOST_QUADRATICS: usize = 30;

/// The settings of `surface`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Surface {
    /// CLOP's H: the standard errors by which a place must fall short to lose most of its weight.
    pub caution: f64,
}

impl Default for Surface {
    fn default() -> Self {
        Self { caution: 3.0 }
    }
}

impl Tuning for Surface {
    fn begin(&self, start: Vec<f64>) -> Result<Box<dyn Tuner>> {
        require(self.caution > 0.0 && self.caution <= 1000.0, "caution", "must be above 0, and at most 1,000")?;
        let spread = vec![0.3; start.len()];
        Ok(Box::new(Surveyor {
            caution: self.caution,
            trials: Vec::new(),
            fitted_at: 0,
            quadratics: Vec::new(),
            walker: start.clone(),
            centre: start,
            spread,
        }))
    }
}

#[derive(Serialize, Deserialize)]
struct Surveyor {
    caution: f64,
    trials: Vec<(Vec<f64>, f64)>,
    fitted_at: usize,
    /// The least of these, and of 0, is the logarithm of a point's weight.
    quadratics: Vec<Array1<f64>>,
    walker: Vec<f64>,
    centre: Vec<f64>,
    spread: Vec<f64>,
}

/// 1, each coordinate from the middle, and their products.
fn terms(point: &[f64]) -> Array1<f64> {
    let mut terms = Vec::with_capacity(32.max(2 * point.len() + 1));
    terms.push(1.0);
    for (axis, unit) in point.iter().enumerate() {
        let first = if point.len() <= MOST_INTERACTING { 0 } else { axis };
        terms.push(unit - 0.5);
        terms.extend(point[first..=axis].iter().map(|other| (unit - 0.5) * (other - 0.5)));
    }
    terms.into()
}

impl Surveyor {
    fn log_weight(&self, point: &[f64]) -> f64 {
        if self.quadratics.is_empty() {
            return 0.0;
        }
        let terms = terms(point);
        self.quadratics.iter().map(|quadratic| quadratic.dot(&terms)).fold(0.0, f64::min)
    }

    /// A few steps of a Metropolis walk over the weight.
    fn draw(&mut self, stream: &mut Stream) -> Vec<f64> {
        let (mut here, dimensions) = (self.log_weight(&self.walker), self.walker.len() as f64);
        for _ in 0..3 {
            let jump = |(unit, spread): (&f64, &f64)| {
                reflected(unit + 2.0 * spread / dimensions.sqrt() * stream.sample::<f64, _>(StandardNormal))
            };
            let next: Vec<f64> = self.walker.iter().zip(&self.spread).map(jump).collect();
            let there = self.log_weight(&next);
            if stream.random::<f64>().ln() < there - here {
                (self.walker, here) = (next, there);
            }
        }
        self.walker.clone()
    }

    fn refit(&mut self) {
        let known = || self.trials.iter().map(|trial| trial.1).filter(|merit| !merit.is_nan());
        let (Some(worst), Some(best)) = (known().reduce(f64::min), known().reduce(f64::max)) else { return };
        // A failed trial counts as somewhat worse than any other.
        let failed = worst - (best - worst).max(1e-9) / 2.0;
        let merits: Array1<f64> =
            self.trials.iter().map(|trial| if trial.1.is_nan() { failed } else { trial.1 }).collect();
        let mut design = Array2::zeros((merits.len(), terms(&self.centre).len()));
        design.rows_mut().into_iter().zip(&self.trials).for_each(|(mut row, trial)| row.assign(&terms(&trial.0)));

        let mut weights = Array1::<f64>::ones(merits.len());
        self.quadratics.clear();
        while let Some(quadratic) = self.next_quadratic(&design, merits.view(), &weights) {
            let narrower = ndarray::Zip::from(&weights)
                .and(&design.dot(&quadratic))
                .map_collect(|weight, log| weight.min(log.exp()));
            if narrower.sum() > 0.9 * weights.sum()
                || narrower.sum() < design.ncols() as f64
                || self.quadratics.len() == MOST_QUADRATICS
            {
                break;
            }
            self.quadratics.push(quadratic);
            weights = narrower;
        }
        for axis in (0..self.centre.len()).filter(|_| !self.quadratics.is_empty()) {
            let units: Array1<f64> = self.trials.iter().map(|trial| trial.0[axis]).collect();
            self.centre[axis] = units.dot(&weights) / weights.sum();
            self.spread[axis] = ((units - self.centre[axis]).pow2().dot(&weights) / weights.sum()).sqrt().max(1e-6);
        }
    }

    /// The weighted fit, less the weighted mean, in units of `caution` standard errors.
    fn next_quadratic(
        &self,
        design: &Array2<f64>,
        merits: ArrayView1<f64>,
        weights: &Array1<f64>,
    ) -> Option<Array1<f64>> {
        let total = weights.sum();
        let deviations = &merits - merits.dot(weights) / total;
        let error = (deviations.pow2().dot(weights)).sqrt() / total;
        let rows: Vec<usize> = (0..weights.len()).filter(|&row| weights[row] > 0.03).collect();
        let mut scaled = Vec::with_capacity(rows.len() * design.ncols());
        let mut moments = Array1::zeros(design.ncols());
        for &row in &rows {
            let (terms, root) = (design.row(row).to_slice()?, weights[row].sqrt());
            scaled.extend(terms.iter().map(|term| term * root));
            moments.scaled_add(weights[row] * deviations[row], &design.row(row));
        }
        let scaled = Array2::from_shape_vec((rows.len(), design.ncols()), scaled).ok()?;
        let mut normal = scaled.t().dot(&scaled) + Array2::<f64>::eye(design.ncols()) * 1e-5;
        let moments = moments.insert_axis(Axis(1));
        let quadratic = normal.solvec(&moments).ok()?.remove_axis(Axis(1)) / (self.caution * error);
        quadratic.iter().all(|term| term.is_finite()).then_some(quadratic)
    }
}

impl Tuner for Surveyor {
    fn step(&mut self, objective: &mut dyn Objective, stream: &mut Stream) -> Result<()> {
        let points: Vec<Vec<f64>> = (0..BATCH).map(|_| self.draw(stream)).collect();
        let instances = objective.fresh(1);
        let merits = objective.compare(&points, instances)?;
        self.trials.extend(points.into_iter().zip(merits));
        // Refitting each time that the trials have grown by three quarters costs a constant for each of them.
        let is_last = objective.trials_left() < (3 * BATCH) as f64 && 20 * self.trials.len() > 21 * self.fitted_at;
        if self.trials.len() >= 2 * terms(&self.centre).len()
            && (4 * self.trials.len() >= 7 * self.fitted_at || is_last)
        {
            self.fitted_at = self.trials.len();
            self.refit();
        }
        Ok(())
    }

    fn best(&self) -> Vec<f64> {
        self.centre.clone()
    }
}
