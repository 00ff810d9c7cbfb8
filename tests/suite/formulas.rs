use heurlab::evaluator::{Evaluator, Formula, FormulaSource, Inputs, Purpose};
use heurlab::problem::Observable;
use heurlab::problem::Problem;
use heurlab::problem::tiles::Tiles16;
use proptest::prelude::*;

use crate::common::*;

fn puzzle() -> Tiles16 {
    Tiles16::new(4, 4, "blank-last").unwrap()
}

fn compile(source: &str) -> heurlab::Result<Formula> {
    Formula::new(toml::from_str::<FormulaSource>(source).unwrap(), puzzle().profile())
}

fn value(evaluator: &Evaluator, seed: u64) -> f64 {
    let puzzle = puzzle();
    evaluator.valuer().value(&puzzle, &puzzle.random_instance(&mut stream(seed)).start, puzzle.goal())
}

#[test]
fn arithmetic_has_its_usual_precedence() {
    for (text, expected) in [
        ("1 + 2 * 3 - 8 / 4 / 2", 6.0),
        ("-2^2 + 2^3^2 + 2^-1 + 2**2", 512.5),
        ("0^0 + 1.5e1 + .5 # a comment", 16.5),
        ("max(1, 5, 2) - MIN(3, abs(-4)) + sqrt(9) + log(exp(0)) + tanh(0)", 5.0),
        ("if(1 + 1 >= 2, 10, 20) + (3 < 2) + (2 != 2) + sum(2)", 40.0),
    ] {
        assert_eq!(value(&formula(&puzzle(), text), 0), expected, "{text}");
    }
}

#[test]
fn a_fault_is_pointed_at() {
    let fault = |text: &str| Formula::parse(text, puzzle().profile()).unwrap_err().to_string();
    assert_eq!(
        fault("2 * manhatan"),
        "unknown name `manhatan`; did you mean `manhattan`?\n    2 * manhatan\n        ^^^^^^^^"
    );
    assert!(fault("sqr(2)").contains("did you mean `sqrt`"));
    assert!(fault("1 + home_distance").contains("inside `sum(...)`"));
    assert!(fault("(1 + 2").contains("expected `)`"));
    assert!(fault(&"(".repeat(100_000)).contains("levels of nesting"));
    assert!(
        compile("formula = 'a'\nformulas = { a = 'b', b = 'a + 1' }").unwrap_err().to_string().contains("a → b → a")
    );
}

#[test]
fn bad_bounds_are_refused() {
    for parameter in [
        "range = [2, 1]",
        "range = [nan, 1]",
        "range = [0, inf]",
        "start = 3, range = [0, 1]",
        "range = [0, 1], scale = 'log'",
        "range = [0.2, 0.8], integer = true",
    ] {
        assert!(compile(&format!("formula = 'w'\nparameters.w = {{ {parameter} }}")).is_err(), "{parameter}");
    }
}

#[test]
fn a_long_flat_formula_and_a_doubling_chain_compile() {
    let manhattan = value(&formula(&puzzle(), "manhattan"), 1);
    assert_eq!(value(&formula(&puzzle(), &vec!["manhattan"; 50_000].join("+")), 1), 50_000.0 * manhattan);
    let chain: String = (0..100).map(|level| format!("f{} = 'f{level} + f{level}'\n", level + 1)).collect();
    let doubled = compile(&format!("formula = 'f100'\n[formulas]\nf0 = 'manhattan'\n{chain}")).unwrap();
    assert_eq!(value(&doubled.into(), 1), 2f64.powi(100) * manhattan);
}

const PARAMETERS: &str = "
    parameters.a = { range = [0.2, 2] }
    parameters.b = { range = [0.5, 4], scale = 'log' }
    parameters.w = { range = [0.1, 10], each = 'part' }
";

#[test]
fn linear_formulas_are_told_from_others() {
    for (text, is_linear) in [
        ("a * manhattan - b / 2 + sum(w * home_distance^2)", true),
        ("a * b", false),
        ("sum(home_distance^a)", false),
        ("max(a, 1)", false),
    ] {
        assert_eq!(compile(&format!("formula = '{text}'{PARAMETERS}")).unwrap().is_linear(), is_linear, "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_text_compiles_or_is_refused(text in "([-+*/^(),<= 1.eé#\n]|sum|if|manhattan|home_distance){0,14}") {
        if let Err(error) = Formula::parse(&text, puzzle().profile()) {
            prop_assert!(error.is_bad_input() && error.to_string().ends_with('^'));
        }
    }

    #[test]
    fn a_tabulated_sum_equals_one_written_out(point in prop::collection::vec(0.0..1.0f64, 17), seed: u64) {
        // A feature of the whole state inside the sum keeps it from being tabulated.
        let [table, written] = ["", " + 0 * misplaced"].map(|extra| {
            let text = format!("formula = 'sum(w * blank_distance^a * home_distance^b{extra})'{PARAMETERS}");
            value(&compile(&text).unwrap().at(&point).into(), seed)
        });
        prop_assert!((table - written).abs() < 1e-9 * written);
    }

    #[test]
    fn gradients_agree_with_finite_differences(
        point in prop::collection::vec(0.05..0.95f64, 17),
        seed: u64,
        text in prop::sample::select(vec![
            "sum(w * blank_distance^a * home_distance^b) + b * conflicts",
            "sum(tanh(w * home_distance / manhattan)) / a - exp(-b) * log(a + misplaced)",
            "if(sequence > 27, sqrt(a * manhattan), abs(a - b)^2) + min(a, b) * max(a * b, 2) + sum(w)",
        ]),
    ) {
        let puzzle = puzzle();
        let formula = compile(&format!("formula = '{text}'{PARAMETERS}")).unwrap().at(&point);
        let (mut inputs, mut machine, mut gradient) = (Inputs::default(), formula.machine(), vec![0.0; 17]);
        formula.read(&puzzle, &puzzle.random_instance(&mut stream(seed)).start, puzzle.goal(), &mut inputs);
        machine.add_gradient(inputs.row(0), 1.0);
        machine.take_gradient(&mut gradient);
        for axis in 0..17 {
            let [below, above] = [-1e-6, 1e-6].map(|nudge| {
                let mut point = point.clone();
                point[axis] += nudge;
                formula.at(&point)
            });
            let rise = above.machine().value(inputs.row(0)) - below.machine().value(inputs.row(0));
            let expected = rise / (above.values()[axis] - below.values()[axis]);
            prop_assert!((gradient[axis] - expected).abs() < 1e-4 * (1.0 + expected.abs()), "{} against {expected}", gradient[axis]);
        }
    }

    #[test]
    fn a_saved_formula_gives_the_same_values(point in prop::collection::vec(0.0..1.0f64, 17)) {
        let (desk, puzzle) = (Desk::new(), puzzle());
        let saved = Evaluator::from(compile(&format!("formula = 'b * f'\nscale = 0.3\nformulas.f = 'sum(w * home_distance^a)'{PARAMETERS}")).unwrap().at(&point));
        saved.save(&desk.path("e.toml"), &Purpose::of(&puzzle)).unwrap();
        prop_assert_eq!(value(&Evaluator::load(&desk.path("e.toml"), &Purpose::of(&puzzle)).unwrap(), 5), value(&saved, 5));
    }
}
