//! The instances on which an experiment's results are measured.

use std::path::Path;

use super::settings::{Settings, TestSettings};
use crate::error::require;
use crate::learn::TestSet;
use crate::problem::{Instance, Problem, read_instances};
use crate::random::Digest;
use crate::store::TestInfo;
use crate::{Error, Result};

const DEFAULT_INSTANCES: usize = 200;

/// Makes the test sets, and fills in their defaults in `settings`.
pub(super) fn build<P: Problem>(
    problem: &P,
    settings: &mut Settings,
    folder: &Path,
) -> Result<(Vec<TestSet<P>>, Vec<TestInfo>)> {
    if settings.test.is_empty() {
        settings.test.push(TestSettings::default());
    }
    let (mut sets, mut infos) = (Vec::new(), Vec::<TestInfo>::new());
    let is_alone = settings.test.len() == 1;
    for (number, test) in settings.test.iter_mut().enumerate() {
        let within = |error: Error| error.within(format!("test.{number}"));
        let instances = match &test.file {
            Some(file) => {
                let instances =
                    read_instances(problem, &folder.join(file)).map_err(|error| within(error.within("file")))?;
                refuse_unreachable(problem, &instances).map_err(|error| within(error.within("file")))?;
                instances
            }
            None => TestSet::random_instances(
                problem,
                *test.random.get_or_insert(DEFAULT_INSTANCES),
                *test.seed.get_or_insert(0),
            ),
        };
        let label = test
            .label
            .get_or_insert_with(|| if is_alone { "test".into() } else { format!("test {}", number + 1) })
            .clone();
        require(infos.iter().all(|other| other.label != label), "label", "another test has this label")
            .map_err(within)?;
        infos.push(TestInfo { label, instances: instances.len(), digest: digest(problem, &instances) });
        sets.push(TestSet { instances, search: test.search.clone().unwrap_or_else(|| settings.search.clone()) });
    }
    Ok((sets, infos))
}

fn digest<P: Problem>(problem: &P, instances: &[Instance<P>]) -> String {
    let add = |digest: Digest, instance: &Instance<P>| {
        digest.text(&problem.show_state(&instance.start)).text(&problem.show_goal(&instance.goal))
    };
    instances.iter().fold(Digest::default().text(&problem.profile().name), add).to_string()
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
