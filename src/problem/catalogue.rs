//! The built-in problems by name. This is the one place where a name becomes a type.

use super::algebra::Algebra;
use super::{Problem, tiles};
use crate::error::unknown;
use crate::{Error, Result};

/// How each built-in problem is named, and what it is.
pub const PROBLEMS: &[(&str, &str)] = &[
    ("tiles:ROWSxCOLUMNS", "Sliding tiles; tiles:4x4 is the Fifteen-puzzle"),
    ("algebra:LETTERS", "Rearranging a product by commutativity and associativity; the size is optional"),
];

/// Work that can be done on a problem of any type.
pub trait WithProblem {
    /// What the work gives.
    type Output;

    /// Does the work.
    fn apply<P: Problem>(self, problem: P) -> Result<Self::Output>;
}

/// Does `work` on the problem called `name`, with its default goal or the one given.
///
/// A bad name or goal is an [`Error::Setting`] about `problem` or `goal`.
pub fn with_problem<W: WithProblem>(name: &str, goal: Option<&str>, work: W) -> Result<W::Output> {
    let name = name.trim().to_lowercase();
    let (family, size) = name.split_once(':').unwrap_or((&name, ""));
    match family {
        "tiles" => tiles::with_size(size, goal, work),
        "algebra" => work.apply(Algebra::named(size, goal)?),
        _ => {
            let families = PROBLEMS.iter().filter_map(|(name, _)| name.split(':').next());
            Err(Error::setting("problem", unknown("problem", family, families)))
        }
    }
}
