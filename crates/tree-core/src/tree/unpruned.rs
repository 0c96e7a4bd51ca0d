//! A tree as grown, before it is cut back and given answers.

use std::ops::Range;

use crate::Result;
use crate::data::Sample;
use crate::params::CommonParams;
use crate::train::Pruner;
use crate::tree::{
    AnyTree, ClassCounts, Count, Criterion, Frequencies, Node, NodeId, Router, Splits, Test, Tree,
};

/// Tests and class counts, in breadth-first order.
#[derive(Clone, Debug, Default)]
pub struct UnprunedTree {
    /// The nodes.
    pub splits: Splits,
    /// The training rows that reached each of them.
    pub counts: ClassCounts,
}

impl UnprunedTree {
    /// Adds the next node; see [`Splits::push`].
    pub fn push(&mut self, counts: impl IntoIterator<Item = Count>, test: Option<Test>) {
        self.splits.push(test);
        self.counts.push(counts);
    }

    /// The number of nodes.
    pub fn n_nodes(&self) -> usize {
        self.counts.n_nodes()
    }

    /// A node's children.
    #[inline]
    pub fn children(&self, at: NodeId) -> Range<NodeId> {
        self.splits.nodes()[at as usize].children()
    }

    /// The usual finish: cuts back to the limits in `shared`, prunes, and shrinks.
    pub fn finish(
        &self,
        common: &CommonParams,
        sample: &Sample<'_>,
        criterion: Criterion,
    ) -> Result<Box<dyn AnyTree>> {
        let pruned = Pruner::new(self, common)?.prune_as(common, sample).apply();
        pruned.into_tree(common, sample, criterion)
    }

    /// The tree as it stands, answering with shrunk [`Frequencies`].
    pub fn into_tree(
        self,
        common: &CommonParams,
        sample: &Sample<'_>,
        criterion: Criterion,
    ) -> Result<Box<dyn AnyTree>> {
        let (n_classes, shrink) = (sample.set().n_classes(), common.shrink_for(sample));
        let answers = Frequencies::new(self.splits.nodes(), self.counts, n_classes, shrink, criterion);
        Ok(Box::new(Tree::new(self.splits, answers)?))
    }
}
