//! The first layer's sums, which search and training share.

use pulp::Simd;

use super::Network;
use super::block::Block;
use crate::problem::FactChanges;

impl Network {
    /// What `facts` become in a view after the first.
    #[inline(always)]
    pub(super) fn seen_in(&self, view: usize, facts: &[u32]) -> impl Iterator<Item = u32> {
        let images = &self.symmetries[view - 1][..];
        facts.iter().map(move |&fact| images[fact as usize])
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
                seen.extend(self.seen_in(view, lost));
                seen.extend(self.seen_in(view, gained));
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
