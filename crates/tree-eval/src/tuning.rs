//! Choosing a learner's settings by cross-validation on its training rows.

mod grid;
mod inner_folds;

pub use grid::{Axes, Grid, Settings};
pub(crate) use grid::{combinations, fit_options};
pub use inner_folds::{Best, Tuning};
