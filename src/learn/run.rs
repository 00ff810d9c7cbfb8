//! The run loop: one method and one seed, from the start to the end of the budget.

use std::time::Instant;

use super::{Adjustment, Arena, Budget, Learner, Meter, Method, Record, Turn};
use crate::evaluator::Evaluator;
use crate::random::Streams;
use crate::{Error, Result};

/// A method is stopped after this many steps in a row that develop nothing.
const MOST_IDLE_STEPS: u32 = 1000;

/// Receives a job's log. Each call has a default that ignores it.
pub trait Sink {
    /// A search that was made for step number `step`, from start number `start`.
    fn search(&mut self, _step: u64, _start: u64, _evaluator: &Evaluator, _record: &Record) {}
    /// An adjustment. Step 0 is the start.
    fn step(&mut self, _entry: &StepEntry) {}
    /// The result of learning, before it is tested.
    fn learned(&mut self, _evaluator: &Evaluator) -> Result<()> {
        Ok(())
    }
    /// Each problem of a sequence.
    fn turns(&mut self, _turns: Vec<Turn>) {}
    /// A test.
    fn test(&mut self, _entry: &TestEntry) {}
}

impl Sink for () {}

/// One adjustment of the evaluator.
pub struct StepEntry<'a> {
    /// Its number.
    pub step: u64,
    /// The developments spent by its end.
    pub spent: u64,
    /// The learning time by its end.
    pub seconds: f64,
    /// The share of the budget spent by its end.
    pub progress: f64,
    /// The searches made by its end.
    pub searches: u64,
    /// How many of those failed.
    pub failures: u64,
    /// What the method says of it.
    pub adjustment: Adjustment,
    /// The evaluator after it.
    pub evaluator: &'a Evaluator,
}

/// One test set, tried at one point in a job.
pub struct TestEntry<'a> {
    /// The test set's number.
    pub test: usize,
    /// The developments allowed by this point.
    pub mark: u64,
    /// The developments that went into the evaluator, which are never more.
    pub spent: u64,
    /// The learning time that went into it.
    pub seconds: f64,
    /// Whether this is the job's result.
    pub is_last: bool,
    /// A record for each instance.
    pub records: &'a [Record],
}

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
}

impl Job<'_> {
    /// The usual marks: 0, then 1, 2 and 5 times each power of ten from `first` on.
    pub fn usual_marks(first: u64) -> Vec<u64> {
        let series = (0..17).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
        std::iter::once(0).chain(series.filter(|&mark| mark >= first)).collect()
    }

    /// Learns until the budget is spent. A step that overruns a counted budget is discarded, so
    /// no result has had more than its share.
    pub fn run(&self, sink: &mut dyn Sink) -> Result<Finish> {
        let finish = Finish { evaluator: self.start.clone(), spent: 0, seconds: 0.0, note: None };
        let mut standing = Standing { finish, results: Vec::new(), marks_passed: 0 };
        let mut meter = Meter::new(self.arena.workout(self.streams), sink, self.budget);
        log_step(&mut meter, Adjustment { merit: f64::NAN, error: f64::NAN }, &self.start);
        let mut last_mark = 0;
        if let Some(mut learner) = self.method.begin(&self.start, self.arena.purpose())? {
            self.learn(&mut *learner, &mut meter, &mut standing)?;
            last_mark = self.budget.count().filter(|_| !meter.workout.is_over()).unwrap_or(standing.finish.spent);
        }
        meter.sink.learned(&standing.finish.evaluator)?;
        meter.sink.turns(meter.workout.solve_rest(&standing.finish.evaluator)?);
        self.test_up_to(last_mark, &mut standing, meter.sink)?;
        self.test(last_mark, true, &mut standing, meter.sink)?;
        Ok(standing.finish)
    }

    fn learn(&self, learner: &mut dyn Learner, meter: &mut Meter, standing: &mut Standing) -> Result<()> {
        let limit = self.budget.count().unwrap_or(u64::MAX);
        let mut idle_steps = 0;
        while meter.progress() < 1.0 && !meter.workout.is_over() {
            meter.step += 1;
            let (began, spent_before) = (Instant::now(), meter.spent);
            let adjustment = match learner.step(meter, &mut self.streams.stream("step", meter.step)) {
                Err(_) if meter.workout.is_over() || meter.has_refused => break,
                step => step?,
            };
            let evaluator = learner.evaluator();
            meter.time += began.elapsed();
            meter.check_hope(false)?;
            if meter.spent > limit {
                break;
            }
            idle_steps = if meter.spent == spent_before { idle_steps + 1 } else { 0 };
            if idle_steps == MOST_IDLE_STEPS {
                return Err(Error::Failed("the searches develop no nodes, so there is nothing to learn from".into()));
            }
            self.test_up_to(meter.spent, standing, meter.sink)?;
            log_step(meter, adjustment, &evaluator);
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
    fn test_up_to(&self, count: u64, standing: &mut Standing, sink: &mut dyn Sink) -> Result<()> {
        while let Some(&mark) = self.marks.get(standing.marks_passed).filter(|&&mark| mark < count) {
            self.test(mark, false, standing, sink)?;
            standing.marks_passed += 1;
        }
        Ok(())
    }

    fn test(&self, mark: u64, is_last: bool, standing: &mut Standing, sink: &mut dyn Sink) -> Result<()> {
        let Finish { evaluator, spent, seconds, .. } = &standing.finish;
        if standing.results.is_empty() {
            standing.results = self.arena.test(evaluator)?;
        }
        for (test, records) in standing.results.iter().enumerate() {
            sink.test(&TestEntry { test, mark, spent: *spent, seconds: *seconds, is_last, records });
        }
        Ok(())
    }
}

fn log_step(meter: &mut Meter, adjustment: Adjustment, evaluator: &Evaluator) {
    let entry = StepEntry {
        step: meter.step,
        spent: meter.spent,
        seconds: meter.time.as_secs_f64(),
        progress: meter.progress(),
        searches: meter.searches,
        failures: meter.failures,
        adjustment,
        evaluator,
    };
    meter.sink.step(&entry);
}
