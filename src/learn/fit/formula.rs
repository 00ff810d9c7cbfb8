//! Fits a formula's parameters to a pool of recent samples.

use std::collections::VecDeque;

use ndarray::{Array1, Array2};

use super::loss::Loss;
use super::settings::Fitting;
use super::{Harvest, Labelling, Reaper};
use crate::Result;
use crate::evaluator::{Evaluator, Formula, Machine, Slot, Units};
use crate::learn::{Adjustment, Learner, Meter};
use crate::optimise::descent::minimise;
use crate::optimise::regression::{Moments, Penalty, regress};
use crate::problem::Survey;
use crate::random::Stream;
use crate::saving::resumable;

pub(super) struct FormulaFit {
    start: Formula,
    current: Formula,
    fitting: Fitting,
    reaper: Reaper,
    /// The newest first.
    pool: VecDeque<Harvest>,
    /// The samples in the last fit, and those that have come since.
    fitted: usize,
    unfitted: usize,
}

resumable!(FormulaFit: current, reaper, pool, fitted, unfitted; fixed: start, fitting);

impl FormulaFit {
    pub fn new(start: &Formula, labelling: Labelling, fitting: Fitting, survey: Survey) -> Self {
        let reaper = Reaper::new(labelling, fitting.pool as u64 / 2, survey);
        Self {
            start: start.clone(),
            current: start.clone(),
            fitting,
            reaper,
            pool: VecDeque::new(),
            fitted: 0,
            unfitted: 0,
        }
    }

    fn pooled(&mut self) -> Harvest {
        let mut samples = Harvest::default();
        let mut kept = 0;
        while kept < self.pool.len() && (kept == 0 || samples.labels.len() < self.fitting.pool) {
            samples.append(&self.pool[kept]);
            kept += 1;
        }
        self.pool.truncate(kept);
        samples
    }
}

impl Learner for FormulaFit {
    fn step(&mut self, meter: &mut Meter, _: &mut Stream) -> Result<Adjustment> {
        let newest = self.reaper.reap(&self.evaluator(), 0.3, meter)?;
        self.unfitted += newest.labels.len();
        self.pool.push_front(newest);
        // A few new samples would hardly move the fit, and it would cost as much as ever.
        if self.unfitted == 0 || (self.fitting.pool > 0 && 10 * self.unfitted < self.fitted) {
            return Ok(Adjustment::NOTHING);
        }
        let samples = self.pooled();
        (self.fitted, self.unfitted) = (samples.labels.len(), 0);
        let penalty = self.fitting.loss.penalty(self.fitting.penalty, samples.labels.len());
        let fit = Fit { start: &self.start, samples: &samples, fitting: self.fitting, penalty };
        let point = fit.by_regression().unwrap_or_else(|| fit.by_descent(&self.current.point()));
        let fitted = fit.in_units_of_labels(self.start.at(&point));
        let error = fitted.as_ref().map_or(f64::NAN, |fitted| fitted.1);
        if let Some((formula, _)) = fitted {
            self.current = formula;
        }
        Ok(Adjustment { error, ..Adjustment::NOTHING })
    }

    fn evaluator(&self) -> Evaluator {
        self.current.clone().into()
    }
}

/// One fit. The penalty is on each parameter's distance from its start, as a share of its range.
struct Fit<'a> {
    start: &'a Formula,
    samples: &'a Harvest,
    fitting: Fitting,
    penalty: Penalty,
}

impl Fit<'_> {
    fn holds(&self, slot: &Slot) -> bool {
        self.fitting.holds_parts && slot.is_of_part
    }

    fn values(&self, machine: &mut Machine) -> Vec<f64> {
        (0..self.samples.labels.len()).map(|row| machine.value(self.samples.inputs.row(row))).collect()
    }

    fn raw_values(&self, parameters: &[f64]) -> Array1<f64> {
        self.values(&mut self.start.machine_with(parameters, Units::SAME)).into()
    }

    /// The exact answer for a linear formula, unless that is out of bounds.
    fn by_regression(&self) -> Option<Vec<f64>> {
        let holds_some = self.start.space().free().any(|(_, slot)| self.holds(slot));
        if holds_some || !self.start.is_linear() || self.fitting.loss == Loss::Ranking {
            return None;
        }
        let (space, starts) = (self.start.space(), self.start.values());
        let base = self.raw_values(starts);
        let mut labels = Array1::from(self.samples.labels.clone());
        let mut columns = Array2::zeros((labels.len(), space.free().count()));
        for ((place, slot), mut column) in space.free().zip(columns.columns_mut()) {
            let mut moved = starts.to_vec();
            moved[place] += slot.high - slot.low;
            column.assign(&(self.raw_values(&moved) - &base));
        }
        let spread = Moments::of(&base, &labels).variances[1].sqrt();
        // With a free scale, the formula's start is one more column, and one that is not penalised.
        let take_out_base = |list: &mut ndarray::ArrayViewMut1<f64>| {
            let slope = if self.fitting.loss.ignores_scale() { Moments::of(&base, &*list).slope() } else { 0.0 };
            list.scaled_add(-slope, &base);
            slope
        };
        let slopes: Array1<f64> =
            columns.columns_mut().into_iter().map(|mut column| take_out_base(&mut column)).collect();
        let mut first_scale = take_out_base(&mut labels.view_mut());
        if !self.fitting.loss.ignores_scale() {
            labels -= &base;
            first_scale = 1.0;
        }
        if !(first_scale > 0.0 && spread > 0.0 && columns.iter().all(|cell| cell.is_finite())) {
            return None;
        }
        let weights = regress(columns * (first_scale / spread), labels / spread, self.penalty)?;
        let scale = 1.0 - weights.dot(&slopes);
        let shifts = space.free().zip(&weights).map(|((place, slot), weight)| {
            let value = starts[place] + weight / scale * (slot.high - slot.low);
            (scale > 0.0 && (slot.low..=slot.high).contains(&value)).then(|| slot.unit_of(value))
        });
        shifts.collect()
    }

    fn by_descent(&self, from: &[f64]) -> Vec<f64> {
        let (space, starts) = (self.start.space(), self.start.values());
        let (mut parameters, mut slopes) = (starts.to_vec(), vec![0.0; starts.len()]);
        let origin = self.start.point();
        let mut fitted = minimise(from, |point, gradient| {
            for (((place, slot), &unit), slope) in space.free().zip(point).zip(&mut *gradient) {
                (parameters[place], *slope) =
                    if self.holds(slot) { (starts[place], 0.0) } else { slot.smooth_value_at(unit) };
            }
            let mut machine = self.start.machine_with(&parameters, Units::SAME);
            let mut values = self.values(&mut machine);
            let mut loss = self.fitting.loss.apply(&mut values, self.samples);
            for (row, &weight) in values.iter().enumerate() {
                machine.add_gradient(self.samples.inputs.row(row), weight);
            }
            machine.take_gradient(&mut slopes);
            for (axis, (place, _)) in space.free().enumerate() {
                let (penalty, slope) = self.penalty.on(point[axis] - origin[axis]);
                loss += penalty;
                gradient[axis] = gradient[axis] * slopes[place] + slope;
            }
            loss
        });
        space
            .free()
            .enumerate()
            .filter(|(_, (_, slot))| self.holds(slot))
            .for_each(|(axis, _)| fitted[axis] = origin[axis]);
        fitted
    }

    /// `formula` as an estimate of the labels, and its mean error. `None` if it is no estimate.
    fn in_units_of_labels(&self, formula: Formula) -> Option<(Formula, f64)> {
        let (values, labels) = (self.raw_values(formula.values()), &self.samples.labels);
        let moments = Moments::of(&values, labels);
        let scale = if self.fitting.loss.ignores_scale() { moments.slope() } else { 1.0 };
        let offset = moments.means[1] - scale * moments.means[0];
        let misses = values.iter().zip(labels).map(|(value, label)| (scale * value + offset - label).abs());
        let error = misses.sum::<f64>() / labels.len() as f64;
        (scale > 0.0 && error.is_finite()).then(|| (formula.in_units(Units { scale, offset }), error))
    }
}
