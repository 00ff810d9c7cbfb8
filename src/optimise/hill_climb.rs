//! Noisy hill-climbing, in which a candidate and the incumbent meet the same instances.

use std::ops::Range;

use ndarray::Array1;
use serde::{Deserialize, Serialize};

use super::trial::{check_starts, check_step, per_axis, standard_errors};
use super::{Objective, RecentMean, Tuner, Tuning, moved, normal_vector};
use crate::Result;
use crate::error::require;
use crate::random::Stream;

/// A lead of this many standard errors wins a contest at once.
const CLEAR_LEAD: f64 = 2.0;
/// A lead of this many wins it after the last round.
const FAIR_LEAD: f64 = 1.0;
/// The last step's length, as a share of the first.
const LAST_STEP: f64 = 0.25;
/// The incumbent's record is renewed after this many challenges, in case it was a lucky one.
const DEFENCES: usize = 6;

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
        Self { step: 0.15, starts: 4, rounds: 8 }
    }
}

impl Tuning for HillClimb {
    fn begin(&self, start: Vec<f64>) -> Result<Box<dyn Tuner>> {
        check_step(self.step).and(check_starts(Some(self.starts)))?;
        require((1..=1000).contains(&self.rounds), "rounds", "must be from 1 to 1,000")?;
        Ok(Box::new(Climber {
            settings: self.clone(),
            mean: RecentMean::new(start.clone()),
            incumbent: start,
            record: Vec::new(),
            defences: 0,
            next_direction: None,
        }))
    }
}

#[derive(Serialize, Deserialize)]
struct Climber {
    settings: HillClimb,
    incumbent: Vec<f64>,
    /// The incumbent's merits in each round. Several challengers meet these same instances, which
    /// saves running the incumbent again.
    record: Vec<(Range<u64>, Array1<f64>)>,
    defences: usize,
    /// After a loss, the opposite way is the best guess.
    next_direction: Option<Vec<f64>>,
    /// Lucky wins jolt the incumbent about the summit, so the mean of its recent places is nearer.
    mean: RecentMean,
}

impl Climber {
    /// The candidate's merits in a round, and the incumbent's.
    fn play(&mut self, round: usize, candidate: &[f64], objective: &mut dyn Objective) -> Result<[Array1<f64>; 2]> {
        let mut contestants = vec![candidate.to_vec()];
        if let Some((instances, merits)) = self.record.get(round) {
            return Ok([objective.compare(&contestants, instances.clone())?.row(0).to_owned(), merits.clone()]);
        }
        contestants.push(self.incumbent.clone());
        let instances = objective.fresh(self.settings.starts);
        let merits = objective.compare(&contestants, instances.clone())?;
        self.record.push((instances, merits.row(1).to_owned()));
        Ok([0, 1].map(|row| merits.row(row).to_owned()))
    }

    /// Plays rounds until the candidate is behind, or far enough ahead to be believed.
    fn candidate_wins(&mut self, candidate: &[f64], objective: &mut dyn Objective) -> Result<bool> {
        let mut leads = Vec::new();
        // The lead, in standard errors.
        let mut certainty = 0.0;
        for round in 0..self.settings.rounds {
            let merits = self.play(round, candidate, objective)?;
            let [ours, theirs] = merits.each_ref().map(|merits| merits.iter().filter(|merit| merit.is_nan()).count());
            if ours != theirs || ours == merits[0].len() {
                return Ok(ours <= theirs);
            }
            leads.extend((&merits[0] - &merits[1]).into_iter().filter(|lead| !lead.is_nan()));
            // An exact tie is a plateau, which is only crossed by moving.
            certainty = if leads.iter().all(|&lead| lead == 0.0) { f64::INFINITY } else { lead_of(&leads) };
            if certainty < 0.0 || (certainty > CLEAR_LEAD && round > 0) {
                break;
            }
        }
        Ok(certainty > FAIR_LEAD)
    }
}

fn lead_of(leads: &[f64]) -> f64 {
    if let [lone] = leads { lone.signum() * CLEAR_LEAD } else { standard_errors(leads.into()) }
}

impl Tuner for Climber {
    fn step(&mut self, objective: &mut dyn Objective, stream: &mut Stream) -> Result<()> {
        let dimensions = self.incumbent.len();
        let is_new = self.next_direction.is_none();
        let direction = self.next_direction.take().unwrap_or_else(|| normal_vector(dimensions, stream));
        let length = per_axis(self.settings.step * LAST_STEP.powf(objective.progress()), dimensions);
        let candidate = moved(&self.incumbent, length, &direction);
        let wins = self.candidate_wins(&candidate, objective)?;
        self.defences += 1;
        if wins || self.defences == DEFENCES {
            (self.record, self.defences) = (Vec::new(), 0);
        }
        if wins {
            self.incumbent = candidate;
        } else if is_new {
            self.next_direction = Some(direction.iter().map(|way| -way).collect());
        }
        self.mean.add(&self.incumbent);
        Ok(())
    }

    fn best(&self) -> Vec<f64> {
        self.mean.point.clone()
    }
}
