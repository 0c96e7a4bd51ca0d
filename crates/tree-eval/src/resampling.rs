//! Dividing rows into training and test rows, as scikit-learn does.

mod copies;
mod folds;
mod listed;
mod related;
mod scheme;
mod splitters;

pub(crate) use folds::time_ranks;
pub use folds::{Folds, Split};
pub use listed::TestRow;
pub use scheme::Resampling;
pub(crate) use splitters::{UNTESTED, count_distinct};
