//! Reads CSV, ARFF and Parquet files into treebench data sets.
