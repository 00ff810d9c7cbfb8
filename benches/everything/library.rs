//! The library's entry points, as a program of the user's would call them.

use std::hint::black_box;
use std::process::ExitCode;

use heurlab::Result;
use heurlab::evaluator::{Evaluator, EvaluatorSource, Purpose};
use heurlab::experiment::{Experiment, RunOptions};
use heurlab::learn::TestSet;
use heurlab::problem::checkers::Checkers;
use heurlab::problem::constraint::Constraints;
use heurlab::problem::game::random_positions;
use heurlab::problem::go::{Aim, Go, random_race};
use heurlab::problem::tiles::Tiles16;
use heurlab::problem::{Observable, Problem};
use heurlab::random::{Stream, Streams};
use heurlab::search::constraint::satisfy;
use heurlab::search::game::GameSearch;
use heurlab::search::reading::Reader;
use heurlab::search::{SearchSettings, Searcher};

type Call = fn(usize) -> Result<()>;

/// A name, a usual size, and the work.
pub const CALLS: &[(&str, usize, Call)] = &[
    ("Searcher::solve", 200, |size| {
        let puzzle = Tiles16::new(4, 4, "blank-last")?;
        let (network, mut searcher) =
            (built_in(&Purpose::of(&puzzle))?, Searcher::new(&puzzle, &SearchSettings::default())?);
        let mut valuer = network.valuer();
        TestSet::random_instances(&puzzle, size, 2027)
            .iter()
            .try_for_each(|board| searcher.solve(board, &mut *valuer).map(drop))
    }),
    ("Valuer::value", 20_000, |size| {
        let (puzzle, stream) = (Tiles16::new(4, 4, "blank-last")?, &mut stream());
        let network = built_in(&Purpose::of(&puzzle))?;
        let mut valuer = network.valuer();
        black_box(
            (0..size).map(|_| valuer.value(&puzzle, &puzzle.random_instance(stream).start, puzzle.goal())).sum::<f64>(),
        );
        Ok(())
    }),
    ("Evaluator::load", 10, |size| {
        let puzzle = Tiles16::new(4, 4, "blank-last")?;
        let (purpose, file) = (Purpose::of(&puzzle), "e.toml".as_ref());
        built_in(&purpose)?.save(file, &purpose)?;
        (0..size).try_for_each(|_| Evaluator::load(file, &purpose).map(drop))
    }),
    ("GameSearch::analyse", 100, |size| {
        let game = Checkers::default();
        let network = built_in(&Purpose::of_game(&game))?;
        let mut search = GameSearch::new(&game, &network, &SearchSettings::to_depth(4))?;
        random_positions(&game, size, 2027).iter().try_for_each(|position| search.analyse(position, None).map(drop))
    }),
    ("Reader::read", 50, |size| {
        let (go, stream) = (Go::default(), &mut stream());
        let pool = built_in(&Purpose::without_goal(go.profile()))?;
        let mut reader = Reader::new(&go, &pool, 2000);
        (0..size)
            .map(|_| random_race(stream))
            .try_for_each(|(board, stones)| reader.read(&board, Aim::Race(stones)).map(drop))
    }),
    ("satisfy", 100, |size| {
        let problem = Constraints::colouring(3)?;
        let (ordering, usual) = (built_in(&Purpose::without_goal(problem.profile()))?, SearchSettings::default());
        let mut graphs = (0..size as u64).map(|index| problem.test_instance(2027, index));
        graphs.try_for_each(|graph| satisfy(&problem, &graph, &ordering, &usual, &mut stream()).map(drop))
    }),
    ("Experiment::run", 300_000, |size| {
        Experiment::parse(&format!("problem = 'pancake:12'\nbudget.developments = {size}"))?
            .run(&RunOptions::to("run"))
            .map(drop)
    }),
];

fn stream() -> Stream {
    Streams::new(2027, "benchmark").stream("library", 0)
}

fn built_in(purpose: &Purpose) -> Result<Evaluator> {
    EvaluatorSource::from_text("built-in", "".as_ref()).build(purpose, &mut stream())
}

pub fn call(name: &str, size: usize) -> ExitCode {
    let (.., work) = CALLS.iter().find(|call| call.0 == name).expect("the call is listed");
    work(size).expect("the call works");
    ExitCode::SUCCESS
}
