//! From a fitted model and test rows to scores and predictions.

use std::ops::Range;
use std::time::Instant;

use ndarray::{ArrayView2, Axis};
use tree_core::data::Target;
use tree_core::model::Prediction;
use tree_core::{Dataset, Error, Model, Result};

use super::classes::{Losses, TrueLabels};
use super::measure::{Measure, Scores};
use super::numbers::score_values;
use super::predictions::{MOST_CLASSES_KEPT, Predictions};
use super::scoring::Scoring;
use super::size::measure_size;

/// With many classes, the most probabilities that are held at once.
const BLOCK_CELLS: usize = 1 << 22;

/// How one fitted model did on its test rows.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The value of each measure.
    pub scores: Scores,
    /// The prediction for each row.
    pub predictions: Predictions,
    /// What was done to the columns before the learner saw them, in words.
    pub encoding: Vec<String>,
}

/// Takes every measure of `model` on `test`, but the time of fitting. Columns are matched by name, and `test` must
/// list the model's classes.
pub fn evaluate(model: &Model, test: &Dataset, scoring: &Scoring) -> Result<Evaluation> {
    if test.schema().classes != model.schema().classes {
        return Err(Error::data("the rows have other classes than the model; read them with the model's"));
    }
    let rows = test.rows_for(model.schema())?;
    let rows = rows.as_standard_layout();
    let (mut scores, predictions) = score_model(model, rows.view(), test, scoring)?;
    measure_size(model, rows.view(), &Measure::ALL, &mut scores)?;
    let encoding =
        model.encoder().into_iter().flat_map(|encoder| encoder.steps()).map(String::from).collect();
    Ok(Evaluation { scores, predictions, encoding })
}

/// Every measure of quality, the time that `predict` took, and what a record keeps of its predictions.
pub(crate) fn score_classes(
    test: &Dataset,
    actual: &TrueLabels<'_>,
    predict: impl Fn(Range<usize>) -> Result<Prediction>,
) -> Result<(Scores, Predictions)> {
    let (n_rows, n_classes) = (test.n_rows(), test.schema().classes.len());
    let keeps_all = n_classes <= MOST_CLASSES_KEPT;
    let block_rows = if keeps_all { n_rows } else { BLOCK_CELLS / n_classes };
    let blocks = || (0..n_rows).step_by(block_rows).map(|start| start..n_rows.min(start + block_rows));
    let mut kept = test_rows(test);

    // First pass: predict, sum the losses, and keep the predictions.
    let (mut losses, mut seconds, mut only_block) = (Losses::new(actual), 0.0, None);
    for block in blocks() {
        let start = Instant::now();
        let Prediction { classes, probabilities } = predict(block.clone())?;
        seconds += start.elapsed().as_secs_f64();
        losses.add(probabilities.view());
        if keeps_all {
            kept.probabilities.extend(&probabilities);
        } else {
            for ((row, &label), &class) in probabilities.outer_iter().zip(&kept.truth[block]).zip(&classes) {
                kept.probabilities.extend([row[label as usize], row[class as usize]]);
            }
        }
        kept.predicted.extend(classes);
        only_block = (n_rows <= block_rows).then_some(probabilities);
    }

    // Second pass: rank the rows for the AUC. With several blocks, they are predicted again.
    let mut scores = actual.score_classes(&kept.predicted);
    let mut ranking = losses.finish(&mut scores);
    for block in blocks() {
        let again = || predict(block).map(|prediction| prediction.probabilities);
        ranking.add(only_block.take().map_or_else(again, Ok)?.view());
    }
    ranking.finish(&mut scores);
    scores.set(Measure::PredictSeconds, seconds);
    Ok((scores, kept))
}

/// [`score_classes`] for a numeric label, where predicting took `seconds`.
pub(crate) fn score_numbers(test: &Dataset, predicted: Vec<f64>, seconds: f64) -> (Scores, Predictions) {
    let mut scores = score_values(true_values(test), &predicted, test.weights());
    scores.set(Measure::PredictSeconds, seconds);
    (scores, Predictions { predicted_values: predicted, ..test_rows(test) })
}

/// Scores a model's predictions, where `rows` are the cells of `test` as the model reads them.
pub(crate) fn score_model(
    model: &Model,
    rows: ArrayView2<'_, f64>,
    test: &Dataset,
    scoring: &Scoring,
) -> Result<(Scores, Predictions)> {
    if !test.schema().is_regression() {
        let predict = |block: Range<usize>| model.predict_both(rows.slice_axis(Axis(0), block.into()));
        return score_classes(test, &TrueLabels::of(test).with_scoring(scoring).or_costs_of(model), predict);
    }
    let start = Instant::now();
    let predicted = model.predict_values(rows)?;
    Ok(score_numbers(test, predicted, start.elapsed().as_secs_f64()))
}

/// Each row's number; empty if the label is a class.
pub(crate) fn true_values(data: &Dataset) -> &[f64] {
    if let Target::Numbers(values) = data.target() { values } else { &[] }
}

/// What a record keeps of the test rows themselves.
fn test_rows(test: &Dataset) -> Predictions {
    Predictions {
        rows: (0..test.n_rows()).map(|row| test.row_number(row)).collect(),
        truth: test.labels().to_vec(),
        true_values: true_values(test).to_vec(),
        weights: test.weights().map(<[f64]>::to_vec),
        ..Predictions::default()
    }
}
