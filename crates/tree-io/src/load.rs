//! Reading a table for training, for prediction, or as plain text.

pub(crate) mod cells;
pub(crate) mod labelled;
pub(crate) mod rows;
