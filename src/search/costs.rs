//! A column of costs, each in one byte for as long as they all fit.

use crate::problem::Cost;

#[derive(Default)]
pub(super) struct Costs<C> {
    bytes: Vec<u8>,
    /// Once it is not empty, it takes the place of `bytes`.
    whole: Vec<C>,
}

impl<C: Cost> Costs<C> {
    /// The cost at `place`, or 0 if the column is shorter.
    #[inline(always)]
    pub fn get(&self, place: usize) -> C {
        match self.bytes.get(place) {
            Some(&byte) => C::from_byte(byte),
            None => self.whole.get(place).copied().unwrap_or_default(),
        }
    }

    #[inline(always)]
    pub fn warm(&self, place: usize) {
        prefetch_index::prefetch_index(&self.bytes, place);
    }

    #[inline(always)]
    pub fn push(&mut self, cost: C) {
        match cost.to_byte().filter(|_| self.whole.is_empty()) {
            Some(byte) => self.bytes.push(byte),
            None => self.widened().push(cost),
        }
    }

    pub fn set(&mut self, place: usize, cost: C) {
        match cost.to_byte().zip(self.bytes.get_mut(place)) {
            Some((byte, old)) => *old = byte,
            None => self.widened()[place] = cost,
        }
    }

    #[inline(always)]
    fn widened(&mut self) -> &mut Vec<C> {
        if !self.bytes.is_empty() {
            self.whole.extend(self.bytes.drain(..).map(C::from_byte));
        }
        &mut self.whole
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.whole.clear();
    }

    pub fn retain(&mut self, keep: &[bool]) {
        super::tree::sift(&mut self.bytes, keep);
        super::tree::sift(&mut self.whole, keep);
    }
}
