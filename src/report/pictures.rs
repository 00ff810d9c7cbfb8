//! Pictures of single searches: the tree with its path marked, and the path played back.

use maud::{Markup, html};

use super::Section;
use super::chart::{Axis, Chart, Layer, Look, Spacing};
use crate::search::Picture;

/// The trees of some searches, drawn to one scale.
pub(super) fn trees(pictures: &[(String, Look, &Picture)]) -> Section {
    let pictures: Vec<_> =
        pictures.iter().filter(|(.., picture)| picture.diagram.is_none() && picture.route.is_empty()).collect();
    let layouts: Vec<_> = pictures.iter().map(|(.., picture)| layout(picture)).collect();
    let reach = |axis: usize| layouts.iter().flatten().map(|place| place[axis].abs()).fold(4.0, f64::max);
    let charts = pictures.iter().zip(&layouts).enumerate().map(|(number, ((label, look, picture), places))| {
        let at = |node: u32| places.get(node as usize).map_or((0.0, 0.0), |&[depth, row]| (depth, row));
        let arcs = (0..).zip(&picture.parents).skip(1).map(|(node, &parent)| vec![at(parent), at(node)]);
        let path: Vec<_> = path(picture).map(at).collect();
        let (length, developed) = (path.len() - 1, picture.developed);
        let x = Axis { reach: vec![reach(0)], ..Axis::linear("Depth") };
        let y = Axis { reach: vec![-reach(1), reach(1)], spacing: Spacing::Hidden, ..Axis::linear("") };
        let layers = vec![
            Layer { strokes: arcs.collect(), ..Layer::new("", Look::REFERENCE) },
            Layer {
                line: path,
                ..Layer::new(
                    format!("the path: P = {length}, D = {developed}, T = {}", places.len()),
                    if look.dash > 0 { Look::numbered(6) } else { *look },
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

/// From the end of the path back to the root.
fn path(picture: &Picture) -> impl Iterator<Item = u32> {
    let up = |&node: &u32| picture.parents.get(node as usize).copied().filter(|&parent| parent < node);
    std::iter::successors(Some(picture.end), up)
}

/// Each node's depth and row. The nodes of one depth are stacked round the path, so the picture is
/// as wide as the tree is bushy.
fn layout(picture: &Picture) -> Vec<[f64; 2]> {
    let mut children = vec![Vec::new(); picture.parents.len()];
    for (node, &parent) in picture.parents.iter().enumerate().skip(1) {
        children[(parent as usize).min(node - 1)].push(node);
    }
    let on_path: Vec<usize> = path(picture).map(|node| node as usize).collect();
    let (mut places, mut level, mut depth) =
        (vec![[0.0; 2]; children.len()], Vec::from_iter(0..children.len().min(1)), 0.0);
    while !level.is_empty() {
        let middle = level.iter().position(|node| on_path.contains(node)).unwrap_or(level.len() / 2);
        level.iter().enumerate().for_each(|(row, &node)| places[node] = [depth, row as f64 - middle as f64]);
        level = level.iter().flat_map(|&node| &children[node]).copied().collect();
        depth += 1.0;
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
                    @if let Some(diagram) = &picture.diagram {
                        div { h3 { (label) ": " (picture.outcome) } (super::diagram::board(diagram)) p.caption { (picture.moves.join(" ")) } }
                    }
                }
                @for (label, _, picture) in pictures.iter().filter(|(.., picture)| picture.diagram.is_none()) {
                    div.player data-states=(serde_json::json!(picture.states)) data-moves=(serde_json::json!(picture.moves)) data-route=(serde_json::json!(picture.route)) data-columns=[picture.columns] data-map=[(!picture.backdrop.is_empty()).then(|| serde_json::json!(picture.backdrop))] {
                        h3 { (label) ": " (picture.outcome) }
                        div.board { (picture.states.first().map_or("", String::as_str)) }
                        @if !picture.route.is_empty() { p.caption { "Blue is the path that was found, and orange the refined route." } }
                        p { button { "Play" } input type="range" min="0" max=(picture.moves.len()) value="0" aria-label="Move"; }
                        output {}
                    }
                }
            }
        }
    }
}
