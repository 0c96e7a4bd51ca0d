//! Learners that are not ours, evaluated on the same folds by the same measures.

mod learner;
mod program;

pub(crate) use learner::fit;
pub use learner::{Answer, Details, Job, Outside};
pub use program::Program;
