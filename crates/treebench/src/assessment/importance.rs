//! Permutation importance: how much worse a model does once a column is shuffled.

use ndarray::{ArrayView2, Axis};
use serde::Serialize;
use tree_core::data::Target;
use tree_core::tree::NodeId;
use tree_core::{Cancel, Dataset, Model, Result, Seed};
use tree_eval::Measure;
use tree_eval::measures::{TrueLabels, score_values};

const SHUFFLES: usize = 5;
/// A larger table is sampled.
const MOST_ROWS: usize = 10_000;

/// What shuffling one column does.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Importance {
    /// The column's name.
    pub column: String,
    /// The mean rise in the loss.
    pub rise: f64,
    /// Its standard deviation over the shuffles.
    pub sd: f64,
}

/// The loss that is used, and each column's importance in it. `test` is in the model's terms.
pub fn by_permutation(model: &Model, test: &Dataset, cancel: &Cancel) -> Result<(Measure, Vec<Importance>)> {
    let mut random = Seed::new(0);
    let mut counted: Vec<usize> =
        (0..test.n_rows()).filter(|&row| test.weights().is_none_or(|weights| weights[row] > 0.0)).collect();
    shuffle(&mut counted, &mut random);
    let test = test.select(&counted[..counted.len().min(MOST_ROWS)]);
    let measure = if model.schema().is_regression() { Measure::Rmse } else { Measure::Brier };
    let loss = |rows: ArrayView2<'_, f64>| -> Result<f64> {
        cancel.check()?;
        let scores = match test.target() {
            Target::Numbers(actual) => score_values(actual, &model.predict_values(rows)?, test.weights()),
            Target::Classes(_) => {
                TrueLabels::of(&test).score(&super::predict(model, rows, test.schema().classes.len())?)
            }
        };
        Ok(scores.get(measure).unwrap_or(f64::NAN))
    };

    let (usual, mut rows, mut importances) = (loss(test.rows())?, test.rows().to_owned(), Vec::new());
    let mut order: Vec<usize> = (0..test.n_rows()).collect();
    for ((at, feature), is_read) in model.schema().features.iter().enumerate().zip(columns_read(model)) {
        let mut rises = [0.0; SHUFFLES];
        for rise in rises.iter_mut().filter(|_| is_read) {
            shuffle(&mut order, &mut random);
            rows.column_mut(at).assign(&test.rows().column(at).select(Axis(0), &order));
            *rise = loss(rows.view())? - usual;
        }
        rows.column_mut(at).assign(&test.rows().column(at));
        let rises = ndarray::aview1(&rises);
        importances.push(Importance {
            column: feature.name.clone(),
            rise: rises.sum() / SHUFFLES as f64,
            sd: rises.std(1.0),
        });
    }
    importances.sort_by(|a, b| b.rise.total_cmp(&a.rise));
    Ok((measure, importances))
}

/// Whether any tree reads each of the model's columns.
fn columns_read(model: &Model) -> Vec<bool> {
    let mut is_read = vec![false; model.schema().features.len()];
    for tree in model.trees() {
        for feature in (0..tree.n_nodes() as NodeId).flat_map(|at| tree.rule(at).features()) {
            is_read[model.encoder().map_or(feature, |encoder| encoder.source(feature))] = true;
        }
    }
    is_read
}

fn shuffle(items: &mut [usize], random: &mut Seed) {
    (1..items.len()).rev().for_each(|last| items.swap(last, random.below(last + 1)));
}
