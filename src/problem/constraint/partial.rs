//! An assignment in the making, with forward checking.

use std::sync::Arc;

use super::Model;
use crate::problem::bits::bits;

const UNSET: u32 = u32::MAX;

/// The values that some variables have been given, and those that are left for the others.
pub struct Partial {
    pub(super) model: Arc<Model>,
    /// The words in one variable's set of values.
    words: usize,
    pub(super) sets: Vec<u64>,
    pub(super) variables: Vec<Variable>,
    /// By value: the variables that have it.
    pub(crate) uses: Vec<u32>,
    /// Each value that was struck out, after its variable.
    trail: Vec<[u32; 2]>,
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    value: u32,
    /// How many values it has left.
    pub left: u32,
    /// Its links to variables that have no value.
    pub degree: u32,
    pub failures: u32,
}

impl Variable {
    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.value == UNSET
    }
}

impl Partial {
    pub(crate) fn new(model: &Arc<Model>) -> Self {
        let widest = model.widest();
        let words = widest.div_ceil(64).max(1);
        let (mut sets, mut variables) = (vec![0; words * model.variables()], Vec::new());
        for ((variable, range), set) in (0..).zip(&model.ranges).zip(sets.chunks_mut(words)) {
            range.clone().for_each(|value| set[value as usize / 64] |= 1 << (value % 64));
            let mut degree = 0;
            model.links(variable, |_| degree += 1);
            variables.push(Variable { value: UNSET, left: range.len() as u32, degree, failures: 0 });
        }
        Self { model: Arc::clone(model), words, sets, variables, uses: vec![0; widest], trail: Vec::new() }
    }

    #[inline(always)]
    pub(crate) fn is_open(&self, variable: u32) -> bool {
        self.variables[variable as usize].is_open()
    }

    #[inline(always)]
    pub(super) fn set(&self, variable: u32) -> &[u64] {
        &self.sets[variable as usize * self.words..][..self.words]
    }

    #[inline(always)]
    pub(super) fn has(&self, variable: u32, value: u32) -> bool {
        self.set(variable).get(value as usize / 64).is_some_and(|word| word >> (value % 64) & 1 == 1)
    }

    /// The values that `variable` has left, from the lowest.
    #[inline(always)]
    pub(crate) fn values_left(&self, variable: u32) -> impl Iterator<Item = u32> {
        (0..).zip(self.set(variable)).flat_map(|(place, &word)| bits(word).map(move |bit| 64 * place + bit))
    }

    /// Every variable's value, once all have one.
    pub(crate) fn values(&self) -> Vec<u32> {
        self.variables.iter().map(|variable| variable.value).collect()
    }

    /// What [`retract`](Self::retract) needs in order to come back here.
    pub(crate) fn mark(&self) -> usize {
        self.trail.len()
    }

    #[inline(always)]
    fn strike(&mut self, variable: u32, value: u32) {
        if self.has(variable, value) {
            self.sets[variable as usize * self.words + value as usize / 64] ^= 1 << (value % 64);
            self.variables[variable as usize].left -= 1;
            self.trail.push([variable, value]);
        }
    }

    /// Gives a variable a value, and strikes out what that rules out. It is false at a dead end.
    /// `model` is its own, lent apart so that it can be read while this changes.
    pub(crate) fn assign(&mut self, model: &Model, variable: u32, value: u32) -> bool {
        self.variables[variable as usize].value = value;
        self.uses[value as usize] += 1;
        model.links(variable, |other| self.variables[other as usize].degree -= 1);
        let is_emptied = |&other: &u32| {
            self.is_open(other) && {
                model.clashes(variable, value, other, |clash| self.strike(other, clash));
                self.variables[other as usize].left == 0
            }
        };
        let emptied = model.rivals(variable).iter().copied().find(is_emptied);
        let emptied = emptied.or_else(|| model.columns_of(variable).find_map(|column| self.balance(column)));
        for culprit in emptied.into_iter().flat_map(|emptied| [variable, emptied]) {
            let failures = &mut self.variables[culprit as usize].failures;
            *failures = failures.saturating_add(1);
        }
        emptied.is_none()
    }

    /// Strikes out the values with which a column cannot come to 0. Gives a variable that has none left.
    fn balance(&mut self, column: &[(u32, i64)]) -> Option<u32> {
        let span = |partial: &Self, &(variable, weight): &(u32, i64)| {
            let value = Some(partial.variables[variable as usize].value).filter(|&value| value != UNSET);
            let left = || partial.values_left(variable);
            let ends = [value.or_else(|| left().next()), value.or_else(|| left().last())];
            let [first, last] = ends.map(|value| weight * i64::from(value.unwrap_or(0)));
            [first.min(last), first.max(last)]
        };
        let [least, most] = column.iter().map(|term| span(self, term)).fold([0, 0], |a, b| [a[0] + b[0], a[1] + b[1]]);
        if least > 0 || most < 0 {
            return Some(column[0].0);
        }
        column.iter().find_map(|term @ &(variable, weight)| {
            let [own_least, own_most] = span(self, term);
            let fits = own_most - most..=own_least - least;
            for value in self.model.ranges[variable as usize].clone() {
                if self.is_open(variable) && !fits.contains(&(weight * i64::from(value))) {
                    self.strike(variable, value);
                }
            }
            (self.variables[variable as usize].left == 0).then_some(variable)
        })
    }

    /// Undoes the last assignment, which was made at `mark`.
    pub(crate) fn retract(&mut self, model: &Model, variable: u32, mark: usize) {
        let value = std::mem::replace(&mut self.variables[variable as usize].value, UNSET);
        self.uses[value as usize] -= 1;
        model.links(variable, |other| self.variables[other as usize].degree += 1);
        for [other, value] in self.trail.drain(mark..) {
            self.sets[other as usize * self.words + value as usize / 64] |= 1 << (value % 64);
            self.variables[other as usize].left += 1;
        }
    }
}
