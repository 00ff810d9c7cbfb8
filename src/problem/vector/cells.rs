//! A vector of values, stored in as little room as its length allows.

use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use crate::problem::bits::bits;

/// The storage of a vector's values. Positions past the vector's own length hold 0.
pub trait Cells: Clone + Debug + Eq + Hash + Send + Sync + 'static {
    /// The most positions.
    const POSITIONS: usize;
    /// The most values in a domain.
    const VALUES: usize;

    /// Stores `values`, each cut to the bits that there is room for.
    fn pack(values: &[u16]) -> Self;

    /// The value at `position`.
    fn get(&self, position: usize) -> usize;

    /// Changes the value at `position`.
    fn set(&mut self, position: usize, value: u16);

    /// Whether the bits that are set in `mask` are those of `wanted`.
    fn matches(&self, mask: &Self, wanted: &Self) -> bool;

    /// Calls `visit` with each position whose value differs in `other`, in order.
    fn each_difference(&self, other: &Self, visit: impl FnMut(usize));

    /// The memory that it owns.
    fn owned_bytes(&self) -> usize {
        0
    }
}

/// By position: the bits of two words that hold it.
static BYTE_MASKS: [[u64; 2]; 16] = {
    let (mut masks, mut position) = ([[0; 2]; 16], 0);
    while position < 16 {
        masks[position][position / 8] = 0xff << (position % 8 * 8);
        position += 1;
    }
    masks
};

/// Up to `N` values below 256. `N` is 16, 32 or 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes<const N: usize>([u8; N]);

impl<const N: usize> Bytes<N> {
    #[inline(always)]
    fn words(&self) -> impl Iterator<Item = u64> {
        self.0.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes))
    }
}

impl<const N: usize> Hash for Bytes<N> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.words().for_each(|word| hasher.write_u64(word));
    }
}

impl<const N: usize> Cells for Bytes<N> {
    const POSITIONS: usize = N;
    const VALUES: usize = 256;

    fn pack(values: &[u16]) -> Self {
        Self(std::array::from_fn(|position| values.get(position).map_or(0, |&value| value as u8)))
    }

    #[inline(always)]
    fn get(&self, position: usize) -> usize {
        self.0[position % N].into()
    }

    #[inline(always)]
    fn set(&mut self, position: usize, value: u16) {
        if N > 16 {
            self.0[position % N] = value as u8;
            return;
        }
        // Reading a whole state just after writing one byte of it stalls. Two words stay in registers.
        let repeated = u64::from_le_bytes([value as u8; 8]);
        for (bytes, mask) in self.0.as_chunks_mut().0.iter_mut().zip(BYTE_MASKS[position % 16]) {
            *bytes = (u64::from_le_bytes(*bytes) & !mask | repeated & mask).to_le_bytes();
        }
    }

    #[inline(always)]
    fn matches(&self, mask: &Self, wanted: &Self) -> bool {
        self.words().zip(mask.words()).zip(wanted.words()).all(|((word, mask), wanted)| word & mask == wanted)
    }

    #[inline(always)]
    fn each_difference(&self, other: &Self, mut visit: impl FnMut(usize)) {
        const LOW: u64 = u64::from_le_bytes([0x7f; 8]);
        let mut differing = 0;
        for (place, (ours, theirs)) in self.words().zip(other.words()).enumerate() {
            // The high bit of each byte that differs, and then those eight bits side by side.
            let highs = ((((ours ^ theirs) & LOW) + LOW) | (ours ^ theirs)) & !LOW;
            differing |= (highs.wrapping_mul(0x0002_0408_1020_4081) >> 56) << (8 * place);
        }
        for place in bits(differing) {
            visit(place as usize);
        }
    }
}

/// Any vector within the limits, on the heap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wide(Box<[u16]>);

impl Cells for Wide {
    const POSITIONS: usize = 4096;
    const VALUES: usize = u16::MAX as usize;

    fn pack(values: &[u16]) -> Self {
        Self(values.into())
    }

    #[inline(always)]
    fn get(&self, position: usize) -> usize {
        self.0[position].into()
    }

    #[inline(always)]
    fn set(&mut self, position: usize, value: u16) {
        self.0[position] = value;
    }

    fn matches(&self, mask: &Self, wanted: &Self) -> bool {
        self.0.iter().zip(&mask.0).zip(&wanted.0).all(|((value, mask), &wanted)| value & mask == wanted)
    }

    fn each_difference(&self, other: &Self, visit: impl FnMut(usize)) {
        (0..self.0.len()).filter(|&position| self.0[position] != other.0[position]).for_each(visit);
    }

    fn owned_bytes(&self) -> usize {
        2 * self.0.len() + 16
    }
}
