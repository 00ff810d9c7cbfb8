//! How well an evaluator's values agree with exact distances.

use crate::optimise::regression::Moments;

/// The rank of each value, from 1. Equal values share the mean of their ranks.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for equals in order.chunk_by(|&a, &b| values[a] == values[b]) {
        equals.iter().for_each(|&place| ranks[place] = below as f64 + (equals.len() + 1) as f64 / 2.0);
        below += equals.len();
    }
    ranks
}

/// Each pair's share of Spearman's rank correlation, which is their mean.
pub fn concordances(values: &[f64], distances: &[f64]) -> Vec<f64> {
    let (x, y) = (ranks(values), ranks(distances));
    let Moments { means, variances, .. } = Moments::of(&x, &y);
    x.iter().zip(&y).map(|(x, y)| (x - means[0]) * (y - means[1]) / (variances[0] * variances[1]).sqrt()).collect()
}
