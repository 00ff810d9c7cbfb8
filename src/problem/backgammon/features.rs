//! The features of a position in backgammon: what a player counts.

use std::sync::LazyLock;

use super::DICE;
use super::position::{BAR, OFF, POINTS, Position, Side, mirrored};
use crate::problem::Feature;
use crate::problem::bits::bits;
use crate::problem::game::features_of_both;

/// The bits of the points from `low` to `high`.
const fn span(low: u32, high: u32) -> u32 {
    (2 << high) - (1 << low)
}

fn made(side: &Side) -> u32 {
    side.with_more_than(1) & POINTS
}

fn blots(side: &Side) -> u32 {
    side.with_more_than(0) & !side.with_more_than(1) & POINTS
}

fn made_among(side: &Side, points: u32) -> u32 {
    (made(side) & points).count_ones()
}

/// The sum over the places of `term` of each one's number and checkers.
#[inline(always)]
fn total(side: &Side, term: impl Fn(u16, u16) -> u16) -> u32 {
    (0..32).zip(side.iter()).map(|(point, &count)| term(point, count.into())).sum::<u16>().into()
}

fn checkers_on(side: &Side, low: usize, high: usize) -> u32 {
    side[low..=high].iter().sum::<u8>().into()
}

pub(super) fn pips(side: &Side) -> u32 {
    total(side, |point, count| point * count)
}

/// A side's points that the other's last checker has yet to pass.
fn facing(other: &Side) -> u32 {
    POINTS & !((2 << (BAR as u32 - other.rear())) - 1)
}

fn longest_run(mut points: u32) -> u32 {
    let mut length = 0;
    while points != 0 {
        (points, length) = (points & points >> 1, length + 1);
    }
    length
}

/// How many of the 36 rolls give these dice.
fn ways([high, low]: [u8; 2]) -> u32 {
    if high == low { 1 } else { 2 }
}

/// By which of the 12 points ahead of a checker are blocked: the rolls that do not take it past them all.
static STOPPED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let stopped = |blocks: u32| {
        let is_open = |distance: u8| blocks << 1 >> distance & 1 == 0;
        let escapes = |[a, b]: [u8; 2]| (is_open(a) || is_open(b)) && is_open(a + b) && blocks >> (a + b) == 0;
        DICE.into_iter().filter(|&dice| !escapes(dice)).map(ways).sum::<u32>() as u8
    };
    (0..1 << 12).map(stopped).collect()
});

/// The rolls that would leave an enemy checker on this side's `point` still behind its blocks.
fn holds(side: &Side, point: u32) -> u32 {
    STOPPED[(made(side) >> (point + 1) & span(0, 8)) as usize].into()
}

/// The sum over the 36 rolls of `worth` of the blots that each can hit, as this side's points.
fn over_shots(side: &Side, other: &Side, worth: impl Fn(u32) -> u32) -> u32 {
    let targets = mirrored(blots(other)) & ((1 << side.rear()) - 1);
    if targets == 0 {
        return 0;
    }
    let (open, shooters) = (POINTS & !mirrored(made(other)), side.with_more_than(0) & POINTS);
    let go = |from: u32, die: u8| from >> die & open;
    let reach = |[a, b]: [u8; 2]| {
        let (entries, waiting) = ([a, b].map(|die| go(1 << BAR, die)), side[BAR]);
        let then = |entry: u32, die| if entry == 0 { 0 } else { go(shooters | entry, die) };
        match waiting {
            _ if waiting > 0 && entries == [0; 2] => 0,
            _ if a == b => {
                let entered = if waiting > 0 { entries[0] } else { 0 };
                (waiting..4).fold(entered, |reached, _| reached | go(shooters | reached, a))
            }
            0 => go(shooters | go(shooters, a), b) | go(shooters | go(shooters, b), a),
            1 => entries[0] | entries[1] | then(entries[0], b) | then(entries[1], a),
            _ => entries[0] | entries[1],
        }
    };
    DICE.into_iter()
        .map(|dice| (ways(dice), reach(dice) & targets))
        .filter(|shot| shot.1 != 0)
        .map(|(ways, hit)| ways * worth(hit))
        .sum()
}

fn gaps(side: &Side) -> u32 {
    (!side.with_more_than(0) & span(4, 6) & ((1 << side.rear()) - 1)).count_ones()
}

/// A name, a description, and how to measure it from a side and its opponent.
type Kind = (&'static str, &'static str, fn(&Side, &Side) -> u32);

const KINDS: &[Kind] = &[
    ("pips", "pip count", |side, _| pips(side)),
    ("off", "checkers borne off", |side, _| side[OFF].into()),
    ("bar", "checkers on the bar", |side, _| side[BAR].into()),
    ("back", "checkers on the bar or in the enemy's home board", |side, _| checkers_on(side, 19, BAR)),
    ("back_points", "occupied points from 18 to 24", |side, _| (side.with_more_than(0) & span(18, 24)).count_ones()),
    ("rear", "highest occupied point, with 25 for the bar", |side, _| side.rear()),
    ("blots", "blots that an enemy checker has yet to pass", |side, other| (blots(side) & facing(other)).count_ones()),
    ("home_blots", "blots in the home board", |side, _| (blots(side) & span(1, 6)).count_ones()),
    ("slots", "blots on points 3 to 7", |side, _| (blots(side) & span(3, 7)).count_ones()),
    ("home_points", "points made in the home board", |side, _| made_among(side, span(1, 6))),
    ("deep_points", "points made of 1 and 2", |side, _| made_among(side, span(1, 2))),
    ("four_point", "1 if the 4-point is made", |side, _| made_among(side, 1 << 4)),
    ("five_point", "1 if the 5-point is made", |side, _| made_among(side, 1 << 5)),
    ("six_point", "1 if the 6-point is made", |side, _| made_among(side, 1 << 6)),
    ("bar_point", "1 if the 7-point is made", |side, _| made_among(side, 1 << 7)),
    ("outer_points", "points made from 8 to 11", |side, _| made_among(side, span(8, 11))),
    ("far_points", "points made from 12 to 17, such as the midpoint", |side, _| made_among(side, span(12, 17))),
    ("prime", "longest row of made points in front of an enemy checker", |side, other| {
        longest_run(made(side) & facing(other) & span(1, 12))
    }),
    (
        "blockade",
        "blocks against the enemy's last checker, as the rolls of 36 that do not clear them",
        |side, other| holds(side, BAR as u32 - other.rear()),
    ),
    (
        "trap",
        "blocks against all enemy checkers in the home board or on the bar, as those rolls summed",
        |side, other| (0..=6).map(|point| u32::from(other[BAR - point as usize]) * holds(side, point)).sum(),
    ),
    (
        "wall",
        "blocks against a checker that is hit later, as those rolls summed from the bar and points 1 and 2",
        |side, _| (0..=2).map(|point| holds(side, point)).sum(),
    ),
    ("anchor", "most advanced anchor, by the enemy's point from 1 to 7, or 0", |side, _| {
        (mirrored(made(side)) & span(1, 7) | 1).ilog2()
    }),
    ("anchors", "points made from 18 to 24", |side, _| made_among(side, span(18, 24))),
    ("shots", "rolls of 36 that hit", |side, other| over_shots(side, other, |_| 1)),
    ("costly_shots", "rolls of 36 that hit above the 3-point, where a hit gains ground", |side, other| {
        over_shots(side, other, |hit| (hit > span(1, 3)).into())
    }),
    ("double_shots", "rolls of 36 that can hit either of two blots, or both", |side, other| {
        over_shots(side, other, |hit| (hit.count_ones() > 1).into())
    }),
    ("shot_pips", "pips that hits would cost the enemy, summed over the 36 rolls", |side, other| {
        over_shots(side, other, u32::ilog2)
    }),
    ("builders", "points from 5 to 11 with a checker to spare", |side, _| {
        ((blots(side) | side.with_more_than(2)) & span(5, 11)).count_ones()
    }),
    ("zone", "checkers on points 3 to 11, where they can attack", |side, _| checkers_on(side, 3, 11)),
    ("outfield", "occupied points from 9 to 17", |side, _| (side.with_more_than(0) & span(9, 17)).count_ones()),
    ("dead", "checkers on points 1 and 2, and spares on 3", |side, _| {
        checkers_on(side, 1, 2) + u32::from(side[3].saturating_sub(2))
    }),
    ("stacks", "checkers above the third on a point, squared and summed", |side, _| {
        total(side, |point, count| if (1..25).contains(&point) { count.saturating_sub(3).pow(2) } else { 0 })
    }),
    ("spare_pips", "pips that can be played to the 4-point, keeping points 5 to 8 and the back checkers", |side, _| {
        total(side, |point, count| match point {
            5..=8 => count.saturating_sub(2) * (point - 4),
            9..=18 => count * (point - 4),
            _ => 0,
        })
    }),
    ("isolation", "pips from a lone last checker to the next, or 0", |side, _| {
        let rear = side.rear();
        if side[rear as usize] > 1 { 0 } else { rear - (side.with_more_than(0) & ((1 << rear) - 1) | 1).ilog2() }
    }),
    ("to_clear", "made points from 4 to 18 that must still pass an enemy checker", |side, other| {
        made_among(side, facing(other) & span(4, 18))
    }),
    ("odd_rear", "1 if the two highest occupied points hold an odd number of checkers", |side, _| {
        let held = side.with_more_than(0) & !1;
        bits(held.into())
            .skip(held.count_ones().saturating_sub(2) as usize)
            .map(|point| u32::from(side[point as usize]))
            .sum::<u32>()
            % 2
    }),
    ("outside", "checkers that are not yet home", |side, _| checkers_on(side, 7, BAR)),
    ("home_pips", "pips that would bring every checker home", |side, _| {
        total(side, |point, count| point.saturating_sub(6) * count)
    }),
    ("crossovers", "moves from one quarter of the board to the next that would bring them home", |side, _| {
        total(side, |point, count| point.saturating_sub(1) / 6 * count)
    }),
    ("gaps", "empty points from 4 to 6 below the last checker", |side, _| gaps(side)),
    (
        "wastage",
        "pips that bearing off will waste: 2 for each extra checker on point 1, and 1 on points 2 and 3",
        |side, _| (2 * side[1].saturating_sub(1) + side[2].saturating_sub(1) + side[3].saturating_sub(3)).into(),
    ),
];

pub(super) fn list() -> Vec<Feature> {
    let mut features = features_of_both(KINDS.iter().map(|kind| (kind.0, kind.1)));
    features.push(Feature::whole(
        "contact",
        "the pips by which the last checkers have yet to pass each other; 0 in a race",
    ));
    features
}

pub(super) fn measure(feature: usize, position: &Position) -> u32 {
    let Position { own, foe } = position;
    match KINDS.get(feature / 2) {
        Some(kind) if feature.is_multiple_of(2) => kind.2(own, foe),
        Some(kind) => kind.2(foe, own),
        None => position.contact(),
    }
}

pub(super) const SUMMARIES: usize = 7;

/// Contact, and for each side its last checker, its blockade and its blots within a direct shot. All are below 26.
#[inline(always)]
pub(super) fn summaries(position: &Position) -> [u32; SUMMARIES] {
    let Position { own, foe } = position;
    let exposed = |side: &Side, other: &Side| {
        let shooters = mirrored(other.with_more_than(0)) | u32::from(other[BAR] > 0);
        let near = shooters << 1 | shooters << 2 | shooters << 3;
        (blots(side) & (near | near << 3)).count_ones()
    };
    let [own_rear, foe_rear] = [own.rear(), foe.rear()];
    let blockade = |side, others_rear| holds(side, BAR as u32 - others_rear) / 3;
    [
        position.contact().min(8),
        own_rear,
        foe_rear,
        blockade(own, foe_rear),
        blockade(foe, own_rear),
        exposed(own, foe),
        exposed(foe, own),
    ]
}
