//! Values states in a search, updating the first layer by the facts that each move changed.

use pulp::{Arch, Simd, WithSimd};

use super::Network;
use super::block::Block;
use crate::evaluator::Valuer;
use crate::problem::{FactChanges, Problem};

/// After this many updates in a row the sums are made afresh, before rounding errors can grow.
const MOST_UPDATES: u32 = 32;

pub(in crate::evaluator) struct NetworkValuer<'n, P: Problem> {
    network: &'n Network,
    arch: Arch,
    parent_sums: Vec<Block>,
    /// The states valued last, one of which is usually developed next.
    recent: Vec<P::State>,
    recent_sums: Vec<Block>,
    updates: u32,
    changes: FactChanges,
    quantities: Vec<f64>,
    whole_sums: Vec<Block>,
    room: Vec<u16>,
    lone_value: Vec<f64>,
}

impl<'n, P: Problem> NetworkValuer<'n, P> {
    pub fn new(network: &'n Network, arch: Arch) -> Self {
        Self {
            network,
            arch,
            parent_sums: vec![Block::ZERO; network.columns],
            recent: Vec::new(),
            recent_sums: Vec::new(),
            updates: 0,
            changes: FactChanges::default(),
            quantities: vec![0.0; network.quantities],
            whole_sums: vec![Block::ZERO; network.columns],
            room: network.room(),
            lone_value: Vec::new(),
        }
    }
}

impl<P: Problem> Valuer<P> for NetworkValuer<'_, P> {
    fn aims_at_any_goal(&self) -> bool {
        false
    }

    fn twin(&self) -> Option<Box<dyn Valuer<P> + Send + '_>> {
        Some(Box::new(Self::new(self.network, self.arch)))
    }

    fn value(&mut self, problem: &P, state: &P::State, goal: &P::Goal) -> f64 {
        // Forgetting the last search makes each one's values independent of what came before.
        self.recent.clear();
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

struct Family<'a, 'n, P: Problem> {
    valuer: &'a mut NetworkValuer<'n, P>,
    problem: &'a P,
    parent: &'a P::State,
    children: &'a [P::State],
    goal: &'a P::Goal,
    values: &'a mut Vec<f64>,
}

impl<P: Problem> WithSimd for Family<'_, '_, P> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { valuer, problem, parent, children, goal, values } = self;
        let NetworkValuer {
            network,
            parent_sums,
            recent,
            recent_sums,
            updates,
            changes,
            quantities,
            whole_sums,
            room,
            ..
        } = valuer;
        let columns = network.columns;
        match recent.iter().position(|state| state == parent).filter(|_| *updates < MOST_UPDATES) {
            Some(place) => {
                parent_sums.copy_from_slice(&recent_sums[place * columns..][..columns]);
                *updates += 1;
            }
            None => {
                changes.clear();
                problem.facts(parent, goal, |fact| changes.gained.push(fact));
                network.sum_facts(simd, network.biases(), &[], &changes.gained, parent_sums);
                *updates = 0;
            }
        }
        children.clone_into(recent);
        if recent_sums.len() < children.len() * columns {
            recent_sums.resize(children.len() * columns, Block::ZERO);
        }
        let upper = network.upper();
        changes.clear();
        for (child, sums) in children.iter().zip(recent_sums.chunks_exact_mut(columns)) {
            changes.clear_for_sibling();
            if child != parent {
                problem.fact_changes(parent, child, goal, changes);
            }
            network.sum_facts(simd, parent_sums, &changes.lost, &changes.gained, sums);
            let mut sums = &*sums;
            if !quantities.is_empty() {
                problem.quantities(child, goal, quantities);
                whole_sums.copy_from_slice(sums);
                network.add_quantities(simd, quantities, whole_sums);
                sums = whole_sums;
            }
            values.push(upper.forward(simd, sums, room).value.into());
        }
    }
}
