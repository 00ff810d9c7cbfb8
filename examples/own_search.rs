//! A learned evaluator in a search of your own, with the default features off.
//!
//! ```sh
//! heurlab learn tiles:4x4 --seconds 10 --out fifteen.toml
//! cargo run --release --no-default-features --example own_search fifteen.toml
//! ```

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::path::PathBuf;

use heurlab::evaluator::{Evaluator, Purpose};
use heurlab::problem::Observable;
use heurlab::problem::Problem;
use heurlab::problem::tiles::Tiles16;
use heurlab::random::Streams;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = PathBuf::from(std::env::args_os().nth(1).ok_or("name an evaluator file for tiles:4x4")?);
    let puzzle = Tiles16::new(4, 4, "blank-last")?;
    let evaluator = Evaluator::load(&file, &Purpose::of(&puzzle))?;
    let (mut valuer, goal) = (evaluator.valuer(), &**puzzle.goal());

    // Greedy best-first search. The heap has each board's value in thousandths, and its place in `nodes`.
    let start = puzzle.random_instance(&mut Streams::new(1, "example").stream("start", 0)).start;
    let (mut nodes, mut seen) = (vec![(start, 0)], HashSet::from([start]));
    let mut heap = BinaryHeap::from([Reverse((0, 0))]);
    while let Some(Reverse((_, place))) = heap.pop().filter(|_| nodes.len() < 1_000_000) {
        let (board, depth) = nodes[place];
        if puzzle.is_goal(&board, goal) {
            println!("{} takes {depth} moves; {} boards were valued", puzzle.show_state(&start), nodes.len() - 1);
            return Ok(());
        }
        let (mut children, mut values) = (Vec::new(), Vec::new());
        puzzle.successors(&board, goal, |_, child, _| children.extend(seen.insert(child).then_some(child)));
        // This is quicker than valuing each child alone, since the network reuses its work on the parent.
        valuer.children(&puzzle, &board, &children, goal, &mut values);
        for (child, value) in children.into_iter().zip(values) {
            // Learning never values the goal itself, so a search takes it as 0.
            let value = if puzzle.is_goal(&child, goal) { 0.0 } else { value };
            heap.push(Reverse(((1000.0 * value) as i64, nodes.len())));
            nodes.push((child, depth + 1));
        }
    }
    Err("no path was found within a million boards".into())
}
