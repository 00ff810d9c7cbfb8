//! `auto`: fit search trees first, which finds the right region almost at once, then tune on from there.

use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;
use toml::Table;

use super::tune::{Learning, Merit, learnable_formula, split_merit};
use super::{Adjustment, Learner, Meter, Method, fit};
use crate::Result;
use crate::document::decode;
use crate::evaluator::{Evaluator, Formula, Purpose};
use crate::optimise::{Objective, Spsa, Tuner};
use crate::random::Stream;
use crate::saving::{Resumable, put, resumable, take};

/// The trees that are fitted. More gain nothing that the tuning would not.
const TREES: u64 = 6;
/// One part's parameter has less effect than a shared one, so it is perturbed this much more.
const PART_REACH: f64 = 1.3;
/// The share of a range, from its lower bound, in which steps are even rather than by ratios.
const FLOOR: f64 = 0.03;
/// The starts on which the fitted formula must beat the one that it began from.
const CONTEST: usize = 12;

struct Auto(Merit);

pub(super) fn read(settings: Table) -> Result<Arc<dyn Method>> {
    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct NoOthers {}
    let (merit, others) = split_merit(settings)?;
    decode(others).map(|NoOthers {}| Arc::new(Auto(merit)) as _)
}

impl Method for Auto {
    fn settings(&self) -> Result<Table> {
        self.0.settings()
    }

    fn begin(&self, start: &Evaluator, purpose: &Purpose) -> Result<Option<Box<dyn Learner>>> {
        let Some(formula) = learnable_formula(start, purpose)? else { return Ok(None) };
        let fitter = fit::shared_depth_fit(formula).filter(|_| purpose.is_puzzle());
        let stage = fitter.map_or_else(|| tuning(formula, &self.0, false), Stage::Fitting);
        Ok(Some(Box::new(AutoLearner { start: formula.clone(), merit: self.0.clone(), stage })))
    }

    fn merit(&self) -> Option<&Merit> {
        Some(&self.0)
    }
}

enum Stage {
    Fitting(Box<dyn Learner>),
    Tuning { from: Formula, is_fitted: bool, tuner: Learning },
}

struct AutoLearner {
    start: Formula,
    merit: Merit,
    stage: Stage,
}

fn tuning(from: &Formula, merit: &Merit, is_fitted: bool) -> Stage {
    let (point, axes) = (from.point(), from.space().free());
    let floors = axes.zip(&point).map(|((_, slot), &unit)| {
        let is_magnitude = slot.low >= 0.0 && slot.scale == crate::evaluator::Scale::Linear && !slot.integer;
        if is_magnitude { FLOOR.max(unit / 4.0) } else { 1e3 }
    });
    let warp = Warp(floors.collect());
    // A fit leaves less far to go, and shorter moves are less noisy.
    let spsa = Spsa { step: 0.07, rate: if is_fitted { 0.525 } else { 1.0 }, starts: 1 };
    let inner = spsa.begin_scaled(
        from.space().free().map(|(_, slot)| if slot.is_of_part { PART_REACH } else { 1.0 }).collect(),
        warp.inward(&point),
    );
    let tuner = Learning::new(Box::new(Warped { inner, warp, start: Some(point) }), from.clone(), merit.clone());
    Stage::Tuning { from: from.clone(), is_fitted, tuner }
}

impl Resumable for AutoLearner {
    fn save_state(&self, tape: &mut Vec<u8>) {
        match &self.stage {
            Stage::Fitting(fitter) => {
                put(&None::<bool>, tape);
                fitter.save_state(tape);
            }
            Stage::Tuning { from, is_fitted, tuner } => {
                put(&Some(is_fitted), tape);
                from.save_state(tape);
                tuner.save_state(tape);
            }
        }
    }

    fn restore_state(&mut self, tape: &mut &[u8]) -> Result<()> {
        if let Some(is_fitted) = take(tape)? {
            let mut from = self.start.clone();
            from.restore_state(tape)?;
            self.stage = tuning(&from, &self.merit, is_fitted);
        }
        match &mut self.stage {
            Stage::Fitting(fitter) => fitter.restore_state(tape),
            Stage::Tuning { tuner, .. } => tuner.restore_state(tape),
        }
    }
}

impl Learner for AutoLearner {
    fn step(&mut self, meter: &mut Meter, stream: &mut Stream) -> Result<Adjustment> {
        let fitter = match &mut self.stage {
            Stage::Tuning { tuner, .. } => return tuner.step(meter, stream),
            Stage::Fitting(fitter) => fitter,
        };
        if meter.searches < TREES && meter.progress() < 0.2 {
            return fitter.step(meter, stream);
        }
        // Depth is not the figure of merit, and the start may have been tuned already.
        let (contestants, starts) = ([self.start.clone().into(), fitter.evaluator()], meter.fresh(CONTEST));
        let merits =
            self.merit.score(&meter.trials(&contestants, starts, self.merit.needs_optimal())?, meter.longest_search());
        let [before, fitted] = <[_; 2]>::from(merits.split_at(merits.len() / 2))
            .map(|merits| merits.iter().sum::<f64>() / merits.len() as f64);
        let is_fitted = fitted >= before || before.is_nan();
        let winner = contestants[usize::from(is_fitted)].formula().unwrap_or(&self.start);
        self.stage = tuning(winner, &self.merit, is_fitted);
        Ok(Adjustment::of_merit(self.merit.sign() * before.max(fitted)))
    }

    fn evaluator(&self) -> Evaluator {
        match &self.stage {
            Stage::Fitting(fitter) => fitter.evaluator(),
            Stage::Tuning { tuner, .. } => tuner.evaluator(),
        }
    }
}

/// For each axis, a floor below which it is linear and above which it is logarithmic. A weight of 1
/// in a range up to 10 should be tried at 0.7 and 1.4, not at 0 and 2.
struct Warp(Vec<f64>);

impl Warp {
    fn inward(&self, point: &[f64]) -> Vec<f64> {
        point.iter().zip(&self.0).map(|(unit, floor)| (unit / floor).ln_1p() / floor.recip().ln_1p()).collect()
    }

    fn outward(&self, point: &[f64]) -> Vec<f64> {
        point
            .iter()
            .zip(&self.0)
            .map(|(unit, floor)| ((unit * floor.recip().ln_1p()).exp_m1() * floor).min(1.0))
            .collect()
    }
}

/// A tuner that works in warped coordinates.
struct Warped {
    inner: Box<dyn Tuner>,
    warp: Warp,
    /// Until the first step: the start, exactly.
    start: Option<Vec<f64>>,
}

resumable!(Warped: inner, start; fixed: warp);

impl Tuner for Warped {
    fn step(&mut self, objective: &mut dyn Objective, stream: &mut Stream) -> Result<()> {
        self.start = None;
        self.inner.step(&mut (objective, &self.warp), stream)
    }

    fn best(&self) -> Vec<f64> {
        self.start.clone().unwrap_or_else(|| self.warp.outward(&self.inner.best()))
    }
}

impl Objective for (&mut dyn Objective, &Warp) {
    fn fresh(&mut self, count: usize) -> Range<u64> {
        self.0.fresh(count)
    }

    fn compare(&mut self, points: &[Vec<f64>], instances: Range<u64>) -> Result<Array2<f64>> {
        self.0.compare(&points.iter().map(|point| self.1.outward(point)).collect::<Vec<_>>(), instances)
    }

    fn progress(&self) -> f64 {
        self.0.progress()
    }

    /// The axes of whole numbers are not warped.
    fn grains(&self, point: &[f64]) -> Vec<f64> {
        self.0.grains(&self.1.outward(point))
    }

    fn trials_left(&self) -> f64 {
        self.0.trials_left()
    }
}
