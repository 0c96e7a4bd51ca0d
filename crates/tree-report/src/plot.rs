//! Figures, as drawings that can be written as SVG or PDF.

mod axis;
mod bars;
mod canvas;
mod critical;
mod dataset;
mod font;
mod pdf;
mod svg;
mod tradeoff;

pub use bars::ratio_chart;
pub(crate) use canvas::Drawing;
pub(crate) use critical::critical_difference;
pub(crate) use dataset::dataset;
pub(crate) use tradeoff::{Series, Tradeoff};
