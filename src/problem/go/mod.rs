//! Reading in Go: ladders, captures and capturing races.

mod board;
mod candidates;
mod count;
mod eyes;
mod features;
mod generate;
mod points;
mod scene;
mod sgf;

pub use board::{Board, Colour};
pub use features::Candidate;
pub use generate::{random_fight, random_race};
pub use points::Point;
pub(crate) use scene::{Hunt, Scene, Terrain};
pub use sgf::{parse_sgf, read_sgf};

use super::{Layer, Observable, Profile, UntunedFormula};

/// What an evaluator reads in Go is a [`Candidate`] move. The highest value is tried first.
pub struct Go(Profile);

/// A question about a position, for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// Catch the string on this point in a ladder, or save it from one.
    Ladder(Point),
    /// Capture it by any means, or save it.
    Capture(Point),
    /// Win the race between the mover's string and the other's.
    Race([Point; 2]),
}

impl Aim {
    /// The name of the formula that guides this kind of reading.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ladder(_) => "ladder",
            Self::Capture(_) => "capture",
            Self::Race(_) => "race",
        }
    }

    /// The points that it names.
    pub fn points(&self) -> &[Point] {
        match self {
            Self::Ladder(point) | Self::Capture(point) => std::slice::from_ref(point),
            Self::Race(points) => points,
        }
    }

    /// Says why the question makes no sense on `board`, if it does not.
    pub fn check(self, board: &Board) -> Result<(), String> {
        if let Some(point) = self.points().iter().find(|&&point| board.liberties(point) == 0) {
            let why = if board.stone(*point).is_some() {
                "is a string with no liberties"
            } else {
                "is empty; name a stone of the string"
            };
            return Err(format!("{point} {why}"));
        }
        match self {
            Self::Race([own, other]) if board.stone(own) == board.stone(other) => Err(format!(
                "{own} and {other} are of the same colour; a race is between a black string and a white one"
            )),
            Self::Race([own, other]) if board.stone(own) != Some(board.turn()) => {
                Err(format!("{own} is not {:?}'s; give the mover's string first, as in {other},{own}", board.turn()))
            }
            _ => Ok(()),
        }
    }
}

impl Default for Go {
    fn default() -> Self {
        let text = "own_gain + foe_gain + capturing * captures + breathing * room - sharing * touches - inside * in_foe_eye + cut";
        let parameters =
            ["capturing", "breathing", "sharing", "inside", "cut"].map(|name| (name, 1.0, [0.0, 8.0])).into();
        let layers = [("liberties", 0), ("atari", 1), ("escape", 1), ("capture", 1), ("ladder", 2), ("race", 3)];
        Self(Profile {
            untuned: UntunedFormula { text: text.into(), parameters },
            layers: layers.map(|(name, level)| Layer { name, level }).into(),
            ..Profile::new("go", features::list(), 0)
        })
    }
}

impl Observable for Go {
    type State = Candidate;
    type Goal = ();

    fn profile(&self) -> &Profile {
        &self.0
    }

    #[inline(always)]
    fn measure(&self, feature: usize, candidate: &Candidate, _: &()) -> f64 {
        candidate.feature(feature).into()
    }

    fn facts(&self, _: &Candidate, _: &(), _: impl FnMut(u32)) {}

    fn parse_state(&self, _: &str) -> Result<Candidate, String> {
        Err("in Go an evaluator reads moves, which have no text apart from their board".into())
    }

    fn show_state(&self, candidate: &Candidate) -> String {
        show_move(candidate.point)
    }
}

/// A move as GTP writes it.
pub fn show_move(point: Option<Point>) -> String {
    point.map_or("pass".into(), |point| point.to_string())
}
