//! The ways of naming an evaluator, on the command line and in an experiment.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Serialize;
use toml::{Table, Value};

use super::{Evaluator, Formula, FormulaSource, Network, NetworkShape, Parameter, Purpose, Shipped};
use crate::document::{Document, decode};
use crate::problem::Profile;
use crate::random::Stream;
use crate::{Error, Result};

/// Where an evaluator comes from.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[expect(clippy::large_enum_variant, reason = "there is one for each method")]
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
    /// The trained network that comes with heurlab, or else the problem's built-in formula.
    BuiltIn {
        /// It is `built-in`.
        named: String,
    },
}

/// The name of a problem's own hierarchy.
const CONCEPTS: &str = "concepts";
const BUILT_IN: &str = "built-in";

impl EvaluatorSource {
    /// Reads `network`, `built-in`, `concepts`, the path of a file from `folder`, or else a formula's text.
    pub fn from_text(text: &str, folder: &Path) -> Self {
        let file = folder.join(text);
        let is_meant_as_path = text.ends_with(".toml") || text.starts_with(['/', '~']) || text.starts_with("./");
        if text.trim() == "network" {
            Self::Network { network: NetworkShape::default() }
        } else if text.trim() == BUILT_IN {
            Self::BuiltIn { named: BUILT_IN.into() }
        } else if is_meant_as_path || file.is_file() {
            Self::File { file }
        } else {
            Self::Formula(FormulaSource::plain(text))
        }
    }

    /// Reads a text, or a table with `formula`, `network` or `file`. A table that has only
    /// `parameters` changes those of the problem's untuned formula, and one whose formula is `concepts` those of its hierarchy.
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
            Value::Table(table) if table.len() == 1 && table.get("named") == Some(&BUILT_IN.into()) => {
                Ok(Self::from_text(BUILT_IN, folder))
            }
            Value::Table(table) if table.contains_key("formula") => {
                written_out(decode_formula(table)?, profile).map(Self::Formula)
            }
            Value::Table(mut table) => {
                let untuned = FormulaSource::untuned(profile);
                table.insert("formula".into(), untuned.formula.clone().into());
                let given = decode_formula(table)?;
                Ok(Self::Formula(FormulaSource { parameters: changed(untuned.parameters, &given.parameters), ..given }))
            }
            _ => Err(Error::setting("", "expected a formula's text, a file's path, \"network\" or a table")),
        }
    }

    /// Whether it is a network, new or in a file.
    pub fn is_network(&self, purpose: &Purpose) -> bool {
        match self {
            Self::Network { .. } => true,
            Self::Formula(_) => false,
            Self::BuiltIn { .. } => matches!(Shipped::trained_for(purpose), Ok(Some(Evaluator::Network(_)))),
            Self::File { file } => Document::read(file).is_ok_and(|file| file.table.contains_key("network")),
        }
    }

    /// Makes the evaluator. Only a new network draws from `stream`.
    pub fn build(&self, purpose: &Purpose, stream: &mut Stream) -> Result<Evaluator> {
        match self {
            Self::Formula(source) => {
                Formula::new(written_out(source.clone(), purpose.profile)?, purpose.profile).map(Evaluator::from)
            }
            Self::BuiltIn { .. } => match Shipped::trained_for(purpose)? {
                Some(network) => Ok(network),
                None => Formula::parse(&purpose.profile.built_in, purpose.profile).map(Evaluator::from),
            },
            Self::Network { network } => {
                Network::random(*network, purpose, stream).map(Evaluator::from).map_err(|error| error.within("network"))
            }
            Self::File { file } => Evaluator::load(file, purpose),
        }
    }
}

/// `parameters` with some `changes`. One that gives no range keeps the old.
fn changed(
    mut parameters: IndexMap<String, Parameter>,
    changes: &IndexMap<String, Parameter>,
) -> IndexMap<String, Parameter> {
    for (name, parameter) in changes {
        let range = parameter.range.or(parameters.get(name).and_then(|own| own.range));
        parameters.insert(name.clone(), Parameter { range, ..parameter.clone() });
    }
    parameters
}

/// `source`, or the problem's hierarchy if it only names that.
fn written_out(source: FormulaSource, profile: &Profile) -> Result<FormulaSource> {
    if source.formula.trim() != CONCEPTS || source.named().next().is_some() {
        return Ok(source);
    }
    let lack = || Error::setting("formula", format!("{} has no hierarchy of its own; give a formula", profile.name));
    let file = Document::parse(Path::new(CONCEPTS), profile.concepts.ok_or_else(lack)?.into())?;
    let own = decode_formula(super::file::heading_and_body(file.table)?.1)?;
    Ok(FormulaSource { parameters: changed(own.parameters, &source.parameters), ..own })
}

/// Decodes a formula's table, in which `w = 3` is short for `w = { start = 3 }`.
pub(super) fn decode_formula(mut table: Table) -> Result<FormulaSource> {
    let parameters = table.get_mut("parameters").and_then(Value::as_table_mut).into_iter().flatten();
    for (_, parameter) in parameters.filter(|(_, parameter)| !parameter.is_table()) {
        *parameter = Table::from_iter([("start".to_owned(), parameter.clone())]).into();
    }
    decode(table)
}
