//! Facts that name no cell and no direction, so that they mean the same in every level.

use std::sync::LazyLock;

use super::level::{Level, NEVER};
use super::matching::{assign, pushes};
use super::position::{BOX, CLOSED, Position, WALL};

/// The ways of filling eight neighbours with floor, boxes and walls, if turning and mirroring make no difference.
const SURROUNDINGS: usize = 954;
/// Distances are told apart below this.
const FAR: usize = 24;

/// The kinds of fact, each with the range of every part of it. Stored networks depend on this layout.
const KINDS: [[usize; 3]; 8] = [
    [3, SURROUNDINGS, 1],
    [2, FAR, 1],
    [2, 3, FAR + 3],
    [8, FAR + 1, 1],
    [5, 5, 2],
    [3, 4, 4],
    [5, FAR + 1, 1],
    [5, 9, 1],
];
/// A box off a target, a box on one or an empty target; and its surroundings.
const AROUND: usize = 0;
/// Whether a box is on a target, and the pushes to the one that it is given.
const PUSHES: usize = 1;
/// For each push that the walls allow: whether its box is on a target, what it gains, and the walk to it.
const PUSH: usize = 2;
/// The pushes that a box needs, and the walk to the nearest that helps it.
const ERRAND: usize = 3;
/// The ways into an empty target that the walls leave, those that boxes on targets leave too, and whether the player can get there.
const ENTRANCES: usize = 4;
/// For two boxes near each other: how many are on targets, and how far apart they are each way.
const PAIR: usize = 5;
/// The boxes off targets, and the walk to the nearest push that helps any.
const NEXT_PUSH: usize = 6;
/// The boxes off targets, and the logarithm of the room that the player has.
const ROOM: usize = 7;

const FIRSTS: [usize; KINDS.len() + 1] = {
    let (mut firsts, mut kind) = ([0; KINDS.len() + 1], 0);
    while kind < KINDS.len() {
        firsts[kind + 1] = firsts[kind] + KINDS[kind][0] * KINDS[kind][1] * KINDS[kind][2];
        kind += 1;
    }
    firsts
};
pub(super) const COUNT: usize = FIRSTS[KINDS.len()];

/// By the contents of a ring of eight cells, as digits in base 3: the number of its surroundings.
static SHAPES: LazyLock<Vec<u16>> = LazyLock::new(|| {
    let (mut shapes, mut count) = (Vec::new(), 0);
    for ring in 0..3usize.pow(8) {
        let digit = |place: usize| ring / 3usize.pow(place as u32 % 8) % 3;
        let image = |turn: usize, sense: usize| {
            (0..8).rev().fold(0, |image, place| 3 * image + digit(2 * turn + sense * place))
        };
        let least = (0..4).flat_map(|turn| [image(turn, 1), image(turn, 7)]).fold(ring, usize::min);
        shapes.push(shapes.get(least).copied().unwrap_or(count));
        count += u16::from(least == ring);
    }
    shapes
});

pub(super) fn each(position: &Position, level: &Level, mut visit: impl FnMut(u32)) {
    let mut tell = |kind: usize, parts: [usize; 3]| {
        let place =
            parts.into_iter().zip(KINDS[kind]).fold(0, |place, (part, range)| place * range + part.min(range - 1));
        visit((FIRSTS[kind] + place) as u32);
    };
    let ((walks, reached), width, shapes) = (position.walks(), level.width, &SHAPES[..]);
    let walks = &walks[..];
    let around = |cell: usize| {
        let (above, below) = (cell - width, cell + width);
        let ring = [above, above + 1, cell + 1, below + 1, below, below - 1, cell - 1, above - 1];
        usize::from(
            shapes[ring.iter().fold(0, |ring, &cell| 3 * ring + usize::from(walks[cell].saturating_sub(CLOSED)))],
        )
    };
    let (mut loose, mut next_push) = (0, FAR);
    for (target, &owner) in assign(level, position.boxes()).iter().enumerate() {
        let (cell, needed) = (usize::from(owner), pushes(level, owner, target));
        let (is_home, mut errand) = (usize::from(level.is_target(cell)), FAR);
        loose += 1 - is_home;
        tell(AROUND, [is_home, around(cell), 0]);
        tell(PUSHES, [is_home, needed as usize, 0]);
        for step in level.steps() {
            let (ahead, behind) = (cell.wrapping_add_signed(step), cell.wrapping_add_signed(-step));
            if level.nearest[ahead] == NEVER || walks[behind] == WALL {
                continue;
            }
            let helps = pushes(level, ahead as u16, target) < needed;
            let walk = match walks[behind] {
                _ if walks[ahead] == BOX => FAR + 2,
                BOX => FAR + 1,
                CLOSED => FAR,
                walk => usize::from(walk).min(FAR - 1),
            };
            errand = if helps { errand.min(walk) } else { errand };
            tell(
                PUSH,
                [is_home, if helps { 2 } else { usize::from(level.nearest[ahead] <= level.nearest[cell]) }, walk],
            );
        }
        tell(ERRAND, [needed as usize, errand, 0]);
        next_push = next_push.min(errand);
    }
    for cell in level.targets.iter().map(|&cell| usize::from(cell)).filter(|&cell| walks[cell] != BOX) {
        let entrances = |is_open: &dyn Fn(usize) -> bool| {
            level
                .steps()
                .into_iter()
                .filter(|&step| is_open(cell.wrapping_add_signed(step)) && is_open(cell.wrapping_add_signed(2 * step)))
                .count()
        };
        let is_clear = |cell: usize| walks[cell] <= CLOSED || walks[cell] == BOX && !level.is_target(cell);
        tell(AROUND, [2, around(cell), 0]);
        tell(
            ENTRANCES,
            [entrances(&|cell| walks[cell] != WALL), entrances(&is_clear), usize::from(walks[cell] < CLOSED)],
        );
    }
    for (place, &first) in position.boxes().iter().enumerate() {
        let width = width as u16;
        for &second in position.boxes()[place + 1..].iter().take_while(|&&second| second / width < first / width + 4) {
            let (rows, columns) =
                (usize::from(second / width - first / width), usize::from((second % width).abs_diff(first % width)));
            if columns < 4 {
                let homes = [first, second].into_iter().filter(|&cell| level.is_target(cell.into())).count();
                tell(PAIR, [homes, rows.min(columns), rows.max(columns)]);
            }
        }
    }
    tell(NEXT_PUSH, [loose, next_push, 0]);
    tell(ROOM, [loose, reached.len().ilog2() as usize, 0]);
}
