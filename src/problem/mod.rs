//! What is searched: the [`Problem`] trait, and the problems that are built in.

pub mod algebra;
mod catalogue;
mod changes;
mod cost;
pub mod grid;
mod instances;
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
pub use instances::{LineError, read_instances, read_optimal_costs};
pub use profile::{Feature, Profile, UntunedFormula};
pub use survey::Survey;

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

    /// The sum of `term` of each part's number and its values of two of the profile's `features`.
    ///
    /// The default lists the values first. One pass over the state is quicker.
    #[inline]
    fn sum_parts(
        &self,
        features: [usize; 2],
        state: &Self::State,
        goal: &Self::Goal,
        term: impl Fn(usize, [u32; 2]) -> f64,
    ) -> f64 {
        let parts = self.profile().parts.len();
        let mut values = smallvec::SmallVec::<[u32; 128]>::from_elem(0, 2 * parts);
        let (outer, inner) = values.split_at_mut(parts);
        self.measure_parts(features[0], state, goal, outer);
        if features[1] == features[0] {
            inner.copy_from_slice(outer)
        } else {
            self.measure_parts(features[1], state, goal, inner)
        }
        outer.iter().zip(inner).enumerate().map(|(part, (&a, &mut b))| term(part, [a, b])).sum()
    }

    /// Calls `visit` with each true fact, a number below [`Profile::facts`]. One that is true of
    /// several parts may be given for each, and then counts that many times.
    fn facts(&self, state: &Self::State, goal: &Self::Goal, visit: impl FnMut(u32));

    /// Lists the facts that stop and start being true on going from one state to another.
    ///
    /// The default compares all the facts of the two states.
    fn fact_changes(&self, from: &Self::State, to: &Self::State, goal: &Self::Goal, changes: &mut FactChanges) {
        changes.compare(self, from, to, goal);
    }

    /// Fills in the [`Profile::quantities`] numbers that a network reads beside the facts. Keep them near 1 in size.
    fn quantities(&self, _state: &Self::State, _goal: &Self::Goal, values: &mut [f64]) {
        values.fill(0.0);
    }

    /// Up to `most` ways of seeing a state as another that is just as far from the problem's own goal,
    /// such as its mirror image. Each lists, for every fact, the fact that it becomes.
    fn symmetries(&self, _most: usize) -> Vec<Vec<u32>> {
        Vec::new()
    }

    /// If `other` is the problem's own goal but for names or a symmetry: what each fact becomes in the
    /// state that is as far from `other`. A network that was trained for `other` then serves here too.
    fn facts_toward(&self, _other: &Self::Goal) -> Option<Vec<u32>> {
        None
    }

    /// Reads a state, or says what is wrong with the text.
    fn parse_state(&self, text: &str) -> Result<Self::State, String>;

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

    /// A state as [`Problem::parse_state`] reads it.
    fn show_state(&self, state: &Self::State) -> String;

    /// A goal as [`Problem::parse_goal`] reads it. Equal goals give equal text.
    fn show_goal(&self, goal: &Self::Goal) -> String;

    /// A move's name.
    fn show_move(&self, name: Self::Move) -> String;

    /// If a state's text is a column and a row of a map: the lengths of each row's runs of open and
    /// blocked cells, in turn. Pictures draw paths on it.
    fn backdrop(&self) -> Vec<Vec<u32>> {
        Vec::new()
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
