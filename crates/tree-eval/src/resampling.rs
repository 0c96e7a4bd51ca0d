//! Dividing rows into training and test rows, as scikit-learn does.

mod folds;
mod scheme;
mod splitters;

pub use folds::{Folds, Split};
pub use scheme::Resampling;
pub(crate) use splitters::{UNTESTED, count_distinct};
