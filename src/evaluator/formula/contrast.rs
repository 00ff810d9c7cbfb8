//! Shares out the difference between a formula's values at two states among its named parts.
//!
//! Each operation's change is split among its arguments by their Shapley values, so nothing is left over.
//! For a product, each factor's change is weighed by the other's mean.

use std::collections::BTreeMap;

use super::Formula;
use super::graph::Node;
use super::operation::Operation;
use crate::evaluator::Inputs;
use crate::problem::Observable;

/// A formula's every step at two states.
pub struct Contrast<'f> {
    formula: &'f Formula,
    steps: [Vec<f64>; 2],
}

/// One part of a formula, in the context of those above it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share {
    /// Tells it from the formula's other parts. A part's own parts have lower numbers.
    pub step: u32,
    /// Its value at each state.
    pub values: [f64; 2],
    /// What a unit of it is worth at the top. The goodness metric here is that of the top over this.
    pub weight: f64,
}

impl Share {
    /// How much of the first state's value less the second's is due to this part.
    pub fn contribution(&self) -> f64 {
        self.weight * (self.values[0] - self.values[1])
    }
}

impl Formula {
    /// Compares two states.
    pub fn contrast<P: Observable>(&self, problem: &P, states: [&P::State; 2], goal: &P::Goal) -> Contrast<'_> {
        let steps = states.map(|state| {
            let (mut inputs, mut machine) = (Inputs::default(), self.machine());
            self.read(problem, state, goal, &mut inputs);
            machine.value(inputs.row(0));
            machine.registers.steps
        });
        Contrast { formula: self, steps }
    }
}

impl Contrast<'_> {
    fn share(&self, step: u32, weight: f64) -> Share {
        Share { step, values: self.steps.each_ref().map(|steps| steps[step as usize]), weight }
    }

    /// The name of a feature, or of a named formula.
    pub fn name(&self, share: &Share) -> &str {
        self.formula.compiled.program.names.get(&share.step).map_or("", String::as_str)
    }

    /// The outermost named parts that differ. Their contributions add up to the whole difference.
    pub fn top(&self) -> Vec<Share> {
        self.named_within([(self.steps[0].len() as u32 - 1, self.formula.units.scale)].into())
    }

    /// The named parts of `whole` that differ. Their contributions add up to its own, unless it is a feature and has none.
    pub fn parts(&self, whole: &Share) -> Vec<Share> {
        let mut weights = BTreeMap::new();
        self.pass_down(whole, &mut weights);
        self.named_within(weights)
    }

    /// Whether it is read from the state, and not worked out.
    pub fn is_primitive(&self, share: &Share) -> bool {
        !matches!(self.formula.compiled.program.steps[share.step as usize], Node::Apply(..))
    }

    fn named_within(&self, mut weights: BTreeMap<u32, f64>) -> Vec<Share> {
        let mut found = Vec::new();
        while let Some((step, weight)) = weights.pop_last() {
            let share = self.share(step, weight);
            if self.name(&share).is_empty() {
                self.pass_down(&share, &mut weights);
            } else if share.contribution() != 0.0 {
                found.push(share);
            }
        }
        found
    }

    fn pass_down(&self, whole: &Share, weights: &mut BTreeMap<u32, f64>) {
        let Node::Apply(operation, arguments) = self.formula.compiled.program.steps[whole.step as usize] else {
            return;
        };
        let values = arguments.map(|argument| self.share(argument, 0.0).values);
        for (place, &argument) in arguments[..operation.arity()].iter().enumerate() {
            let change = values[place][0] - values[place][1];
            if change != 0.0 && change.is_finite() {
                *weights.entry(argument).or_default() += whole.weight * shapley(operation, values, place) / change;
            }
        }
    }
}

/// The mean, over the orders in which the arguments could change, of what the one at `place` does to the result.
fn shapley(operation: Operation, values: [[f64; 2]; 3], place: usize) -> f64 {
    const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let effect = |order: [usize; 3]| {
        let (mut arguments, mut effects) = (values.map(|pair| pair[1]), [0.0; 3]);
        for next in order {
            let before = operation.apply(arguments);
            arguments[next] = values[next][0];
            effects[next] = operation.apply(arguments) - before;
        }
        // Half of one state and half of the other may make no sense, as in the branch of an `if` that is not taken.
        effects.iter().all(|effect| effect.is_finite()).then_some(effects[place])
    };
    let effects: Vec<f64> = ORDERS.into_iter().filter_map(effect).collect();
    if effects.is_empty() {
        let [first, second] = [0, 1].map(|state| operation.apply(values.map(|pair| pair[state])));
        return if place == 0 { first - second } else { 0.0 };
    }
    effects.iter().sum::<f64>() / effects.len() as f64
}
