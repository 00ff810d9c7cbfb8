//! Arithmetic on 32 floats at once, in whichever vector instructions the processor has.

use serde::{Deserialize, Serialize};

use bytemuck::{Pod, Zeroable};
use pulp::Simd;

/// The floats in a block.
pub(super) const LANES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C, align(128))]
pub(super) struct Block(pub [f32; LANES]);

impl Block {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    fn vectors<S: Simd>(&self) -> &[S::f32s] {
        bytemuck::cast_slice(&self.0)
    }

    /// Applies `operation` to each vector of this block and the matching one of `other`.
    #[inline(always)]
    pub fn zip<S: Simd>(mut self, other: &Self, operation: impl Fn(S::f32s, S::f32s) -> S::f32s) -> Self {
        let ours: &mut [S::f32s] = bytemuck::cast_slice_mut(&mut self.0);
        for (ours, &theirs) in ours.iter_mut().zip(other.vectors::<S>()) {
            *ours = operation(*ours, theirs);
        }
        self
    }

    #[inline(always)]
    pub fn plus<S: Simd>(self, simd: S, other: &Self) -> Self {
        self.zip::<S>(
            other,
            #[inline(always)]
            |a, b| simd.add_f32s(a, b),
        )
    }

    #[inline(always)]
    pub fn minus<S: Simd>(self, simd: S, other: &Self) -> Self {
        self.zip::<S>(
            other,
            #[inline(always)]
            |a, b| simd.sub_f32s(a, b),
        )
    }

    #[inline(always)]
    pub fn times<S: Simd>(self, simd: S, other: &Self) -> Self {
        self.zip::<S>(
            other,
            #[inline(always)]
            |a, b| simd.mul_f32s(a, b),
        )
    }

    #[inline(always)]
    pub fn plus_scaled<S: Simd>(self, simd: S, factor: f32, other: &Self) -> Self {
        let factor = simd.splat_f32s(factor);
        self.zip::<S>(
            other,
            #[inline(always)]
            |a, b| simd.mul_add_e_f32s(factor, b, a),
        )
    }

    /// This block where it is above `floor`, and `floor` elsewhere.
    #[inline(always)]
    pub fn at_least<S: Simd>(self, simd: S, floor: &Self) -> Self {
        self.zip::<S>(
            floor,
            #[inline(always)]
            |a, floor| simd.max_f32s(a, floor),
        )
    }

    /// This block where `gate` is above 0, and 0 elsewhere.
    #[inline(always)]
    pub fn gated<S: Simd>(self, simd: S, gate: &Self) -> Self {
        let zero = simd.splat_f32s(0.0);
        self.zip::<S>(
            gate,
            #[inline(always)]
            |a, gate| simd.select_f32s(simd.greater_than_f32s(gate, zero), a, zero),
        )
    }

    #[inline(always)]
    pub fn dot<S: Simd>(&self, simd: S, other: &Self) -> f32 {
        let (ours, theirs) = (self.vectors::<S>(), other.vectors::<S>());
        let mut total = simd.mul_f32s(ours[0], theirs[0]);
        for (&ours, &theirs) in ours.iter().zip(theirs).skip(1) {
            total = simd.mul_add_e_f32s(ours, theirs, total);
        }
        simd.reduce_sum_f32s(total)
    }
}

/// A block rounded to bfloat16. The first layer waits on memory, so half the bytes is twice the speed.
/// Word `n` has lane `n` in its low half, and lane `n + 16` in its high half.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C, align(64))]
pub(super) struct Packed(pub [u32; LANES / 2]);

impl Packed {
    const HIGH: u32 = 0xffff_0000;

    #[inline(always)]
    pub fn of<S: Simd>(simd: S, block: &Block) -> Self {
        let (mut packed, (low, high)) = (Self::zeroed(), halves(bytemuck::cast_slice::<_, S::u32s>(&block.0)));
        let [half, shift, mask] = [0x8000, 16, Self::HIGH].map(
            #[inline(always)]
            |word| simd.splat_u32s(word),
        );
        for ((words, &low), &high) in bytemuck::cast_slice_mut(&mut packed.0).iter_mut().zip(low).zip(high) {
            let low = simd.wrapping_dyn_shr_u32s(simd.add_u32s(low, half), shift);
            *words = simd.or_u32s(low, simd.and_u32s(simd.add_u32s(high, half), mask));
        }
        packed
    }

    #[inline(always)]
    pub fn unpack<S: Simd>(&self, simd: S) -> Block {
        let (mut block, words) = (Block::ZERO, bytemuck::cast_slice::<_, S::u32s>(&self.0));
        let lanes: &mut [S::u32s] = bytemuck::cast_slice_mut(&mut block.0);
        for (place, &word) in words.iter().enumerate() {
            lanes[place] = simd.wrapping_dyn_shl_u32s(word, simd.splat_u32s(16));
            lanes[place + words.len()] = simd.and_u32s(word, simd.splat_u32s(Self::HIGH));
        }
        block
    }
}

#[inline(always)]
fn halves<T>(items: &[T]) -> (&[T], &[T]) {
    items.split_at(items.len() / 2)
}

/// For each byte, `LANES` times the place of each of its set bits.
static SET_BITS: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut bits, mut found) = (byte, 0);
        while bits != 0 {
            table[byte][found] = (usize::trailing_zeros(bits) as usize * LANES) as u16;
            bits &= bits - 1;
            found += 1;
        }
        byte += 1;
    }
    table
};

/// Lists the units that are above 0, without a branch. `room` needs 8 places more than there are units.
#[inline(always)]
pub(super) fn positive_units<'r, S: Simd>(simd: S, blocks: &[Block], room: &'r mut [u16]) -> &'r [u16] {
    let mut count = 0;
    for (group, blocks) in blocks.chunks(8).enumerate() {
        // Each lane gathers one bit from each of 8 blocks.
        let mut bytes = Block::ZERO;
        for (bit, block) in blocks.iter().enumerate() {
            let flags = Block([f32::from_bits(1 << bit); LANES]).gated(simd, block);
            bytes = bytes.zip::<S>(
                &flags,
                #[inline(always)]
                |a, b| simd.or_f32s(a, b),
            );
        }
        for (lane, byte) in bytes.0.iter().enumerate() {
            let byte = byte.to_bits() as u8;
            let first = (group * 8 * LANES + lane) as u16;
            let mut units = SET_BITS[usize::from(byte)];
            for unit in &mut units {
                *unit += first;
            }
            room[count..count + 8].copy_from_slice(&units);
            count += byte.count_ones() as usize;
        }
    }
    &room[..count]
}
