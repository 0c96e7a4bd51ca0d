//! The result of one learner on one fold. These types are part of the saved format.

use serde::{Deserialize, Serialize};
use tree_core::data::ClassId;

use crate::{DatasetInfo, Scores};

/// With more classes than this, a record keeps two probabilities per row, and not all.
pub const MOST_CLASSES_KEPT: usize = 32;

/// How a fit ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It gave a model.
    #[default]
    Ok,
    /// It failed, for this reason.
    Failed(String),
    /// It was stopped at this limit, in seconds.
    TimedOut(f64),
}

impl Status {
    /// Why there is no result, if there is none.
    pub fn failure(&self) -> Option<String> {
        match self {
            Self::Ok => None,
            Self::Failed(reason) => Some(reason.clone()),
            Self::TimedOut(limit) => Some(format!("timed out after {limit} s")),
        }
    }
}

/// One learner on one fold of one data set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The data set's name.
    pub dataset: String,
    /// The learner's name.
    pub learner: String,
    /// The repeat, from 0.
    pub repeat: usize,
    /// The fold, from 0.
    pub fold: usize,
    /// A digest of the data, folds and settings that made it; see [`DatasetInfo::key`].
    pub key: String,
    /// The number of training rows.
    pub train_rows: usize,
    /// The number of test rows.
    pub test_rows: usize,
    /// How the fit ended. After a failure, scores and predictions are empty.
    pub status: Status,
    /// The value of each measure.
    pub scores: Scores,
    /// How many of the data set's classes have no test row, and so no part in the AUC.
    pub absent_classes: usize,
    /// What was done to the columns before the learner saw them, in words.
    pub encoding: Vec<String>,
    /// The settings that tuning chose, as `key=value,key=value`.
    pub chosen: Option<String>,
    /// The answer for each test row.
    pub predictions: Predictions,
}

/// The answers for one fold's test rows. Each list has one entry per row, unless it says otherwise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Predictions {
    /// Each row's number in its source, from 0.
    pub rows: Vec<u32>,
    /// The true class, as a position in [`DatasetInfo::classes`].
    pub truth: Vec<ClassId>,
    /// The predicted class.
    pub predicted: Vec<ClassId>,
    /// Each row's weight, if rows are weighted.
    pub weights: Option<Vec<f64>>,
    /// Row after row, every class's probability; past [`MOST_CLASSES_KEPT`] classes, only that of the true class
    /// and that of the predicted one. [`probability`](Self::probability) reads both layouts.
    pub probabilities: Vec<f64>,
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

    /// The weight of the `at`th test row.
    pub fn weight(&self, at: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[at])
    }
}

impl Record {
    pub(crate) fn piece(&self) -> (&str, &str, usize, usize) {
        (&self.dataset, &self.learner, self.repeat, self.fold)
    }

    /// Whether every position in the record can be looked up, as is not so in a damaged file.
    pub(crate) fn fits(&self, dataset: &DatasetInfo) -> bool {
        let Predictions { rows, truth, predicted, weights, probabilities } = &self.predictions;
        let n_classes = dataset.classes.len();
        let n_rows = if self.status == Status::Ok { self.test_rows } else { 0 };
        let lengths = [rows.len(), truth.len(), predicted.len(), weights.as_ref().map_or(n_rows, Vec::len)];
        self.repeat < dataset.repeats
            && self.fold < dataset.folds
            && lengths == [n_rows; 4]
            && probabilities.len() == n_rows * if n_classes <= MOST_CLASSES_KEPT { n_classes } else { 2 }
            && truth.iter().chain(predicted).all(|&class| (class as usize) < n_classes)
    }
}
