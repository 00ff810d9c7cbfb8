//! The stored nodes, one column for each thing known about them.

use super::index::{Index, Place, hash_of};
use crate::problem::Problem;
use crate::{Error, Result};

/// A node's place in its tree. The root is 0, and a parent comes before its children.
pub type NodeId = u32;

/// The largest cap on a tree.
pub(super) const MOST_NODES: usize = 2_000_000_000;

/// A search tree.
pub struct Tree<P: Problem> {
    states: Vec<P::State>,
    /// The root is its own parent. Empty if no path is wanted, and then the root stands for every parent.
    parents: Vec<NodeId>,
    keeps_parents: bool,
    /// If not, the index is left empty.
    pub(super) finds_duplicates: bool,
    /// Empty unless the search is ordered by cost.
    costs: Vec<P::Cost>,
    /// The newest node of each state.
    pub(super) index: Index,
}

impl<P: Problem> Tree<P> {
    pub(super) fn new(keeps_parents: bool) -> Self {
        Self {
            states: Vec::new(),
            parents: Vec::new(),
            keeps_parents,
            finds_duplicates: true,
            costs: Vec::new(),
            index: Index::default(),
        }
    }

    /// How many nodes there are.
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.states.len()
    }

    /// A node's state.
    #[inline(always)]
    pub fn state(&self, node: NodeId) -> &P::State {
        &self.states[node as usize]
    }

    /// The node from which `node` was developed. The root is its own parent.
    #[inline(always)]
    pub fn parent(&self, node: NodeId) -> NodeId {
        self.parents.get(node as usize).copied().unwrap_or(0)
    }

    /// The number of arcs from the root to `node`.
    pub fn depth(&self, node: NodeId) -> u64 {
        self.ancestry(node).count() as u64 - 1
    }

    fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| (node > 0).then(|| self.parent(node)))
    }

    /// The nodes from the root to `node`.
    pub fn path_to(&self, node: NodeId) -> Vec<NodeId> {
        let mut path: Vec<_> = self.ancestry(node).collect();
        path.reverse();
        path
    }

    /// The node that holds `state`.
    pub fn find(&self, state: &P::State) -> Option<NodeId> {
        self.states.first().and_then(|_| self.place_of(hash_of(state), state).node)
    }

    #[inline(always)]
    pub(super) fn place_of(&self, hash: u64, state: &P::State) -> Place {
        self.index.find(hash, |node| self.state(node) == state)
    }

    /// The cost of the path to `node`. It is 0 in a search that is not ordered by cost.
    #[inline(always)]
    pub fn cost(&self, node: NodeId) -> P::Cost {
        self.costs.get(node as usize).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn states_from(&self, first: NodeId) -> &[P::State] {
        &self.states[first as usize..]
    }

    /// Hangs a node that has no children from `parent`, if that makes its `cost` lower.
    pub(super) fn take_cheaper_way(&mut self, node: NodeId, parent: NodeId, cost: P::Cost) {
        if let Some(old) = self.costs.get_mut(node as usize).filter(|old| cost < **old) {
            *old = cost;
            self.parents.get_mut(node as usize).into_iter().for_each(|old| *old = parent);
        }
    }

    pub(super) fn clear(&mut self) {
        // Clearing takes as long as the table is large, so one big search must not slow all later ones.
        if self.index.capacity() > 32 * self.size().max(256) {
            self.index = Index::default();
        }
        self.index.clear();
        self.states.clear();
        self.parents.clear();
        self.costs.clear();
    }

    /// Makes room for `more` nodes, or says that there is none.
    #[inline(always)]
    pub(super) fn reserve(&mut self, more: usize) -> Result<()> {
        if self.size() + more <= self.index.capacity() { Ok(()) } else { self.grow(more) }
    }

    #[cold]
    fn grow(&mut self, more: usize) -> Result<()> {
        let size = self.size();
        self.index = Index::default();
        // While the table is small, growing it seldom matters more than its size.
        let index = Index::for_nodes((size + more).max(if size < 1 << 18 { 3 * size } else { size }).max(64));
        let Some(index) = index.filter(|index| self.states.try_reserve_exact(index.capacity() - size).is_ok()) else {
            return Err(Error::Failed(format!("out of memory with {size} nodes stored; lower the cap on the tree")));
        };
        self.index = index;
        self.reindex();
        Ok(())
    }

    /// Fills an empty index.
    fn reindex(&mut self) {
        const BATCH: usize = 16;
        for (batch, states) in self.states.chunks(BATCH).enumerate().filter(|_| self.finds_duplicates) {
            states.iter().for_each(|state| self.index.warm(hash_of(state)));
            for (node, state) in (batch * BATCH..).zip(states) {
                self.index.set(self.place_of(hash_of(state), state), node as NodeId);
            }
        }
    }

    /// Adds a node at its state's `place`, over any older node for that state.
    #[inline(always)]
    pub(super) fn add(&mut self, place: Place, state: P::State, parent: NodeId, cost: Option<P::Cost>) -> NodeId {
        let node = self.size() as NodeId;
        self.states.push(state);
        if self.keeps_parents {
            self.parents.push(parent);
        }
        if let Some(cost) = cost {
            self.costs.push(cost);
        }
        if self.finds_duplicates {
            self.index.set(place, node);
        }
        node
    }

    /// Keeps the marked nodes, which must be a tree of their own, and numbers them again in order.
    pub(super) fn retain(&mut self, keep: &[bool]) {
        fn sift<T>(column: &mut Vec<T>, keep: &[bool]) {
            let mut marks = keep.iter();
            column.retain(|_| marks.next() == Some(&true));
        }
        let mut kept = 0;
        let numbers: Vec<NodeId> = keep
            .iter()
            .map(|&keep| {
                kept += NodeId::from(keep);
                kept - NodeId::from(keep)
            })
            .collect();
        sift(&mut self.states, keep);
        sift(&mut self.parents, keep);
        sift(&mut self.costs, keep);
        self.parents.iter_mut().for_each(|parent| *parent = numbers[*parent as usize]);
        self.index.clear();
        self.reindex();
    }
}
