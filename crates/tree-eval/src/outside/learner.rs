//! What an outside learner is given, and what it gives back.

use std::time::Instant;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use serde::Deserialize;
use serde_json::{Map, Value};
use tree_core::data::ClassId;
use tree_core::model::Prediction;
use tree_core::{Cancel, Dataset, Error, Result, Schema};

use crate::measures::{
    Evaluation, Measure, Predictions, Scores, Scoring, TaskKind, TrueLabels, score_classes, score_numbers,
    true_values,
};
use tree_core::data::{Encoder, Encoding};

/// How far a row of probabilities may be from summing to 1, so that rounded ones pass.
const SUM_TOLERANCE: f64 = 0.01;

/// A learner that fits and predicts in one call, such as a [`Program`](super::Program).
pub trait Outside: Send + Sync {
    /// What it is, with its settings, for the report.
    fn description(&self) -> String;

    /// Whatever else decides its results, such as its code. Saved results are reused only while this and the
    /// description stay the same.
    fn fingerprint(&self) -> String;

    /// The one kind of task that it does, if it does not do both.
    fn only(&self) -> Option<TaskKind> {
        None
    }

    /// Fits on the job's training rows, and predicts its test rows.
    fn answer(&self, job: &Job<'_>) -> Result<Answer>;
}

/// One fit of an outside learner. It holds no test label, and no category that only test rows have.
#[derive(Clone, Debug)]
pub struct Job<'a> {
    /// The columns, with the training rows' categories, and all of the data set's classes.
    pub schema: &'a Schema,
    /// The training cells. A missing value is NaN, and a category is its position in the schema.
    pub train: ArrayView2<'a, f64>,
    /// Each training row's class; empty if the label is a number.
    pub labels: &'a [ClassId],
    /// Each training row's number; empty if the label is a class.
    pub values: &'a [f64],
    /// Each training row's weight, if rows are weighted.
    pub weights: Option<&'a [f64]>,
    /// The test cells, in which a new category is [`UNSEEN`](tree_core::data::UNSEEN).
    pub test: ArrayView2<'a, f64>,
    /// The values that tuning is trying, if any.
    pub settings: &'a [(String, String)],
    /// The study's seed.
    pub seed: u32,
    /// Says when to give up.
    pub cancel: &'a Cancel,
}

impl Job<'_> {
    /// Whether the label is a class or a number.
    pub fn task(&self) -> TaskKind {
        TaskKind::of(&self.schema.classes)
    }

    /// Each training row's number, or the position of its class.
    pub fn targets(&self) -> Vec<f64> {
        self.labels.iter().map(|&label| label.into()).chain(self.values.iter().copied()).collect()
    }

    /// The `fixed` parameters, overridden by the settings. A setting that is not JSON is text.
    pub(super) fn parameters(&self, fixed: &Map<String, Value>) -> Map<String, Value> {
        let parse = |(key, text): &(String, String)| {
            (key.clone(), text.parse().unwrap_or_else(|_| text.as_str().into()))
        };
        fixed.clone().into_iter().chain(self.settings.iter().map(parse)).collect()
    }
}

/// A learner's description.
pub(super) fn with_parameters(title: &str, parameters: &Map<String, Value>) -> String {
    let parameters: Vec<_> = parameters.iter().map(|(key, value)| format!("{key}={value}")).collect();
    if parameters.is_empty() { title.to_owned() } else { format!("{title} with {}", parameters.join(", ")) }
}

/// What an outside learner returns.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// One row per test row, and one column per class.
    pub probabilities: Array2<f64>,
    /// Each test row's predicted class. By default it is the first of the most probable.
    pub classes: Option<Vec<ClassId>>,
    /// For a numeric label, each test row's predicted value, in place of the above.
    pub values: Vec<f64>,
    /// What it says of itself.
    pub details: Details,
}

impl Answer {
    /// From the table of the [Python adapter](super::PYTHON_ADAPTER): predictions, and then any probabilities.
    pub fn from_adapter(table: ArrayView2<'_, f64>, task: TaskKind, details: Details) -> Self {
        let predicted = table.column(0);
        match task {
            TaskKind::Regression => Self { values: predicted.to_vec(), details, ..Self::default() },
            TaskKind::Classification => Self {
                probabilities: table.slice_axis(Axis(1), (1..).into()).to_owned(),
                classes: Some(predicted.iter().map(|&class| class as ClassId).collect()),
                values: Vec::new(),
                details,
            },
        }
    }
}

/// What an outside learner may say of its fit.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Details {
    /// Measures of size and time. Without the time of fitting, that of the whole call is taken.
    pub measures: Scores,
    /// What it did to the columns, in words.
    pub encoding: Vec<String>,
}

pub(crate) fn fit(
    learner: &dyn Outside,
    settings: &[(String, String)],
    train: &Dataset,
    test: &Dataset,
    scoring: &Scoring,
    seed: u32,
    cancel: &Cancel,
) -> Result<Evaluation> {
    // The learner is told of no category that only test rows have.
    let (encoder, _) = Encoder::fit(Encoding::default(), &train.train_set()?)?;
    let schema = encoder.as_ref().map_or(train.schema(), Encoder::schema);
    let (train_rows, test_rows) = (train.rows_for(schema)?, test.rows_for(schema)?);
    let start = Instant::now();
    let Answer { probabilities, classes, values, details } = learner.answer(&Job {
        schema,
        train: train_rows.view(),
        labels: train.labels(),
        values: true_values(train),
        weights: train.weights(),
        test: test_rows.view(),
        settings,
        seed,
        cancel,
    })?;
    let seconds = start.elapsed().as_secs_f64();
    cancel.check()?;
    let (quality, predictions) = match schema.is_regression() {
        true => check_values(&values, test.n_rows()).map(|()| score_numbers(test, values, 0.0))?,
        false => score_probabilities(probabilities.view(), classes, test, scoring)?,
    };
    let mut evaluation = Evaluation { scores: Scores::default(), predictions, encoding: details.encoding };
    evaluation.scores.set(Measure::FitSeconds, seconds);
    for measure in Measure::ALL {
        let source = if measure.is_quality() { &quality } else { &details.measures };
        evaluation.scores.set(measure, source.get(measure).unwrap_or(f64::NAN));
    }
    Ok(evaluation)
}

fn score_probabilities(
    probabilities: ArrayView2<'_, f64>,
    classes: Option<Vec<ClassId>>,
    test: &Dataset,
    scoring: &Scoring,
) -> Result<(Scores, Predictions)> {
    let n_classes = test.schema().classes.len();
    check(probabilities, (test.n_rows(), n_classes))?;
    let classes = classes.unwrap_or_else(|| probabilities.outer_iter().map(most_probable).collect());
    if classes.len() != test.n_rows() || classes.iter().any(|&class| class as usize >= n_classes) {
        return Err(Error::model("give one of the classes for each test row"));
    }
    score_classes(test, &TrueLabels::of(test).with_scoring(scoring), |block| {
        let probabilities = probabilities.slice_axis(Axis(0), block.clone().into()).to_owned();
        Ok(Prediction { classes: classes[block].to_vec(), probabilities })
    })
}

fn check_values(values: &[f64], n_rows: usize) -> Result<()> {
    // Past this, squared errors could overflow.
    const LARGEST: f64 = 1e150;
    match values.iter().position(|value| !(-LARGEST..=LARGEST).contains(value)) {
        _ if values.len() != n_rows => {
            Err(Error::model(format!("it gave {} values; give {n_rows}", values.len())))
        }
        Some(at) => {
            Err(Error::model(format!("it gave {:e} for test row {at}; give finite numbers", values[at])))
        }
        None => Ok(()),
    }
}

fn most_probable(row: ArrayView1<'_, f64>) -> ClassId {
    tree_core::tree::most_probable(&row.to_vec())
}

fn check(probabilities: ArrayView2<'_, f64>, (n_rows, n_classes): (usize, usize)) -> Result<()> {
    let is_valid = |row: &ArrayView1<'_, f64>| {
        row.iter().all(|&probability| probability >= 0.0) && (row.sum() - 1.0).abs() <= SUM_TOLERANCE
    };
    let fault = if probabilities.dim() != (n_rows, n_classes) {
        let (rows, columns) = probabilities.dim();
        format!("it gave {rows} rows of {columns} probabilities; give {n_rows} rows of {n_classes}")
    } else if let Some((at, row)) = probabilities.outer_iter().enumerate().find(|(_, row)| !is_valid(row)) {
        format!("it gave {row} for test row {at}; give probabilities that sum to 1")
    } else {
        return Ok(());
    };
    Err(Error::model(fault))
}
