//! Reading in Go: a proof search whose moves an evaluator orders and chooses.

use std::hash::BuildHasher;

use foldhash::HashMap;

use crate::evaluator::{Evaluator, Valuer};
use crate::problem::go::{Aim, Board, Candidate, Colour, Go, Hunt, Point, Scene, show_move};
use crate::{Error, Result};

/// The positions after which reading gives up by default.
pub const USUAL_LIMIT: u64 = 150_000;
/// Each side begins with this many moves.
const NARROWEST: usize = 2;
/// Past this many of the best, a move that is valued below 0 is left out.
const ALWAYS_KEPT: usize = 3;
/// If reading runs out, its last answer stands if the loser had this many moves to choose from.
const TRUSTED_WIDTH: usize = 4;
/// A string with this many liberties is out of a ladder.
const LADDER_ESCAPE: u32 = 3;
/// The plies of a capture in which any candidate is tried.
const FREE_CHASE: usize = 6;
/// The plies that a hunt may take, beside those that fill the prey's liberties.
const SPARE_PLIES: usize = 18;
/// A ladder may cross the board more than once.
const LONGEST_LADDER: usize = 240;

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

/// Who wins a hunt from one position, and on what terms.
#[derive(Clone, Copy)]
struct Proof {
    winner: Colour,
    /// The fewest moves that the loser was allowed, anywhere that it had more.
    width: usize,
    /// Whether the loser was somewhere kept from taking back a ko.
    has_ko: bool,
    /// The winning move, or the one that held out longest.
    best: Option<Option<Point>>,
}

/// The positions have run out.
struct Spent;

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

/// One hunt, under one rule of ko.
struct Attempt<'a, 'r> {
    reader: &'a mut Reader<'r>,
    hunt: Hunt,
    /// The prey has escaped with this many liberties.
    escape: u32,
    /// The hunt has failed if it lasts longer than this.
    longest: usize,
    /// The side that may always take back a ko, as if it had every threat.
    ko_master: Option<Colour>,
    /// By colour: the most moves that are tried from a position.
    widths: [usize; 2],
    known: HashMap<u64, Proof>,
    path: Vec<u64>,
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
            Aim::Ladder(prey) | Aim::Capture(prey) => self.settle(board, hunt(prey, None), self.limit),
            Aim::Race([own, other]) => self.race(board, hunt(other, Some(own)), hunt(own, Some(other))),
        };
        let end = line.iter().fold(*board, |board, &point| board.after(point).unwrap_or(board));
        self.fault
            .take()
            .map_or(Ok(Reading { fate, line, end, developed: self.developed, generated: self.generated }), Err)
    }

    /// Where no move makes any difference, the line begins with a pass.
    fn race(&mut self, board: &Board, attack: Hunt, defence: Hunt) -> (Fate, Vec<Option<Point>>) {
        let (attacking, line) = self.settle(board, attack, self.limit / 2);
        if matches!(attacking, Fate::Win | Fate::Ko) {
            return (attacking, line);
        }
        let (theirs, rest) = self.settle(&board.with_turn(board.turn().other()), defence, self.limit * 3 / 4);
        let passing = std::iter::once(None).chain(rest).collect();
        let (defending, line) = if theirs == Fate::Loss {
            (Fate::Win, Vec::clone(&passing))
        } else {
            self.settle(board, defence, self.limit)
        };
        match (attacking, defending) {
            (_, Fate::Loss) => (Fate::Loss, if theirs == Fate::Win { passing } else { line }),
            (Fate::Unknown, _) => (Fate::Unknown, Vec::new()),
            (_, Fate::Win) => (Fate::Seki, line),
            _ => (defending, line),
        }
    }

    /// Whether the mover wins a hunt, as hunter or as prey, and the line. It stops at `limit` positions in all.
    fn settle(&mut self, board: &Board, hunt: Hunt, limit: u64) -> (Fate, Vec<Option<Point>>) {
        let whole_limit = std::mem::replace(&mut self.limit, limit);
        let found = Attempt::new(self, board, hunt, None).run(board).map(|(proof, line)| {
            let upset =
                proof.has_ko.then(|| Attempt::new(self, board, hunt, Some(proof.winner.other())).run(board)).flatten();
            match upset.filter(|(other, _)| other.winner != proof.winner) {
                Some((_, upset)) => (Fate::Ko, if proof.winner == board.turn() { line } else { upset }),
                None => (if proof.winner == board.turn() { Fate::Win } else { Fate::Loss }, line),
            }
        });
        self.limit = whole_limit;
        found.unwrap_or((Fate::Unknown, Vec::new()))
    }

    /// The moves that are worth trying, the best first.
    fn chosen(&mut self, candidates: Vec<Candidate>) -> Vec<Option<Point>> {
        let mut valued: Vec<_> =
            candidates.iter().map(|candidate| (self.valuer.value(self.go, candidate, &()), candidate.point)).collect();
        if let Some(&(value, point)) = valued.iter().find(|(value, _)| !value.is_finite()) {
            self.fault
                .get_or_insert_with(|| Error::NotFinite { state: format!("of the move {}", show_move(point)), value });
        }
        valued.sort_by(|a, b| (b.0 + 0.0).total_cmp(&(a.0 + 0.0)));
        valued
            .iter()
            .enumerate()
            .take_while(|&(rank, &(value, _))| rank < ALWAYS_KEPT || value >= 0.0)
            .map(|(_, valued)| valued.1)
            .collect()
    }
}

impl<'a, 'r> Attempt<'a, 'r> {
    fn new(reader: &'a mut Reader<'r>, board: &Board, hunt: Hunt, ko_master: Option<Colour>) -> Self {
        let liberties = || board.liberties(hunt.prey);
        let (escape, width, longest) = match hunt.at_stake {
            _ if hunt.is_ladder => (LADDER_ESCAPE, usize::MAX, LONGEST_LADDER),
            None => ((liberties() + 1).clamp(4, 5), NARROWEST, LONGEST_LADDER),
            Some(_) => {
                let filling = 2 * Scene::new(board, hunt).moves_to_fill() as usize;
                ((liberties() + 4).max(7), NARROWEST, filling + SPARE_PLIES)
            }
        };
        Self {
            reader,
            hunt,
            escape,
            longest,
            ko_master,
            widths: [width; 2],
            known: HashMap::default(),
            path: Vec::new(),
        }
    }

    /// Reads narrowly, and then gives whoever lost more moves, until the loser has had them all.
    fn run(mut self, board: &Board) -> Option<(Proof, Vec<Option<Point>>)> {
        let mut last = None;
        while let Ok(proof) = self.prove(board) {
            last = (proof.width >= TRUSTED_WIDTH).then(|| (proof, self.line(*board, proof)));
            if proof.width == usize::MAX {
                break;
            }
            self.widths[proof.winner.other() as usize] *= 2;
        }
        last
    }

    fn key(board: &Board) -> u64 {
        foldhash::quality::FixedState::default().hash_one(board)
    }

    fn line(&self, mut board: Board, first: Proof) -> Vec<Option<Point>> {
        let (mut line, mut proof) = (Vec::new(), Some(first));
        while let Some(Proof { best: Some(point), .. }) =
            proof.filter(|proof| proof.winner == first.winner && line.len() < LONGEST_LADDER)
        {
            let Some(next) = board.after(point) else { break };
            line.push(point);
            (board, proof) = (next, self.known.get(&Self::key(&next)).copied());
        }
        // A string that is safe already needs no move.
        line.extend((line.is_empty() && first.winner == board.turn()).then_some(None));
        line
    }

    fn may_play(&self, board: &Board, point: Option<Point>) -> bool {
        point.is_none() || point != board.ko() || self.ko_master == Some(board.turn())
    }

    fn prove(&mut self, board: &Board) -> Result<Proof, Spent> {
        let key = Self::key(board);
        let known = self.known.get(&key).copied();
        if let Some(proof) = known.filter(|proof| proof.width >= self.widths[proof.winner.other() as usize]) {
            return Ok(proof);
        }
        self.path.push(key);
        let proof =
            self.work_out(board, known.filter(|known| known.winner == board.turn()).and_then(|known| known.best));
        self.path.pop();
        proof.inspect(|&proof| _ = self.known.insert(key, proof))
    }

    fn work_out(&mut self, board: &Board, earlier_best: Option<Option<Point>>) -> Result<Proof, Spent> {
        let (Hunt { hunter, prey, at_stake, is_ladder }, mover) = (self.hunt, board.turn());
        let plainly = |winner, best| Ok(Proof { winner, width: usize::MAX, has_ko: false, best });
        if board.stone(prey) != Some(hunter.other()) || at_stake.is_some_and(|stone| board.stone(stone) != Some(hunter))
        {
            return plainly(mover.other(), None);
        }
        // With no race to bound it, a chase must soon come down to a ladder.
        let (ply, is_race) = (self.path.len(), at_stake.is_some());
        let is_ladder = is_ladder || !is_race && ply > FREE_CHASE;
        let mut scene = Scene::new(board, Hunt { is_ladder, ..self.hunt });
        if let Some(point) = scene.capturing_move().filter(|&point| self.may_play(board, Some(point))) {
            return plainly(mover, Some(Some(point)));
        }
        let escape = if is_ladder { LADDER_ESCAPE } else { self.escape };
        if scene.preys_liberties() >= escape || ply > self.longest || !is_ladder && scene.is_prey_alive() {
            return plainly(hunter.other(), None);
        }

        self.reader.developed += 1;
        let mut moves = self.reader.chosen(scene.candidates());
        let has_ko = moves.iter().any(|&point| !self.may_play(board, point));
        moves.retain(|&point| self.may_play(board, point));
        let width = self.widths[mover as usize];
        let mut lost = Proof {
            winner: mover.other(),
            width: if moves.len() > width { width } else { usize::MAX },
            has_ko,
            best: None,
        };
        moves.truncate(width);
        if let Some(place) = moves.iter().position(|&point| Some(point) == earlier_best) {
            moves[..=place].rotate_right(1);
        }
        let mut longest = 0;
        for point in moves {
            if self.reader.generated >= self.reader.limit || self.reader.fault.is_some() {
                return Err(Spent);
            }
            let before = self.reader.generated;
            self.reader.generated += 1;
            let is_new = |next: &Board| point.is_none() || point == board.ko() || !self.path.contains(&Self::key(next));
            let Some(next) = board.after(point).filter(is_new) else { continue };
            let proof = Proof { best: Some(point), ..self.prove(&next)? };
            if proof.winner == mover {
                return Ok(proof);
            }
            (lost.width, lost.has_ko) = (lost.width.min(proof.width), lost.has_ko | proof.has_ko);
            if self.reader.generated - before > longest {
                (longest, lost.best) = (self.reader.generated - before, proof.best);
            }
        }
        Ok(lost)
    }
}
