//! What a search gives back.

use serde::{Deserialize, Serialize};

use crate::problem::Problem;

/// How a search ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// It reached the goal.
    Solved,
    /// It reached a limit.
    #[default]
    Resigned,
    /// It proved that there is no path.
    Unreachable,
}

impl Ending {
    /// The word that tables use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Solved => "solved",
            Self::Resigned => "resigned",
            Self::Unreachable => "unreachable",
        }
    }
}

/// The measures of a search, or of one partial search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    /// P: the moves to the goal, or else to the best undeveloped node.
    pub path_length: u64,
    /// The sum of those moves' costs.
    pub cost: f64,
    /// D: the nodes developed.
    pub developed: u64,
    /// The children made, duplicates too.
    pub generated: u64,
    /// T: the nodes added to the tree, the start too.
    pub tree_size: u64,
    /// Whether no path was stored, so that its length and cost are unknown.
    pub is_pathless: bool,
}

impl Effort {
    /// That of a search whose every position is in its tree, and whose main line has this many `moves`.
    pub fn of_line(moves: usize, developed: u64, generated: u64) -> Self {
        Self {
            path_length: moves as u64,
            cost: moves as f64,
            developed,
            generated,
            tree_size: generated,
            is_pathless: false,
        }
    }

    /// P/D, and 1 when D is 0. It is NaN if no path was stored.
    pub fn penetrance(&self) -> f64 {
        self.of_path(if self.developed == 0 { 1.0 } else { self.path_length as f64 / self.developed as f64 })
    }

    /// `figure` if a path was stored, and otherwise NaN.
    pub fn of_path(&self, figure: f64) -> f64 {
        if self.is_pathless { f64::NAN } else { figure }
    }
}

impl std::ops::AddAssign for Effort {
    fn add_assign(&mut self, other: Self) {
        self.path_length += other.path_length;
        self.cost += other.cost;
        self.developed += other.developed;
        self.generated += other.generated;
        self.tree_size += other.tree_size;
    }
}

/// The result of a search.
pub struct Outcome<P: Problem> {
    /// How it ended.
    pub ending: Ending,
    /// The path.
    pub moves: Vec<P::Move>,
    /// Where the path ends.
    pub state: P::State,
    /// If the path reached the goal and was refined: the route's vertices. Otherwise it is empty.
    pub route: Vec<super::route::Vertex>,
    /// The evaluator's value of the start.
    pub start_value: f64,
    /// The measures in all.
    pub effort: Effort,
    /// The measures of each partial search, if [`Searcher::keep_partials`](super::Searcher::keep_partials) asked for them.
    pub partials: Vec<Effort>,
    /// The time taken.
    pub seconds: f64,
}
