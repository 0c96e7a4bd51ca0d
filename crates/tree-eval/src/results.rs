//! A study's results, in memory and in a folder.

mod folder;
mod load;
mod lock;
mod manifest;
mod merge;
mod record;
mod tables;

pub use folder::Existing;
pub(crate) use folder::{Folder, protect_inputs};
pub(crate) use load::FORMAT;
pub(crate) use manifest::VERSION;
pub use manifest::{Budget, DatasetInfo, LearnerInfo, Machine, Manifest, TuningInfo};
pub use merge::Results;
pub use record::{Record, Status};
pub(crate) use tables::{table, write_results};
