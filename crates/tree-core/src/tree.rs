//! One tree: its nodes, how a row moves through them, and what they predict.

mod condition;
mod estimates;
mod splits;
mod stats;
mod traits;
mod unpruned;

pub use condition::{Condition, Fallback, Multiway, Test, Values, cut_between};
pub use estimates::{Frequencies, most_probable};
pub use splits::{SplitNode, Splits};
pub use stats::{ClassCounts, Count, Criterion, errors, total_weight};
pub(crate) use traits::check_shape;
pub use traits::{AnyTree, Exemplar, LeafDistribution, Node, NodeId, Router, Rule, Step, Tree, TreeKind};
pub use unpruned::UnprunedTree;
