//! A formula as a tree, to be taken apart, simplified and written out.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::operation::Operation::{self, *};
use super::syntax::{OPERATORS, SIGN_BINDS, Term, parse};

/// A text with more terms than this is not made a tree, which is walked by recursion.
const LARGEST: usize = 1000;

/// A formula's tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Expression {
    pub head: Head,
    pub branches: Vec<Expression>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Head {
    Number(f64),
    Name(String),
    Apply(Operation),
    Sum,
}

impl Expression {
    pub fn leaf(head: Head) -> Self {
        Self { head, branches: Vec::new() }
    }

    /// A constant, to three figures.
    pub fn number(number: f64) -> Self {
        Self::leaf(Head::Number(format!("{number:.2e}").parse().unwrap_or(number) + 0.0))
    }

    pub fn apply(operation: Operation, branches: Vec<Self>) -> Self {
        Self { head: Head::Apply(operation), branches }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let mut stack: Vec<Self> = Vec::new();
        for term in parse(text).ok().filter(|terms| terms.len() <= LARGEST)? {
            let (head, arity) = match term {
                Term::Number(number) => (Head::Number(number), 0),
                Term::Name(span) => (Head::Name(text[span].into()), 0),
                Term::Apply(operation) => (Head::Apply(operation), operation.arity()),
                Term::Sum(_) => (Head::Sum, 1),
            };
            let branches = stack.split_off(stack.len() - arity);
            stack.push(match (&head, branches.first().and_then(Self::constant)) {
                (Head::Apply(Negate), Some(number)) => Self::leaf(Head::Number(-number)),
                _ => Self { head, branches },
            });
        }
        stack.pop()
    }

    pub fn size(&self) -> usize {
        1 + self.branches.iter().map(Self::size).sum::<usize>()
    }

    pub fn depth(&self) -> usize {
        1 + self.branches.iter().map(Self::depth).max().unwrap_or(0)
    }

    /// Calls `visit` with each head, in the order of the text.
    pub fn change_heads(&mut self, visit: &mut impl FnMut(&mut Head)) {
        visit(&mut self.head);
        self.branches.iter_mut().for_each(|branch| branch.change_heads(visit));
    }

    fn constant(&self) -> Option<f64> {
        if let Head::Number(number) = self.head { Some(number) } else { None }
    }

    /// A tree with the same finite values but for the rounding of constants, and no larger.
    pub fn simplified(self) -> Self {
        let mut branches: Vec<Self> = self.branches.into_iter().map(Self::simplified).collect();
        let Head::Apply(operation) = self.head else { return Self { head: self.head, branches } };
        let known: [_; 3] = std::array::from_fn(|place| branches.get(place).map_or(Some(0.0), Self::constant));
        let is_twin = |a: usize, b: usize| branches.get(a) == branches.get(b);
        let kept = match (operation, known) {
            (_, [Some(a), Some(b), Some(c)]) if operation.apply([a, b, c]).is_finite() => {
                return Self::number(operation.apply([a, b, c]));
            }
            (Multiply, [Some(0.0), ..] | [_, Some(0.0), _]) => return Self::number(0.0),
            (Power, [_, Some(0.0), _]) => return Self::number(1.0),
            (Subtract | Less | Greater | Unequal, _) if is_twin(0, 1) => return Self::number(0.0),
            (Equal | AtMost | AtLeast, _) if is_twin(0, 1) => return Self::number(1.0),
            (Add | Subtract, [_, Some(0.0), _]) | (Multiply | Divide | Power, [_, Some(1.0), _]) => 0,
            (Add, [Some(0.0), ..]) | (Multiply, [Some(1.0), ..]) => 1,
            (Min | Max, _) if is_twin(0, 1) => 0,
            (If, [Some(test), ..]) => 1 + usize::from(test == 0.0),
            (If, _) if is_twin(1, 2) => 1,
            (Add | Subtract, [_, Some(number), _]) if number < 0.0 => {
                return Self::apply(
                    if operation == Add { Subtract } else { Add },
                    vec![branches.swap_remove(0), Self::number(-number)],
                );
            }
            (Multiply, [None, Some(_), _]) => {
                return Self::apply(Multiply, branches.into_iter().rev().collect()).simplified();
            }
            (Multiply, [Some(outer), None, _])
                if branches[1].head == Head::Apply(Multiply)
                    && let Some(inner) = branches[1].branches[0].constant() =>
            {
                return Self::apply(
                    Multiply,
                    vec![Self::number(outer * inner), branches.swap_remove(1).branches.swap_remove(1)],
                );
            }
            _ => return Self::apply(operation, branches),
        };
        branches.swap_remove(kept)
    }

    /// Writes it, in brackets if it binds less tightly than `weakest`.
    fn write(&self, formatter: &mut fmt::Formatter, weakest: u8) -> fmt::Result {
        let operator = OPERATORS.iter().rfind(|operator| self.head == Head::Apply(operator.1));
        let is_signed = self.head == Head::Apply(Negate) || self.constant().is_some_and(|number| number < 0.0);
        if operator.map_or(is_signed && weakest > SIGN_BINDS, |operator| operator.2 < weakest) {
            return write!(formatter, "({self})");
        }
        match (operator, &self.branches[..]) {
            (Some(&(token, operation, left, right)), [first, second]) => {
                first.write(formatter, if operation == Power { left + 1 } else { left })?;
                formatter.write_str(&if operation == Power { token.into() } else { format!(" {token} ") })?;
                second.write(formatter, right)
            }
            (_, []) => write!(formatter, "{}", self.head),
            (_, [only]) if is_signed => formatter.write_str("-").and_then(|()| only.write(formatter, SIGN_BINDS + 1)),
            (_, branches) => write!(
                formatter,
                "{}({})",
                self.head,
                branches.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
            ),
        }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.write(formatter, 0)
    }
}

impl fmt::Display for Head {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "{number}"),
            Self::Name(name) => formatter.write_str(name),
            Self::Sum => formatter.write_str("sum"),
            Self::Apply(operation) => {
                let mut names = OPERATORS.iter().map(|operator| (operator.0, operator.1)).chain(Operation::FUNCTIONS);
                formatter.write_str(names.rfind(|name| name.1 == *operation).map_or("-", |name| name.0))
            }
        }
    }
}
