//! Data, traits and everything that a fitted tree model does.
//!
//! A [`Learner`] says how one tree grows. Pruning, shrinkage, ensembles, prediction and saving are written once, here,
//! for classes and for numbers. Most programs need only the names at this root.
//!
//! | Module | Holds | Uses |
//! | --- | --- | --- |
//! | [`params`] | Parameters and their spelling | |
//! | [`data`] | Tables, ranked columns, weights and encodings | `params` |
//! | [`tree`] | One tree: nodes, routing, statistics and leaf values | `data` |
//! | [`model`] | Fitted models and prediction | `tree` |
//! | [`train`] | The `Learner` trait and the fit sequence | `model` |
//! | `file` | Saving and loading, with the feature `persist` | `train` |

#![deny(unsafe_code)]

mod cancel;
pub mod data;
mod error;
#[cfg(feature = "persist")]
pub mod file;
#[doc(hidden)]
pub mod internal;
pub mod limits;
pub mod model;
pub mod params;
mod seed;
pub mod train;
pub mod tree;

pub use cancel::Cancel;
pub use data::{Dataset, Feature, FeatureKind, Schema, Table};
pub use error::{Error, ErrorKind, Result};
pub use model::{Classifier, Model, Regressor};
pub use ndarray;
pub use params::{ClassWeight, MaxFeatures, Preset, Teacher};
pub use seed::Seed;
pub use train::{Learner, Registry};
pub use tree::Criterion;
