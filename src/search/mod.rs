//! Searches: a beam, one best-first search that is the Graph Traverser, weighted A* and A*, and those of [games](game),
//! of [Go](reading) and of [constraints](constraint). A path on a map can be refined into a [route].

mod batch;
mod beam;
mod both_ends;
pub mod constraint;
mod costs;
mod exact;
mod frontier;
pub mod game;
mod guide;
mod index;
mod inspect;
mod moves;
mod operators;
mod outcome;
mod picture;
mod prune;
pub mod reading;
pub mod route;
mod searcher;
mod settings;
mod traverser;
mod tree;

pub(crate) use batch::each_on;
pub use batch::search_each;
pub use exact::{enumerate, optimal_costs};
pub use guide::{Advice, Guide};
pub use inspect::Properties;
pub use moves::{RankedMove, rank_moves};
pub use operators::{Operators, play, states_along};
pub use outcome::{Effort, Ending, Outcome};
pub use picture::Picture;
pub use searcher::Searcher;
pub use settings::{Algorithm, Commit, MoveOrder, SearchSettings};
pub use traverser::{Progress, Traverser, Watcher, usable_value};
pub use tree::{NodeId, Tree};
