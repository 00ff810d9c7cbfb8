//! Coordinates that follow a map's walls: each cell's distances from a few cells that lie far apart.

use std::collections::VecDeque;

use super::map::{Cell, Map};

pub(super) const LANDMARKS: usize = 24;

/// By cell: its distance from each landmark of its region.
#[derive(Debug)]
pub(super) struct Landmarks(Vec<[f32; LANDMARKS]>);

impl Landmarks {
    /// Each landmark is the cell that is furthest from those before it. Stored networks depend on this choice.
    pub fn find(map: &Map) -> Self {
        let mut table = vec![[0.0; LANDMARKS]; map.width * map.height];
        let mut nearest = distances(map, map.regions().map(|region| region[0]));
        for landmark in 0..LANDMARKS {
            let furthest = |region: &[Cell]| {
                region.iter().copied().max_by(|&a, &b| nearest[map.index(a)].total_cmp(&nearest[map.index(b)]))
            };
            let found = distances(map, map.regions().filter_map(furthest));
            for ((row, nearest), distance) in table.iter_mut().zip(&mut nearest).zip(found) {
                row[landmark] = distance as f32;
                *nearest = if landmark == 0 { distance } else { nearest.min(distance) };
            }
        }
        Self(table)
    }

    #[inline(always)]
    pub fn of(&self, map: &Map, cell: Cell) -> &[f32; LANDMARKS] {
        &self.0[map.index(cell)]
    }

    /// The greatest difference in the distance from a landmark, which no path between the cells beats.
    #[inline(always)]
    pub fn bound(&self, map: &Map, a: Cell, b: Cell) -> f64 {
        let less_rounding = |(a, b): (&f32, &f32)| (a - b).abs() - (a + b) * f32::EPSILON;
        self.of(map, a).iter().zip(self.of(map, b)).map(less_rounding).fold(0.0, f32::max).into()
    }
}

/// Dijkstra's algorithm. With a queue for each of the two costs, it needs no heap.
fn distances(map: &Map, sources: impl Iterator<Item = Cell>) -> Vec<f64> {
    let mut distances = vec![f64::INFINITY; map.width * map.height];
    let mut queues = [VecDeque::from_iter(sources.map(|cell| (0.0, cell))), VecDeque::new()];
    queues[0].iter().for_each(|&(_, cell)| distances[map.index(cell)] = 0.0);
    loop {
        let [straight, diagonal] = queues.each_ref().map(|queue| queue.front().map_or(f64::INFINITY, |front| front.0));
        let Some((distance, cell)) = queues[usize::from(diagonal < straight)].pop_front() else { return distances };
        if distance == distances[map.index(cell)] {
            map.neighbours(cell, |way, next, cost| {
                if distance + cost < distances[map.index(next)] {
                    distances[map.index(next)] = distance + cost;
                    queues[usize::from(way / 4)].push_back((distance + cost, next));
                }
            });
        }
    }
}
