//! Running every learner on every fold of every data set.

mod design;
mod entrant;
mod fitting;
mod message;
mod run;
mod storage;
mod task;

pub use design::{FoldJob, Shard, Study};
pub use entrant::Entrant;
pub use run::Run;
pub use storage::DataCache;
pub use task::Task;
