//! Trains a network on fresh samples, using each once.

use rand::seq::SliceRandom;

use super::Reaper;
use crate::Result;
use crate::evaluator::network::Trainer;
use crate::evaluator::{Evaluator, Network};
use crate::learn::{Adjustment, Learner, Meter};
use crate::random::Stream;

pub(super) struct NetworkFit {
    trainer: Trainer,
    current: Evaluator,
    reaper: Reaper,
    batch: usize,
    rate: f64,
}

impl NetworkFit {
    pub fn new(network: &Network, reaper: Reaper, batch: usize, rate: f64) -> Self {
        Self { trainer: Trainer::new(network.clone()), current: network.clone().into(), reaper, batch, rate }
    }
}

impl Learner for NetworkFit {
    fn step(&mut self, meter: &mut Meter, stream: &mut Stream) -> Result<Adjustment> {
        let rate = (self.rate * (1.0 - meter.progress())) as f32;
        let harvest = self.reaper.reap(&self.current, 0.15, meter)?;
        let mut runs = harvest.inputs.runs();
        runs.shuffle(stream);
        // Early on, many small batches learn faster. Later, large ones are quicker and less noisy.
        let batch = ((meter.spent().isqrt() as f64 / crate::knob("BD", 4.0)) as usize).max(128).min(self.batch);
        // Equal batches, since a small one left over would take as large a step on less evidence.
        let (samples, batches) = (harvest.labels.len(), harvest.labels.len().div_ceil(batch));
        let errors = (0..batches)
            .map(|number| &runs[number * runs.len() / batches..(number + 1) * runs.len() / batches])
            .map(|runs| {
                let rows: Vec<u32> = runs.iter().cloned().flatten().collect();
                if rows.is_empty() {
                    0.0
                } else {
                    self.trainer.step(&harvest.inputs, &harvest.labels, &rows, rate) * rows.len() as f64
                }
            });
        let error = errors.sum::<f64>() / samples as f64;
        self.current = self.trainer.network().clone().into();
        Ok(Adjustment { merit: f64::NAN, error })
    }

    fn evaluator(&self) -> Evaluator {
        self.current.clone()
    }
}
