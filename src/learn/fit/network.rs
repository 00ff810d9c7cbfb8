//! Trains a network on fresh samples, using each once.

use rand::seq::SliceRandom;

use super::{Harvest, Labelling, Reaper};
use crate::Result;
use crate::evaluator::network::Trainer;
use crate::evaluator::{Evaluator, Network};
use crate::learn::{Adjustment, Learner, Meter};
use crate::random::Stream;
use crate::saving::resumable;

/// From this many samples on, one step's delay in training is too small a share to matter.
const OVERLAP: usize = 500_000;

pub(super) struct NetworkFit {
    trainer: Trainer,
    current: Evaluator,
    reaper: Reaper,
    /// The last step's samples. They are trained on while the next are gathered, which keeps every core busy.
    waiting: Harvest,
    /// The samples that were trained on as soon as they came.
    trained: usize,
    batch: usize,
    rate: f64,
}

resumable!(NetworkFit: trainer, current, reaper, waiting, trained; fixed: batch, rate);

impl NetworkFit {
    pub fn new(network: &Network, reaper: Reaper, batch: usize, rate: f64) -> Self {
        Self {
            trainer: Trainer::new(network.clone()),
            current: network.clone().into(),
            reaper,
            waiting: Harvest::default(),
            trained: 0,
            batch,
            rate,
        }
    }
}

/// Gives the mean absolute error.
fn train(trainer: &mut Trainer, harvest: &Harvest, batch: usize, rate: f32, stream: &mut Stream) -> f64 {
    let mut rows: Vec<u32> = (0..harvest.labels.len() as u32).collect();
    rows.shuffle(stream);
    // Equal batches, since a small one left over would take as large a step on less evidence.
    let size = rows.len().div_ceil(rows.len().div_ceil(batch).max(1)).max(1);
    let errors =
        rows.chunks(size).map(|rows| trainer.step(&harvest.inputs, &harvest.labels, rows, rate) * rows.len() as f64);
    errors.sum::<f64>() / rows.len() as f64
}

impl Learner for NetworkFit {
    fn step(&mut self, meter: &mut Meter, stream: &mut Stream) -> Result<Adjustment> {
        let Self { trainer, current, reaper, waiting, .. } = self;
        let (network, rate) = (trainer.network(), (self.rate * (1.0 - meter.progress())) as f32);
        // Early on, many small batches learn faster. Later, large ones are quicker and less noisy.
        // A step costs as much as the network has inputs, so with many the batches grow sooner.
        let experience = if let Labelling::Played(_) = reaper.labelling { reaper.samples } else { meter.spent() };
        let batch =
            ((experience as f64 * network.inputs().max(256) as f64).sqrt() as usize / 96).max(128).min(self.batch);
        // More views would give slightly better labels, and far fewer of them.
        let searcher = if network.shape().views > 1 { network.with_one_view().into() } else { current.clone() };
        let mut error = f64::NAN;
        if self.trained < OVERLAP || meter.workout.is_sequence() {
            let harvest = reaper.reap(&searcher, 0.15, meter)?;
            self.trained += harvest.labels.len();
            error = train(trainer, &harvest, batch, rate, stream);
        } else {
            *waiting = rayon::in_place_scope(|scope| {
                scope.spawn(|_| error = train(trainer, waiting, batch, rate, stream));
                reaper.reap(&searcher, 0.15, meter)
            })?;
        }
        *current = trainer.network().clone().into();
        Ok(Adjustment { error, ..Adjustment::NOTHING })
    }

    fn evaluator(&self) -> Evaluator {
        self.current.clone()
    }
}
