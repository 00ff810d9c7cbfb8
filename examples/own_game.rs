//! An experiment on a game of your own: `cargo run --release --example own_game`.

use heurlab::experiment::{Experiment, RunOptions};
use heurlab::problem::game::Choices;
use heurlab::problem::{Feature, Game, Observable, Profile};

/// Domineering on a 6 by 6 board. One player lays dominoes across and the other down, and whoever cannot loses.
struct Domineering(Profile);

/// A bit for each empty cell, in rows of 8 bits, and the distance between the cells of the next domino.
type Board = (u64, u32);

/// Where a domino could begin, for the player who has just moved and for the other.
fn places(&(empty, stride): &Board) -> [u64; 2] {
    [9 - stride, stride].map(|stride| empty & empty >> stride)
}

impl Observable for Domineering {
    type State = Board;
    type Goal = ();

    fn profile(&self) -> &Profile {
        &self.0
    }
    fn measure(&self, feature: usize, board: &Board, _: &()) -> f64 {
        places(board)[feature].count_ones().into()
    }
    fn facts(&self, &(empty, stride): &Board, _: &(), mut visit: impl FnMut(u32)) {
        // Seen in a mirror, the player who lays them down lays them across.
        let seen = |cell: u32| if stride == 1 { cell } else { cell % 8 * 8 + cell / 8 };
        (0..48).filter(|cell| empty >> cell & 1 == 1).for_each(|cell| visit(seen(cell)));
    }
    fn parse_state(&self, text: &str) -> Result<Board, String> {
        let empty = u64::from_str_radix(text, 16).map_err(|cause| cause.to_string())? & self.start().0;
        Ok((empty, if empty.count_ones().is_multiple_of(4) { 1 } else { 8 }))
    }
    fn show_state(&self, board: &Board) -> String {
        format!("{:x}", board.0)
    }
}

impl Game for Domineering {
    type Move = u32;
    const USUAL_DEPTH: u32 = 2;

    fn start(&self) -> Board {
        (0x3f3f_3f3f_3f3f, 1)
    }
    fn result(&self, board: &Board) -> Option<i32> {
        (places(board)[1] == 0).then_some(1)
    }
    fn moves(&self, board @ &(empty, stride): &Board, _: usize, choices: &mut Choices<Self>) {
        let cells = (0..48).filter(|cell| places(board)[1] >> cell & 1 == 1);
        choices.extend(cells.map(|cell| (cell, (empty ^ (1 | 1 << stride) << cell, 9 - stride))));
    }
    fn show_move(&self, cell: u32) -> String {
        cell.to_string()
    }
}

const EXPERIMENT: &str = r#"
    seeds = 2
    budget = { developments = 5_000_000 }
    against = "own_moves"
    evaluator = { formula = "own_moves - w * foe_moves", parameters.w = { start = 0, range = [0, 3] } }
    method = ["spsa", { name = "td", evaluator = "network" }]"#;

fn main() -> heurlab::Result<()> {
    let features = [("own_moves", "the last mover's places"), ("foe_moves", "the other player's places")];
    let game =
        Domineering(Profile::new("domineering", features.map(|(name, about)| Feature::whole(name, about)).into(), 48));
    let run = Experiment::parse(EXPERIMENT)?.run_on_game(&game, &RunOptions::to("reports/domineering"))?;
    println!("{}\nCharts: {}", run.results.verdicts().join("\n"), run.page.display());
    Ok(())
}
