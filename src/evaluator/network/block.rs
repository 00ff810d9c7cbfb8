//! Arithmetic on 32 floats at once, in whichever vector instructions the processor has.

use bytemuck::{Pod, Zeroable};
use pulp::Simd;

/// The floats in a block.
pub(super) const LANES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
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

    /// The ReLU.
    #[inline(always)]
    pub fn rectified<S: Simd>(self, simd: S) -> Self {
        self.zip::<S>(
            &Self::ZERO,
            #[inline(always)]
            |a, zero| simd.max_f32s(a, zero),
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
    pub fn total<S: Simd>(&self, simd: S) -> f32 {
        let mut total = simd.splat_f32s(0.0);
        for &vector in self.vectors::<S>() {
            total = simd.add_f32s(total, vector);
        }
        simd.reduce_sum_f32s(total)
    }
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
