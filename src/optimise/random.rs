//! Random search: uniform points, all on the same instances.

use std::ops::Range;

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::trial::{FAILED, check_starts, starts_for, try_point};
use super::{Objective, Tuner, Tuning};
use crate::Result;
use crate::random::Stream;

/// The settings of `random`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct RandomSearch {
    /// The instances for each point. Left out, it is as many as leave room for 100 points.
    pub starts: Option<usize>,
}

impl Tuning for RandomSearch {
    fn begin(&self, start: Vec<f64>) -> Result<Box<dyn Tuner>> {
        check_starts(self.starts)?;
        Ok(Box::new(Sampler { starts: self.starts, instances: None, best: (start, FAILED) }))
    }
}

#[derive(Serialize, Deserialize)]
struct Sampler {
    starts: Option<usize>,
    instances: Option<Range<u64>>,
    best: (Vec<f64>, f64),
}

impl Tuner for Sampler {
    fn step(&mut self, objective: &mut dyn Objective, stream: &mut Stream) -> Result<()> {
        let point = match self.instances {
            None => self.best.0.clone(),
            Some(_) => self.best.0.iter().map(|_| stream.random()).collect(),
        };
        let instances = self
            .instances
            .get_or_insert_with(|| objective.fresh(self.starts.unwrap_or_else(|| starts_for(100, objective))));
        let merit = try_point(objective, &point, instances.clone())?;
        if merit > self.best.1 {
            self.best = (point, merit);
        }
        Ok(())
    }

    fn best(&self) -> Vec<f64> {
        self.best.0.clone()
    }
}
