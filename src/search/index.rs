//! From states to their nodes: a hash table of buckets that are compared in one go.
//!
//! A slot is 32 bits: a node's number, and as much of its state's hash as fits above that. So a
//! look-up costs one cache miss, and nearly never reads a state that does not match. A general
//! hash table keeps those two apart, which costs two.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use memmap2::MmapMut;
use wide::{CmpEq, i32x8};

use super::NodeId;

/// Its slots fill from the first. A full one has its sign bit set, and an empty one is 0.
type Bucket = i32x8;
const SLOTS: usize = 8;
/// From this many buckets on, finding the page costs as much as reading it, unless pages are huge.
const PAGED: usize = 1 << 17;

#[inline(always)]
pub(super) fn hash_of(state: &impl Hash) -> u64 {
    FixedState::default().hash_one(state)
}

#[derive(Default)]
pub(super) struct Index {
    small: Vec<Bucket>,
    /// Takes the place of `small`.
    large: Option<MmapMut>,
    /// The most nodes that it takes.
    capacity: usize,
    /// The bits of a slot that are not a node's number.
    tag_bits: i32,
}

/// Where a state is in the index, or where it would go.
#[derive(Clone, Copy)]
pub(super) struct Place {
    slot: usize,
    tag: i32,
    pub node: Option<NodeId>,
}

impl Index {
    /// Empties it, and makes it the size for `nodes` nodes if there is the memory.
    pub fn reset(&mut self, nodes: usize) -> Option<()> {
        // A small table can afford to be half empty, which is quicker.
        let buckets = nodes.div_ceil(SLOTS / 2).min(PAGED.max(nodes.div_ceil(SLOTS - 1))) + 1;
        (self.large, self.capacity) = (None, 0);
        self.small.clear();
        if buckets <= PAGED {
            self.small.try_reserve_exact(buckets).ok()?;
            self.small.resize(buckets, Bucket::ZERO);
        } else {
            self.small = Vec::new();
            let pages = MmapMut::map_anon(buckets * size_of::<Bucket>()).ok()?;
            // Only a hint, which not every kernel takes.
            #[cfg(target_os = "linux")]
            let _ = pages.advise(memmap2::Advice::HugePage);
            self.large = Some(pages);
        }
        (self.capacity, self.tag_bits) = (nodes, (nodes.next_power_of_two() as u32).wrapping_neg() as i32);
        Some(())
    }

    pub fn clear(&mut self) {
        self.slots().fill(0);
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline(always)]
    fn buckets(&self) -> &[Bucket] {
        self.large.as_ref().map_or(&self.small, |pages| bytemuck::cast_slice(pages))
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        ((u64::from(hash as u32) * self.buckets().len() as u64) >> 32) as usize
    }

    /// Starts fetching the bucket for `hash`, so that several cache misses overlap.
    #[inline(always)]
    pub fn warm(&self, hash: u64) {
        prefetch_index::prefetch_index(self.buckets(), self.home(hash));
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, mut matches: impl FnMut(NodeId) -> bool) -> Place {
        let (buckets, mut place) = (self.buckets(), self.home(hash));
        let tag = (hash >> 32) as i32 & self.tag_bits | i32::MIN;
        loop {
            let bucket = &buckets[place];
            let mut alike = (*bucket & Bucket::splat(self.tag_bits)).cmp_eq(Bucket::splat(tag)).move_mask();
            while alike != 0 {
                let slot = alike.trailing_zeros() as usize % SLOTS;
                let node = (bucket.as_array_ref()[slot] ^ tag) as NodeId;
                if matches(node) {
                    return Place { slot: place * SLOTS + slot, tag, node: Some(node) };
                }
                alike &= alike - 1;
            }
            let full = bucket.move_mask().trailing_ones() as usize;
            if full < SLOTS {
                return Place { slot: place * SLOTS + full, tag, node: None };
            }
            place = if place + 1 == buckets.len() { 0 } else { place + 1 };
        }
    }

    /// Puts `node` at a place that was just found, over any node that was there.
    #[inline(always)]
    pub fn set(&mut self, place: Place, node: NodeId) {
        self.slots()[place.slot] = place.tag | node as i32;
    }

    #[inline(always)]
    fn slots(&mut self) -> &mut [i32] {
        match &mut self.large {
            Some(pages) => bytemuck::cast_slice_mut(pages),
            None => bytemuck::cast_slice_mut(&mut self.small),
        }
    }
}
