//! Saving and loading.

pub mod atomic;
mod envelope;
mod format;

pub use envelope::MAGIC;
