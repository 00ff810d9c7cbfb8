//! Graphs to colour: DIMACS files, Toronto exam files, and hard random ones.

use rand::seq::index;
use statrs::function::gamma::ln_gamma;

use super::{Model, Rule};
use crate::error::excerpt;
use crate::problem::LineError;
use crate::problem::instances::{below_title, filled_lines, is_title_of_numbers, number, words};
use crate::random::Stream;

const MOST_VERTICES: usize = 1_000_000;
/// The most pairs of exams, over all students.
const MOST_PAIRS: usize = 50_000_000;

fn model(vertices: usize, edges: impl IntoIterator<Item = [usize; 2]>, colours: u32) -> Model {
    let mut rivals = vec![Vec::new(); vertices];
    for [a, b] in edges {
        rivals[a].push(b as u32);
        rivals[b].push(a as u32);
    }
    for rivals in &mut rivals {
        rivals.sort_unstable();
        rivals.dedup();
    }
    Model { rule: Rule::Colouring, ranges: vec![0..colours; vertices], rivals, columns: Vec::new(), tie_breaker: 1 }
}

/// A number from 1 to `most`, less 1.
fn place(word: &str, kind: &str, most: usize) -> Result<usize, String> {
    let place = number(word).and_then(|number| number.checked_sub(1)).filter(|&place| place < most);
    place.ok_or_else(|| format!("{kind} is a number from 1 to {most}, not `{}`", excerpt(word)))
}

pub(super) fn parse_dimacs(text: &str, colours: u32) -> Result<Model, LineError> {
    let (mut header, mut edges, mut last_line) = (None, Vec::new(), 1);
    for (line, row) in filled_lines(text) {
        last_line = line;
        let (fields, fault) =
            (words(row).take(5).collect::<smallvec::SmallVec<[_; 5]>>(), |why| LineError::new(line, why));
        match (&fields[..], header) {
            (["p" | "P", _, vertices, count], None) => {
                let count =
                    number(count).ok_or_else(|| fault(format!("`{}` is not a count of edges", excerpt(count))))?;
                header = Some((place(vertices, "the count of vertices", MOST_VERTICES).map_err(fault)? + 1, count));
            }
            (["e" | "E", a, b] | ["e" | "E", a, b, _], Some((vertices, _))) => {
                let [a, b] = [a, b].map(|word| place(word, "a vertex", vertices).map_err(fault));
                match [a?, b?] {
                    [a, b] if a == b => return Err(fault(format!("vertex {} is joined to itself", a + 1))),
                    edge => edges.push(edge),
                }
            }
            // A vertex's weight does not bear on its colour.
            (["n" | "N", _, _], Some(_)) => {}
            _ if row.trim_start_matches('"').starts_with(['c', 'C']) => {}
            _ if header.is_none() && is_title_of_numbers(row) && !matches!(fields[0], "p" | "P" | "e" | "E") => {}
            (_, None) => return Err(fault(format!("expected `p edge VERTICES EDGES`, not `{}`", excerpt(row)))),
            _ => return Err(fault(format!("expected an edge such as `e 1 2`, not `{}`", excerpt(row)))),
        }
    }
    match header {
        None => Err(LineError::new(last_line, "the file has no line `p edge VERTICES EDGES`")),
        // Some files count each edge in both directions, and list it once.
        Some((_, count)) if edges.len() < count && 2 * edges.len() != count => {
            Err(LineError::new(last_line, format!("the file ends after {} of its {count} edges", edges.len())))
        }
        Some((vertices, _)) => Ok(model(vertices, edges, colours)),
    }
}

/// Each row is one student's exams, of which no two may be at the same time.
pub(super) fn parse_exams(text: &str, colours: u32) -> Result<Model, LineError> {
    let rows: Vec<_> = below_title(filled_lines(text), &[]).collect();
    let is_counted = (1..).zip(&rows).all(|(count, (_, row))| {
        words(row).next().is_some_and(|first| !first.starts_with('0') && number(first) == Some(count))
    });
    // A row's own number stands out by a mark after it, or by the zeros that pad the exams.
    let stands_out = |&(_, row): &(usize, &str)| {
        row.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with([':', '.', ')']) && !row.contains(".0")
            || words(row).any(|word| word.starts_with('0'))
    };
    let is_numbered = is_counted && rows.iter().any(stands_out);
    if is_counted && !is_numbered && rows.len() >= 20 {
        return Err(LineError::new(
            rows[0].0,
            "the first numbers may count the rows or be exams; write `1:` or `0001`",
        ));
    }
    let (mut students, mut pairs) = (Vec::<Vec<usize>>::new(), 0);
    for (line, row) in rows {
        let exams = words(row).skip(is_numbered.into()).map(|word| place(word, "an exam", MOST_VERTICES));
        let exams: Result<Vec<_>, _> = exams.collect();
        let exams = exams.map_err(|why| LineError::new(line, why))?;
        pairs += exams.len() * exams.len() / 2;
        if pairs > MOST_PAIRS {
            return Err(LineError::new(line, format!("the students are limited to {MOST_PAIRS} pairs of exams")));
        }
        students.push(exams);
    }
    let last = students.iter().flatten().max().ok_or_else(|| LineError::new(1, "the file has no student"))?;
    let pairs = students.iter().flat_map(|exams| exams.iter().flat_map(move |&a| exams.iter().map(move |&b| [a, b])));
    Ok(model(last + 1, pairs.filter(|[a, b]| a < b), colours))
}

/// A graph with about as many edges as `colours` can bear, which is where colouring is hardest.
pub(super) fn random(colours: u32, stream: &mut Stream) -> Model {
    let k = f64::from(colours.max(2));
    let size = (40.0 + 600.0 / (k * k)).max(3.0 * k).floor();
    let vertices = size as usize;
    let pairs: Vec<_> = (0..vertices).flat_map(|a| (0..a).map(move |b| [a, b])).collect();
    // Edges are added while even colourings are still to be expected. With few colours they come in large
    // families, so more are needed. The margin leaves about half the graphs with a colouring.
    let mut log_colourings = ln_gamma(size + 1.0) - k * ln_gamma(size / k + 1.0) - ln_gamma(k + 1.0);
    let (mut edges, harmless) = (0.0, size * size * (1.0 - 1.0 / k) / 2.0);
    while log_colourings > 3.0 + 8.0 * size / k.powi(4) {
        log_colourings += ((harmless - edges) / (pairs.len() as f64 - edges)).ln();
        edges += 1.0;
    }
    model(vertices, index::sample(stream, pairs.len(), edges as usize).into_iter().map(|place| pairs[place]), colours)
}
