//! One instance: its variables, their values, and the constraints between them.

use std::ops::Range;

/// One instance of a constraint problem.
#[derive(Debug, PartialEq, Eq)]
pub struct Model {
    pub(crate) rule: Rule,
    /// The values of each variable.
    pub(crate) ranges: Vec<Range<u32>>,
    /// For each variable, those whose values may clash with its own. Queens share one list.
    pub(super) rivals: Vec<Vec<u32>>,
    /// Sums of variables times weights, each of which must come to 0.
    pub(crate) columns: Vec<Vec<(u32, i64)>>,
    /// Equally good choices are taken in the order of their numbers times this.
    pub(crate) tie_breaker: u32,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// A variable is a row, and its value is a column.
    Queens,
    /// All values are alike.
    Colouring,
    /// The first variables are these letters, and the rest are carries.
    Cryptarithm { text: String, letters: Vec<char> },
}

impl Model {
    pub(super) fn queens(count: u32, tie_breaker: u32) -> Self {
        let (ranges, rivals) = (vec![0..count; count as usize], vec![Vec::from_iter(0..count)]);
        Self { rule: Rule::Queens, ranges, rivals, columns: Vec::new(), tie_breaker }
    }

    /// How many variables there are, with a cryptarithm's carries.
    pub fn variables(&self) -> usize {
        self.ranges.len()
    }

    /// One more than the greatest value.
    pub(crate) fn widest(&self) -> usize {
        self.ranges.iter().map(|range| range.end as usize).max().unwrap_or(0)
    }

    /// Whether it has more letters than there are digits.
    pub(crate) fn is_overfull(&self) -> bool {
        matches!(&self.rule, Rule::Cryptarithm { letters, .. } if letters.len() > 10)
    }

    /// The variables whose values may clash with those of `variable`, which may be among them.
    #[inline(always)]
    pub fn rivals(&self, variable: u32) -> &[u32] {
        &self.rivals[if matches!(self.rule, Rule::Queens) { 0 } else { variable as usize }]
    }

    /// Calls `visit` with each value that the rival `other` cannot have. Some may be out of its range.
    #[inline(always)]
    pub(super) fn clashes(&self, variable: u32, value: u32, other: u32, mut visit: impl FnMut(u32)) {
        visit(value);
        if matches!(self.rule, Rule::Queens) {
            visit(value + variable.abs_diff(other));
            visit(value.wrapping_sub(variable.abs_diff(other)));
        }
    }

    /// The columns that `variable` is in.
    #[inline(always)]
    pub(crate) fn columns_of(&self, variable: u32) -> impl Iterator<Item = &[(u32, i64)]> {
        self.columns.iter().map(Vec::as_slice).filter(move |column| column.iter().any(|term| term.0 == variable))
    }

    /// Calls `visit` with each variable that shares a constraint with `variable`, once for each constraint.
    #[inline(always)]
    pub(crate) fn links(&self, variable: u32, mut visit: impl FnMut(u32)) {
        let mut visit = |other| {
            if other != variable {
                visit(other)
            }
        };
        self.rivals(variable).iter().copied().for_each(&mut visit);
        self.columns_of(variable).flatten().for_each(|term| visit(term.0));
    }

    /// A value for every variable as text: the sum in digits, or else the values in order.
    pub fn show(&self, values: &[u32]) -> String {
        match &self.rule {
            Rule::Cryptarithm { text, letters } if !values.is_empty() => {
                let digit = |c| char::from_digit(values[letters.iter().position(|&letter| letter == c)?], 10);
                text.chars().map(|c| digit(c).unwrap_or(c)).collect()
            }
            _ => values.iter().map(u32::to_string).collect::<Vec<_>>().join(" "),
        }
    }

    /// An assignment as text, such as `S=9`. Variables that have no letter are counted from 1.
    pub fn show_move(&self, variable: u32, value: u32) -> String {
        match &self.rule {
            Rule::Cryptarithm { letters, .. } => match letters.get(variable as usize) {
                Some(letter) => format!("{letter}={value}"),
                None => format!("carry{}={value}", variable as usize - letters.len() + 1),
            },
            _ => format!("{}={value}", variable + 1),
        }
    }

    #[cfg(feature = "lab")]
    pub(crate) fn digest(&self, before: crate::random::Digest) -> crate::random::Digest {
        let text = if let Rule::Cryptarithm { text, .. } = &self.rule { text } else { "" };
        let lists = self.rivals.iter().flat_map(|rivals| rivals.iter().chain(&[u32::MAX]));
        lists.fold(before.text(text).number(self.tie_breaker.into()), |digest, &rival| digest.number(rival.into()))
    }
}
