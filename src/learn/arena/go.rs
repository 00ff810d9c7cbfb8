//! The arena of Go: a trial is the reading of one generated case, whose answer a reading with no formula has found.

use std::ops::Range;
use std::sync::OnceLock;

use rand::Rng;
use rayon::prelude::*;

use super::{Arena, Workout, each_trial};
use crate::Result;
use crate::evaluator::{Evaluator, Formula, Purpose};
use crate::learn::{Chapter, Detail, Merit, Notebook, Record, Trial};
use crate::problem::Observable;
use crate::problem::go::{Aim, Board, Go, random_fight, random_race};
use crate::random::{Stream, Streams};
use crate::search::reading::{Fate, Reader, Reading};
use crate::search::{Effort, Ending, Picture};

/// The cases of each layer. Their answers are dear, so all methods and seeds share them.
const CASES: usize = 1024;
const VALIDATION: usize = 300;
/// A case is left out if the full reading takes more than two thirds of this many positions, or far fewer in a lower layer.
const FULL_READING: u64 = 3000;

/// A question and its answer.
struct Case {
    board: Board,
    aim: Aim,
    fate: Fate,
    /// The positions within which it is to be answered.
    limit: u64,
}

/// Cases that are made when they are first needed.
struct Cases {
    layer: &'static str,
    streams: Streams,
    made: Vec<OnceLock<Case>>,
}

/// The layers' training cases, and tests on other races.
pub struct GoArena<'g> {
    go: &'g Go,
    purpose: Purpose<'g>,
    /// It values all moves alike.
    impartial: Evaluator,
    /// The positions within which a race is to be answered.
    limit: u64,
    layers: Vec<Cases>,
    validation: Cases,
    tests: Vec<Cases>,
}

impl<'g> GoArena<'g> {
    /// Each test is a number of races, and their seed.
    pub fn new(go: &'g Go, limit: u64, tests: &[(usize, u64)]) -> Result<Self> {
        let cases = |layer, count, seed, label| Cases {
            layer,
            streams: Streams::new(seed, label),
            made: (0..count).map(|_| OnceLock::new()).collect(),
        };
        Ok(Self {
            go,
            purpose: Purpose::without_goal(go.profile()),
            impartial: Formula::parse("0", go.profile())?.into(),
            limit,
            layers: go.profile().layers.iter().map(|layer| cases(layer.name, CASES, 0, "training")).collect(),
            validation: cases("race", VALIDATION, 0, "validation"),
            tests: tests.iter().map(|&(count, seed)| cases("race", count, seed, "test")).collect(),
        })
    }

    fn case<'c>(&self, cases: &'c Cases, index: usize) -> &'c Case {
        cases.made[index].get_or_init(|| {
            let stream = &mut cases.streams.stream(cases.layer, index as u64);
            std::iter::repeat_with(|| self.try_case(cases.layer, stream)).flatten().next().expect("the tries never end")
        })
    }

    /// A lower layer asks for a win, with hardly a position to spare.
    fn try_case(&self, layer: &str, stream: &mut Stream) -> Option<Case> {
        let limit = if layer == "race" { FULL_READING } else { FULL_READING / 15 };
        let read = |board: &Board, aim| {
            Reader::new(self.go, &self.impartial, limit)
                .read(board, aim)
                .ok()
                .filter(|found| found.fate != Fate::Unknown && found.generated < limit * 2 / 3)
        };
        if layer == "race" {
            let (board, stones) = random_race(stream);
            let Reading { fate, generated, .. } = read(&board, Aim::Race(stones))?;
            // Left to chance, few races would be seki.
            return (generated > 30 && (fate == Fate::Seki || stream.random_bool(0.6))).then_some(Case {
                board,
                aim: Aim::Race(stones),
                fate,
                limit: self.limit,
            });
        }
        let (liberties, is_attack, plies, spare) = match layer {
            "liberties" => (2, false, 1..=1, 0),
            "atari" => (2, true, 2..=5, 0),
            "escape" => (1, false, 1..=9, 1),
            "capture" => (stream.random_range(2..=3), true, 3..=19, 40),
            _ => (2, true, 7..=200, 4),
        };
        let (board, stone) = random_fight(liberties, stream);
        let prey = board.stone(stone)?;
        let board = board.with_turn(if is_attack { prey.other() } else { prey });
        let aim = if layer == "capture" { Aim::Capture(stone) } else { Aim::Ladder(stone) };
        let Reading { fate, line, generated, .. } = read(&board, aim)?;
        let is_telling = fate == Fate::Win
            && plies.contains(&line.len())
            && (generated > line.len() as u64 || stream.random_bool(0.2));
        is_telling.then_some(Case { board, aim, fate, limit: line.len() as u64 + spare })
    }

    /// Each of the chapter's evaluators in turn reads the cases at these places. They are numbered from `first`.
    fn records(&self, chapter: &Chapter, cases: &Cases, first: u64, places: &[usize]) -> Result<Vec<Record>> {
        let guides: Vec<_> = chapter
            .evaluators()
            .iter()
            .map(|evaluator| Reader::guide(evaluator, cases.layer))
            .collect::<Result<_>>()?;
        // A case is made before the clock starts.
        let cases: Vec<&Case> = places.par_iter().map(|&place| self.case(cases, place)).collect();
        each_trial(chapter, first, cases.len(), Detail::Reading { is_wrong: false }, |guide, place| {
            let case = cases[place];
            let Reading { fate, developed, generated, .. } =
                Reader::new(self.go, &guides[guide], case.limit).read(&case.board, case.aim)?;
            let ending = if fate == case.fate { Ending::Solved } else { Ending::Resigned };
            let detail = Detail::Reading { is_wrong: fate != case.fate && fate != Fate::Unknown };
            Ok(Record { detail, ..Record::new(ending, Effort { developed, generated, ..Effort::default() }) })
        })
    }

    fn read_all(&self, kind: &str, cases: &Cases, evaluator: &Evaluator, notebook: &Notebook) -> Result<Vec<Record>> {
        self.records(
            &notebook.chapter(kind, std::slice::from_ref(evaluator)),
            cases,
            0,
            &Vec::from_iter(0..cases.made.len()),
        )
    }
}

impl Arena for GoArena<'_> {
    fn purpose(&self) -> &Purpose<'_> {
        &self.purpose
    }

    fn trials(&self) -> &'static [Trial] {
        &[Trial::Reading]
    }

    fn usual_merit(&self) -> Option<&'static str> {
        Some("solved - wrong - log(1 + generated)")
    }

    fn workout<'w>(&'w self, streams: Streams, notebook: &'w Notebook) -> Box<dyn Workout + 'w> {
        Box::new(GoWorkout { arena: self, streams, notebook, layer: self.layers.len() - 1 })
    }

    fn test(&self, evaluator: &Evaluator, notebook: &Notebook) -> Result<Vec<Vec<Record>>> {
        self.tests
            .iter()
            .enumerate()
            .map(|(number, cases)| self.read_all(&format!("test {number}"), cases, evaluator, notebook))
            .collect()
    }

    fn validate(&self, evaluator: &Evaluator, merit: &Merit, notebook: &Notebook) -> Result<f64> {
        let records = self.read_all("validation", &self.validation, evaluator, notebook)?;
        Ok(merit.mean(&records, self.limit))
    }

    fn picture(&self, evaluator: &Evaluator) -> Option<Picture> {
        let Case { board, aim, limit, .. } = self.case(self.tests.first()?, 0);
        let reading =
            Reader::new(self.go, &Reader::guide(evaluator, aim.name()).ok()?, *limit).read(board, *aim).ok()?;
        Some(Picture::of_reading(board, *aim, &reading))
    }
}

struct GoWorkout<'a> {
    arena: &'a GoArena<'a>,
    streams: Streams,
    notebook: &'a Notebook,
    layer: usize,
}

impl Workout for GoWorkout<'_> {
    fn trials(&mut self, evaluators: &[Evaluator], starts: Range<u64>, _: bool) -> Result<Vec<Record>> {
        let places: Vec<usize> =
            starts.clone().map(|start| self.streams.stream("start", start).random_range(0..CASES)).collect();
        self.arena.records(
            &self.notebook.chapter("trial", evaluators),
            &self.arena.layers[self.layer],
            starts.start,
            &places,
        )
    }

    fn longest_search(&self) -> u64 {
        self.arena.limit
    }

    fn turn_to_layer(&mut self, layer: usize) {
        self.layer = layer;
    }
}
