//! Makes a method of any tuner, by giving it searches as its objective.

mod merit;

use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::Table;

pub use merit::Merit;
pub(super) use merit::split_merit;

use super::{Adjustment, Learner, Meter, Method};
use crate::document::{decode, encode};
use crate::evaluator::{Evaluator, Formula, Purpose};
use crate::optimise::{Objective, Tuner, Tuning};
use crate::random::Stream;
use crate::saving::resumable;
use crate::{Error, Result};

struct Tuned<T> {
    tuning: T,
    merit: Merit,
}

pub(super) fn read<T>(settings: Table) -> Result<Arc<dyn Method>>
where
    T: Tuning + Serialize + DeserializeOwned + Send + Sync + 'static,
{
    let (merit, own) = split_merit(settings)?;
    Ok(Arc::new(Tuned::<T> { tuning: decode(own)?, merit }))
}

/// The formula in `start`, if it has something to learn.
pub(super) fn learnable_formula<'e>(start: &'e Evaluator, purpose: &Purpose) -> Result<Option<&'e Formula>> {
    let Some(formula) = start.formula() else {
        return Err(Error::input("this method needs a formula; `lookahead` learns a network"));
    };
    if formula.space().slots().is_empty() {
        return Err(Error::input("there are no parameters to learn"));
    }
    // With no features there is only an outside program, which takes the parameters itself.
    if let Some(name) = formula.idle_parameter().filter(|_| !purpose.profile.features.is_empty()) {
        return Err(Error::input(format!("the formula never uses its parameter `{name}`")));
    }
    Ok(formula.space().free().next().map(|_| formula))
}

impl<T: Tuning + Serialize + Send + Sync> Method for Tuned<T> {
    fn settings(&self) -> Result<Table> {
        let mut settings = self.merit.settings()?;
        settings.extend(encode(&self.tuning)?);
        Ok(settings)
    }

    fn begin(&self, start: &Evaluator, purpose: &Purpose) -> Result<Option<Box<dyn Learner>>> {
        let Some(formula) = learnable_formula(start, purpose)? else { return Ok(None) };
        let tuner = self.tuning.begin(formula.point())?;
        Ok(Some(Box::new(Learning::new(tuner, formula.clone(), self.merit.clone()))))
    }

    fn merit(&self) -> Option<&Merit> {
        Some(&self.merit)
    }
}

/// A tuner at work on a formula.
pub(super) struct Learning {
    tuner: Box<dyn Tuner>,
    formula: Formula,
    merit: Merit,
}

resumable!(Learning: tuner; fixed: formula, merit);

impl Learning {
    pub fn new(tuner: Box<dyn Tuner>, formula: Formula, merit: Merit) -> Self {
        Self { tuner, formula, merit }
    }
}

impl Learner for Learning {
    fn step(&mut self, meter: &mut Meter, stream: &mut Stream) -> Result<Adjustment> {
        let mut objective = Searches { meter, formula: &self.formula, merit: &self.merit, total: 0.0, count: 0 };
        if objective.meter.knows_its_pace() {
            self.tuner.step(&mut objective, stream)?;
        } else {
            // A tuner sizes its steps by the trials that are left, which a first few must reveal.
            let instances = objective.fresh(2);
            objective.compare(&[self.tuner.best()], instances)?;
        }
        Ok(Adjustment::of_merit(self.merit.sign() * objective.total / objective.count as f64))
    }

    fn evaluator(&self) -> Evaluator {
        self.formula.at(&self.tuner.best()).into()
    }
}

/// The objective of a tuner: a trial is one search.
struct Searches<'a, 'm> {
    meter: &'a mut Meter<'m>,
    formula: &'a Formula,
    merit: &'a Merit,
    total: f64,
    count: usize,
}

impl Objective for Searches<'_, '_> {
    fn fresh(&mut self, count: usize) -> Range<u64> {
        self.meter.fresh(count)
    }

    fn compare(&mut self, points: &[Vec<f64>], instances: Range<u64>) -> Result<Array2<f64>> {
        let evaluators: Vec<Evaluator> = points.iter().map(|point| self.formula.at(point).into()).collect();
        let columns = instances.clone().count();
        let records = self.meter.trials(&evaluators, instances, self.merit.needs_optimal())?;
        let merits = self.merit.score(&records, self.meter.longest_search());
        for merit in merits.iter().filter(|merit| !merit.is_nan()) {
            self.total += merit;
            self.count += 1;
        }
        Ok(Array2::from_shape_fn((points.len(), columns), |(row, column)| merits[row * columns + column]))
    }

    fn progress(&self) -> f64 {
        self.meter.progress()
    }

    fn grains(&self, point: &[f64]) -> Vec<f64> {
        self.formula.space().free().zip(point).map(|((_, slot), &unit)| slot.grain_at(unit)).collect()
    }

    fn trials_left(&self) -> f64 {
        self.meter.searches_left()
    }
}
