//! PSVN's domains: the names of the values at each position.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::rules::Pattern;
use super::{Cells, Wide};
use crate::error::excerpt;
use crate::problem::instances::words;

/// A domain larger than this is not searched for a near miss.
const SPELLING_CHECKED: usize = 256;

#[derive(Clone, Debug)]
pub(super) enum Domain {
    Numbers { first: u16, size: u16 },
    Named(IndexSet<String>),
}

/// What a token means at its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term<'t> {
    Dash,
    Constant(u16),
    Variable(&'t str),
}

impl Domain {
    /// The domain `k` or `kN`, if `name` has that form.
    pub fn numeric(name: &str) -> Option<Result<Self, String>> {
        let digits = name.strip_suffix('N').unwrap_or(name);
        let size = digits.parse().ok().filter(|&size| size > 0);
        let domain = size.map(|size| Self::Numbers { first: (digits != name).into(), size });
        (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| {
            domain.ok_or_else(|| format!("a domain has 1 to {} values, not {}", Wide::VALUES, excerpt(digits)))
        })
    }

    pub fn size(&self) -> u16 {
        match self {
            Self::Numbers { size, .. } => *size,
            Self::Named(values) => values.len() as u16,
        }
    }

    pub fn value_of(&self, token: &str) -> Option<u16> {
        match self {
            Self::Named(values) => values.get_index_of(token).map(|value| value as u16),
            // A constant is matched as text, so `07` and `+7` are not 7.
            Self::Numbers { .. } if token.len() > 1 && token.starts_with(['0', '+']) => None,
            Self::Numbers { first, size } => {
                token.parse::<u16>().ok()?.checked_sub(*first).filter(|value| value < size)
            }
        }
    }

    pub fn name_of(&self, value: usize) -> String {
        match self {
            Self::Numbers { first, .. } => (value + usize::from(*first)).to_string(),
            Self::Named(values) => values[value].clone(),
        }
    }

    pub fn term<'t>(&self, token: &'t str) -> Term<'t> {
        if token == "-" { Term::Dash } else { self.value_of(token).map_or(Term::Variable(token), Term::Constant) }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Numbers { .. } => format!("{} to {}", self.name_of(0), self.name_of(usize::from(self.size()) - 1)),
            Self::Named(values) => excerpt(&values.iter().take(40).cloned().collect::<Vec<_>>().join(" ")),
        }
    }
}

/// The domain of each position.
#[derive(Debug)]
pub(super) struct Names {
    pub domains: Vec<Domain>,
    pub positions: Vec<u16>,
}

impl Names {
    pub fn domain_at(&self, position: usize) -> &Domain {
        &self.domains[usize::from(self.positions[position])]
    }

    pub fn sizes(&self) -> Vec<u16> {
        (0..self.positions.len()).map(|position| self.domain_at(position).size()).collect()
    }

    /// What `terms` test, and where each variable of each domain is bound.
    pub fn pattern<'t>(&self, terms: impl Iterator<Item = Term<'t>>) -> (Pattern, HashMap<(u16, &'t str), u16>) {
        let (mut pattern, mut bound) = (Pattern::default(), HashMap::new());
        for ((position, term), &domain) in (0..).zip(terms).zip(&self.positions) {
            match term {
                Term::Dash => {}
                Term::Constant(value) => pattern.constants.push((position, value)),
                Term::Variable(name) => {
                    let first = *bound.entry((domain, name)).or_insert(position);
                    pattern.equal.extend((first != position).then_some((position, first)));
                }
            }
        }
        (pattern, bound)
    }

    /// Why the variable `name`, which its rule has `uses` times, may be a mistyped constant.
    /// It `is_written` if it is on the right.
    pub fn suspicion(&self, position: usize, name: &str, uses: usize, is_written: bool) -> Option<String> {
        let domain = self.domain_at(position);
        let is_unbound = is_written && uses == 1;
        fn stem(word: &str) -> Option<&str> {
            Some(word.trim_end_matches(|c: char| c.is_ascii_digit())).filter(|stem| stem.len() < word.len())
        }
        let is_near = |value: &&String| {
            let is_misspelt = name.len().max(value.len()) >= if is_unbound { 2 } else { 3 }
                && name.len().abs_diff(value.len()) <= 1
                && name.len() < 100
                && strsim::damerau_levenshtein(name, value) == 1;
            is_misspelt && (uses == 1 || stem(name).is_none())
                || stem(name).is_some_and(|own| !own.is_empty() && stem(value) == Some(own))
        };
        let is_word = name.starts_with(|c: char| c.is_alphabetic() || "_?$".contains(c))
            && name.contains(char::is_alphanumeric)
            && !name.contains([',', ';', '#']);
        let is_foreign = uses == 1 && self.domains.iter().any(|other| other.value_of(name).is_some());
        let looks_like_digit = is_unbound && ["O", "L", "I"].contains(&name);
        if !is_word || is_foreign || looks_like_digit {
            return Some(format!("since the values there are {}", domain.describe()));
        }
        let Domain::Named(values) = domain else { return None };
        values
            .iter()
            .take(SPELLING_CHECKED)
            .find(is_near)
            .map(|near| format!("though it is much like the value `{}`", excerpt(near)))
    }

    /// Reads one token for each position. A value's name may hold a separator, so spaces are tried first.
    fn terms<'t>(&self, text: &'t str, allows: impl Fn(usize, Term) -> bool) -> Result<Vec<Term<'t>>, String> {
        let read = |tokens: Vec<&'t str>| {
            let (wanted, found) = (self.positions.len(), tokens.len());
            if wanted != found {
                return Err(format!("a state has {wanted} values, but this has {found}"));
            }
            let term = |(position, token): (usize, &'t str)| {
                let domain = self.domain_at(position);
                Some(domain.term(token)).filter(|&term| allows(position, term)).ok_or_else(|| {
                    format!(
                        "`{}` is not a value of position {}, which takes {}",
                        excerpt(token),
                        position + 1,
                        domain.describe()
                    )
                })
            };
            tokens.into_iter().enumerate().map(term).collect()
        };
        read(super::psvn::tokens(text).collect())
            .or_else(|_| read(words(text).take_while(|word| !word.starts_with('#')).collect()))
    }

    pub fn parse_state(&self, text: &str) -> Result<Vec<u16>, String> {
        let text = text.to_uppercase();
        let terms = self.terms(&text, |_, term| matches!(term, Term::Constant(_)))?;
        Ok(self.pattern(terms.into_iter()).0.constants.into_iter().map(|(_, value)| value).collect())
    }

    /// Reads goals as a file has them, each after `GOAL`, which a lone one may leave out.
    pub fn parse_goals(&self, text: &str) -> Result<Vec<Pattern>, String> {
        let text = format!(" {} ", text.to_uppercase());
        // A variable that stands alone would match anything, so it is taken for a mistyped value.
        let is_repeated = |name: &str| words(&text).filter(|word| *word == name).count() > 1;
        let allows = |position, term: Term| !matches!(term, Term::Variable(name) if !is_repeated(name) || self.suspicion(position, name, 2, false).is_some());
        let goals = text
            .split(" GOAL ")
            .enumerate()
            .filter(|&(place, goal)| place > 0 || goal.len() == text.len() || !goal.trim().is_empty());
        goals.map(|(_, goal)| Ok(self.pattern(self.terms(goal, allows)?.into_iter()).0)).collect()
    }

    pub fn show_goal(&self, goal: &Pattern) -> String {
        let mut tokens = vec!["-".to_owned(); self.positions.len()];
        for &(position, value) in &goal.constants {
            tokens[usize::from(position)] = self.domain_at(position.into()).name_of(value.into());
        }
        for &(position, first) in &goal.equal {
            let name = format!("?X{}", first + 1);
            (tokens[usize::from(position)], tokens[usize::from(first)]) = (name.clone(), name);
        }
        tokens.join(" ")
    }

    /// Whether a line above the first state is a title: most of its words are no values.
    pub fn is_title(&self, line: &str) -> bool {
        let line = line.to_uppercase();
        let is_value = |word: &&str| self.domains.iter().any(|domain| domain.value_of(word).is_some());
        let (values, all) = (words(&line).filter(is_value).count(), words(&line).count());
        line.contains(char::is_alphabetic) && 2 * values <= all && (values == 0 || all != self.positions.len())
    }
}
