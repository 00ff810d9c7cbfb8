//! The options that set up a search.

use super::options::count;
use crate::Result;
use crate::document::decode;
use crate::search::{Algorithm, Commit, SearchSettings};

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub(super) struct SearchOptions {
    /// The search; `heurlab list PROBLEM` says which suit it [default: the usual one]
    #[arg(long, value_name = "NAME", value_parser = Algorithm::NAMES, ignore_case = true)]
    search: Option<String>,
    /// Nodes are ordered by W × cost so far + value: 0 is the Graph Traverser, and 1 is A*
    #[arg(long, value_name = "W", default_value_t = 0.0, allow_negative_numbers = true)]
    path_weight: f64,
    /// The nodes in each layer of a beam [default: 100]
    #[arg(long, value_name = "N", value_parser = count)]
    width: Option<u64>,
    /// The most nodes stored [default: 20 million, or what fits in 1 GiB]
    #[arg(long, value_name = "N", value_parser = count)]
    tree: Option<u64>,
    /// When the tree is full, commit N steps and keep that subtree, or `all` and start afresh
    #[arg(long, value_name = "N|all")]
    commit: Option<Commit>,
    /// When the tree is full, drop its least promising branches
    #[arg(long)]
    prune: bool,
    /// The most developments, or positions in a game, or assignments with constraints [default: with --commit or --prune, 200 times the tree]
    #[arg(long, value_name = "N", value_parser = count)]
    resign: Option<u64>,
    /// The most partial searches
    #[arg(long, value_name = "N", value_parser = count)]
    most_partials: Option<u64>,
    /// Find only a state that meets the goal, and store no path
    #[arg(long)]
    no_path: bool,
    /// Grow a tree from the goal as well
    #[arg(long)]
    pub both_ends: bool,
    /// Inspect a small tree first, and use what it shows
    #[arg(long)]
    inspect: bool,
    /// Develop each node by its N most promising moves only
    #[arg(long, value_name = "N")]
    operators: Option<usize>,
    /// Also develop each node by N macro-operators
    #[arg(long, value_name = "N", default_value_t = 0)]
    macros: usize,
    /// The earlier searches from which those two are learned [default: 500]
    #[arg(long, value_name = "N", value_parser = count)]
    practice: Option<u64>,
    /// On a map: shorten and smooth each path
    #[arg(long, value_name = "HOW", value_parser = ["gradient", "hill-climb", "anneal", "splice"], ignore_case = true)]
    refine: Option<String>,
    /// The steps of hill-climb or anneal on each stretch of a route [default: 200]
    #[arg(long, value_name = "N", value_parser = count)]
    refine_steps: Option<u64>,
    /// With constraints: count all the solutions
    #[arg(long)]
    count: bool,
    /// In a game: the plies to search [default: to the end, or deeper and deeper for a million positions]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// In a game: the order of moves, which is evaluator (the default), given, random or best
    #[arg(long, value_name = "NAME")]
    ordering: Option<String>,
}

impl SearchOptions {
    pub fn settings(&self) -> Result<SearchSettings> {
        let &Self {
            path_weight,
            commit,
            prune,
            resign,
            most_partials,
            no_path,
            both_ends,
            inspect,
            operators,
            macros,
            practice,
            ..
        } = self;
        let name = named("search", &self.search)?.unwrap_or_default();
        let tree = self.tree.map(|tree| tree as usize);
        Ok(SearchSettings {
            name,
            path_weight,
            width: self.width.map(|width| width as usize),
            tree,
            commit,
            prune,
            resign,
            most_partials,
            no_path,
            both_ends,
            inspect,
            operators,
            macros,
            practice,
            depth: self.depth,
            ordering: named("ordering", &self.ordering)?,
            refine: named("refine", &self.refine)?,
            refine_steps: self.refine_steps,
            count: self.count,
            ..SearchSettings::default()
        })
    }
}

/// The choice that the option `key` names, if it was given.
fn named<T: serde::de::DeserializeOwned>(key: &str, name: &Option<String>) -> Result<Option<T>> {
    name.as_ref().map(|name| decode(name.to_lowercase()).map_err(|error| error.within(key))).transpose()
}
