//! What is searched: the [`Problem`] trait, and the problems that are built in.

pub mod algebra;
mod catalogue;
mod cost;
mod instances;
mod profile;
pub mod tiles;

use std::hash::Hash;
use std::sync::Arc;

use rand::seq::IndexedRandom;

pub use catalogue::{PROBLEMS, WithProblem, with_problem};
pub use cost::Cost;
pub use instances::{LineError, read_instances, read_optimal_costs};
pub use profile::{Feature, Profile, UntunedFormula};

use crate::random::Stream;

/// A graph of states and moves, and the two views of a state that evaluators read.
///
/// *Features* are named numbers, for formulas. *Facts* are the true ones among many yes-or-no
/// statements, for networks. Both are measured against a goal that is given as an argument, so a
/// formula also estimates the distance between any two states.
pub trait Problem: Send + Sync + Sized + 'static {
    /// A node of the graph. Searches store millions, so keep it small.
    type State: Clone + Eq + Hash + Send + Sync;
    /// An arc's name.
    type Move: Copy + Eq + Hash + Send + Sync;
    /// An arc's cost.
    type Cost: Cost;
    /// What a search looks for, a state or a rule, with its context and any tables made from them.
    type Goal: Send + Sync;

    /// The problem's name, features and ready formulas.
    fn profile(&self) -> &Profile;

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

    /// The value of the profile's feature number `feature`, which describes the whole state.
    fn measure(&self, feature: usize, state: &Self::State, goal: &Self::Goal) -> f64;

    /// Fills `values` with each part's value of the profile's feature number `feature`.
    fn measure_parts(&self, _feature: usize, _state: &Self::State, _goal: &Self::Goal, values: &mut [u32]) {
        values.fill(0);
    }

    /// Calls `visit` once with each true fact, a number below [`Profile::facts`].
    fn facts(&self, state: &Self::State, goal: &Self::Goal, visit: impl FnMut(u32));

    /// Lists the facts that stop and start being true on going from one state to another.
    ///
    /// The default loses every old fact and gains every new one, which is right but slow.
    fn fact_changes(&self, from: &Self::State, to: &Self::State, goal: &Self::Goal, changes: &mut FactChanges) {
        self.facts(from, goal, |fact| changes.lost.push(fact));
        self.facts(to, goal, |fact| changes.gained.push(fact));
    }

    /// Reads a state, or says what is wrong with the text.
    fn parse_state(&self, text: &str) -> Result<Self::State, String>;

    /// Reads a goal, or says what is wrong with the text.
    fn parse_goal(&self, text: &str) -> Result<Self::Goal, String> {
        Ok(self.goal_at(&self.parse_state(text)?, self.goal()))
    }

    /// Reads a file's instances. The default takes one state a line.
    fn parse_instances(&self, text: &str) -> Result<Vec<Instance<Self>>, LineError> {
        instances::parse_lines(self, instances::filled_lines(text), |line| self.parse_state(line))
    }

    /// A state as [`Problem::parse_state`] reads it.
    fn show_state(&self, state: &Self::State) -> String;

    /// A goal as [`Problem::parse_goal`] reads it. Equal goals give equal text.
    fn show_goal(&self, goal: &Self::Goal) -> String;

    /// A move's name.
    fn show_move(&self, name: Self::Move) -> String;

    /// The instance of going from `start` to the problem's own goal.
    fn instance(&self, start: Self::State) -> Instance<Self> {
        Instance { start, goal: Arc::clone(self.goal()) }
    }

    /// An instance at most `steps` moves from its goal.
    ///
    /// The default walks away from the goal, turning back only at a dead end. It suits any problem
    /// whose moves can be undone.
    fn instance_near_goal(&self, steps: usize, stream: &mut Stream) -> Instance<Self> {
        let goal = self.goal();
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
        self.instance(state)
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

/// The facts in which two states differ.
#[derive(Debug, Default)]
pub struct FactChanges {
    /// True before, and false after.
    pub lost: Vec<u32>,
    /// False before, and true after.
    pub gained: Vec<u32>,
}

impl FactChanges {
    /// Empties both lists.
    pub fn clear(&mut self) {
        self.lost.clear();
        self.gained.clear();
    }
}
