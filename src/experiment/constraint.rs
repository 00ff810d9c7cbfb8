//! The plan of an experiment on a constraint problem.

use std::path::Path;
use std::sync::Arc;

use super::plan::Plan;
use super::settings::Settings;
use super::test_sets::TestSettings;
use crate::error::require;
use crate::learn::{ConstraintArena, Job};
use crate::problem::Observable;
use crate::problem::constraint::{Constraints, Model};
use crate::random::Digest;
use crate::search::constraint::check;
use crate::search::{Algorithm, SearchSettings};
use crate::{Error, Result};

/// The assignments after which a trial or a test resigns.
const USUAL_LIMIT: u64 = 30_000;
const FIRST_MARK: u64 = 100_000;

pub(super) fn plan<'p>(problem: &'p Constraints, mut settings: Settings, folder: &Path) -> Result<Plan<'p>> {
    require(settings.sequence.is_none(), "sequence", "only an experiment on a puzzle has this")?;
    settings.problem = Some(problem.profile().name.clone());
    settings.marks.get_or_insert_with(|| Job::usual_marks(FIRST_MARK));
    let resolve = |search: &mut SearchSettings| {
        if search.name == Algorithm::Usual {
            search.name = Algorithm::Backtracking;
        }
        search.resign.get_or_insert(USUAL_LIMIT);
        check(&problem.test_instance(0, 0), search).map_err(|error| error.within("search"))
    };
    resolve(&mut settings.search)?;
    let (mut tests, mut infos) = (Vec::new(), Vec::new());
    for (number, test) in settings.test.iter_mut().enumerate() {
        let models = test.search.as_mut().map_or(Ok(()), resolve).and_then(|()| models(problem, test, folder));
        let models = models.map_err(|error| error.within(format!("test.{number}")))?;
        let digest =
            models.iter().fold(Digest::default().text(&problem.profile().name), |all, model| model.digest(all));
        infos.push(test.info(models.len(), digest));
        tests.push((models, test.search.clone().unwrap_or_else(|| settings.search.clone())));
    }
    let mut training = Vec::new();
    for file in &settings.instances {
        training.extend(problem.read_instances(&folder.join(file))?);
    }
    training.retain(|model| tests.iter().all(|(models, _)| !models.contains(model)));
    let has_some = settings.instances.is_empty() || !training.is_empty();
    require(has_some, "instances", "every training instance is also a test instance")?;
    Plan::in_arena(
        Box::new(ConstraintArena::new(problem, settings.search.clone(), training, tests)),
        infos,
        settings,
        folder,
    )
}

fn models(problem: &Constraints, test: &TestSettings, folder: &Path) -> Result<Vec<Arc<Model>>> {
    test.allow_only(&["random", "seed", "file", "states", "search"])?;
    let parse = |text: &String| problem.parse_instance(text).map_err(|why| Error::setting("states", why));
    let models: Vec<_> = match (&test.file, &test.states) {
        (Some(file), _) => problem.read_instances(&folder.join(file)).map_err(|error| error.within("file"))?,
        (_, Some(states)) => states.iter().map(parse).collect::<Result<_>>()?,
        _ => (0..test.random.unwrap_or(0) as u64)
            .map(|index| problem.test_instance(test.seed.unwrap_or(0), index))
            .collect(),
    };
    require(!models.is_empty(), "", "this test has no instances").map(|()| models)
}
