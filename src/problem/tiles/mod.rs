//! Sliding tiles: the Eight-puzzle, the Fifteen-puzzle, and any rectangle of up to 128 cells.

mod board;
mod facts;
mod features;
mod frame;
mod goal;
mod text;

use std::sync::Arc;

use rand::seq::SliceRandom;

pub use board::Board;
use frame::Frame;
pub use goal::Goal;
use goal::{ANY, NAMED_GOALS, named_goal};

use super::instances::{filled_lines, is_title_of_numbers, words};
use super::{FactChanges, Instance, LineError, Observable, Problem, Profile, UntunedFormula, WithProblem};
use crate::error::unknown;
use crate::random::Stream;
use crate::{Error, Result};

/// Boards of up to 16 cells, in 8 bytes.
pub type Tiles16 = Tiles<16, 1>;
/// Boards of up to 32 cells, in 24 bytes.
pub type Tiles32 = Tiles<32, 3>;
/// Boards of up to 64 cells, in 56 bytes.
pub type Tiles64 = Tiles<64, 7>;
/// Boards of up to 128 cells, in 120 bytes.
pub type Tiles128 = Tiles<128, 15>;

/// The way that the blank goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Slide {
    Up,
    Down,
    Left,
    Right,
}

/// A sliding-tile puzzle of one size. Name it by one of the aliases, such as [`Tiles16`].
#[derive(Debug)]
pub struct Tiles<const CELLS: usize, const WORDS: usize> {
    frame: Frame,
    profile: Profile,
    goal: Arc<Goal<CELLS, WORDS>>,
    cell_distance: [[u8; CELLS]; CELLS],
    /// See [`Frame::address`].
    addresses: [u8; CELLS],
}

pub(super) fn with_size<W: WithProblem>(size: &str, goal: Option<&str>, work: W) -> Result<W::Output> {
    let (rows, columns) = text::parse_size(size).map_err(|why| Error::setting("problem", why))?;
    let goal = goal.unwrap_or(NAMED_GOALS[0]);
    match rows.saturating_mul(columns) {
        ..=16 => work.apply(Tiles16::new(rows, columns, goal)?),
        17..=32 => work.apply(Tiles32::new(rows, columns, goal)?),
        33..=64 => work.apply(Tiles64::new(rows, columns, goal)?),
        _ => work.apply(Tiles128::new(rows, columns, goal)?),
    }
}

impl<const CELLS: usize, const WORDS: usize> Tiles<CELLS, WORDS> {
    /// A puzzle whose `goal` is `blank-last`, `blank-first`, `spiral`, or a board in which `*` is any tile.
    pub fn new(rows: usize, columns: usize, goal: &str) -> Result<Self> {
        let frame = Frame::new(rows, columns, CELLS).map_err(|why| Error::setting("problem", why))?;
        let goal = parse_goal(&frame, goal).map_err(|why| Error::setting("goal", why))?;
        Ok(Self {
            goal: Arc::new(goal),
            profile: profile(&frame),
            cell_distance: std::array::from_fn(|a| std::array::from_fn(|b| frame.distance(a, b))),
            addresses: std::array::from_fn(|cell| frame.address(cell)),
            frame,
        })
    }

    /// The tiles of `board`, row by row.
    pub fn tiles(&self, board: &Board<CELLS, WORDS>) -> Vec<u8> {
        (0..self.frame.cells()).map(|cell| board.tile(cell) as u8).collect()
    }
}

fn parse_goal<const CELLS: usize, const WORDS: usize>(frame: &Frame, text: &str) -> Result<Goal<CELLS, WORDS>, String> {
    let tiles = if text.contains(|c: char| c.is_ascii_digit() || c == '*') {
        text::parse_pattern(frame, text)?
    } else {
        named_goal(frame, &text.trim().to_lowercase()).ok_or_else(|| unknown("goal", text, NAMED_GOALS))?
    };
    Ok(Goal::new(frame, tiles))
}

fn profile(frame: &Frame) -> Profile {
    let cells = frame.cells();
    let name = format!("tiles:{}x{}", frame.rows, frame.columns);
    Profile {
        parts: (1..cells).map(|tile| tile.to_string()).collect(),
        built_in: "sum(blank_distance^0.3 * home_distance^1.9) + 130 * conflicts".into(),
        admissible: "manhattan".into(),
        concepts: Some(include_str!("../../../data/concepts/tiles.toml")),
        untuned: UntunedFormula {
            text: "sum(blank_distance^a * home_distance^b) + c * conflicts".into(),
            parameters: vec![("a", 0.0, [0.0, 2.0]), ("b", 1.0, [0.5, 4.0]), ("c", 0.0, [0.0, 200.0])],
        },
        experiment_tree: if cells <= 16 { 500 } else { 4 * cells * cells },
        longest_walk: cells * cells / 3,
        is_symmetric: true,
        board_columns: Some(frame.columns),
        ..Profile::new(name, features::list(frame), cells * cells)
    }
}

impl<const CELLS: usize, const WORDS: usize> Observable for Tiles<CELLS, WORDS> {
    type State = Board<CELLS, WORDS>;
    type Goal = Goal<CELLS, WORDS>;

    fn profile(&self) -> &Profile {
        &self.profile
    }

    #[inline(always)]
    fn measure(&self, feature: usize, board: &Self::State, goal: &Self::Goal) -> f64 {
        self.whole_feature(feature, board, goal).into()
    }

    #[inline(always)]
    fn measure_parts(&self, feature: usize, board: &Self::State, goal: &Self::Goal, values: &mut [u32]) {
        self.part_feature(feature, board, goal, values);
    }

    #[inline(always)]
    fn sum_parts(
        &self,
        features: [usize; 2],
        board: &Self::State,
        goal: &Self::Goal,
        term: impl Fn(usize, [u32; 2]) -> f64,
    ) -> f64 {
        self.sum_over_tiles(features, board, goal, term)
    }

    #[inline]
    fn facts(&self, board: &Self::State, _: &Self::Goal, visit: impl FnMut(u32)) {
        self.each_fact(board, visit);
    }

    #[inline]
    fn fact_changes(&self, from: &Self::State, to: &Self::State, _: &Self::Goal, changes: &mut FactChanges) {
        self.changed_facts([from, to], changes);
    }

    fn symmetries(&self, most: usize) -> Vec<Vec<u32>> {
        (1..8).filter_map(|kind| self.symmetry(kind, &self.goal)).take(most).collect()
    }

    fn parse_state(&self, text: &str) -> Result<Self::State, String> {
        text::parse_tiles(&self.frame, words(text)).map(Board::pack)
    }

    fn show_state(&self, board: &Self::State) -> String {
        self.tiles(board).iter().map(u8::to_string).collect::<Vec<_>>().join(" ")
    }
}

impl<const CELLS: usize, const WORDS: usize> Problem for Tiles<CELLS, WORDS> {
    type Move = Slide;
    type Cost = u32;

    fn goal(&self) -> &Arc<Self::Goal> {
        &self.goal
    }

    fn goal_at(&self, board: &Self::State, _: &Self::Goal) -> Self::Goal {
        Goal::new(&self.frame, self.tiles(board))
    }

    #[inline]
    fn is_goal(&self, board: &Self::State, goal: &Self::Goal) -> bool {
        board.masked(&goal.mask) == goal.board
    }

    fn goal_state(&self, goal: &Self::Goal, stream: &mut Stream) -> Self::State {
        let mut free = goal.free_tiles();
        free.shuffle(stream);
        Board::pack(goal.filled_with(&free))
    }

    #[inline]
    fn successors(&self, board: &Self::State, _: &Self::Goal, mut visit: impl FnMut(Slide, Self::State, u32)) {
        let blank = board.blank();
        for &(slide, to) in &self.frame.slides[blank] {
            visit(slide, board.slide(to.into(), blank), 1);
        }
    }

    fn random_instance(&self, stream: &mut Stream) -> Instance<Self> {
        let mut tiles = self.goal.filled_with(&self.goal.free_tiles());
        loop {
            tiles.shuffle(stream);
            let board = Board::pack(tiles.iter().copied());
            if !self.is_cut_off(&board, &self.goal) {
                return self.instance(board);
            }
        }
    }

    fn is_cut_off(&self, board: &Self::State, goal: &Self::Goal) -> bool {
        !goal.halves[usize::from(self.frame.half(&self.tiles(board)))]
    }

    fn hint_for_unreachable(&self, starts: &[&Self::State]) -> Option<String> {
        let fits =
            |name: &&str| self.parse_goal(name).is_ok_and(|goal| starts.iter().all(|s| !self.is_cut_off(s, &goal)));
        let these = if starts.len() == 1 { "this board fits" } else { "these boards fit" };
        NAMED_GOALS.into_iter().find(fits).map(|name| format!("{these} `--goal {name}`"))
    }

    fn facts_toward(&self, other: &Self::Goal) -> Option<Vec<u32>> {
        (0..8).find_map(|kind| self.symmetry(kind, other))
    }

    fn parse_goal(&self, text: &str) -> Result<Self::Goal, String> {
        parse_goal(&self.frame, text)
    }

    fn parse_instances(&self, file: &str) -> Result<Vec<Instance<Self>>, LineError> {
        let rows = || filled_lines(file).skip_while(|(_, line)| is_title_of_numbers(line));
        // Rows are numbered if most have one number to spare, and it cannot be the last one.
        let spare = rows().filter(|(_, row)| words(row).count() == self.frame.cells() + 1);
        let ends_in_spare = |(_, row)| text::parse_tiles(&self.frame, words(row).take(self.frame.cells())).is_ok();
        let numbered = 2 * spare.count() > rows().count() && !rows().all(ends_in_spare);
        let place = if numbered { "after the row's own number, " } else { "" };
        let instance = |(line, row)| match text::parse_tiles(&self.frame, words(row).skip(numbered.into())) {
            Ok(tiles) => Ok(self.instance(Board::pack(tiles))),
            Err(why) => Err(LineError::new(line, format!("{place}{why}"))),
        };
        rows().map(instance).collect()
    }

    fn show_goal(&self, goal: &Self::Goal) -> String {
        goal.pattern
            .iter()
            .map(|&tile| if tile == ANY { "*".into() } else { tile.to_string() })
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn show_move(&self, slide: Slide) -> String {
        ["U", "D", "L", "R"][slide as usize].into()
    }
}
