//! Grows search trees, and labels their nodes for a fitter.

use super::{Arena, ProblemArena};
use crate::evaluator::{Evaluator, Valuer};
use crate::learn::fit::Backup;
use crate::learn::{Harvest, Labelling, Record};
use crate::problem::{Instance, Problem};
use crate::search::{
    Effort, Ending, NodeId, Progress, SearchSettings, Searcher, Traverser, Tree, Watcher, states_along,
};
use crate::{Error, Result};

/// Where a training start came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// It is a random instance, or one from a list.
    Drawn,

    /// A walk of this many steps from the goal.
    Walk(usize),
}

/// How one tree of a chain is grown and labelled.
#[derive(Clone, Copy)]
struct Growth {
    is_greedy: bool,
    developments: u64,
    boost: f64,
}

/// One thread's working memory.
pub(super) struct Labeller<'a, P: Problem> {
    arena: &'a ProblemArena<'a, P>,
    evaluator: &'a Evaluator,
    labelling: &'a Labelling,
    valuer: Box<dyn Valuer<P> + 'a>,
    yardstick: Box<dyn Valuer<P> + 'a>,
    searcher: Searcher<'a, P>,
    traverser: Traverser<'a, P>,
    greedy: Traverser<'a, P>,
    backup: Backup,
    /// The most nodes in a tree of exact costs.
    cap: usize,
}

impl<'a, P: Problem> Labeller<'a, P> {
    pub fn new(
        arena: &'a ProblemArena<'a, P>,
        evaluator: &'a Evaluator,
        labelling: &'a Labelling,
        search: &SearchSettings,
    ) -> Result<Self> {
        Ok(Self {
            arena,
            evaluator,
            labelling,
            valuer: evaluator.valuer(),
            yardstick: arena.yardstick.valuer(),
            searcher: Searcher::new(arena.problem, search)?,
            traverser: Traverser::new(arena.problem, search),
            greedy: Traverser::new(arena.problem, &SearchSettings::default()),
            backup: Backup::default(),
            cap: search.tree.unwrap_or(usize::MAX),
        })
    }

    /// The samples, and the state at which the searches ended unless they failed. A probe is one long greedy search.
    pub fn harvest(
        &mut self,
        instance: &Instance<P>,
        origin: Origin,
        is_probe: bool,
    ) -> Result<(Harvest, Option<P::State>)> {
        let mut harvest = Harvest::default();
        let end = match *self.labelling {
            Labelling::Depths { samples } => self.depths(instance, samples, &mut harvest)?,
            Labelling::Distances { samples } => Some(self.distances(instance, samples, &mut harvest)?),
            Labelling::Paths { is_exact, with_siblings } => {
                self.path(instance, is_exact, with_siblings, &mut harvest)?
            }
            Labelling::Played(_) => return Err(Error::input("this method is for games")),
            Labelling::BackedUp { developments, chain, boost, .. } => {
                let (developments, trees) =
                    if is_probe { (Labelling::PROBE * developments, 1) } else { (developments, chain) };
                self.chain(instance, origin, Growth { is_greedy: is_probe, developments, boost }, trees, &mut harvest)?
            }
        };
        Ok((harvest, end))
    }

    fn chain(
        &mut self,
        instance: &Instance<P>,
        origin: Origin,
        growth: Growth,
        trees: u64,
        harvest: &mut Harvest,
    ) -> Result<Option<P::State>> {
        let (mut state, survey) = (instance.start.clone(), self.arena.purpose().survey());
        // Where the evaluator cannot tell states apart, each backing up adds a move to their values.
        // The walk's own cost holds them down.
        let mut known =
            if let Origin::Walk(steps) = origin { steps as f64 * survey.greatest_cost } else { f64::INFINITY };
        for _ in 0..trees {
            let ending;
            (ending, state) = match self.backed_up(&state, &instance.goal, growth, known, harvest) {
                Err(cause @ Error::NotFinite { .. }) => {
                    harvest.records.push(Record::failed(
                        cause,
                        if growth.is_greedy { &self.greedy } else { &self.traverser }.effort().developed,
                    ));
                    return Ok(None);
                }
                end => end?,
            };
            known += harvest
                .records
                .last()
                .filter(|_| survey.is_symmetric)
                .map_or(f64::INFINITY, |record| record.effort.cost);
            if ending != Ending::Resigned || self.arena.is_held_out(&state, &instance.goal) {
                break;
            }
        }
        harvest.start_labels.extend(harvest.labels.first());
        Ok(Some(state))
    }

    fn path(
        &mut self,
        instance: &Instance<P>,
        is_exact: bool,
        with_siblings: bool,
        harvest: &mut Harvest,
    ) -> Result<Option<P::State>> {
        let (problem, goal, mut admissible) = (self.arena.problem, &*instance.goal, self.arena.yardstick.valuer());
        let valuer = if is_exact { &mut *admissible } else { &mut *self.valuer };
        let (record, outcome) = self.arena.attempt(&mut self.searcher, instance, valuer, &mut *self.yardstick)?;
        if let Some(outcome) = outcome.as_ref().filter(|_| record.is_solved()) {
            let (mut remaining, mut previous) = (outcome.effort.cost, instance.start.clone());
            for (state, &played) in states_along(problem, instance, &outcome.moves).zip(&outcome.moves) {
                let before = remaining;
                problem.successors(&state, goal, |name, child, cost| {
                    remaining -= if name == played { cost.into() } else { 0.0 };
                    // A search never goes back to the parent, and values the goal at 0 whatever a formula says.
                    if (name == played || with_siblings) && child != previous && !problem.is_goal(&child, goal) {
                        self.evaluator.read(problem, &child, goal, &mut harvest.inputs);
                        harvest.labels.push(if name == played { remaining } else { before + cost.into() });
                    }
                });
                if with_siblings {
                    harvest.end_group();
                }
                previous = state;
            }
            harvest.end_group();
        }
        harvest.records.push(record);
        Ok(outcome.map(|outcome| outcome.state))
    }

    /// Labels nodes of the search's own tree with the costs of the ways that it found to them.
    fn depths(&mut self, instance: &Instance<P>, samples: usize, harvest: &mut Harvest) -> Result<Option<P::State>> {
        let (record, outcome) =
            self.arena.attempt(&mut self.searcher, instance, &mut *self.valuer, &mut *self.yardstick)?;
        if record.failure.is_none() && record.effort.developed > 0 {
            let (problem, tree) = (self.arena.problem, self.searcher.tree());
            let mut costs = vec![0.0; tree.size()];
            // The children of one node stand together, so their moves are found again in one go.
            let nodes: Vec<NodeId> = (1..tree.size() as NodeId).collect();
            for siblings in nodes.chunk_by(|&a, &b| tree.parent(a) == tree.parent(b)) {
                let parent = tree.parent(siblings[0]);
                siblings.iter().for_each(|&node| costs[node as usize] = f64::INFINITY);
                problem.successors(tree.state(parent), &instance.goal, |_, child, step| {
                    if let Some(&node) = siblings.iter().find(|&&node| *tree.state(node) == child) {
                        costs[node as usize] = costs[node as usize].min(costs[parent as usize] + step.into());
                    }
                });
            }
            let chosen = nodes.iter().step_by(tree.size().div_ceil(samples));
            self.add_from_root(tree, chosen.map(|&node| (node, costs[node as usize])), &instance.goal, harvest);
        }
        harvest.records.push(record);
        Ok(outcome.map(|outcome| outcome.state))
    }

    /// Labels nodes that A* develops with their exact costs, and returns where it ended.
    fn distances(&mut self, instance: &Instance<P>, samples: usize, harvest: &mut Harvest) -> Result<P::State> {
        let Self { traverser, yardstick, cap, .. } = self;
        let mut developed = Developed(Vec::new());
        traverser.begin(&instance.start, &instance.goal, *cap, &mut **yardstick, &mut developed)?;
        let progress = traverser.advance(*cap as u64, &instance.goal, &mut **yardstick, &mut developed)?;
        let (ending, end) = ending_of(progress, traverser);
        let (tree, nodes) = (self.traverser.tree(), developed.0.get(1..).unwrap_or_default());
        // Most nodes are far from the root, and a search needs the most precision near its goal.
        let count = samples.min(nodes.len());
        let mut places: Vec<usize> = (0..count)
            .map(|sample| (((sample as f64 + 0.5) / count as f64).powi(2) * nodes.len() as f64) as usize)
            .collect();
        places.dedup();
        self.add_from_root(
            tree,
            places.iter().map(|&place| (nodes[place], tree.cost(nodes[place]).into())),
            &instance.goal,
            harvest,
        );
        let effort = Effort { path_length: tree.depth(end), cost: tree.cost(end).into(), ..self.traverser.effort() };
        harvest.records.push(Record::new(ending, effort));
        Ok(tree.state(end).clone())
    }

    /// Adds a group of samples, each the way between the root and a node, with its cost.
    fn add_from_root(
        &self,
        tree: &Tree<P>,
        nodes: impl Iterator<Item = (NodeId, f64)>,
        beside: &P::Goal,
        harvest: &mut Harvest,
    ) {
        let problem = self.arena.problem;
        // Where the way back costs the same, one goal serves them all.
        let root = problem.profile().is_symmetric.then(|| problem.goal_at(tree.state(0), beside));
        for (node, cost) in nodes {
            match &root {
                Some(root) => self.evaluator.read(problem, tree.state(node), root, &mut harvest.inputs),
                None => self.evaluator.read(
                    problem,
                    tree.state(0),
                    &problem.goal_at(tree.state(node), beside),
                    &mut harvest.inputs,
                ),
            }
            harvest.labels.push(cost);
        }
        harvest.end_group();
    }

    /// Labels each developed node of one small tree, and returns how and where it ended.
    fn backed_up(
        &mut self,
        start: &P::State,
        goal: &P::Goal,
        Growth { is_greedy, developments, boost }: Growth,
        known: f64,
        harvest: &mut Harvest,
    ) -> Result<(Ending, P::State)> {
        let Self { traverser, greedy, backup, valuer, .. } = self;
        let traverser = if is_greedy { greedy } else { traverser };
        backup.clear();
        let start_value = traverser.begin(start, goal, usize::MAX, &mut **valuer, backup)?;
        let progress = traverser.advance(developments, goal, &mut **valuer, backup)?;
        let (ending, end) = ending_of(progress, traverser);
        let tree = traverser.tree();
        // A tree that reached the goal has nothing to catch up on.
        for (node, label) in backup.labels(known, if ending == Ending::Resigned { boost } else { 0.0 }) {
            self.evaluator.read(self.arena.problem, tree.state(node), goal, &mut harvest.inputs);
            harvest.labels.push(label);
        }
        harvest.end_group();
        let effort = Effort { path_length: tree.depth(end), cost: backup.cost_to(end), ..traverser.effort() };
        harvest.records.push(Record { start_value, ..Record::new(ending, effort) });
        Ok((ending, tree.state(end).clone()))
    }
}

fn ending_of<P: Problem>(progress: Progress, traverser: &mut Traverser<P>) -> (Ending, NodeId) {
    match progress {
        Progress::Found(node) => (Ending::Solved, node),
        Progress::Exhausted => (Ending::Unreachable, 0),
        _ => (Ending::Resigned, traverser.best().unwrap_or(0)),
    }
}

/// The nodes, in the order of their developments.
struct Developed(Vec<NodeId>);

impl Watcher for Developed {
    fn develop(&mut self, node: NodeId) {
        self.0.push(node);
    }
}
