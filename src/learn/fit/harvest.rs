//! Labelled samples, and the ways of labelling them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Lessons;
use crate::evaluator::Inputs;
use crate::learn::Record;
use crate::search::SearchSettings;

/// Where a fitter's labels come from.
#[derive(Clone, Debug)]
pub enum Labelling {
    /// The cost of the way to each node in the tree of a search for merit.
    Depths {
        /// A tree with more nodes than this is thinned.
        samples: usize,
    },
    /// The exact cost of the way to each node that A* develops with the problem's admissible formula.
    Distances {
        /// The most from one tree.
        samples: usize,
    },
    /// The cost that remains, at each state of a solved path.
    Paths {
        /// Whether the path is a cheapest one, found by A* with the problem's admissible formula.
        is_exact: bool,
        /// Whether each step is a group of its own, with the moves not taken labelled as worse.
        with_siblings: bool,
    },
    /// Values backed up through a chain of small trees.
    BackedUp {
        /// The developments in each tree.
        developments: u64,
        /// The trees in a chain. Each starts from the best undeveloped node of the last.
        chain: u64,
        /// The path weight in those trees.
        path_weight: f64,
        /// The share of chains that start from a random walk from the goal.
        walks: f64,
        /// The share of starts that get one long greedy search instead. It ends up in any false
        /// minimum that the evaluator has, which small trees seldom reach, and so fills it in.
        probes: f64,
        /// A tree's labels rise by this many times their mean rise, on top of it. Backing up alone takes
        /// hundreds of rounds to carry values out to a distant start.
        boost: f64,
    },
    /// The positions of a game's self-play.
    Played(Lessons),
}

impl Labelling {
    /// A probe is this many times the size of the other trees.
    pub(in crate::learn) const PROBE: u64 = 20;

    pub(in crate::learn) fn is_probe(&self, start: u64) -> bool {
        matches!(*self, Self::BackedUp { probes, .. } if ((start + 1) as f64 * probes) as u64 > (start as f64 * probes) as u64)
    }

    /// The share of the starts like number `start` that are walks from the goal.
    pub(in crate::learn) fn walks(&self, start: u64) -> f64 {
        match *self {
            // Walks may never reach some kinds of state, so one probe in four starts from a drawn one.
            Self::BackedUp { walks, .. } if self.is_probe(start) => 0.75 * walks,
            Self::BackedUp { walks, .. } => walks,
            // Random starts may all be beyond A*.
            Self::Paths { is_exact: true, .. } => 0.5,
            Self::Depths { .. } | Self::Distances { .. } | Self::Paths { .. } | Self::Played(_) => 0.0,
        }
    }

    /// The search that grows the trees, given the experiment's own.
    pub(in crate::learn) fn search(&self, usual: &SearchSettings) -> SearchSettings {
        // An untuned formula, or A*, needs more room than usual to reach the goal at all.
        let roomy = usual.tree.unwrap_or(500).saturating_mul(40).min(2_000_000).max(usual.tree.unwrap_or(0));
        match *self {
            Self::Depths { .. } | Self::Played(_) => {
                SearchSettings { tree: usual.tree, resign: usual.resign, ..SearchSettings::weighted(usual.path_weight) }
            }
            Self::Paths { is_exact: false, .. } => SearchSettings::weighted(usual.path_weight).capped(roomy),
            Self::Paths { .. } | Self::Distances { .. } => SearchSettings::weighted(1.0).capped(roomy),
            // This cap is only a guess at the memory needed. The trees are limited by developments.
            Self::BackedUp { developments, path_weight, .. } => {
                SearchSettings::weighted(path_weight).capped(8 * developments as usize)
            }
        }
    }

    /// The most developments that one start can take.
    pub(super) fn longest(&self, longest_search: u64) -> u64 {
        match *self {
            Self::BackedUp { developments, chain, .. } => developments * chain,
            Self::Depths { .. } => longest_search,
            Self::Played(_) => u64::MAX,
            Self::Paths { .. } | Self::Distances { .. } => 40 * longest_search,
        }
    }
}

/// Labelled samples, and the searches that gave them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Harvest {
    /// What the evaluator reads from each sample.
    pub inputs: Inputs,
    /// What it should say of each. A dead end's label is infinite, until the fitter caps it.
    pub labels: Vec<f64>,
    /// The searches.
    pub records: Vec<Record>,
    /// The labels of the chains' starts, from which a path is known to exist.
    pub(in crate::learn) start_labels: Vec<f64>,
    /// Where each group of samples ends. A group is from one tree.
    group_ends: Vec<usize>,
}

impl Harvest {
    /// Ends the group of the samples that were added since the last.
    pub fn end_group(&mut self) {
        if self.labels.len() > self.group_ends.last().copied().unwrap_or(0) {
            self.group_ends.push(self.labels.len());
        }
    }

    /// The samples of each group.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        (0..self.group_ends.len())
            .map(|group| group.checked_sub(1).map_or(0, |last| self.group_ends[last])..self.group_ends[group])
    }

    /// Adds the samples of `other`, without its records.
    pub fn append(&mut self, other: &Self) {
        self.group_ends.extend(other.group_ends.iter().map(|end| end + self.labels.len()));
        self.inputs.append(&other.inputs);
        self.labels.extend_from_slice(&other.labels);
        self.start_labels.extend_from_slice(&other.start_labels);
    }

    /// Gives dead ends a label that is well above those of the starts, but finite. With `caps_all`
    /// no label is higher: in a dead end too large to exhaust, backed-up values rise without end.
    pub(super) fn cap_dead_ends(&mut self, step_cost: f64, caps_all: bool) {
        let finite = || self.start_labels.iter().filter(|label| label.is_finite());
        let ceiling = 3.0 * finite().sum::<f64>() / finite().count().max(1) as f64 + 8.0 * step_cost;
        self.labels
            .iter_mut()
            .filter(|label| caps_all || label.is_infinite())
            .for_each(|label| *label = label.min(ceiling));
    }
}
