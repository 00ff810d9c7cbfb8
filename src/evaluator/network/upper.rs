//! The layers above the first, forward and back. Only units that are above 0 cost any time.
//!
//! The first layer's first block is linear, and adds straight to the second layer. Each other unit
//! gives x + x² above 0, and the square lets it see pairs of facts.

use pulp::Simd;

use super::block::{Block, LANES, positive_units};

/// The unit of the second layer that is linear. It is a straight way from the first layer to the output.
pub(super) const SKIP: usize = 0;
/// What the first layer's outputs are multiplied by.
const GAIN: f32 = 0.3;

const fn but_for_skip(usual: f32, skip: f32) -> Block {
    let mut block = Block([usual; LANES]);
    block.0[SKIP] = skip;
    block
}

/// The least that each unit of the second layer can be.
const FLOOR: Block = but_for_skip(0.0, f32::MIN);
/// How much of its own square each unit of the second layer adds.
const BEND: Block = but_for_skip(0.3, 0.0);

/// The weights above the first layer, or their gradients.
pub(super) struct Upper<Blocks, One> {
    /// From each first-layer unit that is not linear to the second layer.
    pub second: Blocks,
    pub bias: One,
    pub output: One,
}

pub(super) type UpperMut<'n> = Upper<&'n mut [Block], &'n mut Block>;

/// The blocks of weights above a first layer of `columns` blocks.
pub(super) fn blocks(columns: usize) -> usize {
    (columns - 1) * LANES + 2
}

impl<'n> UpperMut<'n> {
    #[inline(always)]
    pub fn of_mut(blocks: &'n mut [Block]) -> Self {
        let [second @ .., bias, output] = blocks else { unreachable!("`blocks` counts these") };
        Self { second, bias, output }
    }
}

/// What a pass forward leaves for the pass back.
#[derive(Clone, Debug)]
pub(super) struct Pass {
    second: Block,
    /// The first `active` of these are the first-layer units that are above 0.
    units: Vec<u16>,
    active: usize,
}

impl Pass {
    pub fn new(columns: usize) -> Self {
        Self { second: Block::ZERO, units: vec![0; columns * LANES], active: 0 }
    }
}

#[inline(always)]
fn level(sum: f32) -> f32 {
    sum * sum + sum
}

#[inline(always)]
fn bent<S: Simd>(simd: S, second: &Block) -> Block {
    second.plus(simd, &second.times(simd, second).times(simd, &BEND))
}

impl<'n> Upper<&'n [Block], &'n Block> {
    #[inline(always)]
    pub fn of(blocks: &'n [Block]) -> Self {
        let [second @ .., bias, output] = blocks else { unreachable!("`blocks` counts these") };
        Self { second, bias, output }
    }

    /// Goes on from the first layer's `sums`, and gives the output.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, sums: &[Block], pass: &mut Pass) -> f32 {
        let active = positive_units(simd, &sums[1..], &mut pass.units);
        let units = &bytemuck::cast_slice::<_, f32>(&sums[1..])[..self.second.len()];
        // Two running sums, so that one's additions overlap the other's.
        let (mut even, mut odd) = (sums[0], Block::ZERO);
        let (pairs, last) = active.as_chunks::<2>();
        for &[a, b] in pairs {
            even = even.plus_scaled(simd, level(units[usize::from(a)]), &self.second[usize::from(a)]);
            odd = odd.plus_scaled(simd, level(units[usize::from(b)]), &self.second[usize::from(b)]);
        }
        for &a in last {
            even = even.plus_scaled(simd, level(units[usize::from(a)]), &self.second[usize::from(a)]);
        }
        pass.active = active.len();
        pass.second = self.bias.plus_scaled(simd, GAIN, &even.plus(simd, &odd)).at_least(simd, &FLOOR);
        bent(simd, &pass.second).dot(simd, self.output)
    }

    /// Goes back from a `slope` in the output, adding to `gradient`. Gives the slopes of the first
    /// layer's linear block, and calls `visit` with each of its other active units and that one's slope.
    #[inline(always)]
    pub fn backward<S: Simd>(
        &self,
        simd: S,
        sums: &[Block],
        pass: &Pass,
        slope: f32,
        gradient: &mut UpperMut,
        mut visit: impl FnMut(usize, f32),
    ) -> Block {
        *gradient.output = gradient.output.plus_scaled(simd, slope, &bent(simd, &pass.second));
        let steepness = Block([1.0; LANES]).plus_scaled(simd, 2.0, &pass.second.times(simd, &BEND));
        let slopes = Block::ZERO
            .plus_scaled(simd, slope, &self.output.times(simd, &steepness))
            .gated(simd, &pass.second.minus(simd, &FLOOR));
        *gradient.bias = gradient.bias.plus(simd, &slopes);
        let slopes = Block::ZERO.plus_scaled(simd, GAIN, &slopes);
        let units = &bytemuck::cast_slice::<_, f32>(&sums[1..])[..self.second.len()];
        let totals = &mut gradient.second[..self.second.len()];
        for unit in pass.units[..pass.active].iter().map(|&unit| usize::from(unit)) {
            totals[unit] = totals[unit].plus_scaled(simd, level(units[unit]), &slopes);
            visit(LANES + unit, self.second[unit].dot(simd, &slopes) * (1.0 + 2.0 * units[unit]));
        }
        slopes
    }
}
