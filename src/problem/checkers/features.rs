//! The features of a position in checkers.

use super::board::{BACK_ROWS, Board, square_bit, square_number};
use crate::problem::Feature;
use crate::problem::bits::bits;
use crate::problem::game::features_of_both;

const CENTRE: u64 = square_bit(10)
    | square_bit(11)
    | square_bit(14)
    | square_bit(15)
    | square_bit(18)
    | square_bit(19)
    | square_bit(22)
    | square_bit(23);

fn men(board: &Board) -> u64 {
    board.seen_by_last_mover(board.own)[0]
}

fn row_and_column(bit: u32) -> [u32; 2] {
    let place = square_number(bit) - 1;
    [place / 4, place % 4 * 2 + 1 - place / 4 % 2]
}

/// A name, a description, and how to measure it.
type Kind<T> = (&'static str, &'static str, fn(&Board) -> T);

/// Each is measured for the player who has just moved.
const OF_EACH: [Kind<u32>; 7] = [
    ("men", "men", |board| (board.own & !board.kings).count_ones()),
    ("kings", "kings", |board| (board.own & board.kings).count_ones()),
    ("back_row", "men that guard the back row", |board| (men(board) & BACK_ROWS[0]).count_ones()),
    ("centre", "pieces on the 8 middle squares", |board| (board.own & CENTRE).count_ones()),
    ("mobility", "moves that do not capture", |board| board.passed().steps()),
    ("advance", "rows that men have advanced, summed", |board| {
        bits(men(board)).map(|bit| row_and_column(bit)[0]).sum()
    }),
    ("runners", "men within two moves of a crown", |board| (men(board) / square_bit(21)).count_ones()),
];

const OF_BOTH: [Kind<f64>; 4] = [
    ("material", "the last mover's lead, with 1 for a man and 1.5 for a king", material),
    ("pieces", "the pieces on the board", |board| (board.own | board.foe).count_ones().into()),
    ("exchange", "the material that the last mover gains by the captures that are now forced", |board| {
        after_captures(board) - material(board)
    }),
    ("king_distance", "the mean moves from a king of the side with more material to the nearest enemy", king_distance),
];

fn material(board: &Board) -> f64 {
    let worth = |pieces: u64| f64::from(pieces.count_ones()) + 0.5 * f64::from((pieces & board.kings).count_ones());
    worth(board.own) - worth(board.foe)
}

fn after_captures(board: &Board) -> f64 {
    if board.jumpers() == 0 {
        return material(board);
    }
    let mut least = f64::INFINITY;
    board.moves(&mut |_, next| least = least.min(-after_captures(&next)));
    least
}

fn king_distance(board: &Board) -> f64 {
    let (hunters, prey) = if material(board) >= 0.0 { (board.own, board.foe) } else { (board.foe, board.own) };
    let apart = |[a, b]: [[u32; 2]; 2]| a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1]));
    let nearest = |king| bits(prey).map(|piece| apart([king, piece].map(row_and_column))).min().unwrap_or(0);
    let kings = hunters & board.kings;
    f64::from(bits(kings).map(nearest).sum::<u32>()) / f64::from(kings.count_ones().max(1))
}

pub(super) fn list() -> Vec<Feature> {
    let mut features = features_of_both(OF_EACH.iter().map(|kind| (kind.0, kind.1)));
    features.extend(OF_BOTH.map(|(name, about, _)| Feature::whole(name, about)));
    features
}

pub(super) fn measure(feature: usize, board: &Board) -> f64 {
    match OF_EACH.get(feature / 2) {
        Some(kind) => kind.2(&if feature.is_multiple_of(2) { *board } else { board.passed() }).into(),
        None => OF_BOTH[feature - 2 * OF_EACH.len()].2(board),
    }
}
