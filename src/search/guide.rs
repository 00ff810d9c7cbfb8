//! Search with someone looking on, who sees the frontier and chooses or revalues nodes.

use serde::{Deserialize, Serialize};

use super::frontier::Rank;
use super::traverser::usable_value;
use super::{NodeId, Traverser};
use crate::Result;
use crate::evaluator::{Evaluator, Formula};
use crate::problem::Problem;

/// Has a say in a search, between developments.
pub trait Guide<P: Problem> {
    /// Looks at the search and may change its order. Gives the developments to make before the next
    /// look, or 0 to resign.
    fn consult(&mut self, traverser: &mut Traverser<P>, goal: &P::Goal) -> Result<u64>;
}

impl<P: Problem> Traverser<'_, P> {
    /// Up to `count` undeveloped nodes, the best first, each with its W × cost + value.
    pub fn leaders(&mut self, count: usize) -> Vec<(NodeId, f64)> {
        let leaders: Vec<_> = std::iter::from_fn(|| self.frontier.take()).take(count).collect();
        leaders.iter().for_each(|&(rank, node)| self.frontier.restore(rank, node));
        leaders.into_iter().map(|(rank, node)| (node, rank.priority())).collect()
    }

    /// Gives an undeveloped node another value. Says whether there was such a node.
    pub fn revalue(&mut self, node: NodeId, value: f64) -> bool {
        let (mut passed, mut found) = (Vec::new(), false);
        while let Some((rank, taken)) = self.frontier.take() {
            found = taken == node;
            passed.push((if found { Rank::of(self.weight, self.tree.cost(node).into(), value) } else { rank }, taken));
            if found {
                break;
            }
        }
        passed.into_iter().for_each(|(rank, node)| self.frontier.restore(rank, node));
        found
    }

    /// Makes an undeveloped node the next to be developed. Says whether there was such a node.
    pub fn choose(&mut self, node: NodeId) -> bool {
        self.revalue(node, f64::NEG_INFINITY)
    }
}

/// A formula that stands in for a person, so that an experiment can measure what advice is worth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Advice {
    /// How the adviser values a state.
    pub formula: String,
    /// The developments from one choice to the next.
    pub every: u64,
    /// How many of the leading nodes it chooses from.
    pub among: usize,
}

pub(super) struct Adviser<'p, P: Problem> {
    problem: &'p P,
    advice: Advice,
    judgement: Evaluator,
}

impl<'p, P: Problem> Adviser<'p, P> {
    pub fn new(problem: &'p P, advice: &Advice) -> Result<Self> {
        let judgement =
            Formula::parse(&advice.formula, problem.profile()).map_err(|error| error.within("advice.formula"))?;
        Ok(Self { problem, advice: advice.clone(), judgement: judgement.into() })
    }
}

impl<P: Problem> Guide<P> for Adviser<'_, P> {
    fn consult(&mut self, traverser: &mut Traverser<P>, goal: &P::Goal) -> Result<u64> {
        let (mut valuer, mut favourite) = (self.judgement.valuer(), None);
        for (node, _) in traverser.leaders(self.advice.among) {
            let state = traverser.tree().state(node);
            let value = usable_value(self.problem, state, goal, valuer.value(self.problem, state, goal))?;
            favourite = favourite.filter(|&(_, least)| least <= value).or(Some((node, value)));
        }
        favourite.map(|(node, _)| traverser.choose(node));
        Ok(self.advice.every)
    }
}
