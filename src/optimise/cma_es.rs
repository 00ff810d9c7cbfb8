//! CMA-ES, from the `cmaes` crate. Each generation meets fresh instances, the same for all its points.

use cmaes::{CMAES, CMAESOptions, DVector, Mode};
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::trial::{FAILED, check_starts, check_step, starts_for, try_point, unless_stopped};
use super::{Objective, Tuner, Tuning};
use crate::error::require;
use crate::random::Stream;
use crate::{Error, Result};

/// The settings of `cma-es`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct CmaEs {
    /// The first standard deviation, as a share of each range.
    pub step: f64,
    /// The points in a generation. Left out, it is 8 + 6 ln(parameters), twice the usual, against noise.
    pub population: Option<usize>,
    /// The instances for each point. Left out, it is as many as leave room for 40 generations.
    pub starts: Option<usize>,
}

impl Default for CmaEs {
    fn default() -> Self {
        Self { step: 0.15, population: None, starts: None }
    }
}

impl Tuning for CmaEs {
    fn begin(&self, start: Vec<f64>) -> Result<Box<dyn Tuner>> {
        check_step(self.step).and(check_starts(self.starts))?;
        let population = self.population.unwrap_or(8 + (6.0 * (start.len() as f64).ln()) as usize);
        require((4..=100_000).contains(&population), "population", "must be from 4 to 100,000")?;
        Ok(Box::new(Evolution {
            step: self.step,
            population,
            starts: self.starts,
            mean: start,
            history: None,
            strategy: None,
        }))
    }
}

// The crate owns its objective for good, and ours is only lent for a step. So the one that it owns
// passes each point on to this.
scoped_tls_hkt::scoped_thread_local!(static mut LENT: for<'a> &'a mut (dyn FnMut(&[f64]) -> f64 + 'a));

type Merit = fn(&DVector<f64>) -> f64;

#[derive(Serialize, Deserialize)]
struct Evolution {
    step: f64,
    population: usize,
    starts: Option<usize>,
    mean: Vec<f64>,
    /// When a strategy stops of itself, a new one starts from its mean.
    history: Option<History>,
    #[serde(skip)]
    strategy: Option<CMAES<Merit>>,
}

/// All that a strategy has been told. The crate cannot save one, so it is made again from this.
#[derive(Serialize, Deserialize)]
struct History {
    seed: u64,
    first_mean: Vec<f64>,
    /// By generation.
    merits: Vec<Vec<f64>>,
}

impl Evolution {
    fn launch(&self, history: &History) -> Result<CMAES<Merit>> {
        let merit: Merit = |point| LENT.with(|lent| lent(point.as_slice()));
        let options = CMAESOptions::new(history.first_mean.clone(), self.step)
            .mode(Mode::Maximize)
            .population_size(self.population);
        let mut strategy = options
            .seed(history.seed)
            .build(merit)
            .map_err(|cause| Error::Failed(format!("CMA-ES cannot start: {cause:?}")))?;
        for mut merits in history.merits.iter().map(|merits| merits.iter().copied()) {
            LENT.set(&mut |_: &[f64]| merits.next().unwrap_or(f64::NAN), || strategy.next().is_some());
        }
        Ok(strategy)
    }
}

/// Reflecting at the walls would give the summit mirror images, between which the mean can stick.
/// So a point outside is tried at the wall and is worth a trifle less, and one far outside is not tried.
fn try_clamped(objective: &mut dyn Objective, point: &[f64], instances: std::ops::Range<u64>) -> Result<f64> {
    let inside: Vec<f64> = point.iter().map(|unit| unit.clamp(0.0, 1.0)).collect();
    let beyond = point.iter().zip(&inside).map(|(unit, inside)| (unit - inside).abs()).fold(0.0, f64::max);
    let merit = if beyond > 0.3 { FAILED } else { try_point(objective, &inside, instances)? };
    Ok(merit - 1e-6 * beyond * merit.abs())
}

impl Tuner for Evolution {
    fn step(&mut self, objective: &mut dyn Objective, stream: &mut Stream) -> Result<()> {
        let mut history = self.history.take().unwrap_or_else(|| History {
            seed: stream.random(),
            first_mean: self.mean.clone(),
            merits: Vec::new(),
        });
        let mut strategy = self.strategy.take().map_or_else(|| self.launch(&history), Ok)?;
        let starts = *self.starts.get_or_insert_with(|| starts_for(40 * self.population, objective));
        let (instances, mut error, mut merits) = (objective.fresh(starts), None, Vec::new());
        let mut merit = |point: &[f64]| {
            *merits.push_mut(
                unless_stopped(&mut error, || try_clamped(objective, point, instances.clone())).unwrap_or(f64::NAN),
            )
        };
        let has_stopped = LENT.set(&mut merit, || strategy.next().is_some());
        error.map_or(Ok(()), Err)?;
        self.mean = strategy.mean().iter().map(|unit| unit.clamp(0.0, 1.0)).collect();
        history.merits.push(merits);
        (self.strategy, self.history) = (!has_stopped).then_some((strategy, history)).unzip();
        Ok(())
    }

    fn best(&self) -> Vec<f64> {
        self.mean.clone()
    }
}
