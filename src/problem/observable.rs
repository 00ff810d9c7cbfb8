//! What evaluators read from the states of a problem or a game.

use std::hash::Hash;

use super::{FactChanges, Profile};

/// States, and the two views of them that evaluators read.
///
/// *Features* are named numbers, for formulas. *Facts* are the true ones among many yes-or-no
/// statements, for networks. Both are measured against a goal that is given as an argument, so a
/// formula also estimates the distance between any two states. A game's goal is `()`.
pub trait Observable: Send + Sync + Sized + 'static {
    /// A node of the graph. Searches store millions, so keep it small.
    type State: Clone + Eq + Hash + Send + Sync;
    /// What a search looks for, a state or a rule, with its context and any tables made from them.
    type Goal: Send + Sync;

    /// The problem's name, features and ready formulas.
    fn profile(&self) -> &Profile;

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

    /// Reads a state, or says what is wrong with the text.
    fn parse_state(&self, text: &str) -> Result<Self::State, String>;

    /// A state as [`Observable::parse_state`] reads it.
    fn show_state(&self, state: &Self::State) -> String;
}
