//! The settings that change only how a run is shown. They never make it a different run.

use std::fmt;

use serde::{Deserialize, Serialize};
use toml::Table;

/// How a run is shown.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Presentation {
    /// The heading of its page.
    pub title: Option<String>,
    /// A paragraph under the heading.
    pub about: Option<String>,
    /// The measure on which the verdict is given.
    pub compare: Option<String>,
    /// The figure whose cost in developments is reported.
    pub target: Option<f64>,
    /// Rows of other people's figures, to be shown beside the run's own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub published: Vec<Table>,
    /// Charts of one measure against another.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scatter: Vec<Scatter>,
}

/// A chart with a dot for each method and point of a sweep.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scatter {
    /// What runs across.
    pub x: Quantity,
    /// What runs up.
    pub y: Quantity,
}

/// A measure on one test set, written `measure` or `test: measure`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Quantity {
    /// The test set's label. Left out, it is the first.
    pub test: Option<String>,
    /// The measure's name.
    pub measure: String,
}

impl From<String> for Quantity {
    fn from(text: String) -> Self {
        let (test, measure) =
            text.rsplit_once(':').map_or((None, text.as_str()), |(test, measure)| (Some(test), measure));
        Self { test: test.map(|test| test.trim().into()), measure: measure.trim().into() }
    }
}

impl From<Quantity> for String {
    fn from(quantity: Quantity) -> Self {
        quantity.to_string()
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.test.iter().try_for_each(|test| write!(formatter, "{test}: "))?;
        formatter.write_str(&self.measure)
    }
}
