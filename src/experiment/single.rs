//! An experiment of one method and one seed, whose product is an evaluator file and no folder.

use std::path::Path;

use super::RunOptions;
use super::execute::{Tally, on_threads};
use super::plan::Plan;
use crate::document::Document;
use crate::evaluator::{Evaluator, Purpose};
use crate::learn::{Record, Sink, TestEntry};
use crate::report::Results;
use crate::store::Manifest;
use crate::{Error, Result, files};

/// Saves the evaluator as soon as it is learned, and keeps only the results of the last test.
struct LastTest<'a>(Vec<Vec<Record>>, Option<(&'a Path, &'a Purpose<'a>)>);

impl Sink for LastTest<'_> {
    fn learned(&mut self, evaluator: &Evaluator) -> Result<()> {
        self.1.map_or(Ok(()), |(path, purpose)| evaluator.save(path, purpose))
    }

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
        for (place, arm) in plan.arms.iter().enumerate().rev() {
            let destination = (place + 1 == plan.arms.len()).then(|| (options.out.as_path(), plan.arena.purpose()));
            let mut sink = tally.watch(LastTest(Vec::new(), destination), arm.info.label());
            let finish = plan.job(arm, arm.info.seeds[0])?.run(&mut sink)?;
            notes.extend(finish.note);
            jobs.insert(0, (finish.spent, finish.seconds, sink.inner.0));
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
