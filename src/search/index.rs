//! From states to their nodes: a hash table with open addressing.
//!
//! A slot is 32 bits: a node's number, and as much of its state's hash as fits above that. So a
//! look-up costs one cache miss, and nearly never reads a state that does not match. A general
//! hash table keeps those two apart, which costs two.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use super::NodeId;

#[inline(always)]
pub(super) fn hash_of(state: &impl Hash) -> u64 {
    FixedState::default().hash_one(state)
}

#[derive(Default)]
pub(super) struct Index {
    /// 0 when empty. The length is 0 or a power of two.
    slots: Vec<u32>,
}

/// Where a state is in the index, or where it would go.
#[derive(Clone, Copy)]
pub(super) struct Place {
    slot: usize,
    tag: u32,
    pub node: Option<NodeId>,
}

impl Index {
    /// An index for at least `nodes` nodes, if there is the memory.
    pub fn for_nodes(nodes: usize) -> Option<Self> {
        let (mut slots, length) = (Vec::new(), (nodes + nodes / 2 + 4).next_power_of_two());
        slots.try_reserve_exact(length).ok()?;
        slots.resize(length, 0);
        Some(Self { slots })
    }

    /// The most nodes that it takes.
    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.slots.len() / 3 * 2
    }

    pub fn clear(&mut self) {
        self.slots.fill(0);
    }

    /// Reads the slot for `hash`. Doing so for several at once lets their cache misses overlap.
    #[inline(always)]
    pub fn warm(&self, hash: u64) {
        std::hint::black_box(self.slots[hash as usize & (self.slots.len() - 1)]);
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, mut matches: impl FnMut(NodeId) -> bool) -> Place {
        let mask = self.slots.len() - 1;
        let tag = (hash >> 32) as u32 & !(mask as u32);
        let mut slot = hash as usize & mask;
        loop {
            let entry = self.slots[slot];
            if entry == 0 {
                return Place { slot, tag, node: None };
            }
            let number = entry ^ tag;
            if number as usize <= mask && matches(number - 1) {
                return Place { slot, tag, node: Some(number - 1) };
            }
            slot = (slot + 1) & mask;
        }
    }

    /// Puts `node` at a place that was just found, over any node that was there.
    #[inline(always)]
    pub fn set(&mut self, place: Place, node: NodeId) {
        self.slots[place.slot] = place.tag | (node + 1);
    }
}
