//! Each tuner's own cost for a trial, on an objective that costs nothing, beside the cost of a real trial.
//!
//! `cargo bench --bench tuners`

use std::ops::Range;
use std::time::Instant;

use heurlab::evaluator::{Evaluator, Formula};
use heurlab::learn::TestSet;
use heurlab::optimise::*;
use heurlab::problem::Observable;
use heurlab::problem::tiles::Tiles16;
use heurlab::random::{Stream, Streams};
use heurlab::search::{SearchSettings, Searcher};
use ndarray::Array2;
use rand::Rng;

/// As in `experiments/tuners.toml`.
const PARAMETERS: usize = 18;
const TRIALS: f64 = 1500.0;
const SEEDS: u64 = 20;

struct NoisyBowl {
    trials: f64,
    noise: Stream,
}

impl Objective for NoisyBowl {
    fn fresh(&mut self, count: usize) -> Range<u64> {
        0..count as u64
    }

    fn compare(&mut self, points: &[Vec<f64>], instances: Range<u64>) -> heurlab::Result<Array2<f64>> {
        let shape = (points.len(), instances.count());
        self.trials += (shape.0 * shape.1) as f64;
        Ok(Array2::from_shape_fn(shape, |(row, _)| self.noise.random::<f64>() / 2.0 - (points[row][0] - 0.3).powi(2)))
    }

    fn progress(&self) -> f64 {
        (self.trials / TRIALS).min(1.0)
    }

    fn trials_left(&self) -> f64 {
        (TRIALS - self.trials).max(0.0)
    }
}

fn main() -> heurlab::Result<()> {
    let puzzle = Tiles16::new(4, 4, "blank-last")?;
    let formula = Evaluator::from(Formula::parse(&puzzle.profile().built_in, puzzle.profile())?);
    let mut searcher = Searcher::new(&puzzle, &SearchSettings::default().capped(500))?;
    let mut search = 0.0;
    for board in TestSet::random_instances(&puzzle, 2000, 1) {
        search += searcher.solve(&board, &mut *formula.valuer())?.seconds / 2000.0;
    }
    println!("microseconds a trial\n{:12} {:6.2}", "the search", search * 1e6);
    let tunings: [(&str, &dyn Tuning); 8] = [
        ("random", &RandomSearch::default()),
        ("hill-climb", &HillClimb::default()),
        ("anneal", &Anneal::default()),
        ("spsa", &Spsa::default()),
        ("nelder-mead", &NelderMead::default()),
        ("cma-es", &CmaEs::default()),
        ("race", &Race::default()),
        ("surface", &Surface::default()),
    ];
    for (name, tuning) in tunings {
        let began = Instant::now();
        for streams in (0..SEEDS).map(|seed| Streams::new(seed, name)) {
            let (mut bowl, stream) =
                (NoisyBowl { trials: 0.0, noise: streams.stream("noise", 0) }, &mut streams.stream("step", 0));
            let mut tuner = tuning.begin(vec![0.1; PARAMETERS])?;
            while bowl.progress() < 1.0 {
                tuner.step(&mut bowl, stream)?;
            }
        }
        let own = began.elapsed().as_secs_f64() / (SEEDS as f64 * TRIALS);
        println!("{name:12} {:6.2} {:5.1}%", own * 1e6, 100.0 * own / search);
    }
    Ok(())
}
