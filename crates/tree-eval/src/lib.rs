//! The treebench harness: resampling, tuning, measures and saved results. It is handed its learners and data.
//!
//! A [`Study`] runs each [`Entrant`] (a learner configuration: ours or an [`Outside`] one, perhaps tuned over a
//! [`Grid`]) on each fold of each [`Task`] (a data set with its folds). Each such job is independent and gives one
//! [`Record`]. A [`Run`] collects the records, in memory or in a folder that survives being killed, into [`Results`].
//!
//! Each module uses only those before it: [`measures`], [`resampling`], [`tuning`], [`outside`], [`results`], [`study`].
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

#![forbid(unsafe_code)]

mod digest;
pub mod limits;
pub mod measures;
pub mod outside;
pub mod resampling;
pub mod results;
pub mod study;
pub mod tuning;

pub use measures::{Measure, Scores};
pub use outside::{Answer, Job, Outside};
pub use resampling::Resampling;
pub use results::{Existing, Record, Results};
pub use study::{Entrant, Run, Shard, Study, Task};
pub use tuning::{Grid, Tuning};
