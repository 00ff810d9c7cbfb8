//! Experiments: reading their settings, running them, and reporting.

mod constraint;
mod execute;
mod game;
mod go;
mod job;
mod options;
mod pairings;
mod plan;
mod planner;
mod program;
mod progress;
mod ready;
mod settings;
mod single;
mod slurm;
mod sweep;
mod test_sets;
mod ticket;

use std::path::{Path, PathBuf};

use toml::Value;

pub(crate) use execute::on_threads;
pub use options::{RunOptions, Shard, ShowProgress};
pub use pairings::{Pairing, pairings};
pub use ready::{READY, SAMPLES};
pub use settings::EXPERIMENT_FORMAT;
pub(crate) use ticket::Ticket;

use crate::document::Document;
use crate::error::require;
use crate::problem::{Game, Problem, ProfileOf, WithProblem, is_problem_file, with_problem};
use crate::random::Digest;
use crate::report::Results;
use crate::store::{Hardware, Manifest, Presentation, RUN_FORMAT, Workplace};
use crate::{Error, Result};
use execute::{attend, conclude, execute};
use job::StoredJob;
use plan::Plan;
use planner::{PlanMaker, Planner};
use settings::Settings;

/// An experiment: a problem, an evaluator, some methods, a budget and a number of seeds.
///
/// ```
/// use heurlab::experiment::{Experiment, RunOptions};
///
/// let experiment = Experiment::parse(r#"
///     problem = "tiles:3x3"
///     budget = { developments = 2000 }
///     method = ["hill-climb", "depth-fit"]
/// "#)?;
/// let folder = tempfile::tempdir().unwrap();
/// let run = experiment.run(&RunOptions::to(folder.path()))?;
/// assert_eq!(run.results.summary().rows.len(), 3);
/// assert!(run.page.is_file());
/// # Ok::<(), heurlab::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Experiment {
    document: Document,
    /// The keys that were set after reading, each with the name by which the user set it.
    overrides: Vec<(String, String)>,
}

/// A run that has ended.
pub struct Run {
    /// Its results.
    pub results: Results,
    /// Its page.
    pub page: PathBuf,
    /// The file of each method's best evaluator.
    pub evaluators: Vec<PathBuf>,
}

impl Experiment {
    /// Reads an experiment file. Paths in it are taken from its folder.
    pub fn read(path: &Path) -> Result<Self> {
        Self::of(Document::read(path)?)
    }

    /// Reads an experiment's text. Paths in it are taken from the current folder.
    pub fn parse(text: &str) -> Result<Self> {
        Self::of(Document::parse(Path::new("experiment"), text.into())?)
    }

    fn of(mut document: Document) -> Result<Self> {
        settings::normalise(&mut document.table);
        document.check_version(EXPERIMENT_FORMAT)?;
        Ok(Self { document, overrides: Vec::new() })
    }

    /// Changes a setting, such as `search.tree` or `method.0.step`.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<()> {
        self.set_as(&format!("`{key}`"), key, value)
    }

    /// [`set`](Self::set), with a `name` for messages about it.
    pub(crate) fn set_as(&mut self, name: &str, key: &str, value: impl Into<Value>) -> Result<()> {
        self.overrides.push((key.into(), name.into()));
        settings::assign(&mut self.document.table, key, value.into()).map_err(|error| self.locate(error))
    }

    /// Runs every method and seed on the problem that it names, and writes the report.
    /// It goes on from whatever the same run, or a smaller form of it, left in the folder.
    pub fn run(&self, options: &RunOptions) -> Result<Run> {
        self.with_plans(|plans, manifest| run_plans(&plans, manifest, options), options)
    }

    /// [`run`](Self::run), on a problem of the caller's own.
    pub fn run_on<P: Problem>(&self, problem: &P, options: &RunOptions) -> Result<Run> {
        Planner::new(&self.folder()?, |name, plan| self.run_planned(name, plan, options)).on_puzzle(problem)
    }

    /// [`run`](Self::run), on a game of the caller's own.
    pub fn run_on_game<G: Game>(&self, game: &G, options: &RunOptions) -> Result<Run> {
        Planner::new(&self.folder()?, |name, plan| self.run_planned(name, plan, options)).on_game(game)
    }

    fn run_planned(&self, problem: &str, plan: PlanMaker, options: &RunOptions) -> Result<Run> {
        let (plans, manifest) = self.plan_with(problem, options, plan)?;
        run_plans(&plans, manifest, options)
    }

    /// Runs one shard of the jobs. If none of the run's jobs is then left, it writes the report.
    /// It is an error if one of its own jobs fails.
    pub fn run_shard(&self, shard: Shard, options: &RunOptions) -> Result<Option<Run>> {
        self.run_some(|number| shard.has(number), options)
    }

    fn run_some(&self, is_ours: impl Fn(usize) -> bool, options: &RunOptions) -> Result<Option<Run>> {
        let work = |plans: Vec<Plan>, manifest| {
            let Workplace { folder, .. } = &Workplace::join(&options.out, manifest, false)?;
            let jobs = StoredJob::all(&plans, folder);
            let ours: Vec<_> = (0..).zip(&jobs).filter_map(|(number, &job)| is_ours(number).then_some(job)).collect();
            attend(folder, options, || {
                execute(ours.clone(), plans.len() > 1, options)?;
                let run = jobs.iter().all(StoredJob::has_ended).then(|| conclude(folder, options)).transpose()?;
                ours.iter().try_for_each(StoredJob::check).map(|()| run)
            })
        };
        self.with_plans(work, options)
    }

    /// Submits the jobs that are missing to Slurm, waits for them, and writes the report. The cluster's
    /// nodes must see `options.out`, the experiment's folder and the heurlab `program` at the same paths.
    pub fn run_on_slurm(&self, program: &Path, options: &RunOptions) -> Result<Run> {
        let work = |plans: Vec<Plan>, manifest| {
            let (cluster, resources) = (slurm::Cluster::find()?, Settings::from_table(&self.document.table)?.slurm);
            let Workplace { folder, .. } = &Workplace::join(&options.out, manifest, false)?;
            let ticket = Ticket {
                version: RUN_FORMAT,
                out: options.out.canonicalize().map_err(Error::io(&options.out))?,
                run: Digest::default().text(&folder.manifest().settings.to_string()).to_string(),
                threads: resources.cores(),
                save_every: options.save_every.as_secs_f64(),
                tasks: Vec::new(),
                file: self.folder()?.join(self.document.path.file_name().unwrap_or_default()),
                experiment: self.document.table.clone(),
            };
            attend(folder, options, || {
                cluster.see_through(&StoredJob::all(&plans, folder), ticket, &resources, program, options)?;
                conclude(folder, options)
            })
        };
        self.with_plans(work, options)
    }

    /// Runs the last method for the first seed, and saves what it learned as `options.out`.
    pub fn learn(&self, options: &RunOptions) -> Result<Results> {
        self.with_plans(|mut plans, manifest| single::learn(plans.swap_remove(0), &manifest, options), options)
    }

    fn with_plans<T>(&self, work: impl FnOnce(Vec<Plan>, Manifest) -> Result<T>, options: &RunOptions) -> Result<T> {
        let attempt = || {
            let (settings, folder) = (Settings::from_table(&self.document.table)?, self.folder()?);
            let plan_and_work = |problem: &str, plan: PlanMaker| {
                self.plan_with(problem, options, plan).and_then(|(plans, manifest)| work(plans, manifest))
            };
            if settings.program.is_none() {
                return self.with_problem(&settings, Planner::new(&folder, plan_and_work));
            }
            let profile = program::profile();
            plan_and_work(&profile.name, &mut |settings| program::plan(&profile, settings, &folder))
        };
        attempt().map_err(|error| self.locate(error))
    }

    fn with_problem<W: WithProblem>(&self, settings: &Settings, work: W) -> Result<W::Output> {
        let name = settings
            .problem
            .as_deref()
            .ok_or_else(|| Error::setting("", "name a problem, as in `problem = \"tiles:4x4\"`"))?;
        let file = self.document.path.parent().filter(|_| is_problem_file(name)).map(|folder| folder.join(name));
        with_problem(file.as_deref().and_then(Path::to_str).unwrap_or(name), settings.goal.as_deref(), work)
    }

    /// What may be amiss in the file of its problem, though it is allowed. Faults are left for the run to tell.
    pub fn warnings(&self) -> Vec<String> {
        let profile =
            Settings::from_table(&self.document.table).and_then(|settings| self.with_problem(&settings, ProfileOf));
        profile.map(|profile| profile.warnings).unwrap_or_default()
    }

    fn plan_with<'p>(
        &self,
        problem: &str,
        options: &RunOptions,
        plan: PlanMaker<'_, 'p>,
    ) -> Result<(Vec<Plan<'p>>, Manifest)> {
        let planned = on_threads(options.threads(), || self.plan_points(plan));
        let (plans, mut presentation) = planned.map_err(|error| self.locate(error))?;
        presentation.title.get_or_insert_with(|| self.name());
        // A sweep's later points may read other files than its first.
        let (mut settings, contents) = (plans[0].resolved.clone(), plans.iter().flat_map(|plan| plan.contents.clone()));
        settings.extend(
            Some(toml::Table::from_iter(contents))
                .filter(|files| !files.is_empty())
                .map(|files| ("contents_of".into(), files.into())),
        );
        let manifest = Manifest {
            version: RUN_FORMAT,
            heurlab: crate::VERSION.into(),
            presentation,
            problem: problem.into(),
            hardware: Hardware::here(options.threads()),
            settings,
            tests: plans[0].tests.clone(),
            series: plans.iter().flat_map(|plan| &plan.arms).map(|arm| arm.info.clone()).collect(),
        };
        Ok((plans, manifest))
    }

    /// A plan for each point of the sweep.
    fn plan_points<'p>(&self, plan: PlanMaker<'_, 'p>) -> Result<(Vec<Plan<'p>>, Presentation)> {
        let (table, mut plans) = (&self.document.table, Vec::<Plan>::new());
        let settings = Settings::from_table(table)?;
        for point in sweep::points(&settings.sweep)? {
            let blame_sweep = |error: Error| {
                let swept = point.keys().find(|swept| matches!(&error, Error::Setting { key, .. } if is_within(key, &sweep::setting_of(swept, table))));
                match swept {
                    Some(swept) => Error::setting(
                        format!("sweep.{swept}"),
                        format!("at {}: {}", point[swept], error.without_key()),
                    ),
                    None => error,
                }
            };
            let mut planned = sweep::at_point(table, &point)
                .and_then(|table| plan(Settings::from_table(&table)?))
                .map_err(blame_sweep)?;
            require(
                plans.first().is_none_or(|first| first.tests == planned.tests),
                "sweep",
                "every point must have the same test instances",
            )?;
            if let Some(idle) = point.keys().find(|key| planned.ignores_parameter(&sweep::setting_of(key, table))) {
                return Err(Error::setting(
                    format!("sweep.{idle}"),
                    "this is neither a setting nor a name that the formula uses",
                ));
            }
            planned.arms.iter_mut().for_each(|arm| arm.info.sweep = point.clone());
            plans.push(planned);
        }
        Ok((plans, settings.presentation()))
    }

    /// The file's name, less its extension.
    pub fn name(&self) -> String {
        self.document.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// Absolute, so that the stored settings are the same from wherever the run is started.
    fn folder(&self) -> Result<PathBuf> {
        let folder = Path::new(".").join(self.document.path.parent().unwrap_or(Path::new("")));
        folder.canonicalize().map_err(Error::io(&folder))
    }

    /// Names the place where the user gave the setting that is at fault.
    fn locate(&self, error: Error) -> Error {
        let Error::Setting { key, message } = &error else { return error };
        let overlaps = |(set, _): &&(String, String)| {
            is_within(key, set) || (!key.is_empty() && is_within(set, key) && self.document.line_of(key).is_none())
        };
        match self.overrides.iter().rev().find(overlaps) {
            Some((set, name)) if name.starts_with("--set") && !is_within(set, key) => {
                Error::Input(format!("{name}: {error}"))
            }
            Some((_, name)) => Error::Input(format!("{name}: {message}")),
            None => self.document.locate(error),
        }
    }
}

/// Whether the setting `key` is `outer` or inside it, whichever items of lists they name.
fn is_within(key: &str, outer: &str) -> bool {
    let steps = |key| str::split(key, '.').filter(|step| step.parse::<usize>().is_err()).collect::<Vec<_>>();
    steps(key).starts_with(&steps(outer))
}

fn run_plans(plans: &[Plan], manifest: Manifest, options: &RunOptions) -> Result<Run> {
    let Workplace { folder, .. } = &Workplace::join(&options.out, manifest, true)?;
    attend(folder, options, || {
        execute(StoredJob::all(plans, folder), plans.len() > 1, options)?;
        conclude(folder, options)
    })
}
