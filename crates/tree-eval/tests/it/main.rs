//! Tests that need none of the learners. Those of whole studies are in the `treebench` crate.

mod folds;
mod measures;
mod outside;
mod regression;

use ndarray::Array2;
use tree_core::data::ClassId;
use tree_core::{Dataset, Schema};

/// The cases of a file that `fixtures/make.py` wrote.
fn cases<T: serde::de::DeserializeOwned>(lines: &str) -> Vec<T> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Rows whose one column is their number.
fn labelled(labels: &[ClassId], n_classes: usize, weights: Option<Vec<f64>>) -> Dataset {
    let schema = Schema::numeric(1, (0..n_classes).map(|class| class.to_string()).collect());
    let rows = Array2::from_shape_fn((labels.len(), 1), |(row, _)| row as f64);
    Dataset::new(schema, rows, labels.to_vec(), weights).unwrap()
}
