//! The evaluator file: TOML that says what it was made for.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::purpose::Heading;
use super::source::decode_formula;
use super::{Evaluator, Formula, Network, NetworkShape, Purpose, Rote};
use crate::document::{Document, decode, encode, split};
use crate::{Error, Result, files};

/// The version of the evaluator file that this release writes.
pub const EVALUATOR_FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredNetwork {
    network: NetworkShape,
    /// In Base64.
    weights: String,
}

impl Evaluator {
    /// Reads an evaluator file. One that was made for another problem or goal is refused.
    pub fn load(path: &Path, purpose: &Purpose) -> Result<Self> {
        let document = Document::read(path)?;
        document.check_version(EVALUATOR_FORMAT)?;
        let read = || {
            let (heading, body) = heading_and_body(document.table.clone())?;
            purpose.check(&heading)?;
            Self::from_body(body, purpose)
        };
        read().map_err(|error| document.locate(error))
    }

    pub(super) fn from_body(mut body: Table, purpose: &Purpose) -> Result<Self> {
        if let Some(memory) = body.remove("memory") {
            let bytes =
                BASE64.decode(memory.as_str().unwrap_or("?")).map_err(|cause| Error::setting("memory", cause))?;
            return Ok(Self::Rote(
                Rote::from_bytes(Formula::new(decode_formula(body)?, purpose.profile)?, &bytes)?.into(),
            ));
        }
        if !body.contains_key("network") {
            return Formula::new(decode_formula(body)?, purpose.profile).map(Self::from);
        }
        let stored: StoredNetwork = decode(body)?;
        let bytes = BASE64.decode(stored.weights).map_err(|cause| Error::setting("weights", cause))?;
        Network::from_bytes(stored.network, purpose, &bytes).map(Self::from)
    }

    /// Writes an evaluator file, whole or not at all.
    pub fn save(&self, path: &Path, purpose: &Purpose) -> Result<()> {
        let mut table = encode(&purpose.heading())?;
        let body = match self {
            Self::Formula(formula) => with_values(encode(&formula.source())?),
            Self::Network(network) => {
                encode(&StoredNetwork { network: network.shape(), weights: BASE64.encode(network.to_bytes()) })?
            }
            Self::Rote(rote) => {
                table.insert("memory".into(), BASE64.encode(rote.to_bytes()).into());
                with_values(encode(&rote.formula.source())?)
            }
        };
        table.extend(body);
        files::write(path, table.to_string())
    }
}

pub(super) fn heading_and_body(table: Table) -> Result<(Heading, Table)> {
    let (heading, body) = split(table, &["version", "problem", "fingerprint", "goal"]);
    Ok((decode(heading)?, body))
}

/// A learned parameter has a `value`, where one that is yet to be learned has a `start`.
fn with_values(mut formula: Table) -> Table {
    let parameters = formula.get_mut("parameters").and_then(Value::as_table_mut).into_iter().flatten();
    for parameter in parameters.filter_map(|(_, parameter)| parameter.as_table_mut()) {
        let rename = |(key, value): (String, Value)| (if key == "start" { "value".into() } else { key }, value);
        *parameter = std::mem::take(parameter).into_iter().map(rename).collect();
    }
    formula
}
