//! Saving and loading.

pub mod atomic;
pub(crate) mod format;
