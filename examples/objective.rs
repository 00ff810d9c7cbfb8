//! Serves heurlab's tuning benchmark to other tuners, for `benches/peers.py`.
//!
//! Each line in is a first board, a number of boards and the 18 parameters. Each line out is the
//! mean penetrance, the share solved and the developments. Boards below 3,000 are the held-out ones.

use std::error::Error;

use heurlab::evaluator::{Evaluator, Formula, FormulaSource};
use heurlab::problem::Observable;
use heurlab::problem::Problem;
use heurlab::problem::tiles::Tiles16;
use heurlab::random::Streams;
use heurlab::search::{Ending, SearchSettings, Searcher};

fn main() -> Result<(), Box<dyn Error>> {
    let puzzle = Tiles16::new(4, 4, "blank-last")?;
    let experiment: toml::Table = include_str!("../experiments/tuners.toml").parse()?;
    let source: FormulaSource = experiment["evaluator"].clone().try_into()?;
    let formula = Formula::new(source, puzzle.profile())?;
    let mut searcher = Searcher::new(&puzzle, &SearchSettings::default().capped(500))?;
    for line in std::io::stdin().lines() {
        let numbers: Vec<f64> = line?.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
        let [first, count, values @ ..] = &numbers[..] else {
            return Err("expected a board, a count and parameters".into());
        };
        let evaluator = Evaluator::from(formula.at(&formula.space().point_of(values)));
        let (mut valuer, mut totals) = (evaluator.valuer(), (0.0, 0.0, 0));
        for board in *first as u64..(first + count) as u64 {
            let outcome = searcher
                .solve(&puzzle.random_instance(&mut Streams::new(0, "").stream("test", board)), &mut *valuer)?;
            totals.0 += outcome.effort.penetrance();
            totals.1 += f64::from(outcome.ending == Ending::Solved);
            totals.2 += outcome.effort.developed;
        }
        println!("{} {} {}", totals.0 / count, totals.1 / count, totals.2);
    }
    Ok(())
}
