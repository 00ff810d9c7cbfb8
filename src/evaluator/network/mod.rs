//! The network: facts → a wide and sparse layer → 32 units → a value.

mod adam;
mod block;
mod first;
mod slice;
#[cfg(test)]
mod tests;
mod train;
mod upper;
mod valuer;

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::Purpose;
use crate::Result;
use crate::error::require;
use crate::problem::{Observable, Survey};
use crate::random::Stream;
use crate::saving::resumable;
use block::{Block, LANES, Packed};
use std::sync::Arc;

use bytemuck::Zeroable;
use pulp::Scalar;
pub use train::Trainer;
use upper::{SKIP, Upper};

/// The widest first layer.
const WIDEST: usize = 4096;
const MOST_VIEWS: usize = 96;
/// The most weights in the first layer, which keeps the evaluator file within what is read.
const MOST_WEIGHTS: usize = 32 << 20;

/// A network's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct NetworkShape {
    /// The units in the first layer, a multiple of 64.
    pub width: usize,
    /// The value is the mean over this many symmetric views of a state, or as many as the problem has.
    pub views: usize,
}

impl Default for NetworkShape {
    fn default() -> Self {
        Self { width: 256, views: 2 }
    }
}

/// A network's weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    /// The blocks across the first layer.
    columns: usize,
    quantities: usize,
    /// A row for each fact and each quantity, then one of biases.
    first: Vec<Packed>,
    /// See [`Upper`].
    upper: Vec<Block>,
    /// The fixed factor that takes the output into the units of distance.
    unit: f32,
    /// For each view but the first: what each fact becomes.
    symmetries: Arc<[Vec<u32>]>,
}

resumable!(Network: first, upper, unit; fixed: columns, quantities, symmetries);

impl Network {
    fn zeroed(shape: NetworkShape, purpose: &Purpose) -> Result<Self> {
        let (width, profile) = (shape.width, purpose.profile);
        let fits = (1..=WIDEST).contains(&width) && width.is_multiple_of(2 * LANES);
        require(fits, "width", &format!("must be a multiple of {}, up to {WIDEST}", 2 * LANES))?;
        require((1..=MOST_VIEWS).contains(&shape.views), "views", &format!("must be from 1 to {MOST_VIEWS}"))?;
        let inputs = profile.facts.saturating_add(profile.quantities);
        require(inputs > 0, "", &format!("{} has no facts for a network to read; use a formula", profile.name))?;
        let limit = format!("with {} facts, the first layer would pass {MOST_WEIGHTS} weights", profile.facts);
        require(inputs.saturating_mul(width) <= MOST_WEIGHTS, "width", &limit)?;
        let columns = width / LANES;
        Ok(Self {
            columns,
            quantities: profile.quantities,
            first: vec![Packed::zeroed(); (inputs + 1) * columns],
            upper: vec![Block::ZERO; upper::blocks(columns)],
            unit: 1.0,
            symmetries: (purpose.symmetries)(shape.views - 1).into(),
        })
    }

    /// A network that knows nothing yet.
    pub fn random(shape: NetworkShape, purpose: &Purpose, stream: &mut Stream) -> Result<Self> {
        let mut network = Self::zeroed(shape, purpose)?;
        let mut scatter = |reach: f32| Block(std::array::from_fn(|_| stream.random_range(-reach..reach)));
        network.first.fill_with(|| Packed::of(Scalar, &scatter(0.1)));
        let upper = Upper::of_mut(&mut network.upper);
        upper.second.fill_with(|| scatter((3.0 / shape.width as f32).sqrt()));
        upper.second.iter_mut().for_each(|weights| weights.0[SKIP] /= 5.0);
        *upper.output = scatter(0.2);
        upper.output.0[SKIP] = 1.0;
        let Survey { step_cost, depth, .. } = *purpose.survey();
        network.unit = (step_cost * (depth as f64 / 16.0).max(1.0)) as f32;
        Ok(network)
    }

    /// The same weights with one view, which is quickest.
    #[must_use]
    pub fn with_one_view(&self) -> Self {
        Self { symmetries: Arc::new([]), ..self.clone() }
    }

    /// The network that reads each fact as this one reads its image.
    pub(super) fn reading(&self, images: &[u32]) -> Self {
        let mut network = self.clone();
        for (row, &image) in network.first.chunks_exact_mut(self.columns).zip(images) {
            row.copy_from_slice(&self.first[image as usize * self.columns..][..self.columns]);
        }
        network
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub(super) fn from_bytes(shape: NetworkShape, purpose: &Purpose, bytes: &[u8]) -> Result<Self> {
        let mut network = Self::zeroed(shape, purpose).map_err(|error| error.within("network"))?;
        let (wanted, found) =
            (size_of_val(&network.first[..]) + size_of_val(&network.upper[..]) + size_of::<f32>(), bytes.len());
        require(found == wanted, "weights", &format!("this network's take {wanted} bytes, but there are {found}"))?;
        let (first, upper) = bytes.split_at(size_of_val(&network.first[..]));
        for (packed, bytes) in network.first.iter_mut().zip(first.chunks(2 * LANES)) {
            *packed = Packed::of(
                Scalar,
                &Block(std::array::from_fn(|lane| f32::from_le_bytes([0, 0, bytes[2 * lane], bytes[2 * lane + 1]]))),
            );
        }
        let weights = network.upper.iter_mut().flat_map(|block| &mut block.0).chain([&mut network.unit]);
        weights.zip(upper.as_chunks().0).for_each(|(weight, &bytes)| *weight = f32::from_le_bytes(bytes));
        require(network.weights().iter().all(|weight| weight.is_finite()), "weights", "some are not finite numbers")?;
        Ok(network)
    }

    /// The weights as little-endian floats, of which those of the first layer have only their two high bytes.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let skipped = |place| if place < self.first.len() * LANES { 2 } else { 0 };
        self.weights()
            .iter()
            .enumerate()
            .flat_map(|(place, weight)| weight.to_le_bytes().into_iter().skip(skipped(place)))
            .collect()
    }

    /// Every weight, in the order of the evaluator file.
    pub fn weights(&self) -> Vec<f32> {
        self.first
            .iter()
            .map(|packed| packed.unpack(Scalar))
            .chain(self.upper.iter().copied())
            .flat_map(|block| block.0)
            .chain([self.unit])
            .collect()
    }

    /// How many facts and quantities it reads.
    pub fn inputs(&self) -> usize {
        self.first.len() / self.columns - 1
    }

    /// The size.
    pub fn shape(&self) -> NetworkShape {
        NetworkShape { width: self.columns * LANES, views: self.symmetries.len() + 1 }
    }

    pub(super) fn valuer<P: Observable>(&self) -> valuer::NetworkValuer<'_, P> {
        valuer::NetworkValuer::new(self, pulp::Arch::new(), self.shape().views)
    }
}

/// The name of the vector instructions that networks use on this processor.
pub fn vector_instructions() -> &'static str {
    struct Name;
    impl pulp::WithSimd for Name {
        type Output = &'static str;

        fn with_simd<S: pulp::Simd>(self, _: S) -> &'static str {
            match S::F32_LANES {
                16 => "AVX-512",
                8 => "AVX2",
                4 => "NEON",
                _ => "no vector instructions",
            }
        }
    }
    pulp::Arch::new().dispatch(Name)
}
