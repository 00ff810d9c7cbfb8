//! The ways of naming an evaluator, on the command line and in an experiment.

use std::path::{Path, PathBuf};

use serde::Serialize;
use toml::{Table, Value};

use super::{Evaluator, Formula, FormulaSource, Network, NetworkShape, Purpose};
use crate::document::{Document, decode};
use crate::problem::Profile;
use crate::random::Stream;
use crate::{Error, Result};

/// Where an evaluator comes from.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum EvaluatorSource {
    /// A formula.
    Formula(FormulaSource),
    /// A new network with random weights.
    Network {
        /// Its size.
        network: NetworkShape,
    },
    /// An evaluator file.
    File {
        /// Its path.
        file: PathBuf,
    },
}

impl EvaluatorSource {
    /// Reads `network`, the path of a file from `folder`, or else a formula's text.
    pub fn from_text(text: &str, folder: &Path) -> Self {
        let file = folder.join(text);
        let is_meant_as_path = text.ends_with(".toml") || text.starts_with(['/', '~']) || text.starts_with("./");
        if text.trim() == "network" {
            Self::Network { network: NetworkShape::default() }
        } else if is_meant_as_path || file.is_file() {
            Self::File { file }
        } else {
            Self::Formula(FormulaSource::plain(text))
        }
    }

    /// Reads a text, or a table with `formula`, `network` or `file`. A table that has only
    /// `parameters` changes those of the problem's untuned formula.
    pub fn from_value(value: Value, folder: &Path, profile: &Profile) -> Result<Self> {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct NetworkTable {
            network: NetworkShape,
        }
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct FileTable {
            file: PathBuf,
        }
        match value {
            Value::String(text) => Ok(Self::from_text(&text, folder)),
            Value::Table(table) if table.contains_key("network") => {
                decode(table).map(|NetworkTable { network }| Self::Network { network })
            }
            Value::Table(table) if table.contains_key("file") => {
                decode(table).map(|FileTable { file }| Self::File { file: folder.join(file) })
            }
            Value::Table(table) if table.contains_key("formula") => decode_formula(table).map(Self::Formula),
            Value::Table(mut table) => {
                let mut untuned = FormulaSource::untuned(profile);
                table.insert("formula".into(), untuned.formula.into());
                let mut given = decode_formula(table)?;
                for (name, mut parameter) in given.parameters {
                    parameter.range = parameter.range.or(untuned.parameters.get(&name).and_then(|own| own.range));
                    untuned.parameters.insert(name, parameter);
                }
                given.parameters = untuned.parameters;
                Ok(Self::Formula(given))
            }
            _ => Err(Error::setting("", "expected a formula's text, a file's path, \"network\" or a table")),
        }
    }

    /// Whether it is a network, new or in a file.
    pub fn is_network(&self) -> bool {
        match self {
            Self::Network { .. } => true,
            Self::Formula(_) => false,
            Self::File { file } => Document::read(file).is_ok_and(|file| file.table.contains_key("network")),
        }
    }

    /// Makes the evaluator. Only a new network draws from `stream`.
    pub fn build(&self, purpose: &Purpose, stream: &mut Stream) -> Result<Evaluator> {
        match self {
            Self::Formula(source) => Formula::new(source.clone(), purpose.profile).map(Evaluator::from),
            Self::Network { network } => {
                Network::random(*network, purpose, stream).map(Evaluator::from).map_err(|error| error.within("network"))
            }
            Self::File { file } => Evaluator::load(file, purpose),
        }
    }
}

/// Decodes a formula's table, in which `w = 3` is short for `w = { start = 3 }`.
pub(super) fn decode_formula(mut table: Table) -> Result<FormulaSource> {
    let parameters = table.get_mut("parameters").and_then(Value::as_table_mut).into_iter().flatten();
    for (_, parameter) in parameters.filter(|(_, parameter)| !parameter.is_table()) {
        *parameter = Table::from_iter([("start".to_owned(), parameter.clone())]).into();
    }
    decode(table)
}
