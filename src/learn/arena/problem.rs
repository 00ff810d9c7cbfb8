//! The arena of a [`Problem`].

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::estimates::{Estimate, Landmarks};
use super::sequence::SequenceWorkout;
use super::workout::ProblemWorkout;
use super::{Arena, Sequence, Workout};
use crate::error::require;
use crate::evaluator::{Evaluator, Formula, Purpose, Valuer};
use crate::learn::{Chapter, Merit, Notebook, Record, Trial};
use crate::problem::{Instance, Problem};
use crate::random::{Stream, Streams};
use crate::search::{Outcome, Picture, SearchSettings, Searcher, optimal_costs, search_each};
use crate::{Error, Result};

/// The instances on which the best seed is chosen.
const VALIDATION: u64 = 300;
/// How often a start is drawn again for being a test instance, before the space counts as too small.
const REDRAWS: usize = 50;

/// Instances that no method learns from, and the search that is tried on them.
pub struct TestSet<P: Problem> {
    /// The instances.
    pub instances: Vec<Instance<P>>,
    /// The optimal cost of each, or NaN.
    pub optimal: Vec<f64>,
    /// The search.
    pub search: SearchSettings,
}

impl<P: Problem> TestSet<P> {
    /// The first `count` random instances for `seed`. They do not depend on any method or its seed.
    pub fn random_instances(problem: &P, count: usize, seed: u64) -> Vec<Instance<P>> {
        let streams = Streams::new(seed, "");
        (0..count as u64).map(|index| problem.random_instance(&mut streams.stream("test", index))).collect()
    }
}

/// A problem, the search that gives the figure of merit, and the tests.
pub struct ProblemArena<'p, P: Problem> {
    pub(super) problem: &'p P,
    purpose: Purpose<'p>,
    pub(super) search: SearchSettings,
    tests: Vec<TestSet<P>>,
    sequence: Option<Sequence>,
    /// The tests' starts, each with its goals.
    held_out: HashMap<P::State, Vec<Arc<P::Goal>>>,
    /// If there are any, training starts are drawn from these.
    pub(super) training: Vec<Instance<P>>,
    /// The problem's admissible formula, by which progress is measured.
    pub(super) yardstick: Evaluator,
    landmarks: OnceLock<Landmarks<P>>,
}

impl<'p, P: Problem> ProblemArena<'p, P> {
    /// An arena whose training starts are random.
    pub fn new(problem: &'p P, search: SearchSettings, tests: Vec<TestSet<P>>) -> Result<Self> {
        Searcher::new(problem, &search).map_err(|error| error.within("search"))?;
        // Practice belongs to a finished evaluator. Each trial would need its own.
        let search = SearchSettings { operators: None, macros: 0, ..search };
        let mut held_out = HashMap::<_, Vec<_>>::default();
        for Instance { start, goal } in tests.iter().flat_map(|test| &test.instances).cloned() {
            held_out.entry(start).or_default().push(goal);
        }
        Ok(Self {
            problem,
            purpose: Purpose::of(problem),
            search,
            held_out,
            tests,
            sequence: None,
            training: Vec::new(),
            yardstick: Formula::parse(&problem.profile().admissible, problem.profile())?.into(),
            landmarks: OnceLock::new(),
        })
    }

    /// Draws the training starts from `instances`, less any that are in a test.
    pub fn train_on(mut self, mut instances: Vec<Instance<P>>) -> Result<Self> {
        instances.retain(|instance| !self.is_held_out(&instance.start, &instance.goal));
        if instances.is_empty() {
            return Err(Error::input("every training instance is also a test instance"));
        }
        self.training = instances;
        Ok(self)
    }

    /// Has each method learn while it solves a sequence of problems.
    #[must_use]
    pub fn solving(self, sequence: Option<Sequence>) -> Self {
        Self { sequence, ..self }
    }

    /// Gives each evaluator's records the optimal costs of `instances`.
    pub(super) fn add_optimal(&self, records: &mut [Record], instances: &[Instance<P>]) -> Result<()> {
        set_optimal(records, &optimal_costs(self.problem, instances)?);
        Ok(())
    }

    pub(super) fn is_held_out(&self, state: &P::State, goal: &P::Goal) -> bool {
        let is_the_same = |other: &Arc<P::Goal>| {
            !self.problem.profile().goal_varies || self.problem.show_goal(other) == self.problem.show_goal(goal)
        };
        self.held_out.get(state).is_some_and(|goals| goals.iter().any(is_the_same))
    }

    /// An instance from `draw` that is in no test, if the space has one.
    pub(super) fn unseen(&self, stream: &mut Stream, mut draw: impl FnMut(&mut Stream) -> Instance<P>) -> Instance<P> {
        let unseen =
            (0..REDRAWS).map(|_| draw(stream)).find(|instance| !self.is_held_out(&instance.start, &instance.goal));
        unseen.unwrap_or_else(|| draw(stream))
    }

    /// Searches each instance with each of the chapter's evaluators, in turn. The instances are numbered from `first`.
    pub(super) fn records(
        &self,
        chapter: &Chapter,
        first: u64,
        instances: &[Instance<P>],
        search: &SearchSettings,
    ) -> Result<Vec<Record>> {
        let Some(sample) = instances.first() else { return Ok(Vec::new()) };
        let prepare = || Ok((Searcher::new(self.problem, search)?, self.yardstick.valuer(), None));
        let evaluators = chapter.evaluators();
        let count = evaluators.len() * instances.len();
        let records = search_each(self.problem, search, &sample.start, count, prepare, |memory, task| {
            let (searcher, yardstick, valuer) = memory;
            let (evaluator, place) = (task / instances.len(), task % instances.len());
            valuer.take_if(|(made_for, _)| *made_for != evaluator);
            let (_, valuer) = valuer.get_or_insert_with(|| (evaluator, evaluators[evaluator].valuer()));
            chapter.recall_or(evaluator, first + place as u64, || {
                self.attempt(searcher, &instances[place], &mut **valuer, &mut **yardstick).map(|(record, _)| record)
            })
        });
        records?.into_iter().collect()
    }

    /// One search. A value that is not finite makes it a failed one.
    pub(super) fn attempt(
        &self,
        searcher: &mut Searcher<P>,
        instance: &Instance<P>,
        valuer: &mut dyn Valuer<P>,
        yardstick: &mut dyn Valuer<P>,
    ) -> Result<(Record, Option<Outcome<P>>)> {
        match searcher.solve(instance, valuer) {
            Ok(outcome) => {
                let [before, after] =
                    [&instance.start, &outcome.state].map(|state| yardstick.value(self.problem, state, &instance.goal));
                Ok((Record { advance: before - after, ..Record::of(&outcome) }, Some(outcome)))
            }
            Err(cause @ Error::NotFinite { .. }) => Ok((Record::failed(cause, searcher.developed()), None)),
            Err(other) => Err(other),
        }
    }

    pub(super) fn longest_search(&self) -> u64 {
        self.search.most_developments(self.search.tree_cap(size_of::<P::State>() + 1))
    }
}

fn set_optimal(records: &mut [Record], costs: &[f64]) {
    for records in records.chunks_mut(costs.len().max(1)) {
        records.iter_mut().zip(costs).for_each(|(record, &cost)| record.optimal = cost);
        Record::rank(records);
    }
}

impl<P: Problem> Arena for ProblemArena<'_, P> {
    fn purpose(&self) -> &Purpose<'_> {
        &self.purpose
    }

    fn trials(&self) -> &'static [Trial] {
        &[Trial::Search]
    }

    fn check(&self, evaluator: &Evaluator, merit: Option<&Merit>) -> Result<()> {
        for search in self.tests.iter().map(|test| &test.search).chain([&self.search]).filter(|search| search.both_ends)
        {
            Searcher::new(self.problem, search)?.check_valuer(&*evaluator.valuer()).map_err(Error::without_key)?;
        }
        let lacks_route = self.search.refine.is_none()
            && merit.is_some_and(|merit| merit.measures().any(|measure| measure.name == "route_length"));
        require(!lacks_route, "merit", "there is no route unless the search has `refine`")?;
        let needs_path = |name: &str| ["penetrance", "path_length", "cost", "path_efficiency"].contains(&name);
        let lacks_path =
            self.search.no_path && merit.is_some_and(|merit| merit.measures().any(|measure| needs_path(measure.name)));
        require(!lacks_path, "merit", "the search stores no path; use a measure such as `developed`")
    }

    fn workout<'w>(&'w self, streams: Streams, notebook: &'w Notebook) -> Box<dyn Workout + 'w> {
        let Some(Sequence { problems, learn_on }) = self.sequence else {
            return Box::new(ProblemWorkout::new(self, streams, notebook));
        };
        let shared = ProblemWorkout::new(self, streams.shared(), notebook);
        Box::new(SequenceWorkout::new(
            self,
            notebook,
            learn_on,
            (0..problems as u64).map(|index| shared.start(index, 0.0).0).collect(),
        ))
    }

    fn test(&self, evaluator: &Evaluator, notebook: &Notebook) -> Result<Vec<Vec<Record>>> {
        let test = |(number, test): (usize, &TestSet<P>)| {
            let chapter = notebook.chapter(&format!("test {number}"), std::slice::from_ref(evaluator));
            let mut records = self.records(&chapter, 0, &test.instances, &test.search)?;
            set_optimal(&mut records, &test.optimal);
            (1..).zip(&records).try_for_each(|(number, record)| record.check_optimal(number))?;
            Ok(records)
        };
        self.tests.iter().enumerate().map(test).collect()
    }

    fn picture(&self, evaluator: &Evaluator) -> Option<Picture> {
        let (TestSet { instances, search, .. }, mut valuer) = (self.tests.first()?, evaluator.valuer());
        let instance = instances.first()?;
        let outcomes = search_each(
            self.problem,
            search,
            &instance.start,
            1,
            || Searcher::new(self.problem, search),
            |searcher, _| searcher.solve(instance, &mut *evaluator.valuer()),
        );
        Picture::new(self.problem, instance, search, &mut *valuer, &outcomes.ok()?.pop()?.ok()?).ok()
    }

    fn validate(&self, evaluator: &Evaluator, merit: &Merit, notebook: &Notebook) -> Result<f64> {
        let workout = ProblemWorkout::new(self, Streams::new(0, "the choice of the best seed"), notebook);
        let records =
            workout.records("validation", std::slice::from_ref(evaluator), 0..VALIDATION, merit.needs_optimal())?;
        Ok(merit.mean(&records, self.longest_search()))
    }

    fn estimates(&self, evaluator: &Evaluator) -> Result<Vec<Estimate>> {
        let landmarks = self.landmarks.get_or_init(|| Landmarks::find(self.problem, &self.yardstick));
        Ok(landmarks.estimates(self.problem, evaluator))
    }
}
