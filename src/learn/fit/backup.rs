//! Samuel's lookahead: values backed up from the edge of a search to the nodes within it.

use crate::search::{NodeId, Watcher};

/// The arcs and values that one search saw.
#[derive(Default)]
pub(in crate::learn) struct Backup {
    values: Vec<f64>,
    /// By node: the cost of the path by which it was found.
    costs: Vec<f64>,
    developed: Vec<NodeId>,
    arcs: Vec<(NodeId, NodeId, f64)>,
}

impl Watcher for Backup {
    #[inline]
    fn node(&mut self, value: f64) {
        // No distance is negative, whatever an untrained evaluator says.
        self.values.push(value.max(0.0));
    }

    #[inline]
    fn develop(&mut self, node: NodeId) {
        self.developed.push(node);
    }

    #[inline]
    fn arc(&mut self, to: NodeId, cost: f64) {
        let from = self.developed[self.developed.len() - 1];
        if to as usize == self.costs.len() {
            self.costs.push(self.costs[from as usize] + cost);
        }
        self.arcs.push((from, to, cost));
    }
}

impl Backup {
    pub fn clear(&mut self) {
        self.values.clear();
        self.costs.clear();
        self.costs.push(0.0);
        self.developed.clear();
        self.arcs.clear();
    }

    pub fn cost_to(&self, node: NodeId) -> f64 {
        self.costs[node as usize]
    }

    /// Each developed node's cheapest way, over all arcs seen, to an undeveloped node's value.
    /// A node with no way out is a dead end, and its label is infinite.
    /// A path of cost `known` leads from the root to the goal. For `boost`, see [`Labelling`](super::Labelling).
    pub fn labels(&mut self, known: f64, boost: f64) -> impl Iterator<Item = (NodeId, f64)> {
        let Self { values, developed, arcs, .. } = self;
        let total = |values: &[f64]| developed.iter().map(|&node| values[node as usize]).sum::<f64>();
        let before = total(values);
        developed.iter().for_each(|&node| values[node as usize] = f64::INFINITY);
        values[0] = values[0].min(known);
        // Values flow up toward the root and then down side branches, so the sweeps go both ways.
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(from, to, cost) in arcs.iter().rev().chain(arcs.iter()) {
                let (known, through) = (values[from as usize], cost + values[to as usize]);
                changed |= through < known;
                values[from as usize] = if through < known { through } else { known };
            }
        }
        let rise = (total(values) - before) / developed.len() as f64;
        let extra = if rise.is_finite() { boost * rise } else { 0.0 };
        developed.iter().map(move |&node| (node, (values[node as usize] + extra).max(0.0)))
    }
}
