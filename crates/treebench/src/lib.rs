//! Decision trees, boosting and small readable trees, compared fairly.
//!
//! This crate lists the learners and gathers the other crates. To use one learner alone, depend on its own crate.

#![deny(unsafe_code)]

#[cfg_attr(not(feature = "openml"), path = "address_offline.rs")]
mod address;
mod assessment;
mod baseline;
mod data;
#[cfg(feature = "openml")]
pub mod download;

#[cfg(doctest)]
mod manual;
mod model_file;
#[cfg(feature = "openml")]
pub mod openml;
mod plan;
mod registry;
mod tuned;

pub use assessment::{Assessment, CalibrationBin, Confusion, Importance, evaluate};
pub use baseline::{Baseline, Majority, Mean};
pub use data::{Located, load, locate};
pub use model_file::{is_model_file, load_model};
pub use plan::{DataEntry, LearnerEntry, Plan, SizeEntry};
pub use registry::registry;
pub use tree_core;
pub use tree_eval;
pub use tree_export;
pub use tree_io;
pub use tuned::{Tuned, tune};
