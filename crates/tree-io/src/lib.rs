//! Reads tables into treebench data sets: CSV and its relatives, ARFF, JSON Lines, workbooks, Parquet and Arrow.
//!
//! [`read`] works out a file's dialect and column types, and refuses what is ambiguous. [`Rows`], [`read_row`]
//! and [`read_labelled`] read a file with the types that a model was trained on.
//!
//! `format` turns a source's bytes into the cells of `record`. `value` knows what one cell's text means, `column` what a
//! column's type is, and `load` puts the table together. Only `format` knows where a cell came from.
//!
//! ```
//! use tree_io::{ReadOptions, Source};
//!
//! let source = Source::bytes("pets.csv", "weight;class\n4,2;cat\n31;dog\n".as_bytes());
//! let pets = tree_io::read(&source, &ReadOptions::default())?.dataset;
//! assert_eq!(pets.rows().column(0).to_vec(), [4.2, 31.0]);
//! assert_eq!(pets.schema().classes, ["cat", "dog"]);
//! # Ok::<(), tree_core::Error>(())
//! ```

#![forbid(unsafe_code)]

// Each module uses only those above it.
pub mod limits;
mod options;
mod source;
mod wording;

mod record;
mod value;

mod format;

mod column;

mod load;

mod formula;
mod inspect;

pub use column::conventions::Conventions;
pub use column::label::check_classes;
#[cfg(feature = "arrow")]
pub use format::ARROW_TYPE_KEY;
pub use formula::escape_formula;
pub use inspect::{ColumnSummary, Inspection, inspect, suspects};
pub use load::cells::{column_names, read_cells};
pub use load::model_reader::ModelReader;
pub use load::rows::{Rows, read_row};
pub use load::training::{Features, Loaded, are_plain_names, read, read_features, read_labelled};
pub use options::{ReadOptions, TaskKind};
pub use source::Source;
