//! Paths on a Moving AI grid map. Each instance has a goal of its own.

mod landmarks;
mod map;
mod sight;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rand::seq::IndexedRandom;

use landmarks::{LANDMARKS, Landmarks};
pub use map::Cell;
use map::{MOVES, Map};

use super::instances::{
    filled_lines, is_filled, is_scenario, is_title_of_numbers, number, numbered_lines, parse_rows, scenario_fields,
    words,
};
use super::{Feature, Instance, LineError, Observable, Problem, Profile, UntunedFormula};
use crate::error::excerpt;
use crate::random::Stream;
use crate::{Error, Result, files};

const OCTILE: usize = 0;
const EUCLIDEAN: usize = 1;
const MANHATTAN: usize = 2;

/// A map with eight moves from a cell. A diagonal one costs √2, and cannot cut a corner.
#[derive(Debug)]
pub struct Grid {
    map: Map,
    profile: Profile,
    goal: Arc<Cell>,
    /// Whether `goal` was given, and does not merely stand in for one.
    has_goal: bool,
    landmarks: OnceLock<Landmarks>,
}

impl Grid {
    /// Reads a `.map` file. `goal` is a column and a row, for the instances that bring none.
    pub fn read(path: &Path, goal: Option<&str>) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut grid = Self::parse(&name, &files::read_text(path)?).map_err(|error| error.in_file(path))?;
        if let Some(text) = goal {
            (grid.goal, grid.has_goal) =
                (Arc::new(grid.parse_state(text).map_err(|why| Error::setting("goal", why))?), true);
        }
        Ok(grid)
    }

    /// Reads the text of a `.map` file.
    pub fn parse(name: &str, text: &str) -> Result<Self, LineError> {
        let map = Map::parse(text)?;
        let features = vec![
            Feature::whole("octile", "the cost of the way to the goal if nothing is blocked"),
            Feature::whole("euclidean", "the straight distance to the goal"),
            Feature::whole("manhattan", "the columns and the rows to the goal, summed"),
            Feature::whole(
                "landmarks",
                "the greatest difference between the cell's and the goal's distances from a landmark",
            ),
        ];
        let profile = Profile {
            quantities: 2 * LANDMARKS + 3,
            built_in: "octile".into(),
            admissible: "octile".into(),
            untuned: UntunedFormula {
                text: "octile + e * euclidean + l * landmarks".into(),
                parameters: vec![("e", 0.0, [0.0, 10.0]), ("l", 0.0, [0.0, 50.0])],
            },
            experiment_tree: (10 * map.reach).next_multiple_of(500),
            longest_walk: map.reach,
            is_symmetric: true,
            goal_varies: true,
            fingerprint: Some(map.fingerprint()),
            ..Profile::new(name, features, 9)
        };
        Ok(Self { goal: Arc::new(map.open_cells()[0]), has_goal: false, map, profile, landmarks: OnceLock::new() })
    }

    fn landmarks(&self) -> &Landmarks {
        self.landmarks.get_or_init(|| Landmarks::find(&self.map))
    }

    fn between(&self, [x, y, goal_x, goal_y]: [usize; 4]) -> Result<Instance<Self>, String> {
        let (start, goal) = (self.map.cell(x, y)?, self.map.cell(goal_x, goal_y)?);
        if self.has_goal && goal != *self.goal {
            return Err("this instance has a goal of its own, so leave out `--goal`".into());
        }
        Ok(Instance { start, goal: Arc::new(goal) })
    }

    /// Reads the bucket, the map's name, width and height, the start, the goal and the optimal cost.
    fn parse_scenario_row(&self, row: &str) -> Result<Instance<Self>, String> {
        let words = scenario_fields(row);
        let [_, _, .., width, height, x, y, goal_x, goal_y, cost] = words[..] else {
            return Err(format!("a scenario's row has 9 fields, but this has {}", words.len()));
        };
        let [width, height, x, y, goal_x, goal_y] = [width, height, x, y, goal_x, goal_y].map(whole_number);
        let (size, own) = ([width?, height?], [self.map.width, self.map.height]);
        if size != own {
            return Err(format!(
                "this row is for a map of {} by {}, and {} is {} by {}",
                size[0], size[1], self.profile.name, own[0], own[1]
            ));
        }
        cost.replace(',', ".").parse::<f64>().map_err(|_| format!("`{}` is not a cost", excerpt(cost)))?;
        self.between([x?, y?, goal_x?, goal_y?])
    }
}

fn whole_number(word: &str) -> Result<usize, String> {
    number(word).ok_or_else(|| format!("`{}` is not a whole number", excerpt(word)))
}

impl Observable for Grid {
    type State = Cell;
    type Goal = Cell;

    fn profile(&self) -> &Profile {
        &self.profile
    }

    #[inline(always)]
    fn measure(&self, feature: usize, cell: &Cell, goal: &Cell) -> f64 {
        let [long, short] = cell.spans(*goal);
        match feature {
            OCTILE => cell.octile(*goal),
            EUCLIDEAN => (long * long + short * short).sqrt(),
            MANHATTAN => long + short,
            _ => self.landmarks().bound(&self.map, *cell, *goal),
        }
    }

    /// The direction in which the goal lies.
    #[inline]
    fn facts(&self, cell: &Cell, goal: &Cell, mut visit: impl FnMut(u32)) {
        visit((4 + 3 * cell.y.cmp(&goal.y) as i32 + cell.x.cmp(&goal.x) as i32) as u32);
    }

    #[inline]
    fn quantities(&self, cell: &Cell, goal: &Cell, values: &mut [f64]) {
        let (landmarks, scale) = (self.landmarks(), 4.0 / self.map.reach as f64);
        let (pairs, whole) = values.as_chunks_mut::<2>().0.split_at_mut(LANDMARKS);
        for ((pair, &here), &there) in
            pairs.iter_mut().zip(landmarks.of(&self.map, *cell)).zip(landmarks.of(&self.map, *goal))
        {
            *pair = [f64::from((here - there).abs()) * scale, f64::from(here + there) * scale / 4.0 - 1.0];
        }
        let (octile, bound) = (cell.octile(*goal), landmarks.bound(&self.map, *cell, *goal));
        whole[0] = [octile * scale, 4.0 * bound.max(octile) * scale];
        values[2 * LANDMARKS + 2] = cell.spans(*goal)[1] * scale;
    }

    fn parse_state(&self, text: &str) -> Result<Cell, String> {
        match words(text).map(whole_number).collect::<Result<Vec<_>, _>>()?[..] {
            [x, y] => self.map.cell(x, y),
            _ => Err("a cell is its column and its row, counted from 0".into()),
        }
    }

    fn show_state(&self, cell: &Cell) -> String {
        format!("{} {}", cell.x, cell.y)
    }
}

impl Problem for Grid {
    type Move = u8;
    type Cost = f64;

    fn goal(&self) -> &Arc<Cell> {
        &self.goal
    }

    fn goal_at(&self, cell: &Cell, _: &Cell) -> Cell {
        *cell
    }

    #[inline(always)]
    fn is_goal(&self, cell: &Cell, goal: &Cell) -> bool {
        cell == goal
    }

    fn goal_state(&self, goal: &Cell, _: &mut Stream) -> Cell {
        *goal
    }

    #[inline(always)]
    fn successors(&self, cell: &Cell, _: &Cell, visit: impl FnMut(u8, Cell, f64)) {
        self.map.neighbours(*cell, visit);
    }

    fn random_instance(&self, stream: &mut Stream) -> Instance<Self> {
        let goal = *self.map.open_cells().choose(stream).filter(|_| !self.has_goal).unwrap_or(&self.goal);
        Instance { start: *self.map.region_of(goal).choose(stream).unwrap_or(&goal), goal: Arc::new(goal) }
    }

    fn is_cut_off(&self, cell: &Cell, goal: &Cell) -> bool {
        self.map.region_number(*cell) != self.map.region_number(*goal)
    }

    fn parse_instance(&self, text: &str) -> Result<Instance<Self>, String> {
        match words(text).map(whole_number).collect::<Result<Vec<_>, _>>()?[..] {
            [x, y, goal_x, goal_y] => self.between([x, y, goal_x, goal_y]),
            [x, y] if self.has_goal => Ok(self.instance(self.map.cell(x, y)?)),
            _ => Err("give the start's column and row and then the goal's, or the start's alone with `--goal`".into()),
        }
    }

    fn parse_instances(&self, text: &str) -> Result<Vec<Instance<Self>>, LineError> {
        // A map's name may have `#` in it.
        let rows = || numbered_lines(text).filter(|(_, row)| is_filled(row) && !row.trim_start().starts_with('#'));
        if is_scenario(text) || rows().any(|(_, row)| row.contains(".map") && words(row).count() >= 9) {
            return parse_rows(
                rows(),
                |row| !row.contains(".map") && is_title_of_numbers(row),
                |row| self.parse_scenario_row(row),
            );
        }
        parse_rows(filled_lines(text), is_title_of_numbers, |row| self.parse_instance(row))
    }

    fn show_goal(&self, goal: &Cell) -> String {
        self.show_state(goal)
    }

    fn show_move(&self, way: u8) -> String {
        MOVES[usize::from(way)].0.into()
    }

    fn on_grid(&self, cell: &Cell) -> Option<(&Self, Cell)> {
        Some((self, *cell))
    }

    fn backdrop(&self) -> Vec<Vec<u32>> {
        self.map.runs()
    }
}
