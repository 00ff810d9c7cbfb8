//! Fitters: methods that see only labelled samples. They differ in their labels and their loss.

mod backup;
mod formula;
mod games;
mod harvest;
mod imitation;
mod loss;
mod network;
mod settings;

pub(super) use backup::Backup;
pub use games::Lessons;
pub(super) use games::{read_imitate, read_rote, read_td};
pub use harvest::{Harvest, Labelling};
pub(super) use settings::{read_depth_fit, read_distance_fit, read_lookahead, read_path_fit, shared_depth_fit};

use super::Meter;
use crate::Result;
use crate::evaluator::Evaluator;
use crate::problem::Survey;
use crate::saving::resumable;

const FEWEST_FROM_A_TREE: usize = 8;

/// Gathers each step's samples. Early steps are small, so that learning begins at once.
struct Reaper {
    labelling: Labelling,
    /// About the most samples in one step.
    largest_step: u64,
    survey: Survey,
    starts: u64,
    spent: u64,
    samples: u64,
}

resumable!(Reaper: starts, spent, samples; fixed: labelling, largest_step, survey);

impl Reaper {
    fn new(labelling: Labelling, largest_step: u64, survey: Survey) -> Self {
        Self { labelling, largest_step, survey, starts: 0, spent: 0, samples: 0 }
    }

    /// Samples worth about `share` of all the developments that it has spent so far.
    fn reap(&mut self, evaluator: &Evaluator, share: f64, meter: &mut Meter) -> Result<Harvest> {
        let usual = (self.spent as f64 / self.starts.max(1) as f64).max(1.0);
        let share = if meter.workout.is_sequence() { 0.0 } else { share };
        let most = self.largest_step as usize;
        let most_trees = match self.labelling {
            Labelling::Depths { .. } if most > 0 => most.div_ceil(FEWEST_FROM_A_TREE),
            Labelling::Distances { samples } => most / samples.min(usual as usize),
            Labelling::Played(_) => most * self.starts as usize / self.samples.max(1) as usize,
            _ => (most as f64 / usual) as usize,
        };
        let dearest = (self.labelling.longest(meter.longest_search()) as f64).min(4.0 * usual);
        let count = meter.afford(((self.spent as f64 * share / usual) as usize).min(most_trees), dearest);
        let mut labelling = self.labelling.clone();
        match &mut labelling {
            // The nodes of one tree are much alike, so a few from each of many trees say more.
            Labelling::Depths { samples } if most > 0 => *samples = (most / count).clamp(1, *samples),
            // A boost adds noise, so it fades out.
            Labelling::BackedUp { boost, .. } if *boost > 0.0 => *boost *= (1.0 - meter.progress() / 0.6).max(0.0),
            _ => {}
        }
        let before = meter.spent();
        let mut harvest = meter.harvest(evaluator, &labelling, count)?;
        harvest.cap_dead_ends(self.survey.step_cost, self.survey.has_one_way_moves);
        self.starts += count as u64;
        self.samples += harvest.labels.len() as u64;
        self.spent += meter.spent() - before;
        Ok(harvest)
    }
}
