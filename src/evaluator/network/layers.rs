//! The forward pass, which search and training share.

use pulp::Simd;

use super::Network;
use super::block::{Block, LANES, positive_units};
use crate::problem::FactChanges;

/// The lane of the output's bias in [`Upper::finish`].
pub(super) const BIAS: usize = 0;
/// The lane of the fixed factor that takes the output into the units of distance.
pub(super) const UNIT: usize = 1;
/// The unit of the second layer that has no ReLU. It is a straight way from the first layer to the output.
pub(super) const SKIP: usize = 0;

/// The least that each unit of the second layer can be.
pub(super) const FLOOR: Block = {
    let mut floor = Block::ZERO;
    floor.0[SKIP] = f32::MIN;
    floor
};

/// The weights above the first layer.
pub(super) struct Upper<'n> {
    /// From each first-layer unit to the second layer.
    pub second: &'n [Block],
    pub bias: &'n Block,
    pub output: &'n Block,
    pub finish: &'n Block,
}

/// [`Upper`], to write to. Gradients have the same layout.
pub(super) struct UpperMut<'n> {
    pub second: &'n mut [Block],
    pub bias: &'n mut Block,
    pub output: &'n mut Block,
    pub finish: &'n mut Block,
}

impl<'n> UpperMut<'n> {
    #[inline(always)]
    pub fn of(blocks: &'n mut [Block]) -> Self {
        let [second @ .., bias, output, finish] = blocks else {
            unreachable!("the upper layers are made with `Upper::blocks`")
        };
        Self { second, bias, output, finish }
    }
}

/// What a pass through the upper layers leaves for the backward pass.
pub(super) struct Pass<'r> {
    pub value: f32,
    pub second: Block,
    /// The first-layer units that are above 0.
    pub active: &'r [u16],
}

impl Upper<'_> {
    pub fn blocks(columns: usize) -> usize {
        columns * LANES + 3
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
        let second = even.plus(simd, &odd).at_least(simd, &FLOOR);
        Pass { value: (second.dot(simd, self.output) + self.finish.0[BIAS]) * self.finish.0[UNIT], second, active }
    }
}

impl Network {
    #[inline(always)]
    pub(super) fn upper(&self) -> Upper<'_> {
        let (second, rest) = self.upper.split_at(self.columns * LANES);
        Upper { second, bias: &rest[0], output: &rest[1], finish: &rest[2] }
    }

    /// Room for [`Upper::forward`] to list the active units.
    pub(super) fn room(&self) -> Vec<u16> {
        vec![0; self.columns * LANES + 8]
    }

    /// Adds the quantities' share to the first layer's sums.
    #[inline(always)]
    pub(super) fn add_quantities<S: Simd>(&self, simd: S, quantities: &[f64], sums: &mut [Block]) {
        let rows = &self.first[self.first.len() - (quantities.len() + 1) * self.columns..];
        for (column, sum) in sums.iter_mut().enumerate() {
            let mut total = *sum;
            for (&quantity, row) in quantities.iter().zip(rows.chunks_exact(self.columns)) {
                total = total.plus_scaled(simd, quantity as f32, &row[column].unpack(simd));
            }
            *sum = total;
        }
    }

    /// [`sum_facts`](Self::sum_facts) for each view, one after another in `before` and in `sums`.
    #[inline(always)]
    pub(super) fn sum_views<S: Simd>(
        &self,
        simd: S,
        before: Option<&[Block]>,
        changes: &FactChanges,
        seen: &mut Vec<u32>,
        sums: &mut [Block],
    ) {
        let FactChanges { lost, gained, .. } = changes;
        for (view, sums) in sums.chunks_exact_mut(self.columns).enumerate() {
            let (mut lost, mut gained) = (&lost[..], &gained[..]);
            if view > 0 {
                seen.clear();
                seen.extend(lost.iter().chain(gained).map(|&fact| self.symmetries[view - 1][fact as usize]));
                (lost, gained) = seen.split_at(lost.len());
            }
            self.sum_facts(simd, before.map(|before| &before[view * self.columns..]), lost, gained, sums);
        }
    }

    /// The first layer's sums: those of `before`, or else of no facts, with some facts lost and others gained.
    #[inline(always)]
    pub(super) fn sum_facts<S: Simd>(
        &self,
        simd: S,
        before: Option<&[Block]>,
        lost: &[u32],
        gained: &[u32],
        sums: &mut [Block],
    ) {
        // Two columns at a time keep the adders busy, and halve the work of finding each row.
        let (first, pairs) = (self.first.as_chunks::<2>().0, self.columns / 2);
        for (pair, sums) in sums.as_chunks_mut::<2>().0.iter_mut().enumerate() {
            let weights = &first[pair..];
            let [mut left, mut right] = match before {
                Some(before) => before.as_chunks().0[pair],
                None => {
                    let biases = &weights[first.len() - pairs];
                    [biases[0].unpack(simd), biases[1].unpack(simd)]
                }
            };
            for &fact in lost {
                let row = &weights[fact as usize * pairs];
                (left, right) = (left.minus(simd, &row[0].unpack(simd)), right.minus(simd, &row[1].unpack(simd)));
            }
            for &fact in gained {
                let row = &weights[fact as usize * pairs];
                (left, right) = (left.plus(simd, &row[0].unpack(simd)), right.plus(simd, &row[1].unpack(simd)));
            }
            *sums = [left, right];
        }
    }
}
