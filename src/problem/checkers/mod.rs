//! English checkers, in Portable Draughts Notation. Black starts on squares 1 to 12, and moves first.

mod board;
mod features;
mod pdn;

use board::{BITS, square_bit};
pub use board::{Board, Path};

use super::game::{Choices, plane_changes, plane_facts};
use super::{Cell, Diagram, FactChanges, Game, Ground, LineError, Observable, Profile, UntunedFormula};

/// A game is drawn after this many plies with no capture and no move by a man.
const LONGEST_LULL: u8 = 80;
const PLANES: usize = 6;

/// English checkers. Captures are compulsory, and 40 moves each with no capture or man's move are a draw.
pub struct Checkers(Profile);

impl Default for Checkers {
    fn default() -> Self {
        let text = "own_men - foe_men + king * (own_kings - foe_kings) + guard * (own_back_row - foe_back_row) \
                    + centre * (own_centre - foe_centre) + freedom * (own_mobility - foe_mobility) \
                    + advance * (own_advance - foe_advance) + trade * material / pieces \
                    - chase * tanh(material) * king_distance";
        let small = ["guard", "centre", "freedom", "advance", "chase"].map(|name| (name, 0.0, [-0.2, 0.4]));
        let parameters = [("king", 1.5, [1.0, 3.0]), ("trade", 0.0, [0.0, 20.0])].into_iter().chain(small).collect();
        Self(Profile {
            built_in: "material".into(),
            untuned: UntunedFormula { text: text.into(), parameters },
            concepts: Some(include_str!("../../../data/concepts/checkers.toml")),
            ..Profile::new("checkers", features::list(), PLANES * BITS as usize)
        })
    }
}

/// The four kinds of piece as the last mover sees them, then their numbers, then the lead and the lull.
#[inline(always)]
fn planes(board: &Board) -> [u64; PLANES] {
    let ([own_men, own_kings], [foe_men, foe_kings]) =
        (board.seen_by_last_mover(board.own), board.seen_by_last_mover(board.foe));
    let (own, foe) = (board.own.count_ones(), board.foe.count_ones());
    let numbers = 1 << own | 1 << (13 + foe);
    [own_men, own_kings, foe_men, foe_kings, numbers, 1 << (12 + own - foe) | 1 << (25 + board.lull / 16)]
}

impl Observable for Checkers {
    type State = Board;
    type Goal = ();

    fn profile(&self) -> &Profile {
        &self.0
    }

    fn measure(&self, feature: usize, board: &Board, _: &()) -> f64 {
        features::measure(feature, board)
    }

    #[inline(always)]
    fn facts(&self, board: &Board, _: &(), visit: impl FnMut(u32)) {
        plane_facts(planes(board), BITS, visit);
    }

    #[inline(always)]
    fn fact_changes(&self, from: &Board, to: &Board, _: &(), changes: &mut FactChanges) {
        plane_changes(planes(from), planes(to), BITS, changes);
    }

    fn parse_state(&self, text: &str) -> Result<Board, String> {
        pdn::read_game(self, text)
    }

    fn show_state(&self, board: &Board) -> String {
        pdn::show_fen(board)
    }
}

impl Game for Checkers {
    type Move = Path;

    fn start(&self) -> Board {
        let squares = |numbers: std::ops::RangeInclusive<u32>| numbers.map(square_bit).sum();
        Board { own: squares(21..=32), foe: squares(1..=12), kings: 0, is_blacks_turn: true, lull: 0 }
    }

    #[inline(always)]
    fn result(&self, board: &Board) -> Option<i32> {
        if board.steps() == 0 && board.jumpers() == 0 { Some(1) } else { (board.lull >= LONGEST_LULL).then_some(0) }
    }

    #[inline(always)]
    fn moves(&self, board: &Board, _: usize, choices: &mut Choices<Self>) {
        board.moves(&mut |path, next| choices.push((path, next)));
    }

    fn show_move(&self, path: Path) -> String {
        let squares: Vec<String> = path.squares().map(|square| square.to_string()).collect();
        squares.join(if path.is_jump() { "x" } else { "-" })
    }

    #[inline(always)]
    fn is_quiet(&self, board: &Board) -> bool {
        board.jumpers() == 0
    }

    fn read_move(&self, board: &Board, text: &str, choices: &Choices<Self>) -> Result<usize, String> {
        pdn::read_move(board, text, choices)
    }

    fn parse_states(&self, text: &str) -> Result<Vec<Board>, LineError> {
        pdn::read_games(self, text)
    }

    fn diagram(&self, board: &Board, _: bool) -> Diagram {
        let [black, white] = board.by_colour();
        let cell = |row: u32, column: u32| {
            let number = 4 * row + column / 2 + 1;
            let bit = square_bit(number);
            match [black, white].iter().position(|pieces| pieces & bit != 0) {
                _ if (row + column).is_multiple_of(2) => Cell { ground: Ground::Unused, ..Cell::default() },
                Some(side) => {
                    Cell { text: "K".repeat(usize::from(board.kings & bit != 0)), ..Cell::square(Some(side as u8)) }
                }
                None => Cell { text: number.to_string(), ..Cell::square(None) },
            }
        };
        let rows = (0..8).map(|row| (0..8).map(|column| cell(row, column)).collect()).collect();
        Diagram {
            rows,
            caption: format!(
                "{} is to move.",
                if board.is_blacks_turn { "Black (X), from the top," } else { "White (O), from the bottom," }
            ),
        }
    }
}
