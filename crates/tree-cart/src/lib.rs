//! CART: exact binary decision trees and random forests.
//!
//! Each node takes the split that lowers Gini impurity or entropy most. The default prunes the tree and shrinks its
//! probabilities; `Cart::published()` is scikit-learn's unpruned tree.
//!
//! ```
//! use tree_cart::{Cart, Learner, ndarray::array};
//!
//! let rows = array![[1.0, 5.0], [2.0, 4.0], [8.0, 5.0], [9.0, 4.0]];
//! let model = Cart::default().max_depth(3).fit(&rows, &["low", "low", "high", "high"])?;
//! assert_eq!(model.predict(&array![[7.5, 4.0]])?[0], "high");
//! # Ok::<(), tree_cart::tree_core::Error>(())
//! ```

#![forbid(unsafe_code)]

mod params;

pub use params::Cart;
pub use tree_core::{
    self, Classifier, Criterion, Error, Learner, MaxFeatures, Regressor, Table, Teacher, ndarray,
};
pub use tree_grow::{BinaryLearner, GuardIds};
