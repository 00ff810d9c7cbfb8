//! What the tests share, with references that use none of heurlab's own logic.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::process::Command;

use heurlab::evaluator::{Evaluator, Formula};
use heurlab::problem::{Instance, Problem};
use heurlab::random::{Stream, Streams};
use heurlab::search::{Ending, Outcome, SearchSettings, Searcher};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub fn stream(seed: u64) -> Stream {
    Streams::new(seed, "tests").stream("any", 0)
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn formula<P: Problem>(problem: &P, text: &str) -> Evaluator {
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

    pub fn run_typing(&self, line: &str, typed: &str) -> Reply {
        let input = std::fs::File::open(self.write(".typed", typed).path(".typed")).unwrap();
        let words = line.split('\'').enumerate().flat_map(|(place, piece)| match place % 2 {
            0 => piece.split_whitespace().collect(),
            _ => vec![piece],
        });
        let output = Command::new(env!("CARGO_BIN_EXE_heurlab"))
            .args(words)
            .stdin(input)
            .current_dir(self.0.path())
            .output()
            .unwrap();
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
