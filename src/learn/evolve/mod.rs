//! `evolve`: layered genetic programming. Each layer's winner joins a pool, from which the next layers draw.

mod breed;
mod generation;
mod pool;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::Table;

use super::tune::{Merit, split_merit};
use super::{Adjustment, Generation, Learner, Meter, Method};
use crate::document::{decode, encode};
use crate::error::require;
use crate::evaluator::{Evaluator, Expression, Formula, Purpose};
use crate::problem::Layer;
use crate::random::Stream;
use crate::saving::resumable;
use crate::{Error, Result};
use breed::Breeder;
use generation::Contest;
use pool::Pool;

/// The starts on which each formula of the pool is tried, before a layer is evolved.
const POOL_STARTS: usize = 100;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Settings {
    population: usize,
    depth: usize,
    size: usize,
    /// Without this, the top layer has the whole budget.
    layered: bool,
    /// A formula of the pool is enough for a layer if it solves this share of its task.
    enough: f64,
    /// Memory mode: only choose from the pool.
    memory: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { population: 60, depth: 10, size: 40, layered: true, enough: 0.99, memory: false }
    }
}

struct Evolve {
    settings: Settings,
    merit: Merit,
}

pub(super) fn read(settings: Table) -> Result<Arc<dyn Method>> {
    let (merit, own) = split_merit(settings)?;
    Ok(Arc::new(Evolve { settings: decode(own)?, merit }))
}

impl Method for Evolve {
    fn settings(&self) -> Result<Table> {
        Ok(self.merit.settings()?.into_iter().chain(encode(&self.settings)?).collect())
    }

    fn begin(&self, start: &Evaluator, purpose: &Purpose) -> Result<Option<Box<dyn Learner>>> {
        let (Settings { population, depth, size, layered, enough, memory }, profile) = (self.settings, purpose.profile);
        require((4..=10_000).contains(&population), "population", "must be from 4 to 10,000")?;
        require((2..=50).contains(&depth), "depth", "must be from 2 to 50")?;
        require((3..=500).contains(&size), "size", "must be from 3 to 500")?;
        require(enough >= 0.0, "enough", "must be 0 or more")?;
        require(!profile.features.is_empty(), "", "there are no features to build a formula from")?;
        let start = start.formula().ok_or_else(|| {
            Error::input("this method invents a formula, so it cannot start from a network; `lookahead` learns one")
        })?;
        let pool = Pool::of(start)?;
        require(!memory || !pool.is_empty(), "memory", "it needs a pool; start from an evaluator that `evolve` wrote")?;
        let layers = purpose.layers.clone();
        let to_do = (if layered { 0 } else { layers.len() - 1 }..layers.len()).collect();
        let progress = Progress { to_do, pool, population: Vec::new(), generations: 0, span: [0.0; 2] };
        let (Evolve { settings, merit }, breeder) = (self, Breeder::new(profile));
        Ok(Some(Box::new(Evolution {
            progress,
            current: start.clone(),
            settings: *settings,
            merit: merit.clone(),
            layers,
            breeder,
        })))
    }

    fn merit(&self) -> Option<&Merit> {
        Some(&self.merit)
    }
}

#[derive(Serialize, Deserialize)]
struct Progress {
    /// The places of the layers that are left, the current one first.
    to_do: Vec<usize>,
    pool: Pool,
    /// The current layer's, the champion first. It is empty until that layer has begun.
    population: Vec<Expression>,
    generations: u64,
    /// The shares of the budget at which the layer began and is to end.
    span: [f64; 2],
}

struct Evolution {
    progress: Progress,
    current: Formula,
    settings: Settings,
    merit: Merit,
    layers: Vec<Layer>,
    breeder: Breeder,
}

resumable!(Evolution: progress, current; fixed: settings, merit, layers, breeder);

impl Learner for Evolution {
    fn step(&mut self, meter: &mut Meter, stream: &mut Stream) -> Result<Adjustment> {
        let Self {
            progress: Progress { to_do, pool, population, generations, span },
            current,
            settings,
            merit,
            layers,
            breeder,
        } = self;
        // With little time and something to fall back on, the layer that is used directly matters most.
        if meter.spent() == 0 && meter.is_timed() && !pool.is_empty() && !settings.memory {
            to_do.reverse();
        }
        let layer = layers[to_do[0]];
        meter.workout.turn_to_layer(to_do[0]);
        let mut contest = Contest { meter, merit, pool, layer, like: current };
        let mut is_settled = false;
        let (champion, fitness) = if population.is_empty() && !contest.pool.is_empty() {
            let (best, fitness, solved) = contest.try_pool(settings.enough, POOL_STARTS)?;
            is_settled = settings.memory || solved >= settings.enough;
            (best, fitness)
        } else {
            contest.run_generation(population, breeder, settings, *generations, *span, stream)?
        };
        let spent = meter.progress();
        if *generations == 0 {
            let weight = |place: &usize| f64::from(layers[*place].level).exp2().powi(2);
            *span = [spent, spent + (1.0 - spent) * weight(&to_do[0]) / to_do.iter().map(weight).sum::<f64>()];
        }
        *generations += 1;
        if population.is_empty() {
            population.push(champion.clone());
        }
        let (with_champion, size) = (pool.with(layer, champion.clone()), champion.size());
        *current = with_champion.formula(current)?;
        if is_settled || spent >= span[1] {
            (*pool, *generations, *span) = (with_champion, 0, [0.0; 2]);
            population.clear();
            to_do.remove(0);
        }
        Ok(Adjustment {
            generation: Some(Generation { layer: layer.name, size }),
            ..Adjustment::of_merit(merit.sign() * fitness)
        })
    }

    fn evaluator(&self) -> Evaluator {
        self.current.clone().into()
    }

    fn is_done(&self) -> bool {
        self.progress.to_do.is_empty()
    }
}
