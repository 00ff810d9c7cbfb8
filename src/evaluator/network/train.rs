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
use super::layers::{BIAS, FLOOR, UNIT, UpperMut};
use crate::evaluator::{Inputs, Row};

/// The samples in a slice.
const SLICE: usize = 128;

/// An error counts up to this many units. A tight clamp would mute the few labels near the goal,
/// which are all that stops the backed-up values from drifting upward together.
const LARGEST_ERROR: f32 = 50.0;
/// The loss for each unit of first-layer activity. It keeps most units at 0, where they cost no time.
pub(super) const SPARSITY: f32 = 0.0007;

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

/// What one slice of a batch hands to the second phase.
#[derive(Clone, Debug)]
struct Slice {
    upper_gradient: Vec<Block>,
    /// By column, then by sample: the derivative of the loss in the first layer's sums.
    slopes: Vec<Block>,
    sums: Vec<Block>,
    room: Vec<u16>,
    error: f64,
}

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
        let (used, share) = (rows.len().div_ceil(SLICE), 1.0 / rows.len() as f32);
        self.make_slices(used);
        let Self { network, arch, steps, columns, upper, slices } = self;
        let (arch, slices) = (*arch, &mut slices[..used]);
        slices
            .par_iter_mut()
            .zip(rows.par_chunks(SLICE))
            .for_each(|(slice, rows)| arch.dispatch(Backward { network, slice, rows, inputs, labels, share }));
        let error = slices.iter().map(|slice| slice.error).sum::<f64>() * f64::from(share);

        *steps = steps.saturating_add(1);
        let [first, second] = DECAYS.map(|decay| 1.0 - decay.powi(*steps));
        let (rate, slices) = (rate * second.sqrt() / first, &*slices);
        let shape = (network.first.len() / network.columns, network.columns);
        let mut weights = ArrayViewMut2::from_shape(shape, &mut network.first).expect("the rows are whole");
        // The upper layers see every sample, so they need a smaller step than any one fact's row.
        let mut work =
            vec![Update { part: Part::Upper(&mut network.upper), adam: upper, rate: rate * 0.5, slices, rows, inputs }];
        let parts = weights.axis_iter_mut(Axis(1)).enumerate().map(|(column, weights)| Part::Column(column, weights));
        work.extend(parts.zip(columns).map(|(part, adam)| Update { part, adam, rate, slices, rows, inputs }));
        work.into_par_iter().for_each(|update| arch.dispatch(update));
        error
    }

    fn make_slices(&mut self, used: usize) {
        let network = &self.network;
        self.slices.resize_with(self.slices.len().max(used), || Slice {
            upper_gradient: vec![Block::ZERO; network.upper.len()],
            slopes: vec![Block::ZERO; network.columns * SLICE],
            sums: vec![Block::ZERO; network.columns],
            room: network.room(),
            error: 0.0,
        });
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

/// The first phase, for one slice. The loss is half the squared error in the network's own units,
/// with [`SPARSITY`].
struct Backward<'a> {
    network: &'a Network,
    slice: &'a mut Slice,
    rows: &'a [u32],
    inputs: &'a Inputs,
    labels: &'a [f64],
    share: f32,
}

impl WithSimd for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { network, slice, rows, inputs, labels, share } = self;
        let Slice { upper_gradient, slopes, sums, room, error } = slice;
        upper_gradient.fill(Block::ZERO);
        *error = 0.0;
        let (upper, gradient) = (network.upper(), UpperMut::of(upper_gradient));
        for (sample, row) in rows.iter().map(|&row| row as usize).enumerate() {
            let Row { numbers, codes } = inputs.row(row);
            network.sum_facts(simd, None, &[], codes, sums);
            if !numbers.is_empty() {
                network.add_quantities(simd, numbers, sums);
            }
            let pass = upper.forward(simd, sums, room);
            let miss = pass.value - labels[row] as f32;
            *error += f64::from(miss.abs());
            let slope = (miss / upper.finish.0[UNIT]).clamp(-LARGEST_ERROR, LARGEST_ERROR) * share;

            gradient.finish.0[BIAS] += slope;
            *gradient.output = gradient.output.plus_scaled(simd, slope, &pass.second);
            let second_slopes =
                Block::ZERO.plus_scaled(simd, slope, upper.output).gated(simd, &pass.second.minus(simd, &FLOOR));
            *gradient.bias = gradient.bias.plus(simd, &second_slopes);
            slopes[sample..].iter_mut().step_by(SLICE).for_each(|slopes| *slopes = Block::ZERO);
            let (units, second_gradient) = (
                &bytemuck::cast_slice::<_, f32>(sums)[..upper.second.len()],
                &mut gradient.second[..upper.second.len()],
            );
            for unit in pass.active.iter().map(|&unit| usize::from(unit)) {
                second_gradient[unit] = second_gradient[unit].plus_scaled(simd, units[unit], &second_slopes);
                slopes[unit / LANES * SLICE + sample].0[unit % LANES] =
                    upper.second[unit].dot(simd, &second_slopes) + SPARSITY * share;
            }
        }
    }
}

enum Part<'a> {
    Column(usize, ArrayViewMut1<'a, Packed>),
    Upper(&'a mut [Block]),
}

/// The second phase, for one column of the first layer or else for the upper layers.
struct Update<'a> {
    part: Part<'a>,
    adam: &'a mut Adam,
    rate: f32,
    slices: &'a [Slice],
    rows: &'a [u32],
    inputs: &'a Inputs,
}

impl WithSimd for Update<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { part, adam, rate, slices, rows, inputs } = self;
        adam.gradient.fill(Block::ZERO);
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
            Part::Column(column, mut weights) => {
                for (slice, rows) in slices.iter().zip(rows.chunks(SLICE)) {
                    add_to_facts(simd, &slice.slopes[column * SLICE..], rows, inputs, &mut adam.gradient);
                }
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

/// Adds one column's `slopes` to the gradient of the facts and quantities of their `rows`.
#[inline(always)]
fn add_to_facts<S: Simd>(simd: S, slopes: &[Block], rows: &[u32], inputs: &Inputs, gradient: &mut [Block]) {
    let biases = gradient.len() - 1;
    for (slope, &row) in slopes.iter().copied().zip(rows) {
        let Row { numbers, codes } = inputs.row(row as usize);
        for &fact in codes {
            gradient[fact as usize] = gradient[fact as usize].plus(simd, &slope);
        }
        for (total, &quantity) in gradient[biases - numbers.len()..].iter_mut().zip(numbers) {
            *total = total.plus_scaled(simd, quantity as f32, &slope);
        }
        gradient[biases] = gradient[biases].plus(simd, &slope);
    }
}
