//! The best-first search itself, one development at a time.

use super::frontier::{Frontier, Rank};
use super::index::hash_of;
use super::tree::{NodeId, Tree};
use super::{Effort, Operators, Properties, SearchSettings};
use crate::evaluator::Valuer;
use crate::problem::Problem;
use crate::{Error, Result};

/// The index of a tree this small stays in the processor's cache.
const CACHED_NODES: usize = 20_000;
/// In a larger tree than this, waiting for memory costs more than making a few small states twice.
const HUGE_NODES: usize = 2_000_000;

/// Why a traverser stopped developing nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It made the developments that it was asked for.
    Paused,
    /// This node meets the goal.
    Found(NodeId),
    /// The next development would take the tree this many nodes past its cap.
    Full(usize),
    /// No undeveloped node is left.
    Exhausted,
}

/// Sees what a search finds and does not keep. `()` sees nothing, at no cost.
pub trait Watcher {
    /// The next node was added, with this value.
    fn node(&mut self, _value: f64) {}
    /// A node is being developed.
    fn develop(&mut self, _node: NodeId) {}
    /// That node has a move to `to`, which may be new or known.
    fn arc(&mut self, _to: NodeId, _cost: f64) {}
}

impl Watcher for () {}

struct Child<P: Problem> {
    state: P::State,
    hash: u64,
    step: P::Cost,
}

/// Grows one search tree. It can be used again and again, and then allocates nothing.
pub struct Traverser<'p, P: Problem> {
    pub(super) problem: &'p P,
    pub(super) weight: f64,
    /// Whether a cheaper path to a developed node makes it undeveloped again.
    reopens: bool,
    pub(super) cap: usize,
    /// Whether the tree has each node's cost.
    keeps_costs: bool,
    /// Left out, a node is developed by each of its moves.
    pub(super) operators: Option<Operators<P>>,
    /// Whether the move back to a node's parent is not counted as generated.
    never_undoes: bool,
    pub(super) tree: Tree<P>,
    pub(super) frontier: Frontier,
    /// The counts since they were last taken. The path's measures are left to the caller.
    pub(super) effort: Effort,
    children: Vec<Child<P>>,
    /// The costs of the moves to the parent, which are not among the children.
    ways_back: Vec<P::Cost>,
    values: Vec<f64>,
}

impl<'p, P: Problem> Traverser<'p, P> {
    /// A traverser that orders nodes as `settings` say.
    pub fn new(problem: &'p P, settings: &SearchSettings) -> Self {
        Self {
            problem,
            weight: settings.path_weight,
            reopens: settings.is_a_star(),
            cap: 0,
            keeps_costs: settings.path_weight > 0.0 || settings.beam_width().is_some(),
            operators: None,
            never_undoes: false,
            tree: Tree::new(!settings.no_path),
            frontier: Frontier::new(),
            effort: Effort::default(),
            children: Vec::new(),
            ways_back: Vec::new(),
            values: Vec::new(),
        }
    }

    /// Takes what an inspection found to hold for the whole graph. If that is wrong, the search
    /// wastes work, but its paths are still paths.
    pub(super) fn assume(&mut self, properties: &Properties<P>, may_drop_index: bool) {
        self.never_undoes = !properties.undoing.is_empty();
        self.tree.finds_duplicates = !(properties.is_tree_like() && may_drop_index);
    }

    /// Starts a new tree of at most `cap` nodes, and returns the value of `start`.
    pub fn begin(
        &mut self,
        start: &P::State,
        goal: &P::Goal,
        cap: usize,
        valuer: &mut dyn Valuer<P>,
        watcher: &mut impl Watcher,
    ) -> Result<f64> {
        self.cap = cap;
        self.tree.clear()?;
        self.frontier.clear();
        let cost = self.keeps_costs.then(P::Cost::default);
        self.tree.add(self.tree.place_of(hash_of(start), start), start.clone(), 0, cost);
        self.effort = Effort { tree_size: 1, ..Effort::default() };
        let value = usable_value(self.problem, start, goal, valuer.value(self.problem, start, goal))?;
        self.frontier.push(Rank::of(0.0, 0.0, value));
        watcher.node(value);
        Ok(value)
    }

    /// The tree so far.
    pub fn tree(&self) -> &Tree<P> {
        &self.tree
    }

    /// D, the children made and T, for the tree so far.
    pub fn effort(&self) -> Effort {
        self.effort
    }

    /// The most promising undeveloped node.
    pub fn best(&mut self) -> Option<NodeId> {
        self.frontier.best()
    }

    /// Develops the best node, up to `developments` times.
    pub fn advance(
        &mut self,
        developments: u64,
        goal: &P::Goal,
        valuer: &mut dyn Valuer<P>,
        watcher: &mut impl Watcher,
    ) -> Result<Progress> {
        let mut left = developments;
        loop {
            let Some(node) = self.frontier.best() else { return Ok(Progress::Exhausted) };
            if self.problem.is_goal(self.tree.state(node), goal) {
                return Ok(Progress::Found(node));
            }
            if left == 0 {
                return Ok(Progress::Paused);
            }
            left -= 1;
            self.generate(node, goal);
            if self.tree.size() > CACHED_NODES {
                self.look_ahead(node, goal);
            }
            if let Some(excess) = self.excess(node) {
                return Ok(Progress::Full(excess));
            }
            self.frontier.pop();
            if let Some(found) = self.develop(node, goal, valuer, watcher)? {
                return Ok(Progress::Found(found));
            }
        }
    }

    /// Starts fetching what will be needed next: a child of `node`, or else the next nodes of its queue.
    #[inline(always)]
    fn look_ahead(&self, node: NodeId, goal: &P::Goal) {
        let (tree, is_huge) =
            (&self.tree, self.tree.size() > HUGE_NODES && self.children.len() <= 3 && size_of::<P::State>() <= 24);
        let scout = |state: &P::State| {
            self.problem.successors(
                state,
                goal,
                #[inline(always)]
                |_, child, _| tree.index.warm(hash_of(&child)),
            )
        };
        if is_huge {
            self.children.iter().for_each(|child| scout(&child.state));
        }
        let Some(soon) = self.frontier.after(node) else { return };
        tree.warm_parent(soon);
        if is_huge {
            scout(tree.state(soon));
        }
        if let Some(later) = self.frontier.after(soon) {
            tree.warm(later);
            self.frontier.warm(later);
        }
    }

    #[inline(always)]
    fn generate(&mut self, node: NodeId, goal: &P::Goal) {
        let Self { problem, tree, children, ways_back, .. } = self;
        let (state, parent) = (tree.state(node), tree.state(tree.parent(node)));
        children.clear();
        ways_back.clear();
        let mut add = |state: P::State, step: P::Cost| {
            if state == *parent {
                ways_back.push(step);
            } else {
                let hash = hash_of(&state);
                tree.index.warm(hash);
                children.push(Child { state, hash, step });
            }
        };
        match &self.operators {
            None => problem.successors(
                state,
                goal,
                #[inline(always)]
                |_, child, cost| add(child, cost),
            ),
            Some(operators) => operators.develop(problem, [parent, state], goal, &mut add),
        }
    }

    /// By how many nodes the children of `node` would overfill the tree.
    #[inline(always)]
    fn excess(&self, node: NodeId) -> Option<usize> {
        let room = self.cap - self.tree.size();
        if self.children.len() <= room {
            return None;
        }
        let is_wanted = |Child { state, step, .. }: &&Child<P>| {
            self.tree.find(state).is_none_or(|old| {
                is_better(&self.tree, &self.frontier, self.reopens, self.tree.cost(node) + *step, old)
            })
        };
        self.children.iter().filter(is_wanted).count().checked_sub(room).filter(|&excess| excess > 0)
    }

    /// Stores and values the children. The Graph Traverser stops if one of them meets the goal.
    #[inline(always)]
    fn develop(
        &mut self,
        node: NodeId,
        goal: &P::Goal,
        valuer: &mut dyn Valuer<P>,
        watcher: &mut impl Watcher,
    ) -> Result<Option<NodeId>> {
        self.effort.developed += 1;
        self.effort.generated +=
            (self.children.len() + if self.never_undoes { 0 } else { self.ways_back.len() }) as u64;
        self.tree.reserve(self.children.len())?;
        watcher.develop(node);
        let first = self.tree.size() as NodeId;
        let (parent, cost_so_far) = (self.tree.parent(node), self.tree.cost(node));
        let Self { tree, frontier, children, weight, reopens, .. } = self;
        let (is_weighted, reopens) = (*weight > 0.0, *reopens);
        self.ways_back.iter().for_each(|&step| watcher.arc(parent, step.into()));
        for Child { state, hash, step } in children.drain(..) {
            let (place, cost) = (tree.place_of(hash, &state), cost_so_far + step);
            if let Some(old) = place.node {
                // A sibling has no place in the frontier yet, and takes the cheaper of two moves.
                if old >= first {
                    tree.take_cheaper_way(old, node, cost);
                }
                if old >= first || !is_better(tree, frontier, reopens, cost, old) {
                    watcher.arc(old, step.into());
                    continue;
                }
                frontier.withdraw(old);
            }
            watcher.arc(tree.add(place, state, node, is_weighted.then_some(cost)), step.into());
        }

        let fresh = self.tree.states_from(first);
        self.effort.tree_size += fresh.len() as u64;
        self.values.clear();
        valuer.children(self.problem, self.tree.state(node), fresh, goal, &mut self.values);
        let mut found = None;
        for (place, (state, &value)) in fresh.iter().zip(&self.values).enumerate() {
            let child = first + place as NodeId;
            let value = usable_value(self.problem, state, goal, value)?;
            self.frontier.push(Rank::of(self.weight, self.tree.cost(child).into(), value));
            watcher.node(value);
            if !is_weighted && found.is_none() && self.problem.is_goal(state, goal) {
                found = Some(child);
            }
        }
        Ok(found)
    }
}

/// Whether a path of `cost` replaces the node `old`. A tree that stores no costs has them all as 0.
#[inline(always)]
fn is_better<P: Problem>(tree: &Tree<P>, frontier: &Frontier, reopens: bool, cost: P::Cost, old: NodeId) -> bool {
    cost < tree.cost(old) && (reopens || frontier.is_waiting(old))
}

/// The value by which `state` is ordered: 0 at the goal, and never NaN or infinite.
#[inline(always)]
pub fn usable_value<P: Problem>(problem: &P, state: &P::State, goal: &P::Goal, value: f64) -> Result<f64> {
    if problem.is_goal(state, goal) {
        Ok(0.0)
    } else if value.is_finite() {
        Ok(value)
    } else {
        Err(Error::NotFinite { state: problem.show_state(state), value })
    }
}
