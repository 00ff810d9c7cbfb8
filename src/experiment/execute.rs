//! Runs jobs on this machine, side by side, and then reports on the run.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::job::StoredJob;
use super::progress::Tally;
use super::{Run, RunOptions};
use crate::interrupt::is_interrupted;
use crate::report::Results;
use crate::store::RunFolder;
use crate::{Error, Result};

/// How often a job that another process has is asked for again.
const PATIENCE: Duration = Duration::from_millis(200);

/// Runs `work` with `threads` threads for everything that it does in parallel.
pub(crate) fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|cause| Error::Failed(format!("{threads} threads cannot be started: {cause}")))?.install(work)
}

/// Sees `jobs` to their ends. It waits for any that another process has, and takes over if that one dies.
pub(super) fn execute(mut jobs: Vec<StoredJob>, is_sweep: bool, options: &RunOptions) -> Result<()> {
    jobs.retain(StoredJob::has_work_left);
    jobs.sort_by_key(|job| job.seed);
    let threads = options.threads();
    let lanes = if is_sweep { jobs.len() } else { jobs.iter().filter(|job| job.arm.info.budget.is_some()).count() }
        .clamp(1, threads);
    let tally = Tally::new(jobs.len(), options);
    let queue = Mutex::new(VecDeque::from_iter(jobs.into_iter().map(|job| (job, Duration::ZERO))));
    let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || queue().pop_front();
    let work_through = || {
        while let Some((job, wait)) = next() {
            std::thread::sleep(wait);
            let attempt = if is_interrupted() { Err(Error::Interrupted) } else { job.try_to_finish(&tally) };
            // A fault in the store ends the run, since no later result could be kept either.
            if !attempt.inspect_err(|_| queue().clear())? {
                tally.tell_once("Another process is working on this run, so the two share its jobs.".into());
                queue().push_back((job, PATIENCE));
            }
        }
        Ok(())
    };
    // Each lane has threads of its own, so a job that waits never takes on another job's work,
    // which would then count as its own time.
    std::thread::scope(|scope| {
        let start_lane = |lane| scope.spawn(move || on_threads((threads + lane) / lanes, work_through));
        let lanes: Vec<_> = (0..lanes).map(start_lane).collect();
        lanes.into_iter().try_for_each(|lane| lane.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Publishes each method's best evaluator, and writes the report.
pub(super) fn conclude(folder: &RunFolder, options: &RunOptions) -> Result<Run> {
    let _turn = folder.turn_to_report()?;
    let best = folder.manifest().series.iter().filter_map(|series| folder.publish_best(series).transpose());
    let evaluators = best.collect::<Result<_>>()?;
    on_threads(options.threads(), || {
        let results = Results::read(std::slice::from_ref(folder))?;
        Ok(Run { page: results.write_report(folder.path())?, results, evaluators })
    })
}

/// Does `work` on the run. If a signal stops it, what there is so far is reported.
pub(super) fn attend<T>(folder: &RunFolder, options: &RunOptions, work: impl FnOnce() -> Result<T>) -> Result<T> {
    options.stoppably(|| {
        let outcome = work();
        if let Err(Error::Interrupted) = outcome {
            options.tell(&format!("Charts so far: {}", conclude(folder, options)?.page.display()));
        }
        outcome
    })
}
