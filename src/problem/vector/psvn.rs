//! The PSVN language: domains, rules and goals over a vector of values.

use std::collections::HashMap;
use std::iter::Peekable;

use indexmap::IndexMap;

use super::definition::MOST_FACTS;
use super::domain::{Domain, Names, Term};
use super::notation::Notation;
use super::rules::{Choice, Pattern, Rule, Rules, Write};
use super::{Cells, Definition, Wide};
use crate::error::{excerpt, unknown};
use crate::problem::LineError;
use crate::problem::instances::{below_title, numbered_lines};

const MOST_RULES: usize = 1_000_000;
/// The most successors that one rule may give.
const MOST_OUTCOMES: u32 = 65_536;
const MOST_WARNINGS: usize = 20;
const KEYWORDS: [&str; 4] = ["=>", "GOAL", "LABEL", "COST"];

pub(super) fn parse(name: &str, text: &str) -> Result<Definition, LineError> {
    let text = text.to_uppercase();
    let lines = below_title(numbered_lines(&text).filter(|(_, line)| tokens(line).next().is_some()), &["DOMAIN"]);
    let tokens = lines.flat_map(|(line, text)| tokens(text).map(move |token| (line, token)));
    let mut reader = Reader { tokens: tokens.peekable(), line: 1, warnings: Vec::new() };
    let names = reader.header()?;
    let sizes = names.sizes();
    let (mut forward, mut backward, mut goals, mut count) = (Vec::new(), Vec::new(), Vec::new(), 0);
    while let Some(&(line, first)) = reader.tokens.peek() {
        if count + goals.len() == MOST_RULES {
            return Err(LineError::new(line, format!("the limit is {MOST_RULES} rules and goals")));
        }
        if reader.take("GOAL") {
            let terms = reader.side(&names, "this goal", false)?;
            reader.warn_of_typos(&names, &terms);
            goals.push(names.pattern(terms.iter().map(|token| token.term)).0);
            continue;
        }
        if first == "DOMAIN" {
            return Err(LineError::new(line, "domains are declared before the number of positions"));
        }
        count += 1;
        let [left, right] = reader.sides(&names)?;
        let name = if reader.take("LABEL") { reader.label()?.into() } else { format!("rule_{count}") };
        let cost = if reader.take("COST") { reader.number("a cost", 0, u32::MAX as usize)? as f64 } else { 1.0 };
        let [ahead, back] = both_ways(&names, &left, &right).map(|rule| Rule { name: name.clone(), cost, ..rule });
        if ahead.outcomes() > MOST_OUTCOMES {
            let cause = format!("variables that the left does not bind give over {MOST_OUTCOMES} successors");
            return Err(LineError::new(line, cause));
        }
        if ahead.test != Pattern::default() || !ahead.writes.is_empty() || !ahead.choices.is_empty() {
            forward.push(ahead);
            backward.push(back);
        }
    }
    let at_end = |cause| LineError::new(reader.line, cause);
    Ok(Definition {
        name: name.into(),
        domains: names.positions.clone(),
        tables: (0..sizes.iter().copied().max().unwrap_or(0)).collect(),
        forward: Rules::compile(forward, &sizes).map_err(at_end)?,
        backward: Some(Rules::compile(backward, &sizes).map_err(at_end)?),
        sizes,
        goals,
        notation: Notation::Names { names, last_line: reader.line },
        is_from_file: true,
        warnings: reader.warnings,
    })
}

/// The tokens of a line, up to any comment.
pub(super) fn tokens(line: &str) -> impl Iterator<Item = &str> {
    line.split_whitespace().take_while(|token| !token.starts_with(['#', ';']))
}

#[derive(Clone, Copy)]
struct Token<'t> {
    line: usize,
    term: Term<'t>,
    is_starred: bool,
}

/// A rule, and the rule that gives its predecessors.
fn both_ways(names: &Names, left: &[Token], right: &[Token]) -> [Rule; 2] {
    let tested = || left.iter().map(|token| if token.is_starred { Term::Dash } else { token.term });
    let forward = rule(names, tested(), right.iter().map(|token| (token.term != Term::Dash).then_some(token.term)));
    // A starred token is known to hold, so testing it on the way back loses no real predecessor,
    // and it makes sure that the forward rule leads to the very state that the step came from.
    let sides = || left.iter().zip(right).map(|(left, right)| (left.term, right.term));
    let after = sides().map(|(left, right)| if right == Term::Dash { left } else { right });
    [forward, rule(names, after, sides().map(|(left, right)| (right != Term::Dash).then_some(left)))]
}

/// In `actions`, `None` leaves a position as it is, and a dash gives it any value.
fn rule<'t>(
    names: &Names,
    tests: impl Iterator<Item = Term<'t>>,
    actions: impl Iterator<Item = Option<Term<'t>>>,
) -> Rule {
    let tests: Vec<_> = tests.collect();
    let (test, bound) = names.pattern(tests.iter().copied());
    let (mut writes, mut choices) = (Vec::new(), IndexMap::new());
    for ((position, action), &domain) in (0..).zip(actions).zip(&names.positions) {
        let Some(action) = action.filter(|&action| action == Term::Dash || action != tests[usize::from(position)])
        else {
            continue;
        };
        let chosen_with = match action {
            Term::Constant(value) => {
                writes.push(Write::constant(position, value));
                continue;
            }
            Term::Variable(name) => match bound.get(&(domain, name)) {
                Some(&from) => {
                    writes.push(Write::through(position, from, 0));
                    continue;
                }
                None => (domain, Some(name)),
            },
            Term::Dash => (position, None),
        };
        let values = names.domain_at(position.into()).size();
        choices.entry(chosen_with).or_insert(Choice { positions: Vec::new(), values }).positions.push(position);
    }
    Rule { test, writes, choices: choices.into_values().collect(), ..Rule::default() }
}

struct Reader<I: Iterator> {
    tokens: Peekable<I>,
    /// The line of the last token.
    line: usize,
    warnings: Vec<String>,
}

impl<'t, I: Iterator<Item = (usize, &'t str)>> Reader<I> {
    fn fault(&self, cause: impl ToString) -> LineError {
        LineError::new(self.line, cause)
    }

    fn next(&mut self, wanted: &str) -> Result<&'t str, LineError> {
        let (line, token) =
            self.tokens.next().ok_or_else(|| self.fault(format!("the file ends where {wanted} should be")))?;
        self.line = line;
        Ok(token)
    }

    fn take(&mut self, keyword: &str) -> bool {
        self.tokens.next_if(|token| token.1 == keyword).map(|token| self.line = token.0).is_some()
    }

    fn number(&mut self, wanted: &str, least: usize, most: usize) -> Result<usize, LineError> {
        let token = self.next(wanted)?;
        let number = token.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| {
            self.fault(format!("expected {wanted}, a whole number from {least} to {most}, not `{}`", excerpt(token)))
        })
    }

    fn label(&mut self) -> Result<&'t str, LineError> {
        let missing = self.fault("LABEL has no name after it");
        // On the same line, `GOAL` may well be a rule's name.
        let label = self.next("a label")?;
        if label == "COST" || label == "GOAL" && self.line > missing.line { Err(missing) } else { Ok(label) }
    }

    fn header(&mut self) -> Result<Names, LineError> {
        let mut domains = IndexMap::new();
        while self.take("DOMAIN") {
            let name = self.next("the domain's name")?;
            if Domain::numeric(name).is_some() || domains.contains_key(name) {
                return Err(self.fault(format!("`{}` is the name of a domain already", excerpt(name))));
            }
            let mut values = indexmap::IndexSet::new();
            for _ in 0..self.number("the number of values", 2, Wide::VALUES)? {
                let value = self.next("a value of the domain")?;
                if value == "-" {
                    return Err(self.fault("`-` stands for any value, so it cannot be one"));
                }
                if !values.insert(value.to_owned()) {
                    return Err(self.fault(format!(
                        "`{}` is in the domain twice; are there as many values as it says?",
                        excerpt(value)
                    )));
                }
            }
            domains.insert(name.to_owned(), Domain::Named(values));
        }
        let (mut used, mut positions, mut facts) = (IndexMap::new(), Vec::new(), 0);
        for _ in 0..self.number("the number of positions", 1, Wide::POSITIONS)? {
            let name = self.next("a position's domain")?;
            if !used.contains_key(name) {
                let domain = Domain::numeric(name).or_else(|| domains.get(name).cloned().map(Ok));
                let domain = domain.unwrap_or_else(|| Err(unknown("domain", name, domains.keys())));
                let count = positions.len() + 1;
                used.insert(name, domain.map_err(|cause| self.fault(format!("at position {count}, {cause}")))?);
            }
            positions.push(used.get_index_of(name).unwrap_or_default() as u16);
            facts += usize::from(used[name].size());
            if facts > MOST_FACTS {
                return Err(self.fault(format!("the positions' domains pass the limit of {MOST_FACTS} values in all")));
            }
        }
        Ok(Names { domains: used.into_values().collect(), positions })
    }

    /// One token for each position.
    fn side(&mut self, names: &Names, what: &str, has_stars: bool) -> Result<Vec<Token<'t>>, LineError> {
        let (count, mut began) = (names.positions.len(), None);
        let mut tokens = Vec::with_capacity(count);
        for position in 0..count {
            let text = self.next(&format!("the rest of {what}"))?;
            let began = *began.get_or_insert(self.line);
            let starred = text.strip_prefix(['*', '\\']).filter(|rest| has_stars && !rest.is_empty());
            let domain = names.domain_at(position);
            let starred = starred.filter(|_| domain.value_of(text).is_none());
            let term = domain.term(starred.unwrap_or(text));
            if matches!(term, Term::Variable(name) if KEYWORDS.contains(&name)) {
                let cause = match (position, text) {
                    (0, "LABEL") => "LABEL must come after a rule's right side, and before its COST".into(),
                    _ => format!(
                        "{what} has {position} of its {count} values before `{text}`; or else the one above is too long or too short"
                    ),
                };
                return Err(LineError::new(began, cause));
            }
            tokens.push(Token { line: self.line, term, is_starred: starred.is_some() });
        }
        Ok(tokens)
    }

    fn sides(&mut self, names: &Names) -> Result<[Vec<Token<'t>>; 2], LineError> {
        let left = self.side(names, "the left side of this rule", true)?;
        if !self.take("=>") {
            let (count, found) = (left.len(), excerpt(self.next("`=>`")?));
            let cause = format!("expected `=>`, with spaces round it, after {count} values, not `{found}`");
            return Err(LineError::new(left[0].line, cause));
        }
        let right = self.side(names, "the right side of this rule", true)?;
        self.warn_of_typos(names, &[&left[..], &right[..]].concat());
        Ok([left, right])
    }

    /// `tokens` are a goal, or both sides of a rule.
    fn warn_of_typos(&mut self, names: &Names, tokens: &[Token]) {
        let mut uses = HashMap::new();
        tokens.iter().for_each(|token| *uses.entry(token.term).or_insert(0) += 1);
        let count = names.positions.len();
        for (place, token) in tokens.iter().enumerate() {
            let (position, is_goal) = (place % count, tokens.len() == count);
            let matches_anything =
                || format!("which matches anything; the values there are {}", names.domain_at(position).describe());
            if self.warnings.len() < MOST_WARNINGS
                && let Term::Variable(name) = token.term
                && let Some(uses) = uses.remove(&token.term)
                && let Some(reason) = names
                    .suspicion(position, name, uses, place >= count)
                    .or_else(|| (is_goal && uses == 1).then(matches_anything))
            {
                let (line, name, position) = (token.line, excerpt(name), position + 1);
                self.warnings
                    .push(format!("line {line}: `{name}` at position {position} is read as a variable, {reason}"));
                self.warnings.extend(
                    (self.warnings.len() == MOST_WARNINGS)
                        .then(|| format!("line {line}: later warnings are not shown")),
                );
            }
        }
    }
}
