//! From a learner and data to a model.
//!
//! `fit.rs` has the sequence: encode the columns, choose the regularisation (`select.rs`), grow ([`Learner::grow`]),
//! prune ([`Pruner`]), and assemble the model.

mod bagging;
mod boosting;
mod distil;
mod fit;
mod grid;
mod growth;
mod held_out;
mod learner;
mod prune;
mod registry;
mod select;
mod settings;
mod validation;

pub use boosting::{BoostedTree, CutChoice, Gradients, Round, StepGrower, StepNode, StepShape, unpack};
pub use fit::FitOptions;
pub use grid::{GrowthGroup, growth_groups};
pub use growth::{Grown, GrowthLimits, Progress, Workspace};
pub use learner::{Abilities, Learner};
pub use prune::{LeafCost, Pruner, Pruning};
pub use registry::Registry;
pub use settings::ParameterInfo;
