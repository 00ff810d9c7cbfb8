//! An experiment of one method and one seed, whose product is an evaluator file and no folder.

use std::path::Path;

use super::RunOptions;
use super::execute::on_threads;
use super::plan::Plan;
use super::progress::Tally;
use crate::document::Document;
use crate::evaluator::{Evaluator, Purpose};
use crate::learn::{Record, Save, Sink, TestEntry};
use crate::random::Digest;
use crate::report::Results;
use crate::store::{Manifest, Resumption, SavePlace, Saves};
use crate::{Error, Result, files};

/// Saves the evaluator as soon as it is learned, and keeps only the results of the last test.
struct LastTest<'a> {
    records: Vec<Vec<Record>>,
    destination: Option<(&'a Path, &'a Purpose<'a>)>,
    saves: Option<Saves>,
}

impl Sink for LastTest<'_> {
    fn learned(&mut self, evaluator: &Evaluator) -> Result<()> {
        self.destination.map_or(Ok(()), |(path, purpose)| evaluator.save(path, purpose))
    }

    fn test(&mut self, entry: &TestEntry) {
        self.records.extend(entry.is_last.then(|| entry.records.to_vec()));
    }

    fn save(&mut self, save: &Save, is_for_growth: bool) -> Result<()> {
        self.saves.as_mut().filter(|_| !is_for_growth).map_or(Ok(()), |saves| saves.keep(save, false))
    }
}

pub(super) fn learn(mut plan: Plan, manifest: &Manifest, options: &RunOptions) -> Result<Results> {
    check_destination(&options.out)?;
    plan.marks.clear();
    // Named by the settings, so that one command never takes up or spoils another's work.
    let job = manifest
        .tests
        .iter()
        .fold(Digest::default().text(&manifest.settings.to_string()), |digest, test| digest.text(&test.digest));
    let folder = options.out.with_added_extension("saves");
    let claim = SavePlace { stem: folder.join(job.to_string()), job: job.0 }.claim()?;
    let claim = claim.ok_or_else(|| Error::Input(format!("another process is learning {}", options.out.display())))?;
    let resumption = claim.resume(plan.budget, options.save_every)?;
    let outcome =
        options.stoppably(|| on_threads(options.threads(), || run_arms(&plan, manifest, resumption, options)));
    if !matches!(outcome, Err(Error::Io { .. } | Error::Interrupted)) {
        claim.end(false)?;
        // It stays if another command has saves there.
        if std::fs::read_dir(&folder).into_iter().flatten().flatten().all(|entry| files::is_draft(&entry)) {
            files::remove_old_drafts(&folder, 0);
        }
        let _ = std::fs::remove_dir(folder);
    }
    outcome
}

/// The last arm learns, and then the others are tested beside it.
fn run_arms(plan: &Plan, manifest: &Manifest, resumption: Resumption, options: &RunOptions) -> Result<Results> {
    let Resumption { mut from, faults, notebook, saves, .. } = resumption;
    let (path, purpose) = (options.out.as_path(), plan.arena.purpose());
    // If the result replaces the start, that waits until the end. The same command would otherwise learn on from it.
    let is_start = path
        .canonicalize()
        .is_ok_and(|out| plan.contents.keys().any(|file| Path::new(file).canonicalize().is_ok_and(|file| file == out)));
    let (mut destination, mut saves, mut learned) = ((!is_start).then_some((path, purpose)), Some(saves), None);
    let (tally, mut jobs, mut notes) = (Tally::new(1, options), Vec::new(), Vec::new());
    plan.arms.last().inspect(|arm| tally.tell_of_start(&arm.info.label(), from.as_ref(), false, &faults, plan.budget));
    for arm in plan.arms.iter().rev() {
        let mut sink = tally.watch(
            LastTest { records: Vec::new(), destination: destination.take(), saves: saves.take() },
            arm.info.label(),
        );
        let finish = plan.job(arm, arm.info.seeds[0])?.resume(from.take().as_ref(), &notebook, &mut sink)?;
        notes.extend(finish.note);
        learned.get_or_insert(finish.evaluator);
        jobs.insert(0, (finish.spent, finish.seconds, sink.finish().records));
    }
    learned.filter(|_| is_start).map_or(Ok(()), |evaluator| evaluator.save(path, purpose))?;
    let mut results = Results::of_last_tests(manifest, &jobs);
    results.notes = notes;
    Ok(results)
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
