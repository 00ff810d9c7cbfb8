//! Trains a network by Adam, on all cores, with the same result on any number of them.
//!
//! A batch has two phases. First its samples go forward and back, in slices of a fixed size. Then
//! each column of the first layer sums its gradient over the slices, in order, and takes its step.

use ndarray::{ArrayViewMut1, ArrayViewMut2, Axis};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::Network;
use super::block::{Block, LANES, positive_units};
use super::layers::{BIAS, UNIT, UpperMut};
use crate::evaluator::{Inputs, Row};

/// The samples in a slice.
const SLICE: usize = 128;
/// How much of their running means the gradient and its square keep at each step.
const DECAYS: [f32; 2] = [0.9, 0.999];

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
    /// The second layer's weights, by second-layer unit.
    transposed: Vec<Block>,
}

/// A gradient and its running means.
#[derive(Clone, Debug)]
struct Adam {
    gradient: Vec<Block>,
    means: Vec<[Block; 2]>,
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

#[derive(Clone, Copy)]
struct Batch<'a> {
    inputs: &'a Inputs,
    labels: &'a [f64],
    rows: &'a [u32],
}

impl Trainer {
    /// Starts training `network`.
    pub fn new(network: Network) -> Self {
        let adam = |blocks| Adam { gradient: vec![Block::ZERO; blocks], means: vec![[Block::ZERO; 2]; blocks] };
        Self {
            arch: Arch::new(),
            steps: 0,
            columns: vec![adam(network.first.len() / network.columns); network.columns],
            upper: adam(network.upper.len()),
            slices: Vec::new(),
            transposed: vec![Block::ZERO; network.columns * LANES],
            network,
        }
    }

    /// The network as it is now.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Takes one step of size `rate` on the given `rows`, and returns their mean absolute error.
    pub fn step(&mut self, inputs: &Inputs, labels: &[f64], rows: &[u32], rate: f32) -> f64 {
        let batch = Batch { inputs, labels, rows };
        let error = self.go_forward_and_back(batch);
        self.steps = self.steps.saturating_add(1);
        let [first, second] = DECAYS.map(|decay| 1.0 - decay.powi(self.steps));
        let rate = rate * second.sqrt() / first;

        let Self { network, arch, columns, upper, slices, .. } = self;
        let (arch, slices) = (*arch, &slices[..rows.len().div_ceil(SLICE)]);
        let shape = (network.first.len() / network.columns, network.columns);
        let mut weights = ArrayViewMut2::from_shape(shape, &mut network.first).expect("the rows are whole");
        let mut work: Vec<_> = weights
            .axis_iter_mut(Axis(1))
            .zip(columns)
            .enumerate()
            .map(|(column, (weights, adam))| Update { weights, adam, rate, slices, batch, column: Some(column) })
            .collect();
        // The upper layers see every sample, so they need a smaller step than any one fact's row.
        work.push(Update {
            weights: (&mut network.upper[..]).into(),
            adam: upper,
            rate: rate * K[3],
            slices,
            batch,
            column: None,
        });
        work.into_par_iter().for_each(|update| arch.dispatch(update));
        error
    }

    fn go_forward_and_back(&mut self, batch: Batch) -> f64 {
        let Self { network, arch, slices, transposed, .. } = self;
        for (unit, weights) in network.upper().second.iter().enumerate() {
            for (upper_unit, &weight) in weights.0.iter().enumerate() {
                transposed[upper_unit * network.columns + unit / LANES].0[unit % LANES] = weight;
            }
        }
        let used = batch.rows.len().div_ceil(SLICE);
        slices.resize_with(used.max(slices.len()), || Slice {
            upper_gradient: vec![Block::ZERO; network.upper.len()],
            slopes: vec![Block::ZERO; network.columns * SLICE],
            sums: vec![Block::ZERO; network.columns],
            room: network.room(),
            error: 0.0,
        });
        let share = 1.0 / batch.rows.len() as f32;
        slices.par_iter_mut().zip(batch.rows.par_chunks(SLICE)).for_each(|(slice, rows)| {
            arch.dispatch(Backward { network, transposed, slice, batch: Batch { rows, ..batch }, share });
        });
        slices[..used].iter().map(|slice| slice.error).sum::<f64>() * f64::from(share)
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
    transposed: &'a [Block],
    slice: &'a mut Slice,
    batch: Batch<'a>,
    share: f32,
}

impl WithSimd for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { network, transposed, slice, batch, share } = self;
        let Slice { upper_gradient, slopes, sums, room, error } = slice;
        let [kl, kh, ks, _] = *K;
        upper_gradient.fill(Block::ZERO);
        *error = 0.0;
        let (upper, gradient) = (network.upper(), UpperMut::of(upper_gradient, network.columns));
        for (sample, &row) in batch.rows.iter().enumerate() {
            let Row { numbers, codes } = batch.inputs.row(row as usize);
            network.sum_facts(simd, network.biases(), &[], codes, sums);
            if !numbers.is_empty() {
                network.add_quantities(simd, numbers, sums);
            }
            let pass = upper.forward(simd, sums, room);
            let miss = pass.value - batch.labels[row as usize] as f32;
            *error += f64::from(miss.abs());
            let slope = (miss / upper.finish.0[UNIT]).clamp(-kl, kh)
                * share
                * if miss < 0.0 { K2[0] } else { 1.0 }
                * (K2[2] * upper.finish.0[UNIT]
                    / (batch.labels[row as usize] as f32 + K2[2] * upper.finish.0[UNIT] * 0.5))
                    .min(if K2[1] > 0.0 { 9.0 } else { 1.0 })
                    .max(1.0 - K2[1]);

            gradient.finish.0[BIAS] += slope;
            *gradient.output = gradient.output.plus_scaled(simd, slope, &pass.second);
            let second_slopes = Block::ZERO.plus_scaled(simd, slope, upper.output).gated(simd, &pass.second);
            *gradient.bias = gradient.bias.plus(simd, &second_slopes);
            let units: &[f32] = bytemuck::cast_slice(sums);
            for &unit in pass.active {
                let weights = &mut gradient.second[usize::from(unit)];
                *weights = weights.plus_scaled(simd, units[usize::from(unit)], &second_slopes);
            }
            let second = pass.second;
            let active = positive_units(simd, std::slice::from_ref(&second), room);
            for (column, sum) in sums.iter().enumerate() {
                gradient.skip[column] = gradient.skip[column].plus_scaled(simd, slope, &sum.rectified(simd));
                let mut back = Block([ks * share; LANES]).plus_scaled(simd, slope, &upper.skip[column]);
                for &unit in active {
                    let unit = usize::from(unit) % LANES;
                    back = back.plus_scaled(simd, second_slopes.0[unit], &transposed[unit * network.columns + column]);
                }
                slopes[column * SLICE + sample] = back.gated(simd, sum);
            }
        }
    }
}

/// The second phase, for one column of the first layer or else for the upper layers.
struct Update<'a> {
    weights: ArrayViewMut1<'a, Block>,
    adam: &'a mut Adam,
    rate: f32,
    slices: &'a [Slice],
    batch: Batch<'a>,
    column: Option<usize>,
}

impl WithSimd for Update<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let Adam { gradient, means } = self.adam;
        gradient.fill(Block::ZERO);
        for (slice, rows) in self.slices.iter().zip(self.batch.rows.chunks(SLICE)) {
            let Some(column) = self.column else {
                for (total, part) in gradient.iter_mut().zip(&slice.upper_gradient) {
                    *total = total.plus(simd, part);
                }
                continue;
            };
            let biases = gradient.len() - 1;
            for (&slope, &row) in slice.slopes[column * SLICE..].iter().zip(rows) {
                let Row { numbers, codes } = self.batch.inputs.row(row as usize);
                for (total, &quantity) in gradient[biases - numbers.len()..].iter_mut().zip(numbers) {
                    *total = total.plus_scaled(simd, quantity as f32, &slope);
                }
                for &fact in codes {
                    gradient[fact as usize] = gradient[fact as usize].plus(simd, &slope);
                }
                gradient[biases] = gradient[biases].plus(simd, &slope);
            }
        }
        for (row, (gradient, [mean, square])) in gradient.iter().zip(means).enumerate() {
            // Adding and taking away a tiny number flushes denormals, which are slow.
            const TINY: Block = Block([1e-18; LANES]);
            *mean = mean
                .plus_scaled(simd, 1.0 - DECAYS[0], &gradient.minus(simd, mean))
                .plus(simd, &TINY)
                .minus(simd, &TINY);
            let squared = gradient.times(simd, gradient).plus(simd, &TINY);
            *square = square.plus_scaled(simd, 1.0 - DECAYS[1], &squared.minus(simd, square));
            let step = mean.zip::<S>(
                square,
                #[inline(always)]
                |mean, square| simd.div_f32s(mean, simd.sqrt_f32s(square)),
            );
            self.weights[row] = self.weights[row].plus_scaled(simd, -self.rate, &step);
        }
    }
}
static K: std::sync::LazyLock<[f32; 4]> = std::sync::LazyLock::new(|| {
    [("KL", LARGEST_ERROR), ("KH", LARGEST_ERROR), ("SP", SPARSITY), ("UR", 0.25)]
        .map(|(n, d)| crate::knob(n, d as f64) as f32)
});
static K2: std::sync::LazyLock<[f32; 3]> =
    std::sync::LazyLock::new(|| [("UP", 1.0), ("NEAR", 0.0), ("NK", 8.0)].map(|(n, d)| crate::knob(n, d) as f32));
