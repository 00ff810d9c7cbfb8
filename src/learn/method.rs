//! The learning methods by name.

use std::sync::Arc;

use toml::Table;

use super::{Meter, fit, tune};
use crate::error::{require, unknown};
use crate::evaluator::Evaluator;
use crate::optimise::HillClimb;
use crate::problem::Profile;
use crate::random::Stream;
use crate::{Error, Result};

/// The name of the method that leaves the evaluator as it is.
pub const UNTUNED: &str = "untuned";

/// Every method.
pub const METHODS: &[MethodKind] = &[
    MethodKind {
        name: "hill-climb",
        about: "Noisy hill-climbing; candidate and incumbent meet the same starts",
        read: tune::read::<HillClimb>,
    },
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
    fn begin(&self, start: &Evaluator, profile: &Profile) -> Result<Option<Box<dyn Learner>>>;

    /// The figure by which the results of its seeds are compared, if it has one of its own.
    fn merit(&self) -> Option<&tune::Merit> {
        None
    }
}

/// A method at work. It owns no loop: [`Job::run`](super::Job::run) calls it step by step.
pub trait Learner: Send {
    /// Searches through `meter`, and adjusts the evaluator once.
    fn step(&mut self, meter: &mut Meter, stream: &mut Stream) -> Result<Adjustment>;

    /// The evaluator that the method would hand over now.
    fn evaluator(&self) -> Evaluator;
}

/// What a method says of one step. What does not apply is NaN.
#[derive(Clone, Copy, Debug)]
pub struct Adjustment {
    /// A tuner's mean figure of merit over the step's trials.
    pub merit: f64,
    /// A fitter's mean absolute error on its labels.
    pub error: f64,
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

    fn begin(&self, _: &Evaluator, _: &Profile) -> Result<Option<Box<dyn Learner>>> {
        Ok(None)
    }
}
