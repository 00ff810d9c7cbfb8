//! Puzzles whose state is a vector of values and whose moves are rules: PSVN state spaces,
//! twsearch's permutation puzzles, Rubik's Cube and pancakes.
//!
//! ```
//! use heurlab::problem::{Observable, Problem};
//! use heurlab::problem::vector::{Bytes, Definition, Puzzle};
//!
//! let cube = Puzzle::<Bytes<32>>::new(Definition::cube(), None)?;
//! assert!(cube.is_goal(&cube.parse_state("R U U' R'").unwrap(), cube.goal()));
//! # Ok::<(), heurlab::Error>(())
//! ```

mod cells;
mod definition;
mod domain;
mod facts;
mod features;
mod goal;
mod notation;
mod pieces;
mod psvn;
mod rules;
mod symmetry;
mod tws;
mod walk;

use std::sync::{Arc, OnceLock};

use rand::Rng;
use rand::seq::SliceRandom;

pub use cells::{Bytes, Cells, Wide};
pub use definition::Definition;
use facts::Facts;
pub use goal::Goal;
use notation::Notation;
use rules::Pattern;
use walk::Gait;

use super::{FactChanges, Instance, LineError, Observable, Problem, Profile, Survey, UntunedFormula};
use crate::error::require;
use crate::random::{Stream, Streams};
use crate::{Error, Result};

/// The longest walk that makes a random instance.
const LONGEST_MIXING: usize = 30_000;

/// A rule, and which of its successors is meant if it has several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    rule: u32,
    outcome: u32,
}

/// A puzzle whose states are stored as `C`.
#[derive(Debug)]
pub struct Puzzle<C: Cells> {
    definition: Definition,
    profile: Profile,
    facts: Facts,
    goal: Arc<Goal<C>>,
    keeps_values: bool,
    gait: Gait,
    carries: OnceLock<Vec<features::Carry>>,
    mixing: OnceLock<usize>,
}

impl<C: Cells> Puzzle<C> {
    /// The puzzle, with its own goal or the one given. [`Wide`] holds any definition.
    pub fn new(mut definition: Definition, goal: Option<&str>) -> Result<Self> {
        require(definition.fits::<C>(), "problem", "its states need a larger kind of storage")?;
        let patterns = match (goal, &definition.notation) {
            (Some(text), notation) => notation.parse_goals(text).map_err(|why| Error::setting("goal", why))?,
            (None, Notation::Names { last_line, .. }) if definition.goals.is_empty() => {
                let cause = "the file ends with no GOAL; add one, or give a goal with `--goal`";
                return Err(Error::at_line(definition.name.as_ref(), *last_line, cause));
            }
            _ => std::mem::take(&mut definition.goals),
        };
        let facts = Facts::of(&definition);
        let mut puzzle = Self {
            profile: profile(&definition, &facts),
            goal: Arc::new(Goal::new(patterns, definition.sizes.len())),
            keeps_values: definition.keeps_its_values(),
            gait: Gait::of(&definition),
            definition,
            facts,
            carries: OnceLock::new(),
            mixing: OnceLock::new(),
        };
        let Survey { branching, is_symmetric, .. } = Survey::of(&puzzle);
        // A tree with this branching holds every vector by this depth.
        let vectors: f64 = puzzle.definition.sizes.iter().map(|&size| f64::from(size).ln()).sum();
        let depth = (vectors / (branching - 1.0).max(1.5).ln()).round().clamp(4.0, 2000.0);
        puzzle.profile.longest_walk = depth as usize;
        puzzle.profile.experiment_tree =
            ((30.0 * depth * branching) as usize).clamp(500, 200_000).next_multiple_of(100);
        puzzle.profile.is_symmetric = is_symmetric;
        Ok(puzzle)
    }

    /// The number of the value at each position.
    pub fn values(&self, state: &C) -> Vec<u16> {
        (0..self.definition.sizes.len()).map(|position| state.get(position) as u16).collect()
    }

    /// A length of walk beyond which the states get no further from the goal.
    fn mixing(&self) -> usize {
        const WALKS: u64 = 48;
        let travel = |steps| {
            let end = |walk| self.walk_back(&self.goal, steps, &mut Streams::new(0, "").stream("mixing", walk));
            (0..WALKS).map(|walk| self.whole_feature(0, &end(walk), &self.goal)).sum::<f64>()
        };
        *self.mixing.get_or_init(|| {
            let mut steps = (self.profile.longest_walk.pow(2) / 4).clamp(100, LONGEST_MIXING);
            while steps < LONGEST_MIXING && travel((8 * steps).min(LONGEST_MIXING)) > 1.06 * travel(steps) {
                steps = (8 * steps).min(LONGEST_MIXING);
            }
            steps
        })
    }
}

fn profile(definition: &Definition, facts: &Facts) -> Profile {
    let has_gaps = facts.chains.iter().any(|chain| !chain.has_twists);
    let mut untuned = UntunedFormula {
        text: "sum(home_distance^b) + m * misplaced".into(),
        parameters: vec![("b", 1.0, [0.5, 4.0]), ("m", 0.0, [0.0, 20.0])],
    };
    if has_gaps {
        untuned.text += " + g * gaps";
        untuned.parameters.push(("g", 0.0, [0.0, 100.0]));
    }
    Profile {
        parts: (1..=definition.sizes.len()).map(|position| position.to_string()).collect(),
        built_in: if has_gaps { "gaps + 0.01 * travel" } else { "travel" }.into(),
        admissible: "bound".into(),
        untuned,
        is_symmetric: definition.backward.is_none(),
        fingerprint: definition.is_from_file.then(|| definition.fingerprint()),
        warnings: definition.warnings.clone(),
        ..Profile::new(&definition.name, features::list(), facts.count)
    }
}

impl<C: Cells> Observable for Puzzle<C> {
    type State = C;
    type Goal = Goal<C>;

    fn profile(&self) -> &Profile {
        &self.profile
    }

    #[inline(always)]
    fn measure(&self, feature: usize, state: &C, goal: &Goal<C>) -> f64 {
        self.whole_feature(feature, state, goal)
    }

    fn measure_parts(&self, _: usize, state: &C, goal: &Goal<C>, values: &mut [u32]) {
        values.iter_mut().zip(self.home_distances(state, goal)).for_each(|(value, distance)| *value = distance);
    }

    #[inline(always)]
    fn sum_parts(&self, _: [usize; 2], state: &C, goal: &Goal<C>, term: impl Fn(usize, [u32; 2]) -> f64) -> f64 {
        self.home_distances(state, goal).enumerate().map(|(position, distance)| term(position, [distance; 2])).sum()
    }

    #[inline]
    fn facts(&self, state: &C, _: &Goal<C>, visit: impl FnMut(u32)) {
        self.facts.each(state, visit);
    }

    #[inline]
    fn fact_changes(&self, from: &C, to: &C, _: &Goal<C>, changes: &mut FactChanges) {
        self.facts.changes(from, to, changes);
    }

    fn symmetries(&self, most: usize) -> Vec<Vec<u32>> {
        self.find_symmetries(most)
    }

    fn parse_state(&self, text: &str) -> Result<C, String> {
        self.definition.notation.parse_state(text).map(|values| C::pack(&values))
    }

    fn show_state(&self, state: &C) -> String {
        self.definition.notation.show_state(&self.values(state))
    }
}

impl<C: Cells> Problem for Puzzle<C> {
    type Move = Step;
    type Cost = f64;

    fn goal(&self) -> &Arc<Goal<C>> {
        &self.goal
    }

    fn goal_at(&self, state: &C, _: &Goal<C>) -> Goal<C> {
        Goal::new(vec![Pattern::of_state(&self.values(state))], self.definition.sizes.len())
    }

    #[inline(always)]
    fn is_goal(&self, state: &C, goal: &Goal<C>) -> bool {
        goal.is_met_by(state)
    }

    fn goal_state(&self, goal: &Goal<C>, stream: &mut Stream) -> C {
        goal.random_state(&self.definition, self.keeps_values, stream)
    }

    #[inline]
    fn successors(&self, state: &C, _: &Goal<C>, mut visit: impl FnMut(Step, C, f64)) {
        self.definition.forward.each_successor(
            &self.definition.tables,
            state,
            #[inline(always)]
            |step, rule, next| visit(step, next, rule.cost),
        );
    }

    fn random_instance(&self, stream: &mut Stream) -> Instance<Self> {
        if let Notation::Stack(count) = self.definition.notation {
            let mut stack = Vec::from_iter(0..count as u16);
            stack.shuffle(stream);
            return self.instance(C::pack(&stack));
        }
        // The length varies, because a walk's end may be tied to its length modulo some number.
        let steps = self.mixing() + stream.random_range(0..60);
        self.instance_near_goal(steps, stream)
    }

    fn walk_back(&self, goal: &Arc<Goal<C>>, steps: usize, stream: &mut Stream) -> C {
        self.gait.walk(&self.definition, self.goal_state(goal, stream), steps, stream)
    }

    fn is_cut_off(&self, state: &C, goal: &Goal<C>) -> bool {
        let values = self.values(state);
        goal.patterns.iter().all(|pattern| {
            let wanted = || pattern.constants.iter().map(|&(_, value)| value).collect::<Vec<_>>();
            if let Notation::Pieces(pieces) = &self.definition.notation {
                return pieces.is_twisted_from(&values, &wanted());
            }
            let domains = &self.definition.domains;
            let mut spare: Vec<_> = domains.iter().zip(&values).filter(|_| self.keeps_values).collect();
            let mut take = |(position, value): &(u16, u16)| {
                spare
                    .iter()
                    .position(|&held| held == (&domains[usize::from(*position)], value))
                    .map(|place| spare.swap_remove(place))
            };
            self.keeps_values && pattern.constants.iter().any(|test| take(test).is_none())
        })
    }

    fn state_bytes(&self, state: &C) -> usize {
        size_of::<C>() + state.owned_bytes()
    }

    fn parse_goal(&self, text: &str) -> Result<Goal<C>, String> {
        Ok(Goal::new(self.definition.notation.parse_goals(text)?, self.definition.sizes.len()))
    }

    fn parse_instances(&self, text: &str) -> Result<Vec<Instance<Self>>, LineError> {
        Ok(self.definition.notation.parse_states(text)?.iter().map(|values| self.instance(C::pack(values))).collect())
    }

    fn show_goal(&self, goal: &Goal<C>) -> String {
        self.definition.notation.show_goals(&goal.patterns)
    }

    fn show_move(&self, step: Step) -> String {
        self.definition.forward.list[step.rule as usize].name.clone()
    }
}
