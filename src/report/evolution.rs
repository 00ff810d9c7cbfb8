//! What `evolve` did: fitness and size by generation and layer, and the trees of its formulas.

use indexmap::IndexMap;
use maud::{Markup, html};

use super::chart::{Axis, Chart, Layer, Look};
use super::{Results, Section};
use crate::evaluator::Expression;

/// The room for a level of a tree, and for a character of a label.
const LEVEL: usize = 44;
const CHARACTER: usize = 7;

pub(super) fn generations(results: &Results) -> Section {
    let mut charts = Vec::new();
    for (number, (series, _)) in results.drawn_series().enumerate() {
        let Some(generations) = series.traces.first().map(|trace| &trace.generations).filter(|all| !all.is_empty())
        else {
            continue;
        };
        for (place, (name, title)) in
            [("fitness", "The champion's merit"), ("size", "The champion's nodes")].into_iter().enumerate()
        {
            let mut lines = IndexMap::<&str, Vec<_>>::new();
            for (generation, (layer, figures)) in (1..).zip(generations) {
                lines.entry(layer).or_default().push((f64::from(generation), figures[place]));
            }
            let layers = lines
                .into_iter()
                .enumerate()
                .map(|(look, (layer, line))| Layer { line, ..Layer::new(layer, Look::numbered(look)) });
            let axes = [Axis::linear("Generation"), Axis::linear(name)];
            charts.push(Chart::new(
                format!("{name}-{}", number + 1),
                format!("{title}: {}", series.info.label()),
                axes,
                layers.collect(),
            ));
        }
    }
    let caption = "The first seed, layer by layer. Each layer has a task of its own, and each generation meets fresh starts. A lone dot is a layer for which the pool was enough.";
    Section { heading: "Evolution".into(), caption: caption.into(), charts }
}

/// Each named formula as text and as a tree.
pub(super) fn trees(heading: &str, formulas: &[(String, String)]) -> Markup {
    html! {
        @if !formulas.is_empty() { h2 { (heading) } }
        @for (name, text) in formulas {
            p { code { b { (name) } " = " (text) } }
            @if let Some(tree) = Expression::parse(text).filter(|tree| tree.size() > 1) {
                @let (width, height) = (width(&tree), tree.depth() * LEVEL);
                div.scroll { svg.tree role="img" aria-label=(name) width=(width) height=(height) { (branches(&tree, 0, 0)) } }
            }
        }
    }
}

fn width(tree: &Expression) -> usize {
    tree.branches.iter().map(width).sum::<usize>().max((tree.head.to_string().chars().count() + 2) * CHARACTER)
}

fn branches(tree: &Expression, left: usize, top: usize) -> Markup {
    let middle = left + width(tree) / 2;
    let first = middle - tree.branches.iter().map(width).sum::<usize>() / 2;
    let lefts = tree.branches.iter().scan(first, |next, branch| Some(std::mem::replace(next, *next + width(branch))));
    html! {
        text.name[tree.branches.is_empty()] x=(middle) y=(top + 16) { (tree.head) }
        @for (branch, left) in tree.branches.iter().zip(lefts) {
            line x1=(middle) y1=(top + 21) x2=(left + width(branch) / 2) y2=(top + LEVEL + 3) {}
            (branches(branch, left, top + LEVEL))
        }
    }
}
