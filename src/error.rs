//! The one error type, and the wording that all messages share.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// The result of anything in heurlab that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, an argument or a setting is wrong. The message says where and why.
    #[error("{0}")]
    Input(String),
    /// A setting is wrong. Whoever read it from a file turns `key` into a line.
    #[error("`{key}`: {message}")]
    Setting {
        /// The dotted path to the setting, such as `method.0.name`.
        key: String,
        /// What is wrong with it.
        message: String,
    },
    /// An evaluator gave NaN or an infinity, by which no node can be ordered.
    #[error("the evaluator's value is {value} at the state {state}")]
    NotFinite {
        /// The state, as text.
        state: String,
        /// The value that it was given.
        value: f64,
    },
    /// A file could not be written, or a stored one could not be read.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// Ctrl-C or SIGTERM stopped the work.
    #[error("stopped by a signal; the same command goes on from here")]
    Interrupted,
    /// Any other failure that is not the input's fault.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    /// Bad input.
    pub fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    /// Bad input on a line of a file, counted from 1.
    pub fn at_line(path: &Path, line: usize, message: impl Display) -> Self {
        Self::Input(format!("{}, line {line}: {message}", path.display()))
    }

    /// A bad setting.
    pub fn setting(key: impl Display, message: impl Display) -> Self {
        Self::Setting { key: key.to_string(), message: message.to_string() }
    }

    /// For `map_err` on an operation on `path`.
    pub fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self + '_ {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    /// Places an error about input inside the setting `parent`.
    #[must_use]
    pub fn within(self, parent: impl Display) -> Self {
        match self {
            Self::Setting { key, message } if key.is_empty() => Self::setting(parent, message),
            Self::Setting { key, message } => Self::setting(format!("{parent}.{key}"), message),
            Self::Input(message) => Self::setting(parent, message),
            other => other,
        }
    }

    /// Drops the name of the setting, for a text that was not given as one.
    #[must_use]
    pub fn without_key(self) -> Self {
        match self {
            Self::Setting { message, .. } => Self::Input(message),
            other => other,
        }
    }

    /// Whether the user can mend this by changing what they gave.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::Input(_) | Self::Setting { .. } | Self::NotFinite { .. })
    }
}

/// Fails with `message` about the setting `key` unless `holds`. Write `holds` so that NaN fails it.
pub(crate) fn require(holds: bool, key: &str, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::setting(key, message)) }
}

/// Says that `name` is no known `kind`, and suggests the nearest one that is.
pub(crate) fn unknown(kind: &str, name: &str, known: impl IntoIterator<Item: AsRef<str>>) -> String {
    let name = excerpt(name);
    let known: Vec<String> = known.into_iter().map(|k| k.as_ref().to_owned()).collect();
    let lower = name.to_lowercase();
    let distance = |known: &str| strsim::damerau_levenshtein(&lower, &known.to_lowercase());
    match known.iter().min_by_key(|k| distance(k)) {
        None => format!("unknown {kind} `{name}`; there are none here"),
        Some(near) if 2 * distance(near) <= near.len().max(lower.len()) => {
            format!("unknown {kind} `{name}`; did you mean `{near}`?")
        }
        Some(_) => format!("unknown {kind} `{name}`; choose from {}", known.join(", ")),
    }
}

/// The start of a user's text, short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut shown: String = text.chars().take(LONGEST).map(printable).collect();
    if text.chars().nth(LONGEST).is_some() {
        shown.push('…');
    }
    shown
}

/// Control characters would garble a terminal, and are not allowed in SVG.
pub(crate) fn printable(c: char) -> char {
    if c.is_control() { ' ' } else { c }
}
