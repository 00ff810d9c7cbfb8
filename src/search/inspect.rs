//! Grows a small tree, and reads from it what the whole graph is probably like.

use indexmap::{IndexMap, IndexSet};

use crate::problem::{Instance, Problem};

/// The developments in an inspection.
const DEVELOPMENTS: usize = 1000;
/// An inspection also ends when it has this many nodes.
const MOST_NODES: usize = 20_000;

/// What a small breadth-first tree shows.
pub struct Properties<P: Problem> {
    /// The nodes that were developed.
    pub developed: usize,
    /// Whether each arc has an arc back, of the same cost.
    pub is_symmetric: bool,
    /// The share of arcs that led to a known node, other than the parent.
    pub duplicates: f64,
    /// The fewest children of a node, and the most.
    pub branching_range: [usize; 2],
    /// The mean number of children.
    pub branching: f64,
    /// Each move that the same other move always undid, and that move.
    pub undoing: Vec<(P::Move, P::Move)>,
}

impl<P: Problem> Properties<P> {
    /// Inspects the graph around the start of `instance`.
    pub fn inspect(problem: &P, instance: &Instance<P>) -> Self {
        let mut nodes = IndexSet::<_, foldhash::fast::FixedState>::from_iter([instance.start.clone()]);
        let (mut parents, mut arcs) = (vec![0], Vec::<Vec<(P::Move, usize, P::Cost)>>::new());
        let mut duplicates = 0;
        while let Some(state) =
            nodes.get_index(arcs.len()).filter(|_| arcs.len() < DEVELOPMENTS && nodes.len() < MOST_NODES).cloned()
        {
            let mut from_here = Vec::new();
            problem.successors(&state, &instance.goal, |name, child, cost| {
                let (to, is_new) = nodes.insert_full(child);
                parents.extend(is_new.then_some(arcs.len()));
                duplicates += usize::from(!is_new && (to != parents[arcs.len()] || arcs.is_empty()));
                from_here.push((name, to, cost));
            });
            arcs.push(from_here);
        }

        let mut is_symmetric = true;
        let mut undoers: IndexMap<P::Move, Vec<P::Move>> = IndexMap::new();
        for (from, from_here) in arcs.iter().enumerate() {
            for (&(name, _, cost), onward) in from_here.iter().filter_map(|arc| Some((arc, arcs.get(arc.1)?))) {
                let back = || onward.iter().filter(|arc| arc.1 == from);
                is_symmetric &= back().any(|arc| arc.2 == cost);
                let always = undoers.entry(name).or_insert_with(|| back().map(|arc| arc.0).collect());
                always.retain(|&undoer| back().any(|arc| arc.0 == undoer));
            }
        }
        let counts = || arcs.iter().map(Vec::len);
        let total: usize = counts().sum();
        Self {
            developed: arcs.len(),
            is_symmetric,
            duplicates: duplicates as f64 / total.max(1) as f64,
            branching_range: [counts().min(), counts().max()].map(Option::unwrap_or_default),
            branching: total as f64 / arcs.len() as f64,
            undoing: undoers.into_iter().filter_map(|(name, undoers)| Some((name, *undoers.first()?))).collect(),
        }
    }

    /// Whether no node was reached in two ways.
    pub fn is_tree_like(&self) -> bool {
        self.duplicates == 0.0
    }
}
