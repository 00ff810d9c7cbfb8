//! The built-in problems by name. This is the one place where a name becomes a type.

use std::path::Path;

use super::algebra::Algebra;
use super::backgammon::Backgammon;
use super::checkers::Checkers;
use super::connect4::Connect4;
use super::constraint::Constraints;
use super::go::Go;
use super::grid::Grid;
use super::instances::has_extension;
use super::sokoban::Sokoban;
use super::vector::Definition;
use super::{Game, Observable, Problem, Profile, tiles};
use crate::error::{require, unknown};
use crate::{Error, Result};

/// How each built-in problem is named, and what it is.
pub const PROBLEMS: &[(&str, &str)] = &[
    ("tiles:ROWSxCOLUMNS", "Sliding tiles; tiles:4x4 is the Fifteen-puzzle"),
    ("algebra:LETTERS", "Rearranging a product by commutativity and associativity; the size is optional"),
    ("cube", "Rubik's Cube, in quarter turns"),
    ("pancake:N", "Sorting a stack of N pancakes by flipping its top"),
    ("sokoban", "Sokoban in single steps, on levels from .xsb, .sok and Boxoban files"),
    ("connect4", "The game of Connect Four; a position is the columns played"),
    ("checkers", "The game of English checkers; a position is PDN moves or a FEN"),
    ("backgammon", "The game of backgammon, with gammons and no cube; a position is a GNU Backgammon position ID"),
    ("go", "Reading ladders, captures and capturing races in Go, from SGF files"),
    ("cryptarithm", "Sums of words in which each letter is a digit, such as SEND+MORE=MONEY"),
    ("queens:N", "N queens on an N by N board, with no two in line"),
    ("colouring:K", "Colouring a graph from a DIMACS .col file or a Toronto .stu file with K colours"),
    ("FILE.psvn", "A state space in the PSVN language"),
    ("FILE.tws", "A permutation puzzle in twsearch's format"),
    ("FILE.map", "A Moving AI grid map, with instances from a .scen file"),
];

/// Work that can be done on a problem or a game of any type.
pub trait WithProblem: Sized {
    /// What the work gives.
    type Output;

    /// Does the work.
    fn apply<P: Problem>(self, problem: P) -> Result<Self::Output>;

    /// Does the work on a game. The default refuses.
    fn apply_to_game<G: Game>(self, game: G) -> Result<Self::Output> {
        let name = &game.profile().name;
        Err(Error::setting(
            "problem",
            format!("{name} is a game, and this is for puzzles; try `solve`, `moves` or `play`"),
        ))
    }

    /// Does the work on reading in Go. The default refuses.
    fn apply_to_go(self, _go: Go) -> Result<Self::Output> {
        Err(Error::setting("problem", "go is read, with `solve`, and learned, with `learn` or `run`"))
    }

    /// Does the work on a constraint problem. The default refuses.
    fn apply_to_constraints(self, problem: Constraints) -> Result<Self::Output> {
        let name = &problem.profile().name;
        Err(Error::setting("problem", format!("{name} is a constraint problem; try `solve`, `learn` or `run`")))
    }
}

/// The work of fetching a problem's profile.
pub struct ProfileOf;

impl WithProblem for ProfileOf {
    type Output = Profile;

    fn apply<P: Problem>(self, problem: P) -> Result<Profile> {
        Ok(problem.profile().clone())
    }

    fn apply_to_game<G: Game>(self, game: G) -> Result<Profile> {
        Ok(game.profile().clone())
    }
}

/// Whether `name` is the path of a file that defines a problem.
pub fn is_problem_file(name: &str) -> bool {
    PROBLEMS.iter().filter_map(|(name, _)| name.strip_prefix("FILE.")).any(|kind| has_extension(Path::new(name), kind))
}

/// Does `work` on the problem called `name`, or in the file at that path, with its default goal or the one given.
///
/// A bad name or goal is an [`Error::Setting`] about `problem` or `goal`.
pub fn with_problem<W: WithProblem>(name: &str, goal: Option<&str>, work: W) -> Result<W::Output> {
    let path = Path::new(name);
    if has_extension(path, "map") {
        return work.apply(Grid::read(path, goal)?);
    }
    if is_problem_file(name) {
        return Definition::read(path)?.with(goal, work);
    }
    let name = name.trim().to_lowercase();
    match name.split_once(':').unwrap_or((&name, "")) {
        ("tiles", size) => tiles::with_size(size, goal, work),
        ("algebra", size) => work.apply(Algebra::named(size, goal)?),
        ("pancake", size) => Definition::pancakes(number_in(size) as usize)?.with(goal, work),
        ("cube", "") => Definition::cube().with(goal, work),
        ("sokoban", "") => {
            require(goal.is_none(), "goal", "each Sokoban level has its own")?;
            work.apply(Sokoban::new())
        }
        ("connect4" | "checkers" | "backgammon" | "go", "") if goal.is_some() => {
            Err(Error::setting("goal", "a game has none"))
        }
        ("cryptarithm" | "queens" | "colouring" | "coloring", _) if goal.is_some() => {
            Err(Error::setting("goal", "a constraint problem has none but its constraints"))
        }
        ("cryptarithm", "") => work.apply_to_constraints(Constraints::cryptarithm()),
        ("queens", size) => work.apply_to_constraints(Constraints::queens(number_in(size))?),
        ("colouring" | "coloring", size) => work.apply_to_constraints(Constraints::colouring(number_in(size))?),
        ("go", "") => work.apply_to_go(Go::default()),
        ("connect4", "") => work.apply_to_game(Connect4::default()),
        ("checkers", "") => work.apply_to_game(Checkers::default()),
        ("backgammon", "") => work.apply_to_game(Backgammon::default()),
        (family @ ("cube" | "sokoban" | "connect4" | "checkers" | "backgammon" | "go" | "cryptarithm"), _) => {
            Err(Error::setting("problem", format!("`{family}` takes no size")))
        }
        _ if path.is_file() => Err(Error::setting(
            "problem",
            format!(
                "{} is not a .psvn, .tws or .map file; instances go after the problem, as in `sokoban levels.xsb`",
                path.display()
            ),
        )),
        (family, _) => {
            let families = PROBLEMS.iter().filter_map(|(name, _)| name.split(':').next());
            Err(Error::setting("problem", unknown("problem", family, families)))
        }
    }
}

/// The size after a name's colon, or 0 if it is no number, which every family refuses.
fn number_in(size: &str) -> u32 {
    size.trim().replace(['_', ','], "").parse().unwrap_or(0)
}
