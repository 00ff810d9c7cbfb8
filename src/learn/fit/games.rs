//! The methods that learn from a game's self-play: `td`, `rote` and `imitate`, and `lookahead` there.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::Table;

use super::imitation::Imitation;
use super::loss::Loss;
use super::settings::Fitting;
use super::{Labelling, Reaper};
use crate::document::{decode, encode};
use crate::error::require;
use crate::evaluator::{Evaluator, GameKind, Purpose, Rote, Shipped};
use crate::learn::tune::learnable_formula;
use crate::learn::{Adjustment, Learner, Meter, Method};
use crate::random::Stream;
use crate::saving::resumable;
use crate::search::SearchSettings;
use crate::search::game::GREATEST_GUESS;
use crate::{Error, Result};

/// How the positions of self-play are labelled.
#[derive(Clone, Debug)]
pub struct Lessons {
    /// The plies that are searched from each. Left out, it is the depth of the experiment's search.
    pub depth: Option<u32>,
    /// A label is this share the next position's label, and for the rest the value that was backed up.
    pub lambda: f64,
    /// What is left of a value after a ply. It makes a near win worth more than a far one.
    pub discount: f64,
    /// The share of moves that are random.
    pub explore: f64,
    /// The greatest size of a label.
    pub limit: f64,
    /// If there is one, it plays the games, and its values of sibling moves are the labels.
    pub teacher: Option<Evaluator>,
}

impl Lessons {
    pub(super) fn new(purpose: &Purpose, depth: Option<u32>, explore: Option<f64>) -> Result<Self> {
        let for_puzzles =
            || Error::input("this method is for games; try `auto`, `evolve` or, in a puzzle, `lookahead`");
        let GameKind { has_dice, most_points } = purpose.game.ok_or_else(for_puzzles)?;
        SearchSettings { depth, ..SearchSettings::default() }.check_for_game()?;
        // Dice take a game everywhere by themselves, and end it too.
        let (explore, discount) = if has_dice { (explore.unwrap_or(0.0), 1.0) } else { (explore.unwrap_or(0.1), 0.98) };
        require((0.0..=1.0).contains(&explore), "explore", "must be from 0 to 1")?;
        Ok(Self { depth, lambda: 0.0, discount, explore, limit: most_points, teacher: None })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct TemporalDifferences {
    lambda: f64,
    depth: u32,
    explore: Option<f64>,
    discount: Option<f64>,
    pool: usize,
    batch: usize,
    rate: f64,
}

impl Default for TemporalDifferences {
    fn default() -> Self {
        Self { lambda: 0.3, depth: 1, explore: None, discount: None, pool: 32_768, batch: 1536, rate: 0.003 }
    }
}

pub(in crate::learn) fn read_td(settings: Table) -> Result<Arc<dyn Method>> {
    Ok(Arc::new(decode::<TemporalDifferences>(settings)?))
}

impl Method for TemporalDifferences {
    fn settings(&self) -> Result<Table> {
        encode(self)
    }

    fn begin(&self, start: &Evaluator, purpose: &Purpose) -> Result<Option<Box<dyn Learner>>> {
        let &Self { lambda, depth, explore, discount, pool, batch, rate } = self;
        let usual = Lessons::new(purpose, Some(depth), explore)?;
        let lessons = Lessons { lambda, discount: discount.unwrap_or(usual.discount), ..usual };
        require((0.0..=1.0).contains(&lambda), "lambda", "must be from 0 to 1")?;
        require((0.0..=1.0).contains(&lessons.discount), "discount", "must be from 0 to 1")?;
        let fitting = Fitting { loss: Loss::Correlation, penalty: None, pool, holds_parts: false };
        fitting.any_learner(start, purpose, Labelling::Played(lessons), batch, rate)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct ByRote {
    depth: Option<u32>,
    explore: Option<f64>,
    capacity: usize,
}

impl Default for ByRote {
    fn default() -> Self {
        Self { depth: None, explore: None, capacity: 1_000_000 }
    }
}

pub(in crate::learn) fn read_rote(settings: Table) -> Result<Arc<dyn Method>> {
    Ok(Arc::new(decode::<ByRote>(settings)?))
}

impl Method for ByRote {
    fn settings(&self) -> Result<Table> {
        encode(self)
    }

    fn begin(&self, start: &Evaluator, purpose: &Purpose) -> Result<Option<Box<dyn Learner>>> {
        let lessons = Lessons { limit: GREATEST_GUESS, ..Lessons::new(purpose, self.depth, self.explore)? };
        require((1..=4_000_000).contains(&self.capacity), "capacity", "must be from 1 to 4,000,000")?;
        require(
            purpose.game.is_some_and(|game| !game.has_dice),
            "",
            "with dice a position seldom comes again; use `td`",
        )?;
        require(purpose.profile.facts > 0, "", "positions are remembered by their facts, and this game has none")?;
        let rote = match start {
            Evaluator::Formula(formula) => Rote::new(formula.clone()).into(),
            Evaluator::Rote(rote) => Arc::clone(rote),
            Evaluator::Network(_) => return Err(Error::input("this method needs a formula; `td` learns a network")),
        };
        let reaper = Reaper::new(Labelling::Played(lessons), 32_768, *purpose.survey());
        Ok(Some(Box::new(RoteLearner { memory: Evaluator::Rote(rote), reaper, capacity: self.capacity })))
    }
}

struct RoteLearner {
    memory: Evaluator,
    reaper: Reaper,
    capacity: usize,
}

resumable!(RoteLearner: memory, reaper; fixed: capacity);

impl Learner for RoteLearner {
    fn step(&mut self, meter: &mut Meter, _: &mut Stream) -> Result<Adjustment> {
        let harvest = self.reaper.reap(&self.memory, 0.1, meter)?;
        if let Evaluator::Rote(rote) = &mut self.memory {
            let lesson = harvest.labels.iter().enumerate().map(|(row, &label)| (harvest.inputs.row(row).codes, label));
            Arc::make_mut(rote).remember(lesson, self.capacity);
        }
        Ok(Adjustment::NOTHING)
    }

    fn evaluator(&self) -> Evaluator {
        self.memory.clone()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Imitate {
    /// An evaluator file. Left out, it is the game's trained network.
    teacher: Option<PathBuf>,
    explore: Option<f64>,
    rate: f64,
}

impl Default for Imitate {
    fn default() -> Self {
        Self { teacher: None, explore: None, rate: 0.003 }
    }
}

pub(in crate::learn) fn read_imitate(settings: Table) -> Result<Arc<dyn Method>> {
    Ok(Arc::new(decode::<Imitate>(settings)?))
}

impl Method for Imitate {
    fn settings(&self) -> Result<Table> {
        encode(self)
    }

    fn begin(&self, start: &Evaluator, purpose: &Purpose) -> Result<Option<Box<dyn Learner>>> {
        let lessons = Lessons::new(purpose, Some(1), self.explore)?;
        require(self.rate > 0.0 && self.rate <= 1.0, "rate", "must be above 0, and at most 1")?;
        let teacher = match self.teacher.as_deref().map(|file: &Path| Evaluator::load(file, purpose)) {
            Some(loaded) => loaded.map_err(|error| error.within("teacher"))?,
            None => Shipped::trained_for(purpose)?
                .ok_or_else(|| Error::setting("teacher", "give an evaluator file to imitate"))?,
        };
        let reaper =
            Reaper::new(Labelling::Played(Lessons { teacher: Some(teacher), ..lessons }), 32_768, *purpose.survey());
        Ok(learnable_formula(start, purpose)?.map(|formula| Box::new(Imitation::new(formula, reaper, self.rate)) as _))
    }
}
