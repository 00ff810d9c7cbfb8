//! The learning methods by name.

use std::sync::Arc;

use toml::Table;

use super::{Meter, auto, evolve, fit, tune};
use crate::error::{require, unknown};
use crate::evaluator::{Evaluator, Purpose};
use crate::optimise::{Anneal, CmaEs, HillClimb, NelderMead, Race, RandomSearch, Spsa, Surface};
use crate::random::Stream;
use crate::saving::Resumable;
use crate::{Error, Result};

/// The name of the method that leaves the evaluator as it is.
pub const UNTUNED: &str = "untuned";

/// Every method.
pub const METHODS: &[MethodKind] = &[
    MethodKind {
        name: "auto",
        about: "Fits search trees, then tunes on from there; the default for formulas",
        read: auto::read,
    },
    MethodKind {
        name: "hill-climb",
        about: "Noisy hill-climbing; candidate and incumbent meet the same starts",
        read: tune::read::<HillClimb>,
    },
    MethodKind { name: "random", about: "Uniform points, all on the same starts", read: tune::read::<RandomSearch> },
    MethodKind { name: "anneal", about: "Simulated annealing", read: tune::read::<Anneal> },
    MethodKind {
        name: "spsa",
        about: "Stochastic gradient ascent from pairs of opposite perturbations",
        read: tune::read::<Spsa>,
    },
    MethodKind { name: "nelder-mead", about: "The simplex method, with restarts", read: tune::read::<NelderMead> },
    MethodKind { name: "cma-es", about: "An evolution strategy that adapts its covariance", read: tune::read::<CmaEs> },
    MethodKind { name: "race", about: "Iterated racing on shared starts", read: tune::read::<Race> },
    MethodKind {
        name: "surface",
        about: "A local quadratic response surface that allows for noise, like CLOP",
        read: tune::read::<Surface>,
    },
    MethodKind { name: "evolve", about: "Invents a formula, by layered genetic programming", read: evolve::read },
    MethodKind {
        name: "depth-fit",
        about: "Fits a distance estimator to the depths of search trees",
        read: fit::read_depth_fit,
    },
    MethodKind {
        name: "lookahead",
        about: "Fits a formula or a network to values backed up through small trees",
        read: fit::read_lookahead,
    },
    MethodKind {
        name: "distance-fit",
        about: "Fits a formula, or a network where goals vary, to the exact costs within A* trees",
        read: fit::read_distance_fit,
    },
    MethodKind {
        name: "path-fit",
        about: "Fits a formula to the costs that remain along its own solved paths",
        read: fit::read_path_fit::<false>,
    },
    MethodKind {
        name: "exact-fit",
        about: "Fits a formula to exact distances, along paths that A* finds",
        read: fit::read_path_fit::<true>,
    },
    MethodKind {
        name: "td",
        about: "Temporal differences from a game's self-play, for a formula or a network",
        read: fit::read_td,
    },
    MethodKind { name: "rote", about: "Remembers the values that a game's searches back up", read: fit::read_rote },
    MethodKind {
        name: "imitate",
        about: "Fits a game's formula or hierarchy to a trained network",
        read: fit::read_imitate,
    },
    MethodKind {
        name: UNTUNED,
        about: "Leaves the evaluator as it is; every experiment includes it",
        read: read_untuned,
    },
];

/// A method's name, and how to read its settings.
pub struct MethodKind {
    /// Its name.
    pub name: &'static str,
    /// One line for `heurlab list`.
    pub about: &'static str,
    /// Makes the method from its settings. An empty table gives the defaults.
    pub read: fn(Table) -> Result<Arc<dyn Method>>,
}

impl MethodKind {
    /// The name of the method that suits a formula for this purpose.
    pub fn for_formula(purpose: &Purpose) -> &'static str {
        if purpose.profile.layers.is_empty() { "auto" } else { "evolve" }
    }

    /// The name of the method that suits a network for this purpose.
    pub fn for_network(Purpose { profile, game, .. }: &Purpose) -> &'static str {
        if game.is_some() {
            return "td";
        }
        // Exact costs beat estimated ones, but they are costs between any two states.
        if profile.goal_varies && profile.is_symmetric { "distance-fit" } else { "lookahead" }
    }

    /// The method called `name`.
    pub fn named(name: &str) -> Result<&'static Self> {
        let known = METHODS.iter().find(|kind| kind.name.eq_ignore_ascii_case(name.trim()));
        known.ok_or_else(|| Error::input(unknown("method", name, METHODS.iter().map(|kind| kind.name))))
    }
}

/// A way of learning, with its settings.
pub trait Method: Send + Sync {
    /// All its settings, defaults too.
    fn settings(&self) -> Result<Table>;

    /// Begins to learn from `start`, or says why this method cannot. `None` means that there is
    /// nothing to do.
    fn begin(&self, start: &Evaluator, purpose: &Purpose) -> Result<Option<Box<dyn Learner>>>;

    /// The figure by which the results of its seeds are compared, if it has one of its own.
    fn merit(&self) -> Option<&tune::Merit> {
        None
    }
}

/// A method at work. It owns no loop: [`Job::run`](super::Job::run) calls it step by step.
pub trait Learner: Send + Resumable {
    /// Searches through `meter`, and adjusts the evaluator once.
    fn step(&mut self, meter: &mut Meter, stream: &mut Stream) -> Result<Adjustment>;

    /// The evaluator that the method would hand over now.
    fn evaluator(&self) -> Evaluator;

    /// Whether it has nothing left to do, whatever is left of the budget.
    fn is_done(&self) -> bool {
        false
    }
}

/// What a method says of one step. What does not apply is NaN.
#[derive(Clone, Copy, Debug)]
pub struct Adjustment {
    /// A tuner's mean figure of merit over the step's trials.
    pub merit: f64,
    /// A fitter's mean absolute error on its labels.
    pub error: f64,
    /// Where an evolution stands.
    pub generation: Option<Generation>,
}

impl Adjustment {
    /// Says nothing.
    pub const NOTHING: Self = Self { merit: f64::NAN, error: f64::NAN, generation: None };

    /// Says only the merit.
    pub fn of_merit(merit: f64) -> Self {
        Self { merit, ..Self::NOTHING }
    }
}

/// One generation of an evolution.
#[derive(Clone, Copy, Debug)]
pub struct Generation {
    /// The name of its layer.
    pub layer: &'static str,
    /// The nodes in its champion.
    pub size: usize,
}

struct Untuned;

fn read_untuned(settings: Table) -> Result<Arc<dyn Method>> {
    let stray = settings.keys().next();
    require(stray.is_none(), stray.map_or("", String::as_str), "`untuned` has no settings")?;
    Ok(Arc::new(Untuned))
}

impl Method for Untuned {
    fn settings(&self) -> Result<Table> {
        Ok(Table::new())
    }

    fn begin(&self, _: &Evaluator, _: &Purpose) -> Result<Option<Box<dyn Learner>>> {
        Ok(None)
    }
}
