//! Iterative improvement of a path on a map: it becomes a shorter and smoother route, at any angle.

mod descend;
mod splice;
mod tune;

use serde::{Deserialize, Serialize};

use super::SearchSettings;
use crate::Result;
use crate::optimise::{Anneal, HillClimb};
use crate::problem::grid::{Cell, Grid};

/// A column and a row. A cell's middle is half a unit on from its own.
pub type Vertex = [f64; 2];

/// A gain in length that is not worth another vertex, or another round.
const SLIGHT: f64 = 0.005;
const MOST_ROUNDS: usize = 50;
/// The steps of an optimiser on each stretch of a route.
const USUAL_STEPS: u64 = 200;

/// A way to refine a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Refiner {
    /// Moves each vertex down the gradient of the length, and steps back on a collision.
    Gradient,
    /// Moves vertices at random, and keeps what is shorter.
    HillClimb,
    /// The same, but may go through worse routes on the way.
    Anneal,
    /// Searches sections of the route again, and splices in those that come out shorter.
    Splice,
}

/// Straight lines from a start to a goal that touch no obstacle.
struct Route<'g> {
    grid: &'g Grid,
    start: Cell,
    vertices: Vec<Vertex>,
}

/// The length of the lines through `vertices`.
pub fn length(vertices: &[Vertex]) -> f64 {
    vertices.windows(2).fold(0.0, |total, leg| total + distance(leg[0], leg[1]))
}

fn distance(a: Vertex, b: Vertex) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// The direction from one vertex to another, of length 1, or 0 if they are the same.
fn heading(from: Vertex, to: Vertex) -> Vertex {
    [0, 1].map(|axis| (to[axis] - from[axis]) / distance(from, to).max(f64::MIN_POSITIVE))
}

fn moved(from: Vertex, step: f64, way: Vertex) -> Vertex {
    [0, 1].map(|axis| from[axis] + step * way[axis])
}

/// The refined form of a `path` of at least one cell, each a move from the last.
pub(super) fn refine(grid: &Grid, path: &[Cell], refiner: Refiner, settings: &SearchSettings) -> Result<Vec<Vertex>> {
    let (mut route, steps) = (Route::along(grid, path), settings.refine_steps.unwrap_or(USUAL_STEPS));
    match refiner {
        Refiner::Gradient => route.descend(),
        Refiner::HillClimb => route.tune(&HillClimb { step: tune::STEP, starts: 1, rounds: 1 }, steps)?,
        Refiner::Anneal => route.tune(&Anneal { step: tune::STEP, starts: Some(1) }, steps)?,
        Refiner::Splice => route.splice()?,
    }
    Ok(route.vertices)
}

impl<'g> Route<'g> {
    fn along(grid: &'g Grid, path: &[Cell]) -> Self {
        let mut vertices: Vec<Vertex> = Vec::new();
        for next in path.iter().map(|cell| cell.centre()) {
            if matches!(vertices[..], [.., a, b] if distance(heading(a, b), heading(b, next)) < 1e-9) {
                vertices.pop();
            }
            vertices.push(next);
        }
        let mut route = Self { grid, start: path[0], vertices };
        route.straighten();
        route
    }

    fn is_clear(&self, from: Vertex, to: Vertex) -> bool {
        self.grid.obstacles(self.start, from, to, 1) == 0
    }

    /// Drops each vertex whose neighbours can see each other.
    fn straighten(&mut self) {
        let mut kept = Vec::with_capacity(self.vertices.len());
        for &next in &self.vertices {
            while matches!(kept[..], [.., before, _] if self.is_clear(before, next)) {
                kept.pop();
            }
            kept.push(next);
        }
        self.vertices = kept;
    }

    /// Puts two vertices in place of each that has room to be cut off, so that the route can follow a bend.
    fn cut_corners(&mut self) {
        for place in (1..self.vertices.len().saturating_sub(1)).rev() {
            let [before, corner, after] = [place - 1, place, place + 1].map(|place| self.vertices[place]);
            let longest = distance(corner, before).min(distance(corner, after));
            let cuts = (1..).map(|halvings| {
                [before, after].map(|end| moved(corner, longest * 0.5f64.powi(halvings), heading(corner, end)))
            });
            let mut cuts = cuts.take_while(|&[a, b]| length(&[a, corner, b]) > distance(a, b) + SLIGHT);
            // A part of a clear line may be a rounding error nearer to an obstacle than the whole.
            if let Some(cut) =
                cuts.find(|&[a, b]| self.is_clear(a, b) && self.is_clear(before, a) && self.is_clear(b, after))
            {
                self.vertices.splice(place..=place, cut);
            }
        }
    }

    /// Tidies the route after a round of work that began at the length `before`. Says whether another is worth it.
    fn end_round(&mut self, before: f64) -> bool {
        self.straighten();
        self.cut_corners();
        length(&self.vertices) < before - SLIGHT
    }
}
