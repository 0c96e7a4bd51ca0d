//! Data, traits and everything that a fitted tree classifier does.
//!
//! A learner decides how a tree grows ([`Learner`]) and how a row takes one step in it ([`Router`], over
//! [`Node`]s, ending at a [`LeafDistribution`]). Prediction, pruning, shrinkage, blending, bagging, importances
//! and saving are written once, here.
//!
//! Data flows from a [`Dataset`] (values) through a [`TrainSet`] (ranks) and a [`Sample`] (one tree's rows and
//! weights) to a [`Model`].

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
pub use data::{Dataset, Feature, FeatureKind, Schema};
pub use error::{Error, ErrorKind, Result};
pub use model::{Classifier, Model};
pub use ndarray;
pub use params::{ClassWeight, MaxFeatures, Preset, Registry};
pub use seed::Seed;
pub use train::Learner;
pub use tree::Criterion;
