//! The experiment file.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::slurm::Resources;
use super::test_sets::TestSettings;
use crate::document::decode;
use crate::error::{require, unknown};
use crate::learn::{Budget, Measure, Program, Sequence, UNTUNED};
use crate::search::SearchSettings;
use crate::store::{Presentation, Quantity, Scatter};
use crate::{Error, Result};

/// The version of the experiment file that this release reads.
pub const EXPERIMENT_FORMAT: u32 = 1;
/// In place of a method's name: the one that suits the evaluator and the problem.
pub(super) const BEST: &str = "best";
const MOST_SEEDS: u64 = 10_000;

/// An experiment's settings, as far as they can be read without its problem.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    pub version: Option<u32>,
    #[serde(skip_serializing)]
    title: Option<String>,
    #[serde(skip_serializing)]
    about: Option<String>,
    #[serde(skip_serializing)]
    pub compare: Option<String>,
    #[serde(skip_serializing)]
    target: Option<f64>,
    #[serde(default, skip_serializing)]
    published: Vec<Table>,
    #[serde(default, skip_serializing)]
    scatter: Vec<Scatter>,
    pub problem: Option<String>,
    pub goal: Option<String>,
    /// How many seeds each method gets.
    #[serde(default = "one")]
    pub seeds: u64,
    /// The first of them.
    #[serde(default = "one")]
    pub seed: u64,
    pub budget: Option<Budget>,
    /// The counts of developments at which to test.
    pub marks: Option<Vec<u64>>,
    /// Files from which the training starts are drawn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instances: Vec<PathBuf>,
    #[serde(default)]
    pub search: SearchSettings,
    #[serde(default)]
    pub test: Vec<TestSettings>,
    pub evaluator: Option<Value>,
    /// In a game: the opponent.
    pub against: Option<Value>,
    #[serde(default)]
    pub method: Vec<Table>,
    pub sequence: Option<Sequence>,
    pub program: Option<Program>,
    /// A program's parameters.
    #[serde(default, skip_serializing)]
    pub parameters: Table,
    #[serde(default, skip_serializing_if = "Table::is_empty")]
    pub sweep: Table,
    #[serde(default, skip_serializing)]
    pub slurm: Resources,
}

fn one() -> u64 {
    1
}

/// Writes the short forms out: one of a thing stands for a list of one, and a name for a method.
pub(super) fn normalise(table: &mut Table) {
    for key in ["test", "method", "instances", "scatter", "published"] {
        if let Some(lone) = table.get_mut(key).filter(|value| !value.is_array()) {
            *lone = vec![lone.clone()].into();
        }
    }
    let methods = table.get_mut("method").and_then(Value::as_array_mut).into_iter().flatten();
    for method in methods.filter(|method| method.is_str()) {
        *method = Table::from_iter([("name".to_owned(), method.clone())]).into();
    }
    // A budget with no method to spend it means the default one.
    if table.contains_key("budget") && !table.contains_key("method") {
        table.insert("method".into(), vec![Table::from_iter([("name".to_owned(), BEST.into())])].into());
    }
}

impl Settings {
    pub fn from_table(table: &Table) -> Result<Self> {
        let limits = table.get("budget").and_then(Value::as_table).map(Table::len);
        require(limits.is_some_and(|limits| limits == 1) || !table.contains_key("budget"), "budget", BUDGET_FORM)?;
        let mut settings: Self = decode(table.clone())?;
        settings.resolve()?;
        Ok(settings)
    }

    fn resolve(&mut self) -> Result<()> {
        require((1..=MOST_SEEDS).contains(&self.seeds), "seeds", &format!("must be from 1 to {MOST_SEEDS}"))?;
        require(self.seed < 1 << 62, "seed", "must be below 2^62")?;
        let learns = self.method.iter().any(|method| method.get("name").and_then(Value::as_str) != Some(UNTUNED));
        require(self.budget.is_some() || !learns, "budget", BUDGET_FORM)?;
        self.budget.map_or(Ok(()), Budget::check).map_err(|error| error.within("budget"))?;
        require(
            self.program.is_some() || self.parameters.is_empty(),
            "parameters",
            "a formula's parameters belong under [evaluator]",
        )?;
        require(
            self.program.is_some() || !matches!(self.budget, Some(Budget::Trials(_))),
            "budget",
            "only a program has `trials`; give `developments`",
        )?;
        let measures = || Measure::ALL.iter().map(|known| known.name);
        self.compare.iter().try_for_each(|name| {
            require(Measure::named(name).is_some(), "compare", &unknown("measure", name, measures()))
        })?;
        require(self.target.is_none_or(f64::is_finite), "target", "must be a finite number")?;
        self.slurm.arguments().map_err(|error| error.within("slurm"))?;
        self.sequence.map_or(Ok(()), Sequence::check).map_err(|error| error.within("sequence"))?;
        require(
            self.marks.as_ref().is_none_or(|marks| marks.is_sorted_by(|a, b| a < b)),
            "marks",
            "each must be greater than the last",
        )?;
        self.test.resize_with(self.test.len().max(1), TestSettings::default);
        for number in 0..self.test.len() {
            let label = if self.test.len() == 1 { "test".into() } else { format!("test {}", number + 1) };
            self.test[number]
                .resolve(label, if self.program.is_some() { 20 } else { 200 })
                .map_err(|error| error.within(format!("test.{number}")))?;
            let is_new = self.test[..number].iter().all(|other| other.label != self.test[number].label);
            require(is_new, &format!("test.{number}.label"), "another test has this label")?;
        }
        for (number, Scatter { x, y }) in self.scatter.iter().enumerate() {
            for Quantity { test, measure } in [x, y] {
                let (key, labels) = (format!("scatter.{number}"), || self.test.iter().flat_map(|test| &test.label));
                require(Measure::named(measure).is_some(), &key, &unknown("measure", measure, measures()))?;
                test.iter().try_for_each(|test| {
                    require(labels().any(|label| label == test), &key, &unknown("test", test, labels()))
                })?;
            }
        }
        Ok(())
    }

    pub fn refuse_those_of_puzzles(&self) -> Result<()> {
        let given = [
            ("goal", self.goal.is_some()),
            ("instances", !self.instances.is_empty()),
            ("sequence", self.sequence.is_some()),
        ];
        given
            .into_iter()
            .try_for_each(|(key, is_given)| require(!is_given, key, "only an experiment on a puzzle has this"))
    }

    pub fn presentation(self) -> Presentation {
        let Self { title, about, compare, target, published, scatter, .. } = self;
        Presentation { title, about, compare, target, published, scatter }
    }
}

const BUDGET_FORM: &str =
    "give one limit, as in `budget = { developments = 1_000_000 }` or `budget = { seconds = 60 }`";

/// Sets the dotted `key`, in which a number picks from a list, counting from 0.
pub(super) fn assign(table: &mut Table, key: &str, value: Value) -> Result<()> {
    const DEEPEST: usize = 16;
    let steps: Vec<&str> = key.split('.').map(str::trim).collect();
    require(steps.len() <= DEEPEST && !steps.contains(&""), key, "is not the name of a setting")?;
    // A budget and a test set each take one of several forms, so the new form replaces the old.
    let rivals: &[&str] = match steps[..] {
        ["budget", _] => &["developments", "seconds", "trials"],
        ["test", .., "file" | "random" | "positions"] => {
            &["file", "random", "positions", "states", "distance", "optimal"]
        }
        _ => &[],
    };
    let mut root = Value::Table(std::mem::take(table));
    let outcome = assign_within(&mut root, &steps, rivals, value);
    if let Value::Table(changed) = root {
        *table = changed;
        normalise(table);
    }
    outcome.map_err(|why| Error::setting(key, why))
}

fn assign_within(place: &mut Value, steps: &[&str], rivals: &[&str], value: Value) -> Result<(), String> {
    let Some((&step, rest)) = steps.split_first() else {
        *place = value;
        return Ok(());
    };
    match (place, step.parse::<usize>()) {
        (Value::Array(items), Ok(index)) => {
            let count = items.len();
            let item = items.get_mut(index).ok_or_else(|| format!("the list has {count} item(s), counted from 0"))?;
            assign_within(item, rest, rivals, value)
        }
        (Value::Array(items), Err(_)) => {
            items.iter_mut().try_for_each(|item| assign_within(item, steps, rivals, value.clone()))
        }
        (Value::Table(table), _) => {
            table.retain(|key, _| !rest.is_empty() || key == step || !rivals.contains(&key));
            assign_within(table.entry(step).or_insert_with(|| Table::new().into()), rest, rivals, value)
        }
        (other, _) => Err(format!("{} has no `{step}` in it", crate::error::excerpt(&other.to_string()))),
    }
}
