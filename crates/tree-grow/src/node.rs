//! A node's rows, and what they share with the rest of their tree.

mod coarse;
mod context;
mod few_values;
mod frame;
mod histograms;
pub(crate) mod impurity;
mod labelled;
mod orders;
mod response;
mod rows;
mod scale;

pub(crate) use coarse::{CoarseBins, N_BINS, Shortlist};
pub(crate) use context::{Context, Strategy};
pub(crate) use few_values::Block;
pub(crate) use frame::Frame;
#[cfg(test)]
pub(crate) use histograms::Layout;
pub(crate) use histograms::PARALLEL_CELLS;
pub(crate) use impurity::{Impurity, LIGHT_NODE, Sides, Squares, Terms, n_log_n, with_terms};
pub use labelled::Node;
pub(crate) use orders::{MOST_ORDERED, OrderDealer, Orders, SECOND_CLASS, position, rank};
pub(crate) use response::{ClassPairs, Gathered};
pub use response::{NodeClasses, NodeResponse, NodeSums};
pub use rows::NodeRows;
pub(crate) use scale::{TargetScale, to_float, to_integer};
