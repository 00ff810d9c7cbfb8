//! Fits a formula of many parameters to a teacher's values, by Adam, using each sample once.

use std::ops::Range;

use rand::seq::SliceRandom;

use super::{Harvest, Reaper};
use crate::Result;
use crate::evaluator::{Evaluator, Formula, Units};
use crate::learn::{Adjustment, Learner, Meter};
use crate::optimise::regression::Moments;
use crate::random::Stream;
use crate::saving::resumable;

/// The groups of sibling moves in a batch.
const BATCH: usize = 48;
/// An error that all siblings share changes no choice, so it counts for only this much.
const SHARED_ERROR: f64 = 0.03;
/// An error counts up to this many points, so that a few wild positions do not rule the fit.
const LARGEST_ERROR: f64 = 0.05;
/// The fit waits for a step with this many samples, from which to judge the formula's units.
const ENOUGH_TO_SCALE: usize = 1000;
const DECAYS: [f64; 2] = [0.9, 0.998];

pub(super) struct Imitation {
    formula: Formula,
    reaper: Reaper,
    rate: f64,
    /// For each free parameter: its place in the unit cube, and the running means of its slope and that one's square.
    axes: Vec<[f64; 3]>,
    steps: i32,
}

resumable!(Imitation: formula, reaper, axes, steps; fixed: rate);

impl Imitation {
    pub fn new(formula: &Formula, reaper: Reaper, rate: f64) -> Self {
        let axes = formula.point().into_iter().map(|unit| [unit, 0.0, 0.0]).collect();
        Self { formula: formula.clone(), reaper, rate, axes, steps: 0 }
    }

    /// Gives the formula the spread and the mean of the teacher's values.
    fn rescale(&mut self, harvest: &Harvest) {
        let formula = self.formula.clone().in_units(Units::SAME);
        let mut machine = formula.machine();
        let values: Vec<f64> = (0..harvest.labels.len()).map(|row| machine.value(harvest.inputs.row(row))).collect();
        let Moments { means, variances, .. } = Moments::of(&values, &harvest.labels);
        let scale = (variances[1] / variances[0]).sqrt();
        let offset = means[1] - scale * means[0];
        // One that is near enough keeps its units, and so the meaning of its `significant`.
        if offset.is_finite() && scale > 0.0 && !(0.25..4.0).contains(&(scale / self.formula.units().scale)) {
            self.formula = formula.in_units(Units { scale, offset });
        }
    }

    /// Takes one step, and gives the sum of the errors among siblings.
    fn descend(&mut self, harvest: &Harvest, groups: &[Range<usize>], rate: f64) -> f64 {
        let (mut machine, mut error) = (self.formula.machine(), 0.0);
        for group in groups {
            let misses: Vec<f64> =
                group.clone().map(|row| machine.value(harvest.inputs.row(row)) - harvest.labels[row]).collect();
            let shared = misses.iter().sum::<f64>() / misses.len() as f64;
            let pull = |miss: &f64| (miss - shared).clamp(-LARGEST_ERROR, LARGEST_ERROR);
            let mean_pull = misses.iter().map(pull).sum::<f64>() / misses.len() as f64;
            for (row, miss) in group.clone().zip(&misses) {
                machine.add_gradient(harvest.inputs.row(row), pull(miss) - mean_pull + SHARED_ERROR * shared);
                error += (miss - shared).abs();
            }
        }
        let mut gradient = vec![0.0; self.formula.values().len()];
        machine.take_gradient(&mut gradient);
        self.steps = self.steps.saturating_add(1);
        let [first, second] = DECAYS.map(|decay| 1.0 - decay.powi(self.steps));
        for ((place, slot), [unit, mean, square]) in self.formula.space().free().zip(&mut self.axes) {
            let slope =
                Some(gradient[place] * slot.smooth_value_at(*unit).1).filter(|slope| slope.is_finite()).unwrap_or(0.0);
            *mean += (1.0 - DECAYS[0]) * (slope - *mean);
            *square += (1.0 - DECAYS[1]) * (slope * slope - *square);
            *unit = (*unit - rate * *mean / first / ((*square / second).sqrt() + 1e-12)).clamp(0.0, 1.0);
        }
        self.formula = self.formula.at(&self.axes.iter().map(|axis| axis[0]).collect::<Vec<_>>());
        error
    }
}

impl Learner for Imitation {
    fn step(&mut self, meter: &mut Meter, stream: &mut Stream) -> Result<Adjustment> {
        let harvest = self.reaper.reap(&self.evaluator(), 0.3, meter)?;
        if self.steps == 0 {
            if harvest.labels.len() < ENOUGH_TO_SCALE {
                return Ok(Adjustment::NOTHING);
            }
            self.rescale(&harvest);
        }
        let (mut groups, rate): (Vec<_>, _) = (harvest.groups().collect(), self.rate * (1.0 - meter.progress()));
        groups.shuffle(stream);
        let error: f64 = groups.chunks(BATCH).map(|groups| self.descend(&harvest, groups, rate)).sum();
        Ok(Adjustment { error: error / harvest.labels.len() as f64, ..Adjustment::NOTHING })
    }

    fn evaluator(&self) -> Evaluator {
        self.formula.clone().into()
    }
}
