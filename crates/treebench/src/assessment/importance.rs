//! Permutation importance: how much worse a model does once a column is shuffled.

use serde::Serialize;
use tree_core::data::Target;
use tree_core::{Cancel, Dataset, Model, Result, Seed};
use tree_eval::Measure;
use tree_eval::measures::{TrueLabels, score_values};

use super::shuffled::{Predictions, Shuffler};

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
    let loss = |predicted: Predictions| match test.target() {
        Target::Numbers(actual) => {
            let scores = score_values(actual, &predicted.column(0).to_vec(), test.weights());
            scores.get(measure).unwrap_or(f64::NAN)
        }
        Target::Classes(_) => TrueLabels::of(&test).brier(predicted.view()),
    };

    let (mut shuffler, mut importances) = (Shuffler::new(model, test.rows()), Vec::new());
    let usual = loss(shuffler.usual()?);
    let mut order: Vec<usize> = (0..test.n_rows()).collect();
    for (at, feature) in model.schema().features.iter().enumerate() {
        let (mut rises, is_read) = ([0.0; SHUFFLES], shuffler.is_read(at));
        for rise in rises.iter_mut().filter(|_| is_read) {
            cancel.check()?;
            shuffle(&mut order, &mut random);
            *rise = loss(shuffler.shuffled(at, &order)?) - usual;
        }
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

fn shuffle(items: &mut [usize], random: &mut Seed) {
    (1..items.len()).rev().for_each(|last| items.swap(last, random.below(last + 1)));
}
