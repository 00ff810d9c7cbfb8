//! The experiment file.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::document::decode;
use crate::error::require;
use crate::learn::Budget;
use crate::search::SearchSettings;
use crate::{Error, Result};

/// The version of the experiment file that this release reads.
pub const EXPERIMENT_FORMAT: u32 = 1;
const MOST_SEEDS: u64 = 10_000;
const MOST_INSTANCES: usize = 1_000_000;

/// An experiment's settings, as far as they can be read without its problem.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    pub version: Option<u32>,
    pub title: Option<String>,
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
    #[serde(default)]
    pub method: Vec<Table>,
}

fn one() -> u64 {
    1
}

/// One test set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TestSettings {
    pub label: Option<String>,
    pub random: Option<usize>,
    /// Chooses the random instances. It has nothing to do with the methods' seeds.
    pub seed: Option<u64>,
    pub file: Option<PathBuf>,
    pub search: Option<SearchSettings>,
}

impl TestSettings {
    fn check(&self) -> Result<()> {
        require(self.random.is_none() || self.file.is_none(), "file", "give `random` or `file`, not both")?;
        let count_fits = self.random.is_none_or(|count| (1..=MOST_INSTANCES).contains(&count));
        require(count_fits, "random", &format!("must be from 1 to {MOST_INSTANCES}"))?;
        self.search.as_ref().map_or(Ok(()), SearchSettings::check).map_err(|error| error.within("search"))
    }
}

impl Settings {
    pub fn from_table(table: &Table) -> Result<Self> {
        let mut table = table.clone();
        // One of a thing may stand for a list of one.
        for key in ["test", "method", "instances"] {
            if let Some(lone) = table.get_mut(key).filter(|value| !value.is_array()) {
                *lone = vec![lone.clone()].into();
            }
        }
        for method in
            table.get_mut("method").and_then(Value::as_array_mut).into_iter().flatten().filter(|method| method.is_str())
        {
            *method = Table::from_iter([("name".to_owned(), method.clone())]).into();
        }
        let limits = table.get("budget").and_then(Value::as_table).map(Table::len);
        require(limits.is_some_and(|limits| limits == 1) || !table.contains_key("budget"), "budget", BUDGET_FORM)?;
        let settings: Self = decode(table)?;
        settings.check()?;
        Ok(settings)
    }

    fn check(&self) -> Result<()> {
        require((1..=MOST_SEEDS).contains(&self.seeds), "seeds", &format!("must be from 1 to {MOST_SEEDS}"))?;
        require(self.seed < 1 << 62, "seed", "must be below 2^62")?;
        require(self.budget.is_some() || self.method.is_empty(), "budget", BUDGET_FORM)?;
        self.budget.map_or(Ok(()), Budget::check).map_err(|error| error.within("budget"))?;
        require(
            self.marks.as_ref().is_none_or(|marks| marks.is_sorted_by(|a, b| a < b)),
            "marks",
            "each must be greater than the last",
        )?;
        self.search.check().map_err(|error| error.within("search"))?;
        self.test
            .iter()
            .enumerate()
            .try_for_each(|(number, test)| test.check().map_err(|error| error.within(format!("test.{number}"))))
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
        ["test", .., "file" | "random"] => &["file", "random", "optimal"],
        _ => &[],
    };
    let mut root = Value::Table(std::mem::take(table));
    let outcome = assign_within(&mut root, &steps, rivals, value);
    if let Value::Table(changed) = root {
        *table = changed;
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
        (place @ Value::Table(_), Ok(0)) if !rest.is_empty() => assign_within(place, rest, rivals, value),
        (Value::Table(table), _) => {
            table.retain(|key, _| !rest.is_empty() || key == step || !rivals.contains(&key));
            assign_within(table.entry(step).or_insert_with(|| Table::new().into()), rest, rivals, value)
        }
        (other, _) => Err(format!("{} has no `{step}` in it", crate::error::excerpt(&other.to_string()))),
    }
}
