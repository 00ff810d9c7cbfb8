//! States whose true distances are known, against which an evaluator's values are drawn.

use crate::evaluator::Evaluator;
use crate::problem::{Instance, Problem};
use crate::random::Streams;
use crate::search::{Ending, SearchSettings, Searcher};

const WALKS: usize = 300;
const LARGEST_TREE: usize = 30_000;
/// Walks grow longer, so after this many failures in a row the rest are out of reach too.
const PATIENCE: usize = 8;

/// An evaluator's value of a state, and the state's true distance from the goal.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The cost of a cheapest path.
    pub distance: f64,
    /// The value.
    pub value: f64,
}

pub(super) struct Landmarks<P: Problem>(Vec<(Instance<P>, f64)>);

impl<P: Problem> Landmarks<P> {
    /// Walks ever further from the goal, for as long as a small A* search can find the way back.
    pub fn find(problem: &P, admissible: &Evaluator) -> Self {
        let mut found = Vec::new();
        let Ok(mut a_star) = Searcher::new(problem, &SearchSettings::weighted(1.0).capped(LARGEST_TREE)) else {
            return Self(found);
        };
        let (streams, mut valuer) = (Streams::new(0, ""), admissible.valuer());
        let longest = problem.profile().longest_walk.min(60);
        let mut failures = 0;
        for walk in 0..WALKS {
            let instance =
                problem.instance_near_goal(1 + walk * longest / WALKS, &mut streams.stream("landmark", walk as u64));
            match a_star.solve(&instance, &mut *valuer) {
                Ok(outcome) if outcome.ending == Ending::Solved => {
                    failures = 0;
                    found.extend((outcome.effort.path_length > 0).then_some((instance, outcome.effort.cost)));
                }
                _ if failures + 1 == PATIENCE => break,
                _ => failures += 1,
            }
        }
        Self(found)
    }

    pub fn estimates(&self, problem: &P, evaluator: &Evaluator) -> Vec<Estimate> {
        let mut valuer = evaluator.valuer();
        let estimate = |(instance, distance): &(Instance<P>, f64)| Estimate {
            distance: *distance,
            value: valuer.value(problem, &instance.start, &instance.goal),
        };
        self.0.iter().map(estimate).collect()
    }
}
