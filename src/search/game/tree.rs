//! The one recursion behind minimax, alpha-beta, expectimax and exact solving.

use rand::seq::SliceRandom;

use super::judge::Judge;
use super::table::{Entry, Table};
use crate::Result;
use crate::problem::Game;
use crate::problem::game::{Choices, legal_moves};
use crate::random::Streams;
use crate::search::MoveOrder;

/// The depth of an exact search.
pub(super) const TO_THE_END: u32 = u32::MAX;
/// Without dice, a finished game's score counts this many times over, which is beyond any guess.
const DECIDED: f64 = 1e9;
/// The least by which an exact search narrows its bounds at each try.
const LEAST_STRIDE: i32 = 3;
/// A proof is smaller where the opponent has few replies, so a move's promise falls by this times their logarithm.
const COST_OF_REPLIES: f64 = 0.15;
const ANY: Window = [f64::NEG_INFINITY, f64::INFINITY];

/// Alpha and beta: only values between them need be exact.
type Window = [f64; 2];

/// The counts of a game's search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The positions whose moves were searched.
    pub developed: u64,
    /// The positions that were visited, those at the horizon too.
    pub generated: u64,
    /// The evaluator's values, at the horizon or to order moves.
    pub valued: u64,
}

impl std::ops::Sub for Tally {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            developed: self.developed - earlier.developed,
            generated: self.generated - earlier.generated,
            valued: self.valued - earlier.valued,
        }
    }
}

/// What a position is worth to the player to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Worth {
    /// The score if it is proved, and otherwise the value that was backed up. It is NaN if an exact search resigned.
    pub value: f64,
    /// Whether it owes nothing to the evaluator.
    pub is_proved: bool,
    /// The plies over which it was backed up.
    pub plies: u32,
    /// Orders worths. A sure win is above any guess, and a quick one above a slow one.
    pub rank: f64,
}

impl Worth {
    /// The points that it is sure of. With dice there are none, for its value is a mean of points already.
    pub(crate) fn sure_points<G: Game>(&self, game: &G) -> Option<f64> {
        (self.is_proved && game.rolls().is_empty()).then(|| game.points(self.value as i32))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub prunes: bool,
    pub order: MoveOrder,
    /// The most entries in the transposition table, if there is one.
    pub table: Option<usize>,
}

pub(super) struct Tree<'g, G: Game> {
    game: &'g G,
    judge: Judge<'g, G>,
    rules: Rules,
    table: Table,
    pub tally: Tally,
    limit: u64,
    has_guessed: bool,
    spare_choices: Vec<Choices<G>>,
    spare_orders: Vec<Vec<(f64, usize)>>,
}

impl<'g, G: Game> Tree<'g, G> {
    pub fn new(game: &'g G, judge: Judge<'g, G>, rules: Rules) -> Self {
        Self {
            game,
            judge,
            rules,
            table: Table::new(rules.table.unwrap_or(0)),
            tally: Tally::default(),
            limit: u64::MAX,
            has_guessed: false,
            spare_choices: Vec::new(),
            spare_orders: Vec::new(),
        }
    }

    /// Forgets the last search, so that no result depends on what came before.
    pub fn begin(&mut self, limit: u64) {
        self.judge.forget();
        self.table.clear();
        self.go_on(limit);
    }

    /// Allows for more searching, until `limit` positions have been visited in all.
    pub fn go_on(&mut self, limit: u64) {
        (self.limit, self.has_guessed) = (limit, false);
    }

    pub fn is_spent(&self) -> bool {
        self.tally.generated > self.limit
    }

    pub fn end(&mut self) -> Result<()> {
        self.limit = u64::MAX;
        self.judge.check()
    }

    /// The meaning of the `value` that a search to `depth` has just given.
    pub fn worth(&self, value: f64, depth: u32) -> Worth {
        let score = (value / DECIDED).round();
        match self.is_spent() {
            true => Worth { value: f64::NAN, is_proved: false, plies: 0, rank: 0.0 },
            false if score == 0.0 => {
                Worth { value: value + 0.0, is_proved: !self.has_guessed, plies: depth, rank: value }
            }
            false => {
                let plies = (depth - (value - score * DECIDED).abs() as u32).max(1);
                Worth {
                    value: score,
                    is_proved: true,
                    plies,
                    rank: score * DECIDED - score.signum() * f64::from(plies.min(1000)),
                }
            }
        }
    }

    /// The value of a finished game for the last mover, with `depth` plies still to search.
    fn finished(&self, score: i32, depth: u32) -> f64 {
        match depth {
            _ if !self.game.rolls().is_empty() => self.game.points(score),
            TO_THE_END => f64::from(score) * DECIDED,
            _ => f64::from(score) * DECIDED + f64::from(score.signum()) * f64::from(depth),
        }
    }

    /// The true value of `state` for the player to move.
    pub fn whole(&mut self, state: &G::State, depth: u32) -> f64 {
        if depth != TO_THE_END || self.game.result(state).is_some() {
            return self.visit(state, depth, ANY);
        }
        // A narrow window prunes most, and one about a large score is answered by a shallow search. So they close in from both ends.
        let [mut low, mut high] = self.game.bounds(state);
        while low < high && !self.is_spent() {
            let (middle, stride) = (low + (high - low) / 2, LEAST_STRIDE.max((high - low) / 12));
            let probe = if high > -low { middle.max(high - stride) } else { middle.min(low + stride - 1) };
            let value = self.visit(state, depth, [probe, probe + 1].map(|score| f64::from(score) * DECIDED));
            let score = (value / DECIDED) as i32;
            if score <= probe { high = score } else { low = score }
        }
        f64::from(low) * DECIDED
    }

    /// The true value of the best of `choices`, and its place.
    pub fn best_of(&mut self, state: &G::State, choices: &[(G::Move, G::State)], depth: u32) -> (f64, usize) {
        let greatest = |a: (f64, usize), b: (f64, usize)| if b.0 > a.0 { b } else { a };
        if depth == TO_THE_END {
            return choices.iter().map(|(_, child)| -self.whole(child, depth)).zip(0..).fold((ANY[0], 0), greatest);
        }
        // With dice a result is on the evaluator's own scale, which may be anything.
        let wins = choices.iter().zip(0..).filter(|_| !self.game.rolls().is_empty());
        let wins = wins.filter_map(|((_, child), place)| Some((self.finished(self.game.result(child)?, 0), place)));
        if let Some(win) = wins.reduce(greatest).filter(|win| win.0 > 0.0) {
            self.tally.generated += 1;
            return win;
        }
        let known = self.table.find(|| self.game.key(state));
        let (value, best) = self.among(choices, depth, ANY, known.map(|entry| entry.best.into()));
        // No depth is 0, so this serves only to order the next search.
        self.table.keep(|| Entry { key: self.game.key(state), depth: 0, best: best as u16, bounds: ANY });
        (value, best)
    }

    /// The value of `state` for the player to move, or a bound on it if it is outside the window.
    #[inline(always)]
    fn visit(&mut self, state: &G::State, depth: u32, window: Window) -> f64 {
        self.tally.generated += 1;
        if let Some(score) = self.game.result(state) {
            return -self.finished(score, depth);
        }
        if depth == 0 && self.game.is_quiet(state) {
            (self.has_guessed, self.tally.valued) = (true, self.tally.valued + 1);
            return -self.judge.value(state);
        }
        match self.game.rolls() {
            [] => self.decide(state, 0, depth, window),
            rolls => (0..).zip(rolls).map(|(place, roll)| roll.chance * self.decide(state, place, depth, ANY)).sum(),
        }
    }

    fn decide(&mut self, state: &G::State, roll: usize, depth: u32, [alpha, beta]: Window) -> f64 {
        let game = self.game;
        let [mut low, mut high] =
            if depth == TO_THE_END { game.bounds(state).map(|score| f64::from(score) * DECIDED) } else { ANY };
        let is_settled =
            |low: f64, high: f64| (low >= beta || low >= high).then_some(low).or((high <= alpha).then_some(high));
        if let Some(value) = is_settled(low, high).or(self.is_spent().then_some(0.0)) {
            return value;
        }
        let known = self.table.find(|| game.key(state));
        // A value from a deeper search would be better, but then the result would depend on the table.
        if let Some(Entry { bounds, .. }) = known.filter(|entry| entry.depth == depth) {
            (low, high) = (low.max(bounds[0]), high.min(bounds[1]));
            if let Some(value) = is_settled(low, high) {
                self.has_guessed |= depth != TO_THE_END;
                return value;
            }
        }
        let mut choices = self.spare_choices.pop().unwrap_or_default();
        if depth == TO_THE_END {
            game.sound_moves(state, &mut choices)
        } else {
            game.moves(state, roll, &mut choices)
        }
        let window = [alpha.max(low), beta.min(high)];
        let first = known.map(|entry| usize::from(entry.best));
        let (value, best) = match self.known_refutation(&choices, depth, window[1]) {
            Some(refutation) => refutation,
            None => self.among(&choices, depth, window, first),
        };
        choices.clear();
        self.spare_choices.push(choices);

        let (value, has_best) = (value.clamp(low, high), value > window[0]);
        let bounds = [if has_best { value } else { low }, if value < window[1] { value } else { high }];
        let best = if has_best { best } else { first.unwrap_or(u16::MAX.into()) };
        if !self.is_spent() {
            self.table.keep(|| Entry { key: game.key(state), depth, best: best as u16, bounds });
        }
        value
    }

    /// In an exact search: a move that the table already shows to be worth `beta` or more.
    fn known_refutation(&self, choices: &Choices<G>, depth: u32, beta: f64) -> Option<(f64, usize)> {
        let at_least = |child| self.table.find(|| self.game.key(child)).map_or(ANY[0], |entry| -entry.bounds[1]);
        (depth == TO_THE_END)
            .then(|| choices.iter().map(|(_, child)| at_least(child)).zip(0..).find(|found| found.0 >= beta))?
    }

    fn promise(&mut self, child: &G::State, below: u32) -> f64 {
        if let Some(score) = self.game.result(child) {
            return self.finished(score, 0);
        }
        self.tally.valued += 1;
        if below != TO_THE_END {
            return self.judge.value(child);
        }
        let mut replies = self.spare_choices.pop().unwrap_or_default();
        self.game.sound_moves(child, &mut replies);
        let count = replies.drain(..).len() as f32;
        self.spare_choices.push(replies);
        self.judge.value(child) - COST_OF_REPLIES * f64::from(count.ln())
    }

    /// The best value among `choices`, and its place. The one at place `first` is tried first.
    fn among(
        &mut self,
        choices: &[(G::Move, G::State)],
        depth: u32,
        [mut alpha, beta]: Window,
        first: Option<usize>,
    ) -> (f64, usize) {
        self.tally.developed += 1;
        let below = if depth == TO_THE_END { depth } else { depth.saturating_sub(1) };
        let (mut order, mut best) = (self.spare_orders.pop().unwrap_or_default(), (ANY[0], 0));
        let first = first.filter(|&first| first < choices.len() && self.rules.order == MoveOrder::Evaluator);
        order.extend(
            first.into_iter().chain((0..choices.len()).filter(|&place| Some(place) != first)).map(|place| (0.0, place)),
        );
        for turn in 0..order.len() {
            // The others are put in order only if the first does not settle it.
            if turn == usize::from(first.is_some()) && turn + 1 < order.len() {
                self.sort(choices, below, &mut order[turn..]);
            }
            let place = order[turn].1;
            let value = -self.visit(&choices[place].1, below, if self.rules.prunes { [-beta, -alpha] } else { ANY });
            if value > best.0 {
                (best, alpha) = ((value, place), alpha.max(value));
                if alpha >= beta {
                    break;
                }
            }
        }
        order.clear();
        self.spare_orders.push(order);
        best
    }

    fn sort(&mut self, choices: &[(G::Move, G::State)], below: u32, order: &mut [(f64, usize)]) {
        match self.rules.order {
            MoveOrder::Given => return,
            // At the horizon, to value a move is to search it. Under dice nothing is pruned.
            MoveOrder::Evaluator if below == 0 || !self.game.rolls().is_empty() => return,
            MoveOrder::Evaluator => {
                order.iter_mut().for_each(|(promise, place)| *promise = self.promise(&choices[*place].1, below))
            }
            MoveOrder::Random => {
                return order.shuffle(&mut Streams::new(self.game.key(&choices[0].1), "").stream("", 0));
            }
            MoveOrder::Best => {
                // An oracle's search is not counted, and leaves no trace.
                let (tally, table) = (self.tally, std::mem::replace(&mut self.table, Table::new(0)));
                self.rules.order = MoveOrder::Evaluator;
                order.iter_mut().for_each(|(promise, place)| *promise = -self.whole(&choices[*place].1, below));
                (self.tally, self.table, self.rules.order) = (tally, table, MoveOrder::Best);
            }
        }
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
    }

    /// `first`, and the best replies for up to `plies` more.
    pub fn line_from(&mut self, first: (G::Move, G::State), plies: u32) -> Choices<G> {
        let mut line = vec![first];
        for depth in (1..=plies).rev().filter(|_| self.game.rolls().is_empty()) {
            let state = &line[line.len() - 1].1;
            let mut choices = legal_moves(self.game, state, 0);
            if choices.is_empty() {
                break;
            }
            let (_, best) = self.best_of(state, &choices, depth);
            line.push(choices.swap_remove(best));
        }
        line
    }

    /// Best play to the end of the game, from a position of known `worth`. The table holds most of the proof.
    pub fn exact_line(&mut self, start: &G::State, worth: Worth) -> Choices<G> {
        let (mut line, mut state, mut value) = (Vec::new(), start.clone(), worth.value * DECIDED);
        while self.game.result(&state).is_none() {
            let mut choices = Vec::new();
            self.game.sound_moves(&state, &mut choices);
            let known = self.table.find(|| self.game.key(&state)).map(|entry| entry.best.into());
            let (_, best) = self.among(&choices, TO_THE_END, [value - DECIDED, value], known);
            (state, value) = (choices[best].1.clone(), -value);
            line.push(choices.swap_remove(best));
        }
        line
    }
}
