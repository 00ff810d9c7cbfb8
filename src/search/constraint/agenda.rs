//! The variables in the order of their scores. Only those that an assignment touches are scored again.

/// Where a variable that has a value stands.
const LAST: u128 = u128::MAX;

pub(super) struct Agenda {
    /// A tournament: each entry is the lesser of two, and the second half are the variables' own.
    entries: Vec<u128>,
    stale: Vec<u32>,
    is_stale: Vec<bool>,
}

/// An entry that sorts by `score`, and then by `item` times `tie_breaker`. Its low bits are the item.
#[inline(always)]
pub(super) fn entry(score: f64, item: u32, tie_breaker: u32) -> u128 {
    let bits = (score + 0.0).to_bits();
    let ordered = bits ^ (((bits as i64) >> 63) as u64 | 1 << 63);
    u128::from(ordered) << 64 | u128::from(item.wrapping_mul(tie_breaker)) << 32 | u128::from(item)
}

impl Agenda {
    /// At first every variable is stale.
    pub fn new(variables: usize) -> Self {
        Self {
            entries: vec![LAST; 2 * variables],
            stale: Vec::from_iter(0..variables as u32),
            is_stale: vec![true; variables],
        }
    }

    #[inline(always)]
    pub fn touch(&mut self, variable: u32) {
        if !std::mem::replace(&mut self.is_stale[variable as usize], true) {
            self.stale.push(variable);
        }
    }

    /// Also makes stale those of the stale variables' `rivals` that are open.
    pub fn widen<'m>(&mut self, rivals: impl Fn(u32) -> &'m [u32], is_open: impl Fn(u32) -> bool) {
        for place in 0..self.stale.len() {
            let variable = self.stale[place];
            if is_open(variable) {
                rivals(variable).iter().filter(|&&other| is_open(other)).for_each(|&other| self.touch(other));
            }
        }
    }

    /// The first variable, once each stale one has a new [`entry`], or none if it has a value.
    #[inline(always)]
    pub fn first(&mut self, mut entry_of: impl FnMut(u32) -> Option<u128>) -> Option<u32> {
        for variable in self.stale.drain(..) {
            self.is_stale[variable as usize] = false;
            let (mut place, mut entry) = (self.is_stale.len() + variable as usize, entry_of(variable).unwrap_or(LAST));
            while std::mem::replace(&mut self.entries[place], entry) != entry && place > 1 {
                (place, entry) = (place / 2, entry.min(self.entries[place ^ 1]));
            }
        }
        Some(self.entries[1]).filter(|&entry| entry != LAST).map(|entry| entry as u32)
    }
}
