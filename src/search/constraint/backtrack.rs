//! Backtracking, in which one formula chooses each variable and orders its values.

use std::sync::Arc;

use super::Assignment;
use super::agenda::{Agenda, entry};
use crate::evaluator::Evaluator;
use crate::problem::Observable;
use crate::problem::constraint::{Choice, Constraints, Model, Partial, Rule, reads_neighbours, reads_values};
use crate::search::Ending;
use crate::{Error, Result};

/// A variable that has been chosen.
struct Level {
    variable: u32,
    /// Where its values begin among those that wait.
    first_waiting: usize,
    mark: usize,
}

pub(super) fn backtrack(
    problem: &Constraints,
    model: &Arc<Model>,
    evaluator: &Evaluator,
    counts: bool,
    limit: u64,
) -> Result<Assignment> {
    let reads = |kind: fn(usize) -> bool| {
        evaluator.formula().is_none_or(|formula| formula.whole_features().iter().copied().any(kind))
    };
    let (looks_far, orders_values) = (reads(reads_neighbours), reads(reads_values));
    let (mut valuer, fault) = (evaluator.valuer(), std::cell::Cell::new(None));
    let mut score = |variable, value, partial: &Partial| {
        let score = valuer.value(problem, &Choice { variable, value }, partial);
        if !score.is_finite() {
            fault.set(Some((Choice { variable, value }, score)));
        }
        entry(score, value.unwrap_or(variable), model.tie_breaker)
    };
    let (mut partial, mut agenda) = (Partial::new(model), Agenda::new(model.variables()));
    let (mut levels, mut waiting, mut found) = (Vec::<Level>::new(), Vec::new(), Assignment::default());
    loop {
        if looks_far {
            agenda.widen(|variable| model.rivals(variable), |variable| partial.is_open(variable));
        }
        if let Some(variable) =
            agenda.first(|variable| partial.is_open(variable).then(|| score(variable, None, &partial)))
        {
            let (first_waiting, mut has_new_colour) = (waiting.len(), false);
            // If one unused colour fails, so do the others.
            let is_distinct = |&value: &u32| {
                counts
                    || !matches!(model.rule, Rule::Colouring)
                    || partial.uses[value as usize] > 0
                    || !std::mem::replace(&mut has_new_colour, true)
            };
            waiting.extend(
                partial.values_left(variable).filter(is_distinct).map(|value| entry(0.0, value, model.tie_breaker)),
            );
            if let values @ [_, _, ..] = &mut waiting[first_waiting..] {
                for value in values.iter_mut().filter(|_| orders_values) {
                    *value = score(variable, Some(*value as u32), &partial);
                }
                values.sort_unstable_by(|a, b| b.cmp(a));
            }
            levels.push(Level { variable, first_waiting, mark: partial.mark() });
            found.effort.developed += 1;
        } else {
            found.solutions += 1;
            if found.solutions == 1 {
                (found.values, found.order) = (partial.values(), levels.iter().map(|level| level.variable).collect());
                (found.effort.path_length, found.effort.cost) = (levels.len() as u64, levels.len() as f64);
            }
            if !counts {
                return Ok(Assignment { ending: Ending::Solved, ..found });
            }
        }
        if let Some((choice, value)) = fault.get() {
            return Err(Error::NotFinite { state: problem.show_state(&choice), value });
        }

        // On to the next value that meets no dead end, however far back it is.
        loop {
            let Some(&Level { variable, first_waiting, mark }) = levels.last() else {
                let ending = if found.solutions > 0 { Ending::Solved } else { Ending::Unreachable };
                return Ok(Assignment { ending, ..found });
            };
            agenda.touch(variable);
            model.links(variable, |other| {
                if partial.is_open(other) {
                    agenda.touch(other)
                }
            });
            if !partial.is_open(variable) {
                partial.retract(model, variable, mark);
            }
            let Some(value) = (waiting.len() > first_waiting).then(|| waiting.pop()).flatten() else {
                levels.pop();
                continue;
            };
            if found.effort.generated == limit {
                return Ok(found);
            }
            found.effort.generated += 1;
            if partial.assign(model, variable, value as u32) {
                break;
            }
        }
    }
}
