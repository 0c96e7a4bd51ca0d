//! Reading a table for training, for prediction, or as plain text.

pub(crate) mod cells;
mod model_reader;
mod pass;
pub(crate) mod rows;
pub(crate) mod training;
mod typed;

pub use model_reader::ModelReader;
pub(crate) use pass::Job;
