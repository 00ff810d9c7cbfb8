//! The plan of an experiment on an outside program.

use std::path::Path;

use toml::{Table, Value};

use super::plan::Plan;
use super::settings::Settings;
use super::test_sets::TestSettings;
use crate::error::require;
use crate::evaluator::{EvaluatorSource, Space};
use crate::learn::{Budget, MethodKind, Program, ProgramArena, UNTUNED};
use crate::problem::Profile;
use crate::random::Digest;
use crate::{Error, Result, files};

/// A program has parameters and nothing else, so it is a problem with no features.
pub(super) fn profile() -> Profile {
    Profile::new("program", Vec::new(), 0)
}

pub(super) fn plan<'p>(profile: &'p Profile, mut settings: Settings, folder: &Path) -> Result<Plan<'p>> {
    let program = &settings.program.clone().ok_or_else(|| Error::setting("program", "is missing"))?;
    let is_of_searches = [
        ("problem", settings.problem.is_some()),
        ("evaluator", settings.evaluator.is_some()),
        ("sequence", settings.sequence.is_some()),
    ];
    for (key, is_given) in is_of_searches
        .into_iter()
        .chain([("search", settings.search != Default::default()), ("goal", settings.goal.is_some())])
    {
        require(!is_given, key, "an experiment on a program has none")?;
    }
    require(
        !matches!(settings.budget, Some(Budget::Developments(_))),
        "budget",
        "a program's budget is in `trials` or `seconds`",
    )?;
    let evaluator = Value::from(Table::from_iter([
        ("formula".to_owned(), "0".into()),
        ("parameters".to_owned(), settings.parameters.clone().into()),
    ]));
    let space = match EvaluatorSource::from_value(evaluator.clone(), folder, profile)? {
        EvaluatorSource::Formula(source) => Space::new(&source.parameters, &[])?,
        _ => Space::default(),
    };
    require(
        space.names().all(|name| !["seed", "instance"].contains(&name)),
        "parameters",
        "`seed` and `instance` are not free as names",
    )?;
    settings.evaluator = Some(evaluator);
    aim_methods(&mut settings.method, program)?;
    // A test costs as much as that many trials, so there are few.
    settings.marks.get_or_insert_with(|| std::iter::once(0).chain((1..10).map(|power| 10u64.pow(power))).collect());

    let mut training = Vec::new();
    for file in &settings.instances {
        training.extend(lines_of(&folder.join(file))?);
    }
    let (mut tests, mut infos) = (Vec::new(), Vec::new());
    for (number, test) in settings.test.iter().enumerate() {
        let cases = cases(test, &training, folder).map_err(|error| error.within(format!("test.{number}")))?;
        let digest = cases.iter().fold(Digest::default().number(program.minimise.into()), |digest, case| {
            digest.number(case.0).text(&case.1)
        });
        infos.push(test.info(cases.len(), digest));
        tests.push(cases);
    }
    let is_held_out = |instance: &String| {
        settings
            .test
            .iter()
            .zip(&tests)
            .any(|(test, cases)| test.random.is_none() && cases.iter().any(|case| case.1 == *instance))
    };
    let had_training = !training.is_empty();
    training.retain(|instance| !is_held_out(instance));
    let names_tests = settings.test.iter().any(|test| test.random.is_none());
    require(
        !training.is_empty() || !(had_training || names_tests),
        "instances",
        "give a file of training instances that are not in the tests",
    )?;
    let arena = ProgramArena::new(program, profile, &space, folder, training, tests)
        .map_err(|error| error.within("program"))?;
    Plan::in_arena(Box::new(arena), infos, settings, folder)
}

/// Points each tuner at the program's figure, and refuses the fitters.
fn aim_methods(methods: &mut [Table], program: &Program) -> Result<()> {
    for (number, method) in methods.iter_mut().enumerate() {
        if method.get("name").and_then(Value::as_str) == Some(super::settings::BEST) {
            method.insert("name".into(), "auto".into());
        }
        let Some(Ok(kind)) = method.get("name").and_then(Value::as_str).map(MethodKind::named) else { continue };
        if kind.name == UNTUNED {
            continue;
        }
        require(
            (kind.read)(Table::new())?.merit().is_some(),
            &format!("method.{number}.name"),
            "a program has no search trees to fit; use a tuner, such as `auto`",
        )?;
        require(
            !method.contains_key("evaluator"),
            &format!("method.{number}.evaluator"),
            "an experiment on a program has none",
        )?;
        let is_of_figure = *method.entry("merit").or_insert("figure".into()) != Value::from("seconds");
        if is_of_figure && !method.contains_key("minimize") {
            method.entry("minimise").or_insert(program.minimise.into());
        }
    }
    Ok(())
}

fn lines_of(path: &Path) -> Result<Vec<String>> {
    let lines: Vec<String> = files::read_text(path)?
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(str::to_owned)
        .collect();
    if lines.is_empty() {
        Err(Error::Input(format!("{}: the file holds no instance", path.display())))
    } else {
        Ok(lines)
    }
}

/// The seed and the instance of each trial in a test.
fn cases(test: &TestSettings, training: &[String], folder: &Path) -> Result<Vec<(u64, String)>> {
    test.allow_only(&["random", "seed", "file", "states"])?;
    let seeds = (0..).map(|place| ProgramArena::test_seed(test.seed.unwrap_or(0), place));
    let cases: Vec<_> = match (
        test.file.as_ref().map(|file| lines_of(&folder.join(file))).transpose()?.or(test.states.clone()),
        test.random.unwrap_or(0),
    ) {
        (Some(named), _) => seeds.zip(named).collect(),
        (None, count) if training.is_empty() => seeds.take(count).map(|seed| (seed, seed.to_string())).collect(),
        (None, count) => seeds.zip(training.iter().cycle().cloned()).take(count).collect(),
    };
    require(!cases.is_empty(), "", "this test has no instances").map(|()| cases)
}
