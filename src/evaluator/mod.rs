//! Evaluation functions: formulas, networks, and the file that holds either.

mod file;
mod formula;
mod inputs;
pub mod network;
mod parameters;
mod purpose;
mod rote;
mod shipped;
mod source;

use std::sync::Arc;

pub use file::EVALUATOR_FORMAT;
pub use formula::{Concept, ConceptKind, Contrast, Formula, FormulaSource, Machine, Remark, Share, Units};
pub(crate) use formula::{Expression, Head, Operation, is_name};
pub use inputs::{Inputs, Row};
pub use network::{Network, NetworkShape};
pub use parameters::{Each, Parameter, Scale, Slot, Space, Start};
pub use purpose::{GameKind, Purpose};
pub use rote::Rote;
pub use shipped::Shipped;
pub use source::EvaluatorSource;

use crate::problem::Observable;
use crate::saving::{Resumable, put, take};

/// Anything that gives states values. In a puzzle the lowest is the most promising, and in a game the highest.
///
/// A closure of a state and a goal is a valuer.
pub trait Valuer<P: Observable> {
    /// The value of `state`. A search calls this on its start.
    fn value(&mut self, problem: &P, state: &P::State, goal: &P::Goal) -> f64;

    /// Whether it can estimate the distance to a goal other than the problem's own.
    fn aims_at_any_goal(&self) -> bool {
        true
    }

    /// Another that gives the same values, for another thread. Without one, a wide beam keeps to one core.
    fn twin(&self) -> Option<Box<dyn Valuer<P> + Send + '_>> {
        None
    }

    /// A much quicker and rougher one, with which a beam draws up a shortlist for this one.
    fn rough(&self) -> Option<Box<dyn Valuer<P> + '_>> {
        None
    }

    /// Appends the values of `children`, which are all successors of `parent`.
    fn children(
        &mut self,
        problem: &P,
        _parent: &P::State,
        children: &[P::State],
        goal: &P::Goal,
        values: &mut Vec<f64>,
    ) {
        for child in children {
            values.push(self.value(problem, child, goal));
        }
    }
}

impl<P: Observable, F: FnMut(&P::State, &P::Goal) -> f64> Valuer<P> for F {
    #[inline]
    fn value(&mut self, _: &P, state: &P::State, goal: &P::Goal) -> f64 {
        self(state, goal)
    }
}

/// An evaluation function that can be learned and saved. It is cheap to clone.
#[derive(Clone, Debug)]
pub enum Evaluator {
    /// Text over features.
    Formula(Formula),
    /// Weights over facts.
    Network(Arc<Network>),
    /// A formula, and values learned by rote.
    Rote(Arc<Rote>),
}

impl Evaluator {
    /// A valuer with working memory of its own, for one thread.
    pub fn valuer<P: Observable>(&self) -> Box<dyn Valuer<P> + '_> {
        match self {
            Self::Formula(formula) => Box::new(formula.valuer()),
            Self::Network(network) => Box::new(network.valuer::<P>()),
            Self::Rote(rote) => Box::new(rote.valuer()),
        }
    }

    /// Adds what the evaluator reads from `state` to `inputs`.
    pub fn read<P: Observable>(&self, problem: &P, state: &P::State, goal: &P::Goal, inputs: &mut Inputs) {
        match self {
            Self::Formula(formula) => formula.read(problem, state, goal, inputs),
            Self::Network(_) | Self::Rote(_) => {
                let quantities = inputs.add_codes(problem.profile().quantities, |codes| {
                    problem.facts(state, goal, |fact| codes.push(fact))
                });
                problem.quantities(state, goal, quantities);
            }
        }
    }

    /// Whether `other`, which was learned from the same start, is sure to give the same values.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Formula(a), Self::Formula(b)) => a.is_same_as(b),
            (Self::Network(a), Self::Network(b)) => Arc::ptr_eq(a, b),
            (Self::Rote(a), Self::Rote(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// The formula, if this is one.
    pub fn formula(&self) -> Option<&Formula> {
        match self {
            Self::Formula(formula) => Some(formula),
            Self::Network(_) | Self::Rote(_) => None,
        }
    }
}

impl Resumable for Evaluator {
    fn save_state(&self, tape: &mut Vec<u8>) {
        // Only rote learning changes an evaluator's kind.
        put(&matches!(self, Self::Rote(_)), tape);
        match self {
            Self::Formula(formula) => formula.save_state(tape),
            Self::Network(network) => network.save_state(tape),
            Self::Rote(rote) => rote.save_state(tape),
        }
    }

    fn restore_state(&mut self, tape: &mut &[u8]) -> crate::Result<()> {
        if let (true, Self::Formula(formula)) = (take(tape)?, &*self) {
            *self = Self::Rote(Rote::new(formula.clone()).into());
        }
        match self {
            Self::Formula(formula) => formula.restore_state(tape),
            Self::Network(network) => Arc::make_mut(network).restore_state(tape),
            Self::Rote(rote) => Arc::make_mut(rote).restore_state(tape),
        }
    }
}

impl From<Formula> for Evaluator {
    fn from(formula: Formula) -> Self {
        Self::Formula(formula)
    }
}

impl From<Network> for Evaluator {
    fn from(network: Network) -> Self {
        Self::Network(Arc::new(network))
    }
}
