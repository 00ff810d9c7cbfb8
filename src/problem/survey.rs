//! What a few of a problem's states show of it. The defaults for learning come from this.

use super::Problem;
use crate::random::Streams;

const WALKS: usize = 32;
const LONGEST_WALK: usize = 64;
/// The most moves from one state for which a way back is sought.
const MOVES_TRIED: usize = 32;

/// The shape of a problem's graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Survey {
    /// The mean number of moves from a state.
    pub branching: f64,
    /// The mean cost of a move, which is above 0.
    pub step_cost: f64,
    /// The greatest cost of a move that was seen.
    pub greatest_cost: f64,
    /// Roughly how many moves a solution takes.
    pub depth: usize,
    /// Whether some move cannot be undone by another, so that there may be dead ends.
    pub has_one_way_moves: bool,
    /// Whether every move seen can be undone at the same cost.
    pub is_symmetric: bool,
}

impl Default for Survey {
    /// The Fifteen-puzzle's.
    fn default() -> Self {
        Self {
            branching: 3.0,
            step_cost: 1.0,
            greatest_cost: 1.0,
            depth: 64,
            has_one_way_moves: false,
            is_symmetric: true,
        }
    }
}

impl Survey {
    /// Looks at the ends of some walks from the goal. The result is the same every time.
    pub fn of<P: Problem>(problem: &P) -> Self {
        let (depth, streams) = (problem.profile().longest_walk.max(1), Streams::new(0, ""));
        let mut survey = Self { depth, greatest_cost: 0.0, ..Self::default() };
        let (mut moves, mut costs) = (0, 0.0);
        for walk in 0..WALKS {
            let steps = 1 + walk * depth.min(LONGEST_WALK) / WALKS;
            let instance = problem.instance_near_goal(steps, &mut streams.stream("survey", walk as u64));
            let (mut tried, goal) = (0, &*instance.goal);
            problem.successors(&instance.start, goal, |_, child, cost| {
                (moves, tried, costs) = (moves + 1, tried + 1, costs + cost.into());
                survey.greatest_cost = survey.greatest_cost.max(cost.into());
                if tried <= MOVES_TRIED && !problem.profile().is_symmetric {
                    let (mut leads_back, mut costs_the_same) = (false, false);
                    problem.successors(&child, goal, |_, next, back| {
                        leads_back |= next == instance.start;
                        costs_the_same |= next == instance.start && back == cost;
                    });
                    survey.has_one_way_moves |= !leads_back;
                    survey.is_symmetric &= costs_the_same;
                }
            });
        }
        survey.branching = (f64::from(moves) / WALKS as f64).max(1.0);
        survey.step_cost = if costs > 0.0 { costs / f64::from(moves) } else { 1.0 };
        survey
    }
}
