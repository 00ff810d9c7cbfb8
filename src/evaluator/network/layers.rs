//! The forward pass, which search and training share.

use pulp::Simd;

use super::Network;
use super::block::{Block, LANES, positive_units};

/// The lane of the output's bias in [`Upper::finish`].
pub(super) const BIAS: usize = 0;
/// The lane of the fixed factor that takes the output into the units of distance.
pub(super) const UNIT: usize = 1;

/// The weights above the first layer.
pub(super) struct Upper<'n> {
    /// From each first-layer unit to the second layer.
    pub second: &'n [Block],
    /// From the first layer straight to the output.
    pub skip: &'n [Block],
    pub bias: &'n Block,
    pub output: &'n Block,
    pub finish: &'n Block,
}

/// [`Upper`], to write to. Gradients have the same layout.
pub(super) struct UpperMut<'n> {
    pub second: &'n mut [Block],
    pub skip: &'n mut [Block],
    pub bias: &'n mut Block,
    pub output: &'n mut Block,
    pub finish: &'n mut Block,
}

impl<'n> UpperMut<'n> {
    #[inline(always)]
    pub fn of(blocks: &'n mut [Block], columns: usize) -> Self {
        let (second, rest) = blocks.split_at_mut(columns * LANES);
        let (skip, [bias, output, finish]) = rest.split_at_mut(columns) else {
            unreachable!("the upper layers are made with `Upper::blocks`")
        };
        Self { second, skip, bias, output, finish }
    }
}

/// What a pass through the upper layers leaves for the backward pass.
pub(super) struct Pass<'r> {
    pub value: f32,
    pub second: Block,
    /// The first-layer units that are above 0.
    pub active: &'r [u16],
}

impl<'n> Upper<'n> {
    pub fn blocks(columns: usize) -> usize {
        columns * LANES + columns + 3
    }

    #[inline(always)]
    pub fn of(blocks: &'n [Block], columns: usize) -> Self {
        let (second, rest) = blocks.split_at(columns * LANES);
        let (skip, rest) = rest.split_at(columns);
        Self { second, skip, bias: &rest[0], output: &rest[1], finish: &rest[2] }
    }

    /// Goes on from the first layer's `sums`, visiting only the active units.
    #[inline(always)]
    pub fn forward<'r, S: Simd>(&self, simd: S, sums: &[Block], room: &'r mut [u16]) -> Pass<'r> {
        let active = positive_units(simd, sums, room);
        let units = &bytemuck::cast_slice::<_, f32>(sums)[..self.second.len()];
        // Two running sums, so that one's additions overlap the other's.
        let (mut even, mut odd) = (*self.bias, Block::ZERO);
        let (pairs, last) = active.as_chunks::<2>();
        for &[a, b] in pairs {
            even = even.plus_scaled(simd, units[usize::from(a)], &self.second[usize::from(a)]);
            odd = odd.plus_scaled(simd, units[usize::from(b)], &self.second[usize::from(b)]);
        }
        for &a in last {
            even = even.plus_scaled(simd, units[usize::from(a)], &self.second[usize::from(a)]);
        }
        let second = even.plus(simd, &odd).rectified(simd);
        let mut terms = second.times(simd, self.output);
        for (sum, skip) in sums.iter().zip(self.skip) {
            terms = terms.plus(simd, &sum.rectified(simd).times(simd, skip));
        }
        Pass { value: (terms.total(simd) + self.finish.0[BIAS]) * self.finish.0[UNIT], second, active }
    }
}

impl Network {
    #[inline(always)]
    pub(super) fn upper(&self) -> Upper<'_> {
        Upper::of(&self.upper, self.columns)
    }

    /// Room for [`Upper::forward`] to list the active units.
    pub(super) fn room(&self) -> Vec<u16> {
        vec![0; self.columns * LANES + 8]
    }

    /// The first layer's sums when no fact is true.
    #[inline(always)]
    pub(super) fn biases(&self) -> &[Block] {
        &self.first[self.first.len() - self.columns..]
    }

    /// Adds the quantities' share to the first layer's sums.
    #[inline(always)]
    pub(super) fn add_quantities<S: Simd>(&self, simd: S, quantities: &[f64], sums: &mut [Block]) {
        let rows = &self.first[self.first.len() - (quantities.len() + 1) * self.columns..];
        for (column, sum) in sums.iter_mut().enumerate() {
            let mut total = *sum;
            for (&quantity, row) in quantities.iter().zip(rows.chunks_exact(self.columns)) {
                total = total.plus_scaled(simd, quantity as f32, &row[column]);
            }
            *sum = total;
        }
    }

    /// The first layer's sums: those of `before`, with some facts lost and others gained.
    #[inline(always)]
    pub(super) fn sum_facts<S: Simd>(
        &self,
        simd: S,
        before: &[Block],
        lost: &[u32],
        gained: &[u32],
        sums: &mut [Block],
    ) {
        for (column, (sum, before)) in sums.iter_mut().zip(before).enumerate() {
            let weights = &self.first[column..];
            let mut total = *before;
            for &fact in lost {
                total = total.minus(simd, &weights[fact as usize * self.columns]);
            }
            for &fact in gained {
                total = total.plus(simd, &weights[fact as usize * self.columns]);
            }
            *sum = total;
        }
    }
}
