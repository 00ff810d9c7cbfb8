//! Beam search: each layer is the most promising children of the one before.

use rayon::prelude::*;

use super::frontier::Rank;
use super::index::hash_of;
use super::traverser::usable_value;
use super::{Ending, NodeId, Traverser, Tree};
use crate::Result;
use crate::evaluator::Valuer;
use crate::problem::Problem;

/// The nodes that are developed in one go. It is fixed, so that no value depends on the threads.
const SHARE: usize = 64;
/// A beam at least this wide is worth spreading over the cores.
pub(super) const WIDE: usize = 16 * SHARE;

/// A shortlist is this many times the beam's width.
const SHORTLIST: usize = 3;

/// A child that is in no earlier layer.
struct Candidate<P: Problem> {
    state: P::State,
    parent: NodeId,
    cost: P::Cost,
}

/// What one share of a layer gave.
struct Brood<P: Problem> {
    candidates: Vec<Candidate<P>>,
    /// Each one's rank, joined with its place in `candidates`.
    keys: Vec<u128>,
    generated: u64,
    /// The cheapest that meets the goal.
    found: Option<usize>,
}

impl<P: Problem> Traverser<'_, P> {
    /// Grows the tree that was just begun by layers of `width` nodes, for at most `limit`
    /// developments. Gives the node that meets the goal, or else the best of the last layer.
    pub(super) fn sweep(
        &mut self,
        width: usize,
        limit: u64,
        goal: &P::Goal,
        valuer: &mut dyn Valuer<P>,
    ) -> Result<(Ending, NodeId)> {
        if self.problem.is_goal(self.tree.state(0), goal) {
            return Ok((Ending::Solved, 0));
        }
        let (mut first, mut has_lost_nodes) = (0, false);
        loop {
            let layer: Vec<NodeId> =
                (first..self.tree.size() as NodeId).take((limit - self.effort.developed) as usize).collect();
            let room = self.cap - self.tree.size();
            if layer.is_empty() || room == 0 {
                return Ok((Ending::Resigned, first));
            }
            has_lost_nodes |= layer.len() < self.tree.size() - first as usize;
            // A shortlist is worth its cost only where it leaves out most of the children.
            let is_bushy = self.effort.generated > 2 * SHORTLIST as u64 * self.effort.developed;
            let rough =
                valuer.rough().filter(|_| is_bushy).map(|mut rough| self.breed(&layer, width, goal, &mut *rough));
            let broods = match rough {
                Some(broods) => self.shortlist(broods?, width, goal, valuer)?,
                None => self.breed(&layer, width, goal, valuer)?,
            };
            self.effort.developed += layer.len() as u64;
            self.effort.generated += broods.iter().map(|brood| brood.generated).sum::<u64>();
            let last_first = std::mem::replace(&mut first, self.tree.size() as NodeId);
            self.tree.reserve(width.min(room).min(broods.iter().map(|brood| brood.keys.len()).sum()))?;
            let found = broods.iter().filter_map(|brood| Some(&brood.candidates[brood.found?]));
            if let Some(cheapest) = found.reduce(|least, other| if other.cost < least.cost { other } else { least }) {
                self.admit(cheapest);
                return Ok((Ending::Solved, first));
            }
            has_lost_nodes |= self.admit_best(&broods, width.min(room));
            if self.tree.size() == first as usize {
                return Ok(if has_lost_nodes { (Ending::Resigned, last_first) } else { (Ending::Unreachable, 0) });
            }
        }
    }

    fn breed(
        &self,
        layer: &[NodeId],
        width: usize,
        goal: &P::Goal,
        valuer: &mut dyn Valuer<P>,
    ) -> Result<Vec<Brood<P>>> {
        let (problem, tree, weight) = (self.problem, &self.tree, self.weight);
        let shares = layer.chunks(SHARE).collect();
        share_out(shares, width, valuer, |share, valuer| Brood::of(problem, tree, weight, share, goal, valuer))
    }

    /// Ranks the best of the candidates again, by `valuer`, and puts all the others behind them.
    fn shortlist(
        &self,
        broods: Vec<Brood<P>>,
        width: usize,
        goal: &P::Goal,
        valuer: &mut dyn Valuer<P>,
    ) -> Result<Vec<Brood<P>>> {
        let (problem, weight) = (self.problem, self.weight);
        let mut keys: Vec<u128> = broods.iter().flat_map(|brood| &brood.keys).copied().collect();
        let first_left_out =
            if keys.len() > SHORTLIST * width { *keys.select_nth_unstable(SHORTLIST * width).1 } else { u128::MAX };
        share_out(broods, width, valuer, |mut brood, valuer| {
            for ((key, candidate), place) in brood.keys.iter_mut().zip(&brood.candidates).zip(0..) {
                let state = &candidate.state;
                let value = if *key < first_left_out {
                    usable_value(problem, state, goal, valuer.value(problem, state, goal))?
                } else {
                    f64::MAX
                };
                *key = candidate.rank(weight, value).with_number(place);
            }
            Ok(brood)
        })
    }

    /// Stores the best `count` different candidates, and says whether any others were dropped.
    fn admit_best(&mut self, broods: &[Brood<P>], count: usize) -> bool {
        let mut starts = vec![0];
        let mut keys = Vec::with_capacity(broods.iter().map(|brood| brood.keys.len()).sum());
        for brood in broods {
            let start = keys.len() as u128;
            keys.extend(brood.keys.iter().map(|key| key + start));
            starts.push(keys.len());
        }
        let (full, mut rest) = (self.tree.size() + count, &mut keys[..]);
        // Some will prove to be duplicates, so the best are picked out a few more at a time.
        while !rest.is_empty() {
            let (wanted, all) = (((full - self.tree.size()) * 5 / 4 + count / 16 + 1).min(rest.len()), rest);
            all.select_nth_unstable(wanted - 1);
            let best;
            (best, rest) = all.split_at_mut(wanted);
            if count >= WIDE {
                best.par_sort_unstable()
            } else {
                best.sort_unstable()
            }
            for place in best.iter().map(|&key| key as u32 as usize) {
                let brood = starts.partition_point(|&start| start <= place) - 1;
                let candidate = &broods[brood].candidates[place - starts[brood]];
                if self.tree.size() < full {
                    self.admit(candidate);
                } else if self.tree.find(&candidate.state).is_none() {
                    return true;
                }
            }
        }
        false
    }

    fn admit(&mut self, Candidate { state, parent, cost }: &Candidate<P>) {
        let place = self.tree.place_of(hash_of(state), state);
        match place.node {
            Some(twin) => self.tree.take_cheaper_way(twin, *parent, *cost),
            None => {
                self.tree.add(place, state.clone(), *parent, Some(*cost));
                self.effort.tree_size += 1;
            }
        }
    }
}

/// Does `work` on each share: on all cores, if the beam is wide and the valuer has twins.
fn share_out<P: Problem, S: Send, T: Send>(
    shares: Vec<S>,
    width: usize,
    valuer: &mut dyn Valuer<P>,
    work: impl Fn(S, &mut dyn Valuer<P>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    if width < WIDE || valuer.twin().is_none() {
        return shares.into_iter().map(|share| work(share, valuer)).collect();
    }
    let twins: Vec<_> = shares.iter().flat_map(|_| valuer.twin()).collect();
    let results: Vec<_> = shares.into_par_iter().zip(twins).map(|(share, mut twin)| work(share, &mut *twin)).collect();
    results.into_iter().collect()
}

impl<P: Problem> Candidate<P> {
    #[inline]
    fn rank(&self, weight: f64, value: f64) -> Rank {
        Rank::of(weight, if weight > 0.0 { self.cost.into() } else { 0.0 }, value)
    }
}

impl<P: Problem> Brood<P> {
    fn of(
        problem: &P,
        tree: &Tree<P>,
        weight: f64,
        share: &[NodeId],
        goal: &P::Goal,
        valuer: &mut dyn Valuer<P>,
    ) -> Result<Self> {
        let mut brood = Self {
            candidates: Vec::with_capacity(4 * share.len()),
            keys: Vec::with_capacity(4 * share.len()),
            generated: 0,
            found: None,
        };
        let (mut made, mut children, mut costs, mut values) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for &parent in share {
            let (state, came_from) = (tree.state(parent), tree.state(tree.parent(parent)));
            problem.successors(state, goal, |_, child, step| {
                brood.generated += 1;
                if child != *came_from {
                    let hash = hash_of(&child);
                    tree.index.warm(hash);
                    made.push((hash, child, step));
                }
            });
            for (_, child, step) in made.drain(..).filter(|(hash, child, _)| tree.place_of(*hash, child).node.is_none())
            {
                children.push(child);
                costs.push(tree.cost(parent) + step);
            }
            valuer.children(problem, state, &children, goal, &mut values);
            for ((state, cost), value) in children.drain(..).zip(costs.drain(..)).zip(values.drain(..)) {
                let place = brood.candidates.len();
                if problem.is_goal(&state, goal) && brood.found.is_none_or(|found| cost < brood.candidates[found].cost)
                {
                    brood.found = Some(place);
                }
                let value = usable_value(problem, &state, goal, value)?;
                let candidate = Candidate { state, parent, cost };
                brood.keys.push(candidate.rank(weight, value).with_number(place as u32));
                brood.candidates.push(candidate);
            }
        }
        Ok(brood)
    }
}
