//! Whether new settings are those of a stored run, or that run grown larger.

use toml::{Table, Value};

use super::{Manifest, method_label};
use crate::document::decode;
use crate::error::excerpt;
use crate::learn::Budget;

impl Manifest {
    /// Whether `other` has just the same jobs and tests.
    pub(super) fn is_same_run(&self, other: &Self) -> bool {
        // As text, since NaN is not equal to itself.
        self.settings.to_string() == other.settings.to_string()
            && self.tests == other.tests
            && self.series == other.series
    }

    /// The first way in which `new` differs, other than by more seeds, more methods or a larger budget.
    /// A budget that has given no result yet may also go back, as far as the one that was `reached`.
    pub(super) fn difference(&self, new: &Self, reached: Option<Budget>) -> Option<String> {
        let [old_methods, new_methods] = [self, new]
            .map(|manifest| manifest.settings.get("method").and_then(Value::as_array).cloned().unwrap_or_default());
        for old in &old_methods {
            let Some(place) = new_methods.iter().position(|new| method_label(new) == method_label(old)) else {
                return Some(format!("`method` has {} there, and not here", excerpt(method_label(old))));
            };
            if let Some(difference) = first_difference(&format!("method.{place}"), Some(old), new_methods.get(place)) {
                return Some(difference);
            }
        }
        let [old, levelled] =
            [self.settings.clone(), without_growth(&self.settings, new.settings.clone(), reached)].map(Value::Table);
        let changed = self
            .series
            .iter()
            .find(|old| !new.series.iter().any(|new| new.label() == old.label() && new.digest == old.digest));
        first_difference("", Some(&old), Some(&levelled))
            .or_else(|| (self.tests != new.tests).then(|| "its test instances are not the same".into()))
            .or_else(|| changed.map(|series| format!("`method` has other settings for {}", excerpt(&series.label()))))
    }
}

/// `new`, with whatever has only grown put back as it is in `old`.
fn without_growth(old: &Table, mut new: Table, reached: Option<Budget>) -> Table {
    let budget = |settings: &Table| decode::<Budget>(settings.get("budget")?.clone()).ok();
    let seeds = |settings: &Table| settings.get("seeds").and_then(Value::as_integer);
    let may_change_budget = budget(old).is_none_or(|old| {
        budget(&new).is_some_and(|new| {
            new.exceeds(old) || old.exceeds(new) && reached.is_some_and(|reached| !reached.exceeds(new))
        })
    });
    for (key, is_allowed) in [("method", true), ("seeds", seeds(&new) > seeds(old)), ("budget", may_change_budget)] {
        if is_allowed {
            new.remove(key);
            new.extend(old.get(key).map(|value| (key.to_owned(), value.clone())));
        }
    }
    // A new method may start from a file of its own.
    if let Some(Value::Table(mut files)) = new.remove("contents_of")
        && let Some(known) = old.get("contents_of")
    {
        files.retain(|name, _| known.get(name).is_some());
        new.insert("contents_of".into(), files.into());
    }
    new
}

fn first_difference(key: &str, old: Option<&Value>, new: Option<&Value>) -> Option<String> {
    let inner = |step: &dyn std::fmt::Display| format!("{key}.{step}").trim_start_matches('.').to_owned();
    let show = |value: Option<&Value>| value.map_or("not set".into(), |value| excerpt(&value.to_string()));
    match (old, new) {
        _ if old == new => None,
        (Some(Value::Table(old)), Some(Value::Table(new))) => {
            old.keys().chain(new.keys()).find_map(|step| first_difference(&inner(step), old.get(step), new.get(step)))
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) if old.first().is_some_and(Value::is_table) => {
            (0..old.len().max(new.len())).find_map(|step| first_difference(&inner(&step), old.get(step), new.get(step)))
        }
        _ => Some(format!("`{key}` is {} there, and {} here", show(old), show(new))),
    }
}
