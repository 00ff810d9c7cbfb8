//! Statistics of lists of numbers. Each leaves out NaN, and is NaN for an empty list.

use ndarray::Array1;
use rand::seq::IndexedRandom;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::random::Streams;

fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    values.sort_by(f64::total_cmp);
    values
}

/// The mean.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let known = values.into_iter().filter(|value| !value.is_nan());
    let (total, count) = known.fold((0.0, 0.0), |(total, count), value| (total + value, count + 1.0));
    total / count
}

/// The quantiles at `shares`, by linear interpolation.
pub fn quantiles<const N: usize>(values: impl IntoIterator<Item = f64>, shares: [f64; N]) -> [f64; N] {
    let values = sorted(values);
    shares.map(|share| {
        let place = share * values.len().saturating_sub(1) as f64;
        let [below, above] =
            [place.floor(), place.ceil()].map(|place| values.get(place as usize).copied().unwrap_or(f64::NAN));
        if below == above { below } else { below + (above - below) * place.fract() }
    })
}

/// The median.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantiles(values, [0.5])[0]
}

/// The mean of the middle half. A quarter, rounded down, is cut from each end.
pub fn interquartile_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = sorted(values);
    let cut = values.len() / 4;
    mean(values[cut..values.len() - cut].iter().copied())
}

/// The 95% percentile bootstrap interval of `statistic`, resampling each list by itself.
/// There is none if every list has fewer than two values.
pub fn bootstrap<const N: usize>(lists: [&[f64]; N], statistic: impl Fn(&[Vec<f64>; N]) -> f64) -> Option<[f64; 2]> {
    const RESAMPLES: usize = 4000;
    let stream = &mut Streams::new(0, "").stream("bootstrap", 0);
    let mut resample = || lists.map(|list| list.iter().filter_map(|_| list.choose(stream)).copied().collect());
    lists
        .iter()
        .any(|list| list.len() > 1)
        .then(|| quantiles((0..RESAMPLES).map(|_| statistic(&resample())), [0.025, 0.975]))
}

/// The chance that a value from `ours` is above one from `theirs`. A tie counts as half.
pub fn probability_of_improvement(ours: &[f64], theirs: &[f64]) -> f64 {
    let theirs = sorted(theirs.iter().copied());
    let below_and_not_above =
        |our: &f64| theirs.partition_point(|their| their < our) + theirs.partition_point(|their| their <= our);
    mean(ours.iter().filter(|our| !our.is_nan()).map(|our| below_and_not_above(our) as f64 / (2 * theirs.len()) as f64))
}

/// The two-sided p-value of Student's paired t-test, given the differences. It needs two of them.
pub fn paired_t_test(differences: impl IntoIterator<Item = f64>) -> f64 {
    let differences = Array1::from(sorted(differences));
    let count = differences.len() as f64;
    let Ok(student) = StudentsT::new(0.0, 1.0, count - 1.0) else { return f64::NAN };
    match differences.sum().abs() / differences.std(1.0) / count.sqrt() {
        t if t.is_nan() => 1.0,
        t => 2.0 * student.sf(t),
    }
}

/// How far the 95% interval of the mean reaches on each side, by Student's t. It needs two values.
pub fn mean_interval(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = Array1::from(sorted(values));
    let count = values.len() as f64;
    // Past a few thousand the quantile no longer moves, and finding it takes longer and longer.
    let student = StudentsT::new(0.0, 1.0, (count - 1.0).min(5000.0));
    student.map_or(f64::NAN, |student| student.inverse_cdf(0.975) * values.std(1.0) / count.sqrt())
}

/// Holm's correction: p-values that hold for all the comparisons together.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).filter(|&place| !p_values[place].is_nan()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut corrected, mut floor) = (p_values.to_vec(), 0.0);
    for (rank, &place) in order.iter().enumerate() {
        floor = (p_values[place] * (order.len() - rank) as f64).clamp(floor, 1.0);
        corrected[place] = floor;
    }
    corrected
}
