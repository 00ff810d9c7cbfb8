//! Draws a board.

use maud::{Markup, html};

use crate::problem::{Cell, Diagram, Ground};

/// A cell's side, in the board's own units.
const CELL: i32 = 30;

pub(super) fn board(Diagram { rows, caption }: &Diagram) -> Markup {
    let cells = || {
        (0..)
            .zip(rows)
            .flat_map(|(row, cells)| (0..).zip(cells).map(move |(column, cell)| (column * CELL, row * CELL, cell)))
    };
    let (width, height) = (rows.iter().map(Vec::len).max().unwrap_or(0) as i32 * CELL, rows.len() as i32 * CELL);
    html! {
        @if !rows.is_empty() {
            svg.diagram role="img" aria-label="Board" viewBox={ "0 0 " (width) " " (height) } width=((width * 4 / 3).min(560)) {
                @for (x, y, cell) in cells() { (ground(x, y, cell)) }
                @for (x, y, Cell { piece, text, .. }) in cells() {
                    @let (x, y) = (x + CELL / 2, y + CELL / 2);
                    @if piece.is_some() { circle.dark[*piece == Some(0)] cx=(x) cy=(y) r=(CELL / 2 - 2) {} }
                    @if !text.is_empty() { text.dark[*piece == Some(0)] x=(x) y=(y) { (text) } }
                }
            }
        }
        pre.caption { (caption) }
    }
}

fn ground(x: i32, y: i32, cell: &Cell) -> Markup {
    html! {
        @match cell.ground {
            Ground::Margin => {}
            Ground::Crossing => {
                rect.wood x=(x) y=(y) width=(CELL) height=(CELL) {}
                path d=(format!("M{x},{}h{CELL}M{},{y}v{CELL}", y + CELL / 2, x + CELL / 2)) {}
            }
            Ground::Square | Ground::Unused => rect.unused[cell.ground == Ground::Unused] x=(x) y=(y) width=(CELL) height=(CELL) {},
            Ground::Point(reach) => {
                @let base = if reach > 0 { y } else { y + CELL };
                // The bar takes a column, and the shades go on in turn across it.
                @let is_odd = (x / CELL + i32::from(x > 6 * CELL) + i32::from(reach > 0)) % 2 == 1;
                polygon.unused[is_odd] points=(format!("{x},{base} {},{base} {},{}", x + CELL, x + CELL / 2, base + CELL * i32::from(reach))) {}
            }
        }
    }
}
