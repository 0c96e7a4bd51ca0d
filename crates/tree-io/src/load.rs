//! Reading a table for training, for prediction, or as plain text.

pub(crate) mod cells;
pub(crate) mod model_reader;
pub(crate) mod pass;
pub(crate) mod rows;
pub(crate) mod training;
mod typed;
