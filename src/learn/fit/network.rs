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
        let network = self.trainer.network();
        let rate = (self.rate * (1.0 - meter.progress())) as f32;
        // More views would give slightly better labels, and far fewer of them.
        let searcher = if network.shape().views > 1 { network.with_one_view().into() } else { self.current.clone() };
        let harvest = self.reaper.reap(&searcher, 0.15, meter)?;
        let mut rows: Vec<u32> = (0..harvest.labels.len() as u32).collect();
        rows.shuffle(stream);
        // Early on, many small batches learn faster. Later, large ones are quicker and less noisy.
        // A step costs as much as the network has inputs, so with many the batches grow sooner.
        let batch =
            ((meter.spent() as usize * self.trainer.network().inputs().max(256)).isqrt() / 96).max(128).min(self.batch);
        // Equal batches, since a small one left over would take as large a step on less evidence.
        let size = rows.len().div_ceil(rows.len().div_ceil(batch).max(1)).max(1);
        let errors = rows
            .chunks(size)
            .map(|rows| self.trainer.step(&harvest.inputs, &harvest.labels, rows, rate) * rows.len() as f64);
        let error = errors.sum::<f64>() / rows.len() as f64;
        self.current = self.trainer.network().clone().into();
        Ok(Adjustment { merit: f64::NAN, error })
    }

    fn evaluator(&self) -> Evaluator {
        self.current.clone()
    }
}
