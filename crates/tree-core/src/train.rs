//! From a learner and data to a model.

mod fit;
mod grid;
pub(crate) mod learner;
mod prune;
mod select;

pub use fit::FitOptions;
pub use grid::{Growth, GrowthGroup, growth_groups};
pub use learner::{AnyLearner, Learner};
pub use prune::{Pruner, Pruning};
