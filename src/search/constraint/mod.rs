//! Constraint search: backtracking with forward checking, and repair by min-conflicts.

mod agenda;
mod backtrack;
mod repair;

use std::sync::Arc;

use super::{Algorithm, Effort, Ending, SearchSettings};
use crate::Result;
use crate::error::require;
use crate::evaluator::Evaluator;
use crate::problem::constraint::{Constraints, Model, Rule};
use crate::random::Stream;

/// The assignments, or repairs, after which a search resigns by default.
const USUAL_LIMIT: u64 = 3_000_000;
/// The same for a search that counts.
const COUNTING_LIMIT: u64 = 100_000_000;
/// Backtracking needs memory for every square of the board.
const MOST_QUEENS: usize = 2000;

/// What a constraint search found.
#[derive(Clone, Debug, Default)]
pub struct Assignment {
    /// A count that ran out of assignments is resigned, whatever it had found.
    pub ending: Ending,
    /// Each variable's value in the first solution, or where min-conflicts resigned. Otherwise it is empty.
    pub values: Vec<u32>,
    /// The variables, in the order in which backtracking gave them those values.
    pub order: Vec<u32>,
    /// The solutions that were found.
    pub solutions: u64,
    /// The variables that were chosen or repaired are `developed`, and the values that were given are `generated`.
    pub effort: Effort,
}

/// Searches for values that meet every constraint. Only min-conflicts draws from `stream`, and only backtracking reads `evaluator`.
///
/// ```
/// use heurlab::evaluator::Formula;
/// use heurlab::problem::{Observable, constraint::Constraints};
/// use heurlab::random::Streams;
/// use heurlab::search::{SearchSettings, constraint::satisfy};
///
/// let sums = Constraints::cryptarithm();
/// let (sum, fewest_values) = (sums.parse_instance("SEND+MORE=MONEY").unwrap(), Formula::parse("values", sums.profile())?);
/// let stream = &mut Streams::new(1, "").stream("repair", 0);
/// let found = satisfy(&sums, &sum, &fewest_values.into(), &SearchSettings::default(), stream)?;
/// assert_eq!(sum.show(&found.values), "9567+1085=10652");
/// # Ok::<(), heurlab::Error>(())
/// ```
pub fn satisfy(
    problem: &Constraints,
    model: &Arc<Model>,
    evaluator: &Evaluator,
    settings: &SearchSettings,
    stream: &mut Stream,
) -> Result<Assignment> {
    check(model, settings)?;
    satisfy_unchecked(problem, model, evaluator, settings, stream)
}

/// [`satisfy`], for settings that have passed [`check`].
pub(crate) fn satisfy_unchecked(
    problem: &Constraints,
    model: &Arc<Model>,
    evaluator: &Evaluator,
    settings: &SearchSettings,
    stream: &mut Stream,
) -> Result<Assignment> {
    let limit = limit_of(settings);
    let mut found = match settings.name {
        Algorithm::MinConflicts => repair::repair(model, limit, stream),
        _ if model.is_overfull() => Assignment { ending: Ending::Unreachable, ..Assignment::default() },
        _ => backtrack::backtrack(problem, model, evaluator, settings.count, limit)?,
    };
    found.effort.tree_size = found.effort.generated;
    Ok(found)
}

pub(crate) fn limit_of(settings: &SearchSettings) -> u64 {
    settings.resign.unwrap_or(if settings.count { COUNTING_LIMIT } else { USUAL_LIMIT })
}

/// Refuses settings that make no sense for constraints, or for this many queens.
pub(crate) fn check(model: &Model, settings: &SearchSettings) -> Result<()> {
    let is_repair = settings.name == Algorithm::MinConflicts;
    let is_known = is_repair || matches!(settings.name, Algorithm::Usual | Algorithm::Backtracking);
    require(is_known, "name", "a constraint problem's search is backtracking or min-conflicts")?;
    settings.allow_only(&["name", "resign", "count"], "a constraint search has no such setting")?;
    require(!(is_repair && settings.count), "count", "min-conflicts cannot count; use backtracking")?;
    let fits = is_repair || model.rule != Rule::Queens || model.variables() <= MOST_QUEENS;
    require(
        fits,
        "name",
        &format!(
            "backtracking is limited to {MOST_QUEENS} queens; min-conflicts places more, but does not count or learn"
        ),
    )
}
