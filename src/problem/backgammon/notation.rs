//! GNU Backgammon's position IDs and way of writing plays, and the board's picture.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;

use super::position::{BAR, CHECKERS, OFF, Play, Position, Side};
use crate::error::excerpt;
use crate::problem::{Cell, Diagram, Ground};

pub(super) const ID_LENGTH: usize = 14;
const ID_BYTES: usize = 10;
const NO_MOVE: &str = "pass";

pub(super) fn show_id(position: &Position) -> String {
    let counts = position.own[1..=BAR].iter().chain(&position.foe[1..=BAR]);
    let packed = counts.rev().fold(0u128, |later, &count| later << (count + 1) | ((1 << count) - 1));
    BASE64.encode(&packed.to_le_bytes()[..ID_BYTES])
}

/// A label such as `Position ID:` may come first, and a match ID may follow after a colon.
pub(super) fn read_id(text: &str) -> Result<Position, String> {
    let text = text.split_once(" ID:").map_or(text, |(_, after_label)| after_label);
    let id = text.split(':').next().unwrap_or(text).trim_matches(|c: char| c.is_whitespace() || "\",;=".contains(c));
    let refuse = |why: &str| format!("`{}` is not a position ID: {why}", excerpt(id));
    let bytes = BASE64.decode(id).ok().filter(|bytes| bytes.len() == ID_BYTES);
    let bytes = bytes.ok_or_else(|| refuse("one is 14 characters of Base64, such as 4HPwATDgc/ABMA"))?;
    let mut packed = bytes.iter().rev().fold(0u128, |later, &byte| later << 8 | u128::from(byte));
    let mut sides = [Side::default(); 2];
    for side in &mut sides {
        for count in &mut side[1..=BAR] {
            *count = packed.trailing_ones() as u8;
            packed >>= *count + 1;
        }
        side[OFF] =
            CHECKERS.checked_sub(side.iter().sum()).ok_or_else(|| refuse("a side has more than 15 checkers"))?;
    }
    let [own, foe] = sides;
    match (1..BAR).find(|&point| foe[point] > 0 && own[BAR - point] > 0) {
        Some(point) => Err(refuse(&format!("both sides have checkers on point {point} of the player on roll"))),
        None if packed != 0 => Err(refuse("it has checkers beyond the last point")),
        None if foe[OFF] == CHECKERS => Err(refuse("the player on roll has no checkers left")),
        None => Ok(Position { own, foe }),
    }
}

fn show_place(place: u8) -> String {
    match usize::from(place) {
        OFF => "off".into(),
        BAR => "bar".into(),
        point => point.to_string(),
    }
}

/// One checker's steps are joined, and a point on its way is named only if it hits there.
pub(super) fn show_play(play: Play) -> String {
    let (mut steps, mut journeys) = (play.steps().to_vec(), Vec::<(String, usize)>::new());
    let hits_on = |point: u8| play.steps().iter().any(|step| step.to == point && step.hits);
    steps.sort_by_key(|step| std::cmp::Reverse((step.from, step.to)));
    while !steps.is_empty() {
        let first = steps.remove(0);
        let (mut text, mut at) = (show_place(first.from), first.to);
        while let Some(next) = steps.iter().position(|step| step.from == at) {
            if hits_on(at) {
                text += &format!("/{at}*");
            }
            at = steps.remove(next).to;
        }
        text += &format!("/{}{}", show_place(at), if hits_on(at) { "*" } else { "" });
        match journeys.iter_mut().find(|journey| journey.0 == text) {
            Some(journey) => journey.1 += 1,
            None => journeys.push((text, 1)),
        }
    }
    let show = |(text, count): (String, usize)| if count > 1 { format!("{text}({count})") } else { text };
    let whole = journeys.into_iter().map(show).collect::<Vec<_>>().join(" ");
    // Only the first checker to land on a blot hits it.
    let is_repeated =
        |star: usize| whole[..star].rfind('/').is_some_and(|slash| whole[..slash].contains(&whole[slash..=star]));
    let whole: String =
        whole.char_indices().filter(|&(place, c)| c != '*' || !is_repeated(place)).map(|(_, c)| c).collect();
    if whole.is_empty() { NO_MOVE.into() } else { whole }
}

/// The places from and to which `text` moves checkers.
fn read_hops(text: &str) -> Option<Vec<[usize; 2]>> {
    let mut hops = Vec::new();
    let text = text.to_lowercase().replace('*', "").replace(" (", "(");
    for word in text.split([' ', '\t', ',']).filter(|word| ![NO_MOVE, "-", ""].contains(word)) {
        let (journey, count) = word.strip_suffix(')').map_or(Some((word, "1")), |word| word.split_once('('))?;
        let place = |name| match name {
            "bar" | "b" => Some(BAR),
            "off" | "o" => Some(OFF),
            point => point.parse().ok().filter(|&point| point <= BAR),
        };
        let places: Vec<usize> = journey.split(['/', '-']).map(place).collect::<Option<_>>()?;
        for _ in 0..count.parse().ok().filter(|count| (1..=4).contains(count) && places.len() > 1)? {
            hops.extend(places.windows(2).map(|pair| [pair[0], pair[1]]));
        }
    }
    Some(hops)
}

/// The steps may be in any order, joined or not, and with or without their stars.
pub(super) fn read_play(position: &Position, text: &str, choices: &[(Play, Position)]) -> Result<usize, String> {
    let mut hops = read_hops(text).ok_or("a move is like `24/18 13/9`, `bar/22*` or `6/off(2)`")?;
    hops.sort_by_key(|hop| std::cmp::Reverse(hop[0]));
    let mut after = position.passed();
    for [from, to] in hops {
        if to >= from {
            return Err("checkers move toward lower points".into());
        } else if after.own[from] == 0 {
            return Err(format!("there is no checker to move from {}", show_place(from as u8)));
        } else if to != OFF && after.foe[BAR - to] > 1 {
            return Err(format!("point {to} is blocked"));
        }
        after.shift(from, to);
    }
    let mut with_hits_on_the_way = (0..choices.len()).filter(|&place| choices[place].1.own == after.own);
    match (
        choices.iter().position(|choice| choice.1 == after),
        with_hits_on_the_way.next(),
        with_hits_on_the_way.next(),
    ) {
        (Some(place), ..) | (None, Some(place), None) => Ok(place),
        (None, Some(_), Some(_)) => Err("it can hit on either of two points, so name the one".into()),
        _ if after.own[BAR] > choices[0].1.own[BAR] => Err("a checker on the bar must enter first".into()),
        _ if after.own[OFF] > position.foe[OFF] && after.own.rear() > 6 => {
            Err("every checker must be home before any is borne off".into())
        }
        _ => Err("it must use the numbers on the dice, and as much of the roll as can be played".into()),
    }
}

/// The board as the side that has just moved sees it.
pub(super) fn diagram(Position { own, foe }: &Position) -> Diagram {
    const TALLEST: u8 = 5;
    let checker = |side: u8, count: u8, height: u8| Cell {
        piece: (count > height).then_some(side),
        text: if count > TALLEST && height == TALLEST - 1 { count.to_string() } else { String::new() },
        ..Cell::default()
    };
    let half = |points: [usize; 12], reach: i8, (side_on_bar, on_bar): (u8, u8)| {
        let row = |height: Option<u8>| {
            let cell = |point: usize| {
                let Some(height) = height else { return Cell::label(point) };
                let (side, count) = if own[point] > 0 { (0, own[point]) } else { (1, foe[BAR - point]) };
                Cell {
                    ground: if height == 0 { Ground::Point(reach) } else { Ground::Margin },
                    ..checker(side, count, height)
                }
            };
            let mut row = points.map(cell).to_vec();
            let bar = height.map_or(Cell::label("bar"), |height| Cell {
                ground: Ground::Unused,
                ..checker(side_on_bar, on_bar, height)
            });
            row.insert(6, bar);
            row
        };
        std::iter::once(None).chain((0..TALLEST).map(Some)).map(row).collect::<Vec<_>>()
    };
    let mut rows = half(std::array::from_fn(|place| 13 + place), TALLEST as i8, (0, own[BAR]));
    rows.push(Vec::new());
    rows.extend(half(std::array::from_fn(|place| 12 - place), -(TALLEST as i8), (1, foe[BAR])).into_iter().rev());
    let [own_pips, foe_pips] = [own, foe].map(super::features::pips);
    let caption =
        format!("You (X, or dark): {own_pips} pips, {} off. Opponent: {foe_pips} pips, {} off.", own[OFF], foe[OFF]);
    Diagram { rows, caption }
}
