//! How far a formula's values are from their labels.

use serde::{Deserialize, Serialize};

use super::Harvest;
use crate::optimise::regression::{Moments, Penalty};

/// A group up to this size is ranked in all its pairs.
const SMALL_GROUP: usize = 24;
/// The odds, as a logarithm, that a typical gap between two values stands for.
const SHARPNESS: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Loss {
    /// Least squares after the best change of scale and offset.
    Correlation,
    /// Least squares after the best change of offset.
    LeastSquares,
    /// That, with a penalty on the squares of the parameters' changes.
    Ridge,
    /// That, with a penalty on their sizes, which leaves the useless ones at their starts.
    Lasso,
    /// A logistic loss on the order of pairs from one group.
    Ranking,
}

impl Loss {
    /// Whether the formula's scale makes no difference to the loss.
    pub fn ignores_scale(self) -> bool {
        matches!(self, Self::Correlation | Self::Ranking)
    }

    /// The penalty of `strength`, or else the usual one for this many samples.
    pub fn penalty(self, strength: Option<f64>, samples: usize) -> Penalty {
        match self {
            Self::LeastSquares => Penalty::Squares(strength.unwrap_or(0.0)),
            Self::Ridge => Penalty::Squares(strength.unwrap_or(0.1)),
            Self::Lasso => Penalty::Sizes(strength.unwrap_or(0.02)),
            // A prior, which counts for less as the samples grow.
            Self::Correlation | Self::Ranking => Penalty::Squares(strength.unwrap_or(10.0 / samples as f64)),
        }
    }

    /// The loss of `values`, which are then replaced by its derivative in each.
    pub fn apply(self, values: &mut [f64], samples: &Harvest) -> f64 {
        if self == Self::Ranking {
            ranking(values, samples)
        } else {
            squares(values, &samples.labels, self.ignores_scale())
        }
    }
}

/// Half the share of the labels' variance that is left unexplained.
fn squares(values: &mut [f64], labels: &[f64], ignores_scale: bool) -> f64 {
    let moments = Moments::of(&*values, labels);
    let Moments { means, variances, .. } = moments;
    let scale = if ignores_scale { moments.slope() } else { 1.0 };
    let total = variances[1] * values.len() as f64;
    let mut squares = 0.0;
    for (value, label) in values.iter_mut().zip(labels) {
        let miss = scale * (*value - means[0]) - (label - means[1]);
        squares += miss * miss;
        *value = scale.abs() * miss / total;
    }
    // A negative slope would fit too, but would order states backward.
    if scale < 0.0 { 1.0 - squares / total / 2.0 } else { squares / total / 2.0 }
}

fn ranking(values: &mut [f64], samples: &Harvest) -> f64 {
    let labels = &samples.labels;
    // Each pair has the sample that should be valued lower first.
    let mut pairs = Vec::new();
    for group in samples.groups() {
        for apart in
            (1..group.len()).filter(|&apart| group.len() <= SMALL_GROUP || [1, group.len() / 3].contains(&apart))
        {
            let unequal = group.clone().zip(group.start + apart..group.end).filter(|&(a, b)| labels[a] != labels[b]);
            pairs.extend(unequal.map(|(a, b)| if labels[a] < labels[b] { (a, b) } else { (b, a) }));
        }
    }
    let (gaps, count): (Vec<f64>, _) =
        (pairs.iter().map(|&(low, high)| values[high] - values[low]).collect(), pairs.len() as f64);
    // Measuring gaps against their own typical size keeps the loss from being lowered by scale alone.
    let typical = (gaps.iter().map(|gap| gap * gap).sum::<f64>() / count).sqrt();
    let odds_against: Vec<f64> = gaps.iter().map(|gap| (-SHARPNESS * gap / typical).min(300.0).exp()).collect();
    let slope = |odds: f64| -SHARPNESS * odds / (1.0 + odds) / count;
    let along = gaps.iter().zip(&odds_against).map(|(gap, &odds)| slope(odds) * gap / typical).sum::<f64>() / count;
    values.fill(0.0);
    for ((&(low, high), gap), &odds) in pairs.iter().zip(&gaps).zip(&odds_against) {
        let slope = (slope(odds) - along * gap / typical) / typical;
        values[high] += slope;
        values[low] -= slope;
    }
    odds_against.iter().map(|odds| odds.ln_1p()).sum::<f64>() / count
}

#[cfg(test)]
#[test]
fn each_loss_has_the_derivative_that_finite_differences_give() {
    let mut samples = Harvest::default();
    for group in [3, 30, 5] {
        samples.labels.extend((0..group).map(|place| f64::from(place * 7 % 5)));
        samples.end_group();
    }
    for (loss, sign) in
        [(Loss::Correlation, 1.0), (Loss::Correlation, -1.0), (Loss::LeastSquares, 1.0), (Loss::Ranking, 1.0)]
    {
        let values: Vec<f64> =
            (0..).zip(&samples.labels).map(|(place, label)| sign * label + 2.0 * f64::from(place).sin()).collect();
        let mut slopes = values.clone();
        let base = loss.apply(&mut slopes, &samples);
        for (place, slope) in slopes.iter().enumerate() {
            let mut moved = values.clone();
            moved[place] += 1e-7;
            assert!(((loss.apply(&mut moved, &samples) - base) / 1e-7 - slope).abs() < 1e-6, "{loss:?}");
        }
    }
}
