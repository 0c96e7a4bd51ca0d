//! What is measured of a fitted model: the quality of its predictions, its size and its speed.

mod classes;
mod evaluate;
mod measure;
mod numbers;
mod predictions;
mod scoring;
mod size;

pub use classes::TrueLabels;
pub use evaluate::{Evaluation, evaluate};
pub(crate) use evaluate::{score_classes, score_model, score_numbers, true_values};
pub use measure::{Measure, Scores};
pub use numbers::score_values;
pub use predictions::{MOST_CLASSES_KEPT, Predictions};
pub use scoring::Scoring;
pub(crate) use size::measure_size;
pub use tree_io::TaskKind;
