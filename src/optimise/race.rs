//! Iterated racing: candidates meet shared instances until the clearly worse have dropped out, and
//! the next race is sampled round the survivors.

use ndarray::{Array2, Axis};
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::trial::{FAILED, check_step, mean_merit, per_axis, standard_errors, starts_for};
use super::{Objective, Tuner, Tuning, moved, normal_vector};
use crate::error::require;
use crate::random::Stream;
use crate::{Error, Result};

/// The survivors that end a race, and that go on to the next.
const ELITES: usize = 3;
/// The instances before anyone is dropped.
const FIRST_TEST: usize = 4;
/// A candidate drops out when it is this many standard errors behind the leader.
const HOPELESS: f64 = 1.7;

/// The settings of `race`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Race {
    /// The spread of the first race, as a share of each range. The last has a tenth of it.
    pub step: f64,
    /// The candidates in a race.
    pub population: usize,
}

impl Default for Race {
    fn default() -> Self {
        Self { step: 0.3, population: 12 }
    }
}

impl Tuning for Race {
    fn begin(&self, start: Vec<f64>) -> Result<Box<dyn Tuner>> {
        check_step(self.step)?;
        require((ELITES + 1..=10_000).contains(&self.population), "population", "must be from 4 to 10,000")?;
        Ok(Box::new(Racer {
            settings: self.clone(),
            elites: vec![start],
            runners: Vec::new(),
            merits: Array2::zeros((0, 0)),
            longest: None,
        }))
    }
}

#[derive(Serialize, Deserialize)]
struct Racer {
    settings: Race,
    /// The best first.
    elites: Vec<Vec<f64>>,
    runners: Vec<Vec<f64>>,
    /// By runner and instance.
    merits: Array2<f64>,
    /// The most instances in a race.
    longest: Option<usize>,
}

impl Racer {
    fn line_up(&mut self, progress: f64, stream: &mut Stream) {
        let dimensions = self.elites[0].len();
        let spread = per_axis(self.settings.step * 0.1f64.powf(progress), dimensions);
        self.runners = self.elites.clone();
        while self.runners.len() < self.settings.population {
            // The lower of two draws favours the better elites.
            let parent = stream.random_range(0..self.elites.len()).min(stream.random_range(0..self.elites.len()));
            self.runners.push(moved(&self.elites[parent], spread, &normal_vector(dimensions, stream)));
        }
        self.merits = Array2::zeros((self.runners.len(), 0));
    }
}

impl Tuner for Racer {
    fn step(&mut self, objective: &mut dyn Objective, stream: &mut Stream) -> Result<()> {
        if self.runners.is_empty() {
            self.line_up(objective.progress(), stream);
        }
        let longest = *self.longest.get_or_insert_with(|| starts_for(6 * self.settings.population, objective));
        let instances = objective.fresh((self.merits.ncols() / 4).max(1));
        let round = objective.compare(&self.runners, instances)?;
        self.merits.append(Axis(1), round.view()).map_err(|cause| Error::Failed(cause.to_string()))?;

        let means: Vec<f64> = self.merits.rows().into_iter().map(mean_merit).collect();
        let mut order: Vec<usize> = (0..means.len()).collect();
        order.sort_by(|&a, &b| means[b].total_cmp(&means[a]));
        let (leader, can_test) = (order[0], self.merits.ncols() >= FIRST_TEST);
        let is_beaten = |runner| {
            can_test && standard_errors((&self.merits.row(leader) - &self.merits.row(runner)).view()) > HOPELESS
        };
        order.retain(|&runner| means[runner] > FAILED && !is_beaten(runner));
        self.runners = order.iter().map(|&runner| self.runners[runner].clone()).collect();
        self.merits = self.merits.select(Axis(0), &order);
        if !order.is_empty() && (order.len() <= ELITES || self.merits.ncols() >= longest) {
            self.elites = self.runners.drain(..).take(ELITES).collect();
        }
        Ok(())
    }

    fn best(&self) -> Vec<f64> {
        self.elites[0].clone()
    }
}
