//! The exact top-down growing engine behind treebench's learners, for classes and for numbers.
//!
//! A learner implements [`Splitter`]: given a [`Node`], it picks a [`Split`]. The node offers each column's [`Cuts`]
//! with their gains, its [`Runs`] of equal values, and a [`search`](NodeRows::search) over features with the tie rule.
//! [`grow`] does the rest: limits, partitioning, threads and the order of nodes.
//!
//! Gains are falls in impurity per unit of the node's weight. A numeric target is scaled to a variance of 1 first.
//! Weights and sums are in [fixed point](tree_core::data::Sample::weights), so they are exact, and neither threads nor
//! row order can change a tree.
//!
//! Each module uses only those before it: `split`, `buffers`, `blocks`, `node`, `search`, `engine`, `binary`, `teacher`.
//! `newton` stands apart: it grows CART's boosted trees, on bins.

#![forbid(unsafe_code)]

mod binary;
mod blocks;
mod buffers;
mod engine;
mod newton;
mod node;
mod search;
mod split;
mod teacher;

pub use binary::{BinaryLearner, BinaryRules, GainSearch, GuardIds};
pub use buffers::{Cuts, Runs, Scratch};
pub use engine::{Splitter, grow};
pub use node::{Node, NodeClasses, NodeResponse, NodeRows, NodeSums};
pub use split::{Candidate, MissingSide, Offer, RowOrder, Split, TIE};
pub use teacher::teacher_trees;

/// The lanes of a vector. A processor with narrower registers takes it in parts.
const LANES: usize = 16;
