//! An expression, and the laws that rearrange it.

use rand::Rng;
use rand::seq::SliceRandom;
use smallvec::SmallVec;

use crate::error::excerpt;
use crate::random::Stream;

/// The most letters in an expression.
pub(super) const MOST_LETTERS: usize = 1000;
pub(super) const PRODUCT: u8 = b'*';

/// An expression in prefix order: `*` for a product, and `a` to `z`. Small ones need no allocation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expression(pub(super) SmallVec<[u8; 24]>);

/// A law, applied at one product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rewrite {
    /// `C` commutes, `R` moves the brackets right, and `L` moves them left.
    pub law: char,
    /// The product's opening bracket, counted from 1.
    pub bracket: u16,
}

impl Expression {
    /// `letters` with every bracket to the left.
    pub(super) fn nested(letters: &[u8]) -> Self {
        Self(std::iter::repeat_n(PRODUCT, letters.len() - 1).chain(letters.iter().copied()).collect())
    }

    /// Uniform over the orders and the bracketings of `letters`.
    pub(super) fn random(letters: &[u8], stream: &mut Stream) -> Self {
        let mut tokens = Self::nested(letters).0;
        tokens.shuffle(stream);
        // Exactly one rotation is well formed: the one that starts after the first lowest point.
        let heights = tokens.iter().scan(0, |height, &token| {
            *height += if token == PRODUCT { 1 } else { -1 };
            Some(*height)
        });
        let lowest = heights.enumerate().min_by_key(|&(_, height)| height).map_or(0, |(place, _)| place);
        tokens.rotate_left(lowest + 1);
        Self(tokens)
    }

    pub(super) fn random_letters(count: usize, stream: &mut Stream) -> Vec<u8> {
        (0..count).map(|_| stream.random_range(b'a'..=b'j')).collect()
    }

    pub(super) fn letters(&self) -> impl Iterator<Item = u8> {
        self.0.iter().copied().filter(|&token| token != PRODUCT)
    }

    pub(super) fn sorted_letters(&self) -> Vec<u8> {
        let mut letters: Vec<u8> = self.letters().collect();
        letters.sort_unstable();
        letters
    }

    /// Where the part that begins at each token ends.
    pub(super) fn ends(&self) -> SmallVec<[u16; 32]> {
        let mut ends = SmallVec::from_elem(0, self.0.len());
        for (place, &token) in self.0.iter().enumerate().rev() {
            ends[place] = if token == PRODUCT { ends[usize::from(ends[place + 1])] } else { place as u16 + 1 };
        }
        ends
    }

    pub(super) fn rewrites(&self, mut visit: impl FnMut(Rewrite, Self)) {
        let ends = self.ends();
        let products = (0..self.0.len()).filter(|&place| self.0[place] == PRODUCT);
        for (bracket, place) in (1..).zip(products) {
            let (left, end) = (place + 1, usize::from(ends[place]));
            let right = usize::from(ends[left]);
            // Each law turns a stretch of the tokens round.
            let mut turn = |law, stretch: std::ops::Range<usize>, by| {
                let mut tokens = SmallVec::from_slice(&self.0);
                tokens[stretch].rotate_left(by);
                visit(Rewrite { law, bracket }, Self(tokens));
            };
            turn('C', left..end, right - left);
            if self.0[left] == PRODUCT {
                turn('R', left..usize::from(ends[left + 1]), 1);
            }
            if self.0[right] == PRODUCT {
                turn('L', left..right + 1, right - left);
            }
        }
    }

    /// Calls `visit` with each symbol as the expression is printed.
    pub(super) fn each_symbol(&self, mut visit: impl FnMut(u8)) {
        // For each open bracket, whether its left side is done.
        let mut open: SmallVec<[bool; 32]> = SmallVec::new();
        for &token in &self.0 {
            if token == PRODUCT {
                visit(b'(');
                open.push(false);
                continue;
            }
            visit(token);
            while open.last() == Some(&true) {
                open.pop();
                visit(b')');
            }
            if let Some(left_is_done) = open.last_mut() {
                *left_is_done = true;
                visit(PRODUCT);
            }
        }
    }

    pub(super) fn show(&self) -> String {
        let mut text = String::new();
        self.each_symbol(|symbol| if symbol == PRODUCT { text.push_str(" * ") } else { text.push(symbol.into()) });
        text
    }

    /// Reads an expression. The outermost brackets may be left out.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        #[derive(Default)]
        struct Group {
            tokens: Vec<u8>,
            is_product: bool,
            has_operand: bool,
        }
        let (mut group, mut outer, mut letters) = (Group::default(), Vec::new(), 0);
        let symbols = text.trim().trim_matches(['"', '\'', ',', ';']).chars();
        for (place, symbol) in (1..).zip(symbols).filter(|(_, symbol)| !symbol.is_whitespace()) {
            let fault = |why: &str| Err(format!("at character {place} of `{}`, {why}", excerpt(text.trim())));
            match (symbol.to_ascii_lowercase(), group.has_operand) {
                _ if letters > MOST_LETTERS || outer.len() > 2 * MOST_LETTERS => {
                    return Err(format!("an expression is limited to {MOST_LETTERS} letters"));
                }
                (letter @ 'a'..='z', false) => {
                    group.tokens.push(letter as u8);
                    group.has_operand = true;
                    letters += 1;
                }
                ('(' | '[', false) => outer.push(std::mem::take(&mut group)),
                ('*' | '∗' | '×' | '·', true) if group.is_product => {
                    return fault("brackets must show which product comes first");
                }
                ('*' | '∗' | '×' | '·', true) => {
                    group.tokens.insert(0, PRODUCT);
                    (group.is_product, group.has_operand) = (true, false);
                }
                (')' | ']', true) => {
                    let Some(around) = outer.pop() else { return fault("this bracket was never opened") };
                    let inner = std::mem::replace(&mut group, around);
                    group.tokens.extend(inner.tokens);
                    group.has_operand = true;
                }
                (_, true) => return fault("expected `*` or `)`"),
                (_, false) => return fault("expected a letter or `(`"),
            }
        }
        match group.has_operand && outer.is_empty() {
            true if letters > MOST_LETTERS => Err(format!("an expression is limited to {MOST_LETTERS} letters")),
            true => Ok(Self(group.tokens.into())),
            false => Err(format!("`{}` ends too soon", excerpt(text.trim()))),
        }
    }
}
