//! The page of an explanation: its words, both boards, and a chart of the contributions.

use maud::{PreEscaped, html};

use super::chart::{Axis, Chart, Layer, Look, Spacing};
use super::diagram::board;
use super::{draw, page, rounded};
use crate::Result;
use crate::explain::Explanation;

/// The smaller contributions share one bar.
const MOST_BARS: usize = 11;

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
