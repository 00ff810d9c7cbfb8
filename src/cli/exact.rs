//! `heurlab exact`.

use super::options::{EvaluatorOptions, FormatOption, ProblemOptions, given_or_random};
use super::output::print;
use crate::Result;
use crate::learn::{Measure, Record};
use crate::problem::{Problem, WithProblem};
use crate::report::Sheet;
use crate::report::statistics::mean;
use crate::search::{Effort, Ending, SearchSettings, enumerate};

/// Enumerate a small problem, and judge an evaluator against its exact distances
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  heurlab exact tiles:3x3 --goal spiral --evaluator manhattan\n  \
    heurlab exact tiles:3x3 --at 31")]
pub(super) struct Exact {
    #[command(flatten)]
    problem: ProblemOptions,
    /// Enumerate the states that can be reached from this one [default: a random start]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    state: Option<String>,
    /// Give a row for each distance
    #[arg(long)]
    by_distance: bool,
    /// List the states at this distance
    #[arg(long, value_name = "DISTANCE", conflicts_with = "by_distance")]
    at: Option<f64>,
    #[command(flatten)]
    evaluator: EvaluatorOptions,
    #[command(flatten)]
    format: FormatOption,
}

impl Exact {
    pub fn run(self) -> Result<()> {
        self.problem.with(&self)
    }
}

impl WithProblem for &Exact {
    type Output = ();

    fn apply<P: Problem>(self, problem: P) -> Result<()> {
        let (evaluator, _) = self.evaluator.build(&problem, &SearchSettings::weighted(1.0))?;
        let instance = given_or_random(&problem, self.state.as_deref(), self.evaluator.seed)?;
        let mut states = enumerate(&problem, &instance)?;
        states.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut valuer = evaluator.valuer();
        let mut value = |state| {
            crate::search::usable_value(&problem, state, &instance.goal, valuer.value(&problem, state, &instance.goal))
        };
        if let Some(wanted) = self.at {
            let mut sheet = Sheet::new(["state"]);
            sheet.rows.extend(
                states.iter().filter(|state| state.1 == wanted).map(|state| vec![problem.show_state(&state.0).into()]),
            );
            return print(sheet, self.format.format);
        }
        let solvable = &states[..states.partition_point(|state| state.1.is_finite())];
        let judged = solvable.iter().map(|(state, optimal)| {
            Ok(Record {
                start_value: value(state)?,
                optimal: *optimal,
                ..Record::new(Ending::Solved, Effort::default())
            })
        });
        let mut records: Vec<Record> = judged.collect::<Result<_>>()?;
        print(
            if self.by_distance { by_distance(&records) } else { in_all(states.len(), &mut records) },
            self.format.format,
        )
    }
}

fn by_distance(records: &[Record]) -> Sheet {
    let mut sheet = Sheet::new(["distance", "states", "mean_value"]);
    for equals in records.chunk_by(|a, b| a.optimal == b.optimal) {
        sheet.rows.push(vec![
            Sheet::number(equals[0].optimal),
            equals.len().into(),
            mean(equals.iter().map(|record| record.start_value)).into(),
        ]);
    }
    sheet
}

fn in_all(states: usize, records: &mut [Record]) -> Sheet {
    Record::rank(records);
    let measures = ["estimate_error", "rank_correlation", "overestimates"];
    let mut sheet =
        Sheet::new(["states", "solvable", "mean_distance", "greatest_distance"].into_iter().chain(measures));
    let distances =
        [mean(records.iter().map(|record| record.optimal)), records.last().map_or(f64::NAN, |record| record.optimal)];
    let figures = measures.into_iter().filter_map(Measure::named).map(|measure| measure.mean(records).into());
    sheet.rows.push(
        [states.into(), records.len().into()].into_iter().chain(distances.map(Sheet::number)).chain(figures).collect(),
    );
    sheet
}
