//! The measures of predicted numbers.

use super::measure::{Measure, Scores};

/// RMSE, MAE and R², with rows counted by their `weights`. R² is left out if the true values are all the same.
pub fn score_values(actual: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Scores {
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    let total: f64 = (0..actual.len()).map(weight).sum();
    let mean = |value: &dyn Fn(usize) -> f64| {
        (0..actual.len()).map(|row| weight(row) / total * value(row)).sum::<f64>()
    };
    let squared_error = mean(&|row| (actual[row] - predicted[row]).powi(2));
    // Distances from the first value are exactly 0 for a constant label, whose own mean may be off by rounding.
    let centre = mean(&|row| actual[row] - actual[0]);
    let variance = mean(&|row| (actual[row] - actual[0] - centre).powi(2));
    let mut scores = Scores::default();
    scores.set(Measure::Rmse, squared_error.sqrt());
    scores.set(Measure::Mae, mean(&|row| (actual[row] - predicted[row]).abs()));
    scores.set(Measure::R2, 1.0 - squared_error / variance);
    scores
}
