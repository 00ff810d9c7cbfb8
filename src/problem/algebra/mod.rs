//! Algebra: rearranging a product by commutativity and associativity.

mod expression;
mod target;

use std::sync::Arc;

pub use expression::{Expression, Rewrite};
use expression::{MOST_LETTERS, PRODUCT};
use target::{SYMBOLS, Target};

use super::instances::{filled_lines, parse_rows};
use super::{Instance, LineError, Observable, Problem, Profile, UntunedFormula};
use crate::error::require;
use crate::random::Stream;
use crate::{Error, Result};

/// The goal that puts any expression's letters in order, with every bracket to the left.
const SORTED: &str = "sorted";
/// The letters in a random expression, unless the name or the goal says.
const USUAL_LETTERS: usize = 6;

/// Expressions of any size. The size that it is made with is that of its random instances.
#[derive(Debug)]
pub struct Algebra {
    letters: usize,
    profile: Profile,
    goal: Arc<Goal>,
}

/// An expression to reach, or else the rule `sorted`, which each instance turns into one.
#[derive(Debug)]
pub struct Goal(Option<Target>);

impl Goal {
    fn at(expression: Expression) -> Self {
        Self(Some(Target::new(expression)))
    }

    fn parse(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case(SORTED) { Ok(Self(None)) } else { Expression::parse(text).map(Self::at) }
    }

    fn with_target<T>(&self, expression: &Expression, work: impl FnOnce(&Target) -> T) -> T {
        match &self.0 {
            Some(target) => work(target),
            None => work(&Target::new(Expression::nested(&expression.sorted_letters()))),
        }
    }
}

impl Algebra {
    /// A problem whose `goal` is an expression or, by default, `sorted`.
    pub fn new(letters: Option<usize>, goal: Option<&str>) -> Result<Self> {
        let goal = Goal::parse(goal.unwrap_or(SORTED)).map_err(|why| Error::setting("goal", why))?;
        let in_goal = goal.0.as_ref().map(|target| target.expression.letters().count());
        require(
            letters.zip(in_goal).is_none_or(|(a, b)| a == b),
            "goal",
            "it does not have the problem's number of letters",
        )?;
        let letters = letters.or(in_goal).unwrap_or(USUAL_LETTERS);
        require(
            (1..=MOST_LETTERS).contains(&letters),
            "problem",
            &format!("an expression has 1 to {MOST_LETTERS} letters"),
        )?;
        let name = if letters == USUAL_LETTERS { "algebra".into() } else { format!("algebra:{letters}") };
        let profile = Profile {
            parts: SYMBOLS.iter().map(|&symbol| char::from(symbol).into()).collect(),
            built_in: "groups + 0.3 * shape + 0.7 * neighbours + 0.1 * inversions".into(),
            // Only moving a bracket changes a group, and only commuting changes the order.
            admissible: "groups + (inversions > 0)".into(),
            untuned: UntunedFormula {
                text: "inversions + g * groups + s * shape + n * neighbours".into(),
                parameters: ["g", "s", "n"].map(|name| (name, 0.0, [0.0, 10.0])).into(),
            },
            experiment_tree: 500.max(letters.pow(3)).min(100_000),
            longest_walk: 3 * letters,
            is_symmetric: true,
            ..Profile::new(name, target::features(), 2 * letters * letters)
        };
        Ok(Self { letters, profile, goal: Arc::new(goal) })
    }

    pub(super) fn named(size: &str, goal: Option<&str>) -> Result<Self> {
        let letters = (!size.is_empty()).then(|| size.trim().parse()).transpose();
        Self::new(
            letters.map_err(|_| Error::setting("problem", "give the number of letters, as in `algebra:8`"))?,
            goal,
        )
    }
}

impl Observable for Algebra {
    type State = Expression;
    type Goal = Goal;

    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn measure(&self, feature: usize, expression: &Expression, goal: &Goal) -> f64 {
        goal.with_target(expression, |target| target.measure(feature, expression))
    }

    fn measure_parts(&self, _: usize, expression: &Expression, _: &Goal, values: &mut [u32]) {
        target::moments(expression, values);
    }

    /// For each letter: where it belongs, and how many brackets open just before it.
    fn facts(&self, expression: &Expression, goal: &Goal, mut visit: impl FnMut(u32)) {
        let size = self.letters;
        let brackets = expression.0.split(|&token| token != PRODUCT).map(<[u8]>::len);
        goal.with_target(expression, |target| {
            for (place, (home, brackets)) in target.homes(expression).zip(brackets).enumerate().take(size) {
                visit((place * size + home.min(size - 1)) as u32);
                visit(((size + place) * size + brackets.min(size - 1)) as u32);
            }
        });
    }

    fn parse_state(&self, text: &str) -> Result<Expression, String> {
        Expression::parse(text)
    }

    fn show_state(&self, expression: &Expression) -> String {
        expression.show()
    }
}

impl Problem for Algebra {
    type Move = Rewrite;
    type Cost = u32;

    fn goal(&self) -> &Arc<Goal> {
        &self.goal
    }

    fn goal_at(&self, expression: &Expression, _: &Goal) -> Goal {
        Goal::at(expression.clone())
    }

    fn is_goal(&self, expression: &Expression, goal: &Goal) -> bool {
        goal.with_target(expression, |target| target.expression == *expression)
    }

    fn goal_state(&self, goal: &Goal, stream: &mut Stream) -> Expression {
        let random = Expression::nested(&Expression::random_letters(self.letters, stream));
        goal.with_target(&random, |target| target.expression.clone())
    }

    fn successors(&self, expression: &Expression, _: &Goal, mut visit: impl FnMut(Rewrite, Expression, u32)) {
        expression.rewrites(|rewrite, result| visit(rewrite, result, 1));
    }

    fn instance(&self, start: Expression) -> Instance<Self> {
        let own = self.goal.0.is_none().then(|| Goal::at(Expression::nested(&start.sorted_letters())));
        Instance { goal: own.map_or_else(|| Arc::clone(&self.goal), Arc::new), start }
    }

    fn random_instance(&self, stream: &mut Stream) -> Instance<Self> {
        let letters = self.goal_state(&self.goal, stream).sorted_letters();
        self.instance(Expression::random(&letters, stream))
    }

    fn is_cut_off(&self, expression: &Expression, goal: &Goal) -> bool {
        goal.with_target(expression, |target| target.expression.sorted_letters() != expression.sorted_letters())
    }

    fn state_bytes(&self, expression: &Expression) -> usize {
        size_of::<Expression>() + if expression.0.spilled() { expression.0.len() + 32 } else { 0 }
    }

    fn hint_for_unreachable(&self, _: &[&Expression]) -> Option<String> {
        Some("a start must have the same letters as the goal".into())
    }

    fn parse_goal(&self, text: &str) -> Result<Goal, String> {
        Goal::parse(text)
    }

    fn parse_instances(&self, file: &str) -> Result<Vec<Instance<Self>>, LineError> {
        let is_title = |line: &str| line.len() > 1 && !line.contains(['*', '∗', '×', '·']);
        // A row may be numbered.
        parse_rows(filled_lines(file), is_title, |row| {
            self.parse_instance(row.trim_start_matches(|c: char| c.is_ascii_digit() || " \t.:,;".contains(c)))
        })
    }

    fn show_goal(&self, goal: &Goal) -> String {
        goal.0.as_ref().map_or(SORTED.into(), |target| target.expression.show())
    }

    fn show_move(&self, Rewrite { law, bracket }: Rewrite) -> String {
        format!("{law}{bracket}")
    }
}
