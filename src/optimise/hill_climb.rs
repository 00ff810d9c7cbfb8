//! Noisy hill-climbing, in which a candidate and the incumbent meet the same instances.

use ndarray::Array1;
use serde::{Deserialize, Serialize};

use super::{Objective, Tuner, Tuning, moved, normal_vector};
use crate::Result;
use crate::error::require;
use crate::random::Stream;
use crate::evaluator::network::knob;

/// The settings of `hill-climb`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct HillClimb {
    /// The first step's length, as a share of each range.
    pub step: f64,
    /// The instances in each round of a contest.
    pub starts: usize,
    /// The most rounds in a contest.
    pub rounds: usize,
}

impl Default for HillClimb {
    fn default() -> Self {
        Self { step: 0.4, starts: 4, rounds: 8 }
    }
}

impl Tuning for HillClimb {
    fn begin(&self, start: Vec<f64>) -> Result<Box<dyn Tuner>> {
        require(self.step > 0.0 && self.step <= 1.0, "step", "must be above 0, and at most 1")?;
        require((1..=100_000).contains(&self.starts), "starts", "must be from 1 to 100,000")?;
        require((1..=1000).contains(&self.rounds), "rounds", "must be from 1 to 1,000")?;
        Ok(Box::new(Climber { settings: self.clone(), incumbent: start, next_direction: None }))
    }
}

struct Climber {
    settings: HillClimb,
    incumbent: Vec<f64>,
    /// After a loss, the opposite way is the best guess.
    next_direction: Option<Vec<f64>>,
}

impl Climber {
    /// Plays rounds until the candidate is behind, or far enough ahead to be believed.
    fn candidate_wins(&self, candidate: &[f64], objective: &mut dyn Objective) -> Result<bool> {
        let contestants = [candidate.to_vec(), self.incumbent.clone()];
        let mut leads = Vec::new();
        let mut certainty = 0.0;
        for _ in 0..self.settings.rounds {
            let instances = objective.fresh(self.settings.starts);
            let merits = objective.compare(&contestants, instances)?;
            let [ours, theirs] = [0, 1].map(|row| merits.row(row).iter().filter(|merit| merit.is_nan()).count());
            if ours != theirs || ours == self.settings.starts {
                return Ok(ours <= theirs);
            }
            leads.extend((&merits.row(0) - &merits.row(1)).into_iter().filter(|lead| !lead.is_nan()));
            let leads = Array1::from(leads.clone());
            let mean = leads.mean().unwrap_or(0.0);
            if leads.len() < 2 {
                certainty = mean.signum();
                continue;
            }
            // An exact tie is a plateau, which is only crossed by moving.
            certainty = if leads.iter().all(|&lead| lead == 0.0) { f64::INFINITY } else { mean / leads.std(1.0) * (leads.len() as f64).sqrt() };
            if certainty < knob("LO", 0.0).into() || (certainty > knob("HI", 2.5).into() && leads.len() > self.settings.starts) {
                break;
            }
        }
        Ok(certainty > knob("END", 0.5).into())
    }
}

impl Tuner for Climber {
    fn step(&mut self, objective: &mut dyn Objective, stream: &mut Stream) -> Result<()> {
        let dimensions = self.incumbent.len();
        let is_new = self.next_direction.is_none();
        let direction = self.next_direction.take().unwrap_or_else(|| normal_vector(dimensions, stream));
        let length = self.settings.step * f64::from(knob("SH", 0.3)).powf(objective.progress()) / (dimensions as f64).powf(0.25);
        let candidate = moved(&self.incumbent, length, &direction);
        if self.candidate_wins(&candidate, objective)? {
            self.incumbent = candidate;
        } else if is_new {
            self.next_direction = Some(direction.iter().map(|way| -way).collect());
        }
        Ok(())
    }

    fn best(&self) -> Vec<f64> {
        self.incumbent.clone()
    }
}
