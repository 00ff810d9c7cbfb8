//! heurlab learns evaluation functions for search, and shows which way of learning them works best.
//!
//! Each module uses only those listed before it:
//!
//! - [`problem`]: what is searched;
//! - [`evaluator`]: formulas and networks;
//! - [`optimise`]: optimisers of a vector of numbers;
//! - [`search`]: the searches;
//! - [`learn`]: the learning methods, and the loop that meters and tests them;
//! - [`explain`]: why one move is better than another;
//! - `store`, `report`, `experiment` and `cli`, which need the default feature `lab`.
//!
//! [`search::Searcher`] has an example of solving an instance.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod document;
mod error;
mod files;
mod interrupt;
pub mod random;
pub mod saving;

pub mod evaluator;
pub mod explain;
pub mod learn;
pub mod optimise;
pub mod problem;
pub mod search;

#[cfg(feature = "lab")]
pub mod cli;
#[cfg(feature = "lab")]
pub mod experiment;
#[cfg(feature = "lab")]
pub mod report;
#[cfg(feature = "lab")]
pub mod store;

pub use error::{Error, Result};

/// This release's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
