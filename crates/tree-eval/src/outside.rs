//! Learners that are not ours, evaluated on the same folds by the same measures.

mod learner;
mod process;
mod program;
mod python_class;
mod size;
mod worker;

pub(crate) use learner::fit;
pub use learner::{Answer, Details, Job, Outside};
pub use program::Program;
pub use python_class::PythonClass;
pub use size::{Limited, SizeUnit};
pub use worker::PYTHON_ADAPTER;
