//! Reading in Go: a proof search whose moves an evaluator orders.

mod proof;

use crate::evaluator::{Evaluator, Valuer};
use crate::problem::go::{Aim, Board, Candidate, Colour, Go, Hunt, Point, show_move};
use crate::{Error, Result};
use proof::Proof;

/// The positions after which reading gives up by default.
pub const USUAL_LIMIT: u64 = 120_000;

type Line = Vec<Option<Point>>;

/// Refuses any setting of a search but `resign`.
#[cfg(feature = "lab")]
pub(crate) fn check(settings: &super::SearchSettings) -> Result<()> {
    use super::Algorithm::{Proof, Usual};
    crate::error::require(matches!(settings.name, Usual | Proof), "name", "the search in Go is proof")?;
    settings.allow_only(&["name", "resign"], "reading in Go has only the setting `resign`")
}

/// The answer for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The mover captures, or saves its string.
    Win,
    /// The other does.
    Loss,
    /// Neither string of a race can be captured.
    Seki,
    /// It depends on who wins a ko.
    Ko,
    /// The reading ran out of positions.
    Unknown,
}

impl Fate {
    /// The word that tables use.
    pub fn name(self) -> &'static str {
        ["win", "loss", "seki", "ko", "unknown"][self as usize]
    }
}

/// What was read.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The answer.
    pub fate: Fate,
    /// The main line, with `None` for a pass.
    pub line: Vec<Option<Point>>,
    /// The position at its end.
    pub end: Board,
    /// The positions whose moves were listed.
    pub developed: u64,
    /// The positions that were played, in every try.
    pub generated: u64,
}

/// Reads positions with one evaluator.
///
/// ```
/// use heurlab::evaluator::{Evaluator, Formula};
/// use heurlab::problem::go::{Aim, Board, Go};
/// use heurlab::problem::Observable;
/// use heurlab::search::reading::{Fate, Reader};
///
/// let (go, board) = (Go::default(), Board::parse("...../.X.../.OX../..X../.....").unwrap());
/// let evaluator = Evaluator::from(Formula::parse("foe_gain", go.profile())?);
/// let reading = Reader::new(&go, &evaluator, 1000).read(&board, Aim::Ladder(board.vertex("B3").unwrap()))?;
/// assert_eq!(reading.fate, Fate::Win);
/// # Ok::<(), heurlab::Error>(())
/// ```
pub struct Reader<'r> {
    go: &'r Go,
    valuer: Box<dyn Valuer<Go> + 'r>,
    limit: u64,
    developed: u64,
    generated: u64,
    fault: Option<Error>,
}

impl<'r> Reader<'r> {
    /// A reader that gives up after `limit` positions. Use [`guide`](Self::guide) to pick its evaluator from a pool.
    pub fn new(go: &'r Go, evaluator: &'r Evaluator, limit: u64) -> Self {
        Self { go, valuer: evaluator.valuer(), limit, developed: 0, generated: 0, fault: None }
    }

    /// The formula with this `name` in the evaluator's pool, such as an [aim's](Aim::name), or else the whole evaluator.
    pub fn guide(evaluator: &Evaluator, name: &str) -> Result<Evaluator> {
        let part = evaluator.formula().map(|formula| formula.part(name)).transpose()?.flatten();
        Ok(part.map_or_else(|| evaluator.clone(), Evaluator::from))
    }

    /// Answers a question about `board`.
    pub fn read(&mut self, board: &Board, aim: Aim) -> Result<Reading> {
        aim.check(board).map_err(|why| Error::setting(aim.name(), why))?;
        (self.developed, self.generated) = (0, 0);
        let mover = board.turn();
        let hunt = |prey, at_stake| {
            let hunter = board.stone(prey).map_or(mover, Colour::other);
            Hunt { hunter, prey, at_stake, is_ladder: matches!(aim, Aim::Ladder(_)) }
        };
        let (fate, line) = match aim {
            Aim::Ladder(prey) | Aim::Capture(prey) => {
                let (fate, proof) = self.settle(board, hunt(prey, None), self.limit);
                (fate, self.line(proof))
            }
            Aim::Race([own, other]) => self.race(board, hunt(other, Some(own)), hunt(own, Some(other))),
        };
        let end = line.iter().fold(*board, |board, &point| board.after(point).unwrap_or(board));
        self.fault
            .take()
            .map_or(Ok(Reading { fate, line, end, developed: self.developed, generated: self.generated }), Err)
    }

    /// Where no move makes any difference, the line begins with a pass.
    fn race(&mut self, board: &Board, attack: Hunt, defence: Hunt) -> (Fate, Line) {
        let (attacking, proof) = self.settle(board, attack, self.limit / 2);
        if matches!(attacking, Fate::Win | Fate::Ko) {
            return (attacking, self.line(proof));
        }
        self.generated += 1;
        let (theirs, after_pass) = self.settle(&board.with_turn(board.turn().other()), defence, self.limit * 3 / 4);
        let (defending, proof) =
            if theirs == Fate::Loss { (Fate::Win, None) } else { self.settle(board, defence, self.limit) };
        let fate = match (attacking, defending) {
            (_, Fate::Loss) => Fate::Loss,
            (Fate::Unknown, _) | (_, Fate::Unknown) => return (Fate::Unknown, Line::new()),
            (_, Fate::Win) => Fate::Seki,
            _ => defending,
        };
        match (theirs, fate) {
            (Fate::Loss, _) | (Fate::Win, Fate::Loss) => (fate, [vec![None], self.line(after_pass)].concat()),
            _ => (fate, self.line(proof)),
        }
    }

    /// Whether the mover wins a hunt, as hunter or as prey, and why. It stops at `limit` positions in all.
    fn settle(&mut self, board: &Board, hunt: Hunt, limit: u64) -> (Fate, Option<Proof>) {
        let Some(proof) = Proof::find(self, board, hunt, None, limit) else { return (Fate::Unknown, None) };
        let (winner, is_won) = (proof.winner(), proof.winner() == board.turn());
        let upset = match proof.has_ko().then(|| Proof::find(self, board, hunt, Some(winner.other()), limit)) {
            Some(None) => return (Fate::Unknown, None),
            upset => upset.flatten(),
        };
        match upset.filter(|upset| upset.winner() != winner) {
            Some(upset) => (Fate::Ko, Some(if is_won { proof } else { upset })),
            None => (if is_won { Fate::Win } else { Fate::Loss }, Some(proof)),
        }
    }

    fn line(&mut self, proof: Option<Proof>) -> Line {
        proof.map(|proof| proof.main_line(self)).unwrap_or_default()
    }

    /// The moves, the best first. None is left out: that saves positions only by giving wrong answers.
    fn ranked(&mut self, candidates: Vec<Candidate>) -> Line {
        let mut valued: Vec<_> =
            candidates.iter().map(|candidate| (self.valuer.value(self.go, candidate, &()), candidate.point)).collect();
        if let Some(&(value, point)) = valued.iter().find(|(value, _)| !value.is_finite()) {
            self.fault
                .get_or_insert_with(|| Error::NotFinite { state: format!("of the move {}", show_move(point)), value });
        }
        valued.sort_by(|a, b| (b.0 + 0.0).total_cmp(&(a.0 + 0.0)));
        valued.into_iter().map(|(_, point)| point).collect()
    }
}
