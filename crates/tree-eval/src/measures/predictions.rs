//! What is kept of a fit's predictions. This type is part of the saved format.

use serde::{Deserialize, Serialize};
use tree_core::data::ClassId;

/// With more classes than this, a record keeps two probabilities per row, and not all.
pub const MOST_CLASSES_KEPT: usize = 32;

/// The predictions for one fold's test rows. Each list has one entry per row, unless it says otherwise.
/// A numeric label has no classes or probabilities, and classes have no values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Predictions {
    /// Each row's number in its source, from 0.
    pub rows: Vec<u32>,
    /// The true class, as a position in the data set's classes.
    pub truth: Vec<ClassId>,
    /// The predicted class.
    pub predicted: Vec<ClassId>,
    /// Each row's weight, if rows are weighted.
    pub weights: Option<Vec<f64>>,
    /// Row after row, every class's probability; past [`MOST_CLASSES_KEPT`] classes, only that of the true class
    /// and that of the predicted one. [`probability`](Self::probability) reads both layouts.
    pub probabilities: Vec<f64>,
    /// The true value of a numeric label.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub true_values: Vec<f64>,
    /// The predicted value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub predicted_values: Vec<f64>,
}

impl Predictions {
    /// The probability that the `at`th test row gave to `class`, of `n_classes`. That of its true and its
    /// predicted class are always there.
    pub fn probability(&self, at: usize, class: ClassId, n_classes: usize) -> Option<f64> {
        if n_classes <= MOST_CLASSES_KEPT {
            return Some(self.probabilities[at * n_classes + class as usize]);
        }
        let slot = [self.truth[at], self.predicted[at]].iter().position(|&kept| kept == class)?;
        Some(self.probabilities[at * 2 + slot])
    }

    /// Whether the label is a number that is the same on every row, so that R² is undefined.
    pub fn has_constant_target(&self) -> bool {
        self.true_values.first().is_some_and(|first| self.true_values.iter().all(|value| value == first))
    }

    /// The weight of the `at`th test row.
    pub fn weight(&self, at: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[at])
    }
}
