//! Plays games against itself, and labels their positions for a fitter.

use std::time::Instant;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::recorded;
use crate::Result;
use crate::evaluator::Evaluator;
use crate::learn::{Detail, Harvest, Lessons};
use crate::problem::Game;
use crate::problem::game::{random_position, random_step, roll_dice};
use crate::random::Stream;
use crate::search::game::{GameSearch, LONGEST_GAME, Player, Tally};
use crate::search::{Ending, SearchSettings};

/// A lesson from a teacher has its best few moves, the pupil's own choice, and some others.
const BEST_MOVES: usize = 4;
const OTHER_MOVES: usize = 2;

/// One thread's working memory.
pub(super) struct SelfPlayer<'g, G: Game> {
    game: &'g G,
    evaluator: &'g Evaluator,
    lessons: &'g Lessons,
    search: GameSearch<'g, G>,
    teacher: Option<GameSearch<'g, G>>,
}

/// A position on the way through a game.
struct Visit<S> {
    state: S,
    /// What a search made of it, for the player who had just moved.
    backed_up: f64,
    /// Whether the best move was then played.
    is_followed: bool,
}

impl<'g, G: Game> SelfPlayer<'g, G> {
    pub fn new(game: &'g G, evaluator: &'g Evaluator, lessons: &'g Lessons, usual: &SearchSettings) -> Result<Self> {
        let settings = SearchSettings { depth: lessons.depth.or(usual.depth), ..SearchSettings::default() };
        let teacher = lessons.teacher.as_ref().map(|teacher| GameSearch::new(game, teacher, &settings)).transpose()?;
        Ok(Self { game, evaluator, lessons, search: GameSearch::new(game, evaluator, &settings)?, teacher })
    }

    fn positions(&self) -> u64 {
        self.search.positions() + self.teacher.as_ref().map_or(0, GameSearch::positions)
    }

    /// The samples of one game.
    pub fn harvest(&mut self, stream: &mut Stream) -> Result<Harvest> {
        let (began, before, mut harvest) = (Instant::now(), self.positions(), Harvest::default());
        let played = self.play(stream, &mut harvest).map(|points| (Ending::Solved, Detail::of_games(&[points])));
        let tally = Tally { generated: self.positions() - before, ..Tally::default() };
        harvest.records.push(recorded(played, Detail::of_games(&[0.0]), tally, began)?);
        Ok(harvest)
    }

    /// Gives the points of the player who moved first.
    fn play(&mut self, stream: &mut Stream, harvest: &mut Harvest) -> Result<f64> {
        let (game, &Lessons { lambda, discount, explore, limit, .. }) = (self.game, self.lessons);
        // Without dice, good play keeps to few kinds of position, and a search meets all kinds.
        let plies = if game.rolls().is_empty() && stream.random_bool(0.5) { G::RANDOM_PLIES } else { G::OPENING_PLIES };
        let (mut state, mut visits) = (random_position(game, 0..=*plies.end(), stream), Vec::new());
        while game.result(&state).is_none() && visits.len() < LONGEST_GAME as usize {
            let roll = roll_dice(game, false, stream);
            let (_, best, worth) = self.search.choose(&state, roll, stream)?;
            let best = self.teach(&state, roll, best, stream, harvest)?;
            // A sure result counts for as much as any label can.
            let value = match worth.sure_points(game) {
                Some(points) => points * limit / f64::from(G::MOST_POINTS),
                None => worth.value.clamp(-limit, limit),
            };
            let next = stream
                .random_bool(explore)
                .then(|| random_step(game, &state, roll, stream))
                .flatten()
                .unwrap_or_else(|| best.clone());
            let (backed_up, is_followed) = (-value * discount.powi(worth.plies as i32), next == best);
            visits.push(Visit { state: std::mem::replace(&mut state, next), backed_up, is_followed });
        }
        let points = game.result(&state).map_or(0.0, |score| game.points(score));
        let mut label = points;
        for Visit { state, backed_up, is_followed } in visits.iter().rev().filter(|_| self.teacher.is_none()) {
            label = backed_up + if *is_followed { lambda * (-discount * label - backed_up) } else { 0.0 };
            // A formula cannot see through an exchange, and a search never asks it to.
            if self.evaluator.formula().is_none() || game.is_quiet(state) {
                self.evaluator.read(game, state, &(), &mut harvest.inputs);
                harvest.labels.push(label);
            }
        }
        harvest.end_group();
        Ok(if visits.len() % 2 == 1 { points } else { -points })
    }

    /// Adds a group of the teacher's values of some moves, and gives its own choice. With no teacher, gives the pupil's.
    fn teach(
        &mut self,
        state: &G::State,
        roll: usize,
        pupils: G::State,
        stream: &mut Stream,
        harvest: &mut Harvest,
    ) -> Result<G::State> {
        let Some(teacher) = &mut self.teacher else { return Ok(pupils) };
        let mut ranked = teacher.rank(state, roll)?;
        let best = ranked[0].1.clone();
        ranked.retain(|(.., worth)| !worth.is_proved);
        let (leaders, rest) = ranked.split_at(ranked.len().min(BEST_MOVES));
        let chosen = rest.iter().filter(|other| other.1 == pupils).chain(rest.choose_multiple(stream, OTHER_MOVES));
        for (_, child, worth) in leaders.iter().chain(chosen).filter(|_| leaders.len() > 1) {
            self.evaluator.read(self.game, child, &(), &mut harvest.inputs);
            harvest.labels.push(worth.value);
        }
        harvest.end_group();
        Ok(best)
    }
}
