//! The treebench harness: resampling, tuning, measures and saved results. It is handed its learners and data.
//!
//! A [`Study`] runs each [`Entrant`] (a learner, perhaps tuned over a [`Grid`], or an [`Outside`] one) on each fold
//! of each [`Task`] (a data set with its [`Folds`]). Every such [`Piece`] is independent and gives one [`Record`].
//! A [`Run`] collects the records, in memory or in a folder that survives being killed, into [`Results`].
//!
//! ```
//! # fn compare(iris: tree_core::Dataset, registry: &tree_core::Registry) -> tree_core::Result<()> {
//! use tree_eval::{Entrant, Measure, Resampling, Study, Task};
//!
//! let resampling = Resampling { repeats: 3, ..Resampling::default() };
//! let tasks = vec![Task::new("iris", iris, None, &resampling)?];
//! let entrants = vec![Entrant::new("stump", registry.parse("cart:max_depth=1")?)];
//! for record in Study::new(tasks, entrants, resampling).run()?.records {
//!     println!("{:?}", record.scores.get(Measure::Accuracy));
//! }
//! # Ok(()) }
//! ```

mod entrant;
mod folder;
mod folds;
mod grid;
mod judge;
pub mod limits;
mod manifest;
mod measure;
mod outside;
mod quality;
mod record;
mod resampling;
mod results;
mod run;
mod splitters;
mod study;
mod tables;
mod task;
mod tuning;

pub use entrant::Entrant;
pub use folder::Existing;
pub use folds::{Folds, Split};
pub use grid::{Axes, Grid, Settings};
pub use manifest::{DatasetInfo, LearnerInfo, Machine, Manifest, TuningInfo};
pub use measure::{Measure, Scores};
pub use outside::{Answer, Details, Job, Outside, Program};
pub use quality::Truth;
pub use record::{MOST_CLASSES_KEPT, Predictions, Record, Status};
pub use resampling::Resampling;
pub use results::Results;
pub use run::Run;
pub use study::{Piece, Shard, Study};
pub use task::Task;
pub use tuning::Tuning;

const VERSION: &str = env!("CARGO_PKG_VERSION");
