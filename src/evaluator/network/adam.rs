//! Adam's state for some blocks of weights.

use pulp::Simd;
use serde::{Deserialize, Serialize};

use super::block::Block;

/// How much of their running means the gradient and its square keep at each step.
pub(super) const DECAYS: [f32; 2] = [0.9, 0.999];

/// Each step shrinks the weights by this times its size, so that early mistakes fade.
const WEIGHT_DECAY: f32 = 0.02;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Adam {
    #[serde(skip)]
    pub gradient: Vec<Block>,
    /// The weights in full precision, and the running means of the gradient and its square.
    state: Vec<[Block; 3]>,
}

impl Adam {
    pub fn new(weights: impl Iterator<Item = Block>) -> Self {
        Self { gradient: Vec::new(), state: weights.map(|weights| [weights, Block::ZERO, Block::ZERO]).collect() }
    }

    #[inline(always)]
    pub fn clear_gradient(&mut self) {
        self.gradient.clear();
        self.gradient.resize(self.state.len(), Block::ZERO);
    }

    /// The last block of weights. In a column of the first layer, those are the biases.
    #[inline(always)]
    pub fn last_weights(&mut self) -> &mut Block {
        let last = self.state.len() - 1;
        &mut self.state[last][0]
    }

    /// Takes a step down the gradient, and gives `store` the place and the weights of each block.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, rate: f32, mut store: impl FnMut(usize, &Block)) {
        // Adding and taking away a tiny number flushes denormals, which are slow.
        const TINY: Block = Block([1e-18; _]);
        for (place, (gradient, [weights, mean, square])) in self.gradient.iter().zip(&mut self.state).enumerate() {
            *mean = mean
                .plus_scaled(simd, 1.0 - DECAYS[0], &gradient.minus(simd, mean))
                .plus(simd, &TINY)
                .minus(simd, &TINY);
            let squared = gradient.times(simd, gradient).plus(simd, &TINY);
            *square = square.plus_scaled(simd, 1.0 - DECAYS[1], &squared.minus(simd, square));
            let direction = mean.times(simd, &roughly_inverse_root(simd, *square));
            *weights = weights.plus_scaled(simd, -rate, &direction.plus_scaled(simd, WEIGHT_DECAY, weights));
            store(place, weights);
        }
    }
}

/// 1/√x to within 4%, by halving the exponent. A step's size need be no more exact, and dividing is slow.
#[inline(always)]
fn roughly_inverse_root<S: Simd>(simd: S, mut block: Block) -> Block {
    for bits in bytemuck::cast_slice_mut::<_, S::u32s>(&mut block.0) {
        *bits = simd.sub_u32s(simd.splat_u32s(0x5f37_6430), simd.wrapping_dyn_shr_u32s(*bits, simd.splat_u32s(1)));
    }
    block
}
