//! Simulated annealing and Nelder-Mead, from argmin. Both expect an objective without noise, so
//! every point meets the same instances.

use std::cell::RefCell;
use std::ops::Range;

use argmin::core::{CostFunction, IterState, Problem, Solver, State};
use argmin::solver::neldermead::NelderMead as Simplex;
use argmin::solver::simulatedannealing::{Anneal as Neighbours, SATempFunc, SimulatedAnnealing};
use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use super::trial::{FAILED, check_starts, check_step, mean_merit, per_axis, starts_for, try_point, unless_stopped};
use super::{Objective, Tuner, Tuning, moved, normal_vector, reflected};
use crate::random::Stream;
use crate::{Error, Result};

type Iterate = IterState<Vec<f64>, (), (), (), (), f64>;

/// An objective as argmin sees it, for the length of one step.
struct Lent<'a> {
    objective: RefCell<&'a mut dyn Objective>,
    stream: RefCell<&'a mut Stream>,
    instances: Range<u64>,
    /// The length of a move, for each root of the temperature.
    reach: f64,
    /// argmin panics at some errors, so ours wait here.
    error: RefCell<Option<Error>>,
}

impl<'a> Lent<'a> {
    fn new(objective: &'a mut dyn Objective, stream: &'a mut Stream, instances: &Range<u64>, reach: f64) -> Self {
        Self {
            objective: objective.into(),
            stream: stream.into(),
            instances: instances.clone(),
            reach,
            error: None.into(),
        }
    }

    fn advance<'l>(
        &'l self,
        solver: &mut impl Solver<&'l Self, Iterate>,
        state: &mut Iterate,
        is_first: bool,
    ) -> Result<()> {
        let (problem, before) = (&mut Problem::new(self), state.clone());
        let stepped = if is_first { solver.init(problem, before) } else { solver.next_iter(problem, before) };
        self.error.take().map_or(Ok(()), Err)?;
        *state = stepped.map_err(|cause| Error::Failed(cause.to_string()))?.0;
        state.update();
        Ok(())
    }
}

impl CostFunction for &Lent<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        let trial = || try_point(*self.objective.borrow_mut(), point, self.instances.clone());
        Ok(-unless_stopped(&mut self.error.borrow_mut(), trial).unwrap_or(FAILED))
    }
}

impl Neighbours for &Lent<'_> {
    type Param = Vec<f64>;
    type Output = Vec<f64>;
    type Float = f64;

    fn anneal(&self, point: &Vec<f64>, temperature: f64) -> Result<Vec<f64>, argmin::core::Error> {
        Ok(moved(point, self.reach * temperature.sqrt(), &normal_vector(point.len(), *self.stream.borrow_mut())))
    }
}

fn best_of(state: &Iterate) -> Vec<f64> {
    state.get_best_param().or(state.get_param()).into_iter().flatten().copied().map(reflected).collect()
}

/// The settings of `anneal`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Anneal {
    /// The first step's length, as a share of each range.
    pub step: f64,
    /// The instances for each point. Left out, it is as many as leave room for 200 points.
    pub starts: Option<usize>,
}

impl Default for Anneal {
    fn default() -> Self {
        Self { step: 0.25, starts: None }
    }
}

impl Tuning for Anneal {
    fn begin(&self, start: Vec<f64>) -> Result<Box<dyn Tuner>> {
        check_step(self.step).and(check_starts(self.starts))?;
        Ok(Box::new(Annealer { settings: self.clone(), state: Iterate::new().param(start), running: None }))
    }
}

#[derive(Serialize, Deserialize)]
struct Annealer {
    settings: Anneal,
    state: Iterate,
    /// The solver, its instances and the reach of its moves.
    running: Option<(SimulatedAnnealing<f64, Stream>, Range<u64>, f64)>,
}

impl Tuner for Annealer {
    fn step(&mut self, objective: &mut dyn Objective, stream: &mut Stream) -> Result<()> {
        if let Some((solver, instances, reach)) = &mut self.running {
            return Lent::new(objective, stream, instances, *reach).advance(solver, &mut self.state, false);
        }
        let starts = self.settings.starts.unwrap_or(starts_for(200, objective));
        let (start, instances) = (self.best(), objective.fresh(starts));
        let step = per_axis(self.settings.step, start.len());
        // The first temperature is a fraction of what one step changes, so the merit's units do not matter.
        let points = [start.clone(), moved(&start, step, &normal_vector(start.len(), stream))];
        let merits = objective.compare(&points, instances.clone())?;
        let [here, there] = [0, 1].map(|row| mean_merit(merits.row(row)));
        let change = Some((here - there).abs()).filter(|&change| change > 0.0 && change < -FAILED / 2.0);
        let temperature = 0.2 * change.unwrap_or(1e-3);
        let cooling = 1e-3f64.powf(starts as f64 / objective.trials_left().max(starts as f64));
        let solver = SimulatedAnnealing::new_with_rng(temperature, Stream::from_rng(stream))
            .map_err(|cause| Error::Failed(cause.to_string()))?;
        self.state = Iterate::new().param(start).cost(-here);
        self.state.update();
        self.running =
            Some((solver.with_temp_func(SATempFunc::Exponential(cooling)), instances, step / temperature.sqrt()));
        Ok(())
    }

    fn best(&self) -> Vec<f64> {
        best_of(&self.state)
    }
}

/// The settings of `nelder-mead`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct NelderMead {
    /// The size of the first simplex, as a share of each range.
    pub step: f64,
    /// The instances for each point. Left out, it is as many as leave room for 30 points for each parameter.
    pub starts: Option<usize>,
}

impl Default for NelderMead {
    fn default() -> Self {
        Self { step: 0.25, starts: None }
    }
}

impl Tuning for NelderMead {
    fn begin(&self, start: Vec<f64>) -> Result<Box<dyn Tuner>> {
        check_step(self.step).and(check_starts(self.starts))?;
        Ok(Box::new(Crawler {
            settings: self.clone(),
            state: Iterate::new().param(start),
            instances: None,
            simplex: None,
        }))
    }
}

#[derive(Serialize, Deserialize)]
struct Crawler {
    settings: NelderMead,
    state: Iterate,
    instances: Option<Range<u64>>,
    simplex: Option<Simplex<Vec<f64>, f64>>,
}

impl Tuner for Crawler {
    fn step(&mut self, objective: &mut dyn Objective, stream: &mut Stream) -> Result<()> {
        let (centre, is_first) = (self.best(), self.simplex.is_none());
        let starts = self.settings.starts.unwrap_or(starts_for(30 * centre.len(), objective));
        let instances = self.instances.get_or_insert_with(|| objective.fresh(starts));
        let step = self.settings.step * (1.0 - 0.9 * objective.progress());
        let simplex = self.simplex.get_or_insert_with(|| {
            let mut corners = vec![centre.clone(); centre.len() + 1];
            corners
                .iter_mut()
                .zip(0..centre.len())
                .for_each(|(corner, axis)| corner[axis] += step.copysign(0.5 - centre[axis]));
            Simplex::new(corners)
        });
        Lent::new(objective, stream, instances, 0.0).advance(simplex, &mut self.state, is_first)?;
        // A simplex that has collapsed starts again, a little smaller, round the best point.
        if Solver::<&Lent, Iterate>::terminate(simplex, &self.state).terminated() {
            self.simplex = None;
        }
        Ok(())
    }

    fn best(&self) -> Vec<f64> {
        best_of(&self.state)
    }
}
