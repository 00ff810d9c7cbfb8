//! The instances on which an experiment's results are measured.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::document::{encode, is_default};
use crate::error::require;
use crate::evaluator::{Evaluator, Formula};
use crate::learn::TestSet;
use crate::problem::{Instance, Problem, read_instances, read_optimal_costs};
use crate::random::Digest;
use crate::search::{SearchSettings, Searcher, enumerate, optimal_costs};
use crate::store::TestInfo;
use crate::{Error, Result};

const MOST_INSTANCES: usize = 1_000_000;

/// One test set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TestSettings {
    pub label: Option<String>,
    pub random: Option<usize>,
    /// Chooses the random instances. It has nothing to do with the methods' seeds.
    pub seed: Option<u64>,
    /// In a game, where `random` counts pairs of games: this many random positions to search.
    pub positions: Option<usize>,
    /// In a game: this test's own opponent.
    pub against: Option<toml::Value>,
    pub file: Option<PathBuf>,
    pub states: Option<Vec<String>>,
    /// Every state at this distance from the goal.
    pub distance: Option<f64>,
    /// Keeps only the instances for whose start this formula is not 0.
    pub only: Option<String>,
    /// Finds each instance's optimal cost.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exact: bool,
    /// A file of the optimal costs.
    pub optimal: Option<PathBuf>,
    pub search: Option<SearchSettings>,
}

impl TestSettings {
    /// Checks the settings, and fills in their defaults.
    pub fn resolve(&mut self, default_label: String, default_count: usize) -> Result<()> {
        let given = [
            self.random.is_some(),
            self.file.is_some(),
            self.states.is_some(),
            self.distance.is_some(),
            self.positions.is_some(),
        ];
        require(
            given.iter().filter(|&&given| given).count() <= 1,
            "",
            "give only one of `random`, `positions`, `file`, `states` and `distance`",
        )?;
        if !given[1..].contains(&true) {
            let count = *self.random.get_or_insert(default_count);
            require((1..=MOST_INSTANCES).contains(&count), "random", &format!("must be from 1 to {MOST_INSTANCES}"))?;
            self.seed.get_or_insert(0);
        }
        require(
            self.positions.is_none_or(|count| count <= MOST_INSTANCES),
            "positions",
            &format!("must be at most {MOST_INSTANCES}"),
        )?;
        self.label.get_or_insert(default_label);
        Ok(())
    }

    /// Refuses any setting but the label and `keys`.
    pub fn allow_only(&self, keys: &[&str]) -> Result<()> {
        let why = format!("here a test has only `label`, `{}`", keys.join("`, `"));
        encode(self)?.keys().try_for_each(|key| require(key == "label" || keys.contains(&key.as_str()), key, &why))
    }

    pub fn info(&self, instances: usize, digest: Digest) -> TestInfo {
        TestInfo { label: self.label.clone().unwrap_or_default(), instances, digest: digest.to_string() }
    }

    fn draw<P: Problem>(&self, problem: &P, folder: &Path) -> Result<Drawn<P>> {
        let (key, instances) = self.instances(problem, folder);
        let instances = instances
            .and_then(|found| refuse_unreachable(problem, &found).map(|()| found))
            .map_err(|error| error.within(key))?;
        let optimal = match (&self.optimal, self.distance) {
            (Some(file), _) => {
                read_optimal_costs(&folder.join(file), instances.len()).map_err(|error| error.within("optimal"))?
            }
            (None, distance) => vec![distance.unwrap_or(f64::NAN); instances.len()],
        };
        let filter = Formula::parse(self.only.as_deref().unwrap_or("1"), problem.profile())
            .map_err(|error| error.within("only"))?;
        let filter = Evaluator::from(filter);
        let mut filter = filter.valuer();
        let kept = instances
            .into_iter()
            .zip(optimal)
            .filter(|(instance, _)| filter.value(problem, &instance.start, &instance.goal).abs() > 0.0);
        let (instances, mut optimal): (Vec<_>, Vec<_>) = kept.unzip();
        require(!instances.is_empty(), "", "this test has no instances")?;
        if self.exact && optimal[0].is_nan() {
            optimal = optimal_costs(problem, &instances).map_err(|error| error.within("exact"))?;
        }
        let digest = instances.iter().fold(Digest::default().text(&problem.profile().name), |digest, instance| {
            digest.text(&problem.show_state(&instance.start)).text(&problem.show_goal(&instance.goal))
        });
        Ok(Drawn { instances, optimal, digest })
    }

    /// The instances, and the setting that gave them.
    fn instances<P: Problem>(&self, problem: &P, folder: &Path) -> (&'static str, Result<Vec<Instance<P>>>) {
        if let Some(file) = &self.file {
            return ("file", read_instances(problem, &folder.join(file)));
        }
        if let Some(states) = &self.states {
            let read = |(place, text): (usize, &String)| {
                problem.parse_instance(text).map_err(|why| Error::setting(place, why))
            };
            return ("states", states.iter().enumerate().map(read).collect());
        }
        let mut random = TestSet::random_instances(problem, self.random.unwrap_or(1), self.seed.unwrap_or(0));
        let Some(wanted) = self.distance else { return ("random", Ok(random)) };
        let sample = random.swap_remove(0);
        let at_distance =
            |(start, distance)| (distance == wanted).then(|| Instance { start, goal: sample.goal.clone() });
        ("distance", enumerate(problem, &sample).map(|states| states.into_iter().filter_map(at_distance).collect()))
    }
}

struct Drawn<P: Problem> {
    instances: Vec<Instance<P>>,
    optimal: Vec<f64>,
    digest: Digest,
}

/// Makes test sets, and works out each one's instances only once, however many points a sweep has.
pub(super) struct TestMaker<'p, P: Problem> {
    pub problem: &'p P,
    drawn: HashMap<String, Drawn<P>>,
}

impl<'p, P: Problem> TestMaker<'p, P> {
    pub fn new(problem: &'p P) -> Self {
        Self { problem, drawn: HashMap::new() }
    }

    pub fn make(
        &mut self,
        test: &TestSettings,
        usual_search: &SearchSettings,
        folder: &Path,
    ) -> Result<(TestSet<P>, TestInfo)> {
        let search = test.search.clone().unwrap_or_else(|| usual_search.clone());
        Searcher::new(self.problem, &search).map_err(|error| error.within("search"))?;
        let key = encode(&TestSettings { label: None, search: None, ..test.clone() })?.to_string();
        let Drawn { instances, optimal, digest } = match self.drawn.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(test.draw(self.problem, folder)?),
        };
        let info = test.info(instances.len(), *digest);
        Ok((TestSet { instances: instances.clone(), optimal: optimal.clone(), search }, info))
    }
}

/// No evaluator can be judged, or learn anything, on an instance that has no solution.
pub(super) fn refuse_unreachable<P: Problem>(problem: &P, instances: &[Instance<P>]) -> Result<()> {
    let Some(first) = instances.iter().position(|instance| problem.is_cut_off(&instance.start, &instance.goal)) else {
        return Ok(());
    };
    let starts: Vec<_> = instances.iter().map(|instance| &instance.start).collect();
    let hint = problem.hint_for_unreachable(&starts).map(|hint| format!("; {hint}")).unwrap_or_default();
    Err(Error::Input(format!("instance {} cannot reach the goal{hint}", first + 1)))
}
