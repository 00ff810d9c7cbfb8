//! TOML files whose every error, of syntax, type or meaning, names its line.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use crate::error::{require, unknown};
use crate::{Error, Result, files};

/// A TOML file's table, with the text that it came from.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub path: PathBuf,
    pub table: Table,
    text: String,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, files::read_text(path)?)
    }

    pub fn parse(path: &Path, text: String) -> Result<Self> {
        match text.parse() {
            Ok(table) => Ok(Self { path: path.to_owned(), table, text }),
            Err::<_, toml::de::Error>(error) => {
                let line = line_at(&text, error.span().map_or(0, |span| span.start));
                Err(Error::at_line(path, line, error.message()))
            }
        }
    }

    /// Refuses a file whose `version` is later than the one that this release writes.
    pub fn check_version(&self, known: u32) -> Result<()> {
        let found = self.table.get("version").and_then(Value::as_integer).unwrap_or(0);
        check_version(found, known).map_err(|error| self.locate(error))
    }

    /// Turns an error about a setting into one that names this file and the line.
    pub fn locate(&self, error: Error) -> Error {
        let Error::Setting { key, message } = &error else { return error };
        if key.is_empty() {
            return Error::Input(format!("{}: {message}", self.path.display()));
        }
        match self.line_of(key) {
            Some(line) => Error::at_line(&self.path, line, &error),
            None => Error::Input(format!("{}: {error}", self.path.display())),
        }
    }

    /// The line of the longest start of the dotted `key` that the text has.
    pub fn line_of(&self, key: &str) -> Option<usize> {
        let root = DeValue::Table(DeTable::parse(&self.text).ok()?.into_inner());
        let mut value = &root;
        let mut offset = None;
        for (place, step) in key.split('.').enumerate() {
            // A quoted key may have dots in it.
            if let Some(whole) = key.splitn(place + 1, '.').last().and_then(|rest| value.get(rest)) {
                return Some(line_at(&self.text, whole.span().start));
            }
            let inner = match (value, step.parse::<usize>()) {
                (DeValue::Array(_), Ok(index)) => value.get(index),
                // A lone table may stand for a list of one.
                (DeValue::Table(_), Ok(0)) => continue,
                _ => value.get(step),
            };
            let Some(inner) = inner else { break };
            offset = Some(inner.span().start);
            value = inner.get_ref();
        }
        offset.map(|offset| line_at(&self.text, offset))
    }
}

/// Refuses a format version that is later than the `known` one.
pub(crate) fn check_version(found: i64, known: u32) -> Result<()> {
    let release = crate::VERSION;
    require(
        found <= known.into(),
        "version",
        &format!("the file has format version {found}, and heurlab {release} reads up to version {known}"),
    )
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Reads settings from TOML values. An error is an [`Error::Setting`] with the path to the fault.
pub(crate) fn decode<T: DeserializeOwned>(value: impl Into<Value>) -> Result<T> {
    serde_path_to_error::deserialize(value.into()).map_err(|error| {
        let steps: Vec<String> =
            error.path().iter().map(|step| step.to_string().trim_matches(['[', ']']).to_owned()).collect();
        Error::setting(steps.join("."), reword(error.inner().message()))
    })
}

/// Puts serde's messages in a user's words.
fn reword(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    for (start, kind) in [("unknown field", "setting"), ("unknown variant", "choice")] {
        if message.starts_with(start) {
            return unknown(kind, quoted.next().unwrap_or_default(), quoted);
        }
    }
    let mut message = message.replace("missing field", "missing setting");
    for whole in ["usize", "u64", "u32"] {
        message = message.replace(&format!("expected {whole}"), "expected a whole number, 0 or more");
    }
    message.replace("expected f64", "expected a number")
}

/// Writes settings as a TOML table.
pub(crate) fn encode(settings: &impl serde::Serialize) -> Result<Table> {
    Table::try_from(settings).map_err(|cause| Error::Failed(format!("settings cannot be written: {cause}")))
}

/// For `skip_serializing_if`.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// For `deserialize_with`: a count, which may be written as `1e6`.
pub(crate) fn whole<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let number: f64 = serde::Deserialize::deserialize(deserializer)?;
    let is_whole = number >= 0.0 && number.fract() == 0.0;
    if is_whole { Ok(number as u64) } else { Err(serde::de::Error::custom("expected a whole number, 0 or more")) }
}

/// The entries of `table` whose keys are among `keys`, and the rest.
pub(crate) fn split(table: Table, keys: &[&str]) -> (Table, Table) {
    table.into_iter().partition(|(key, _)| keys.contains(&key.as_str()))
}
