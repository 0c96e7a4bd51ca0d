//! What is measured of a fitted model: the quality of its predictions, its size and its speed.

mod classes;
mod evaluate;
mod measure;
mod predictions;
mod size;

pub use classes::TrueLabels;
pub(crate) use evaluate::{Evaluation, evaluate, evaluate_model};
pub use measure::{Measure, Scores, TaskKind};
pub use predictions::{MOST_CLASSES_KEPT, Predictions};
pub(crate) use size::measure_size;
