//! The one thing that a learner tells the engine.

use tree_core::Criterion;
use tree_core::tree::Count;

use crate::{Node, RowOrder, Scratch, Split};

/// A learner's rule for dividing nodes.
pub trait Splitter: Sync {
    /// What a node inherits from the splits above it; usually `()`.
    type Path: Clone + Default + Send;

    /// The node's split, or `None` for a leaf. Its children inherit `path` as this leaves it.
    fn split(&self, node: &Node<'_>, path: &mut Self::Path, scratch: &mut Scratch) -> Option<Split>;

    /// The impurity of classes that gains are measured in.
    fn criterion(&self) -> Criterion {
        Criterion::Gini
    }

    /// The most leaves. With a limit, the split that lowers impurity most is always made next.
    fn max_leaves(&self) -> Option<usize> {
        None
    }

    /// Whether every split is found by [`GainSearch::on_node`](crate::GainSearch::on_node), for which small nodes then keep
    /// their rows sorted.
    fn splits_by_gain(&self) -> bool {
        false
    }

    /// The order of rows within children, for tie rules that depend on it.
    fn row_order(&self) -> RowOrder {
        RowOrder::Stable
    }

    /// Whether a node of classes with these counts is a leaf. Pure nodes, and those that the limits stop, always are.
    fn stop(&self, _counts: &[Count]) -> bool {
        false
    }
}
