//! Fitted models, and all that they do. Nothing here needs the learner that made them.

mod blend;
mod bytewise;
mod classifier;
mod combination;
mod fitted;
mod importance;
mod operating_point;
mod predict;
mod regressor;
mod shap;

pub(crate) use blend::Blend;
pub use classifier::Classifier;
pub use combination::{Aggregate, Combination, Link};
pub use fitted::{Model, Origin, Size};
pub use operating_point::{CostMatrix, OperatingPoint};
pub use predict::Prediction;
pub(crate) use predict::Scratch;
pub use regressor::Regressor;
pub use shap::ShapExplainer;
