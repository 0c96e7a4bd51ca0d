//! The result of one learner on one fold. These types are part of the saved format.

use serde::{Deserialize, Serialize};

use super::manifest::DatasetInfo;
use crate::measures::{Evaluation, MOST_CLASSES_KEPT, Predictions, Scores};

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
    /// The prediction for each test row.
    pub predictions: Predictions,
}

impl Record {
    pub(crate) fn job(&self) -> (&str, &str, usize, usize) {
        (&self.dataset, &self.learner, self.repeat, self.fold)
    }

    /// Whether every position in the record can be looked up, as is not so in a damaged file.
    pub(crate) fn fits(&self, dataset: &DatasetInfo) -> bool {
        let Predictions { rows, truth, predicted, weights, probabilities, true_values, predicted_values } =
            &self.predictions;
        let n_classes = dataset.classes.len();
        let n_rows = if self.status == Status::Ok { self.test_rows } else { 0 };
        let (n_labels, n_values) = if n_classes == 0 { (0, n_rows) } else { (n_rows, 0) };
        self.repeat < dataset.repeats
            && self.fold < dataset.folds
            && [rows.len(), weights.as_ref().map_or(n_rows, Vec::len)] == [n_rows; 2]
            && [truth.len(), predicted.len()] == [n_labels; 2]
            && [true_values.len(), predicted_values.len()] == [n_values; 2]
            && probabilities.len() == n_rows * if n_classes <= MOST_CLASSES_KEPT { n_classes } else { 2 }
            && truth.iter().chain(predicted).all(|&class| (class as usize) < n_classes)
    }
}

impl From<Evaluation> for Record {
    fn from(Evaluation { scores, predictions, encoding }: Evaluation) -> Self {
        Self { scores, predictions, encoding, ..Self::default() }
    }
}
