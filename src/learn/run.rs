//! The run loop: one method and one seed, from the start to the end of the budget.

use std::time::{Duration, Instant};

use super::{Adjustment, Arena, Budget, Learner, Meter, Method, Notebook, Record, Save, Sink, StepEntry, TestEntry};
use crate::evaluator::Evaluator;
use crate::interrupt::is_interrupted;
use crate::random::Streams;
use crate::saving::{Resumable, resumable};
use crate::{Error, Result};

/// Learning that took this long is saved before the last tests begin.
const WORTH_SAVING: Duration = Duration::from_secs(1);
/// A method is stopped after this many steps in a row that develop nothing.
const MOST_IDLE_STEPS: u32 = 1000;

/// One method, for one seed.
pub struct Job<'a> {
    /// Where it searches.
    pub arena: &'a dyn Arena,
    /// How it learns.
    pub method: &'a dyn Method,
    /// What it starts from.
    pub start: Evaluator,
    /// What it may spend.
    pub budget: Budget,
    /// The counts of developments at which it is tested, rising. It is always tested at the end.
    pub marks: &'a [u64],
    /// Its randomness.
    pub streams: Streams,
}

/// How a job ended.
pub struct Finish {
    /// What was learned.
    pub evaluator: Evaluator,
    /// The developments that went into it.
    pub spent: u64,
    /// The learning time that went into it.
    pub seconds: f64,
    /// Anything that a reader of the result should know.
    pub note: Option<String>,
}

/// The last evaluator that was made within the budget.
struct Standing {
    finish: Finish,
    /// Its results on each test set, once they have been asked for.
    results: Vec<Vec<Record>>,
    marks_passed: usize,
    idle_steps: u32,
    /// The mark of the last test, once learning is over.
    last_mark: Option<u64>,
}

resumable!(Finish: evaluator, spent, seconds, note);
resumable!(Standing: finish, results, marks_passed, idle_steps, last_mark);

impl Job<'_> {
    /// The usual marks: 0, then 1, 2 and 5 times each power of ten from `first` on.
    pub fn usual_marks(first: u64) -> Vec<u64> {
        let series = (0..17).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
        std::iter::once(0).chain(series.filter(|&mark| mark >= first)).collect()
    }

    /// Learns until the budget is spent. A step that overruns a counted budget is discarded, so
    /// no result has had more than its share.
    pub fn run(&self, sink: &mut dyn Sink) -> Result<Finish> {
        self.resume(None, &Notebook::default(), sink)
    }

    /// [`run`](Self::run), from a save that [serves](Save::serves) the budget, if there is one. It
    /// hands `sink` a new save whenever `notebook` calls for one.
    pub fn resume(&self, from: Option<&Save>, notebook: &Notebook, sink: &mut dyn Sink) -> Result<Finish> {
        let finish = Finish { evaluator: self.start.clone(), spent: 0, seconds: 0.0, note: None };
        let mut standing = Standing { finish, results: Vec::new(), marks_passed: 0, idle_steps: 0, last_mark: None };
        let mut meter = Meter::new(self.arena.workout(self.streams, notebook), sink, self.budget);
        let tape = &mut from.map_or(&[][..], |save| &save.state);
        match from {
            Some(_) => standing.restore_state(tape).and_then(|()| meter.restore_state(tape))?,
            None => log_step(&mut meter, Adjustment::NOTHING, &self.start)?,
        }
        if standing.last_mark.is_none()
            && let Some(mut learner) = self.method.begin(&self.start, self.arena.purpose())?
        {
            from.map_or(Ok(()), |_| learner.restore_state(tape))?;
            self.learn(&mut *learner, &mut meter, &mut standing, notebook)?;
            standing.last_mark =
                Some(self.budget.count().filter(|_| !meter.workout.is_over()).unwrap_or(standing.finish.spent));
            if meter.time >= WORTH_SAVING {
                self.save(&standing, &mut meter, None, notebook)?;
            }
        }
        notebook.turn_to(u64::MAX);
        meter.sink.learned(&standing.finish.evaluator)?;
        meter.sink.turns(meter.workout.solve_rest(&standing.finish.evaluator)?);
        let last_mark = standing.last_mark.unwrap_or(0);
        self.test_up_to(last_mark, &mut standing, meter.sink, notebook)?;
        self.test(last_mark, true, &mut standing, meter.sink, notebook)?;
        Ok(standing.finish)
    }

    fn snapshot(&self, standing: &Standing, meter: &Meter, learner: Option<&dyn Learner>) -> Save {
        let mut state = Vec::new();
        standing.save_state(&mut state);
        meter.save_state(&mut state);
        learner.inspect(|learner| learner.save_state(&mut state));
        let can_grow = learner.is_some() && !meter.has_shown_budget();
        Save { budget: self.budget, can_grow, spent: meter.spent, progress: meter.share_spent(), state }
    }

    fn save(
        &self,
        standing: &Standing,
        meter: &mut Meter,
        learner: Option<&dyn Learner>,
        notebook: &Notebook,
    ) -> Result<()> {
        let (began, save) = (Instant::now(), self.snapshot(standing, meter, learner));
        meter.sink.save(&save, false)?;
        notebook.saved(began)
    }

    fn learn(
        &self,
        learner: &mut dyn Learner,
        meter: &mut Meter,
        standing: &mut Standing,
        notebook: &Notebook,
    ) -> Result<()> {
        let limit = self.budget.count().unwrap_or(u64::MAX);
        let (mut share_before, mut is_ready_to_grow) = (meter.share_spent(), false);
        notebook.turn_to(meter.step);
        while meter.share_spent() < 1.0 && !meter.workout.is_over() && !learner.is_done() {
            // The last few steps are cut to fit, or overrun. A larger budget must go on from before them.
            let share = meter.share_spent();
            let is_near_end = 1.0 - share < (8.0 * (share - share_before)).max(0.05);
            share_before = share;
            if is_near_end && !is_ready_to_grow && !meter.has_shown_budget() {
                is_ready_to_grow = true;
                let save = self.snapshot(standing, meter, Some(learner));
                meter.sink.save(&save, true)?;
            }
            if is_interrupted() {
                return self.save(standing, meter, Some(learner), notebook).and(Err(Error::Interrupted));
            }
            if notebook.is_due() {
                self.save(standing, meter, Some(learner), notebook)?;
            }
            meter.step += 1;
            notebook.turn_to(meter.step);
            let (began, spent_before) = (Instant::now(), meter.spent);
            let adjustment = match learner.step(meter, &mut self.streams.stream("step", meter.step)) {
                Err(Error::Failed(_)) if meter.workout.is_over() || meter.has_refused => break,
                step => step?,
            };
            let evaluator = learner.evaluator();
            meter.time += began.elapsed() + notebook.time_spared();
            meter.check_hope(false)?;
            if meter.spent > limit {
                break;
            }
            standing.idle_steps = if meter.spent == spent_before { standing.idle_steps + 1 } else { 0 };
            if standing.idle_steps == MOST_IDLE_STEPS {
                return Err(Error::Failed("the searches develop no nodes, so there is nothing to learn from".into()));
            }
            self.test_up_to(meter.spent, standing, meter.sink, notebook)?;
            log_step(meter, adjustment, &evaluator)?;
            if !evaluator.is_same_as(&standing.finish.evaluator) {
                standing.results.clear();
            }
            standing.finish = Finish { evaluator, spent: meter.spent, seconds: meter.time.as_secs_f64(), note: None };
        }
        if standing.finish.evaluator.is_same_as(&self.start) || standing.finish.spent == 0 {
            let is_too_small = standing.finish.spent == 0 && !meter.workout.is_over();
            let cause = if is_too_small {
                "the budget is smaller than one step of the method"
            } else {
                "nothing better was found within the budget"
            };
            standing.finish.note = Some(format!("{cause}, so the result is the start"));
        }
        meter.check_hope(true)
    }

    /// Tests the standing evaluator at the marks below `count` that are still to do.
    fn test_up_to(&self, count: u64, standing: &mut Standing, sink: &mut dyn Sink, notebook: &Notebook) -> Result<()> {
        while let Some(&mark) = self.marks.get(standing.marks_passed).filter(|&&mark| mark < count) {
            self.test(mark, false, standing, sink, notebook)?;
            standing.marks_passed += 1;
        }
        Ok(())
    }

    fn test(
        &self,
        mark: u64,
        is_last: bool,
        standing: &mut Standing,
        sink: &mut dyn Sink,
        notebook: &Notebook,
    ) -> Result<()> {
        let Finish { evaluator, spent, seconds, .. } = &standing.finish;
        if standing.results.is_empty() {
            standing.results = self.arena.test(evaluator, notebook)?;
        }
        for (test, records) in standing.results.iter().enumerate() {
            sink.test(&TestEntry { test, mark, spent: *spent, seconds: *seconds, is_last, records });
        }
        Ok(())
    }
}

fn log_step(meter: &mut Meter, adjustment: Adjustment, evaluator: &Evaluator) -> Result<()> {
    let entry = StepEntry {
        step: meter.step,
        spent: meter.spent,
        seconds: meter.time.as_secs_f64(),
        progress: meter.share_spent(),
        searches: meter.searches,
        failures: meter.failures,
        adjustment,
        evaluator,
    };
    meter.sink.step(&entry)
}
