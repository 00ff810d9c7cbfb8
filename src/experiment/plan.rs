//! Turns settings into jobs, and finds every fault in them before any work starts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::{Table, Value};

use super::settings::{BEST, EXPERIMENT_FORMAT, Settings};
use super::test_sets::{self, TestMaker, TestSettings};
use crate::document::{decode, encode, split};
use crate::error::require;
use crate::evaluator::{Evaluator, EvaluatorSource, FormulaSource};
use crate::learn::{Arena, Budget, Job, Measure, Merit, Method, MethodKind, ProblemArena, Trial, UNTUNED};
use crate::problem::{Problem, read_instances};
use crate::random::{Digest, Streams};
use crate::store::{SeriesInfo, TestInfo};
use crate::{Error, Result, files};

/// The first of the usual marks after 0.
const FIRST_MARK: u64 = 200;
const LARGEST_USUAL_TREE: usize = 20_000_000;

/// An experiment, ready to run.
pub(super) struct Plan<'p> {
    pub arena: Box<dyn Arena + 'p>,
    pub arms: Vec<Arm>,
    pub tests: Vec<TestInfo>,
    /// The settings with every default filled in.
    pub resolved: Table,
    /// A digest of each file that it reads, by name.
    pub contents: Table,
    shared: EvaluatorSource,
    /// The measure by which the best seed of a method with no merit of its own is chosen.
    pub usual_merit: &'static str,
    pub budget: Budget,
    pub marks: Vec<u64>,
}

/// One method, with what it starts from.
pub(super) struct Arm {
    pub info: SeriesInfo,
    pub method: Arc<dyn Method>,

    source: EvaluatorSource,
}

impl<'p> Plan<'p> {
    /// Paths in `settings` are taken from `folder`.
    pub fn new<P: Problem>(maker: &mut TestMaker<'p, P>, mut settings: Settings, folder: &Path) -> Result<Self> {
        let problem = maker.problem;
        settings.problem = Some(problem.profile().name.clone());
        if !problem.profile().goal_varies {
            settings.goal = Some(problem.show_goal(problem.goal()));
        }
        let usual_tree = problem.profile().experiment_tree.saturating_mul(settings.search.beam_width().unwrap_or(1));
        settings.search.tree.get_or_insert(usual_tree.min(LARGEST_USUAL_TREE));
        crate::search::Searcher::new(problem, &settings.search).map_err(|error| error.within("search"))?;
        let refines = |test: &TestSettings| test.search.as_ref().unwrap_or(&settings.search).refine.is_some();
        let can_compare = settings.compare.as_deref() != Some("route_length") || settings.test.iter().any(refines);
        require(can_compare, "compare", "there is no route unless the search has `refine`")?;
        let tests = settings.test.iter().enumerate().map(|(number, test)| {
            maker.make(test, &settings.search, folder).map_err(|error| error.within(format!("test.{number}")))
        });
        let (tests, test_infos) = tests.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let mut arena = ProblemArena::new(problem, settings.search.clone(), tests)?.solving(settings.sequence);
        if !settings.instances.is_empty() {
            let mut training = Vec::new();
            for file in &settings.instances {
                let instances = read_instances(problem, &folder.join(file))?;
                let in_file = |error| Error::setting("instances", format!("{}: {error}", file.display()));
                test_sets::refuse_unreachable(problem, &instances).map_err(in_file)?;
                training.extend(instances);
            }
            arena = arena.train_on(training).map_err(|error| error.within("instances"))?;
        }
        Self::in_arena(Box::new(arena), test_infos, settings, folder)
    }

    pub fn in_arena(
        arena: Box<dyn Arena + 'p>,
        tests: Vec<TestInfo>,
        mut settings: Settings,
        folder: &Path,
    ) -> Result<Self> {
        let (profile, is_game) = (arena.purpose().profile, arena.purpose().game.is_some());
        let is_of_games = settings.against.is_some()
            || settings.test.iter().any(|test| test.against.is_some() || test.positions.is_some());
        require(is_game || !is_of_games, "", "`against` and a test's `positions` are for games")?;
        settings.compare.iter().try_for_each(|name| check_measure(name, arena.trials(), "compare"))?;
        let shared = match settings.evaluator.take() {
            Some(value) => {
                EvaluatorSource::from_value(value, folder, profile).map_err(|error| error.within("evaluator"))?
            }
            None => EvaluatorSource::Formula(FormulaSource::untuned(profile)),
        };
        shared
            .build(arena.purpose(), &mut Streams::new(0, "").stream("network", 0))
            .map_err(|error| error.within("evaluator"))?;
        settings.evaluator = Some(encode(&shared)?.into());
        settings.version = Some(EXPERIMENT_FORMAT);

        let mut methods = std::mem::take(&mut settings.method);
        for method in methods.iter_mut().filter(|method| method.get("name").and_then(Value::as_str) == Some(BEST)) {
            let source =
                method.get("evaluator").and_then(|own| EvaluatorSource::from_value(own.clone(), folder, profile).ok());
            let is_network = source.as_ref().unwrap_or(&shared).is_network(arena.purpose());
            method.insert(
                "name".into(),
                if is_network {
                    MethodKind::for_network(arena.purpose())
                } else {
                    MethodKind::for_formula(arena.purpose())
                }
                .into(),
            );
        }
        let is_baseline =
            |method: &Table| method.get("label").or(method.get("name")).and_then(Value::as_str) == Some(UNTUNED);
        if !methods.iter().any(is_baseline) {
            methods.push(Table::from_iter([("name".to_owned(), UNTUNED.into())]));
        }
        let mut arms: Vec<Arm> = Vec::new();
        for (number, method) in methods.into_iter().enumerate() {
            let within = |error: Error| error.within(format!("method.{number}"));
            let (arm, resolved) = Arm::new(method, &shared, &*arena, &settings, folder).map_err(within)?;
            let is_new = arms.iter().all(|other| other.info.method != arm.info.method);
            require(is_new, "", &format!("two methods are called `{}`; give each a `label`", arm.info.method))
                .map_err(within)?;
            arms.push(arm);
            settings.method.push(resolved);
        }
        let resolved = encode(&settings)?;
        // A file that has changed makes a different run, though its name is the same.
        let starts = arms
            .iter()
            .filter_map(|arm| if let EvaluatorSource::File { file } = &arm.source { Some(file) } else { None });
        let teachers: Vec<PathBuf> =
            settings.method.iter().filter_map(|method| Some(method.get("teacher")?.as_str()?.into())).collect();
        let mut digests = Table::new();
        for file in settings
            .instances
            .iter()
            .chain(settings.test.iter().flat_map(|test| &test.optimal))
            .chain(starts)
            .chain(&teachers)
        {
            digests.insert(
                file.display().to_string(),
                Digest::default().text(&files::read_text(&folder.join(file))?).to_string().into(),
            );
        }
        digests.extend(profile.fingerprint.clone().map(|fingerprint| (profile.name.clone(), fingerprint.into())));
        let usual_merit =
            arena.usual_merit().unwrap_or(if settings.search.no_path { "developed" } else { "penetrance" });
        arms.sort_by_key(|arm| arm.info.method != UNTUNED);
        Ok(Self {
            arena,
            arms,
            shared,
            usual_merit,
            tests,
            resolved,
            contents: digests,
            budget: settings.budget.unwrap_or(Budget::Developments(1)),
            marks: settings.marks.unwrap_or_else(|| Job::usual_marks(FIRST_MARK)),
        })
    }

    /// Whether `setting` is a parameter of the shared evaluator that its text never names.
    pub fn ignores_parameter(&self, setting: &str) -> bool {
        let name = setting.strip_prefix("evaluator.parameters.").and_then(|rest| rest.split('.').next());
        let (Some(name), EvaluatorSource::Formula(source)) = (name, &self.shared) else { return false };
        let mut texts = source.named().map(|(_, text)| text).chain([source.formula.as_str()]);
        !texts.any(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name))
    }

    pub fn job<'a>(&'a self, arm: &'a Arm, seed: u64) -> Result<Job<'a>> {
        let streams = Streams::new(seed, &arm.info.method);
        let start = arm.source.build(self.arena.purpose(), &mut streams.stream("network", 0))?;
        Ok(Job { arena: &*self.arena, method: &*arm.method, start, budget: self.budget, marks: &self.marks, streams })
    }
}

/// What every `[[method]]` may have, beside its own settings.
#[derive(serde::Deserialize, serde::Serialize)]
struct Heading {
    name: String,
    label: Option<String>,
    evaluator: Option<Value>,
}

impl Arm {
    /// The arm, and its settings with every default filled in.
    fn new(
        table: Table,
        shared: &EvaluatorSource,
        arena: &dyn Arena,
        settings: &Settings,
        folder: &Path,
    ) -> Result<(Self, Table)> {
        let (heading, mut own) = split(table, &["name", "label", "evaluator"]);
        if let Some(stray) =
            own.keys().find(|key| !heading.contains_key("name") && strsim::damerau_levenshtein(key, "name") <= 2)
        {
            return Err(Error::setting(stray, crate::error::unknown("setting", stray, ["name"])));
        }
        let mut heading: Heading = decode(heading)?;
        let kind = MethodKind::named(&heading.name).map_err(|error| error.within("name"))?;
        heading.name = kind.name.into();
        if let Some(merit) = arena.usual_merit()
            && (kind.read)(Table::new())?.merit().is_some()
        {
            own.entry("merit").or_insert(merit.into());
        }
        let method = (kind.read)(own).map_err(|error| suggest_shared_keys(error, kind))?;
        let label = heading.label.clone().unwrap_or_else(|| kind.name.into());
        require(!label.trim().is_empty(), "label", "must not be empty")?;
        require(
            label != UNTUNED || kind.name == UNTUNED,
            "label",
            "this label is kept for the evaluator before learning",
        )?;

        let purpose = arena.purpose();
        let own_source =
            heading.evaluator.take().map(|value| EvaluatorSource::from_value(value, folder, purpose.profile));
        let own_source = own_source.transpose().map_err(|error| error.within("evaluator"))?;
        heading.evaluator = own_source.as_ref().map(encode).transpose()?.map(Value::from);
        let source = own_source.unwrap_or_else(|| shared.clone());
        let start = source
            .build(purpose, &mut Streams::new(0, "").stream("network", 0))
            .map_err(|error| error.within("evaluator"))?;
        for measure in method.merit().into_iter().flat_map(Merit::measures) {
            check_measure(measure.name, &arena.trials()[..1], "merit")?;
        }
        arena.check(&start, method.merit())?;
        let learns = method.begin(&start, purpose)?.is_some();

        let is_constant =
            kind.name == UNTUNED && settings.sequence.is_none() && !matches!(source, EvaluatorSource::Network { .. });
        let mut resolved = encode(&heading)?;
        resolved.extend(method.settings()?);
        let info = SeriesInfo {
            method: label,
            seeds: (settings.seed..).take(if is_constant { 1 } else { settings.seeds as usize }).collect(),
            parameters: parameter_names(&start),
            budget: settings.budget.filter(|_| learns),
            digest: Digest::default().text(&resolved.to_string()).to_string(),
            sweep: Default::default(),
        };
        Ok((Self { info, method, source }, resolved))
    }
}

/// Refuses a measure that none of these `trials` has.
fn check_measure(name: &str, trials: &[Trial], key: &str) -> Result<()> {
    let known = Measure::ALL.iter().filter(|measure| trials.iter().any(|&trial| measure.is_of(trial)));
    let known: Vec<_> = known.map(|measure| measure.name).collect();
    require(known.contains(&name), key, &format!("there is no `{name}`; here the measures are {}", known.join(", ")))
}

fn parameter_names(evaluator: &Evaluator) -> Vec<String> {
    evaluator.formula().iter().flat_map(|formula| formula.space().slots()).map(|slot| slot.name.clone()).collect()
}

/// A method knows only its own settings, but a misspelt one may be among those that all share.
fn suggest_shared_keys(error: Error, kind: &MethodKind) -> Error {
    match (&error, (kind.read)(Table::new()).and_then(|method| method.settings())) {
        (Error::Setting { key, message }, Ok(own)) if message.starts_with("unknown setting") && !key.contains('.') => {
            let known = own.keys().map(String::as_str).chain(["label", "evaluator"]);
            Error::setting(key, crate::error::unknown("setting", key, known))
        }
        _ => error,
    }
}
