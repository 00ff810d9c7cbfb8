//! The result of a match, with its intervals.

use serde_json::Value;

use super::Sheet;
use super::statistics::{mean, mean_interval};

/// One row for a match, from a player's points in each game. The two games of each pair stand together.
///
/// `points` is the mean for a game, and `score` the share won with a draw as half. The 95% intervals are over pairs.
pub fn match_sheet(points: &[f64], most_points: f64, seconds: f64) -> Sheet {
    let mut sheet = Sheet::new([
        "games",
        "wins",
        "draws",
        "losses",
        "points",
        "points_low",
        "points_high",
        "score",
        "score_low",
        "score_high",
        "seconds",
    ]);
    let scores: Vec<f64> = points.iter().map(|&points| crate::learn::Detail::score_of(points)).collect();
    let count = |score: f64| scores.iter().filter(|&&other| other == score).count();
    let mut row: Vec<Value> = [points.len(), count(1.0), count(0.5), count(0.0)].map(Value::from).into();
    for (figures, [least, most]) in [(points, [-most_points, most_points]), (&scores, [0.0, 1.0])] {
        let centre = mean(figures.iter().copied());
        let reach = mean_interval(figures.chunks_exact(2).map(|pair| mean(pair.iter().copied())));
        row.extend([centre, (centre - reach).clamp(least, most), (centre + reach).clamp(least, most)].map(Value::from));
    }
    row.push(seconds.into());
    sheet.rows.push(row);
    sheet
}
