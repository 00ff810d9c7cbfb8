//! `heurlab solve` on a constraint problem.

use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};

use super::solution_table::{Printer, effort_fields, summarise};
use crate::Result;
use crate::evaluator::Evaluator;
use crate::learn::{Detail, Record};
use crate::problem::constraint::{Constraints, Model};
use crate::random::Streams;
use crate::report::Format;
use crate::search::constraint::{Assignment, satisfy};
use crate::search::{SearchSettings, each_on};

/// Solves `count` instances, which `model` makes from their numbers.
pub(super) fn solve_all(
    problem: &Constraints,
    (count, model): (usize, impl Fn(usize) -> Arc<Model> + Sync),
    evaluator: &Evaluator,
    settings: &SearchSettings,
    seed: u64,
    format: Format,
) -> Result<()> {
    let printer = Printer::new(format, count);
    let solve = |number: usize| {
        let (model, began) = (model(number), Instant::now());
        let stream = &mut Streams::new(seed, "").stream("repair", number as u64);
        let Assignment { ending, values, order, solutions, effort } =
            satisfy(problem, &model, evaluator, settings, stream)?;
        let seconds = began.elapsed().as_secs_f64();
        let mut row = vec![("instance", json!(number + 1)), ("outcome", json!(ending.name()))];
        row.extend(settings.count.then(|| ("solutions", json!(solutions))));
        row.extend(effort_fields(&effort, seconds));
        let moves: Value = order.iter().map(|&variable| model.show_move(variable, values[variable as usize])).collect();
        row.extend([("state", model.show(&values).into()), ("moves", moves)]);
        Ok((row, seconds, Record { detail: Detail::Assignment, ..Record::new(ending, effort) }))
    };
    let records =
        each_on(rayon::current_num_threads(), count, || Ok(()), |(), number| printer.print(number, || solve(number)))?;
    summarise(&mut printer.finish(records)?);
    Ok(())
}
