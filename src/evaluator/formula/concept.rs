//! What makes a formula a hierarchy that can be explained: its concepts, and its words.

use serde::{Deserialize, Serialize};

use crate::document::is_default;

/// A named formula or a feature, with the words for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Concept {
    /// Its part in the hierarchy.
    #[serde(skip_serializing_if = "is_default")]
    pub kind: ConceptKind,
    /// What follows "much better". Left out, it is the name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub says: Option<String>,
    /// For a coefficient: what follows "much better" where a move gains by lowering it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lowered: Option<String>,
    /// The primitive to cite for it, where that bears it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cites: Option<String>,
    /// Its text. Left out, the name is that of a feature, or of one of the named formulas.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
}

/// A concept's part in a hierarchy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ConceptKind {
    /// Something that can be given as a reason.
    #[default]
    Concept,
    /// Too broad to be a reason, so an explanation looks inside it.
    Collection,
    /// An application coefficient: it weighs other concepts by the situation.
    Coefficient,
}

/// Something to say of a position, if a formula is not 0 there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remark {
    /// The formula.
    pub when: String,
    /// The words. A formula between `{` and `}` is replaced by its value.
    pub says: String,
}

impl Remark {
    /// The words in pieces: text, then a formula, and so on in turn.
    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        self.says.split(['{', '}'])
    }
}
