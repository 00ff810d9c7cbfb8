//! A search as plain data, to be drawn.

use serde::{Deserialize, Serialize};

use super::reading::Reading;
use super::{NodeId, Outcome, Progress, SearchSettings, Traverser, states_along};
use crate::Result;
use crate::evaluator::Valuer;
use crate::problem::go::{Aim, Board, show_move};
use crate::problem::{Diagram, Instance, Problem};

/// The most nodes, and the most moves, in a picture.
const LARGEST: usize = 2000;
/// A map with more runs of cells than this would swamp the page, and is left out.
const MOST_RUNS: usize = 150_000;

/// The first tree of a search, and the whole of its path.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Picture {
    /// Each node's parent. The root is its own.
    pub parents: Vec<NodeId>,
    /// The node that meets the goal, or else the best undeveloped one.
    pub end: NodeId,
    /// The developments in the tree.
    pub developed: u64,
    /// How the whole search ended.
    pub outcome: String,
    /// Its moves' names.
    pub moves: Vec<String>,
    /// Its start, and the state after each move.
    pub states: Vec<String>,
    /// If a state's words are the cells of a board: how many make a row.
    pub columns: Option<usize>,
    /// See [`Problem::backdrop`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backdrop: Vec<Vec<u32>>,
    /// The route that the path was refined into, if any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub route: Vec<super::route::Vertex>,
    /// For a reading in Go, in place of the tree and the states: the board with the main line on it.
    pub diagram: Option<Diagram>,
}

impl Picture {
    /// The picture of a reading in Go.
    pub fn of_reading(board: &Board, aim: Aim, reading: &Reading) -> Self {
        let points: Vec<String> = aim.points().iter().map(ToString::to_string).collect();
        Self {
            outcome: format!(
                "{} {}, with {:?} to move: {}",
                aim.name(),
                points.join(" against "),
                board.turn(),
                reading.fate.name()
            ),
            moves: reading.line.iter().copied().map(show_move).collect(),
            diagram: Some(board.diagram(aim.points(), &reading.line)),
            ..Self::default()
        }
    }

    /// The picture of a search that gave `outcome`. Its tree is grown again, with single moves
    /// from the start, as far as the cap or as much as can be drawn.
    pub fn new<P: Problem>(
        problem: &P,
        instance: &Instance<P>,
        settings: &SearchSettings,
        valuer: &mut dyn Valuer<P>,
        outcome: &Outcome<P>,
    ) -> Result<Self> {
        let mut traverser = Traverser::new(
            problem,
            &SearchSettings { name: settings.name, ..SearchSettings::weighted(settings.path_weight) },
        );
        traverser.begin(
            &instance.start,
            &instance.goal,
            settings.tree.unwrap_or(LARGEST).min(LARGEST),
            valuer,
            &mut (),
        )?;
        let limit = settings.resign.unwrap_or(u64::MAX);
        let end = match settings.beam_width() {
            Some(width) => traverser.sweep(width, limit, &instance.goal, valuer)?.1,
            None => match traverser.advance(limit, &instance.goal, valuer, &mut ())? {
                Progress::Found(node) => node,
                _ => traverser.best().unwrap_or(0),
            },
        };
        let moves = &outcome.moves[..outcome.moves.len().min(LARGEST)];
        let shortened =
            if moves.len() < outcome.moves.len() { format!(", the first {LARGEST} moves") } else { String::new() };
        let refined = match &outcome.route[..] {
            [] => String::new(),
            route => format!(", and refined from {:.1} to {:.1}", outcome.effort.cost, super::route::length(route)),
        };
        Ok(Self {
            parents: (0..traverser.tree.size()).map(|node| traverser.tree.parent(node as NodeId)).collect(),
            end,
            developed: traverser.effort.developed,
            outcome: format!("{}{shortened}{refined}", outcome.ending.name()),
            moves: moves.iter().map(|&name| problem.show_move(name)).collect(),
            states: states_along(problem, instance, moves).map(|state| problem.show_state(&state)).collect(),
            route: outcome.route.clone(),
            diagram: None,
            columns: problem.profile().board_columns,
            backdrop: Some(problem.backdrop())
                .filter(|rows| rows.iter().map(Vec::len).sum::<usize>() <= MOST_RUNS)
                .unwrap_or_default(),
        })
    }
}
