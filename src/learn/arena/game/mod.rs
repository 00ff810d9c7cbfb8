//! The arena of a [`Game`]: trials are pairs of games, and samples come from self-play.

mod self_play;

use std::ops::Range;
use std::time::Instant;

use super::{Arena, Workout};
use crate::evaluator::{Evaluator, Purpose};
use crate::learn::{Chapter, Detail, Harvest, Labelling, Merit, Notebook, Record, Trial};
use crate::problem::Game;
use crate::problem::game::count_lines;
use crate::random::Streams;
use crate::search::game::{GameSearch, Player, RandomPlayer, Tally, play_pair};
use crate::search::{Effort, Ending, SearchSettings, each_on};
use crate::{Error, Result};
use self_play::SelfPlayer;

/// The pairs of games by which the best seed is chosen.
const VALIDATION: u64 = 300;
/// A guess at the positions in a pair of games, until some have been played.
const USUAL_TRIAL: u64 = 20_000;

/// Who an evaluator plays against.
#[derive(Clone)]
pub enum Rival {
    /// Plays any legal move.
    Random,
    /// Searches as its opponent does, but with no noise.
    Searching(Evaluator),
}

impl Rival {
    /// The rival at play.
    pub fn player<'g, G: Game>(&'g self, game: &'g G, search: &SearchSettings) -> Result<Box<dyn Player<G> + 'g>> {
        Ok(match self {
            Self::Random => Box::new(RandomPlayer),
            Self::Searching(evaluator) => {
                Box::new(GameSearch::new(game, evaluator, &SearchSettings { noise: 0.0, ..search.clone() })?)
            }
        })
    }
}

/// A test of a game's evaluator.
pub struct GameTest<G: Game> {
    /// What is tried.
    pub task: GameTask<G>,
    /// The search.
    pub search: SearchSettings,
}

/// What a test of a game's evaluator tries.
pub enum GameTask<G: Game> {
    /// Pairs of games.
    Match {
        /// The opponent.
        rival: Rival,
        /// How many pairs.
        pairs: usize,
        /// Chooses their openings and dice.
        seed: u64,
    },
    /// A search of each position.
    Positions {
        /// The positions.
        states: Vec<G::State>,
        /// Whether to count what minimax would visit, for the depth gained.
        counts_minimax: bool,
    },
}

/// A game, the match that gives the figure of merit, and the tests.
pub struct GameArena<'g, G: Game> {
    game: &'g G,
    purpose: Purpose<'g>,
    search: SearchSettings,
    rival: Rival,
    tests: Vec<GameTest<G>>,
}

impl<'g, G: Game> GameArena<'g, G> {
    /// An arena in which tuners play `rival` with `search`.
    pub fn new(game: &'g G, search: SearchSettings, rival: Rival, tests: Vec<GameTest<G>>) -> Self {
        Self { game, purpose: Purpose::of_game(game), search, rival, tests }
    }

    /// Each of the chapter's evaluators in turn plays the numbered pairs of games.
    fn play(
        &self,
        chapter: &Chapter,
        rival: &Rival,
        search: &SearchSettings,
        luck: (Streams, &str),
        pairs: Range<u64>,
    ) -> Result<Vec<Record>> {
        let (evaluators, count) = (chapter.evaluators(), pairs.clone().count());
        let seat = || Ok((rival.player(self.game, search)?, None));
        let records = each_on(rayon::current_num_threads(), evaluators.len() * count, seat, |(rival, seated), task| {
            let (evaluator, pair) = (task / count, pairs.start + (task % count) as u64);
            let (_, ours) = match seated.take().filter(|(made_for, _)| *made_for == evaluator) {
                Some(same) => seated.insert(same),
                None => seated.insert((evaluator, GameSearch::new(self.game, &evaluators[evaluator], search)?)),
            };
            chapter.recall_or(evaluator, pair, || {
                let (began, before) = (Instant::now(), ours.positions() + rival.positions());
                let points = play_pair(self.game, ours, &mut **rival, luck.0.stream(luck.1, pair));
                let tally = Tally { generated: ours.positions() + rival.positions() - before, ..Tally::default() };
                recorded(
                    points.map(|points| (Ending::Solved, Detail::of_games(&points))),
                    Detail::of_games(&[-f64::from(G::MOST_POINTS)]),
                    tally,
                    began,
                )
            })
        });
        records?.into_iter().collect()
    }

    fn analyse(
        &self,
        chapter: &Chapter,
        search: &SearchSettings,
        states: &[G::State],
        counts_minimax: bool,
    ) -> Result<Vec<Record>> {
        let prepare = || GameSearch::new(self.game, &chapter.evaluators()[0], search);
        let records = each_on(rayon::current_num_threads(), states.len(), prepare, |searcher, task| {
            chapter.recall_or(0, task as u64, || {
                let (began, before) = (Instant::now(), searcher.tally());
                let found = searcher.analyse(&states[task], None).map(|analysis| {
                    (
                        if analysis.worth.is_proved { Ending::Solved } else { Ending::Resigned },
                        Detail::Position { depth_gain: f64::NAN },
                    )
                });
                let mut record =
                    recorded(found, Detail::Position { depth_gain: f64::NAN }, searcher.tally() - before, began)?;
                if counts_minimax {
                    let all = count_lines(self.game, &states[task], search.depth.unwrap_or(G::USUAL_DEPTH), true);
                    let ends = record.effort.generated + 1 - record.effort.developed;
                    record.detail = Detail::Position { depth_gain: (all as f64).ln() / (ends as f64).ln() };
                }
                Ok(record)
            })
        });
        records?.into_iter().collect()
    }
}

/// A value that is not finite makes it a failed record, whose detail is `on_failure`.
fn recorded(found: Result<(Ending, Detail)>, on_failure: Detail, tally: Tally, began: Instant) -> Result<Record> {
    let effort = Effort { developed: tally.developed, generated: tally.generated, ..Effort::default() };
    let record = match found {
        Ok((ending, detail)) => Record { detail, ..Record::new(ending, effort) },
        Err(cause @ Error::NotFinite { .. }) => Record { detail: on_failure, effort, ..Record::failed(cause, 0) },
        Err(other) => return Err(other),
    };
    Ok(Record { seconds: began.elapsed().as_secs_f64(), ..record })
}

impl<G: Game> Arena for GameArena<'_, G> {
    fn purpose(&self) -> &Purpose<'_> {
        &self.purpose
    }

    fn trials(&self) -> &'static [Trial] {
        &[Trial::Match, Trial::Position]
    }

    fn usual_merit(&self) -> Option<&'static str> {
        Some("points")
    }

    fn check(&self, evaluator: &Evaluator, _: Option<&Merit>) -> Result<()> {
        for search in self.tests.iter().map(|test| &test.search).chain([&self.search]) {
            GameSearch::new(self.game, evaluator, search).map_err(Error::without_key)?;
        }
        Ok(())
    }

    fn workout<'w>(&'w self, streams: Streams, notebook: &'w Notebook) -> Box<dyn Workout + 'w> {
        Box::new(GameWorkout { arena: self, streams, notebook })
    }

    fn test(&self, evaluator: &Evaluator, notebook: &Notebook) -> Result<Vec<Vec<Record>>> {
        let test = |(number, GameTest { task, search }): (usize, &GameTest<G>)| {
            let chapter = notebook.chapter(&format!("test {number}"), std::slice::from_ref(evaluator));
            match task {
                GameTask::Match { rival, pairs, seed } => {
                    self.play(&chapter, rival, search, (Streams::new(*seed, ""), "test"), 0..*pairs as u64)
                }
                GameTask::Positions { states, counts_minimax } => {
                    self.analyse(&chapter, search, states, *counts_minimax)
                }
            }
        };
        self.tests.iter().enumerate().map(test).collect()
    }

    fn validate(&self, evaluator: &Evaluator, merit: &Merit, notebook: &Notebook) -> Result<f64> {
        let chapter = notebook.chapter("validation", std::slice::from_ref(evaluator));
        let records =
            self.play(&chapter, &self.rival, &self.search, (Streams::new(0, ""), "validation"), 0..VALIDATION)?;
        Ok(merit.mean(&records, USUAL_TRIAL))
    }
}

struct GameWorkout<'a, G: Game> {
    arena: &'a GameArena<'a, G>,
    streams: Streams,
    notebook: &'a Notebook,
}

impl<G: Game> Workout for GameWorkout<'_, G> {
    fn trials(&mut self, evaluators: &[Evaluator], starts: Range<u64>, _: bool) -> Result<Vec<Record>> {
        let Self { arena, streams, notebook } = *self;
        arena.play(&notebook.chapter("trial", evaluators), &arena.rival, &arena.search, (streams, "start"), starts)
    }

    fn harvest(&mut self, evaluator: &Evaluator, labelling: &Labelling, starts: Range<u64>) -> Result<Vec<Harvest>> {
        let Labelling::Played(lessons) = labelling else { return Err(Error::input("this method is for puzzles")) };
        let Self { arena, streams, notebook } = *self;
        let chapter = notebook.chapter("self-play", std::slice::from_ref(evaluator));
        let prepare = || SelfPlayer::new(arena.game, evaluator, lessons, &arena.search);
        let harvests = each_on(rayon::current_num_threads(), starts.clone().count(), prepare, |player, task| {
            let index = starts.start + task as u64;
            chapter.recall_or(0, index, || player.harvest(&mut streams.stream("start", index)))
        });
        harvests?.into_iter().collect()
    }

    fn longest_search(&self) -> u64 {
        USUAL_TRIAL
    }
}
