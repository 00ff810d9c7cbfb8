//! What is recorded of each search, and the measures that are read from it.

use serde::{Deserialize, Serialize};

use crate::problem::Problem;
use crate::search::{Effort, Ending, Outcome, route};

/// The share by which an optimal cost may be out, for having been written with six digits.
const ROUNDING: f64 = 1e-5;

/// One search, in learning or in a test. What is not known is NaN.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// How it ended.
    pub ending: Ending,
    /// Why it gave no result, if it gave none.
    pub failure: Option<Box<str>>,
    /// Its counts.
    pub effort: Effort,
    /// The evaluator's value of the start.
    pub start_value: f64,
    /// The cost of a cheapest path.
    pub optimal: f64,
    /// Its share of the rank correlation between those two, over its set.
    pub concordance: f64,
    /// How much nearer to the goal the path's end is than its start.
    pub advance: f64,
    /// What kind of trial it was, with what only that kind has.
    pub detail: Detail,
    /// The time taken.
    pub seconds: f64,
}

/// What only one kind of trial has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Detail {
    /// The search of a puzzle.
    Search,
    /// A run of an outside program, with the figure that it printed.
    Program(f64),
    /// One game or a pair.
    Match {
        /// The mean points.
        points: f64,
        /// The share won, with a draw as half.
        score: f64,
    },
    /// The search of a game's position.
    Position {
        /// The logarithm of the lines that minimax would follow, over that of the lines followed.
        depth_gain: f64,
    },
    /// A reading in Go. It is solved if its answer is right.
    Reading {
        /// Whether it gave another answer, and did not just give up.
        is_wrong: bool,
    },
    /// The search of a constraint problem. It is solved if it finds a solution, or proves that there is none.
    Assignment,
    /// The search of a map, with the length of the route that its path was refined into.
    Route(f64),
}

/// A kind of trial. Each has some of the measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trial {
    /// See [`Detail::Search`].
    Search,
    /// See [`Detail::Program`].
    Program,
    /// See [`Detail::Match`].
    Match,
    /// See [`Detail::Position`].
    Position,
    /// See [`Detail::Reading`].
    Reading,
    /// See [`Detail::Assignment`].
    Assignment,
}

impl Detail {
    /// The detail of games that gave these `points`.
    pub fn of_games(points: &[f64]) -> Self {
        let mean = |read: fn(f64) -> f64| points.iter().copied().map(read).sum::<f64>() / points.len() as f64;
        Self::Match { points: mean(|points| points), score: mean(Self::score_of) }
    }

    /// 1 for a win, a half for a draw and 0 for a loss.
    pub fn score_of(points: f64) -> f64 {
        if points == 0.0 { 0.5 } else { f64::from(points > 0.0) }
    }

    fn trial(self) -> Trial {
        match self {
            Self::Search | Self::Route(_) => Trial::Search,
            Self::Assignment => Trial::Assignment,
            Self::Program(_) => Trial::Program,
            Self::Match { .. } => Trial::Match,
            Self::Position { .. } => Trial::Position,
            Self::Reading { .. } => Trial::Reading,
        }
    }

    /// Its numbers, in the order of its fields.
    fn numbers(self) -> [f64; 2] {
        match self {
            Self::Search | Self::Assignment => [f64::NAN; 2],
            Self::Program(only) | Self::Route(only) | Self::Position { depth_gain: only } => [only, f64::NAN],
            Self::Match { points, score } => [points, score],
            Self::Reading { is_wrong } => [is_wrong.into(), f64::NAN],
        }
    }
}

impl Record {
    /// A search of which only the counts are known.
    pub fn new(ending: Ending, effort: Effort) -> Self {
        let unknown = f64::NAN;
        Self {
            ending,
            failure: None,
            effort,
            start_value: unknown,
            optimal: unknown,
            concordance: unknown,
            advance: unknown,
            detail: Detail::Search,
            seconds: unknown,
        }
    }

    /// The record of `outcome`.
    pub fn of<P: Problem>(outcome: &Outcome<P>) -> Self {
        let detail =
            if outcome.route.is_empty() { Detail::Search } else { Detail::Route(route::length(&outcome.route)) };
        Self {
            start_value: outcome.start_value,
            detail,
            seconds: outcome.seconds,
            ..Self::new(outcome.ending, outcome.effort)
        }
    }

    /// A search that failed in the course of its `developed`th development.
    pub fn failed(cause: impl ToString, developed: u64) -> Self {
        let effort = Effort { developed: developed.max(1), ..Effort::default() };
        Self { failure: Some(cause.to_string().into()), advance: 0.0, ..Self::new(Ending::Resigned, effort) }
    }

    /// A run of an outside program. The meter counts it as 1.
    pub fn of_program(figure: Result<f64, String>, seconds: f64) -> Self {
        let record = match &figure {
            Ok(_) => Self::new(Ending::Solved, Effort { developed: 1, ..Effort::default() }),
            Err(cause) => Self::failed(cause, 1),
        };
        Self { detail: Detail::Program(figure.unwrap_or(f64::NAN)), seconds, ..record }
    }

    /// Ranks a set of records against each other, if all their values and optimal costs are known.
    pub fn rank(records: &mut [Self]) {
        if records.iter().all(|record| (record.start_value + record.optimal).is_finite()) {
            let (values, costs): (Vec<_>, Vec<_>) =
                records.iter().map(|record| (record.start_value, record.optimal)).unzip();
            records
                .iter_mut()
                .zip(super::quality::concordances(&values, &costs))
                .for_each(|(record, share)| record.concordance = share);
        }
    }

    /// Refuses an optimal cost that this search has beaten. `number` is the instance's, from 1.
    pub fn check_optimal(&self, number: usize) -> crate::Result<()> {
        let (cost, optimal) = (self.effort.of_path(self.effort.cost), self.optimal);
        if self.is_solved() && cost < optimal * (1.0 - ROUNDING) {
            return Err(crate::Error::Input(format!(
                "instance {number} has a path of cost {cost}, so its optimal cost is not {optimal}, as the file says"
            )));
        }
        Ok(())
    }

    fn excess(&self) -> f64 {
        self.start_value - self.optimal
    }

    /// `solved`, `resigned`, `unreachable` or `failed`, or `done` for a program or a match.
    pub fn outcome(&self) -> &'static str {
        match (&self.failure, self.detail) {
            (Some(_), _) => "failed",
            (_, Detail::Program(_) | Detail::Match { .. }) => "done",
            _ => self.ending.name(),
        }
    }

    /// What the meter counts for it: its developments, or in a game its positions.
    pub fn charge(&self) -> u64 {
        match self.detail {
            Detail::Search | Detail::Route(_) | Detail::Program(_) => self.effort.developed,
            _ => self.effort.generated.max(1),
        }
    }

    /// Whether it reached the goal, or proved that constraints cannot be met.
    pub fn is_solved(&self) -> bool {
        self.ending == Ending::Solved || self.ending == Ending::Unreachable && self.detail == Detail::Assignment
    }

    /// Whether it reached the goal, or won its games.
    pub fn is_won(&self) -> bool {
        if let Detail::Match { score, .. } = self.detail { score == 1.0 } else { self.is_solved() }
    }

    /// The optimal cost over `spent`. A search that found no path has no efficiency.
    fn efficiency(&self, spent: f64) -> f64 {
        match self.is_solved() {
            true if spent == 0.0 => self.optimal * 0.0 + 1.0,
            true => self.optimal / spent,
            false => self.optimal * 0.0,
        }
    }
}

/// A number that describes a search. Over a set of searches it is the mean, resigned ones included.
#[derive(Debug)]
pub struct Measure {
    /// Its column in tables, and its name in a figure of merit.
    pub name: &'static str,
    /// Its title in charts.
    pub title: &'static str,
    /// Whether less is better.
    pub is_cost: bool,
    /// Whether it is a whole number for each search.
    pub is_count: bool,
    trials: &'static [Trial],
    read: fn(&Record) -> f64,
}

const fn gain(name: &'static str, title: &'static str, read: fn(&Record) -> f64) -> Measure {
    Measure { name, title, is_cost: false, is_count: false, trials: &[Trial::Search], read }
}

const fn cost(name: &'static str, title: &'static str, read: fn(&Record) -> f64) -> Measure {
    Measure { is_cost: true, ..gain(name, title, read) }
}

const fn count(name: &'static str, title: &'static str, read: fn(&Record) -> f64) -> Measure {
    Measure { is_count: true, ..cost(name, title, read) }
}

impl Measure {
    /// Every measure.
    pub const ALL: &[Self] = &[
        gain("penetrance", "Penetrance, P/D", |record| record.effort.penetrance()),
        gain("solved", "Share solved", |record| f64::from(u8::from(record.is_solved()))).for_trials(&[
            Trial::Search,
            Trial::Position,
            Trial::Reading,
            Trial::Assignment,
        ]),
        count("path_length", "Path length, P", |record| record.effort.of_path(record.effort.path_length as f64)),
        count("developed", "Nodes developed, D", |record| record.effort.developed as f64).for_trials(&[
            Trial::Search,
            Trial::Position,
            Trial::Reading,
            Trial::Assignment,
        ]),
        gain("progress", "Progress for each development", |record| {
            record.advance / record.effort.developed.max(1) as f64
        }),
        gain("path_efficiency", "Path efficiency, P*/P", |record| {
            record.effort.of_path(record.efficiency(record.effort.cost))
        }),
        gain("development_efficiency", "Development efficiency, P*/D", |record| {
            record.efficiency(record.effort.developed as f64)
        }),
        cost("estimate_error", "Error of the start's value", |record| record.excess().abs()),
        gain("rank_correlation", "Rank correlation with true distance", |record| record.concordance),
        cost("overestimates", "Share of starts overestimated", |record| {
            record.excess() * 0.0 + f64::from(u8::from(record.excess() > 1e-9 + ROUNDING * record.optimal))
        }),
        cost("cost", "Path cost", |record| record.effort.of_path(record.effort.cost)),
        count("generated", "Nodes generated", |record| record.effort.generated as f64).for_trials(&[
            Trial::Search,
            Trial::Match,
            Trial::Position,
            Trial::Reading,
            Trial::Assignment,
        ]),
        count("tree_size", "Tree size, T", |record| record.effort.tree_size as f64),
        gain("figure", "The program's figure", |record| record.detail.numbers()[0]).for_trials(&[Trial::Program]),
        gain("points", "Points for each game", |record| record.detail.numbers()[0]).for_trials(&[Trial::Match]),
        gain("score", "Share of games won, with a draw as half", |record| record.detail.numbers()[1])
            .for_trials(&[Trial::Match]),
        gain("depth_gain", "Depth for the same work, over minimax's", |record| record.detail.numbers()[0])
            .for_trials(&[Trial::Position]),
        cost("wrong", "Share answered wrongly", |record| record.detail.numbers()[0]).for_trials(&[Trial::Reading]),
        cost("route_length", "Length of the refined route", |record| record.detail.numbers()[0]),
        cost("seconds", "Seconds for each instance", |record| record.seconds).for_trials(&[
            Trial::Search,
            Trial::Program,
            Trial::Match,
            Trial::Position,
            Trial::Reading,
            Trial::Assignment,
        ]),
    ];

    const fn for_trials(self, trials: &'static [Trial]) -> Self {
        Self { trials, ..self }
    }

    /// The measure called `name`.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|measure| measure.name == name)
    }

    /// Its value for one record, or NaN if that is not known.
    pub fn of(&self, record: &Record) -> f64 {
        if self.is_of(record.detail.trial()) { (self.read)(record) } else { f64::NAN }
    }

    /// Whether this kind of trial has it.
    pub fn is_of(&self, trial: Trial) -> bool {
        self.trials.contains(&trial)
    }

    /// Whether it judges the evaluator's value of the start, and not the search.
    pub fn is_of_estimate(&self) -> bool {
        ["estimate_error", "rank_correlation", "overestimates"].contains(&self.name)
    }

    /// Whether it needs each instance's optimal cost.
    pub fn needs_optimal(&self) -> bool {
        self.is_of_estimate() || self.name.ends_with("efficiency")
    }

    /// Its place in [`ALL`](Self::ALL).
    pub fn place(&self) -> usize {
        Self::ALL.iter().take_while(|measure| measure.name != self.name).count()
    }

    /// The mean over `records`.
    pub fn mean(&self, records: &[Record]) -> f64 {
        records.iter().map(|record| self.of(record)).sum::<f64>() / records.len() as f64
    }
}
