//! An evaluator at work in a game's search.

use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;

use crate::evaluator::{Evaluator, Formula, Row, Valuer};
use crate::optimise::regression::Moments;
use crate::problem::Game;
use crate::problem::game::random_positions;
use crate::random::Stream;
use crate::{Error, Result};

/// An evaluator's value counts up to this size.
pub(crate) const GREATEST_GUESS: f64 = 1e8;
/// The random positions over which a feature's spread is measured.
const SAMPLES: usize = 200;

pub(super) struct Judge<'g, G: Game> {
    game: &'g G,
    valuer: Box<dyn Valuer<G> + 'g>,
    /// Whether the valuer has seen a position of this search, from which it can work out the next.
    is_warm: bool,
    values: Vec<f64>,
    fault: Option<Error>,
}

impl<'g, G: Game> Judge<'g, G> {
    pub fn new(game: &'g G, evaluator: &'g Evaluator, noise: f64) -> Result<Self> {
        let valuer = match evaluator.formula() {
            _ if noise == 0.0 => evaluator.valuer(),
            Some(formula) if game.profile().parts.is_empty() => noisy(game, formula, noise),
            _ => {
                return Err(Error::setting(
                    "noise",
                    "it is added to the features of the whole position, so it needs a formula of those",
                ));
            }
        };
        Ok(Self { game, valuer, is_warm: false, values: Vec::new(), fault: None })
    }

    pub fn forget(&mut self) {
        self.is_warm = false;
    }

    /// The value for the player who has just moved.
    #[inline(always)]
    pub fn value(&mut self, state: &G::State) -> f64 {
        let value = if std::mem::replace(&mut self.is_warm, true) {
            self.valuer.children(self.game, state, std::slice::from_ref(state), &(), &mut self.values);
            self.values.pop().unwrap_or(f64::NAN)
        } else {
            self.valuer.value(self.game, state, &())
        };
        if value.is_finite() {
            return value.clamp(-GREATEST_GUESS, GREATEST_GUESS);
        }
        self.fault.get_or_insert_with(|| Error::NotFinite { state: self.game.show_state(state), value });
        0.0
    }

    /// Fails if some value since the last check was not finite.
    pub fn check(&mut self) -> Result<()> {
        self.fault.take().map_or(Ok(()), Err)
    }
}

/// Misreads each feature by `noise` times its standard deviation. One position is always misread in the same way.
fn noisy<'g, G: Game>(game: &'g G, formula: &'g Formula, noise: f64) -> Box<dyn Valuer<G> + 'g> {
    let samples = random_positions(game, SAMPLES, 0);
    let survey = |&feature: &usize| {
        let values: Vec<f64> = samples.iter().map(|state| game.measure(feature, state, &())).collect();
        (feature, noise * Moments::of(&values, &values).variances[0].sqrt(), values.iter().all(|&value| value >= 0.0))
    };
    let features: Vec<_> = formula.whole_features().iter().map(survey).collect();
    let (mut machine, mut numbers) = (formula.machine(), Vec::new());
    Box::new(move |state: &G::State, _: &()| {
        let mut stream = Stream::seed_from_u64(game.key(state));
        numbers.clear();
        numbers.extend(features.iter().map(|&(feature, spread, is_count)| {
            let misread = game.measure(feature, state, &()) + spread * stream.sample::<f64, _>(StandardNormal);
            if is_count { misread.max(0.0) } else { misread }
        }));
        machine.value(Row { numbers: &numbers, codes: &[] })
    })
}
