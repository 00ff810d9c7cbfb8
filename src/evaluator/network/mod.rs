//! The network: facts → a wide ReLU layer → 32 ReLU → a value, with a skip from the wide layer.

mod block;
mod layers;
#[cfg(test)]
mod tests;
mod train;
mod valuer;

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require;
use crate::problem::{Problem, Profile, Survey};
use crate::random::Stream;
use block::{Block, LANES};
use layers::{Upper, UpperMut};
pub use train::Trainer;

/// The widest first layer.
const WIDEST: usize = 4096;
/// The most weights in the first layer, which keeps the evaluator file within what is read.
const MOST_WEIGHTS: usize = 32 << 20;

/// A network's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct NetworkShape {
    /// The units in the first layer, a multiple of 32.
    pub width: usize,
}

impl Default for NetworkShape {
    fn default() -> Self {
        Self { width: 256 }
    }
}

/// A network's weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    /// The blocks across the first layer.
    columns: usize,
    quantities: usize,
    /// A row for each fact and each quantity, then one of biases.
    first: Vec<Block>,
    /// See [`Upper`].
    upper: Vec<Block>,
}

impl Network {
    fn zeroed(shape: NetworkShape, profile: &Profile) -> Result<Self> {
        let width = shape.width;
        let fits = (LANES..=WIDEST).contains(&width) && width.is_multiple_of(LANES);
        require(fits, "width", &format!("must be a multiple of {LANES}, from {LANES} to {WIDEST}"))?;
        let inputs = profile.facts.saturating_add(profile.quantities);
        require(inputs > 0, "", &format!("{} has no facts for a network to read", profile.name))?;
        let limit = format!("with {} facts, the first layer would pass {MOST_WEIGHTS} weights", profile.facts);
        require(inputs.saturating_mul(width) <= MOST_WEIGHTS, "width", &limit)?;
        let columns = width / LANES;
        Ok(Self {
            columns,
            quantities: profile.quantities,
            first: vec![Block::ZERO; (inputs + 1) * columns],
            upper: vec![Block::ZERO; Upper::blocks(columns)],
        })
    }

    /// A network that knows nothing yet.
    pub fn random(shape: NetworkShape, profile: &Profile, stream: &mut Stream) -> Result<Self> {
        let mut network = Self::zeroed(shape, profile)?;
        let mut scatter = |blocks: &mut [Block], reach: f32| {
            let weights = blocks.iter_mut().flat_map(|block| &mut block.0);
            weights.for_each(|weight| *weight = stream.random_range(-reach..reach));
        };
        scatter(&mut network.first, 0.1);
        let upper = UpperMut::of(&mut network.upper, network.columns);
        scatter(upper.second, (3.0 / shape.width as f32).sqrt());
        scatter(std::slice::from_mut(upper.output), 0.2);
        scatter(upper.skip, 0.02);
        upper.finish.0[layers::UNIT] = 4.0;
        Ok(network)
    }

    /// The same new network, with its output scaled to the distances that `survey` shows.
    #[must_use]
    pub fn suited_to(mut self, survey: &Survey) -> Self {
        let unit = survey.step_cost * (survey.depth as f64 / crate::knob("UD", 16.0)).max(1.0);
        UpperMut::of(&mut self.upper, self.columns).finish.0[layers::UNIT] = unit as f32;
        self
    }

    pub(super) fn from_weights(shape: NetworkShape, profile: &Profile, weights: &[f32]) -> Result<Self> {
        let mut network = Self::zeroed(shape, profile).map_err(|error| error.within("network"))?;
        let (wanted, found) = ((network.first.len() + network.upper.len()) * LANES, weights.len());
        require(found == wanted, "weights", &format!("this network has {wanted} weights, but there are {found}"))?;
        require(weights.iter().all(|weight| weight.is_finite()), "weights", "some are not finite numbers")?;
        for (block, weights) in network.first.iter_mut().chain(&mut network.upper).zip(weights.as_chunks().0) {
            block.0 = *weights;
        }
        Ok(network)
    }

    /// Every weight, in the order of the evaluator file.
    pub fn weights(&self) -> Vec<f32> {
        self.first.iter().chain(&self.upper).flat_map(|block| block.0).collect()
    }

    /// The size.
    pub fn shape(&self) -> NetworkShape {
        NetworkShape { width: self.columns * LANES }
    }

    pub(super) fn valuer<P: Problem>(&self) -> valuer::NetworkValuer<'_, P> {
        valuer::NetworkValuer::new(self, pulp::Arch::new())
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
