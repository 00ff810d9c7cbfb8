//! How far a formula's values are from their labels.

use serde::{Deserialize, Serialize};

use super::Harvest;
use crate::optimise::regression::Moments;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Loss {
    /// Least squares after the best change of scale and offset.
    Correlation,
    /// Least squares after the best change of offset.
    LeastSquares,
}

impl Loss {
    /// Whether the formula's scale makes no difference to the loss.
    pub fn ignores_scale(self) -> bool {
        self == Self::Correlation
    }

    /// The loss of `values`, which are then replaced by its derivative in each.
    /// A squared error is half the share of the labels' variance that is left unexplained.
    pub fn apply(self, values: &mut [f64], samples: &Harvest) -> f64 {
        let moments = Moments::of(&*values, &samples.labels);
        let Moments { means, variances, .. } = moments;
        // A negative slope would fit too, but would order states backward.
        let (scale, correlation) =
            if self.ignores_scale() { (moments.slope(), moments.correlation()) } else { (1.0, 1.0) };
        let weight = scale.abs() / (variances[1] * values.len() as f64);
        let mut squares = 0.0;
        for (value, label) in values.iter_mut().zip(&samples.labels) {
            let miss = scale * (*value - means[0]) - (label - means[1]);
            squares += miss * miss;
            *value = weight * miss;
        }
        let unexplained = squares / (variances[1] * values.len() as f64);
        if correlation < 0.0 { 1.0 - unexplained / 2.0 } else { unexplained / 2.0 }
    }
}
