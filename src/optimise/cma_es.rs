//! CMA-ES, from the `cmaes` crate. Each generation meets fresh instances, the same for all its points.

use std::sync::mpsc::{Receiver, Sender, channel};

use cmaes::{CMAESOptions, DVector, Mode};
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::trial::{check_starts, check_step, starts_for, try_point};
use super::{Objective, Tuner, Tuning, reflected};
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
        Ok(Box::new(Evolution { step: self.step, population, starts: self.starts, mean: start, link: None }))
    }
}

enum Message {
    Try(Vec<f64>),
    /// A generation has ended with this mean, and the strategy has stopped or not.
    Ended(Vec<f64>, bool),
}

struct Evolution {
    step: f64,
    population: usize,
    starts: Option<usize>,
    mean: Vec<f64>,
    /// The crate owns its objective for good, and ours is only lent for a step. So it runs on a
    /// thread of its own and asks for each merit. That thread ends when this link is dropped.
    link: Option<(Receiver<Message>, Sender<f64>)>,
}

impl Evolution {
    fn launch(&self, seed: u64) -> Result<(Receiver<Message>, Sender<f64>)> {
        let ((ask, questions), (answer, answers)) = (channel(), channel());
        let options = CMAESOptions::new(self.mean.clone(), self.step)
            .mode(Mode::Maximize)
            .population_size(self.population)
            .seed(seed);
        let evolve = move || {
            let merit = |point: &DVector<f64>| {
                ask.send(Message::Try(point.as_slice().into()))
                    .ok()
                    .and_then(|()| answers.recv().ok())
                    .unwrap_or(f64::NAN)
            };
            let Ok(mut strategy) = options.build(merit) else { return };
            let mut has_stopped = false;
            while !has_stopped {
                has_stopped = strategy.next().is_some();
                has_stopped |= ask.send(Message::Ended(strategy.mean().as_slice().into(), has_stopped)).is_err();
            }
        };
        std::thread::Builder::new()
            .spawn(evolve)
            .map_err(|cause| Error::Failed(format!("CMA-ES cannot start: {cause}")))?;
        Ok((questions, answer))
    }
}

impl Tuner for Evolution {
    fn step(&mut self, objective: &mut dyn Objective, stream: &mut Stream) -> Result<()> {
        let (questions, answer) = self.link.take().map_or_else(|| self.launch(stream.random()), Ok)?;
        let starts = *self.starts.get_or_insert_with(|| starts_for(40 * self.population, objective));
        let instances = objective.fresh(starts);
        loop {
            match questions.recv().map_err(|_| Error::Failed("CMA-ES stopped of itself".into()))? {
                Message::Try(point) => drop(answer.send(try_point(objective, &point, instances.clone())?)),
                Message::Ended(mean, has_stopped) => {
                    self.mean = mean.into_iter().map(reflected).collect();
                    self.link = (!has_stopped).then_some((questions, answer));
                    return Ok(());
                }
            }
        }
    }

    fn best(&self) -> Vec<f64> {
        self.mean.clone()
    }
}
