//! One slice of a batch: its samples go forward and back, as far as the first layer's sums.

use pulp::{Simd, WithSimd};

use super::Network;
use super::block::{Block, LANES};
use super::upper::{Pass, Upper};
use crate::evaluator::{Inputs, Row};

/// The looks in a slice. A look is one view of one sample.
pub(super) const SLICE: usize = 128;
/// The most views in which one sample is trained on. Each is nearly a new sample, whose label is free.
const MOST_LOOKS: usize = 4;
/// A look's error is this share its own, and for the rest that of the mean of its sample's looks.
/// The views thus learn to make up for each other, and one alone still serves to find labels.
pub(super) const OWN_SHARE: f32 = 0.5;
/// An error counts up to this many units. A tight clamp would mute the few labels near the goal,
/// which are all that stops the backed-up values from drifting upward together.
const LARGEST_ERROR: f32 = 50.0;
/// The loss for each unit of first-layer activity. It keeps most units at 0, where they cost no time.
pub(super) const SPARSITY: f32 = 0.0005;

/// What one slice hands on to the weights' update.
#[derive(Clone, Debug)]
pub(super) struct Slice {
    pub upper_gradient: Vec<Block>,
    /// By column, then by look: the derivative of the loss in the first layer's sums.
    slopes: Vec<Block>,
    /// What the network read in each look.
    pub looks: Inputs,
    /// The sum of the samples' absolute errors.
    pub error: f64,
    sums: Vec<Block>,
    passes: Vec<Pass>,
}

impl Slice {
    pub fn new(network: &Network) -> Self {
        Self {
            upper_gradient: vec![Block::ZERO; network.upper.len()],
            slopes: vec![Block::ZERO; network.columns * SLICE],
            looks: Inputs::default(),
            error: 0.0,
            sums: vec![Block::ZERO; network.columns * Self::looks_at_each(network)],
            passes: vec![Pass::new(network.columns); Self::looks_at_each(network)],
        }
    }

    pub fn looks_at_each(network: &Network) -> usize {
        network.shape().views.min(MOST_LOOKS)
    }

    /// Each look's slopes in one column.
    #[inline(always)]
    pub fn slopes(&self, column: usize) -> &[Block] {
        &self.slopes[column * SLICE..][..self.looks.len()]
    }

    /// Adds one column's slopes to the gradient of the facts, the quantities and the biases.
    #[inline(always)]
    pub fn add_to<S: Simd>(&self, simd: S, column: usize, gradient: &mut [Block]) {
        let biases = gradient.len() - 1;
        for (look, slope) in self.slopes(column).iter().copied().enumerate() {
            let Row { numbers, codes } = self.looks.row(look);
            for &fact in codes {
                gradient[fact as usize] = gradient[fact as usize].plus(simd, &slope);
            }
            for (total, &quantity) in gradient[biases - numbers.len()..].iter_mut().zip(numbers) {
                *total = total.plus_scaled(simd, quantity as f32, &slope);
            }
            gradient[biases] = gradient[biases].plus(simd, &slope);
        }
    }
}

/// Fills a slice. A look's loss is half the squared error in the network's own units, with [`SPARSITY`].
pub(super) struct Backward<'a> {
    pub network: &'a Network,
    pub slice: &'a mut Slice,
    pub rows: &'a [u32],
    pub inputs: &'a Inputs,
    pub labels: &'a [f64],
    /// The weight of one look in the batch.
    pub share: f32,
}

impl WithSimd for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { network, slice, rows, inputs, labels, share } = self;
        let Slice { upper_gradient, slopes, looks, error, sums, passes } = slice;
        upper_gradient.fill(Block::ZERO);
        slopes.fill(Block::ZERO);
        looks.clear();
        *error = 0.0;
        let (upper, mut gradient) = (Upper::of(&network.upper), Upper::of_mut(upper_gradient));
        let mut outputs = [0.0; MOST_LOOKS];
        for row in rows.iter().map(|&row| row as usize) {
            let (Row { numbers, codes }, first_look) = (inputs.row(row), looks.len());
            for (look, (sums, pass)) in sums.chunks_exact_mut(network.columns).zip(passes.iter_mut()).enumerate() {
                let list = |facts: &mut Vec<u32>| match (row + look) % network.shape().views {
                    0 => facts.extend_from_slice(codes),
                    view => facts.extend(network.seen_in(view, codes)),
                };
                looks.add_codes(numbers.len(), list).copy_from_slice(numbers);
                network.sum_facts(simd, None, &[], looks.row(first_look + look).codes, sums);
                if !numbers.is_empty() {
                    network.add_quantities(simd, numbers, sums);
                }
                outputs[look] = upper.forward(simd, sums, pass);
            }
            let mean = outputs.iter().sum::<f32>() / passes.len() as f32;
            let miss = mean - labels[row] as f32 / network.unit;
            *error += f64::from(miss.abs() * network.unit);
            for (look, (sums, pass)) in sums.chunks_exact(network.columns).zip(passes.iter()).enumerate() {
                let slope = (miss + OWN_SHARE * (outputs[look] - mean)).clamp(-LARGEST_ERROR, LARGEST_ERROR) * share;
                let slopes = &mut slopes[first_look + look..];
                slopes[0] = upper.backward(
                    simd,
                    sums,
                    pass,
                    slope,
                    &mut gradient,
                    #[inline(always)]
                    |unit, slope| slopes[unit / LANES * SLICE].0[unit % LANES] = slope + SPARSITY * share,
                );
            }
        }
    }
}
