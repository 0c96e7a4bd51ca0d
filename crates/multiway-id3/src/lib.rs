//! Decision trees with one branch per category.
//!
//! A categorical column splits into all its values at once, so the tree reads in the data's own words. The default
//! grows much as C4.5 does; `MultiwayId3::published()` is the MixedDecisionTree of G. Muschetta's thesis.
//!
//! ```
//! use multiway_id3::{Learner, MultiwayId3, ndarray::array};
//!
//! let rows = array![[1.0, 5.0], [2.0, 4.0], [8.0, 5.0], [9.0, 4.0]];
//! let model = MultiwayId3::default().max_depth(3).fit(&rows, &["low", "low", "high", "high"])?;
//! assert_eq!(model.predict(&array![[7.5, 4.0]])?[0], "high");
//! # Ok::<(), multiway_id3::tree_core::Error>(())
//! ```
//!
//! Arrays hold only numbers. For categorical columns, give [`Learner::fit`] a [`Table`].

#![forbid(unsafe_code)]

mod c45;
mod params;
mod proposal;
mod thesis;

pub use params::{Criterion, Growth, Mode, MultiwayId3, Unseen};
pub use tree_core::{self, Classifier, Error, Learner, MaxFeatures, Regressor, Table, Teacher, ndarray};
