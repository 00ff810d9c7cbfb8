//! Sokoban, searched in single steps. Each instance has a level of its own.

mod facts;
mod generate;
mod level;
mod matching;
mod position;
mod text;

use std::sync::Arc;

pub use level::Level;
use matching::{HOPELESS, least_pushes};
pub use position::{Position, Step};

use super::{Feature, Instance, LineError, Observable, Problem, Profile, UntunedFormula};
use crate::random::Stream;

const PUSHES: usize = 0;
const LOOSE: usize = 1;
const APPROACH: usize = 2;

/// Sokoban. A box is never pushed onto a dead square, or into a jam of four.
#[derive(Debug)]
pub struct Sokoban {
    profile: Profile,
    /// Only stands in for a goal.
    smallest: Arc<Level>,
}

impl Sokoban {
    /// The game, for any level.
    pub fn new() -> Self {
        let features = vec![
            Feature::whole(
                "pushes",
                "the fewest pushes if each box has a target of its own and no other is in its way",
            ),
            Feature::whole("loose", "boxes that are not on a target"),
            Feature::whole("approach", "the steps to the side of the nearest box, if nothing is in the way"),
            Feature::whole("errand", "the same, for the nearest box that is not on a target"),
        ];
        let profile = Profile {
            built_in: "pushes + 2 * loose + 0.1 * errand".into(),
            admissible: "pushes + approach".into(),
            untuned: UntunedFormula {
                text: "pushes + l * loose + e * errand".into(),
                parameters: vec![("l", 0.0, [0.0, 20.0]), ("e", 0.0, [0.0, 2.0])],
            },
            experiment_tree: 2000,
            longest_walk: 64,
            goal_varies: true,
            ..Profile::new("sokoban", features, facts::COUNT)
        };
        let smallest = text::parse_levels("#####|#@$.#|#####").expect("this is a level").swap_remove(0).level;
        Self { profile, smallest }
    }
}

impl Default for Sokoban {
    fn default() -> Self {
        Self::new()
    }
}

impl Observable for Sokoban {
    type State = Position;
    type Goal = Level;

    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn measure(&self, feature: usize, position: &Position, goal: &Level) -> f64 {
        let boxes = position.boxes().iter().map(|&cell| usize::from(cell));
        let loose = boxes.clone().filter(|&cell| !goal.is_target(cell));
        let (player, width) = (position.player(), goal.width);
        let steps_to = |cell: usize| {
            ((cell / width).abs_diff(player / width) + (cell % width).abs_diff(player % width)).saturating_sub(1)
        };
        match feature {
            PUSHES => least_pushes(goal, position.boxes()).into(),
            LOOSE => loose.count() as f64,
            APPROACH => boxes.map(steps_to).min().filter(|_| !self.is_goal(position, goal)).unwrap_or(0) as f64,
            _ => loose.map(steps_to).min().unwrap_or(0) as f64,
        }
    }

    fn facts(&self, position: &Position, goal: &Level, visit: impl FnMut(u32)) {
        facts::each(position, goal, visit);
    }

    fn parse_state(&self, text: &str) -> Result<Position, String> {
        let levels = text::parse_levels(text).map_err(|error| error.message)?;
        let form = |_| "give one level, with `|` between its rows, as in `#####|#@$.#|#####`".into();
        <[_; 1]>::try_from(levels).map(|[level]| level).map_err(form)
    }

    fn show_state(&self, position: &Position) -> String {
        text::show(position)
    }
}

impl Problem for Sokoban {
    type Move = Step;
    type Cost = u32;

    fn goal(&self) -> &Arc<Level> {
        &self.smallest
    }

    fn goal_at(&self, position: &Position, _: &Level) -> Level {
        position.level.with_targets(position.boxes())
    }

    #[inline(always)]
    fn is_goal(&self, position: &Position, goal: &Level) -> bool {
        position.boxes().iter().all(|&cell| goal.is_target(cell.into()))
    }

    fn goal_state(&self, goal: &Level, stream: &mut Stream) -> Position {
        generate::solved(&Arc::new(goal.with_targets(&goal.targets)), stream)
    }

    #[inline]
    fn successors(&self, position: &Position, goal: &Level, mut visit: impl FnMut(Step, Position, u32)) {
        position.steps(goal, |step, next| visit(step, next, 1));
    }

    fn instance(&self, start: Position) -> Instance<Self> {
        Instance { goal: Arc::clone(&start.level), start }
    }

    fn random_instance(&self, stream: &mut Stream) -> Instance<Self> {
        self.instance(generate::random_position(stream))
    }

    fn walk_back(&self, goal: &Arc<Level>, steps: usize, stream: &mut Stream) -> Position {
        generate::walk_back(goal, steps, stream)
    }

    fn is_cut_off(&self, position: &Position, goal: &Level) -> bool {
        let is_hopeless = |(target, &cell)| matching::pushes(goal, cell, target) == HOPELESS;
        position.boxes().iter().any(|&cell| position.is_jammed_at(cell.into(), goal))
            || matching::assign(goal, position.boxes()).iter().enumerate().any(is_hopeless)
    }

    fn state_bytes(&self, position: &Position) -> usize {
        size_of::<Position>() + position.owned_bytes()
    }

    fn parse_instances(&self, text: &str) -> Result<Vec<Instance<Self>>, LineError> {
        Ok(text::parse_levels(text)?.into_iter().map(|start| self.instance(start)).collect())
    }

    fn show_goal(&self, _: &Level) -> String {
        "every box on a target".into()
    }

    fn show_move(&self, step: Step) -> String {
        ["lurd", "LURD"][usize::from(step.pushes)][step.way.into()..][..1].into()
    }
}
