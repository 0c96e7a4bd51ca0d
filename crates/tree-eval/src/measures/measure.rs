//! What is measured on each fold.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tree_core::params::suggestion;
use tree_core::{Error, Result};
use tree_io::TaskKind;

impl Measure {
    /// Those of `measures` that can be taken on this kind of task, or the usual ones if none can.
    pub fn for_task(task: TaskKind, measures: &[Self]) -> Vec<Self> {
        let own: Vec<Self> = measures.iter().copied().filter(|measure| measure.suits(task)).collect();
        match task {
            _ if !own.is_empty() => own,
            TaskKind::Classification => vec![Self::Accuracy, Self::Auc],
            TaskKind::Regression => vec![Self::R2, Self::Rmse, Self::Mae],
        }
    }
}

macro_rules! measures {
    ($($variant:ident $name:literal $title:literal $direction:ident $low:expr, $high:expr, $about:literal;)+) => {
        /// A number that describes a fit. Measures of quality agree with scikit-learn's, and count row weights.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String", into = "&str")]
        pub enum Measure {
            $(#[doc = $about] $variant,)+
        }

        impl Measure {
            /// Every measure, in the order of the columns of `scores.csv`.
            pub const ALL: [Self; [$($name),+].len()] = [$(Self::$variant),+];

            /// Its name in files and options.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            /// Its name in a sentence or on an axis.
            pub fn title(self) -> &'static str {
                match self { $(Self::$variant => $title,)+ }
            }

            /// Whether more of it is better.
            pub fn higher_is_better(self) -> bool {
                const HIGH: bool = true;
                const LOW: bool = false;
                match self { $(Self::$variant => $direction,)+ }
            }

            /// The values that it can take.
            pub fn range(self) -> std::ops::RangeInclusive<f64> {
                match self { $(Self::$variant => $low..=$high,)+ }
            }
        }
    };
}

measures! {
    Accuracy "accuracy" "accuracy" HIGH 0.0, 1.0, "The share of rows predicted rightly.";
    BalancedAccuracy "balanced_accuracy" "balanced accuracy" HIGH 0.0, 1.0,
        "The mean recall of the classes present.";
    Auc "auc" "ROC AUC" HIGH 0.0, 1.0,
        "The area under the ROC curve; past two classes, the mean of one-against-rest over those present.";
    F1Weighted "f1_weighted" "weighted F1" HIGH 0.0, 1.0, "The mean F1 of the classes, weighted by their rows.";
    LogLoss "log_loss" "log loss" LOW 0.0, f64::INFINITY,
        "The mean negative logarithm of the true class's probability, clipped by the machine epsilon.";
    Leaves "leaves" "leaves" LOW 0.0, f64::INFINITY, "The nodes that can give a prediction.";
    Nodes "nodes" "nodes" LOW 0.0, f64::INFINITY, "All nodes.";
    Depth "depth" "depth" LOW 0.0, f64::INFINITY, "The most edges from the root to a node.";
    FitSeconds "fit_seconds" "fit time" LOW 0.0, f64::INFINITY,
        "From the training rows in memory to the model, sorting and any tuning included.";
    PredictSeconds "predict_seconds" "prediction time" LOW 0.0, f64::INFINITY,
        "Classes and probabilities for all test rows.";
    F1Macro "f1_macro" "macro F1" HIGH 0.0, 1.0, "The plain mean F1 of the classes present or predicted.";
    Brier "brier" "Brier score" LOW 0.0, 2.0,
        "The mean squared error of the probabilities, summed over classes, and halved for two classes.";
    Mcc "mcc" "MCC" HIGH -1.0, 1.0, "Matthews's correlation coefficient.";
    Conditions "conditions" "conditions per prediction" LOW 0.0, f64::INFINITY,
        "The mean number of tests and box intervals checked for a test row.";
    ModelBytes "model_bytes" "model bytes" LOW 0.0, f64::INFINITY, "The size of the saved model.";
    Size "size" "size" LOW 0.0, f64::INFINITY, "The conditions in the whole model.";
    Rmse "rmse" "RMSE" LOW 0.0, f64::INFINITY, "The root of the mean squared error.";
    Mae "mae" "MAE" LOW 0.0, f64::INFINITY, "The mean absolute error.";
    R2 "r2" "R²" HIGH f64::NEG_INFINITY, 1.0, "The share of the test rows' variance that is explained.";
    AveragePrecision "average_precision" "average precision" HIGH 0.0, 1.0,
        "The mean precision at each row of the positive class, going down from the most probable.";
    Precision "precision" "precision" HIGH 0.0, 1.0, "The share of the rows predicted positive that are so.";
    Recall "recall" "recall" HIGH 0.0, 1.0, "The share of the positive rows that are predicted so.";
    Cost "cost" "mean cost" LOW 0.0, f64::INFINITY, "The mean cost of the predictions, where mistakes have been given costs.";
}

impl Measure {
    /// Whether it scores predictions, as opposed to size or time.
    pub fn is_quality(self) -> bool {
        self.task().is_some()
    }

    /// Whether it can be taken on this kind of task.
    pub fn suits(self, task: TaskKind) -> bool {
        self.task().is_none_or(|own| own == task)
    }

    /// Refuses a measure that suits none of a study's `tasks`.
    pub fn check_suits(self, tasks: &[TaskKind]) -> Result<()> {
        match tasks {
            [task] if !self.suits(*task) => Err(Error::usage(format!(
                "{self} is not a measure for {task}; use one such as {}",
                Self::for_task(*task, &[])[0]
            ))),
            _ => Ok(()),
        }
    }

    /// Whether it is in the label's units, so that its values on different data sets cannot be averaged.
    pub fn has_units(self) -> bool {
        matches!(self, Self::Rmse | Self::Mae)
    }

    pub(crate) fn needs_probabilities(self) -> bool {
        matches!(self, Self::Auc | Self::LogLoss | Self::Brier | Self::AveragePrecision)
    }

    /// The kind of task whose predictions it scores.
    fn task(self) -> Option<TaskKind> {
        use Measure::*;
        match self {
            Accuracy | BalancedAccuracy | F1Weighted | F1Macro | Mcc | Precision | Recall | Auc | LogLoss
            | Brier | AveragePrecision | Cost => Some(TaskKind::Classification),
            Rmse | Mae | R2 => Some(TaskKind::Regression),
            Leaves | Nodes | Depth | Size | Conditions | ModelBytes | FitSeconds | PredictSeconds => None,
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Measure {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|measure| measure.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name);
            let hint = suggestion(name, names);
            Error::usage(format!("no measure is named {name:?}{hint}; use {}", names.join(", ")))
        })
    }
}

impl TryFrom<String> for Measure {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

impl From<Measure> for &str {
    fn from(measure: Measure) -> Self {
        measure.name()
    }
}

/// The values of some measures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Scores(BTreeMap<Measure, f64>);

impl Scores {
    /// A measure's value, unless it was not taken or is undefined, as AUC is on rows of one class.
    pub fn get(&self, measure: Measure) -> Option<f64> {
        self.0.get(&measure).copied()
    }

    /// Sets a measure. A value that is not finite stands for undefined, and is left out.
    pub fn set(&mut self, measure: Measure, value: f64) {
        if value.is_finite() {
            self.0.insert(measure, value);
        }
    }
}
