//! An outside program as the objective. A trial runs it once, and reads the figure on its last line.

mod process;
mod template;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use rand::Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Arena, Chapter, Merit, Notebook, Record, Workout};
use crate::error::require;
use crate::evaluator::{Evaluator, Purpose, Space};
use crate::problem::Profile;
use crate::random::Streams;
use crate::{Error, Result};
use template::Template;

/// The trials on which the best seed is chosen.
const VALIDATION: u64 = 20;
/// Tests have the seeds below this, and training those from it up to 2^31.
const FIRST_TRAINING_SEED: u64 = 1 << 30;

/// How to run a program.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Program {
    /// The program and its arguments. No shell reads them.
    pub command: Vec<String>,
    /// Whether a lower figure is better.
    #[serde(default, alias = "minimize")]
    pub minimise: bool,
    /// The limit on one trial, in seconds.
    #[serde(default = "a_minute")]
    pub timeout: f64,
}

fn a_minute() -> f64 {
    60.0
}

/// A program, with the instances of its training and its tests.
pub struct ProgramArena<'p> {
    purpose: Purpose<'p>,
    executable: PathBuf,
    arguments: Template,
    folder: PathBuf,
    limit: Duration,
    /// If there are none, an instance is its seed.
    training: Vec<String>,
    tests: Vec<Vec<(u64, String)>>,
}

impl<'p> ProgramArena<'p> {
    /// The program runs in `folder`. Each test has a seed and an instance for each of its trials.
    pub fn new(
        program: &Program,
        profile: &'p Profile,
        space: &Space,
        folder: &Path,
        training: Vec<String>,
        tests: Vec<Vec<(u64, String)>>,
    ) -> Result<Self> {
        require(program.timeout > 0.0 && program.timeout < 1e9, "timeout", "must be above 0 seconds")?;
        let (name, arguments) =
            program.command.split_first().ok_or_else(|| Error::setting("command", "name a program"))?;
        Ok(Self {
            purpose: Purpose::without_goal(profile),
            executable: find(name, folder)
                .ok_or_else(|| Error::setting("command", format!("there is no program `{name}`")))?,
            arguments: Template::new(arguments, space).map_err(|error| error.within("command"))?,
            folder: folder.into(),
            limit: Duration::from_secs_f64(program.timeout),
            training,
            tests,
        })
    }

    /// The seed of the trial numbered `place` in a test. No training trial has it.
    pub fn test_seed(test_seed: u64, place: usize) -> u64 {
        Streams::new(test_seed, "").stream("test", place as u64).random_range(1..FIRST_TRAINING_SEED)
    }

    fn trial(&self, evaluator: &Evaluator, (seed, instance): &(u64, String)) -> Result<Record> {
        let (began, mut command) = (Instant::now(), Command::new(&self.executable));
        let parameters = evaluator.formula().map_or(&[][..], |formula| formula.values());
        command.args(self.arguments.fill(parameters, *seed, instance)).current_dir(&self.folder);
        Ok(Record::of_program(process::figure_of(command, self.limit)?, began.elapsed().as_secs_f64()))
    }

    /// Tries each of the chapter's evaluators on each case. The cases are numbered from `first`.
    fn trials(&self, chapter: &Chapter, first: u64, cases: &[(u64, String)]) -> Result<Vec<Record>> {
        let trial = |task: usize| {
            let (evaluator, case) = (task / cases.len(), task % cases.len());
            chapter.recall_or(evaluator, first + case as u64, || {
                self.trial(&chapter.evaluators()[evaluator], &cases[case])
            })
        };
        (0..chapter.evaluators().len() * cases.len()).into_par_iter().with_max_len(1).map(trial).collect()
    }

    fn training_cases(&self, streams: Streams, starts: Range<u64>) -> Vec<(u64, String)> {
        let case = |start| {
            let stream = &mut streams.stream("start", start);
            let seed = stream.random_range(FIRST_TRAINING_SEED..2 * FIRST_TRAINING_SEED);
            (seed, self.training.choose(stream).cloned().unwrap_or_else(|| seed.to_string()))
        };
        starts.map(case).collect()
    }
}

/// A name with no folder in it is looked for along `PATH`.
fn find(name: &str, folder: &Path) -> Option<PathBuf> {
    let is_bare = Path::new(name).components().count() == 1;
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders: Vec<PathBuf> = if is_bare { std::env::split_paths(&path).collect() } else { vec![folder.into()] };
    let names = [name.to_owned(), format!("{name}{}", std::env::consts::EXE_SUFFIX)];
    folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).find(|file| file.is_file())
}

impl Arena for ProgramArena<'_> {
    fn purpose(&self) -> &Purpose<'_> {
        &self.purpose
    }

    fn trials(&self) -> &'static [super::Trial] {
        &[super::Trial::Program]
    }

    fn workout<'w>(&'w self, streams: Streams, notebook: &'w Notebook) -> Box<dyn Workout + 'w> {
        Box::new(Trials { arena: self, streams, notebook })
    }

    fn test(&self, evaluator: &Evaluator, notebook: &Notebook) -> Result<Vec<Vec<Record>>> {
        let chapter = |number| notebook.chapter(&format!("test {number}"), std::slice::from_ref(evaluator));
        self.tests.iter().enumerate().map(|(number, cases)| self.trials(&chapter(number), 0, cases)).collect()
    }

    fn validate(&self, evaluator: &Evaluator, merit: &Merit, notebook: &Notebook) -> Result<f64> {
        let cases = self.training_cases(Streams::new(0, "the choice of the best seed"), 0..VALIDATION);
        let records = self.trials(&notebook.chapter("validation", std::slice::from_ref(evaluator)), 0, &cases)?;
        Ok(merit.mean(&records, 1))
    }
}

struct Trials<'a> {
    arena: &'a ProgramArena<'a>,
    streams: Streams,
    notebook: &'a Notebook,
}

impl Workout for Trials<'_> {
    fn trials(&mut self, evaluators: &[Evaluator], starts: Range<u64>, _: bool) -> Result<Vec<Record>> {
        let chapter = self.notebook.chapter("trial", evaluators);
        self.arena.trials(&chapter, starts.start, &self.arena.training_cases(self.streams, starts))
    }

    fn longest_search(&self) -> u64 {
        1
    }
}
