//! The stored nodes, one column for each thing known about them.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::problem::Problem;
use crate::{Error, Result};

/// A node's place in its tree. The root is 0, and a parent comes before its children.
pub type NodeId = u32;

/// The largest cap on a tree.
pub(super) const MOST_NODES: usize = 2_000_000_000;

/// A search tree.
pub struct Tree<P: Problem> {
    states: Vec<P::State>,
    /// The root is its own parent.
    parents: Vec<NodeId>,
    /// Empty unless the search is ordered by cost.
    costs: Vec<P::Cost>,
    /// The newest node of each state.
    index: HashTable<NodeId>,
}

#[inline(always)]
pub(super) fn hash_of(state: &impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(state)
}

impl<P: Problem> Tree<P> {
    pub(super) fn new() -> Self {
        Self { states: Vec::new(), parents: Vec::new(), costs: Vec::new(), index: HashTable::new() }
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
        self.parents[node as usize]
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
        self.find_hashed(hash_of(state), state)
    }

    #[inline(always)]
    pub(super) fn find_hashed(&self, hash: u64, state: &P::State) -> Option<NodeId> {
        self.index.find(hash, |&node| self.state(node) == state).copied()
    }

    #[inline(always)]
    pub(super) fn cost(&self, node: NodeId) -> P::Cost {
        self.costs.get(node as usize).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn states_from(&self, first: NodeId) -> &[P::State] {
        &self.states[first as usize..]
    }

    pub(super) fn lower_cost(&mut self, node: NodeId, cost: P::Cost) {
        if let Some(old) = self.costs.get_mut(node as usize).filter(|old| cost < **old) {
            *old = cost;
        }
    }

    pub(super) fn clear(&mut self) {
        // Clearing takes as long as the table is large, so one big search must not slow all later ones.
        if self.index.capacity() > 8 * self.size().max(512) {
            self.index = HashTable::new();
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
        // Filling a new table from the states reads them in order, where rehashing would jump about.
        self.index = HashTable::new();
        let wanted = (size + more).max(size * 3 / 2).max(64);
        let grown = self.index.try_reserve(wanted, |_| 0).is_ok()
            && self.states.try_reserve_exact(self.index.capacity() - size).is_ok();
        if !grown {
            return Err(Error::Failed(format!("out of memory with {size} nodes stored; lower the cap on the tree")));
        }
        self.reindex();
        Ok(())
    }

    fn reindex(&mut self) {
        self.index.clear();
        // Only a search that is ordered by cost can hold a state twice.
        let may_repeat = !self.costs.is_empty();
        for (node, state) in self.states.iter().enumerate().rev() {
            let hash = hash_of(state);
            if !may_repeat || self.find_hashed(hash, state).is_none() {
                self.index.insert_unique(hash, node as NodeId, |&node| hash_of(&self.states[node as usize]));
            }
        }
    }

    /// Adds a node, in place of the `old` one for the same state if there was one.
    #[inline(always)]
    pub(super) fn add(&mut self, hash: u64, state: P::State, parent: NodeId, cost: Option<P::Cost>, old: Option<NodeId>) -> NodeId {
        let node = self.size() as NodeId;
        self.states.push(state);
        self.parents.push(parent);
        self.costs.extend(cost);
        match old.and_then(|old| self.index.find_mut(hash, |&entry| entry == old)) {
            Some(entry) => *entry = node,
            None => drop(self.index.insert_unique(hash, node, |&node| hash_of(&self.states[node as usize]))),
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
        let numbers: Vec<NodeId> = keep.iter().map(|&keep| {
            kept += NodeId::from(keep);
            kept - NodeId::from(keep)
        }).collect();
        sift(&mut self.states, keep);
        sift(&mut self.parents, keep);
        sift(&mut self.costs, keep);
        self.parents.iter_mut().for_each(|parent| *parent = numbers[*parent as usize]);
        self.reindex();
    }
}
