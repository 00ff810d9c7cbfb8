//! A whole search: a sequence of partial searches that ends in a solution or a resignation.

use std::time::Instant;

use super::both_ends::meet;
use super::guide::{Adviser, Guide};
use super::moves::cheapest_move;
use super::settings::node_bytes;
use super::{
    Commit, Effort, Ending, NodeId, Operators, Outcome, Progress, Properties, SearchSettings, Traverser, play, route,
    states_along,
};
use crate::error::require;
use crate::evaluator::Valuer;
use crate::problem::{Instance, Problem};
use crate::random::Streams;
use crate::{Error, Result};

/// Solves instances one after another, reusing its memory.
///
/// ```
/// use heurlab::evaluator::{Evaluator, Formula};
/// use heurlab::problem::{Observable, Problem, tiles::Tiles16};
/// use heurlab::search::{Ending, SearchSettings, Searcher};
///
/// let puzzle = Tiles16::new(3, 3, "blank-last")?;
/// let manhattan = Evaluator::from(Formula::parse("manhattan", puzzle.profile())?);
/// let instance = puzzle.instance(puzzle.parse_state("8 6 7 2 5 4 3 0 1").unwrap());
/// let mut a_star = Searcher::new(&puzzle, &SearchSettings::weighted(1.0))?;
/// let outcome = a_star.solve(&instance, &mut *manhattan.valuer())?;
/// assert_eq!((outcome.ending, outcome.moves.len()), (Ending::Solved, 31));
/// # Ok::<(), heurlab::Error>(())
/// ```
pub struct Searcher<'p, P: Problem> {
    problem: &'p P,
    settings: SearchSettings,
    traverser: Traverser<'p, P>,
    /// The tree that grows from the goal, in a search from both ends.
    backward: Option<Box<Traverser<'p, P>>>,
    guide: Option<Box<dyn Guide<P> + 'p>>,
    keeps_partials: bool,
    /// The developments in the partial searches that have ended.
    developed_before: u64,
}

impl<'p, P: Problem> Searcher<'p, P> {
    /// A searcher with these settings, if they are valid for `problem`.
    pub fn new(problem: &'p P, settings: &SearchSettings) -> Result<Self> {
        settings.check()?;
        let any_state = || problem.goal_state(problem.goal(), &mut Streams::new(0, "").stream("far end", 0));
        let can_refine = settings.refine.is_none() || problem.on_grid(&any_state()).is_some();
        require(can_refine, "refine", "only a path on a .map can be refined")?;
        let mut traverser = Traverser::new(problem, settings);
        let mut is_symmetric = problem.profile().is_symmetric;
        if settings.inspect {
            let properties =
                Properties::inspect(problem, &problem.random_instance(&mut Streams::new(0, "").stream("inspect", 0)));
            is_symmetric |= properties.is_symmetric;
            // A graph that ran dry at once, as at a dead end, says nothing of the rest.
            traverser.assume(&properties, properties.developed >= 100 && !settings.both_ends && settings.macros == 0);
        }
        require(
            is_symmetric || !settings.both_ends,
            "both_ends",
            "the graph is not known to be symmetric; `inspect` can find out",
        )?;
        Ok(Self {
            problem,
            settings: settings.clone(),
            traverser,
            backward: settings.both_ends.then(|| Box::new(Traverser::new(problem, settings))),
            guide: settings
                .advice
                .as_ref()
                .map(|advice| Adviser::new(problem, advice))
                .transpose()?
                .map(|adviser| Box::new(adviser) as _),
            keeps_partials: false,
            developed_before: 0,
        })
    }

    /// Has each outcome list the measures of its partial searches.
    #[must_use]
    pub fn keep_partials(self, keep: bool) -> Self {
        Self { keeps_partials: keep, ..self }
    }

    /// Gives `guide` a say in each best-first search from one end.
    #[must_use]
    pub fn guided_by(self, guide: impl Guide<P> + 'p) -> Self {
        Self { guide: Some(Box::new(guide)), ..self }
    }

    /// The tree as the last search left it.
    pub fn tree(&self) -> &super::Tree<P> {
        self.traverser.tree()
    }

    /// The developments that the last search made, even if it ended in an error.
    pub fn developed(&self) -> u64 {
        self.developed_before + self.traverser.effort.developed
    }

    /// Refuses a valuer that this search cannot use.
    pub fn check_valuer(&self, valuer: &dyn Valuer<P>) -> Result<()> {
        require(
            valuer.aims_at_any_goal() || self.problem.profile().goal_varies || !self.settings.both_ends,
            "both_ends",
            "a network knows only the way to its own goal; use a formula",
        )
    }

    /// Learns the operators from plain searches of random instances, and gives the developments
    /// that this took. If the settings need it, the first [`solve`](Self::solve) calls this.
    pub fn practise(&mut self, valuer: &mut dyn Valuer<P>) -> Result<(&Operators<P>, u64)> {
        // Practice is meant to be cheap, and to give whole paths even with a small tree.
        let cap = self.problem.profile().experiment_tree * 20;
        let mut plain = Self::new(self.problem, &SearchSettings::weighted(self.settings.path_weight).capped(cap))?;
        let (mut solutions, mut developed) = (Vec::new(), 0);
        for number in 0..self.settings.practice_searches() {
            let instance = self.problem.random_instance(&mut Streams::new(0, "").stream("practice", number));
            let outcome = plain.solve(&instance, valuer)?;
            developed += outcome.effort.developed;
            solutions.extend((outcome.ending == Ending::Solved).then_some((instance, outcome.moves)));
        }
        Ok((
            self.traverser.operators.insert(Operators::learn(self.problem, &self.settings, &solutions, valuer)),
            developed,
        ))
    }

    /// Searches for a path. A value that is NaN or infinite is an error.
    pub fn solve(&mut self, instance: &Instance<P>, valuer: &mut dyn Valuer<P>) -> Result<Outcome<P>> {
        self.check_valuer(valuer)?;
        self.developed_before = 0;
        self.traverser.effort = Effort::default();
        if self.settings.needs_practice() && self.traverser.operators.is_none() {
            self.practise(valuer)?;
        }
        let began = Instant::now();
        let mut outcome = Outcome {
            ending: Ending::Unreachable,
            moves: Vec::new(),
            state: instance.start.clone(),
            route: Vec::new(),
            start_value: f64::NAN,
            effort: Effort { is_pathless: self.settings.no_path, ..Effort::default() },
            partials: Vec::new(),
            seconds: 0.0,
        };
        if !self.problem.is_cut_off(&instance.start, &instance.goal) {
            let cap = self.settings.tree_cap(node_bytes(self.problem, &instance.start));
            outcome.ending = match self.backward {
                Some(_) if cap > 1 => self.traverse_from_both_ends(cap, &instance.goal, valuer, &mut outcome)?,
                _ => self.traverse(cap, &instance.goal, valuer, &mut outcome)?,
            };
        }
        if let (Ending::Solved, Some(refiner), Some((grid, _))) =
            (outcome.ending, self.settings.refine, self.problem.on_grid(&instance.start))
        {
            let states = states_along(self.problem, instance, &outcome.moves);
            let path: Vec<_> = states.filter_map(|state| Some(self.problem.on_grid(&state)?.1)).collect();
            outcome.route = route::refine(grid, &path, refiner, &self.settings)?;
        }
        outcome.seconds = began.elapsed().as_secs_f64();
        Ok(outcome)
    }

    fn traverse(
        &mut self,
        cap: usize,
        goal: &P::Goal,
        valuer: &mut dyn Valuer<P>,
        outcome: &mut Outcome<P>,
    ) -> Result<Ending> {
        let limit = self.settings.most_developments(cap);
        outcome.start_value = self.traverser.begin(&outcome.state, goal, cap, valuer, &mut ())?;
        if let Some(width) = self.settings.beam_width() {
            let (ending, end) = self.traverser.sweep(width, limit, goal, valuer)?;
            self.end_partial_at(&self.tree().path_to(end), goal, outcome)?;
            return Ok(ending);
        }
        let mut has_lost_nodes = self.settings.operators.is_some();
        let mut partials_left = self.settings.most_partials.unwrap_or(u64::MAX) - 1;
        loop {
            let left = limit - self.developed();
            let allowed = match &mut self.guide {
                Some(guide) if left > 0 => guide.consult(&mut self.traverser, goal)?.min(left),
                _ => left,
            };
            let (ending, end) = match self.traverser.advance(allowed, goal, valuer, &mut ())? {
                Progress::Found(node) => (Ending::Solved, Some(node)),
                Progress::Paused if allowed > 0 => continue,
                Progress::Exhausted if !has_lost_nodes => (Ending::Unreachable, None),
                Progress::Full(excess) if partials_left > 0 && self.make_room(excess, goal, outcome)? => {
                    (has_lost_nodes, partials_left) = (true, partials_left - 1);
                    continue;
                }
                _ => (Ending::Resigned, self.traverser.best()),
            };
            self.end_partial_at(&self.tree().path_to(end.unwrap_or(0)), goal, outcome)?;
            return Ok(ending);
        }
    }

    fn traverse_from_both_ends(
        &mut self,
        cap: usize,
        goal: &P::Goal,
        valuer: &mut dyn Valuer<P>,
        outcome: &mut Outcome<P>,
    ) -> Result<Ending> {
        let Self { problem, traverser, backward: Some(backward), .. } = self else { return Ok(Ending::Resigned) };
        let far_end = problem.goal_state(goal, &mut Streams::new(0, "").stream("far end", 0));
        let way_back = problem.goal_at(&outcome.state, goal);
        outcome.start_value = traverser.begin(&outcome.state, goal, cap.div_ceil(2), valuer, &mut ())?;
        backward.begin(&far_end, &way_back, cap / 2, valuer, &mut ())?;
        let (ending, path) =
            meet([(traverser, goal), (backward, &way_back)], self.settings.most_developments(cap), valuer)?;
        traverser.effort += backward.effort;
        self.end_partial(path, goal, outcome)?;
        Ok(ending)
    }

    /// Ends a partial search whose tree is full, if the settings give a way to go on.
    fn make_room(&mut self, excess: usize, goal: &P::Goal, outcome: &mut Outcome<P>) -> Result<bool> {
        let Some(best @ 1..) = self.traverser.best() else { return Ok(false) };
        let Some(commit) = self.settings.commit else {
            let pruned = self.settings.prune && self.traverser.prune(excess);
            return if pruned { self.end_partial(Vec::new(), goal, outcome).map(|()| true) } else { Ok(false) };
        };
        let path = self.tree().path_to(best);
        let steps = match commit {
            Commit::All => path.len(),
            Commit::Steps(steps) => steps as usize,
        };
        let (committed, keep) = self.traverser.plan_commitment(&path, steps, excess);
        self.end_partial_at(&path[..=committed], goal, outcome)?;
        self.traverser.retain(&keep);
        Ok(true)
    }

    fn end_partial_at(&mut self, path: &[NodeId], goal: &P::Goal, outcome: &mut Outcome<P>) -> Result<()> {
        self.end_partial(path[1..].iter().map(|&node| self.tree().state(node).clone()).collect(), goal, outcome)
    }

    /// Adds the states of `path`, and the counts since the last partial search, to the outcome.
    fn end_partial(&mut self, path: Vec<P::State>, goal: &P::Goal, outcome: &mut Outcome<P>) -> Result<()> {
        let mut effort = Effort { is_pathless: self.settings.no_path, ..std::mem::take(&mut self.traverser.effort) };
        if self.developed_before + effort.developed == 0
            && path.is_empty()
            && !self.problem.is_goal(&outcome.state, goal)
        {
            // The start was developed, though its children did not fit.
            effort.developed = 1;
        }
        let moves_before = outcome.moves.len();
        for next in path {
            if !self.settings.no_path {
                effort.cost += self.find_moves(&next, goal, outcome)?.into();
            }
            outcome.state = next;
        }
        effort.path_length = (outcome.moves.len() - moves_before) as u64;
        outcome.effort += effort;
        self.developed_before = outcome.effort.developed;
        if self.keeps_partials {
            outcome.partials.push(effort);
        }
        Ok(())
    }

    /// Adds the cheapest operator that leads on to `next`. Finding it again saves storing it in the tree.
    fn find_moves(&self, next: &P::State, goal: &P::Goal, outcome: &mut Outcome<P>) -> Result<P::Cost> {
        let single = cheapest_move(self.problem, &outcome.state, next, goal);
        let mut cheapest = single.as_ref().map(|(name, cost)| (std::slice::from_ref(name), *cost));
        for moves in self.traverser.operators.iter().flat_map(Operators::macros) {
            if let Some((_, cost)) = play(self.problem, &outcome.state, moves, goal).filter(|(state, _)| state == next)
            {
                cheapest = cheapest.filter(|&(_, least)| least <= cost).or(Some((moves, cost)));
            }
        }
        let (moves, cost) = cheapest.ok_or_else(|| {
            Error::setting(
                "both_ends",
                format!("the graph is not symmetric: no move leads back to {}", self.problem.show_state(next)),
            )
        })?;
        outcome.moves.extend_from_slice(moves);
        Ok(cost)
    }
}
