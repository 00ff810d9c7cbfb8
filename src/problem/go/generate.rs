//! Random positions to learn from.

use rand::Rng;
use rand::seq::IteratorRandom;

use super::board::{Board, Colour};
use super::eyes::moves_to_fill;
use super::points::{Point, Points};
use crate::random::Stream;

fn any_of(points: Points, stream: &mut Stream) -> Points {
    points.iter().choose(stream).map(Points::of).unwrap_or_default()
}

fn some_of(points: Points, share: f64, stream: &mut Stream) -> Points {
    points.iter().filter(|_| stream.random_bool(share)).collect()
}

/// `seed` with `more` points of `within` joined to it.
fn blob(seed: Points, within: Points, more: u32, stream: &mut Stream) -> Points {
    (0..more).fold(seed, |blob, _| blob | any_of((blob.grown() & within) - blob, stream))
}

/// A close fight among scattered stones, and a stone whose string has this many `liberties`.
pub fn random_fight(liberties: u32, stream: &mut Stream) -> (Board, Point) {
    loop {
        let mut board = Board::empty(stream.random_range(9..=19));
        let (scattered, mut fight) = (stream.random_range(0..2 * board.size()), any_of(board.area(), stream));
        for ply in 0..scattered + stream.random_range(4..40) {
            let stone = any_of(if ply < scattered { board.area() } else { fight.grown() } & board.vacant(), stream);
            fight |= if ply < scattered { Points::NONE } else { stone };
            board = board.after(stone.first()).unwrap_or(board);
        }
        if let Some(stone) = fight.iter().filter(|&stone| board.liberties(stone) == liberties).choose(stream) {
            return (board, stone);
        }
    }
}

/// Two strings side by side, each hemmed in by the other's stones, some with an eye and some with ragged walls.
/// The first is the mover's.
pub fn random_race(stream: &mut Stream) -> (Board, [Point; 2]) {
    std::iter::repeat_with(|| try_race(stream)).flatten().next().expect("the tries never end")
}

fn try_race(stream: &mut Stream) -> Option<(Board, [Point; 2])> {
    let mut board = Board::empty(13);
    let area = board.area();
    let middle = Points::of(Point::at(stream.random_range(1..7), stream.random_range(0..5)));
    let seeds = [middle, any_of((middle.grown() & area) - middle, stream)];
    let (mut strings, mut eyes, keeps_apart) = (seeds, [Points::NONE; 2], stream.random_bool(0.6));
    let mut throw_ins = [Points::NONE; 2];
    for side in 0..2 {
        let forbidden = strings[1 - side].grown() | strings[side];
        if stream.random_bool(0.6) {
            let seed = any_of((strings[side].grown() & area) - forbidden, stream);
            // Stones round one point are apt to be a killing shape.
            let (hub, free) = (seed.grown() & (area - forbidden), area - forbidden);
            let stones =
                blob(seed, if stream.random_bool(0.7) { hub } else { free }, stream.random_range(0..5), stream);
            eyes[side] = blob(stones, free, stream.random_range(0..4), stream);
            throw_ins[side] =
                if stones == eyes[side] || stream.random_bool(0.2) { some_of(eyes[side], 0.2, stream) } else { stones };
            // The corners of the ring are those points with two neighbours on it.
            let ring = (eyes[side].grown() & area) - eyes[side];
            let is_corner = |&point: &Point| (Points::of(point).grown() & ring).count() >= 2;
            strings[side] |= ring
                | (some_of(
                    ((ring.grown() & area) - eyes[side] - ring).iter().filter(is_corner).collect(),
                    0.95,
                    stream,
                ) - strings[1 - side]);
        }
        let theirs = if keeps_apart { strings[1 - side].grown() } else { strings[1 - side] };
        strings[side] = blob(strings[side], area - theirs - eyes[0] - eyes[1], stream.random_range(2..9), stream);
    }
    let inner = strings[0] | strings[1] | eyes[0] | eyes[1];
    let borders = strings.map(|string| (string.grown() & area) - inner);
    let shared = some_of(borders[0] & borders[1], [0.3, 1.0, 1.0][stream.random_range(0..3)], stream);
    let outside = [0, 1].map(|side| some_of(borders[side] - borders[1 - side], stream.random_range(0.0..0.5), stream));
    let near = [0, 1].map(|side| some_of((shared | outside[side]).grown() & area, 0.1, stream));
    let (mut taken, mut walls) = (inner | shared | outside[0] | outside[1], [Points::NONE; 2]);
    let mut fronts = [0, 1].map(|side| strings[side] | outside[side] | shared);
    let firmness = [1.0, 1.0, 1.0, 0.85][stream.random_range(0..4)];
    for thickness in 0..2 {
        for side in 0..2 {
            let ring = (fronts[side].grown() & area) - taken;
            walls[side] |=
                if thickness == 0 && firmness < 1.0 { ring - near[side] } else { some_of(ring, firmness, stream) };
            (fronts[side], taken) = (fronts[side] | ring, taken | ring);
        }
    }
    board.stones = [0, 1].map(|side| strings[side] | walls[1 - side] | throw_ins[1 - side]);
    let stones = [seeds[0].first()?, seeds[1].first()?];
    let [black, white] = stones.map(|stone| board.liberties(stone));
    let is_legal = (board.stones[0] | board.stones[1]).iter().all(|stone| board.liberties(stone) > 0)
        && !board.stones[0].meets(board.stones[1]);
    let inside = eyes.map(|eye| moves_to_fill(eye.count().min(7)) - eye.count().min(7));
    let is_close =
        black.min(white) >= 2 && black.max(white) <= 14 && (black + inside[0]).abs_diff(white + inside[1]) <= 4;
    let (turn, stones) =
        if stream.random_bool(0.5) { (Colour::Black, stones) } else { (Colour::White, [stones[1], stones[0]]) };
    (is_legal && is_close).then(|| (board.with_turn(turn), stones))
}
