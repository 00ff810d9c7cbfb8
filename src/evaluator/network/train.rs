//! Trains a network by Adam, on all cores, with the same result on any number of them.
//!
//! A batch has two phases. First its samples go forward and back, in slices of a fixed size. Then
//! each column of the first layer sums its gradient over the slices, in order, and takes its step.

use ndarray::{ArrayViewMut1, ArrayViewMut2, Axis};
use pulp::{Arch, Scalar, Simd, WithSimd};
use rayon::prelude::*;

use super::Network;
use super::adam::{Adam, DECAYS};
use super::block::{Block, LANES, Packed};
use super::slice::{Backward, SLICE, Slice};
use crate::evaluator::Inputs;
use crate::saving::resumable;

/// A unit that is active in a smaller share of the looks than this has its bias raised. One that
/// is never active has no gradient, and would be lost for good.
const LEAST_ACTIVITY: f32 = 0.04;
/// How many steps' worth it is raised by, at most.
const REVIVAL: f32 = 3.0;
/// The slices in which activity is counted.
const COUNTED_SLICES: usize = 8;

/// A network, with the state of its optimiser.
#[derive(Clone, Debug)]
pub struct Trainer {
    network: Network,
    arch: Arch,
    steps: i32,
    columns: Vec<Adam>,
    upper: Adam,
    slices: Vec<Slice>,
}

resumable!(Trainer: network, steps, columns, upper; fixed: arch, slices);

impl Trainer {
    /// Starts training `network`.
    pub fn new(network: Network) -> Self {
        let column = |column| {
            Adam::new(network.first[column..].iter().step_by(network.columns).map(|packed| packed.unpack(Scalar)))
        };
        Self {
            arch: Arch::new(),
            steps: 0,
            columns: (0..network.columns).map(column).collect(),
            upper: Adam::new(network.upper.iter().copied()),
            slices: Vec::new(),
            network,
        }
    }

    /// The network as it is now.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Takes one step of size `rate` on `rows`, and returns their mean absolute error.
    pub fn step(&mut self, inputs: &Inputs, labels: &[f64], rows: &[u32], rate: f32) -> f64 {
        let Self { network, arch, steps, columns, upper, slices } = self;
        let looks = Slice::looks_at_each(network);
        let (samples, share) = (SLICE / looks, 1.0 / (rows.len() * looks) as f32);
        let used = rows.len().div_ceil(samples);
        slices.resize_with(slices.len().max(used), || Slice::new(network));
        let (arch, slices) = (*arch, &mut slices[..used]);
        slices
            .par_iter_mut()
            .zip(rows.par_chunks(samples))
            .for_each(|(slice, rows)| arch.dispatch(Backward { network, slice, rows, inputs, labels, share }));
        let error = slices.iter().map(|slice| slice.error).sum::<f64>() / rows.len() as f64;
        let mut frequencies = vec![0.0; network.inputs()];
        for slice in &*slices {
            slice.looks.all_codes().iter().for_each(|&fact| frequencies[fact as usize] += share);
        }

        *steps = steps.saturating_add(1);
        let [first, second] = DECAYS.map(|decay| 1.0 - decay.powi(*steps));
        let (rate, slices) = (rate * second.sqrt() / first, &*slices);
        let shape = (network.first.len() / network.columns, network.columns);
        let mut weights = ArrayViewMut2::from_shape(shape, &mut network.first).expect("the rows are whole");
        // The upper layers see every sample, so they need a smaller step than any one fact's row.
        let mut work = vec![Update { part: Part::Upper(&mut network.upper), adam: upper, rate: rate * 0.5, slices }];
        let parts = weights.axis_iter_mut(Axis(1)).enumerate().map(|(column, weights)| Part::Column {
            column,
            weights,
            frequencies: &frequencies,
        });
        work.extend(parts.zip(columns).map(|(part, adam)| Update { part, adam, rate, slices }));
        work.into_par_iter().for_each(|update| arch.dispatch(update));
        error
    }

    /// The gradient of the loss on `rows`, in the order of [`Network::weights`].
    #[cfg(test)]
    pub(super) fn gradient(mut self, arch: Arch, inputs: &Inputs, labels: &[f64], rows: &[u32]) -> Vec<f32> {
        self.arch = arch;
        self.step(inputs, labels, rows, 0.0);
        let facts = self.columns[0].gradient.len();
        let first = (0..facts).flat_map(|fact| self.columns.iter().map(move |column| &column.gradient[fact]));
        first.chain(&self.upper.gradient).flat_map(|block| block.0).collect()
    }
}

enum Part<'a> {
    Column {
        column: usize,
        weights: ArrayViewMut1<'a, Packed>,
        /// By fact: how often it is true in a look.
        frequencies: &'a [f32],
    },
    Upper(&'a mut [Block]),
}

/// The second phase, for one column of the first layer or else for the upper layers.
struct Update<'a> {
    part: Part<'a>,
    adam: &'a mut Adam,
    rate: f32,
    slices: &'a [Slice],
}

impl WithSimd for Update<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { part, adam, rate, slices } = self;
        adam.clear_gradient();
        match part {
            Part::Upper(weights) => {
                for slice in slices {
                    for (total, part) in adam.gradient.iter_mut().zip(&slice.upper_gradient) {
                        *total = total.plus(simd, part);
                    }
                }
                adam.step(
                    simd,
                    rate,
                    #[inline(always)]
                    |place, block| weights[place] = *block,
                );
            }
            Part::Column { column, mut weights, frequencies } => {
                for slice in slices {
                    slice.add_to(simd, column, &mut adam.gradient);
                }
                // All the facts would otherwise do the bias's work at once, which on a large board shuts most units.
                let of_biases = adam.gradient[frequencies.len()];
                for (total, &frequency) in adam.gradient.iter_mut().zip(frequencies) {
                    *total = total.plus_scaled(simd, -frequency, &of_biases);
                }
                let neglect = neglect(simd, slices, column);
                *adam.last_weights() = adam.last_weights().plus_scaled(simd, rate * REVIVAL, &neglect);
                adam.step(
                    simd,
                    rate,
                    #[inline(always)]
                    |place, block| weights[place] = Packed::of(simd, block),
                );
            }
        }
    }
}

/// For each unit of a column: from 1 if it is never active, to 0 if it is active often enough.
#[inline(always)]
fn neglect<S: Simd>(simd: S, slices: &[Slice], column: usize) -> Block {
    let (ones, mut active, mut looks) = (Block([1.0; LANES]), Block::ZERO, 0.0);
    for slopes in slices.iter().take(COUNTED_SLICES).flat_map(|slice| slice.slopes(column)) {
        active = active.plus(simd, &ones.gated(simd, &slopes.at_least(simd, &Block::ZERO.minus(simd, slopes))));
        looks += 1.0;
    }
    ones.plus_scaled(simd, -1.0 / (LEAST_ACTIVITY * looks), &active).at_least(simd, &Block::ZERO)
}
