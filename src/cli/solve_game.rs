//! `heurlab solve` on a game's positions.

use std::time::Instant;

use serde_json::json;

use super::output::tell;
use super::solution_table::{Printer, Row, effort_fields};
use crate::Result;
use crate::evaluator::Evaluator;
use crate::problem::Game;
use crate::report::{Format, Sheet, rounded};
use crate::search::game::{Analysis, DEEPEST, GameSearch, Tally};
use crate::search::{Algorithm, Effort, SearchSettings, each_on};

/// The positions after which a search with no depth stops deepening.
const USUAL_LIMIT: u64 = 1_000_000;

/// With no depth given: to the end if the game allows, and otherwise as deep as the positions last.
pub(super) fn usual_search<G: Game>(given: SearchSettings) -> SearchSettings {
    match given {
        SearchSettings { depth: None, name: Algorithm::Usual, .. } if G::IS_SOLVABLE => {
            SearchSettings { name: Algorithm::Exact, ..given }
        }
        SearchSettings { depth: None, name, resign, .. } if name != Algorithm::Exact => {
            SearchSettings { depth: Some(DEEPEST), resign: resign.or(Some(USUAL_LIMIT)), ..given }
        }
        _ => given,
    }
}

fn row<G: Game>(
    game: &G,
    number: usize,
    start: &G::State,
    Analysis { worth, line, tally }: &Analysis<G>,
    seconds: f64,
) -> Row {
    let Tally { developed, generated, valued } = *tally;
    let outcome = if worth.is_proved { "solved" } else { "resigned" };
    let mut row =
        vec![("instance", json!(number + 1)), ("outcome", json!(outcome)), ("value", Sheet::number(worth.value))];
    let fields = effort_fields(&Effort::of_line(line.len(), developed, generated), seconds);
    row.extend([&fields[..4], &[("valued", valued.into())], &fields[4..]].concat());
    row.push(("state", game.show_state(line.last().map_or(start, |last| &last.1)).into()));
    row.push(("moves", line.iter().map(|&(name, _)| game.show_move(name)).collect()));
    row
}

pub(super) fn solve_all<G: Game>(
    game: &G,
    states: &[G::State],
    roll: Option<usize>,
    evaluator: &Evaluator,
    settings: &SearchSettings,
    format: Format,
) -> Result<()> {
    let printer = Printer::new(format, states.len());
    let prepare = || GameSearch::new(game, evaluator, settings);
    let found = each_on(rayon::current_num_threads(), states.len(), prepare, |search, number| {
        printer.print(number, || {
            let began = Instant::now();
            let (analysis, seconds) = (search.analyse(&states[number], roll)?, began.elapsed().as_secs_f64());
            let row = row(game, number, &states[number], &analysis, seconds);
            Ok((row, seconds, (analysis.worth.is_proved, analysis.tally)))
        })
    })?;
    let found = printer.finish(found)?;
    if states.len() > 1 {
        let mean = |count: fn(&Tally) -> u64| {
            rounded(found.iter().map(|found| count(&found.1)).sum::<u64>() as f64 / states.len() as f64)
        };
        let solved = found.iter().filter(|found| found.0).count();
        let [developed, generated, valued] =
            [mean(|tally| tally.developed), mean(|tally| tally.generated), mean(|tally| tally.valued)];
        tell(format_args!(
            "{solved} solved, {} resigned. Means over all: developed {developed}, generated {generated}, valued {valued}.",
            states.len() - solved
        ));
    }
    Ok(())
}
