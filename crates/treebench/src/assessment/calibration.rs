//! Predictions against outcomes, in groups of like predictions.

use serde::Serialize;
use tree_core::Dataset;
use tree_core::data::ClassId;
use tree_core::model::Prediction;

const BINS: usize = 10;

/// Rows with like predictions.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CalibrationBin {
    /// Their number.
    pub rows: f64,
    /// Their mean prediction: a number, or the probability of the positive class, or else of the predicted one.
    pub predicted: f64,
    /// Their mean target, or the share of them that has that class.
    pub observed: f64,
}

/// Probabilities are grouped in tenths.
pub fn of_classes(test: &Dataset, prediction: &Prediction, positive: Option<ClassId>) -> Vec<CalibrationBin> {
    let outcome = |row: usize| {
        let class = positive.unwrap_or(prediction.classes[row]);
        (prediction.probabilities[(row, class as usize)], f64::from(test.labels()[row] == class))
    };
    group(test, outcome, &(1..BINS).map(|bin| bin as f64 / BINS as f64).collect::<Vec<_>>())
}

/// Numbers are grouped by their deciles.
pub fn of_numbers(test: &Dataset, actual: &[f64], predicted: &[f64]) -> Vec<CalibrationBin> {
    let mut sorted = predicted.to_vec();
    sorted.sort_by(f64::total_cmp);
    let edges: Vec<f64> = (1..BINS).map(|bin| sorted[(bin * sorted.len()).div_ceil(BINS) - 1]).collect();
    group(test, |row| (predicted[row], actual[row]), &edges)
}

/// `outcome` gives a row's prediction and what came true. A bin includes its upper edge.
fn group(test: &Dataset, outcome: impl Fn(usize) -> (f64, f64), edges: &[f64]) -> Vec<CalibrationBin> {
    let mut sums = [[0.0; 3]; BINS];
    for row in 0..test.n_rows() {
        let ((predicted, observed), weight) =
            (outcome(row), test.weights().map_or(1.0, |weights| weights[row]));
        let bin = &mut sums[edges.partition_point(|&edge| edge < predicted)];
        *bin = [bin[0] + weight, bin[1] + weight * predicted, bin[2] + weight * observed];
    }
    let bin = |[rows, predicted, observed]: [f64; 3]| CalibrationBin {
        rows,
        predicted: predicted / rows,
        observed: observed / rows,
    };
    sums.into_iter().filter(|sums| sums[0] > 0.0).map(bin).collect()
}
