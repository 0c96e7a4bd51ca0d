//! The exact top-down growing engine behind treebench's learners.
//!
//! A learner implements [`Splitter`]: given a [`Node`], it picks a [`Split`]. The node offers each column's
//! [`Cuts`] with their gains, its [`Runs`] of class counts, and a [`search`](NodeRows::search) over features with
//! the tie rule. [`grow`] does the rest: limits, partitioning, threads and the order of nodes.
//!
//! Gains are falls in impurity per unit of the node's weight. Weights are in
//! [ticks](tree_core::data::Sample::ticks), whose sums are exact, so neither threads nor row order can change a tree.

mod binary;
mod cuts;
mod frame;
mod grower;
mod impurity;
mod node;
mod node_rows;

mod partition;
mod pieces;
mod runs;
mod scratch;
mod search;
mod sort;
mod subset;
mod tables;
#[cfg(test)]
mod tests;

pub use binary::{BinaryLearner, BinaryRules, GuardIds};
pub use cuts::{Cuts, MissingSide};
pub use grower::{Splitter, grow};
pub use node::Node;
pub use node_rows::NodeRows;
pub use partition::{RowOrder, Split};
pub use runs::Runs;
pub use scratch::Scratch;
pub use search::{Candidate, Offer, TIE};
