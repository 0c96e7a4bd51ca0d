//! Fitted models, and all that they do.

mod blend;
mod classifier;
mod fitted;
mod importance;
mod predict;

pub(crate) use blend::Blend;
pub use classifier::Classifier;
pub use fitted::{Model, Size};
pub use predict::Prediction;
pub(crate) use predict::Scratch;
