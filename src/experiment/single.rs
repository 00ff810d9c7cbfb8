//! An experiment of one method and one seed, whose product is an evaluator file and no folder.

use std::path::Path;

use super::RunOptions;
use super::execute::{Tally, on_threads};
use super::plan::Plan;
use crate::document::Document;
use crate::learn::{Record, Sink, TestEntry};
use crate::report::Results;
use crate::store::Manifest;
use crate::{Error, Result, files};

/// Keeps only the results of the last test.
#[derive(Default)]
struct LastTest(Vec<Vec<Record>>);

impl Sink for LastTest {
    fn test(&mut self, entry: &TestEntry) {
        self.0.extend(entry.is_last.then(|| entry.records.to_vec()));
    }
}

pub(super) fn learn(mut plan: Plan, manifest: &Manifest, options: &RunOptions) -> Result<Results> {
    check_destination(&options.out)?;
    plan.marks.clear();
    let tally = Tally::new(1, options);
    on_threads(options.threads(), || {
        let (mut jobs, mut notes) = (Vec::new(), Vec::new());
        for (place, arm) in plan.arms.iter().enumerate() {
            let mut sink = tally.watch(LastTest::default(), arm.info.label());
            let finish = plan.job(arm, arm.info.seeds[0])?.run(&mut sink)?;
            if place + 1 == plan.arms.len() {
                finish.evaluator.save(&options.out, plan.arena.purpose())?;
            }
            notes.extend(finish.note);
            jobs.push((finish.spent, finish.seconds, sink.inner.0));
        }
        let mut results = Results::of_last_tests(manifest, &jobs);
        results.notes = notes;
        Ok(results)
    })
}

/// Finds out now, not after the learning, that the result could not be saved or would destroy
/// something that is not an evaluator.
fn check_destination(path: &Path) -> Result<()> {
    let is_evaluator = |document: Document| ["formula", "weights"].iter().any(|key| document.table.contains_key(*key));
    let is_empty_file = path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0);
    if path.exists() && !is_empty_file && !(path.is_file() && Document::read(path).is_ok_and(is_evaluator)) {
        return Err(Error::Input(format!(
            "{} exists and is not an evaluator file, so it is not replaced",
            path.display()
        )));
    }
    files::draft_beside(path).map(drop).map_err(Error::io(path))
}
