//! Fitters: methods that see only labelled samples. They differ in their labels and their loss.

mod backup;
mod formula;
mod harvest;
mod loss;
mod network;
mod settings;

pub(super) use backup::Backup;
pub use harvest::{Harvest, Labelling};
pub(super) use settings::{read_depth_fit, read_distance_fit, read_lookahead, read_path_fit, shared_depth_fit};

use super::Meter;
use crate::Result;
use crate::evaluator::Evaluator;
use crate::problem::Survey;

const FEWEST_FROM_A_TREE: usize = 8;

/// Gathers each step's samples. Early steps are small, so that learning begins at once.
struct Reaper {
    labelling: Labelling,
    /// About the most samples in one step.
    largest_step: u64,
    survey: Survey,
    starts: u64,
    spent: u64,
}

impl Reaper {
    fn new(labelling: Labelling, largest_step: u64, survey: Survey) -> Self {
        Self { labelling, largest_step, survey, starts: 0, spent: 0 }
    }

    /// Samples worth about `share` of all the developments that it has spent so far.
    fn reap(&mut self, evaluator: &Evaluator, share: f64, meter: &mut Meter) -> Result<Harvest> {
        let usual = (self.spent as f64 / self.starts.max(1) as f64).max(1.0);
        let share = if meter.workout.is_sequence() { 0.0 } else { share };
        let affordable = meter.left() / (self.labelling.longest(meter.longest_search()) as f64).min(4.0 * usual);
        let count = ((self.spent as f64 * share / usual).min(affordable) as usize).max(1);
        let most = self.largest_step as usize;
        let (count, labelling) = match self.labelling {
            // The nodes of one tree are much alike, so a few from each of many trees say more.
            Labelling::Depths { samples } if most > 0 => {
                let count = count.min(most.div_ceil(FEWEST_FROM_A_TREE));
                (count, Labelling::Depths { samples: (most / count).clamp(1, samples) })
            }
            Labelling::Distances { samples } => (count.min(most / samples.min(usual as usize)).max(1), self.labelling),
            other => (count.min((most as f64 / usual) as usize).max(1), other.at(meter.progress())),
        };
        let before = meter.spent();
        let mut harvest = meter.harvest(evaluator, &labelling, count)?;
        harvest.cap_dead_ends(self.survey.step_cost, self.survey.has_one_way_moves);
        self.starts += count as u64;
        self.spent += meter.spent() - before;
        Ok(harvest)
    }
}
