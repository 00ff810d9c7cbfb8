//! A learned evaluator in a search of your own, with the default features off.
//!
//! ```sh
//! heurlab learn tiles:4x4 --seconds 10 --out fifteen.toml
//! cargo run --release --no-default-features --example own_search fifteen.toml
//! ```

use std::collections::HashSet;
use std::path::PathBuf;

use heurlab::evaluator::{Evaluator, Purpose};
use heurlab::problem::Problem;
use heurlab::problem::tiles::Tiles16;
use heurlab::random::Streams;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = PathBuf::from(std::env::args_os().nth(1).ok_or("name an evaluator file for tiles:4x4")?);
    let puzzle = Tiles16::new(4, 4, "blank-last")?;
    let evaluator = Evaluator::load(&file, &Purpose::of(&puzzle))?;
    let (mut valuer, goal) = (evaluator.valuer(), &**puzzle.goal());

    // Depth-first search, which tries the most promising child first.
    let start = puzzle.random_instance(&mut Streams::new(1, "example").stream("start", 0)).start;
    let (mut stack, mut seen) = (vec![(start, 0)], HashSet::from([start]));
    while let Some((board, depth)) = stack.pop().filter(|_| seen.len() < 1_000_000) {
        if puzzle.is_goal(&board, goal) {
            println!("{} takes {depth} moves; {} boards were valued", puzzle.show_state(&start), seen.len() - 1);
            return Ok(());
        }
        let (mut children, mut values) = (Vec::new(), Vec::new());
        puzzle.successors(&board, goal, |_, child, _| children.extend(seen.insert(child).then_some(child)));
        // This is quicker than valuing each child alone, since the network reuses its work on the parent.
        valuer.children(&puzzle, &board, &children, goal, &mut values);
        let mut ranked: Vec<_> = values.into_iter().zip(children).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        stack.extend(ranked.into_iter().map(|(_, child)| (child, depth + 1)));
    }
    Err("no path was found within a million boards".into())
}
