//! The goal of a vector puzzle: any of some patterns.

use std::sync::OnceLock;

use rand::Rng;
use rand::seq::SliceRandom;

use super::features::Tables;
use super::rules::Pattern;
use super::{Cells, Definition};
use crate::random::Stream;

/// The patterns, of which a state must match one.
#[derive(Debug)]
pub struct Goal<C> {
    /// Sorted, so that equal goals have equal text.
    pub(super) patterns: Vec<Pattern>,
    /// For each: all ones where it has a constant, and the constants.
    masks: Vec<[C; 2]>,
    /// Only formulas need these.
    pub(super) tables: OnceLock<Tables>,
}

impl<C: Cells> Goal<C> {
    pub(super) fn new(mut patterns: Vec<Pattern>, positions: usize) -> Self {
        patterns.sort_unstable();
        patterns.dedup();
        let masks = patterns.iter().map(|pattern| {
            let (mut mask, mut wanted) = (vec![0; positions], vec![0; positions]);
            for &(position, value) in &pattern.constants {
                (mask[usize::from(position)], wanted[usize::from(position)]) = (u16::MAX, value);
            }
            [C::pack(&mask), C::pack(&wanted)]
        });
        Self { masks: masks.collect(), patterns, tables: OnceLock::new() }
    }

    #[inline(always)]
    pub(super) fn is_met_by(&self, state: &C) -> bool {
        let mut patterns = self.masks.iter().enumerate();
        patterns
            .any(|(place, [mask, wanted])| state.matches(mask, wanted) && self.patterns[place].has_its_equals(state))
    }

    /// A state that matches one of the patterns. If the rules only move values about and a domain
    /// has one for each of its positions, the open positions get those that are left over.
    pub(super) fn random_state(&self, definition: &Definition, keeps_values: bool, stream: &mut Stream) -> C {
        let place = stream.random_range(0..self.patterns.len());
        let (pattern, mut state) = (&self.patterns[place], self.masks[place][1].clone());
        let mut open: Vec<u16> =
            (0..definition.sizes.len() as u16).filter(|&at| pattern.constant_at(at).is_none()).collect();
        let domain_of = |position: &u16| definition.domains[usize::from(*position)];
        open.sort_by_key(domain_of);
        for open in open.chunk_by(|a, b| domain_of(a) == domain_of(b)) {
            let size = definition.sizes[usize::from(open[0])];
            let taken: Vec<u16> = pattern
                .constants
                .iter()
                .filter(|(at, _)| domain_of(at) == domain_of(&open[0]))
                .map(|test| test.1)
                .collect();
            let mut values: Vec<u16> = (0..size).filter(|value| !taken.contains(value)).take(open.len() + 1).collect();
            if keeps_values && values.len() == open.len() {
                values.shuffle(stream);
            } else {
                values = open.iter().map(|_| stream.random_range(0..size)).collect();
            }
            open.iter().zip(values).for_each(|(&position, value)| state.set(position.into(), value));
        }
        pattern.equal.iter().for_each(|&(position, first)| state.set(position.into(), state.get(first.into()) as u16));
        state
    }
}
