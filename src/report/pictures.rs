//! Pictures of single searches: the tree with its path marked, and the path played back.

use maud::{Markup, html};

use super::Section;
use super::chart::{Axis, Chart, Layer, Look, Spacing};
use crate::search::Picture;

/// The trees of some searches, drawn to one scale.
pub(super) fn trees(pictures: &[(String, Look, &Picture)]) -> Section {
    let layouts: Vec<_> = pictures.iter().map(|(.., picture)| layout(&picture.parents)).collect();
    let reach = |axis: usize| layouts.iter().flatten().map(|place| place[axis]).reduce(f64::max);
    let charts = pictures.iter().zip(&layouts).enumerate().map(|(number, ((label, look, picture), places))| {
        let at = |node: u32| places.get(node as usize).map_or((0.0, 0.0), |&[depth, row]| (depth, row));
        let arcs = (0..).zip(&picture.parents).skip(1).map(|(node, &parent)| vec![at(parent), at(node)]);
        let up = |&node: &u32| picture.parents.get(node as usize).copied().filter(|&parent| parent < node);
        let path: Vec<_> = std::iter::successors(Some(picture.end), up).map(at).collect();
        let (length, developed) = (path.len() - 1, picture.developed);
        let x = Axis { reach: reach(0), ..Axis::linear("Depth") };
        let y = Axis { reach: reach(1), spacing: Spacing::Hidden, ..Axis::linear("") };
        let layers = vec![
            Layer { strokes: arcs.collect(), ..Layer::new("", Look::REFERENCE) },
            Layer {
                line: path,
                ..Layer::new(
                    format!("the path: P = {length}, D = {developed}, T = {}", places.len()),
                    Look { dash: 0, ..*look },
                )
            },
        ];
        Chart::new(format!("tree-{}", number + 1), label.clone(), [x, y], layers)
    });
    Section {
        heading: "Search trees".into(),
        caption: "The first partial search of one instance, from left to right. An elongated tree has a high penetrance, and a bushy one a low penetrance.".into(),
        charts: charts.collect(),
    }
}

/// Each node's depth and row. Every leaf has a row of its own, and a parent is midway between its leaves.
fn layout(parents: &[u32]) -> Vec<[f64; 2]> {
    let parent_of = |node: usize| (parents[node] as usize).min(node - 1);
    let mut leaves = vec![0.0; parents.len()];
    for node in (0..parents.len()).rev() {
        leaves[node] = f64::max(leaves[node], 1.0);
        if node > 0 {
            leaves[parent_of(node)] += leaves[node];
        }
    }
    let (mut places, mut next_row) = (Vec::<[f64; 2]>::new(), vec![0.0; parents.len()]);
    for node in 0..parents.len() {
        let depth = if node == 0 { 0.0 } else { places[parent_of(node)][0] + 1.0 };
        if node > 0 {
            next_row[node] = next_row[parent_of(node)];
            next_row[parent_of(node)] += leaves[node];
        }
        places.push([depth, next_row[node] + leaves[node] / 2.0]);
    }
    places
}

/// A player for each path. `page.js` brings them to life.
pub(super) fn players(pictures: &[(String, Look, &Picture)]) -> Markup {
    html! {
        @if !pictures.is_empty() {
            h2 { "Paths" }
            div.players {
                @for (label, _, picture) in pictures {
                    div.player data-states=(serde_json::json!(picture.states)) data-moves=(serde_json::json!(picture.moves)) data-columns=[picture.columns] {
                        h3 { (label) ": " (picture.outcome) }
                        div.board { (picture.states.first().map_or("", String::as_str)) }
                        p { button { "Play" } input type="range" min="0" max=(picture.moves.len()) value="0" aria-label="Move"; }
                        output {}
                    }
                }
            }
        }
    }
}
