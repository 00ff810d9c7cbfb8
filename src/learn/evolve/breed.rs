//! Makes random formulas, and new ones from old.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

use crate::evaluator::Operation::{self, *};
use crate::evaluator::{Expression, Head};
use crate::problem::Profile;
use crate::random::Stream;

/// Each operation, and how often it is drawn.
const OPERATIONS: [(Operation, u32); 10] = [
    (Add, 8),
    (Subtract, 5),
    (Multiply, 7),
    (Divide, 1),
    (Power, 2),
    (Min, 2),
    (Max, 2),
    (Less, 1),
    (Equal, 1),
    (If, 2),
];
/// The share of leaves that are numbers.
const NUMBERS: f64 = 0.25;

/// The names that a formula may use, each with how often it is drawn.
pub(super) struct Breeder {
    whole: Vec<(String, u32)>,
    /// Those that belong inside a sum.
    of_parts: Vec<(String, u32)>,
}

/// The way down to a subtree, and whether it is inside a sum.
type Place = (Vec<usize>, bool);

fn places(tree: &Expression) -> Vec<Place> {
    let below = tree.branches.iter().enumerate().flat_map(|(branch, below)| {
        places(below)
            .into_iter()
            .map(move |(way, is_inside)| ([&[branch], &way[..]].concat(), is_inside || tree.head == Head::Sum))
    });
    std::iter::once((Vec::new(), false)).chain(below).collect()
}

fn at<'t>(tree: &'t mut Expression, way: &[usize]) -> &'t mut Expression {
    way.iter().fold(tree, |tree, &branch| &mut tree.branches[branch])
}

fn some_subtree(tree: &Expression, is_inside: bool, stream: &mut Stream) -> Option<Expression> {
    let fitting: Vec<Place> = places(tree).into_iter().filter(|place| place.1 == is_inside).collect();
    Some(fitting.choose(stream)?.0.iter().fold(tree, |tree, &branch| &tree.branches[branch]).clone())
}

fn number(stream: &mut Stream) -> Expression {
    Expression::number(if stream.random_bool(0.5) {
        stream.random_range(1..=4).into()
    } else {
        10f64.powf(stream.random_range(-1.0..2.0))
    })
}

impl Breeder {
    pub fn new(profile: &Profile) -> Self {
        let named = |is_of_parts| {
            profile
                .features
                .iter()
                .filter(|feature| feature.levels.is_some() == is_of_parts)
                .map(|feature| (feature.name.clone(), 1))
                .collect()
        };
        Self { whole: named(false), of_parts: named(true) }
    }

    /// The same, with some more names.
    pub fn drawing_on(&self, more: Vec<(String, u32)>) -> Self {
        Self { whole: [self.whole.clone(), more].concat(), of_parts: self.of_parts.clone() }
    }

    fn name(&self, is_inside: bool, stream: &mut Stream) -> Expression {
        let names = if is_inside { &self.of_parts } else { &self.whole };
        names
            .choose_weighted(stream, |name| name.1)
            .map_or_else(|_| Expression::number(1.0), |name| Expression::leaf(Head::Name(name.0.clone())))
    }

    /// A random tree of at most `depth` levels, not counting those inside a sum.
    pub fn grow(&self, depth: usize, is_inside: bool, stream: &mut Stream) -> Expression {
        if !is_inside && !self.of_parts.is_empty() && stream.random_bool(0.2) {
            return Expression { head: Head::Sum, branches: vec![self.grow(3, true, stream)] };
        }
        if depth <= 1 || stream.random_bool(0.2) {
            return if stream.random_bool(NUMBERS) { number(stream) } else { self.name(is_inside, stream) };
        }
        self.joined(self.grow(depth - 1, is_inside, stream), depth - 1, is_inside, stream)
    }

    /// `tree` under a random operation, whose other branches are new.
    fn joined(&self, tree: Expression, depth: usize, is_inside: bool, stream: &mut Stream) -> Expression {
        let operation =
            OPERATIONS.choose_weighted(stream, |operation| operation.1).map_or(Add, |operation| operation.0);
        if operation == Power {
            return Expression::apply(Power, vec![tree, Expression::number(stream.random_range(0.2..3.0))]);
        }
        let mut branches: Vec<_> = (1..operation.arity()).map(|_| self.grow(depth, is_inside, stream)).collect();
        branches.insert(stream.random_range(0..operation.arity()), tree);
        Expression::apply(operation, branches)
    }

    /// `parent` with one subtree changed: by crossover with `mate`, or by a mutation.
    pub fn child(&self, parent: &Expression, mate: &Expression, stream: &mut Stream) -> Expression {
        let (mut child, places) = (parent.clone(), places(parent));
        let (way, is_inside) = places[stream.random_range(0..places.len())].clone();
        let spot = at(&mut child, &way);
        let old = spot.clone();
        *spot = match (stream.random_range(0..10), &old.head) {
            (0..=2, _) => some_subtree(mate, is_inside, stream).unwrap_or(old),
            (3..=6, Head::Number(number)) => {
                Expression::number(number * (0.5 * stream.sample::<f64, _>(StandardNormal)).exp())
            }
            (3, Head::Name(_)) => self.name(is_inside, stream),
            (3, Head::Apply(_)) => old.branches[stream.random_range(0..old.branches.len())].clone(),
            (4, _) => self.grow(3, is_inside, stream),
            (5 | 6, _) => self.joined(old, 2, is_inside, stream),
            (7, _) => Expression::apply(Multiply, vec![Expression::number(stream.random_range(0.3..3.0)), old]),
            _ => {
                let term = Expression::apply(
                    Multiply,
                    vec![number(stream), self.grow(stream.random_range(1..=2), is_inside, stream)],
                );
                Expression::apply(if stream.random_bool(0.5) { Add } else { Subtract }, vec![old, term])
            }
        };
        child
    }
}

#[cfg(test)]
#[test]
fn a_random_tree_keeps_its_value_when_written_out_and_when_simplified() {
    fn value(tree: &Expression) -> f64 {
        match &tree.head {
            Head::Number(number) => *number,
            Head::Name(name) => name.len() as f64 - 1.5,
            Head::Apply(operation) => {
                operation.apply(std::array::from_fn(|place| tree.branches.get(place).map_or(0.0, value)))
            }
            Head::Sum => unreachable!("there are no parts"),
        }
    }
    let features = ["a", "bb", "ccc"].map(|name| crate::problem::Feature::whole(name, ""));
    let (breeder, stream) =
        (Breeder::new(&Profile::new("any", features.into(), 0)), &mut crate::random::Streams::new(1, "").stream("", 0));
    let (mut near, mut shrunk) = (0, 0);
    for _ in 0..3000 {
        let tree = breeder.child(&breeder.grow(4, false, stream), &breeder.grow(3, false, stream), stream);
        let simple = tree.clone().simplified();
        assert_eq!(Expression::parse(&simple.to_string()).as_ref(), Some(&simple), "{simple}");
        assert!(simple.size() <= tree.size());
        // Constants are rounded to three figures, which a difference or a comparison can magnify.
        near += usize::from(
            !value(&tree).is_finite() || (value(&simple) - value(&tree)).abs() <= 0.03 * value(&tree).abs() + 0.03,
        );
        shrunk += usize::from(simple.size() < tree.size());
    }
    assert!(near > 2980 && shrunk > 300, "{near} {shrunk}");
}
