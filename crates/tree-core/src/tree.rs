//! One tree: its nodes, how a row moves through them, and what they predict.

mod condition;
mod estimates;
mod kind;
mod rows_by_node;
mod splits;
mod stats;
mod traits;
mod unpruned;

pub use condition::{Condition, Fallback, Multiway, Test, Values};
pub(crate) use estimates::trust;
pub use estimates::{Estimates, StoredCounts, most_probable};
pub use kind::TreeKind;
pub use rows_by_node::RowsByNode;
pub use splits::{SplitNode, Splits};
pub use stats::{ClassCounts, Count, Criterion, Moments, NodeStats, Stats, total_weight};
pub(crate) use traits::check_shape;
pub use traits::{AnyTree, Exemplar, LeafDistribution, Node, NodeId, Router, Rule, Step, Tree};
pub use unpruned::UnprunedTree;
