//! Values states in a search, updating the first layer by the facts that each move changed.

use pulp::{Arch, Simd, WithSimd};

use super::Network;
use super::block::Block;
use super::upper::{Pass, Upper};
use crate::evaluator::Valuer;
use crate::problem::{FactChanges, Observable};

/// After this many updates in a row the sums are made afresh, before rounding errors can grow.
const MOST_UPDATES: u32 = 32;

/// With this many views, a shortlist by one of them saves time.
const MANY_VIEWS: usize = 4;

pub(in crate::evaluator) struct NetworkValuer<'n, P: Observable> {
    network: &'n Network,
    arch: Arch,
    /// How many of the network's views it uses.
    views: usize,
    /// The state that was developed last, and how many facts a state has.
    parent: Option<(P::State, usize)>,
    parent_sums: Vec<Block>,
    /// The states valued last, one of which is usually developed next.
    recent: Vec<P::State>,
    recent_sums: Vec<Block>,
    updates: u32,
    changes: FactChanges,
    /// The changes as another view sees them.
    seen: Vec<u32>,
    quantities: Vec<f64>,
    spare_sums: Vec<Block>,
    pass: Pass,
    lone_value: Vec<f64>,
}

impl<'n, P: Observable> NetworkValuer<'n, P> {
    pub fn new(network: &'n Network, arch: Arch, views: usize) -> Self {
        Self {
            network,
            arch,
            views,
            parent: None,
            parent_sums: vec![Block::ZERO; network.columns * views],
            recent: Vec::new(),
            recent_sums: Vec::new(),
            updates: 0,
            changes: FactChanges::default(),
            seen: Vec::new(),
            quantities: vec![0.0; network.quantities],
            spare_sums: vec![Block::ZERO; network.columns * views],
            pass: Pass::new(network.columns),
            lone_value: Vec::new(),
        }
    }

    /// Makes `parent_sums` those of `state`, from the nearest sums that are at hand.
    #[inline(always)]
    fn move_to<S: Simd>(&mut self, simd: S, problem: &P, state: &P::State, goal: &P::Goal) {
        let Self { network, parent, parent_sums, recent, recent_sums, spare_sums, updates, changes, seen, .. } = self;
        *updates += 1;
        if let Some((last, facts)) = parent.as_mut().filter(|_| *updates < MOST_UPDATES) {
            if let Some(place) = recent.iter().position(|child| child == state) {
                parent_sums.copy_from_slice(&recent_sums[place * spare_sums.len()..][..spare_sums.len()]);
                return last.clone_from(state);
            }
            // If one move changes few of the facts, the last parent is probably near too.
            if 3 * (changes.lost.len() + changes.gained.len()) < *facts {
                changes.clear();
                problem.fact_changes(last, state, goal, changes);
                if changes.lost.len() + changes.gained.len() < *facts {
                    network.sum_views(simd, Some(parent_sums), changes, seen, spare_sums);
                    std::mem::swap(parent_sums, spare_sums);
                    return last.clone_from(state);
                }
            }
        }
        changes.clear();
        problem.facts(state, goal, |fact| changes.gained.push(fact));
        network.sum_views(simd, None, changes, seen, parent_sums);
        (*parent, *updates) = (Some((state.clone(), changes.gained.len())), 0);
    }
}

impl<P: Observable> Valuer<P> for NetworkValuer<'_, P> {
    fn aims_at_any_goal(&self) -> bool {
        false
    }

    fn twin(&self) -> Option<Box<dyn Valuer<P> + Send + '_>> {
        Some(Box::new(Self::new(self.network, self.arch, self.views)))
    }

    fn rough(&self) -> Option<Box<dyn Valuer<P> + '_>> {
        (self.views >= MANY_VIEWS).then(|| Box::new(Self::new(self.network, self.arch, 1)) as _)
    }

    fn value(&mut self, problem: &P, state: &P::State, goal: &P::Goal) -> f64 {
        // Forgetting the last search makes each one's values independent of what came before.
        self.recent.clear();
        self.parent = None;
        let mut values = std::mem::take(&mut self.lone_value);
        self.children(problem, state, std::slice::from_ref(state), goal, &mut values);
        let value = values.pop().unwrap_or(f64::NAN);
        self.lone_value = values;
        value
    }

    fn children(
        &mut self,
        problem: &P,
        parent: &P::State,
        children: &[P::State],
        goal: &P::Goal,
        values: &mut Vec<f64>,
    ) {
        self.arch.dispatch(Family { valuer: self, problem, parent, children, goal, values });
    }
}

struct Family<'a, 'n, P: Observable> {
    valuer: &'a mut NetworkValuer<'n, P>,
    problem: &'a P,
    parent: &'a P::State,
    children: &'a [P::State],
    goal: &'a P::Goal,
    values: &'a mut Vec<f64>,
}

impl<P: Observable> WithSimd for Family<'_, '_, P> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { valuer, problem, parent, children, goal, values } = self;
        valuer.move_to(simd, problem, parent, goal);
        let NetworkValuer {
            network,
            views,
            parent_sums,
            recent,
            recent_sums,
            changes,
            quantities,
            spare_sums,
            seen,
            pass,
            ..
        } = valuer;
        let columns = parent_sums.len();
        children.clone_into(recent);
        if recent_sums.len() < children.len() * columns {
            recent_sums.resize(children.len() * columns, Block::ZERO);
        }
        let (upper, share) = (Upper::of(&network.upper), network.unit / *views as f32);
        changes.clear();
        for (child, sums) in children.iter().zip(recent_sums.chunks_exact_mut(columns)) {
            changes.clear_for_sibling();
            if child != parent {
                problem.fact_changes(parent, child, goal, changes);
            }
            network.sum_views(simd, Some(parent_sums), changes, seen, sums);
            let mut sums = &*sums;
            if !quantities.is_empty() {
                problem.quantities(child, goal, quantities);
                spare_sums.copy_from_slice(sums);
                network.add_quantities(simd, quantities, spare_sums);
                sums = spare_sums;
            }
            let mut total = 0.0;
            for view in sums.chunks_exact(network.columns) {
                total += upper.forward(simd, view, pass);
            }
            values.push((total * share).into());
        }
    }
}
