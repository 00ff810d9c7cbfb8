//! What a formula can read of a variable, and of a value for it.

use super::partial::Variable;
use super::{Partial, Rule};
use crate::problem::Feature;

const VALUES: usize = 0;
const DEGREE: usize = 1;
const FAILURES: usize = 2;
const OVERLAP: usize = 3;
const PRESSURE: usize = 4;
const SPREAD: usize = 5;
const REMOVES: usize = 6;
const SQUEEZE: usize = 7;

/// A variable to work on next, or a value to try for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    /// The variable's number, from 0.
    pub variable: u32,
    /// There is none while the variable is being chosen.
    pub value: Option<u32>,
}

pub(super) fn list() -> Vec<Feature> {
    [
        ("values", "the values that the variable has left"),
        ("degree", "the variables with no value yet that it constrains, once for each constraint"),
        ("failures", "the dead ends so far in which it was given a value, or was left with none"),
        ("overlap", "the mean of `removes` over its values"),
        ("pressure", "the mean of `squeeze` over its values"),
        ("spread", "`pressure`, with each other variable weighed by its `degree`"),
        ("removes", "the values that this value strikes from other variables; 0 while a variable is chosen"),
        ("squeeze", "the same, each as a share of what its variable has left, over that again"),
        ("off_centre", "how far the variable, or else the value, is from the middle of its range, from 0 to a half"),
    ]
    .map(|(name, about)| Feature::whole(name, about))
    .into()
}

/// Whether a feature of one variable changes with what its rivals have left.
pub(crate) fn reads_neighbours(feature: usize) -> bool {
    (OVERLAP..=SPREAD).contains(&feature)
}

/// Whether a feature tells the values of one variable apart.
pub(crate) fn reads_values(feature: usize) -> bool {
    feature >= REMOVES
}

impl Partial {
    #[inline(always)]
    pub(super) fn feature(&self, feature: usize, Choice { variable, value }: Choice) -> f64 {
        let Variable { left, degree, failures, .. } = self.variables[variable as usize];
        let scarcity = |other: &Variable| 1.0 / (f64::from(other.left) * f64::from(other.left));
        let off_centre = |place: u32, count: usize| ((f64::from(place) + 0.5) / count as f64 - 0.5).abs();
        match (feature, value) {
            (VALUES, _) => left.into(),
            (DEGREE, _) => degree.into(),
            (FAILURES, _) => failures.into(),
            (OVERLAP, _) => self.struck(variable, None, |_| 1.0) / f64::from(left),
            (PRESSURE, _) => self.struck(variable, None, scarcity) / f64::from(left),
            (SPREAD, _) => {
                self.struck(variable, None, |other| f64::from(other.degree) * scarcity(other)) / f64::from(left)
            }
            (REMOVES | SQUEEZE, None) => 0.0,
            (REMOVES, _) => self.struck(variable, value, |_| 1.0),
            (SQUEEZE, _) => self.struck(variable, value, scarcity),
            (_, None) => off_centre(variable, self.variables.len()),
            (_, Some(value)) => off_centre(value, self.model.ranges[variable as usize].end as usize),
        }
    }

    /// The rivals' values that one value strikes out, or that each does in turn, weighed by their variables.
    #[inline(always)]
    fn struck(&self, variable: u32, value: Option<u32>, weight: impl Fn(&Variable) -> f64) -> f64 {
        let rivals = self.model.rivals(variable).iter();
        // To weigh a rival that has a value by 0 is quicker than to branch on it.
        let weighed = |other: u32, count: u32| {
            let rival = &self.variables[other as usize];
            f64::from(count * u32::from(rival.is_open() & (other != variable))) * weight(rival)
        };
        let by_value = |other, value| {
            let mut count = 0;
            self.model.clashes(variable, value, other, |clash| count += u32::from(self.has(other, clash)));
            count
        };
        match (value, self.set(variable)) {
            (Some(value), _) => rivals.map(|&other| weighed(other, by_value(other, value))).sum(),
            (None, &[set]) if !matches!(self.model.rule, Rule::Queens) => {
                rivals.map(|&other| weighed(other, (set & self.sets[other as usize]).count_ones())).sum()
            }
            (None, set) if !matches!(self.model.rule, Rule::Queens) => {
                let shared = |other| set.iter().zip(self.set(other)).map(|(a, b)| (a & b).count_ones()).sum();
                rivals.map(|&other| weighed(other, shared(other))).sum()
            }
            (None, _) => {
                let open = rivals.filter(|&&other| self.is_open(other));
                open.map(|&other| weighed(other, self.values_left(variable).map(|value| by_value(other, value)).sum()))
                    .sum()
            }
        }
    }
}
