//! The ways in which the states of a vector puzzle are written.

use super::domain::Names;
use super::pieces::Pieces;
use super::rules::Pattern;
use crate::error::excerpt;
use crate::problem::LineError;
use crate::problem::instances::{
    filled_lines, is_filled, is_title_of_numbers, number, numbered_lines, parse_rows, words,
};

#[derive(Debug)]
pub(super) enum Notation {
    /// PSVN: a value's name for each position.
    Names { names: Names, last_line: usize },
    /// Pancakes: this many sizes, from the top down.
    Stack(usize),
    /// twsearch: a scramble, or each set's pieces and orientations.
    Pieces(Pieces),
}

impl Notation {
    pub fn parse_state(&self, text: &str) -> Result<Vec<u16>, String> {
        match self {
            Self::Names { names, .. } => names.parse_state(text),
            Self::Stack(count) => parse_stack(*count, text),
            Self::Pieces(pieces) => pieces.parse_state(text),
        }
    }

    pub fn parse_goals(&self, text: &str) -> Result<Vec<Pattern>, String> {
        match self {
            Self::Names { names, .. } => names.parse_goals(text),
            _ => Ok(vec![Pattern::of_state(&self.parse_state(text)?)]),
        }
    }

    pub fn parse_states(&self, text: &str) -> Result<Vec<Vec<u16>>, LineError> {
        let parse = |row: &str| self.parse_state(row);
        match self {
            Self::Names { names, .. } => {
                // Within a token, `#` is an ordinary character.
                let is_row = |line: &str| is_filled(line) && super::psvn::tokens(line).next().is_some();
                parse_rows(numbered_lines(text).filter(|(_, line)| is_row(line)), |line| names.is_title(line), parse)
            }
            Self::Stack(_) => parse_rows(filled_lines(text), is_title_of_numbers, parse),
            Self::Pieces(pieces) => super::tws::parse_scrambles(pieces, text)
                .unwrap_or_else(|| parse_rows(filled_lines(text), |line| pieces.is_title(line), parse)),
        }
    }

    pub fn show_state(&self, values: &[u16]) -> String {
        let names = values.iter().enumerate().map(|(position, &value)| match self {
            Self::Names { names, .. } => names.domain_at(position).name_of(value.into()),
            _ => value.to_string(),
        });
        match self {
            Self::Pieces(pieces) => pieces.show_state(values),
            _ => names.collect::<Vec<_>>().join(" "),
        }
    }

    pub fn show_goals(&self, goals: &[Pattern]) -> String {
        let show = |goal: &Pattern| match self {
            Self::Names { names, .. } => names.show_goal(goal),
            _ => self.show_state(&goal.constants.iter().map(|&(_, value)| value).collect::<Vec<_>>()),
        };
        goals.iter().map(show).collect::<Vec<_>>().join(" GOAL ")
    }
}

/// Reads the sizes of a stack, counted from 0 or from 1.
fn parse_stack(count: usize, text: &str) -> Result<Vec<u16>, String> {
    let sizes =
        words(text).map(|word| number(word).ok_or_else(|| format!("`{}` is not a pancake's size", excerpt(word))));
    let sizes: Vec<usize> = sizes.collect::<Result<_, _>>()?;
    if sizes.len() != count {
        return Err(format!("the stack has {count} pancakes, but this has {}", sizes.len()));
    }
    let first = usize::from(!sizes.contains(&0) && sizes.contains(&count));
    match (first..first + count).find(|size| !sizes.contains(size)) {
        Some(missing) => Err(format!("pancake {missing} is missing; the sizes are 0 to {}, each once", count - 1)),
        None => Ok(sizes.into_iter().map(|size| (size - first) as u16).collect()),
    }
}
