//! Parameters: their declarations, those that all learners have, and their spelling in a spec.

mod boosting;
mod class_weight;
mod common;
mod decision;
mod distillation;
mod parameter;
mod spec;
mod values;

pub use boosting::{BoostingParameters, BoostingParams, Loss, Monotone, Trend};
pub use class_weight::ClassWeight;
pub use common::{CommonParams, Ensemble, EnsembleParams, GrowthParams, Parameters, RegularisationParams};
pub use decision::{Costs, Threshold};
pub use distillation::{DistillationParams, Teacher};
pub use parameter::{Parameter, Setting};
pub use spec::{Spec, suggestion};
pub use values::{AutoOr, MaxDepth, MaxFeatures, Preset, RowCount};
