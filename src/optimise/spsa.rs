//! Simultaneous perturbation: two opposite points on the same instances give a slope in every parameter.

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::trial::{FAILED, check_starts, check_step, mean_merit};
use super::{Objective, RecentMean, Tuner, Tuning};
use crate::Result;
use crate::error::require;
use crate::random::Stream;

/// The settings of `spsa`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Spsa {
    /// The perturbation, as a share of each range.
    pub step: f64,
    /// How far the point moves, as a multiple of the usual amount.
    pub rate: f64,
    /// The instances for each pair of points.
    pub starts: usize,
}

impl Default for Spsa {
    fn default() -> Self {
        Self { step: 0.06, rate: 1.0, starts: 1 }
    }
}

impl Tuning for Spsa {
    fn begin(&self, start: Vec<f64>) -> Result<Box<dyn Tuner>> {
        check_step(self.step).and(check_starts(Some(self.starts)))?;
        require(self.rate > 0.0 && self.rate <= 100.0, "rate", "must be above 0, and at most 100")?;
        Ok(self.begin_scaled(vec![1.0; start.len()], start))
    }
}

impl Spsa {
    /// A tuner whose perturbation along each axis is multiplied by its `scales`.
    pub(crate) fn begin_scaled(&self, scales: Vec<f64>, start: Vec<f64>) -> Box<dyn Tuner> {
        Box::new(Perturber {
            settings: self.clone(),
            scales,
            mean: RecentMean::new(start.clone()),
            point: start,
            mean_square: 0.0,
            steps: 0.0,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Perturber {
    settings: Spsa,
    scales: Vec<f64>,
    point: Vec<f64>,
    mean: RecentMean,
    /// Of recent differences. Dividing by its root makes the merit's units not matter.
    mean_square: f64,
    steps: f64,
}

impl Tuner for Perturber {
    fn step(&mut self, objective: &mut dyn Objective, stream: &mut Stream) -> Result<()> {
        let progress = objective.progress();
        // A long run can afford finer perturbations, which are less biased.
        let size = self.settings.step * (self.steps / 800.0).max(1.0).powf(-0.2);
        let sizes =
            self.scales.iter().zip(objective.grains(&self.point)).map(|(scale, grain)| (scale * size).max(0.7 * grain));
        let signs: Vec<f64> = sizes.map(|size| if stream.random() { size } else { -size }).collect();
        let along = |length: f64| {
            self.point.iter().zip(&signs).map(|(unit, sign)| (unit + length * sign).clamp(0.0, 1.0)).collect::<Vec<_>>()
        };
        let instances = objective.fresh(self.settings.starts);
        let merits = objective.compare(&[along(1.0), along(-1.0)], instances)?;
        let [ahead, behind] = [0, 1].map(|row| mean_merit(merits.row(row)));
        self.steps += 1.0;
        // The longer the run, the smaller each move, so that the noise averages out.
        let all_steps = self.steps + objective.trials_left() / (2 * self.settings.starts) as f64;
        let gain = (self.settings.rate * 4.0 / all_steps.sqrt()).min(1.0) * (1.0 - 0.3 * progress);
        let length = match [ahead, behind].map(|merit| merit == FAILED) {
            // Lost among failures, it takes a long random step.
            [true, true] => 3.0,
            [false, false] if ahead == behind => 0.0,
            [false, false] => {
                let share = if self.mean_square == 0.0 { 1.0 } else { self.steps.recip().max(0.02) };
                self.mean_square += share * ((ahead - behind).powi(2) - self.mean_square);
                gain * ((ahead - behind) / self.mean_square.sqrt()).clamp(-3.0, 3.0)
            }
            _ => gain * (ahead - behind).signum(),
        };
        self.point = along(length);
        self.mean.add(&self.point);
        Ok(())
    }

    fn best(&self) -> Vec<f64> {
        self.mean.point.clone()
    }
}
