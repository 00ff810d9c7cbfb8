//! Searches. One best-first search is the Graph Traverser, weighted A* and A*.

mod batch;
mod frontier;
mod index;
mod moves;
mod outcome;
mod prune;
mod searcher;
mod settings;
mod traverser;
mod tree;

pub use batch::search_each;
pub use moves::{RankedMove, rank_moves};
pub use outcome::{Effort, Ending, Outcome};
pub use searcher::Searcher;
pub use settings::{Algorithm, Commit, SearchSettings};
pub use traverser::{Progress, Traverser, Watcher};
pub use tree::{NodeId, Tree};
