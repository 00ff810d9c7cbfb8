//! The page of an explanation: its words, both boards, and a chart of the contributions.

use maud::{Markup, PreEscaped, html};

use super::chart::{Axis, Chart, Layer, Look, Spacing};
use super::{draw, page, rounded};
use crate::Result;
use crate::explain::Explanation;
use crate::problem::{Cell, Diagram, Ground};

/// The smaller contributions share one bar.
const MOST_BARS: usize = 11;
/// A cell's side, in the board's own units.
const CELL: i32 = 30;

/// A whole page that needs nothing else.
pub fn explanation_page(explanation: &Explanation) -> Result<String> {
    let Explanation { state, situation, made, instead, verdict, network, .. } = explanation;
    let chart = draw::svg(&contributions(explanation))?;
    let body = html! {
        p.caption { "From " code { @if state.is_empty() { "the start" } @else { (state) } } ". " (situation.join(" ")) }
        p.verdict { (verdict) }
        @if let Some(network) = network { p.note[!network.agrees] { (network.text) } }
        div.charts {
            div {
                @for (heading, reasons) in explanation.advantages() {
                    h3 { (heading) }
                    ul { @for reason in reasons { li { (reason) } } }
                }
            }
            figure role="img" aria-label="Contributions" { (PreEscaped(chart)) }
            @for candidate in [made, instead] {
                div {
                    h3 { "After " (candidate.name) ", valued " (rounded(candidate.value)) }
                    (board(&candidate.diagram))
                }
            }
        }
    };
    Ok(page::whole(&format!("Why {}, and not {}?", made.name, instead.name), body))
}

fn contributions(explanation: &Explanation) -> Chart {
    let mut bars: Vec<_> =
        explanation.contributions.iter().map(|part| (part.concept.replace('_', " "), part.contribution)).collect();
    bars.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    if bars.len() > MOST_BARS + 1 {
        let rest = bars.split_off(MOST_BARS);
        bars.push((format!("{} others", rest.len()), rest.iter().map(|bar| bar.1).sum()));
    }
    bars.reverse();
    let layer = |side: usize, name: &str| {
        let own = bars.iter().zip(0..).filter(|(bar, _)| (bar.1 < 0.0) == (side == 1));
        Layer {
            bars: own.map(|(bar, row)| (bar.1, f64::from(row))).collect(),
            ..Layer::new(format!("For {name}"), Look::numbered(side))
        }
    };
    let layers = vec![layer(0, &explanation.made.name), layer(1, &explanation.instead.name)];
    let total = bars.iter().map(|bar| bar.1).sum();
    let names = Axis { spacing: Spacing::Named(bars.into_iter().map(|bar| bar.0).collect()), ..Axis::linear("") };
    let sizes = Axis { reach: vec![0.0], ..Axis::linear("Contribution to the difference") };
    Chart::new("contributions".into(), format!("They add up to {}", rounded(total)), [sizes, names], layers)
}

fn board(Diagram { rows, caption }: &Diagram) -> Markup {
    let cells = || {
        (0..)
            .zip(rows)
            .flat_map(|(row, cells)| (0..).zip(cells).map(move |(column, cell)| (column * CELL, row * CELL, cell)))
    };
    let (width, height) = (rows.iter().map(Vec::len).max().unwrap_or(0) as i32 * CELL, rows.len() as i32 * CELL);
    html! {
        @if !rows.is_empty() {
            svg.diagram role="img" aria-label="Board" viewBox={ "0 0 " (width) " " (height) } width=(width * 4 / 3) {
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
