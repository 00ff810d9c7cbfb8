//! Depth-first proof-number search of one hunt. A move is played only when the search turns to it.

use std::hash::BuildHasher;

use foldhash::HashMap;

use super::{Line, Reader};
use crate::problem::go::{Board, Colour, Hunt, Point, Scene, Terrain};

/// A string with this many liberties is out of a ladder.
const LADDER_ESCAPE: u32 = 3;
/// A hunt that lasts longer has failed. A ladder may cross the board more than once.
const LONGEST: usize = 240;
/// What each place further down the evaluator's order adds to the work that a move seems to need.
const DOUBT: u32 = 4;
/// The work that it takes to prove what is false.
const NEVER: u32 = u32::MAX;

struct Node {
    board: Board,
    /// Guesses at the work that is left to prove that the mover wins, and that it loses. 0 is a proof.
    to_win: u32,
    to_lose: u32,
    /// The best first. There are none if the position was decided at sight.
    moves: Vec<Move>,
    /// The one of them that wins, or else the last that was refuted.
    best: usize,
    /// Whether the loser was somewhere kept from taking back a ko.
    has_ko: bool,
    is_on_path: bool,
}

#[derive(Clone, Copy)]
struct Move {
    point: Option<Point>,
    leads_to: Option<u32>,
}

/// One hunt, under one rule of ko.
pub(super) struct Proof {
    hunt: Hunt,
    terrain: Terrain,
    /// The prey has got away with this many liberties.
    escape: u32,
    /// The side that may always take back a ko, as if it had every threat.
    ko_master: Option<Colour>,
    /// The reader's count of positions at which to give up.
    limit: u64,
    /// The start is the first.
    nodes: Vec<Node>,
    places: HashMap<u64, u32>,
}

impl Node {
    fn is_decided(&self) -> bool {
        self.to_win == 0 || self.to_lose == 0
    }

    fn winner(&self) -> Colour {
        if self.to_win == 0 { self.board.turn() } else { self.board.turn().other() }
    }
}

impl Proof {
    /// There is none if the positions run out.
    pub fn find(reader: &mut Reader, board: &Board, hunt: Hunt, ko_master: Option<Colour>, limit: u64) -> Option<Self> {
        let terrain = Terrain::new(board, hunt);
        let liberties = Scene::new(board, hunt, &terrain).preys_open_liberties();
        let escape = match hunt.at_stake {
            _ if hunt.is_ladder => LADDER_ESCAPE,
            None => (liberties + 1).clamp(4, 5),
            Some(_) => (liberties + 3).clamp(6, 90),
        };
        let mut proof = Self { hunt, terrain, escape, ko_master, limit, nodes: Vec::new(), places: HashMap::default() };
        proof.place_of(reader, *board, 0);
        proof.search(reader, 0, [NEVER; 2], 0).map(|()| proof)
    }

    pub fn winner(&self) -> Colour {
        self.nodes[0].winner()
    }

    pub fn has_ko(&self) -> bool {
        self.nodes[0].has_ko
    }

    /// A capture is played out to the end, even past the point where counting has decided it.
    pub fn main_line(mut self, reader: &mut Reader) -> Line {
        let (winner, mut line, mut place) = (self.winner(), Line::new(), 0);
        self.limit = reader.limit;
        while line.len() < LONGEST && self.nodes[place].winner() == winner && !self.nodes[place].is_on_path {
            let Node { board, ref moves, .. } = self.nodes[place];
            if moves.is_empty()
                && self.is_undecided_on(&board)
                && (winner == self.hunt.hunter || place == 0 && winner == board.turn())
            {
                self.nodes[place] = self.opened(reader, &board, &mut Scene::new(&board, self.hunt, &self.terrain));
                if board.turn() != winner {
                    self.nodes[place].moves.truncate(1);
                }
                if self.search(reader, place, [NEVER; 2], line.len()).is_none() {
                    break;
                }
            }
            let node = &mut self.nodes[place];
            let Some(&Move { point, leads_to }) = node.moves.get(node.best) else { break };
            node.is_on_path = true;
            line.push(point);
            let Some(next) = leads_to else { break };
            place = next as usize;
        }
        // A string that is safe already needs no move.
        line.extend((line.is_empty() && winner == self.nodes[0].board.turn()).then_some(None));
        line
    }

    /// Whether the strings that are at stake are still there.
    fn is_undecided_on(&self, board: &Board) -> bool {
        let Hunt { hunter, prey, at_stake, .. } = self.hunt;
        board.stone(prey) == Some(hunter.other()) && at_stake.is_none_or(|stone| board.stone(stone) == Some(hunter))
    }

    fn may_play(&self, board: &Board, point: Option<Point>) -> bool {
        point.is_none() || point != board.ko() || self.ko_master == Some(board.turn())
    }

    fn decided(board: &Board, winner: Colour) -> Node {
        let (to_win, to_lose) = if winner == board.turn() { (0, NEVER) } else { (NEVER, 0) };
        Node { board: *board, to_win, to_lose, moves: Vec::new(), best: 0, has_ko: false, is_on_path: false }
    }

    /// The node of `board`, which is made if it is new.
    fn place_of(&mut self, reader: &mut Reader, board: Board, ply: usize) -> u32 {
        let (key, new) = (foldhash::quality::FixedState::default().hash_one(board), self.nodes.len() as u32);
        let place = *self.places.entry(key).or_insert(new);
        if place == new {
            self.nodes.push(self.look_at(reader, &board, ply));
        }
        place
    }

    fn look_at(&self, reader: &mut Reader, board: &Board, ply: usize) -> Node {
        if !self.is_undecided_on(board) {
            return Self::decided(board, board.turn().other());
        }
        let mut scene = Scene::new(board, self.hunt, &self.terrain);
        if let Some(point) = scene.capturing_move().filter(|&point| self.may_play(board, Some(point))) {
            return Node {
                moves: vec![Move { point: Some(point), leads_to: None }],
                ..Self::decided(board, board.turn())
            };
        }
        match if ply > LONGEST { Some(self.hunt.hunter.other()) } else { scene.winner(self.escape) } {
            Some(winner) => Self::decided(board, winner),
            None => self.opened(reader, board, &mut scene),
        }
    }

    /// A node with its moves listed.
    fn opened(&self, reader: &mut Reader, board: &Board, scene: &mut Scene) -> Node {
        reader.developed += 1;
        let ranked = reader.ranked(scene.candidates());
        let allowed = ranked.iter().filter(|&&point| self.may_play(board, point));
        let moves: Vec<_> = allowed.map(|&point| Move { point, leads_to: None }).collect();
        let (to_win, to_lose) = (if moves.is_empty() { NEVER } else { 1 }, moves.len() as u32);
        Node { to_win, to_lose, has_ko: moves.len() < ranked.len(), moves, ..Self::decided(board, board.turn()) }
    }

    /// The work that is left to prove that a move wins for `mover`, and that it loses.
    fn work_after(&self, played: Move, mover: Colour) -> [u32; 2] {
        match played.leads_to.map(|place| &self.nodes[place as usize]) {
            None => [1, 1],
            // Going round in a circle catches nothing.
            Some(next) if next.is_on_path && mover == self.hunt.hunter => [NEVER, 0],
            Some(next) if next.is_on_path => [0, NEVER],
            Some(next) => [next.to_lose, next.to_win],
        }
    }

    /// Works on a node until it is decided, or one of its two guesses reaches its bound. `None` if the positions run out.
    fn search(&mut self, reader: &mut Reader, place: usize, bounds: [u32; 2], ply: usize) -> Option<()> {
        if self.nodes[place].is_decided() {
            return Some(());
        }
        self.nodes[place].is_on_path = true;
        let mover = self.nodes[place].board.turn();
        loop {
            // A move that the evaluator ranks low has to look that much easier before it is worked on.
            let doubt = |rank: usize| rank as u32 * DOUBT;
            let (mut best, mut easiest, mut runner_up, mut hardest, mut open) = (0, NEVER, NEVER, 0, 0);
            for (rank, &played) in self.nodes[place].moves.iter().enumerate() {
                let [to_win, to_lose] = self.work_after(played, mover);
                let to_win =
                    if to_win == 0 || to_win == NEVER { to_win } else { (to_win + doubt(rank)).min(NEVER / 4) };
                runner_up = runner_up.min(to_win.max(easiest));
                (best, easiest) = if to_win < easiest { (rank, to_win) } else { (best, easiest) };
                (hardest, open) = (hardest.max(to_lose), open + u32::from(to_lose > 0));
            }
            // Moves transpose, so a sum would count the same work many times.
            let to_lose = if easiest == 0 { NEVER } else { (hardest + open).saturating_sub(1) };
            let node = &mut self.nodes[place];
            (node.to_win, node.to_lose) = (easiest, to_lose);
            node.best = if to_lose == 0 { node.best } else { best };
            if easiest >= bounds[0] || to_lose >= bounds[1] {
                break;
            }
            let played = node.moves[best];
            if let Some(next) = played.leads_to {
                let to_win = runner_up.saturating_add(1 + runner_up / 2).min(bounds[0]) - doubt(best);
                let to_lose = bounds[1] - to_lose + self.work_after(played, mover)[1];
                self.search(reader, next as usize, [to_lose, to_win], ply + 1)?;
            } else if reader.generated >= self.limit || reader.fault.is_some() {
                return None;
            } else if let Some(board) = node.board.after(played.point) {
                reader.generated += 1;
                self.nodes[place].moves[best].leads_to = Some(self.place_of(reader, board, ply + 1));
            } else {
                node.moves.remove(best);
            }
        }
        let node = &self.nodes[place];
        let has_ko = |played: &Move| played.leads_to.is_some_and(|next| self.nodes[next as usize].has_ko);
        let has_ko = match (node.to_win, node.to_lose) {
            (0, _) => has_ko(&node.moves[node.best]),
            (_, 0) => node.has_ko || node.moves.iter().any(has_ko),
            _ => node.has_ko,
        };
        (self.nodes[place].has_ko, self.nodes[place].is_on_path) = (has_ko, false);
        Some(())
    }
}
