use std::collections::{BTreeSet, HashMap};

use heurlab::problem::Observable;
use heurlab::problem::Problem;
use heurlab::problem::algebra::Algebra;
use heurlab::search::{SearchSettings, enumerate};
use proptest::prelude::*;

use crate::common::*;

const START: &str = "((h * (a * f)) * ((c * d) * c))";
const GOAL: &str = "(((((a * c) * c) * d) * f) * h)";

/// The two sides of a product that is written out in full.
fn sides(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('(')?.strip_suffix(')')?;
    let is_outermost = |&(at, _): &(usize, &str)| inner[..at].matches('(').count() == inner[..at].matches(')').count();
    inner.match_indices(" * ").find(is_outermost).map(|(at, _)| (&inner[..at], &inner[at + 3..]))
}

/// The laws, applied to text.
fn plain_rewrites(text: &str) -> Vec<String> {
    let Some((left, right)) = sides(text) else { return Vec::new() };
    let mut results = vec![format!("({right} * {left})")];
    results.extend(sides(left).map(|(a, b)| format!("({a} * ({b} * {right}))")));
    results.extend(sides(right).map(|(b, c)| format!("(({left} * {b}) * {c})")));
    results.extend(plain_rewrites(left).iter().map(|left| format!("({left} * {right})")));
    results.extend(plain_rewrites(right).iter().map(|right| format!("({left} * {right})")));
    results
}

#[test]
fn the_papers_problem_has_15120_states_and_needs_8_steps() {
    let algebra = Algebra::new(None, Some(GOAL)).unwrap();
    let instance = algebra.instance(algebra.parse_state(START).unwrap());
    let distances = enumerate(&algebra, &instance).unwrap();
    assert_eq!((distances.len(), distances[0].1), (15_120, 8.0));
    let admissible = formula(&algebra, &algebra.profile().admissible);
    assert!(
        distances
            .iter()
            .all(|(state, distance)| admissible.valuer().value(&algebra, state, &instance.goal) <= *distance)
    );
    let row = &Desk::new().json(&format!("solve algebra --state '{START}' --goal '{GOAL}' --path-weight 1"))[0];
    assert_eq!((number(row, "path_length"), row["state"].as_str()), (8.0, Some(GOAL)));
}

#[test]
fn features_follow_their_definitions() {
    let algebra = Algebra::new(None, Some("((a*b)*(c*d))")).unwrap();
    let state = algebra.parse_state("(C * ((b * A) * d))").unwrap();
    // Printed without spaces it is (c*((b*a)*d)): brackets open at 1, 4 and 5, and a b c d are at 8 6 2 11.
    for (feature, expected) in [
        ("groups", 1),
        ("shape", 2),
        ("neighbours", 1),
        ("inversions", 3),
        ("bracket_moment", 10),
        ("letter_moment", 227),
        ("sum(moment)", 91),
    ] {
        assert_eq!(
            formula(&algebra, feature).valuer().value(&algebra, &state, algebra.goal()),
            f64::from(expected),
            "{feature}"
        );
    }
}

#[test]
fn random_expressions_are_uniform() {
    let (algebra, stream) = (Algebra::new(None, Some("((a*b)*(c*d))")).unwrap(), &mut stream(1));
    let mut counts = HashMap::<_, f64>::new();
    (0..12_000).for_each(|_| *counts.entry(algebra.random_instance(stream).start).or_default() += 1.0);
    // With 119 degrees of freedom, chi-squared passes 173 once in a thousand times.
    assert!(counts.len() == 120 && counts.values().map(|count| (count - 100.0).powi(2) / 100.0).sum::<f64>() < 173.0);
}

#[test]
fn bad_expressions_are_refused_and_other_letters_are_unreachable() {
    let desk = Desk::new();
    for (state, clue) in [
        ("a*b*c", "brackets must show"),
        ("(a*b", "ends too soon"),
        ("(a+b)", "character 3"),
        (&"(".repeat(50_000), "limited"),
    ] {
        desk.refuses(&format!("solve algebra --state '{state}'"), &[clue]);
    }
    assert_eq!(desk.json("solve algebra --state a*b --goal a*c")[0]["outcome"], "unreachable");
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn moves_are_the_two_laws_and_paths_replay(letters in 1..16usize, seed: u64) {
        let algebra = Algebra::new(Some(letters), None).unwrap();
        let instance = algebra.random_instance(&mut stream(seed));
        let text = algebra.show_state(&instance.start);
        prop_assert_eq!(algebra.parse_state(&text), Ok(instance.start.clone()));
        let mut results = BTreeSet::new();
        algebra.successors(&instance.start, &instance.goal, |_, result, _| results.extend([algebra.show_state(&result)]));
        prop_assert_eq!(results, plain_rewrites(&text).into_iter().collect());
        solve(&algebra, &instance, &formula(&algebra, &algebra.profile().built_in), &SearchSettings::default().capped(5000));
    }

    #[test]
    fn any_text_is_an_expression_or_is_refused(text in "[ab()* é]{0,14}") {
        let algebra = Algebra::new(None, None).unwrap();
        if let Ok(expression) = algebra.parse_state(&text) {
            let letters = |text: &str| text.matches(['a', 'b']).collect::<String>();
            prop_assert_eq!(letters(&algebra.show_state(&expression)), letters(&text));
        }
    }
}
