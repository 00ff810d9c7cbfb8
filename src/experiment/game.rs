//! The plan of an experiment on a game.

use std::path::Path;

use toml::Value;

use super::plan::Plan;
use super::settings::Settings;
use super::test_sets::TestSettings;
use crate::document::encode;
use crate::error::require;
use crate::evaluator::{Evaluator, EvaluatorSource, Formula, Purpose};
use crate::learn::{GameArena, GameTask, GameTest, Job, Rival};
use crate::problem::Game;
use crate::problem::game::{random_positions, read_positions};
use crate::random::{Digest, Streams};
use crate::saving::Resumable;
use crate::search::game::GameSearch;
use crate::{Error, Result};

/// The first of the usual marks after 0. One game takes thousands of positions.
const FIRST_MARK: u64 = 100_000;

pub(super) fn plan<'g, G: Game>(game: &'g G, mut settings: Settings, folder: &Path) -> Result<Plan<'g>> {
    settings.refuse_those_of_puzzles()?;
    let (profile, purpose) = (game.profile(), Purpose::of_game(game));
    settings.problem = Some(profile.name.clone());
    settings.marks.get_or_insert_with(|| Job::usual_marks(FIRST_MARK));
    let plain = Evaluator::from(Formula::parse("0", profile)?);
    let check = |search| GameSearch::new(game, &plain, search).map(drop).map_err(|error| error.within("search"));
    check(&settings.search)?;
    let against = settings.against.get_or_insert_with(|| profile.built_in.as_str().into());
    let usual_rival = rival(against, &purpose, folder)?;
    for method in &mut settings.method {
        if let Some(Value::String(teacher)) = method.get_mut("teacher") {
            *teacher = folder.join(&teacher).display().to_string();
        }
    }

    let (mut tests, mut infos) = (Vec::new(), Vec::new());
    for (number, test) in settings.test.iter().enumerate() {
        let within = |error: Error| error.within(format!("test.{number}"));
        let search = test.search.as_ref().unwrap_or(&settings.search);
        check(search).map_err(within)?;
        let task = task(game, test, &usual_rival, folder).map_err(within)?;
        let digest = Digest::default().text(&profile.name);
        let (instances, digest) = match &task {
            GameTask::Match { rival, pairs, seed } => {
                (*pairs, with_rival(digest.number(*pairs as u64).number(*seed), rival)?)
            }
            GameTask::Positions { states, .. } => {
                (states.len(), states.iter().fold(digest, |digest, state| digest.text(&game.show_state(state))))
            }
        };
        infos.push(test.info(instances, digest));
        tests.push(GameTest { task, search: search.clone() });
    }
    let rival_digest = with_rival(Digest::default(), &usual_rival)?;
    let arena = GameArena::new(game, settings.search.clone(), usual_rival, tests);
    let mut plan = Plan::in_arena(Box::new(arena), infos, settings, folder)?;
    plan.contents.insert("against".into(), rival_digest.to_string().into());
    Ok(plan)
}

fn rival(value: &Value, purpose: &Purpose, folder: &Path) -> Result<Rival> {
    if value.as_str() == Some("random") {
        return Ok(Rival::Random);
    }
    let source = EvaluatorSource::from_value(value.clone(), folder, purpose.profile);
    let evaluator = source.and_then(|source| source.build(purpose, &mut Streams::new(0, "").stream("network", 0)));
    evaluator.map(Rival::Searching).map_err(|error| error.within("against"))
}

/// Results against another opponent cannot be compared.
fn with_rival(digest: Digest, rival: &Rival) -> Result<Digest> {
    let Rival::Searching(evaluator) = rival else { return Ok(digest) };
    let mut state = Vec::new();
    evaluator.save_state(&mut state);
    let text = evaluator.formula().map(|formula| encode(&formula.source())).transpose()?.unwrap_or_default();
    Ok(digest.bytes(&state).text(&text.to_string()))
}

fn task<G: Game>(game: &G, test: &TestSettings, usual_rival: &Rival, folder: &Path) -> Result<GameTask<G>> {
    test.allow_only(&["random", "seed", "positions", "file", "states", "against", "exact", "search"])?;
    let seed = test.seed.unwrap_or(0);
    if let Some(pairs) = test.random {
        require(!test.exact, "exact", "it is for a test of positions")?;
        let own_rival = test.against.as_ref().map(|value| rival(value, &Purpose::of_game(game), folder)).transpose()?;
        return Ok(GameTask::Match { rival: own_rival.unwrap_or_else(|| usual_rival.clone()), pairs, seed });
    }
    require(test.against.is_none(), "against", "a test of positions has no opponent")?;
    require(!test.exact || game.rolls().is_empty(), "exact", "with dice nothing is pruned, so no depth is gained")?;
    let read = |(place, text): (usize, &String)| {
        game.parse_state(text).map_err(|why| Error::setting(format!("states.{place}"), why))
    };
    let states = match (&test.file, &test.states) {
        (Some(file), _) => read_positions(game, &folder.join(file)).map_err(|error| error.within("file"))?,
        (_, Some(states)) => states.iter().enumerate().map(read).collect::<Result<_>>()?,
        _ => random_positions(game, test.positions.unwrap_or(0), seed),
    };
    require(!states.is_empty(), "", "this test has no positions")?;
    Ok(GameTask::Positions { states, counts_minimax: test.exact })
}
