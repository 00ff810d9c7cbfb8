//! The settings of the fitters.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::Table;

use super::formula::FormulaFit;
use super::loss::Loss;
use super::network::NetworkFit;
use super::{Labelling, Lessons, Reaper};
use crate::Result;
use crate::document::{decode, encode};
use crate::error::require;
use crate::evaluator::{Evaluator, Formula, Purpose};
use crate::learn::tune::learnable_formula;
use crate::learn::{Learner, Method};
use crate::problem::Survey;

const FOR_PUZZLES: &str = "this method is for puzzles; try `auto`, `evolve` or, in a game, `td`";

/// How a formula is fitted to its samples.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fitting {
    pub loss: Loss,
    pub penalty: Option<f64>,
    /// The most samples that are pooled. The newest step's are always used, however many.
    pub pool: usize,
    /// Whether parameters that have a value for each part stay at their starts.
    pub holds_parts: bool,
}

impl Fitting {
    fn learner(self, start: &Evaluator, purpose: &Purpose, labelling: Labelling) -> Result<Option<Box<dyn Learner>>> {
        require(self.penalty.is_none_or(|penalty| (0.0..1e9).contains(&penalty)), "penalty", "must be 0 or more")?;
        require(self.pool <= 10_000_000, "pool", "must be at most 10,000,000")?;
        let is_for_it = purpose.is_puzzle() || matches!(labelling, Labelling::Played(_));
        require(is_for_it, "", FOR_PUZZLES)?;
        // Only backed-up values can be those of dead ends.
        let survey = if let Labelling::BackedUp { .. } = labelling { *purpose.survey() } else { Survey::default() };
        Ok(learnable_formula(start, purpose)?
            .map(|formula| Box::new(FormulaFit::new(formula, labelling, self, survey)) as _))
    }

    /// [`learner`](Self::learner) for a formula, or else one that trains a network in batches of at most `batch`.
    pub fn any_learner(
        self,
        start: &Evaluator,
        purpose: &Purpose,
        labelling: Labelling,
        batch: usize,
        rate: f64,
    ) -> Result<Option<Box<dyn Learner>>> {
        require((1..=65_536).contains(&batch), "batch", "must be from 1 to 65,536")?;
        require(rate > 0.0 && rate <= 1.0, "rate", "must be above 0, and at most 1")?;
        require(self.pool <= 10_000_000, "pool", "must be at most 10,000,000")?;
        let Evaluator::Network(network) = start else { return self.learner(start, purpose, labelling) };
        let is_plain = self.penalty.is_none() && matches!(self.loss, Loss::Correlation | Loss::LeastSquares);
        require(is_plain, "loss", "a network is fitted by least squares, with no penalty")?;
        let reaper = Reaper::new(labelling, self.pool as u64, *purpose.survey());
        Ok(Some(Box::new(NetworkFit::new(network, reaper, batch, rate))))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct DepthFit {
    loss: Loss,
    penalty: Option<f64>,
    pool: usize,
    /// The paper's form: each tree is fitted alone, with nothing to hold the parameters back.
    one_tree: bool,
}

impl Default for DepthFit {
    fn default() -> Self {
        Self { loss: Loss::Correlation, penalty: None, pool: 16_384, one_tree: false }
    }
}

/// `depth-fit` for those parameters that all parts share, if there are any. With a tree's root as
/// the goal a part has another home, so depths say nothing about a part's own parameter.
pub(in crate::learn) fn shared_depth_fit(formula: &Formula) -> Option<Box<dyn Learner>> {
    let DepthFit { loss, penalty, pool, .. } = DepthFit::default();
    let fitting = Fitting { loss, penalty, pool, holds_parts: true };
    formula.space().free().any(|(_, slot)| !slot.is_of_part).then(|| {
        Box::new(FormulaFit::new(formula, Labelling::Depths { samples: 4096 }, fitting, Survey::default())) as _
    })
}

pub(in crate::learn) fn read_depth_fit(settings: Table) -> Result<Arc<dyn Method>> {
    Ok(Arc::new(decode::<DepthFit>(settings)?))
}

impl Method for DepthFit {
    fn settings(&self) -> Result<Table> {
        encode(self)
    }

    fn begin(&self, start: &Evaluator, purpose: &Purpose) -> Result<Option<Box<dyn Learner>>> {
        let fitting = match self.one_tree {
            true => Fitting { loss: self.loss, penalty: self.penalty.or(Some(0.0)), pool: 0, holds_parts: false },
            false => Fitting { loss: self.loss, penalty: self.penalty, pool: self.pool, holds_parts: false },
        };
        fitting.learner(start, purpose, Labelling::Depths { samples: 4096 })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct PathFit {
    #[serde(skip)]
    is_exact: bool,
    loss: Loss,
    penalty: Option<f64>,
    pool: usize,
}

impl Default for PathFit {
    fn default() -> Self {
        Self { is_exact: false, loss: Loss::Correlation, penalty: None, pool: 16_384 }
    }
}

pub(in crate::learn) fn read_path_fit<const IS_EXACT: bool>(settings: Table) -> Result<Arc<dyn Method>> {
    Ok(Arc::new(PathFit { is_exact: IS_EXACT, ..decode(settings)? }))
}

impl Method for PathFit {
    fn settings(&self) -> Result<Table> {
        encode(self)
    }

    fn begin(&self, start: &Evaluator, purpose: &Purpose) -> Result<Option<Box<dyn Learner>>> {
        let &Self { is_exact, loss, penalty, pool } = self;
        Fitting { loss, penalty, pool, holds_parts: false }.learner(
            start,
            purpose,
            Labelling::Paths { is_exact, with_siblings: loss == Loss::Ranking },
        )
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct DistanceFit {
    samples: usize,
    pool: usize,
    batch: usize,
    rate: f64,
    loss: Loss,
    penalty: Option<f64>,
}

impl Default for DistanceFit {
    fn default() -> Self {
        Self { samples: 512, pool: 32_768, batch: 512, rate: 0.003, loss: Loss::Correlation, penalty: None }
    }
}

pub(in crate::learn) fn read_distance_fit(settings: Table) -> Result<Arc<dyn Method>> {
    Ok(Arc::new(decode::<DistanceFit>(settings)?))
}

impl Method for DistanceFit {
    fn settings(&self) -> Result<Table> {
        encode(self)
    }

    fn begin(&self, start: &Evaluator, purpose: &Purpose) -> Result<Option<Box<dyn Learner>>> {
        let &Self { samples, pool, batch, rate, loss, penalty } = self;
        require(samples > 0, "samples", "must be at least 1")?;
        require(purpose.is_puzzle(), "", FOR_PUZZLES)?;
        let knows_one_goal = start.formula().is_none() && !purpose.profile.goal_varies;
        require(!knows_one_goal, "", "here a network knows only the way to one goal; `lookahead` learns it")?;
        Fitting { loss, penalty, pool, holds_parts: false }.any_learner(
            start,
            purpose,
            Labelling::Distances { samples },
            batch,
            rate,
        )
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Lookahead {
    developments: u64,
    chain: u64,
    path_weight: f64,
    walks: f64,
    probes: f64,
    /// Left out, it is 0 but for a network on a deep problem. Elsewhere its noise costs more than it gains.
    boost: Option<f64>,
    /// In a game: the plies that values are backed up through.
    depth: Option<u32>,
    /// In a game: the share of moves that are random.
    explore: Option<f64>,
    /// The samples that are shuffled together for a network, or pooled for a formula.
    pool: usize,
    batch: usize,
    rate: f64,
    loss: Loss,
    penalty: Option<f64>,
}

impl Default for Lookahead {
    fn default() -> Self {
        Self {
            developments: 20,
            chain: 1,
            path_weight: 0.5,
            walks: 1.0,
            probes: 0.02,
            boost: None,
            depth: None,
            explore: None,
            pool: 32_768,
            // With fewer than about 15 batches to a pool, the values and their labels swing against each other.
            batch: 1536,
            rate: 0.003,
            loss: Loss::Correlation,
            penalty: None,
        }
    }
}

pub(in crate::learn) fn read_lookahead(settings: Table) -> Result<Arc<dyn Method>> {
    Ok(Arc::new(decode::<Lookahead>(settings)?))
}

impl Method for Lookahead {
    fn settings(&self) -> Result<Table> {
        encode(self)
    }

    fn begin(&self, start: &Evaluator, purpose: &Purpose) -> Result<Option<Box<dyn Learner>>> {
        let &Self {
            developments,
            chain,
            path_weight,
            walks,
            probes,
            boost,
            depth,
            explore,
            pool,
            batch,
            rate,
            loss,
            penalty,
        } = self;
        let fitting = Fitting { loss, penalty, pool, holds_parts: false };
        if purpose.game.is_some() {
            let usual = Self::default();
            let is_usual = (developments, chain, path_weight, walks, probes, boost)
                == (usual.developments, usual.chain, usual.path_weight, usual.walks, usual.probes, None);
            require(is_usual, "", "in a game its trees are set by `depth` and `explore`")?;
            return fitting.any_learner(
                start,
                purpose,
                Labelling::Played(Lessons::new(purpose, depth, explore)?),
                batch,
                rate,
            );
        }
        require(depth.is_none() && explore.is_none(), "", "`depth` and `explore` are for games")?;
        require((1..=100_000).contains(&developments), "developments", "must be from 1 to 100,000")?;
        require((1..=1000).contains(&chain), "chain", "must be from 1 to 1,000")?;
        require((0.0..=1.0).contains(&path_weight), "path_weight", "must be from 0 to 1")?;
        require((0.0..=1.0).contains(&walks), "walks", "must be from 0 to 1")?;
        require((0.0..=1.0).contains(&probes), "probes", "must be from 0 to 1")?;
        let usual_boost = ((purpose.profile.longest_walk as f64 - 150.0) / 200.0).clamp(0.0, 1.5);
        let boost = boost.unwrap_or(if start.formula().is_some() { 0.0 } else { usual_boost });
        require((0.0..=4.0).contains(&boost), "boost", "must be from 0 to 4")?;
        let labelling = Labelling::BackedUp { developments, chain, path_weight, walks, probes, boost };
        fitting.any_learner(start, purpose, labelling, batch, rate)
    }
}
