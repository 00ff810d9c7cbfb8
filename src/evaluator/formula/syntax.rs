//! From a formula's text to its tree.

use std::ops::Range;

use super::operation::Operation;
use crate::error::{printable, unknown};

/// The deepest nesting of brackets, signs, powers and named formulas.
pub(super) const DEEPEST: usize = 200;
/// The longest text of one formula, in bytes.
const LONGEST: usize = 1 << 20;

/// One step of a formula in postfix order, which needs no recursion to walk or to drop.
#[derive(Debug)]
pub(super) enum Term {
    Number(f64),
    Name(Range<usize>),
    Apply(Operation),
    Sum(Range<usize>),
}

/// A fault at a place in the text.
pub(super) struct Fault {
    pub span: Range<usize>,
    pub message: String,
}

impl Fault {
    /// The message, over the nearby text with the fault underlined.
    pub fn show(&self, text: &str) -> String {
        const CONTEXT: usize = 50;
        let before: Vec<char> = text[..self.span.start].chars().rev().take(CONTEXT).collect();
        let after = text[self.span.start..].chars().take(CONTEXT);
        let line: String = before.iter().rev().copied().chain(after).map(printable).collect();
        let marks = "^".repeat(text[self.span.clone()].chars().count().clamp(1, CONTEXT));
        format!("{}\n    {line}\n    {}{marks}", self.message, " ".repeat(before.len()))
    }
}

pub(super) fn parse(text: &str) -> Result<Vec<Term>, Fault> {
    if text.len() > LONGEST {
        return Err(Fault { span: 0..0, message: format!("a formula is limited to {LONGEST} bytes") });
    }
    let mut parser = Parser { text, at: 0, depth: 0, terms: Vec::new() };
    parser.expression(0)?;
    if parser.rest().is_empty() { Ok(parser.terms) } else { Err(parser.expected("an operator such as + or *")) }
}

/// Whether `text` can name a parameter or a formula.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_') && text.chars().all(continues_name)
}

fn continues_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(super) const SIGN_BINDS: u8 = 4;
/// Each operator, and how tightly it binds to its left and to its right.
pub(super) const OPERATORS: [(&str, Operation, u8, u8); 12] = [
    ("<=", Operation::AtMost, 1, 2),
    (">=", Operation::AtLeast, 1, 2),
    ("==", Operation::Equal, 1, 2),
    ("!=", Operation::Unequal, 1, 2),
    ("<", Operation::Less, 1, 2),
    (">", Operation::Greater, 1, 2),
    ("+", Operation::Add, 2, 3),
    ("-", Operation::Subtract, 2, 3),
    ("**", Operation::Power, 5, 5),
    ("^", Operation::Power, 5, 5),
    ("*", Operation::Multiply, 3, 4),
    ("/", Operation::Divide, 3, 4),
];

struct Parser<'t> {
    text: &'t str,
    at: usize,
    depth: usize,
    terms: Vec<Term>,
}

impl<'t> Parser<'t> {
    /// The text from the next token on, past any space and `#` comments.
    fn rest(&mut self) -> &'t str {
        let mut rest = self.text[self.at..].trim_start();
        while rest.starts_with('#') {
            rest = rest.trim_start_matches(|c| c != '\n').trim_start();
        }
        self.at = self.text.len() - rest.len();
        rest
    }

    fn take(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn take_while(&mut self, wanted: impl FnMut(char) -> bool) {
        self.at = self.text.len() - self.text[self.at..].trim_start_matches(wanted).len();
    }

    fn expected(&mut self, what: &str) -> Fault {
        let ending = if self.rest().is_empty() { ", but the formula ends" } else { "" };
        Fault { span: self.at..self.at, message: format!("expected {what}{ending}") }
    }

    fn close_bracket(&mut self) -> Result<(), Fault> {
        if self.take(")") { Ok(()) } else { Err(self.expected("`)`")) }
    }

    fn expression(&mut self, weakest: u8) -> Result<(), Fault> {
        self.depth += 1;
        if self.depth > DEEPEST {
            let message = format!("a formula is limited to {DEEPEST} levels of nesting");
            return Err(Fault { span: self.at..self.at, message });
        }
        self.operand()?;
        loop {
            let rest = self.rest();
            match OPERATORS.iter().find(|(token, ..)| rest.starts_with(token)) {
                Some(&(token, operation, left, right)) if left >= weakest => {
                    self.at += token.len();
                    self.expression(right)?;
                    self.terms.push(Term::Apply(operation));
                }
                _ => break,
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Result<(), Fault> {
        if self.take("-") {
            self.expression(SIGN_BINDS)?;
            self.terms.push(Term::Apply(Operation::Negate));
            return Ok(());
        }
        if self.take("+") {
            return self.expression(SIGN_BINDS);
        }
        if self.take("(") {
            self.expression(0)?;
            return self.close_bracket();
        }
        match self.rest().chars().next() {
            Some('0'..='9' | '.') => self.number(),
            Some(c) if c.is_alphabetic() || c == '_' => self.name_or_call(),
            _ => Err(self.expected("a number, a name or `(`")),
        }
    }

    fn number(&mut self) -> Result<(), Fault> {
        let start = self.at;
        let mut previous = ' ';
        self.take_while(|c| {
            let in_exponent = matches!(std::mem::replace(&mut previous, c), 'e' | 'E');
            continues_name(c) || c == '.' || (in_exponent && matches!(c, '+' | '-'))
        });
        let number = self.text[start..self.at].parse().map_err(|_| Fault {
            span: start..self.at,
            message: "this is not a number; a product needs a `*`".into(),
        })?;
        self.terms.push(Term::Number(number));
        Ok(())
    }

    fn name_or_call(&mut self) -> Result<(), Fault> {
        let start = self.at;
        self.take_while(continues_name);
        let span = start..self.at;
        if !self.take("(") {
            self.terms.push(Term::Name(span));
            return Ok(());
        }
        let name = self.text[span.clone()].to_lowercase();
        let operation = Operation::FUNCTIONS.iter().find(|(known, _)| *known == name).map(|found| found.1);
        if operation.is_none() && name != "sum" {
            let known = Operation::FUNCTIONS.iter().map(|(known, _)| *known).chain(["sum"]);
            return Err(Fault { span, message: unknown("function", &name, known) });
        }
        let mut given = 0;
        while given == 0 || self.take(",") {
            self.expression(0)?;
            given += 1;
        }
        self.close_bracket()?;
        let wanted = operation.map_or(1, Operation::arity);
        match operation {
            Some(pick @ (Operation::Min | Operation::Max)) if given >= wanted => {
                self.terms.extend((1..given).map(|_| Term::Apply(pick)));
            }
            _ if given != wanted => {
                let message = format!("`{name}` takes {wanted} argument(s), not {given}");
                return Err(Fault { span, message });
            }
            Some(operation) => self.terms.push(Term::Apply(operation)),
            None => self.terms.push(Term::Sum(span)),
        }
        Ok(())
    }
}
