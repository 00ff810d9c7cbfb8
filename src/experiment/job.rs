//! One method and seed of a run: from its last save to its stored result.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::plan::{Arm, Plan};
use super::progress::Tally;
use crate::evaluator::Evaluator;
use crate::learn::{Estimate, Finish, Merit, Notebook, Save, Sink};
use crate::report::MOST_SERIES;
use crate::store::{Claim, JobLog, JobSummary, Part, Resumption, RunFolder};
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct StoredJob<'j> {
    plan: &'j Plan<'j>,
    pub arm: &'j Arm,
    pub seed: u64,
    folder: &'j RunFolder,
}

impl<'j> StoredJob<'j> {
    /// Every job, method by method. A job's number is its place here.
    pub fn all(plans: &'j [Plan], folder: &'j RunFolder) -> Vec<Self> {
        let arms = plans.iter().flat_map(|plan| plan.arms.iter().map(move |arm| (plan, arm)));
        arms.flat_map(|(plan, arm)| arm.info.seeds.iter().map(move |&seed| Self { plan, arm, seed, folder })).collect()
    }

    fn part(&self) -> Part {
        self.folder.part(&self.arm.info, self.seed)
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.part().summary(), Ok(Some(_)))
    }

    /// Fails if it ended with no result.
    pub fn check(&self) -> Result<()> {
        let failure = self.part().summary()?.and_then(|summary| summary.failure);
        failure.map_or(Ok(()), |cause| {
            Err(Error::Failed(format!("{}, seed {}, failed: {cause}", self.arm.info.label(), self.seed)))
        })
    }

    /// A lone seed is the best without a contest, until others join it.
    fn lacks_validation(&self, summary: &JobSummary) -> bool {
        self.arm.info.seeds.len() > 1 && summary.validation.is_none()
    }

    pub fn has_work_left(&self) -> bool {
        self.part().saves().is_begun() || self.part().result().is_none_or(|summary| self.lacks_validation(&summary))
    }

    /// Does what is left of it, and says whether it could. It cannot while another process has it.
    pub fn try_to_finish(&self, tally: &Tally) -> Result<bool> {
        let part = self.part();
        let Some(claim) = part.saves().claim()? else { return Ok(false) };
        let mut summary = match part.result() {
            Some(summary) if !self.lacks_validation(&summary) => return claim.end(true).map(|()| true),
            Some(summary) => summary,
            None => self.run(&part, &claim, tally)?,
        };
        if summary.failure.is_none() && self.lacks_validation(&summary) {
            let evaluator = Evaluator::load(&part.evaluator(), self.plan.arena.purpose())?;
            summary.validation = Some(self.validate(&evaluator, &Notebook::default())?);
        }
        let may_grow = summary.failure.is_none();
        part.end(summary)?;
        claim.end(may_grow).map(|()| true)
    }

    fn run(&self, part: &Part, claim: &Claim, tally: &Tally) -> Result<JobSummary> {
        let Self { plan, arm, seed, folder } = *self;
        // The result of a smaller budget stays until this one replaces it, so that the budget can go back.
        let had_less = matches!(part.last_summary(), Ok(Some(JobSummary { budget, failure: None, .. })) if budget != arm.info.budget);
        if !had_less {
            part.withdraw()?;
        }
        let Resumption { from, is_outgrown, faults, notebook, saves } =
            claim.resume(plan.budget, tally.options.save_every)?;
        tally.tell_of_start(&arm.info.label(), from.as_ref(), had_less || is_outgrown, &faults, plan.budget);
        let mut sink = tally.watch(JobLog::new(saves), format!("{}, seed {seed}", arm.info.label()));
        let attempt = catch_unwind(AssertUnwindSafe(|| self.learn(from.as_ref(), &notebook, &mut sink)));
        let attempt = attempt.unwrap_or_else(|_| Err(Error::Failed("it panicked".into())));
        let mut summary = JobSummary { budget: arm.info.budget, ..JobSummary::default() };
        let estimates = match attempt {
            Ok((Finish { evaluator, spent, seconds, note }, validation, estimates)) => {
                self.is_drawn()
                    .then(|| plan.arena.picture(&evaluator))
                    .flatten()
                    .map_or(Ok(()), |picture| part.write_picture(&picture))?;
                evaluator.save(&part.evaluator(), plan.arena.purpose())?;
                summary = JobSummary { spent, seconds, validation, note, ..summary };
                estimates
            }
            // These are not the method's fault, and its saves stay for the next try.
            Err(error @ (Error::Io { .. } | Error::Interrupted)) => return Err(error),
            Err(cause) => {
                summary.failure = Some(cause.to_string());
                Vec::new()
            }
        };
        sink.finish().write(folder.manifest(), &arm.info, part, &estimates).map(|()| summary)
    }

    fn learn(
        &self,
        from: Option<&Save>,
        notebook: &Notebook,
        sink: &mut dyn Sink,
    ) -> Result<(Finish, Option<f64>, Vec<Estimate>)> {
        let finish = self.plan.job(self.arm, self.seed)?.resume(from, notebook, sink)?;
        let validation =
            (self.arm.info.seeds.len() > 1).then(|| self.validate(&finish.evaluator, notebook)).transpose()?;
        let estimates = if self.is_drawn() { self.plan.arena.estimates(&finish.evaluator)? } else { Vec::new() };
        Ok((finish, validation, estimates))
    }

    /// Only each method's first seed is drawn, and none in a large sweep.
    fn is_drawn(&self) -> bool {
        let points = self.folder.manifest().series.iter().filter(|series| series.method == self.arm.info.method);
        self.seed == self.arm.info.seeds[0] && points.count() <= MOST_SERIES
    }

    fn validate(&self, evaluator: &Evaluator, notebook: &Notebook) -> Result<f64> {
        let usual = Merit::new(self.plan.usual_merit, None)?;
        let merit = self.plan.arena.validate(evaluator, self.arm.method.merit().unwrap_or(&usual), notebook)?;
        Ok(if merit.is_finite() { merit } else { f64::NEG_INFINITY })
    }
}
