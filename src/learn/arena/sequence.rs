//! Learning while solving: the training searches are the partial searches of a sequence of problems.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::labels::{Labeller, Origin};
use super::{ProblemArena, Workout};
use crate::error::require;
use crate::evaluator::Evaluator;
use crate::learn::{Harvest, Labelling, Notebook, Record};
use crate::problem::{Instance, Problem};
use crate::saving::{put, take};
use crate::search::{Commit, Effort, Ending, SearchSettings, Searcher};
use crate::{Error, Result};

/// A sequence of random problems, of which the first few are learned from as they are solved.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sequence {
    /// How many there are.
    pub problems: usize,
    /// How many of them the method learns on.
    pub learn_on: usize,
}

impl Sequence {
    /// Refuses counts that make no sense.
    pub fn check(self) -> Result<()> {
        require((1..=100_000).contains(&self.problems), "problems", "must be from 1 to 100,000")?;
        require((1..=self.problems).contains(&self.learn_on), "learn_on", "must be from 1 to the number of problems")
    }
}

/// One problem of a sequence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    /// Whether the method learned on it.
    pub is_learning: bool,
    /// Its path, and every development that was made for it, those of rejected trials too.
    pub record: Record,
}

pub(super) struct SequenceWorkout<'a, P: Problem> {
    arena: &'a ProblemArena<'a, P>,
    notebook: &'a Notebook,
    learn_on: usize,
    /// Each problem, with its start moved on as far as it has been solved.
    positions: Vec<Instance<P>>,
    turns: Vec<Turn>,
    current: usize,
    /// By number: the problem of each partial search, and where it began.
    starts: Vec<(usize, P::State)>,
    /// The search for a whole problem.
    whole: SearchSettings,
    /// One partial search of it.
    partial: SearchSettings,
}

impl<'a, P: Problem> SequenceWorkout<'a, P> {
    pub fn new(
        arena: &'a ProblemArena<'a, P>,
        notebook: &'a Notebook,
        learn_on: usize,
        positions: Vec<Instance<P>>,
    ) -> Self {
        let mut whole = arena.search.clone();
        whole.commit =
            whole.commit.or((!whole.prune && !whole.both_ends && whole.beam_width().is_none()).then_some(Commit::All));
        let turn = Turn { is_learning: false, record: Record::new(Ending::Resigned, Effort::default()) };
        let partial = SearchSettings { most_partials: Some(1), ..arena.search.clone() };
        Self {
            arena,
            notebook,
            learn_on,
            turns: vec![turn; positions.len()],
            positions,
            current: 0,
            starts: Vec::new(),
            whole,
            partial,
        }
    }

    fn limit(&self) -> u64 {
        self.whole.most_developments(self.whole.tree.unwrap_or(1))
    }

    /// Searches from start number `index`. A new number means the current problem's position, which
    /// then moves to where the search ended.
    fn take_turn(
        &mut self,
        index: u64,
        search: impl FnOnce(&Instance<P>) -> Result<(Vec<Record>, Effort, Option<P::State>)>,
    ) -> Result<()> {
        if self.is_over() {
            return Err(Error::Failed("the problems to learn on are solved".into()));
        }
        let here = (self.current, self.positions[self.current].start.clone());
        let is_new = index as usize >= self.starts.len();
        self.starts.resize(self.starts.len().max(index as usize + 1), here);
        let (problem, start) = self.starts[index as usize].clone();
        let (records, path, end) = search(&Instance { start, goal: self.positions[problem].goal.clone() })?;
        let limit = self.limit();
        let (position, turn) = (&mut self.positions[self.current], &mut self.turns[self.current]);
        turn.is_learning = true;
        records.iter().for_each(|record| turn.record.effort += Effort { path_length: 0, cost: 0.0, ..record.effort });
        if let Some(end) = end.filter(|_| is_new) {
            turn.record.effort += Effort { path_length: path.path_length, cost: path.cost, ..Effort::default() };
            position.start = end;
        }
        if self.arena.problem.is_goal(&position.start, &position.goal) {
            turn.record.ending = Ending::Solved;
        }
        self.current += usize::from(turn.record.is_solved() || turn.record.effort.developed >= limit);
        Ok(())
    }
}

impl<P: Problem> Workout for SequenceWorkout<'_, P> {
    fn trials(&mut self, evaluators: &[Evaluator], starts: Range<u64>, needs_optimal: bool) -> Result<Vec<Record>> {
        let arena = self.arena;
        let (mut searcher, mut yardstick) = (Searcher::new(arena.problem, &self.partial)?, arena.yardstick.valuer());
        let mut by_evaluator = vec![Vec::new(); evaluators.len()];
        for index in starts {
            self.take_turn(index, |instance| {
                let tries = evaluators
                    .iter()
                    .map(|evaluator| arena.attempt(&mut searcher, instance, &mut *evaluator.valuer(), &mut *yardstick));
                let (mut records, outcomes): (Vec<_>, Vec<_>) = tries.collect::<Result<Vec<_>>>()?.into_iter().unzip();
                if needs_optimal {
                    arena.add_optimal(&mut records, std::slice::from_ref(instance))?;
                }
                by_evaluator.iter_mut().zip(&records).for_each(|(own, record)| own.push(record.clone()));
                // The path goes on by whichever evaluator got furthest.
                let reach = |record: &Record| if record.is_solved() { f64::INFINITY } else { record.advance };
                let best = records
                    .iter()
                    .zip(outcomes)
                    .filter(|(_, end)| end.is_some())
                    .max_by(|a, b| reach(a.0).total_cmp(&reach(b.0)));
                let (path, end) = best
                    .map(|(record, outcome)| (record.effort, outcome.map(|outcome| outcome.state)))
                    .unwrap_or_default();
                Ok((records, path, end))
            })?;
        }
        Ok(by_evaluator.concat())
    }

    fn harvest(&mut self, evaluator: &Evaluator, labelling: &Labelling, starts: Range<u64>) -> Result<Vec<Harvest>> {
        let mut labeller = Labeller::new(self.arena, evaluator, labelling, &labelling.search(&self.partial))?;
        let mut harvests = Vec::new();
        for index in starts {
            self.take_turn(index, |instance| {
                let (harvest, end) = labeller.harvest(instance, Origin::Drawn, false)?;
                let (records, mut path) = (harvest.records.clone(), Effort::default());
                records.iter().for_each(|record| path += record.effort);
                harvests.push(harvest);
                Ok((records, path, end))
            })?;
        }
        Ok(harvests)
    }

    fn longest_search(&self) -> u64 {
        self.partial.tree.unwrap_or(1) as u64
    }

    fn is_sequence(&self) -> bool {
        true
    }

    fn is_over(&self) -> bool {
        self.current >= self.learn_on
    }

    fn save_state(&self, tape: &mut Vec<u8>) {
        let show = |state| self.arena.problem.show_state(state);
        let positions: Vec<_> =
            self.positions.iter().take(self.current + 1).map(|position| show(&position.start)).collect();
        let starts: Vec<_> = self.starts.iter().map(|(problem, start)| (problem, show(start))).collect();
        put(&(self.current, &self.turns, positions, starts), tape);
    }

    fn restore_state(&mut self, tape: &mut &[u8]) -> Result<()> {
        let parse = |text: &str| {
            self.arena
                .problem
                .parse_state(text)
                .map_err(|why| Error::Failed(format!("a saved state does not read back: {why}")))
        };
        let (positions, starts): (Vec<String>, Vec<(usize, String)>);
        (self.current, self.turns, positions, starts) = take(tape)?;
        for (position, text) in self.positions.iter_mut().zip(positions) {
            position.start = parse(&text)?;
        }
        self.starts = starts.iter().map(|(problem, text)| Ok((*problem, parse(text)?))).collect::<Result<_>>()?;
        Ok(())
    }

    fn solve_rest(&mut self, evaluator: &Evaluator) -> Result<Vec<Turn>> {
        let chapter = self.notebook.chapter("the rest", std::slice::from_ref(evaluator));
        let rest = self.arena.records(&chapter, 0, &self.positions[self.current..], &self.whole)?;
        for (turn, mut record) in self.turns[self.current..].iter_mut().zip(rest) {
            record.effort += turn.record.effort;
            turn.record = record;
        }
        Ok(std::mem::take(&mut self.turns))
    }
}
