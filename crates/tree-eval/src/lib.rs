//! The treebench harness: resampling, tuning, measures and saved results.

mod folder;
pub mod limits;
mod manifest;
mod measure;
mod record;
mod resampling;
mod results;

pub use manifest::{DatasetInfo, LearnerInfo, Machine, Manifest, TuningInfo};
pub use measure::{Measure, Scores};
pub use record::{MOST_CLASSES_KEPT, Predictions, Record, Status};
pub use resampling::Resampling;
pub use results::Results;
