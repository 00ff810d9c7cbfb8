//! What is searched: the [`Problem`] and [`Game`] traits, and those that are built in.

pub mod algebra;
pub mod backgammon;
mod bits;
mod catalogue;
mod changes;
pub mod checkers;
pub mod connect4;
pub mod constraint;
mod cost;
mod diagram;
pub mod game;
pub mod go;
pub mod grid;
mod instances;
mod observable;
mod profile;
pub mod sokoban;
mod survey;
pub mod tiles;
pub mod vector;

use std::hash::Hash;
use std::sync::Arc;

use rand::seq::IndexedRandom;

pub use catalogue::{PROBLEMS, ProfileOf, WithProblem, is_problem_file, with_problem};
pub use changes::FactChanges;
pub use cost::Cost;
pub use diagram::{Cell, Diagram, Ground};
pub use game::Game;
pub use instances::{LineError, read_instances, read_optimal_costs};
pub use observable::Observable;
pub use profile::{Feature, Layer, Profile, UntunedFormula};
pub use survey::Survey;

use crate::random::Stream;

/// A graph of states and moves, in which a search looks for a goal.
pub trait Problem: Observable {
    /// An arc's name.
    type Move: Copy + Eq + Hash + Send + Sync;
    /// An arc's cost.
    type Cost: Cost;

    /// The goal of instances that do not bring their own.
    fn goal(&self) -> &Arc<Self::Goal>;

    /// The goal of reaching `state`, in the context of `beside`.
    fn goal_at(&self, state: &Self::State, beside: &Self::Goal) -> Self::Goal;

    /// Whether `state` meets `goal`.
    fn is_goal(&self, state: &Self::State, goal: &Self::Goal) -> bool;

    /// A state that meets `goal`, drawn from `stream` if there are several.
    fn goal_state(&self, goal: &Self::Goal, stream: &mut Stream) -> Self::State;

    /// Calls `visit` with each move from `state`, its result and its cost, in a fixed order.
    fn successors(
        &self,
        state: &Self::State,
        goal: &Self::Goal,
        visit: impl FnMut(Self::Move, Self::State, Self::Cost),
    );

    /// A random instance that can be solved.
    fn random_instance(&self, stream: &mut Stream) -> Instance<Self>;

    /// Whether it is plain, without any search, that no path leads from `state` to `goal`.
    fn is_cut_off(&self, _state: &Self::State, _goal: &Self::Goal) -> bool {
        false
    }

    /// The memory that `state` takes, with anything that it owns. It sets the default tree cap.
    fn state_bytes(&self, _state: &Self::State) -> usize {
        size_of::<Self::State>()
    }

    /// What the user may have meant, when none of `starts` can reach the goal.
    fn hint_for_unreachable(&self, _starts: &[&Self::State]) -> Option<String> {
        None
    }

    /// If `other` is the problem's own goal but for names or a symmetry: what each fact becomes in the
    /// state that is as far from `other`. A network that was trained for `other` then serves here too.
    fn facts_toward(&self, _other: &Self::Goal) -> Option<Vec<u32>> {
        None
    }

    /// Reads a goal, or says what is wrong with the text.
    fn parse_goal(&self, text: &str) -> Result<Self::Goal, String> {
        Ok(self.goal_at(&self.parse_state(text)?, self.goal()))
    }

    /// Reads one instance. The default is a state, with the problem's own goal.
    fn parse_instance(&self, text: &str) -> Result<Instance<Self>, String> {
        Ok(self.instance(self.parse_state(text)?))
    }

    /// Reads a file's instances. The default takes one state a line.
    fn parse_instances(&self, text: &str) -> Result<Vec<Instance<Self>>, LineError> {
        instances::parse_rows(instances::filled_lines(text), |_| false, |row| self.parse_instance(row))
    }

    /// A goal as [`Problem::parse_goal`] reads it. Equal goals give equal text.
    fn show_goal(&self, goal: &Self::Goal) -> String;

    /// A move's name.
    fn show_move(&self, name: Self::Move) -> String;

    /// If a state's text is a column and a row of a map: the lengths of each row's runs of open and
    /// blocked cells, in turn. Pictures draw paths on it.
    fn backdrop(&self) -> Vec<Vec<u32>> {
        Vec::new()
    }

    /// If the problem is a grid map: that, and the cell of `state`. Only then can a path be refined.
    fn on_grid(&self, _state: &Self::State) -> Option<(&grid::Grid, grid::Cell)> {
        None
    }

    /// The instance of going from `start` to the problem's own goal.
    fn instance(&self, start: Self::State) -> Instance<Self> {
        Instance { start, goal: Arc::clone(self.goal()) }
    }

    /// An instance at most `steps` moves from its goal.
    fn instance_near_goal(&self, steps: usize, stream: &mut Stream) -> Instance<Self> {
        if !self.profile().goal_varies {
            return self.instance(self.walk_back(self.goal(), steps, stream));
        }
        let goal = self.random_instance(stream).goal;
        Instance { start: self.walk_back(&goal, steps, stream), goal }
    }

    /// A state from which `goal` is at most `steps` moves away.
    ///
    /// The default walks away from the goal, turning back only at a dead end. It suits any problem
    /// whose moves can be undone.
    fn walk_back(&self, goal: &Arc<Self::Goal>, steps: usize, stream: &mut Stream) -> Self::State {
        let mut state = self.goal_state(goal, stream);
        let mut previous = state.clone();
        let mut choices = Vec::new();
        for _ in 0..steps {
            choices.clear();
            self.successors(&state, goal, |_, next, _| {
                if next != previous {
                    choices.push(next);
                }
            });
            let next = choices.choose(stream).cloned().unwrap_or(previous);
            previous = std::mem::replace(&mut state, next);
        }
        state
    }
}

/// One task for a search.
pub struct Instance<P: Problem> {
    /// Where the search begins.
    pub start: P::State,
    /// What it looks for.
    pub goal: Arc<P::Goal>,
}

impl<P: Problem> Clone for Instance<P> {
    fn clone(&self) -> Self {
        Self { start: self.start.clone(), goal: Arc::clone(&self.goal) }
    }
}
