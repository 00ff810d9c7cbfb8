//! A goal expression, and the features that are measured against it.

use std::sync::LazyLock;

use smallvec::SmallVec;

use super::expression::{Expression, MOST_LETTERS, PRODUCT};
use crate::problem::Feature;
use crate::random::Digest;

const GROUPS: usize = 0;
const SHAPE: usize = 1;
const NEIGHBOURS: usize = 2;
const INVERSIONS: usize = 3;
const BRACKET_MOMENT: usize = 4;

/// The symbols that have a moment.
pub(super) const SYMBOLS: &[u8] = b"(*)abcdefghijklmnopqrstuvwxyz";

/// The features, in the order of the constants above.
pub(super) fn features() -> Vec<Feature> {
    vec![
        Feature::whole("groups", "brackets round a set of letters that no bracket of the goal holds"),
        Feature::whole("shape", "brackets that stand where none of the goal's does"),
        Feature::whole("neighbours", "letters side by side that are not so in the goal"),
        Feature::whole("inversions", "pairs of letters in the opposite order to the goal's"),
        Feature::whole("bracket_moment", "the places of the opening brackets, summed"),
        Feature::whole("letter_moment", "each letter's place times its weight, summed; a weighs 10, b 9 and so on"),
        Feature::each_part("moment", "the places of a symbol, summed", u32::MAX),
    ]
}

/// The expression to reach.
#[derive(Debug)]
pub(super) struct Target {
    pub expression: Expression,
    /// By letter: the places among the letters where it stands.
    places: [Vec<u16>; 26],
    /// For each of the first three features, the sorted keys of what the goal has.
    keys: [Vec<u64>; 3],
}

impl Target {
    pub fn new(expression: Expression) -> Self {
        let mut places: [Vec<u16>; 26] = Default::default();
        (0..).zip(expression.letters()).for_each(|(place, letter)| places[usize::from(letter - b'a')].push(place));
        let keys = [GROUPS, SHAPE, NEIGHBOURS].map(|feature| {
            let mut keys = Vec::new();
            each_key(feature, &expression, |key| keys.push(key));
            keys.sort_unstable();
            keys
        });
        Self { expression, places, keys }
    }

    /// Where each letter stands in the goal. Equal letters keep their order.
    pub fn homes(&self, expression: &Expression) -> impl Iterator<Item = usize> {
        let mut seen = [0u16; 26];
        expression.letters().map(move |letter| {
            let letter = usize::from(letter - b'a');
            seen[letter] += 1;
            self.places[letter].get(usize::from(seen[letter]) - 1).map_or(0, |&place| place.into())
        })
    }

    pub fn measure(&self, feature: usize, expression: &Expression) -> f64 {
        match feature {
            GROUPS | SHAPE | NEIGHBOURS => {
                let (wanted, mut strays) = (&self.keys[feature][..], 0u32);
                // Each of the goal's keys matches once only.
                let mut matched = [0u64; MOST_LETTERS.div_ceil(64) + 1];
                each_key(feature, expression, |key| {
                    let mut place = wanted.partition_point(|&other| other < key);
                    while matched[place / 64] >> (place % 64) & 1 == 1 && wanted[place] == key {
                        place += 1;
                    }
                    let is_wanted = wanted.get(place) == Some(&key);
                    matched[place / 64] |= u64::from(is_wanted) << (place % 64);
                    strays += u32::from(!is_wanted);
                });
                strays.into()
            }
            INVERSIONS => {
                let mut seen: SmallVec<[u64; 1]> = SmallVec::from_elem(0, self.expression.0.len() / 128 + 1);
                let later_ones_seen = self.homes(expression).map(|home| {
                    let further: u32 = seen[home / 64 + 1..].iter().map(|word| word.count_ones()).sum();
                    seen[home / 64] |= 1 << (home % 64);
                    further + (seen[home / 64] >> (home % 64)).count_ones() - 1
                });
                later_ones_seen.sum::<u32>().into()
            }
            _ => {
                let mut by_symbol = [0; SYMBOLS.len()];
                moments(expression, &mut by_symbol);
                let letters = by_symbol[3..].iter().zip((-15..=10).rev());
                if feature == BRACKET_MOMENT {
                    by_symbol[0].into()
                } else {
                    letters.map(|(&m, weight)| f64::from(m) * f64::from(weight)).sum()
                }
            }
        }
    }
}

/// For each of [`SYMBOLS`], the sum of its places in the printed expression, counted from 1.
pub(super) fn moments(expression: &Expression, by_symbol: &mut [u32]) {
    by_symbol.fill(0);
    let mut place = 0;
    expression.each_symbol(|symbol| {
        place += 1;
        by_symbol[SYMBOLS[..3]
            .iter()
            .position(|&other| other == symbol)
            .unwrap_or_else(|| usize::from(symbol - b'a') + 3)] += place;
    });
}

/// A code for each letter, such that sums of different letters differ.
static CODES: LazyLock<[u64; 32]> =
    LazyLock::new(|| std::array::from_fn(|letter| Digest::default().number(letter as u64).0));

/// Gives a key for each bracket's letters, each bracket's place, or each pair of neighbours.
#[inline(always)]
fn each_key(feature: usize, expression: &Expression, mut visit: impl FnMut(u64)) {
    let (codes, tokens) = (&*CODES, &expression.0[..]);
    let code = |letter: u8| codes[usize::from(letter % 32)];
    if feature == NEIGHBOURS {
        expression.letters().map(code).reduce(|a, b| {
            visit(a.wrapping_add(b));
            b
        });
        return;
    }
    // Reading from the right: the sum of the letters' codes, or else their count, now and at the
    // right end of each part that still waits for its product.
    let (mut total, mut waiting) = (0u64, 0);
    let mut right_ends = SmallVec::<[u64; 16]>::from_elem(0, tokens.len() / 2 + 1);
    let right_ends = &mut right_ends[..];
    for &token in tokens.iter().rev() {
        if token == PRODUCT {
            waiting -= 1;
            let end = right_ends[waiting - 1];
            visit(if feature == GROUPS { total.wrapping_sub(end) } else { total << 32 | end });
        } else {
            right_ends[waiting] = total;
            waiting += 1;
            total = total.wrapping_add(if feature == GROUPS { code(token) } else { 1 });
        }
    }
}
