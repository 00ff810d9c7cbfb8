//! Runs a plan's jobs on this machine, and stores each as it ends.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use super::RunOptions;
use super::plan::{Arm, Plan};
use crate::evaluator::Evaluator;
use crate::learn::{Finish, Merit, Record, Sink, StepEntry, TestEntry, Turn};
use crate::report::MOST_SERIES;
use crate::store::{JobLog, JobSummary, RunFolder};
use crate::{Error, Result};

/// Runs `work` with `threads` threads for everything that it does in parallel.
pub(crate) fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|cause| Error::Failed(format!("{threads} threads cannot be started: {cause}")))?.install(work)
}

/// Runs the jobs that have no result in `folder` yet.
pub(super) fn execute(plans: &[Plan], folder: &RunFolder, options: &RunOptions) -> Result<()> {
    let mut jobs = Vec::new();
    for (plan, arm) in plans.iter().flat_map(|plan| plan.arms.iter().map(move |arm| (plan, arm))) {
        for &seed in &arm.info.seeds {
            if !folder.is_whole(&folder.part(&arm.info, seed)) {
                jobs.push((plan, arm, seed));
            }
        }
    }
    jobs.sort_by_key(|&(.., seed)| seed);
    let (next, tally) = (AtomicUsize::new(0), Tally::new(jobs.len(), options));
    let work_through = || {
        while let Some(&(plan, arm, seed)) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            // A fault in the store ends the run, since no later result could be kept either.
            run_job(plan, arm, seed, folder, &tally).inspect_err(|_| next.store(jobs.len(), Ordering::Relaxed))?;
        }
        Ok(())
    };
    // Each lane has threads of its own, so a job that waits never takes on another job's work,
    // which would then count as its own time.
    let threads = options.threads();
    let lanes = jobs.iter().filter(|(_, arm, _)| arm.learns).count().clamp(1, threads);
    let lanes = if plans.len() > 1 { threads.min(jobs.len()) } else { lanes };
    std::thread::scope(|scope| {
        let start_lane = |lane| scope.spawn(move || on_threads((threads + lane) / lanes, work_through));
        let lanes: Vec<_> = (0..lanes).map(start_lane).collect();
        lanes.into_iter().try_for_each(|lane| lane.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn run_job(plan: &Plan, arm: &Arm, seed: u64, folder: &RunFolder, tally: &Tally) -> Result<()> {
    let part = folder.part(&arm.info, seed);
    let mut sink = tally.watch(JobLog::new(folder.manifest(), &arm.info), format!("{}, seed {seed}", arm.info.label()));
    let attempt = plan.job(arm, seed).and_then(|job| job.run(&mut sink)).and_then(|finish| {
        let validation = (arm.info.seeds.len() > 1).then(|| validate(plan, arm, &finish.evaluator)).transpose()?;
        // Only each method's first seed is drawn.
        let is_drawn = seed == arm.info.seeds[0] && folder.manifest().series.len() <= MOST_SERIES;
        let estimates = if is_drawn { plan.arena.estimates(&finish.evaluator)? } else { Vec::new() };
        Ok((validation, estimates, is_drawn.then(|| plan.arena.picture(&finish.evaluator)).flatten(), finish))
    });
    sink.advance(1.0);
    match attempt {
        Ok((validation, estimates, picture, Finish { evaluator, spent, seconds, note })) => {
            sink.inner.write(&part, &estimates)?;
            picture.map_or(Ok(()), |picture| part.write_picture(&picture))?;
            evaluator.save(&part.evaluator(), plan.arena.purpose())?;
            part.end(&JobSummary {
                spent,
                seconds,
                validation: validation.filter(|merit| merit.is_finite()),
                note,
                failure: None,
            })
        }
        Err(cause) => {
            sink.inner.write(&part, &[])?;
            part.end(&JobSummary { failure: Some(cause.to_string()), ..JobSummary::default() })
        }
    }
}

fn validate(plan: &Plan, arm: &Arm, evaluator: &Evaluator) -> Result<f64> {
    plan.arena.validate(
        evaluator,
        arm.method.merit().unwrap_or(&Merit::new(if plan.is_pathless { "developed" } else { "penetrance" }, None)?),
    )
}

/// Sums the progress of all jobs.
pub(super) struct Tally<'o> {
    jobs: usize,
    millionths: AtomicU64,
    options: &'o RunOptions<'o>,
}

impl<'o> Tally<'o> {
    pub fn new(jobs: usize, options: &'o RunOptions<'o>) -> Self {
        Self { jobs, millionths: AtomicU64::new(0), options }
    }

    pub fn watch<S>(&self, inner: S, name: String) -> Watched<'_, S> {
        Watched { inner, tally: self, name, millionths: 0 }
    }
}

/// A sink that also reports its job's progress.
pub(super) struct Watched<'t, S> {
    pub inner: S,
    tally: &'t Tally<'t>,
    name: String,
    millionths: u64,
}

impl<S> Watched<'_, S> {
    fn advance(&mut self, progress: f64) {
        let gain = ((progress * 1e6) as u64).saturating_sub(self.millionths);
        self.millionths += gain;
        let total = self.tally.millionths.fetch_add(gain, Ordering::Relaxed) + gain;
        if let Some(show) = self.tally.options.progress {
            show(total as f64 / 1e6 / self.tally.jobs as f64, &self.name);
        }
    }
}

impl<S: Sink> Sink for Watched<'_, S> {
    fn search(&mut self, step: u64, start: u64, evaluator: &Evaluator, record: &Record) {
        self.inner.search(step, start, evaluator, record);
    }

    fn step(&mut self, entry: &StepEntry) {
        self.advance(entry.progress);
        self.inner.step(entry);
    }

    fn learned(&mut self, evaluator: &Evaluator) -> Result<()> {
        self.inner.learned(evaluator)
    }

    fn turns(&mut self, turns: Vec<Turn>) {
        self.inner.turns(turns);
    }

    fn test(&mut self, entry: &TestEntry) {
        self.inner.test(entry);
    }
}
