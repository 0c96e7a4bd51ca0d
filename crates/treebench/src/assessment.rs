//! How a fitted model does on labelled rows.

mod calibration;
mod importance;
mod shuffled;

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2, s};
use serde::Serialize;
use tree_core::data::{ClassId, Target};
use tree_core::limits::Limit;
use tree_core::model::{OperatingPoint, Prediction};
use tree_core::{Cancel, Dataset, Error, Model, Result, Schema};
use tree_eval::measures::{Scoring, TrueLabels, score_values};
use tree_eval::{Measure, Scores};

pub use calibration::CalibrationBin;
pub use importance::Importance;

const PROBABILITIES: Limit =
    Limit { what: "rows times classes", most: 200_000_000, remedy: "evaluate on fewer rows" };

/// The outcome of [`evaluate`]. Rows count by their weights throughout.
#[derive(Clone, Debug, Serialize)]
pub struct Assessment {
    /// The number of rows.
    pub rows: usize,
    /// The class that precision, recall and calibration are about, if one is.
    pub positive: Option<String>,
    /// The rows' classes that the model never met, and so gets wrong.
    pub unknown_classes: Vec<String>,
    /// Every measure of quality that is defined on these rows.
    pub measures: Scores,
    /// Each pair of true and predicted class that occurs.
    pub confusions: Vec<Confusion>,
    /// Predictions against outcomes, in up to ten ascending groups.
    pub calibration: Vec<CalibrationBin>,
    /// The loss in which importances are given: the Brier score, or RMSE.
    pub importance_measure: Measure,
    /// Each column's permutation importance, the greatest first.
    pub importances: Vec<Importance>,
}

/// The rows of one class that got one prediction.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Confusion {
    /// Their class.
    pub actual: String,
    /// The class predicted.
    pub predicted: String,
    /// Their number.
    pub rows: f64,
}

/// Scores `model` on `data`, whose columns and classes are matched by name. `scoring` goes by the model's classes; its
/// positive class defaults to that of the model's threshold, or else to the second of two.
pub fn evaluate(model: &Model, data: &Dataset, scoring: &Scoring, cancel: &Cancel) -> Result<Assessment> {
    let (test, positive) = (in_models_terms(model, data)?, scoring.positive.or(usual_positive(model)));
    let classes = &test.schema().classes;
    let (measures, confusions, calibration) = match test.target() {
        Target::Numbers(actual) => {
            let predicted = model.predict_values(test.rows())?;
            let measures = score_values(actual, &predicted, test.weights());
            (measures, Vec::new(), calibration::of_numbers(&test, actual, &predicted))
        }
        Target::Classes(_) => {
            let prediction = predict(model, test.rows(), classes.len())?;
            let scoring = Scoring { positive, ..scoring.clone() };
            let measures = TrueLabels::of(&test).with_scoring(&scoring).or_costs_of(model).score(&prediction);
            (measures, confusions(&test, &prediction), calibration::of_classes(&test, &prediction, positive))
        }
    };
    let (importance_measure, importances) = importance::by_permutation(model, &test, cancel)?;
    Ok(Assessment {
        rows: test.n_rows(),
        positive: positive.map(|class| classes[class as usize].clone()),
        unknown_classes: classes[model.schema().classes.len()..].to_vec(),
        measures,
        confusions,
        calibration,
        importance_measure,
        importances,
    })
}

/// `data` with the model's columns, and with the model's classes before any others.
fn in_models_terms(model: &Model, data: &Dataset) -> Result<Dataset> {
    let mut schema = Schema::clone(model.schema());
    if schema.is_regression() != data.schema().is_regression() {
        let kind = if schema.is_regression() { "a number" } else { "classes" };
        return Err(Error::data(format!(
            "the model predicts {kind}, but the rows have another kind of label"
        )));
    }
    if data.weights().is_some_and(|weights| weights.iter().all(|&weight| weight == 0.0)) {
        return Err(Error::data("no row has a positive weight; at least one is needed"));
    }
    let mut target = data.target().clone();
    if let Target::Classes(labels) = &mut target {
        let (own, mut places) = (&data.schema().classes, vec![None; data.schema().classes.len()]);
        for label in labels.iter_mut() {
            let name = &own[*label as usize];
            *label = *places[*label as usize].get_or_insert_with(|| {
                schema.classes.iter().position(|known| known == name).unwrap_or_else(|| {
                    schema.classes.push(name.clone());
                    schema.classes.len() - 1
                }) as ClassId
            });
        }
        let known = &model.schema().classes;
        if labels.iter().all(|&label| label as usize >= known.len()) {
            return Err(Error::data(format!(
                "the model knows none of these rows' classes: it has {:?} where they have {:?}; check the label column",
                known[0], own[0]
            )));
        }
        PROBABILITIES.check(labels.len().saturating_mul(schema.classes.len()))?;
    }
    let rows = data.rows_for(model.schema())?.as_standard_layout().into_owned();
    Dataset::with_target(schema, rows, target, data.weights().map(<[f64]>::to_vec))
}

fn usual_positive(model: &Model) -> Option<ClassId> {
    match model.operating_point() {
        Some(&OperatingPoint::Threshold { class, .. }) => Some(class),
        _ => (model.schema().classes.len() == 2).then_some(1),
    }
}

/// The model's prediction, with a probability of 0 for each of the `n_classes` that it does not know.
fn predict(model: &Model, rows: ArrayView2<'_, f64>, n_classes: usize) -> Result<Prediction> {
    let own = model.predict_both(rows)?;
    if own.probabilities.ncols() == n_classes {
        return Ok(own);
    }
    let mut probabilities = Array2::zeros((rows.nrows(), n_classes));
    probabilities.slice_mut(s![.., ..own.probabilities.ncols()]).assign(&own.probabilities);
    Ok(Prediction { probabilities, ..own })
}

fn confusions(test: &Dataset, prediction: &Prediction) -> Vec<Confusion> {
    let mut tally = BTreeMap::new();
    for (row, pair) in test.labels().iter().zip(&prediction.classes).enumerate() {
        *tally.entry(pair).or_insert(0.0) += test.weights().map_or(1.0, |weights| weights[row]);
    }
    let name = |class: &ClassId| test.schema().classes[*class as usize].clone();
    let confusion =
        |((actual, predicted), rows)| Confusion { actual: name(actual), predicted: name(predicted), rows };
    tally.into_iter().map(confusion).collect()
}
