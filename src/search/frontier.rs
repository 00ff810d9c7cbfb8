//! The undeveloped nodes, most promising first.
//!
//! Nodes of equal rank wait in a linked queue, and only each queue's head is in the heap. With
//! whole-number values there are few ranks, so the heap stays tiny however large the search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::tree::NodeId;

/// Orders nodes. Its low 32 bits are 0, which leaves room for a node's number to break ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u128);

impl Rank {
    /// By `weight` × `cost` + `value`, and then by the greater cost, which is never negative.
    #[inline(always)]
    pub fn of(weight: f64, cost: f64, value: f64) -> Self {
        let (priority, depth) = (weight * cost + value, cost as f32);
        // Adding 0 turns -0 into 0. Flipping bits then makes integer order agree with float order.
        let bits = (priority + 0.0).to_bits();
        let ordered = bits ^ ((bits as i64 >> 63) as u64 | 1 << 63);
        Self(u128::from(ordered) << 64 | u128::from(!depth.to_bits()) << 32)
    }

    /// A key that sorts by rank, and then by `number`.
    #[inline(always)]
    pub fn with_number(self, number: u32) -> u128 {
        self.0 | u128::from(number)
    }

    pub fn priority(self) -> f64 {
        let ordered = (self.0 >> 64) as u64;
        f64::from_bits(ordered ^ ((!ordered as i64 >> 63) as u64 | 1 << 63))
    }

    #[inline(always)]
    fn slot(self) -> usize {
        let folded = (self.0 >> 64) as u64 ^ (self.0 as u64 >> 32);
        (folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - TAILS.ilog2())) as usize
    }
}

const TAILS: usize = 256;
/// Marks a node that a cheaper path to its state has replaced.
const WITHDRAWN: u32 = 1 << 31;
const END_OF_QUEUE: u32 = WITHDRAWN - 1;
const NOT_WAITING: u32 = WITHDRAWN - 2;

pub(super) struct Frontier {
    /// Each queue's rank and first node.
    heap: BinaryHeap<Reverse<u128>>,
    /// Queues outside the heap, the best last. A search that is going well often develops a new
    /// child next, or else goes back to where it just was, and neither then touches the heap.
    stack: Vec<u128>,
    /// By node: the next in its queue.
    next: Vec<u32>,
    /// The rank and last node of queues that grew lately. A rank not found here starts a new queue.
    tails: [u128; TAILS],
}

impl Frontier {
    pub fn new() -> Self {
        Self { heap: BinaryHeap::new(), stack: Vec::new(), next: Vec::new(), tails: [0; TAILS] }
    }

    pub fn clear(&mut self) {
        self.heap.clear();
        self.stack.clear();
        self.next.clear();
        self.tails = [0; TAILS];
    }

    /// Adds the next node of the tree, as one that is not waiting.
    pub fn skip(&mut self) {
        self.next.push(NOT_WAITING);
    }

    /// Adds the next node of the tree.
    #[inline(always)]
    pub fn push(&mut self, rank: Rank) {
        let node = self.next.len() as NodeId;
        self.next.push(END_OF_QUEUE);
        let entry = rank.0 | u128::from(node);
        let tail = std::mem::replace(&mut self.tails[rank.slot()], entry);
        if tail >> 32 == rank.0 >> 32 && self.next[tail as NodeId as usize] == END_OF_QUEUE {
            self.next[tail as NodeId as usize] = node;
            return;
        }
        match &mut self.stack[..] {
            [.., top] if entry < *top => self.stack.push(entry),
            [.., second, _] if *second < entry => self.heap.push(Reverse(entry)),
            [.., top] => {
                let best = std::mem::replace(top, entry);
                self.stack.push(best);
            }
            [] => self.stack.push(entry),
        }
    }

    /// The best node, which stays in place.
    #[inline(always)]
    pub fn best(&mut self) -> Option<NodeId> {
        loop {
            let top = self.stack.last().copied().unwrap_or(u128::MAX);
            let node = match self.heap.peek() {
                Some(&Reverse(head)) if head < top => {
                    self.heap.pop();
                    self.stack.push(head);
                    head
                }
                _ => *self.stack.last()?,
            } as NodeId;
            if self.next[node as usize] & WITHDRAWN == 0 {
                return Some(node);
            }
            self.pop();
        }
    }

    /// Removes the node that [`best`](Self::best) gave.
    #[inline(always)]
    pub fn pop(&mut self) {
        let Some(top) = self.stack.last_mut() else { return };
        let node = *top as NodeId;
        match std::mem::replace(&mut self.next[node as usize], NOT_WAITING) & !WITHDRAWN {
            END_OF_QUEUE => drop(self.stack.pop()),
            next => *top ^= u128::from(node ^ next),
        }
    }

    /// The node that follows the waiting `node` in its queue.
    #[inline(always)]
    pub fn after(&self, node: NodeId) -> Option<NodeId> {
        Some(self.next[node as usize] & !WITHDRAWN).filter(|&next| next != END_OF_QUEUE)
    }

    #[inline(always)]
    pub fn warm(&self, node: NodeId) {
        prefetch_index::prefetch_index(&self.next, node as usize);
    }

    /// Removes the best node, to be restored.
    pub fn take(&mut self) -> Option<(Rank, NodeId)> {
        let taken = self.best().zip(self.stack.last()).map(|(node, top)| (Rank(top >> 32 << 32), node))?;
        self.pop();
        Some(taken)
    }

    /// Puts back a node that was taken, as a queue of its own.
    pub fn restore(&mut self, rank: Rank, node: NodeId) {
        self.next[node as usize] = END_OF_QUEUE;
        // Its rank may have changed, so no queue may grow from it.
        self.tails.iter_mut().filter(|tail| **tail as NodeId == node).for_each(|tail| *tail = 0);
        self.heap.push(Reverse(rank.0 | u128::from(node)));
    }

    #[inline(always)]
    pub fn is_waiting(&self, node: NodeId) -> bool {
        self.next[node as usize] != NOT_WAITING
    }

    #[inline(always)]
    pub fn withdraw(&mut self, node: NodeId) {
        if self.is_waiting(node) {
            self.next[node as usize] |= WITHDRAWN;
        }
    }

    /// Every waiting node, in no order.
    pub fn waiting(&self) -> impl Iterator<Item = (Rank, NodeId)> {
        let heads = self.heap.iter().map(|head| head.0).chain(self.stack.iter().copied());
        heads.flat_map(|head| {
            std::iter::successors(Some(head as NodeId), |&node| self.after(node))
                .filter(|&node| self.next[node as usize] & WITHDRAWN == 0)
                .map(move |node| (Rank(head >> 32 << 32), node))
        })
    }

    /// Follows the tree when it keeps only some nodes and numbers them again.
    pub fn retain(&mut self, keep: &[bool]) {
        let mut ranks = vec![None; keep.len()];
        self.waiting().for_each(|(rank, node)| ranks[node as usize] = Some(rank));
        self.clear();
        for (rank, _) in ranks.into_iter().zip(keep).filter(|(_, keep)| **keep) {
            match rank {
                Some(rank) => self.push(rank),
                None => self.skip(),
            }
        }
    }
}
