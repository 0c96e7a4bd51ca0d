//! Reads CSV, ARFF and Parquet files into treebench data sets.
//!
//! [`read`] works out a file's dialect and column types, and refuses what is ambiguous. [`Rows`], [`read_row`]
//! and [`read_labelled`] read a file with the types that a model was trained on.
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

pub use formula::escape_formula;
pub use inspect::{ColumnSummary, Inspection, inspect};
pub use load::cells::read_cells;
pub use load::labelled::{Loaded, read, read_labelled};
pub use load::rows::{Rows, read_row};
pub use options::ReadOptions;
pub use source::Source;
