//! Tests of the readers, a module per topic.

mod arff;
mod columns;
mod dialects;
mod formats;
mod labels;
mod large;
mod layouts;
#[cfg(feature = "parquet")]
mod parquet;
mod suspects;

use tree_core::{Dataset, Result};
use tree_io::{Loaded, ReadOptions, Source};

fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Loaded> {
    tree_io::read(&Source::bytes("t", bytes.as_ref().to_vec()), options)
}

#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> Dataset {
    read_with(bytes, &ReadOptions::default()).unwrap().dataset
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, parts: &[&str]) {
    let message = read_with(bytes, &ReadOptions::default()).map(|_| parts).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

/// Whether two tables are equal, missing values included.
fn same(a: &Dataset, b: &Dataset) -> bool {
    let bits = |data: &Dataset| data.rows().mapv(|cell| if cell.is_nan() { 1 } else { cell.to_bits() });
    a.schema() == b.schema() && a.labels() == b.labels() && bits(a) == bits(b)
}

fn notices(bytes: impl AsRef<[u8]>) -> String {
    read_with(bytes, &ReadOptions::default()).unwrap().notices.join("\n")
}

/// A table with `cells` as its one feature.
fn table<T: AsRef<str>>(cells: impl IntoIterator<Item = T>) -> String {
    cells.into_iter().fold("x,class\n".into(), |text, cell| format!("{text}\"{}\",a\n", cell.as_ref()))
}

/// The cells of a table's first feature, which must be no category.
#[track_caller]
fn first_column(data: &Dataset) -> Vec<f64> {
    assert!(!data.schema().features[0].is_categorical(), "{:?}", data.schema());
    data.rows().column(0).to_vec()
}

fn names(data: &Dataset) -> Vec<&str> {
    data.schema().features.iter().map(|feature| &*feature.name).collect()
}

fn bundled(name: &str) -> &'static str {
    treebench_datasets::find(name).unwrap().csv
}

fn case(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../datasets/cases/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
