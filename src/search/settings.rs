//! How a search is set up.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Advice;
use super::route::Refiner;
use super::tree::MOST_NODES;
use crate::Result;
use crate::document::{encode, is_default};
use crate::error::require;
use crate::problem::Problem;

/// The default cap on the tree, for states that are small enough.
const DEFAULT_TREE: usize = 20_000_000;
/// What the default tree may take, in bytes.
const DEFAULT_MEMORY: usize = 1 << 30;
/// A search that outlives its tree resigns, by default, after this many times the cap.
const DEFAULT_TREEFULS: u64 = 200;

const DEFAULT_PRACTICE: u64 = 500;
const DEFAULT_WIDTH: usize = 100;
const WIDEST: usize = 10_000_000;

/// A search's settings. The default is the Graph Traverser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct SearchSettings {
    /// Which search.
    #[serde(skip_serializing_if = "Algorithm::goes_unsaid")]
    pub name: Algorithm,
    /// W: nodes are ordered by W × cost so far + value. 0 is the Graph Traverser, and 1 is A*.
    #[serde(alias = "path-weight")]
    pub path_weight: f64,
    /// The nodes in each layer of a beam.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<usize>,
    /// The most nodes stored at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<usize>,
    /// The steps to commit to when the tree is full. Left out, the search resigns there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<Commit>,
    /// When the tree is full, drop its least promising branches and commit to nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub prune: bool,
    /// The most developments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resign: Option<u64>,
    /// The most partial searches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub most_partials: Option<u64>,
    /// Only the final state matters, so store no path.
    #[serde(skip_serializing_if = "is_default")]
    pub no_path: bool,
    /// Grow a tree from the goal as well.
    #[serde(skip_serializing_if = "is_default")]
    pub both_ends: bool,
    /// Inspect a small tree first, and assume that the whole graph is like it.
    #[serde(skip_serializing_if = "is_default")]
    pub inspect: bool,
    /// Develop each node by this many of its moves only: those that practice found most promising.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operators: Option<usize>,
    /// Also develop each node by this many macro-operators, mined from practice.
    #[serde(skip_serializing_if = "is_default")]
    pub macros: usize,
    /// The earlier searches from which `operators` and `macros` are learned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub practice: Option<u64>,
    /// A second formula, which now and then chooses among the leading nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
    /// On a grid map: how the path that was found is made into a shorter route.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refine: Option<Refiner>,
    /// The steps that hill-climbing or annealing takes on each stretch of that route.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refine_steps: Option<u64>,
    /// With constraints: go on after the first solution, and count them all.
    #[serde(skip_serializing_if = "is_default")]
    pub count: bool,
    /// In a game: the plies to search. 1 values each move with no lookahead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
    /// In a game: the order in which moves are tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ordering: Option<MoveOrder>,
    /// In a game: whether there is a transposition table. `tree` caps its entries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<bool>,
    /// In a game: whether each lesser depth is searched first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deepen: Option<bool>,
    /// In a game: each feature is misread by this many of its standard deviations.
    #[serde(skip_serializing_if = "is_default")]
    pub noise: f64,
}

/// A kind of search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Algorithm {
    /// Whichever suits the problem. For a puzzle it is best-first.
    #[default]
    #[serde(skip)]
    Usual,
    /// Develops the most promising node next.
    BestFirst,
    /// Develops a whole layer, and keeps the most promising of its children as the next.
    Beam,
    /// Searches a game to a depth, less the moves that cannot matter. It is a game's default.
    AlphaBeta,
    /// Searches every move of a game to a depth.
    Minimax,
    /// Searches a game to its end.
    Exact,
    /// Gives variables values one at a time, with forward checking. It is a constraint problem's default.
    Backtracking,
    /// Repairs a full assignment.
    MinConflicts,
    /// Reads a position in Go by proof numbers.
    Proof,
}

impl Algorithm {
    /// The name of each.
    pub const NAMES: [&str; 8] =
        ["best-first", "beam", "alpha-beta", "minimax", "exact", "backtracking", "min-conflicts", "proof"];

    fn goes_unsaid(&self) -> bool {
        matches!(self, Self::Usual | Self::BestFirst)
    }
}

/// The order in which a game's search tries moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MoveOrder {
    /// The best move of an earlier search, and then by the evaluator's values.
    Evaluator,
    /// As the game lists them.
    Given,
    /// Shuffled.
    Random,
    /// By their true values, which an oracle finds free of charge.
    Best,
}

/// How far a search commits itself when its tree is full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "toml::Value")]
pub enum Commit {
    /// To the best undeveloped node, from which it starts again: the static tree.
    All,
    /// This many steps toward that node, keeping the subtree there: the dynamic tree.
    Steps(u32),
}

impl FromStr for Commit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(steps @ 1..) => Ok(Self::Steps(steps)),
            _ if text.eq_ignore_ascii_case("all") => Ok(Self::All),
            _ => Err("expected `all`, or a number of steps from 1".into()),
        }
    }
}

impl TryFrom<toml::Value> for Commit {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        value.as_str().map_or_else(|| value.to_string(), str::to_owned).parse()
    }
}

impl From<Commit> for toml::Value {
    fn from(commit: Commit) -> Self {
        match commit {
            Commit::All => "all".into(),
            Commit::Steps(steps) => steps.into(),
        }
    }
}

impl SearchSettings {
    /// Best-first search at path weight `weight`.
    pub fn weighted(weight: f64) -> Self {
        Self { path_weight: weight, ..Self::default() }
    }

    /// Beam search with layers of `width` nodes.
    pub fn beam(width: usize) -> Self {
        Self { name: Algorithm::Beam, width: Some(width), ..Self::default() }
    }

    /// Alpha-beta search of a game to `depth` plies.
    pub fn to_depth(depth: u32) -> Self {
        Self { depth: Some(depth), ..Self::default() }
    }

    /// The search of a game to its end.
    pub fn exact() -> Self {
        Self { name: Algorithm::Exact, ..Self::default() }
    }

    /// Refuses, with the reason `why`, any setting that was given and is not among `keys`. It checks the limits too.
    pub(crate) fn allow_only(&self, keys: &[&str], why: &str) -> Result<()> {
        let usual = encode(&Self::default())?;
        for (key, value) in encode(self)? {
            require(keys.contains(&key.as_str()) || usual.get(&key) == Some(&value), &key, why)?;
        }
        self.check_limits()
    }

    /// Refuses settings that make no sense for a game.
    pub fn check_for_game(&self) -> Result<()> {
        let is_known =
            matches!(self.name, Algorithm::Usual | Algorithm::AlphaBeta | Algorithm::Minimax | Algorithm::Exact);
        require(is_known, "name", "a game's search is alpha-beta, minimax or exact")?;
        let keys = ["name", "tree", "resign", "depth", "ordering", "table", "deepen", "noise"];
        self.allow_only(&keys, "a game's search has no such setting")?;
        let deepest = super::game::DEEPEST;
        require(
            self.depth.is_none_or(|depth| (1..=deepest).contains(&depth)),
            "depth",
            &format!("must be from 1 to {deepest}"),
        )?;
        require(self.depth.is_none() || self.name != Algorithm::Exact, "depth", "an exact search has none")?;
        require((0.0..=100.0).contains(&self.noise), "noise", "must be from 0 to 100")
    }

    fn check_limits(&self) -> Result<()> {
        let tree_fits = self.tree.is_none_or(|tree| (1..=MOST_NODES).contains(&tree));
        require(tree_fits, "tree", &format!("must be from 1 to {MOST_NODES}"))?;
        require(self.resign != Some(0), "resign", "must be at least 1")
    }

    /// The width, if this is a beam.
    pub fn beam_width(&self) -> Option<usize> {
        (self.name == Algorithm::Beam).then(|| self.width.unwrap_or(DEFAULT_WIDTH))
    }

    /// The same search with its tree capped at `nodes`.
    #[must_use]
    pub fn capped(self, nodes: usize) -> Self {
        Self { tree: Some(nodes), ..self }
    }

    /// Refuses settings that make no sense for a puzzle.
    pub fn check(&self) -> Result<()> {
        require((0.0..=1e6).contains(&self.path_weight), "path_weight", "must be from 0 to 1,000,000")?;
        self.check_limits()?;
        let is_of_puzzles = matches!(self.name, Algorithm::Usual | Algorithm::BestFirst | Algorithm::Beam);
        require(is_of_puzzles, "name", "a puzzle's search is best-first or beam")?;
        let of_games = [
            ("depth", self.depth.is_some()),
            ("ordering", self.ordering.is_some()),
            ("table", self.table.is_some()),
            ("deepen", self.deepen.is_some()),
            ("noise", self.noise != 0.0),
        ];
        of_games
            .into_iter()
            .try_for_each(|(key, is_given)| require(!is_given, key, "only a game's search has this setting"))?;
        require(!self.count, "count", "only a constraint problem's solutions are counted")?;
        require(self.refine.is_none() || !self.no_path, "refine", "it needs the path")?;
        if let Some(steps) = self.refine_steps {
            let takes_steps = matches!(self.refine, Some(Refiner::HillClimb | Refiner::Anneal));
            require(takes_steps, "refine_steps", "it is for refining by hill-climb or anneal")?;
            require((1..=1_000_000).contains(&steps), "refine_steps", "must be from 1 to 1,000,000")?;
        }
        require(!self.prune || self.commit.is_none(), "prune", "a full tree is either pruned or committed, not both")?;
        require(self.most_partials != Some(0), "most_partials", "must be at least 1")?;
        let commits_steps = matches!(self.commit, Some(Commit::Steps(_)));
        require(!(self.no_path && commits_steps), "no_path", "committing some steps of a path needs the path")?;
        require(self.operators != Some(0), "operators", "must be at least 1")?;
        require(self.macros <= 10_000, "macros", "must be at most 10,000")?;
        require((1..=1_000_000).contains(&self.practice_searches()), "practice", "must be from 1 to 1,000,000")?;
        require(
            self.advice.as_ref().is_none_or(|advice| advice.every > 0 && advice.among > 0),
            "advice",
            "`every` and `among` must be at least 1",
        )?;
        let is_plain =
            self.commit.is_none() && !(self.prune || self.no_path || self.needs_practice() || self.advice.is_some());
        let is_beam = self.beam_width().is_some();
        require(self.width.is_none() || is_beam, "width", "only the search `beam` has a width")?;
        require(
            self.width.is_none_or(|width| (1..=WIDEST).contains(&width)),
            "width",
            &format!("must be from 1 to {WIDEST}"),
        )?;
        require(
            !is_beam || is_plain && !(self.both_ends || self.inspect),
            "",
            "a beam cannot go with commit, prune, no_path, both_ends, inspect, operators, macros or advice",
        )?;
        require(
            !self.both_ends || is_plain,
            "both_ends",
            "cannot go with commit, prune, no_path, operators, macros or advice",
        )?;
        require(
            !self.both_ends || !self.is_a_star(),
            "both_ends",
            "would not keep the promise of a shortest path; use a path weight below 1",
        )
    }

    /// Whether the search learns its operators before it begins.
    pub fn needs_practice(&self) -> bool {
        self.operators.is_some() || self.macros > 0
    }

    pub(super) fn practice_searches(&self) -> u64 {
        self.practice.unwrap_or(DEFAULT_PRACTICE)
    }

    /// Whether the search promises a shortest path when its evaluator never overestimates.
    pub fn is_a_star(&self) -> bool {
        self.path_weight >= 1.0 && self.name != Algorithm::Beam
    }

    /// The cap on the tree: the one that was set, or else 20 million nodes or what fits in 1 GiB.
    pub fn tree_cap(&self, node_bytes: usize) -> usize {
        self.tree.unwrap_or(DEFAULT_TREE.min(DEFAULT_MEMORY / node_bytes))
    }

    /// The most developments that a search with a tree of `cap` nodes can make.
    pub fn most_developments(&self, cap: usize) -> u64 {
        let treefuls = if self.prune || self.commit.is_some() { DEFAULT_TREEFULS } else { 1 };
        self.resign.unwrap_or(cap as u64 * treefuls)
    }
}

/// A generous estimate of what one node of a search from `state` takes, in bytes.
pub(super) fn node_bytes<P: Problem>(problem: &P, state: &P::State) -> usize {
    problem.state_bytes(state) + size_of::<P::Cost>() + 40
}
