//! Boosting, with this crate alone.

mod cases;
mod twin;

use tree_cart::Cart;
use tree_core::data::Target;
use tree_core::ndarray::Array2;
use tree_core::{Dataset, Model, Registry, Schema};

/// `settings` are those of a spec of `cart`.
fn fit(settings: &str, data: &Dataset) -> Model {
    let learner = Registry::default().with::<Cart>().parse(&format!("cart:{settings}")).unwrap();
    learner.train(&learner.prepare(data).unwrap(), &Default::default()).unwrap()
}

/// With no classes, the target is a number.
fn dataset(rows: Array2<f64>, target: &[f64], n_classes: usize, weights: Option<Vec<f64>>) -> Dataset {
    let schema = Schema::numeric(rows.ncols(), (0..n_classes).map(|class| class.to_string()).collect());
    let target = match n_classes {
        0 => Target::Numbers(target.to_vec()),
        _ => Target::Classes(target.iter().map(|&class| class as u32).collect()),
    };
    Dataset::with_target(schema, rows, target, weights).unwrap()
}

/// Each row's number, or its probabilities.
fn outputs(model: &Model, rows: &Array2<f64>) -> Vec<f64> {
    match model.schema().is_regression() {
        true => model.predict_values(rows).unwrap().to_vec(),
        false => model.predict_proba(rows).unwrap().into_iter().collect(),
    }
}
