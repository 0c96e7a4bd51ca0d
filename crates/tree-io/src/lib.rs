//! Reads CSV, ARFF and Parquet files into treebench data sets.

mod options;

pub use options::ReadOptions;
