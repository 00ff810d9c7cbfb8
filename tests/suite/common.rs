//! What the tests share, with references that use none of heurlab's own logic.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::process::Command;

use heurlab::evaluator::{Evaluator, Formula};
use heurlab::problem::{FactChanges, Instance, Observable, Problem};
use heurlab::random::{Stream, Streams};
use heurlab::search::{Ending, Outcome, SearchSettings, Searcher};
use proptest::prelude::{Strategy, any, prop};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub fn stream(seed: u64) -> Stream {
    Streams::new(seed, "tests").stream("any", 0)
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn formula<P: Observable>(problem: &P, text: &str) -> Evaluator {
    Formula::parse(text, problem.profile()).unwrap().into()
}

pub fn numbers(text: &str) -> Vec<usize> {
    text.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

/// The board after the blank goes one way, if it can.
pub fn slide(board: &[usize], columns: usize, way: &str) -> Option<Vec<usize>> {
    let blank = board.iter().position(|&tile| tile == 0)?;
    let to = match way {
        "U" => blank.checked_sub(columns)?,
        "D" => Some(blank + columns).filter(|&to| to < board.len())?,
        "L" => (blank % columns > 0).then(|| blank - 1)?,
        "R" => (blank % columns + 1 < columns).then_some(blank + 1)?,
        other => panic!("{other} is no move"),
    };
    let mut board = board.to_vec();
    board.swap(blank, to);
    Some(board)
}

/// Breadth-first distances from `goal`.
pub fn tile_distances(goal: &str, columns: usize) -> HashMap<Vec<usize>, u64> {
    let mut distances = HashMap::from([(numbers(goal), 0)]);
    let mut queue = VecDeque::from([(numbers(goal), 0)]);
    while let Some((board, distance)) = queue.pop_front() {
        for next in ["U", "D", "L", "R"].into_iter().filter_map(|way| slide(&board, columns, way)) {
            distances.entry(next.clone()).or_insert_with(|| {
                queue.push_back((next, distance + 1));
                distance + 1
            });
        }
    }
    distances
}

/// Solves an instance, and checks that the path replays and agrees with the counts.
pub fn solve<P: Problem>(
    problem: &P,
    instance: &Instance<P>,
    evaluator: &Evaluator,
    settings: &SearchSettings,
) -> Outcome<P> {
    let mut searcher = Searcher::new(problem, settings).unwrap().keep_partials(true);
    let outcome = searcher.solve(instance, &mut *evaluator.valuer()).unwrap();
    assert!(searcher.tree().size() <= settings.tree.unwrap_or(usize::MAX));
    check_path(problem, instance, &outcome);
    outcome
}

pub fn check_path<P: Problem>(problem: &P, instance: &Instance<P>, outcome: &Outcome<P>) {
    let (mut state, mut cost) = (instance.start.clone(), 0.0);
    for &played in &outcome.moves {
        let mut next = None;
        problem.successors(&state, &instance.goal, |name, child, step| {
            if name == played {
                next = Some((child, step.into()));
            }
        });
        let (child, step): (_, f64) = next.expect("each move is legal");
        (state, cost) = (child, cost + step);
    }
    assert!(state == outcome.state);
    assert_eq!(problem.is_goal(&state, &instance.goal), outcome.ending == Ending::Solved);
    assert_eq!((outcome.moves.len() as u64, cost), (outcome.effort.path_length, outcome.effort.cost));
}

/// The states at each of the first `depth` breadth-first distances from `start`, or at all of them.
pub fn layers<P: Problem>(problem: &P, start: P::State, depth: usize) -> Vec<usize> {
    let (mut seen, mut layer, mut sizes) = (HashSet::from([start.clone()]), vec![start], vec![1]);
    while sizes.len() < depth && !layer.is_empty() {
        for state in std::mem::take(&mut layer) {
            problem.successors(&state, problem.goal(), |_, child, _| {
                layer.extend(seen.insert(child.clone()).then_some(child))
            });
        }
        sizes.extend(Some(layer.len()).filter(|&size| size > 0));
    }
    sizes
}

/// Checks that the changes by each move take a state's facts to its child's, and that texts read back.
pub fn check_views<P: Problem>(problem: &P, Instance { start, goal }: &Instance<P>) {
    let facts = |state: &P::State, more: &[u32]| {
        let mut facts = more.to_vec();
        problem.facts(state, goal, |fact| facts.push(fact));
        facts.sort_unstable();
        assert!(facts.iter().all(|&fact| (fact as usize) < problem.profile().facts));
        facts
    };
    problem.successors(start, goal, |_, child, _| {
        let mut changes = FactChanges::default();
        problem.fact_changes(start, &child, goal, &mut changes);
        assert_eq!(facts(start, &changes.gained), facts(&child, &changes.lost));
    });
    let text = problem.show_state(start);
    assert_eq!(problem.show_state(&problem.parse_state(&text).unwrap()), text);
}

/// `text` with a few stretches cut out, repeated or replaced by one of `words`.
pub fn mangled(text: &'static str, words: &'static [&'static str]) -> impl Strategy<Value = String> {
    let edit = (any::<prop::sample::Index>(), 0..12usize, 0..4u8, prop::sample::select(words));
    prop::collection::vec(edit, 1..5).prop_map(move |edits| {
        let mut text: Vec<char> = text.chars().collect();
        for (place, length, kind, word) in edits {
            let from = place.index(text.len() + 1);
            let to = if kind == 3 && length == 0 { text.len() } else { (from + length).min(text.len()) };
            let new: Vec<char> = match kind {
                0 => text[from..to].repeat(2),
                1 => word.chars().collect(),
                2 => word.chars().chain(text[from..to].iter().copied()).collect(),
                _ => Vec::new(),
            };
            text.splice(from..to, new);
        }
        text.into_iter().collect()
    })
}

/// The cases for a parser's property test. `HEURLAB_FUZZ` gives a number of them with a new seed instead.
pub fn fuzzed() -> Config {
    let cases = std::env::var("HEURLAB_FUZZ").ok().and_then(|cases| cases.parse().ok());
    cases.map_or(seeded(1500), |cases| Config { rng_seed: RngSeed::Random, ..seeded(cases) })
}

/// Uses a problem that was read from a mangled file, in which nothing may panic.
pub fn exercise<P: Problem>(problem: &P, instance: &Instance<P>) {
    check_views(problem, instance);
    solve(
        problem,
        instance,
        &formula(problem, &problem.profile().admissible),
        &SearchSettings::weighted(1.0).capped(50),
    );
}

/// A folder in which to run the command.
pub struct Desk(tempfile::TempDir);

pub struct Reply {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), text).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs heurlab. The line is split at spaces, except within single quotes.
    pub fn run(&self, line: &str) -> Reply {
        self.run_typing(line, "")
    }

    /// The command that [`run`](Self::run) would run.
    pub fn command(&self, line: &str) -> Command {
        let words = line.split('\'').enumerate().flat_map(|(place, piece)| match place % 2 {
            0 => piece.split_whitespace().collect(),
            _ => vec![piece],
        });
        let mut command = Command::new(env!("CARGO_BIN_EXE_heurlab"));
        command.args(words).current_dir(self.0.path());
        command
    }

    pub fn run_typing(&self, line: &str, typed: &str) -> Reply {
        let input = std::fs::File::open(self.write(".typed", typed).path(".typed")).unwrap();
        let output = self.command(line).stdin(input).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Reply { code: output.status.code().unwrap(), out, err }
    }

    /// The objects that a successful command prints.
    pub fn json(&self, line: &str) -> Vec<Value> {
        let reply = self.run(&format!("{line} --format json"));
        assert_eq!(reply.code, 0, "{line}: {}", reply.err);
        reply.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Checks that a command is refused as bad input, with each of `clues` in its message.
    #[track_caller]
    pub fn refuses(&self, line: &str, clues: &[&str]) {
        let reply = self.run(line);
        assert_eq!(reply.code, 2, "{line}: {}", reply.err);
        for clue in clues {
            assert!(reply.err.contains(clue), "`{clue}` is not in: {}", reply.err);
        }
    }
}

pub fn number(row: &Value, field: &str) -> f64 {
    row[field].as_f64().unwrap_or_else(|| panic!("{field} in {row}"))
}

pub fn mean(rows: &[Value], field: &str) -> f64 {
    rows.iter().map(|row| number(row, field)).sum::<f64>() / rows.len() as f64
}

pub fn without_times(mut rows: Vec<Value>) -> Vec<Value> {
    rows.iter_mut().for_each(|row| row.as_object_mut().unwrap().retain(|name, _| !name.ends_with("seconds")));
    rows
}

pub fn repository(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).display().to_string()
}

pub const GAME_METHODS: [&str; 3] = ["td", "rote", "imitate"];

pub fn puzzle_methods() -> impl Iterator<Item = &'static str> {
    heurlab::learn::METHODS.iter().map(|kind| kind.name).filter(|name| !GAME_METHODS.contains(name))
}
