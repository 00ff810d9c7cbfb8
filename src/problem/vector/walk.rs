//! Random walks away from the goal, from whose ends it can always be reached.

use rand::Rng;
use rand::seq::IndexedRandom;
use smallvec::SmallVec;

use super::rules::{Pattern, Rule, Rules};
use super::{Cells, Definition};
use crate::random::Stream;

/// How often a step is drawn again for turning back.
const TRIES: usize = 6;
/// How often it is drawn again for being a state with no predecessor.
const LOSSY_TRIES: usize = 200;

type Matches<'r> = SmallVec<[&'r Rule; 64]>;

/// What a walk must allow for in the backward rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gait {
    /// They all apply everywhere.
    Free,
    /// They have tests.
    Tested,
    /// A rule that overwrites a value without testing it has a predecessor for each value, and most
    /// of those are states that no real start reaches.
    Lossy,
}

impl Gait {
    pub fn of(definition: &Definition) -> Self {
        let rules = &definition.backward.as_ref().unwrap_or(&definition.forward).list;
        if rules.iter().any(|rule| !rule.choices.is_empty()) {
            Self::Lossy
        } else if rules.iter().all(|rule| rule.test == Pattern::default()) {
            Self::Free
        } else {
            Self::Tested
        }
    }

    /// Where a walk ends. It seldom turns back, and stops at a state with no predecessor.
    pub fn walk<C: Cells>(self, definition: &Definition, mut state: C, steps: usize, stream: &mut Stream) -> C {
        let Definition { forward, backward, tables, .. } = definition;
        let (backward, mut previous, mut matches) =
            (backward.as_ref().unwrap_or(forward), state.clone(), Matches::new());
        for step in 0..steps {
            if step == 0 || self != Self::Free {
                list_matches(backward, &state, &mut matches);
            }
            let real = (self == Self::Lossy)
                .then(|| real_predecessor(definition, backward, &matches, [&previous, &state], stream));
            let Some(next) = real.flatten().or_else(|| onward(draws(&matches, tables, &state, stream), &previous))
            else {
                break;
            };
            previous = std::mem::replace(&mut state, next);
        }
        state
    }
}

/// The first of a few `choices` that does not turn back, or else one that does.
#[inline(always)]
fn onward<C: Cells>(choices: impl Iterator<Item = C>, previous: &C) -> Option<C> {
    let mut can_turn_back = false;
    let next = choices.take(TRIES).inspect(|_| can_turn_back = true).find(|next| next != previous);
    next.or_else(|| can_turn_back.then(|| previous.clone()))
}

/// A predecessor that has one of its own, or else a successor with a move back.
fn real_predecessor<C: Cells>(
    definition: &Definition,
    backward: &Rules,
    matches: &[&Rule],
    [previous, state]: [&C; 2],
    stream: &mut Stream,
) -> Option<C> {
    let (forward, tables, mut others) = (&definition.forward, &definition.tables, Matches::new());
    let found = draws(matches, tables, state, stream).take(LOSSY_TRIES).filter(|next| {
        list_matches(backward, next, &mut others);
        !others.is_empty()
    });
    if let Some(next) = onward(found, previous) {
        return Some(next);
    }
    list_matches(forward, state, &mut others);
    draws(&others, tables, state, stream).take(TRIES).find(|next| {
        let mut leads_back = false;
        forward.each_successor(tables, next, |_, _, back| leads_back |= back == *state);
        leads_back
    })
}

#[inline(always)]
fn list_matches<'r>(rules: &'r Rules, state: &impl Cells, matches: &mut Matches<'r>) {
    matches.clear();
    rules.each_match(state, |_, rule| matches.push(rule));
}

/// The results of random ones among `rules`, without end unless there are none.
#[inline(always)]
fn draws<C: Cells>(rules: &[&Rule], tables: &[u16], state: &C, stream: &mut Stream) -> impl Iterator<Item = C> {
    std::iter::from_fn(move || {
        Some(rules.choose(stream)?.apply(tables, state, |values| stream.random_range(0..values)))
    })
}
