//! Sweeps: the same experiment at each point of a grid of settings.

use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Table, Value};

use super::settings::assign;
use crate::document::decode;
use crate::error::require;
use crate::{Error, Result};

const MOST_POINTS: usize = 2000;
/// The settings under which a sweep may reach. Any other name is a parameter's.
const SECTIONS: [&str; 7] = ["search", "evaluator", "method", "budget", "test", "sequence", "program"];
const FIXED: [&str; 4] = ["problem", "goal", "seeds", "seed"];

/// The swept settings' values at one point.
pub(super) type Point = IndexMap<String, Value>;

/// Evenly spaced values, with both ends.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spaced {
    from: f64,
    to: f64,
    count: usize,
}

/// Every point of the grid in `sweep`. With no sweep there is one, at which nothing is set.
pub(super) fn points(sweep: &Table) -> Result<Vec<Point>> {
    let mut axes = Vec::new();
    gather("", sweep, &mut axes).map_err(|error| error.within("sweep"))?;
    let size = axes.iter().fold(1usize, |size, (_, values)| size.saturating_mul(values.len()));
    require(size <= MOST_POINTS, "sweep", &format!("the grid has {size} points, and the limit is {MOST_POINTS}"))?;
    let extend = |points: Vec<Point>, (key, values): &(String, Vec<Value>)| {
        let with =
            |point: &Point, value: &Value| point.clone().into_iter().chain([(key.clone(), value.clone())]).collect();
        points.iter().flat_map(|point| values.iter().map(move |value| with(point, value))).collect()
    };
    Ok(axes.iter().fold(vec![Point::new()], extend))
}

fn gather(prefix: &str, table: &Table, axes: &mut Vec<(String, Vec<Value>)>) -> Result<()> {
    for (key, value) in table {
        let key = format!("{prefix}{key}");
        require(
            !FIXED.contains(&key.as_str()),
            &key,
            "this cannot be swept, since every point has the same tests and seeds",
        )?;
        let values = match value {
            Value::Array(values) => values.clone(),
            Value::Table(range) if range.contains_key("from") => {
                let Spaced { from, to, count } = decode(range.clone()).map_err(|error| error.within(&key))?;
                require((2..=MOST_POINTS).contains(&count), &key, &format!("`count` must be from 2 to {MOST_POINTS}"))?;
                (0..count).map(|place| tidy(from + (to - from) * place as f64 / (count - 1) as f64)).collect()
            }
            Value::Table(inner) => {
                gather(&format!("{key}."), inner, axes)?;
                continue;
            }
            _ => return Err(Error::setting(key, "expected a list of values, or `{ from = 0, to = 1, count = 11 }`")),
        };
        let are_distinct =
            values.iter().take(MOST_POINTS).enumerate().all(|(place, value)| !values[..place].contains(value));
        require(!values.is_empty() && are_distinct, &key, "give at least one value, and each only once")?;
        axes.push((key, values));
    }
    Ok(())
}

/// A number as a person would have typed it: 0.3, not 0.30000000000000004, and 2, not 2.0.
fn tidy(number: f64) -> Value {
    let number = format!("{number:.11e}").parse().unwrap_or(number);
    if number.fract() == 0.0 && number.abs() < 1e15 { Value::Integer(number as i64) } else { Value::Float(number) }
}

/// The setting that a swept `key` stands for.
pub(super) fn setting_of(key: &str, experiment: &Table) -> String {
    let section = if experiment.contains_key("program") { "parameters" } else { "evaluator.parameters" };
    match key.split('.').next() {
        Some(first) if SECTIONS.contains(&first) => key.into(),
        _ => format!("{section}.{}", key.trim_start_matches("parameters.")),
    }
}

/// The experiment at one point.
pub(super) fn at_point(experiment: &Table, point: &Point) -> Result<Table> {
    let mut table = experiment.clone();
    for (key, value) in point {
        let setting = setting_of(key, experiment);
        // A parameter that has a range keeps it, and starts from the swept value.
        let old = setting.split('.').try_fold(experiment, |table, step| table.get(step)?.as_table());
        let is_start = old.is_some() && setting.contains("parameters.") && !value.is_table();
        assign(&mut table, &if is_start { format!("{setting}.start") } else { setting }, value.clone())?;
    }
    Ok(table)
}
