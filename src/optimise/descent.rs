//! Minimises a smooth function in the unit cube, with argmin's L-BFGS.

use std::cell::RefCell;

use argmin::core::{CostFunction, Executor, Gradient};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;

/// The most calls to the function.
const MOST_CALLS: usize = 40;

/// The lowest point found from `start`. `function` gives its value and fills in its gradient.
pub(crate) fn minimise(start: &[f64], function: impl FnMut(&[f64], &mut [f64]) -> f64) -> Vec<f64> {
    let problem =
        Unbounded(RefCell::new(Calls { function, count: 0, last: None, best: (f64::INFINITY, start.to_vec()) }));
    // On a wall the slope in the angle is 0, so the search begins a little inside.
    let angles: Vec<f64> = start.iter().map(|unit| (2.0 * unit.clamp(0.02, 0.98) - 1.0).asin()).collect();
    let solver = LBFGS::new(MoreThuenteLineSearch::new(), 7).with_tolerance_cost(1e-6);
    // However the solver ends, with a failed line search too, the lowest point that it saw stands.
    let _ = solver.and_then(|solver| Executor::new(&problem, solver).configure(|state| state.param(angles)).run());
    problem.0.into_inner().best.1
}

/// The function of angles whose sines are the coordinates, which needs no bounds.
struct Unbounded<F>(RefCell<Calls<F>>);

struct Calls<F> {
    function: F,
    count: usize,
    /// argmin asks for the value and the gradient apart, and one call gives both.
    last: Option<(Vec<f64>, f64, Vec<f64>)>,
    best: (f64, Vec<f64>),
}

impl<F: FnMut(&[f64], &mut [f64]) -> f64> Unbounded<F> {
    fn at(&self, angles: &[f64]) -> Result<(f64, Vec<f64>), argmin::core::Error> {
        let calls = &mut *self.0.borrow_mut();
        if let Some((_, value, gradient)) = calls.last.as_ref().filter(|last| last.0 == angles) {
            return Ok((*value, gradient.clone()));
        }
        let point: Vec<f64> = angles.iter().map(|angle| (angle.sin() + 1.0) / 2.0).collect();
        let mut gradient = vec![0.0; point.len()];
        let value = (calls.function)(&point, &mut gradient);
        if value < calls.best.0 {
            calls.best = (value, point);
        }
        calls.count += 1;
        if calls.count > MOST_CALLS || !(value + gradient.iter().sum::<f64>()).is_finite() {
            return Err(argmin::core::Error::msg("stopped"));
        }
        gradient.iter_mut().zip(angles).for_each(|(slope, angle)| *slope *= angle.cos() / 2.0);
        calls.last = Some((angles.to_vec(), value, gradient.clone()));
        Ok((value, gradient))
    }
}

impl<F: FnMut(&[f64], &mut [f64]) -> f64> CostFunction for &Unbounded<F> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, angles: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        Ok(self.at(angles)?.0)
    }
}

impl<F: FnMut(&[f64], &mut [f64]) -> f64> Gradient for &Unbounded<F> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, angles: &Vec<f64>) -> Result<Vec<f64>, argmin::core::Error> {
        Ok(self.at(angles)?.1)
    }
}
