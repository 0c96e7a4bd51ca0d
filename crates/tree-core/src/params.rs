//! Parameters: their declarations, those that all learners have, and their spelling in a spec.

mod common;
mod parameter;
mod spec;

pub use common::{AutoOr, ClassWeight, CommonParams, MaxFeatures, Preset};
pub use parameter::{Parameter, Setting};
pub use spec::{ParameterInfo, Registry, Spec, suggestion};
