//! Search from both ends of a symmetric graph: two trees, each growing toward the other's root.

use super::{Ending, NodeId, Progress, Traverser};
use crate::Result;
use crate::evaluator::Valuer;
use crate::problem::Problem;

/// Develops the two trees in turn, `limit` times in all, until they touch. Gives the path's states
/// after the start: to the goal, or else to the best undeveloped node of the first tree.
pub(super) fn meet<P: Problem>(
    mut sides: [(&mut Traverser<P>, &P::Goal); 2],
    limit: u64,
    valuer: &mut dyn Valuer<P>,
) -> Result<(Ending, Vec<P::State>)> {
    let states = |side: &Traverser<P>, node| {
        side.tree.path_to(node).into_iter().map(|node| side.tree.state(node).clone()).collect::<Vec<_>>()
    };
    let mut is_open = [true; 2];
    for turn in [0, 1].into_iter().cycle() {
        if is_open == [false; 2] || sides[0].0.effort.developed + sides[1].0.effort.developed >= limit {
            break;
        }
        if !is_open[turn] {
            continue;
        }
        let (side, goal) = &mut sides[turn];
        let first_new = side.tree.size() as NodeId;
        match side.advance(1, goal, valuer, &mut ())? {
            Progress::Found(node) if turn == 0 => return Ok((Ending::Solved, states(side, node).split_off(1))),
            Progress::Exhausted if turn == 0 => return Ok((Ending::Unreachable, Vec::new())),
            Progress::Full(_) | Progress::Exhausted => is_open[turn] = false,
            Progress::Found(_) | Progress::Paused => {}
        }
        let (ours, theirs) = (&sides[turn].0.tree, &sides[1 - turn].0.tree);
        if let Some(mut touching) =
            (first_new..ours.size() as NodeId).find_map(|node| Some([node, theirs.find(ours.state(node))?]))
        {
            touching.rotate_left(turn);
            let (forward, back) = (states(sides[0].0, touching[0]), states(sides[1].0, touching[1]));
            return Ok((Ending::Solved, forward.into_iter().skip(1).chain(back.into_iter().rev().skip(1)).collect()));
        }
    }
    let best = sides[0].0.best().unwrap_or(0);
    Ok((Ending::Resigned, states(sides[0].0, best).split_off(1)))
}
