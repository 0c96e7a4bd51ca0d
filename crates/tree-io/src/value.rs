//! What the text of one cell means.

pub(crate) mod amount;
pub(crate) mod date;
pub(crate) mod missing;
pub(crate) mod name;
pub(crate) mod notation;
pub(crate) mod number;
pub(crate) mod time;
