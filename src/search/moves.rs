//! Single moves: ranking them, and finding the one between two states.

use super::traverser::usable_value;
use crate::Result;
use crate::evaluator::Valuer;
use crate::problem::{Instance, Problem};

/// A move, where it leads, and the value there.
pub struct RankedMove<P: Problem> {
    /// The move.
    pub name: P::Move,
    /// Its result.
    pub state: P::State,
    /// The value of that state, which is 0 at the goal.
    pub value: f64,
}

/// Every move from the start of `instance`, the lowest value first.
pub fn rank_moves<P: Problem>(
    problem: &P,
    instance: &Instance<P>,
    valuer: &mut dyn Valuer<P>,
) -> Result<Vec<RankedMove<P>>> {
    let mut moves = Vec::new();
    problem.successors(&instance.start, &instance.goal, |name, state, _| {
        moves.push(RankedMove::<P> { name, state, value: 0.0 })
    });
    for RankedMove { state, value, .. } in &mut moves {
        *value = usable_value(problem, state, &instance.goal, valuer.value(problem, state, &instance.goal))? + 0.0;
    }
    moves.sort_by(|a, b| a.value.total_cmp(&b.value));
    Ok(moves)
}

pub(super) fn cheapest_move<P: Problem>(
    problem: &P,
    from: &P::State,
    to: &P::State,
    goal: &P::Goal,
) -> Option<(P::Move, P::Cost)> {
    let mut cheapest = None;
    problem.successors(from, goal, |name, state, cost| {
        if state == *to && cheapest.is_none_or(|(_, least)| cost < least) {
            cheapest = Some((name, cost));
        }
    });
    cheapest
}
