//! Linear regression, with linfa.

use linfa::Dataset;
use linfa::traits::Fit;
use linfa_elasticnet::ElasticNet;
use linfa_linear::LinearRegression;
use ndarray::{Array1, Array2, ArrayView1, Axis};

/// What holds weights toward 0. It is added to half the mean squared error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Penalty {
    /// Half this times the sum of their squares.
    Squares(f64),
    /// This times the sum of their sizes.
    Sizes(f64),
}

impl Penalty {
    /// The penalty on one weight, and its derivative. A size is rounded off near 0.
    pub fn on(self, weight: f64) -> (f64, f64) {
        match self {
            Self::Squares(strength) => (strength * weight * weight / 2.0, strength * weight),
            Self::Sizes(strength) => (strength * weight.hypot(1e-3), strength * weight / weight.hypot(1e-3)),
        }
    }
}

/// The weights of `columns` that best give `targets`, with a free intercept. `None` if the
/// columns do not settle them.
pub(crate) fn regress(columns: Array2<f64>, targets: Array1<f64>, penalty: Penalty) -> Option<Array1<f64>> {
    // linfa's elastic net does not centre its inputs.
    let (mut columns, mut targets) = (&columns - &columns.mean_axis(Axis(0))?, &targets - targets.mean()?);
    let weights = match penalty {
        Penalty::Squares(strength) => {
            // Ridge regression is least squares with a row more for each weight. That is solved at
            // once, where the elastic net would iterate to its limit.
            let (rows, count) = columns.dim();
            columns.append(Axis(0), (Array2::eye(count) * (strength * rows as f64).sqrt()).view()).ok()?;
            targets.append(Axis(0), Array1::zeros(count).view()).ok()?;
            LinearRegression::new().with_intercept(false).fit(&Dataset::new(columns, targets)).ok()?.params().clone()
        }
        Penalty::Sizes(strength) => {
            let lasso = ElasticNet::lasso().penalty(strength).with_intercept(false).tolerance(1e-6).max_iterations(200);
            lasso.fit(&Dataset::new(columns, targets)).ok()?.hyperplane().clone()
        }
    };
    weights.iter().all(|weight| weight.is_finite()).then_some(weights)
}

/// The means, variances and covariance of two equally long lists.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moments {
    pub means: [f64; 2],
    pub variances: [f64; 2],
    pub covariance: f64,
}

impl Moments {
    pub fn of<'a>(x: impl Into<ArrayView1<'a, f64>>, y: impl Into<ArrayView1<'a, f64>>) -> Self {
        let (x, y) = (x.into(), y.into());
        let means = [x, y].map(|list| list.mean().unwrap_or(f64::NAN));
        let (x, y, count) = (&x - means[0], &y - means[1], x.len() as f64);
        Self { means, variances: [x.dot(&x) / count, y.dot(&y) / count], covariance: x.dot(&y) / count }
    }

    /// The slope of the line that best gives the second list from the first.
    pub fn slope(&self) -> f64 {
        self.covariance / self.variances[0]
    }

    #[cfg(feature = "lab")]
    pub fn correlation(&self) -> f64 {
        self.covariance / (self.variances[0] * self.variances[1]).sqrt()
    }
}

#[cfg(test)]
#[test]
fn each_regression_ends_where_its_penalised_error_is_flat() {
    let columns = Array2::from_shape_fn((50, 2), |(row, column)| 5.0 + ((row * (column + 2)) as f64).sin());
    let targets = columns.dot(&ndarray::array![2.0, -1.0]) + 7.0;
    let centred = &columns - &columns.mean_axis(Axis(0)).unwrap();
    for penalty in [Penalty::Squares(0.0), Penalty::Squares(0.3), Penalty::Sizes(0.1)] {
        let weights = regress(columns.clone(), targets.clone(), penalty).unwrap();
        let slopes = centred.t().dot(&(columns.dot(&weights) - &targets)) / 50.0;
        assert!(
            slopes.iter().zip(&weights).all(|(slope, &weight)| (slope + penalty.on(weight).1).abs() < 1e-3),
            "{penalty:?}"
        );
    }
}
