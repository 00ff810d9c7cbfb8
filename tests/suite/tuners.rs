//! Every tuner, on a plain function and on the cases that have broken others.

use std::ops::Range;

use heurlab::optimise::*;
use ndarray::Array2;
use rand::Rng;

use crate::common::*;

const TUNERS: [&str; 9] =
    ["auto", "random", "hill-climb", "anneal", "spsa", "nelder-mead", "cma-es", "race", "surface"];
const SUMMIT: [f64; 3] = [0.7, 0.2, 0.5];

/// A noisy bowl in units of `scale`, which fails beyond a wall near its summit.
struct Bowl {
    scale: f64,
    instances: u64,
    trials: f64,
}

impl Objective for Bowl {
    fn fresh(&mut self, count: usize) -> Range<u64> {
        self.instances += count as u64;
        self.instances - count as u64..self.instances
    }

    fn compare(&mut self, points: &[Vec<f64>], instances: Range<u64>) -> heurlab::Result<Array2<f64>> {
        assert!(points.iter().flatten().all(|unit| (0.0..=1.0).contains(unit)));
        self.trials += (points.len() * instances.clone().count()) as f64;
        Ok(Array2::from_shape_fn((points.len(), instances.clone().count()), |(row, column)| {
            let noise: f64 =
                stream((instances.start + column as u64) ^ points[row][0].to_bits()).random_range(-0.03..0.03);
            if points[row][0] > 0.9 { f64::NAN } else { self.scale * (noise - miss(&points[row]).powi(2)) }
        }))
    }

    fn progress(&self) -> f64 {
        (self.trials / 3000.0).min(1.0)
    }

    fn trials_left(&self) -> f64 {
        (3000.0 - self.trials).max(0.0)
    }
}

fn miss(point: &[f64]) -> f64 {
    point.iter().zip(SUMMIT).map(|(unit, summit)| (unit - summit).powi(2)).sum::<f64>().sqrt()
}

#[test]
fn each_finds_the_summit_of_a_noisy_bowl_in_any_units() {
    let tunings: [&dyn Tuning; 8] = [
        &RandomSearch::default(),
        &HillClimb::default(),
        &Anneal::default(),
        &Spsa::default(),
        &NelderMead::default(),
        &CmaEs::default(),
        &Race::default(),
        &Surface::default(),
    ];
    for (tuning, name) in tunings.into_iter().zip(&TUNERS[1..]) {
        for scale in [1e-4, 1e6] {
            let (mut tuner, mut bowl, stream) =
                (tuning.begin(vec![0.0, 1.0, 0.1]).unwrap(), Bowl { scale, instances: 0, trials: 0.0 }, &mut stream(1));
            while bowl.progress() < 1.0 {
                tuner.step(&mut bowl, stream).unwrap();
            }
            assert!(
                miss(&tuner.best()) < if *name == "random" { 0.25 } else { 0.12 },
                "{name} at {scale}: {:?}",
                tuner.best()
            );
        }
    }
}

fn all_tuners(settings: &str) -> Desk {
    let desk = Desk::new();
    desk.write(
        "e.toml",
        format!("problem = 'tiles:3x3'\ntest.random = 30\nmarks = []\nmethod = {TUNERS:?}\n{settings}"),
    );
    desk
}

#[test]
fn no_trial_leaves_its_bounds_and_any_thread_count_gives_the_same() {
    let desk = all_tuners(
        "budget.developments = 30_000\n[evaluator]\nformula = 'k * manhattan + n * conflicts + s * sequence + sum(w * home_distance)'\n[evaluator.parameters]\n\
         k.range = [2, 2]\nn = { start = 0, range = [-1.5, 3], integer = true }\ns = { start = 0.01, range = [0.01, 7], scale = 'log' }\nw = { start = 0, range = [0, 1], each = 'part' }",
    );
    let [one, eight] = [1, 8].map(|threads| {
        desk.json(&format!("run e.toml --threads {threads} --out {threads}"));
        without_times(desk.json(&format!("export {threads} searches")))
    });
    assert!(one == eight);
    for row in &one {
        assert!(number(row, "param_k") == 2.0 && [-1.0, 0.0, 1.0, 2.0, 3.0].contains(&number(row, "param_n")), "{row}");
        assert!(
            (0.01..=7.0).contains(&number(row, "param_s")) && (0.0..=1.0).contains(&number(row, "param_w[8]")),
            "{row}"
        );
    }
    assert!(TUNERS.iter().all(|tuner| one.iter().any(|row| row["method"] == *tuner && number(row, "param_s") != 0.01)));
}

#[test]
fn an_objective_that_is_always_nan_has_no_winner() {
    let reply =
        all_tuners("budget.developments = 3000\nevaluator = { formula = 'log(-w)', parameters.w.range = [1, 2] }")
            .run("run e.toml");
    assert_eq!((reply.code, reply.err.matches("trials failed").count()), (1, TUNERS.len()), "{}", reply.err);
    assert!(reply.err.contains("no winner"));
}

#[test]
fn a_limit_of_one_node_solves_nothing_and_is_not_cheap() {
    let desk = all_tuners("budget.developments = 500\nsearch.tree = 1");
    assert!(
        desk.json("run e.toml --out run --set method.merit=path_length")
            .iter()
            .all(|row| row["solved"] == 0.0 && row["penetrance"] == 0.0)
    );
    assert!(desk.json("export run steps").iter().filter_map(|row| row["merit"].as_f64()).all(|merit| merit >= 1.0));
}

#[test]
fn a_budget_smaller_than_one_population_returns_the_start_and_says_so() {
    let desk = all_tuners("budget.developments = 3");
    let rows = desk.json("run e.toml");
    assert!(rows.iter().all(|row| row["penetrance"] == rows[0]["penetrance"]));
    assert_eq!(desk.run("run e.toml").err.matches("the budget is smaller than one step").count(), TUNERS.len());
}

#[test]
fn the_figure_of_merit_steers_the_tuner() {
    let desk = Desk::new();
    desk.write(
        "e.toml",
        "problem = 'tiles:3x3'\nbudget.developments = 300_000\nsearch = { tree = 5000, path_weight = 1 }\ntest.exact = true\nmarks = []\n\
         evaluator = { formula = 'w * manhattan', parameters.w = { start = 3, range = [1, 8] } }\nmethod = [\
         { name = 'spsa', label = 'short', merit = 'path_efficiency' }, { name = 'spsa', label = 'quick', merit = '-log(1 + developed)' }]",
    );
    let rows = desk.json("run e.toml");
    assert!(
        number(&rows[1], "path_efficiency") > number(&rows[0], "path_efficiency")
            && number(&rows[2], "developed") < number(&rows[0], "developed")
    );
}

#[test]
fn each_loss_fits_exact_distances_and_lasso_leaves_a_useless_weight_at_zero() {
    let desk = Desk::new();
    desk.write(
        "e.toml",
        "problem = 'tiles:3x3'\nbudget.developments = 100_000\ntest.exact = true\nmarks = []\nmethod = ['exact-fit', 'path-fit']\n\
         sweep.method.loss = ['correlation', 'least-squares', 'ridge', 'lasso', 'ranking']\n\
         evaluator.formula = 'misplaced + m * manhattan + u * (sum(blank_distance) > 16)'\n\
         evaluator.parameters = { m = { start = 0, range = [-9, 9] }, u = { start = 0, range = [-1, 1] } }",
    );
    for rows in desk.json("run e.toml --out run").chunks(3) {
        assert!(number(&rows[1], "rank_correlation") > number(&rows[0], "rank_correlation") + 0.1, "{}", rows[1]);
    }
    let steps = desk.json("export run steps");
    let last = |loss: &str| {
        number(
            steps.iter().rfind(|row| row["method"] == "exact-fit" && row["sweep_method_loss"] == loss).unwrap(),
            "param_u",
        )
    };
    assert!(last("lasso") == 0.0 && last("least-squares") != 0.0);
}
