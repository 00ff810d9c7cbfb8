//! The cheapest way of giving each box a target of its own.

use smallvec::{SmallVec, smallvec};

use super::level::{Level, NEVER};

/// What a box counts for if it can never get to the target that it is given.
pub(super) const HOPELESS: i32 = 10_000;

pub(super) fn pushes(level: &Level, cell: u16, target: usize) -> i32 {
    match level.pushes_from(cell.into())[target] {
        NEVER => HOPELESS,
        pushes => pushes.into(),
    }
}

/// For each target, the cell of its box. Each box in turn is added by a shortest augmenting path.
pub(super) fn assign(level: &Level, boxes: &[u16]) -> SmallVec<[u16; 16]> {
    const FREE: u16 = 0;
    #[derive(Clone, Copy)]
    struct Target {
        price: i32,
        distance: i32,
        /// The target whose box would move here, or `None` for the new box.
        from: Option<u16>,
        is_settled: bool,
    }
    let mut owners: SmallVec<[u16; 16]> = smallvec![FREE; boxes.len()];
    let mut targets: SmallVec<[Target; 16]> =
        smallvec![Target { price: 0, distance: 0, from: None, is_settled: false }; boxes.len()];
    let targets = &mut targets[..];
    for &new in boxes {
        targets.iter_mut().for_each(|target| (target.distance, target.is_settled) = (i32::MAX, false));
        let (mut cell, mut from, mut offset) = (new, None, 0);
        let (mut end, length) = loop {
            let mut nearest = (0, i32::MAX);
            for (place, target) in targets.iter_mut().enumerate().filter(|(_, target)| !target.is_settled) {
                let through = offset + pushes(level, cell, place) + target.price;
                if through < target.distance {
                    (target.distance, target.from) = (through, from);
                }
                nearest = if target.distance < nearest.1 { (place, target.distance) } else { nearest };
            }
            let (place, distance) = nearest;
            if owners[place] == FREE {
                break nearest;
            }
            targets[place].is_settled = true;
            (cell, from) = (owners[place], Some(place as u16));
            offset = distance - pushes(level, cell, place) - targets[place].price;
        };
        targets
            .iter_mut()
            .filter(|target| target.is_settled)
            .for_each(|target| target.price += length - target.distance);
        while let Some(from) = targets[end].from.map(usize::from) {
            (owners[end], end) = (owners[from], from);
        }
        owners[end] = new;
    }
    owners
}

/// The pushes of the cheapest assignment.
pub(super) fn least_pushes(level: &Level, boxes: &[u16]) -> i32 {
    assign(level, boxes).iter().enumerate().map(|(target, &cell)| pushes(level, cell, target)).sum()
}
