//! The plan of an experiment on reading in Go.

use std::path::Path;

use super::plan::Plan;
use super::settings::Settings;
use crate::Result;
use crate::error::require;
use crate::learn::{GoArena, Job};
use crate::problem::go::Go;
use crate::random::Digest;
use crate::search::SearchSettings;
use crate::store::TestInfo;

/// The positions within which a generated race is to be answered.
const USUAL_LIMIT: u64 = 2000;
const FIRST_MARK: u64 = 100_000;

pub(super) fn plan<'g>(go: &'g Go, mut settings: Settings, folder: &Path) -> Result<Plan<'g>> {
    settings.refuse_those_of_puzzles()?;
    let limit = *settings.search.resign.get_or_insert(USUAL_LIMIT);
    let is_plain = settings.search == SearchSettings { resign: Some(limit), ..SearchSettings::default() };
    require(is_plain && limit > 0, "search", "reading has only `resign`, its most positions")?;
    settings.problem = Some("go".into());
    settings.marks.get_or_insert_with(|| Job::usual_marks(FIRST_MARK));
    let (mut tests, mut infos) = (Vec::new(), Vec::new());
    for (number, test) in settings.test.iter().enumerate() {
        let is_plain = test.random.is_some()
            && test.only.is_none()
            && test.optimal.is_none()
            && test.search.is_none()
            && !test.exact;
        require(
            is_plain,
            &format!("test.{number}"),
            "a test of reading has only `random` races, their `seed` and a `label`",
        )?;
        let (instances, seed) = (test.random.unwrap_or(0), test.seed.unwrap_or(0));
        let digest = Digest::default().text("go").number(instances as u64).number(seed).to_string();
        infos.push(TestInfo { label: test.label.clone().unwrap_or_default(), instances, digest });
        tests.push((instances, seed));
    }
    Plan::in_arena(Box::new(GoArena::new(go, limit, &tests)?), infos, settings, folder)
}
