//! Exact distances to the goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexSet;

use super::{Ending, SearchSettings, Searcher, search_each};
use crate::evaluator::{Evaluator, Formula};
use crate::problem::{Instance, Problem};
use crate::{Error, Result};

/// The most states that are enumerated.
const MOST_STATES: usize = 4_000_000;
/// The most memory for their states and arcs, in bytes.
const MOST_BYTES: usize = 1 << 30;

/// Every state that can be reached from the start of `instance`, with its distance to the goal.
/// That is infinite where there is no path.
pub fn enumerate<P: Problem>(problem: &P, instance: &Instance<P>) -> Result<Vec<(P::State, f64)>> {
    let mut states = IndexSet::<_, foldhash::fast::FixedState>::from_iter([instance.start.clone()]);
    let mut arcs: Vec<(u32, u32, f64)> = Vec::new();
    let bytes = problem.state_bytes(&instance.start) + 24;
    let mut from = 0;
    while let Some(state) = states.get_index(from).cloned() {
        problem.successors(&state, &instance.goal, |_, child, cost| {
            arcs.push((states.insert_full(child).0 as u32, from as u32, cost.into()))
        });
        if states.len() > MOST_STATES || states.len() * bytes + arcs.len() * 16 > MOST_BYTES {
            return Err(Error::Input(format!(
                "{} is too large to enumerate: the limit is {MOST_STATES} states or 1 GiB",
                problem.profile().name
            )));
        }
        from += 1;
    }

    // Dijkstra's algorithm, backward from every goal. Costs are never negative, so their bits keep their order.
    arcs.sort_unstable_by_key(|arc| arc.0);
    let goals = (0..).zip(&states).filter(|(_, state)| problem.is_goal(state, &instance.goal));
    let mut waiting: BinaryHeap<Reverse<(u64, u32)>> = goals.map(|(node, _)| Reverse((0, node))).collect();
    let mut distances = vec![f64::INFINITY; states.len()];
    while let Some(Reverse((bits, node))) = waiting.pop() {
        if distances[node as usize].is_infinite() {
            distances[node as usize] = f64::from_bits(bits);
            let inward = arcs[arcs.partition_point(|arc| arc.0 < node)..].iter().take_while(|arc| arc.0 == node);
            let open = inward.filter(|arc| distances[arc.1 as usize].is_infinite());
            waiting.extend(open.map(|&(_, from, cost)| Reverse(((f64::from_bits(bits) + cost).to_bits(), from))));
        }
    }
    Ok(states.into_iter().zip(distances).collect())
}

/// The cost of a cheapest path for each instance, by A*. It is NaN where there is no path.
pub fn optimal_costs<P: Problem>(problem: &P, instances: &[Instance<P>]) -> Result<Vec<f64>> {
    let Some(sample) = instances.first() else { return Ok(Vec::new()) };
    let admissible = Evaluator::from(Formula::parse(&problem.profile().admissible, problem.profile())?);
    let (a_star, is_hopeless) = (SearchSettings::weighted(1.0), std::sync::OnceLock::new());
    let prepare = || Ok((Searcher::new(problem, &a_star)?, admissible.valuer()));
    let costs =
        search_each(problem, &a_star, &sample.start, instances.len(), prepare, |(searcher, valuer), number| {
            if is_hopeless.get().is_some() {
                return Ok(f64::NAN);
            }
            let outcome = searcher.solve(&instances[number], &mut **valuer)?;
            if outcome.ending == Ending::Resigned {
                is_hopeless.get_or_init(|| outcome.effort.tree_size);
            }
            Ok(if outcome.ending == Ending::Solved { outcome.effort.cost } else { f64::NAN })
        })?;
    match is_hopeless.get() {
        Some(nodes) => Err(Error::Input(format!(
            "A* cannot find every exact distance within {nodes} nodes; give optimal lengths in a file"
        ))),
        None => costs.into_iter().collect(),
    }
}
