//! Go: the reading of generated races, against a search of every move.

use std::collections::{BTreeSet, HashMap};

use heurlab::problem::go::{Aim, Board, Go, Point, random_race};
use heurlab::search::reading::{Fate, Reader, USUAL_LIMIT};

use crate::common::*;

/// The most points in a fight that is searched in full.
const LARGEST_FIGHT: usize = 9;

/// The points where the race is fought, if it is walled in by strings with liberties to spare.
fn fight(board: &Board, stones: [Point; 2]) -> Option<Vec<Point>> {
    let at = |[x, y]: [usize; 2]| board.vertex(&format!("{}{}", "ABCDEFGHJKLMN".get(x..=x)?, y + 1)).ok();
    let beside = |[x, y]: [usize; 2]| [[x + 1, y], [x.wrapping_sub(1), y], [x, y + 1], [x, y.wrapping_sub(1)]];
    let flood = |mut waiting: Vec<[usize; 2]>, admits: &dyn Fn(Point) -> bool| {
        let mut found = BTreeSet::from_iter(waiting.clone());
        while let Some(place) = waiting.pop() {
            let next = beside(place).into_iter().filter(|&[x, y]| x.max(y) < 13 && at([x, y]).is_some_and(admits));
            waiting.extend(next.filter(|&next| found.insert(next)));
        }
        found
    };
    let place = |stone| (0..169).map(|number| [number % 13, number / 13]).find(|&place| at(place) == Some(stone));
    let [own, other] =
        stones.map(|stone| flood(Vec::from_iter(place(stone)), &|point| board.stone(point) == board.stone(stone)));
    let strings = &own | &other;
    let zone = &flood(Vec::from_iter(strings.clone()), &|point| board.liberties(point) < 15) - &strings;
    (zone.len() <= LARGEST_FIGHT).then(|| zone.into_iter().filter_map(at).collect())
}

/// Whether the owner of `own` captures `prey` first. Going round in a circle catches nothing.
fn catches(
    board: &Board,
    [own, prey]: [Point; 2],
    is_hunters_turn: bool,
    zone: &[Point],
    known: &mut HashMap<Board, bool>,
) -> bool {
    if board.stone(own).is_none() || board.stone(prey).is_none() {
        return board.stone(prey).is_none();
    }
    if let Some(&known) = known.get(board) {
        return known;
    }
    known.insert(*board, false);
    let moves = zone.iter().map(|&point| Some(point)).filter(|&point| point != board.ko());
    let mut next = moves.chain((!is_hunters_turn).then_some(None)).filter_map(|point| board.after(point));
    let wins = next.any(|next| catches(&next, [own, prey], !is_hunters_turn, zone, known) == is_hunters_turn);
    known.insert(*board, wins == is_hunters_turn);
    wins == is_hunters_turn
}

#[test]
fn walled_in_races_agree_with_a_search_of_every_move() {
    let (go, stream) = (Go::default(), &mut stream(1));
    let races = std::iter::repeat_with(|| random_race(stream));
    let races = races.filter_map(|(board, stones)| Some((board, stones, fight(&board, stones)?)));
    let (impartial, mut disagreements) = (formula(&go, "0"), Vec::new());
    for (board, [own, other], zone) in races.take(300) {
        let expected = match [([own, other], true), ([other, own], false)]
            .map(|(stones, is_hunters_turn)| catches(&board, stones, is_hunters_turn, &zone, &mut HashMap::new()))
        {
            [true, _] => Fate::Win,
            [_, true] => Fate::Loss,
            _ => Fate::Seki,
        };
        let fate = Reader::new(&go, &impartial, USUAL_LIMIT).read(&board, Aim::Race([own, other])).unwrap().fate;
        if fate != expected && fate != Fate::Ko {
            disagreements.push(format!("{board} {own},{other}: {fate:?}, not {expected:?}"));
        }
    }
    assert!(disagreements.is_empty(), "{disagreements:#?}");
}
