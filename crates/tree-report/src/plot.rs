//! Figures as SVG text that stands alone and can also be put inside a page.

mod axis;
mod bars;
mod canvas;
mod critical;
mod dataset;
mod tradeoff;

pub use bars::ratio_chart;
pub(crate) use critical::critical_difference;
pub(crate) use dataset::dataset;
pub(crate) use tradeoff::{Point, tradeoff};
