//! The plan of an experiment on reading in Go.

use std::path::Path;

use super::plan::Plan;
use super::settings::Settings;
use crate::Result;
use crate::learn::{GoArena, Job};
use crate::problem::go::Go;
use crate::random::Digest;
use crate::search::reading;

/// The positions within which a generated race is to be answered.
const USUAL_LIMIT: u64 = 2000;
const FIRST_MARK: u64 = 100_000;

pub(super) fn plan<'g>(go: &'g Go, mut settings: Settings, folder: &Path) -> Result<Plan<'g>> {
    settings.refuse_those_of_puzzles()?;
    let limit = *settings.search.resign.get_or_insert(USUAL_LIMIT);
    reading::check(&settings.search).map_err(|error| error.within("search"))?;
    settings.problem = Some("go".into());
    settings.marks.get_or_insert_with(|| Job::usual_marks(FIRST_MARK));
    let (mut tests, mut infos) = (Vec::new(), Vec::new());
    for (number, test) in settings.test.iter().enumerate() {
        test.allow_only(&["random", "seed"]).map_err(|error| error.within(format!("test.{number}")))?;
        let (instances, seed) = (test.random.unwrap_or(0), test.seed.unwrap_or(0));
        infos.push(test.info(instances, Digest::default().text("go").number(instances as u64).number(seed)));
        tests.push((instances, seed));
    }
    Plan::in_arena(Box::new(GoArena::new(go, limit, &tests)?), infos, settings, folder)
}
