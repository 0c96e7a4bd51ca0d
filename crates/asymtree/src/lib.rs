//! Decision trees whose splits reward centroid asymmetry.
//!
//! A cut's asymmetry is how far one side's mean lies from the threshold, as a share of the column's range. The
//! [`Strategy`] says how it is weighed against the fall in impurity. `AsymTree::published()` is the additive rule of
//! the `asymtree` package on PyPI.
//!
//! ```
//! use asymtree::{AsymTree, Learner, ndarray::array};
//!
//! let rows = array![[1.0, 5.0], [2.0, 4.0], [8.0, 5.0], [9.0, 4.0]];
//! let model = AsymTree::default().lambda(0.5).fit(&rows, &["low", "low", "high", "high"])?;
//! assert_eq!(model.predict(&array![[7.5, 4.0]])?[0], "high");
//! # Ok::<(), asymtree::tree_core::Error>(())
//! ```

#![forbid(unsafe_code)]

mod asymmetry;
mod params;
mod split;

pub use params::{AsymTree, Strategy};
pub use tree_core::{
    self, Classifier, Criterion, Error, Learner, MaxFeatures, Regressor, Table, Teacher, ndarray,
};
pub use tree_grow::{BinaryLearner, GuardIds};
