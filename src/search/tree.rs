//! The stored nodes, one column for each thing known about them.

use prefetch_index::prefetch_index;

use super::costs::Costs;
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
    costs: Costs<P::Cost>,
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
            costs: Costs::default(),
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
        self.costs.get(node as usize)
    }

    /// Starts fetching what is known of `node`.
    #[inline(always)]
    pub(super) fn warm(&self, node: NodeId) {
        prefetch_index(&self.states, node as usize);
        prefetch_index(&self.parents, node as usize);
        self.costs.warm(node as usize);
    }

    #[inline(always)]
    pub(super) fn warm_parent(&self, node: NodeId) {
        prefetch_index(&self.states, self.parent(node) as usize);
    }

    #[inline(always)]
    pub(super) fn states_from(&self, first: NodeId) -> &[P::State] {
        &self.states[first as usize..]
    }

    /// Hangs a node that has no children from `parent`, if that makes its `cost` lower.
    pub(super) fn take_cheaper_way(&mut self, node: NodeId, parent: NodeId, cost: P::Cost) {
        if cost < self.cost(node) {
            self.costs.set(node as usize, cost);
            self.parents.get_mut(node as usize).into_iter().for_each(|old| *old = parent);
        }
    }

    pub(super) fn clear(&mut self) -> Result<()> {
        // The next search is probably like the last, but one large search must not slow all later ones.
        self.resize_index((2 * self.size()).clamp(64, 1 << 15))?;
        self.states.clear();
        self.parents.clear();
        self.costs.clear();
        Ok(())
    }

    /// Makes room for `more` nodes, or says that there is none.
    #[inline(always)]
    pub(super) fn reserve(&mut self, more: usize) -> Result<()> {
        if self.size() + more <= self.index.capacity() { Ok(()) } else { self.grow(more) }
    }

    #[cold]
    fn grow(&mut self, more: usize) -> Result<()> {
        // Growing seldom matters more than room, until the table is large. Then it takes 4.6 to 7.8 bytes a node.
        let size = self.size();
        let roomy =
            if size < 2_000_000 { (4 * size).min(2_500_000) } else { (size / 10 * 17).clamp(9_500_000, MOST_NODES) };
        self.resize_index(roomy.max(size + more))?;
        self.reindex();
        Ok(())
    }

    /// Empties the index, and makes room for `nodes` nodes.
    fn resize_index(&mut self, nodes: usize) -> Result<()> {
        let size = self.size();
        let is_made =
            self.index.reset(nodes).is_some() && self.states.try_reserve_exact(nodes.saturating_sub(size)).is_ok();
        is_made
            .then_some(())
            .ok_or_else(|| Error::Failed(format!("out of memory with {size} nodes stored; lower the cap on the tree")))
    }

    /// Fills an empty index.
    fn reindex(&mut self) {
        const AHEAD: usize = 24;
        for (node, state) in self.states.iter().enumerate().filter(|_| self.finds_duplicates) {
            self.states.get(node + AHEAD).into_iter().for_each(|later| self.index.warm(hash_of(later)));
            self.index.set(self.place_of(hash_of(state), state), node as NodeId);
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
        self.costs.retain(keep);
        self.parents.iter_mut().for_each(|parent| *parent = numbers[*parent as usize]);
        self.index.clear();
        self.reindex();
    }
}

/// Keeps the marked items of a column, which may be empty.
pub(super) fn sift<T>(column: &mut Vec<T>, keep: &[bool]) {
    let mut marks = keep.iter();
    column.retain(|_| marks.next() == Some(&true));
}
