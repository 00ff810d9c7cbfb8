//! heurlab's search beside the `pathfinding` crate, and its formulas beside plain Rust, on one thread.
//!
//! `HEURLAB_DATA=path/to/data cargo bench --bench search`. Without the data, random boards stand in for Korf's 100.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use heurlab::evaluator::{Evaluator, Formula, Valuer};
use heurlab::learn::TestSet;
use heurlab::problem::tiles::Tiles16;
use heurlab::problem::{Instance, Observable, Problem, read_instances};
use heurlab::search::{SearchSettings, Searcher};

type Board = <Tiles16 as Observable>::State;
type Goal = <Tiles16 as Observable>::Goal;

const ROUNDS: usize = 3;
const GOAL: u64 = 0xfedc_ba98_7654_3210;

/// The best rate of a few rounds, in millions a second. `work` returns how many it did.
fn rate(mut work: impl FnMut() -> u64) -> f64 {
    let round = |_| {
        let began = Instant::now();
        work() as f64 / began.elapsed().as_secs_f64() / 1e6
    };
    (0..ROUNDS).map(round).fold(0.0, f64::max)
}

fn distance(a: usize, b: usize) -> u32 {
    ((a / 4).abs_diff(b / 4) + (a % 4).abs_diff(b % 4)) as u32
}

fn heurlab_rate(
    puzzle: &Tiles16,
    boards: &[Instance<Tiles16>],
    valuer: &mut dyn Valuer<Tiles16>,
    settings: &SearchSettings,
) -> f64 {
    rate(|| {
        let mut searcher = Searcher::new(puzzle, settings).expect("the settings are valid");
        boards.iter().map(|board| searcher.solve(board, valuer).expect("values are finite").effort.developed).sum()
    })
}

/// The whole of `heurlab solve`, from the start of its process to the end.
fn command_rate(puzzle: &Tiles16, boards: &[Instance<Tiles16>], weight: u32) -> f64 {
    let file = tempfile::NamedTempFile::new().expect("there is a temporary folder");
    let lines: Vec<String> = boards.iter().map(|board| puzzle.show_state(&board.start)).collect();
    std::fs::write(&file, lines.join("\n")).expect("the file can be written");
    let options =
        format!("--goal blank-first -e manhattan --threads 1 --format json --path-weight {}", 1.0 / f64::from(weight));
    let mut solve = Command::new(env!("CARGO_BIN_EXE_heurlab"));
    solve.args(["solve", "tiles:4x4"]).arg(file.path()).args(options.split(' '));
    rate(|| {
        let output = solve.output().expect("heurlab runs").stdout;
        let rows = serde_json::Deserializer::from_slice(&output).into_iter::<serde_json::Value>();
        rows.filter_map(|row| row.ok()?["developed"].as_u64()).sum()
    })
}

/// The crate at its best: a `u64` board, Manhattan distance from a table of bytes, and no allocation.
fn pathfinding_rate(puzzle: &Tiles16, boards: &[Instance<Tiles16>], weight: u32) -> f64 {
    let away = |cell, tile| if tile == 0 { 0 } else { distance(cell, tile) };
    let table: [[u32; 256]; 8] = std::array::from_fn(|pair| {
        std::array::from_fn(|byte| away(2 * pair, byte % 16) + away(2 * pair + 1, byte / 16))
    });
    let estimate = |board: &u64| {
        weight * board.to_le_bytes().iter().zip(&table).map(|(&byte, row)| row[usize::from(byte)]).sum::<u32>()
    };
    rate(|| {
        let mut developed = 0;
        for board in boards {
            let start = puzzle.tiles(&board.start).iter().rev().fold(0, |packed, &tile| packed << 4 | u64::from(tile));
            let successors = |&board: &u64| {
                developed += 1;
                let blank =
                    (board.wrapping_sub(0x1111_1111_1111_1111) & !board & 0x8888_8888_8888_8888).trailing_zeros() / 4;
                let cells = [
                    (blank > 3, blank.wrapping_sub(4)),
                    (blank < 12, blank + 4),
                    (blank % 4 > 0, blank.wrapping_sub(1)),
                    (blank % 4 < 3, blank + 1),
                ];
                cells.into_iter().filter(|cell| cell.0).map(move |(_, cell)| {
                    let tile = board >> (4 * cell) & 15;
                    (board ^ tile << (4 * cell) ^ tile << (4 * blank), 1)
                })
            };
            pathfinding::prelude::astar(&start, successors, estimate, |&board| board == GOAL)
                .expect("the board is solvable");
        }
        developed
    })
}

fn main() -> heurlab::Result<()> {
    let puzzle = Tiles16::new(4, 4, "blank-first")?;
    let compiled = |text| Formula::parse(text, puzzle.profile()).map(Evaluator::from);
    let random = TestSet::random_instances(&puzzle, 2000, 11);
    let hard = [puzzle
        .instance(puzzle.parse_state("13 5 4 10 9 12 8 14 2 3 7 1 0 15 11 6").expect("this is Korf's second board"))];
    println!("{:44} {:>8} {:>8} {:>6}", "millions of developments a second", "heurlab", "other", "ratio");
    let report =
        |task: &str, ours: f64, theirs: f64| println!("{task:44} {ours:8.2} {theirs:8.2} {:6.2}", ours / theirs);

    let (name, hundred) = match std::env::var_os("HEURLAB_DATA") {
        Some(data) => (
            "weighted A*, Korf's 100; pathfinding",
            read_instances(&puzzle, &Path::new(&data).join("tiles/korf100.txt"))?,
        ),
        None => ("weighted A*, 100 random boards; pathfinding", random[..100].to_vec()),
    };
    for (task, boards, weight) in [(name, &hundred[..], 2), ("A*, Korf's second board; pathfinding", &hard, 1)] {
        report(task, command_rate(&puzzle, boards, weight), pathfinding_rate(&puzzle, boards, weight));
    }

    let terms: Vec<[[f64; 16]; 16]> = (0..16)
        .map(|blank| {
            let term =
                |cell, tile| f64::from(distance(cell, blank)).powf(0.3) * f64::from(distance(cell, tile)).powf(1.9);
            std::array::from_fn(|cell| std::array::from_fn(|tile| term(cell, tile)))
        })
        .collect();
    let mut by_hand = |board: &Board, _: &Goal| {
        let terms = &terms[board.blank()];
        (0..16).map(|cell| terms[cell][board.tile(cell)]).sum()
    };
    let (powers, settings) =
        (compiled("sum(blank_distance^0.3 * home_distance^1.9)")?, SearchSettings::default().capped(500));
    let ours = heurlab_rate(&puzzle, &random, &mut *powers.valuer(), &settings);
    report("a formula of powers; the same in Rust", ours, heurlab_rate(&puzzle, &random, &mut by_hand, &settings));
    Ok(())
}
