//! A tree as grown, before it is pruned and given leaf values.

use std::borrow::Cow;
use std::ops::Range;

use crate::Result;
use crate::data::Sample;
use crate::tree::Router;
use crate::tree::{Criterion, Estimates, NodeId, NodeStats, RowsByNode, Splits, check_shape};

/// Tests and training statistics, in breadth-first order.
#[derive(Clone, Debug)]
pub struct UnprunedTree {
    /// The nodes.
    pub splits: Splits,
    /// The training rows that reached each of them.
    pub stats: NodeStats,
    /// How many those are, as the limits on rows count them.
    pub counted_rows: Vec<f64>,
    /// The impurity in which gains and importances are given.
    pub criterion: Criterion,
}

impl UnprunedTree {
    /// The tree of these tests, with the statistics of the sample's rows. Refuses nodes that do not form a tree.
    pub fn from_splits(splits: Splits, sample: &Sample<'_>) -> Result<Self> {
        check_shape(splits.nodes())?;
        let rows = RowsByNode::route(&splits, sample.columns(), sample.rows());
        let (stats, counted_rows) = (rows.stats(&splits, sample), rows.counted_rows(&splits, sample));
        Ok(Self { splits, stats, counted_rows, criterion: Criterion::Gini })
    }

    /// The number of nodes.
    pub fn n_nodes(&self) -> usize {
        self.counted_rows.len()
    }

    /// A node's children.
    #[inline]
    pub fn children(&self, at: NodeId) -> Range<NodeId> {
        self.splits.children(at)
    }

    /// The tree that remains when the `closed` nodes become leaves.
    pub(crate) fn without_subtrees(&self, closed: &[bool]) -> Self {
        let (mut splits, mut kept) = (Splits::default(), vec![0]);
        while let Some(&at) = kept.get(splits.nodes().len()) {
            let test = self.splits.test(at).filter(|_| !closed[at as usize]);
            if test.is_some() {
                kept.extend(self.children(at));
            }
            splits.push(test.map(Cow::into_owned));
        }
        let counted_rows = kept.iter().map(|&at| self.counted_rows[at as usize]).collect();
        Self { splits, stats: self.stats.select(&kept), counted_rows, criterion: self.criterion }
    }

    /// The weight behind each node's estimate, for shrinkage, if that is not its own: class weights add no evidence.
    pub fn evidence(&self, sample: &Sample<'_>) -> Option<Vec<f64>> {
        let row_weight = sample.row_weight() * sample.quantum();
        (sample.has_relative_weights() && sample.sizes().is_some())
            .then(|| self.counted_rows.iter().map(|rows| rows * row_weight).collect())
    }

    /// The tests, and the leaf values under a shrinkage of so much weight. `sample` is the one that it grew from.
    pub fn into_parts(self, shrink: f64, sample: &Sample<'_>) -> (Splits, Estimates) {
        let evidence = self.evidence(sample).filter(|_| shrink > 0.0);
        let estimates =
            Estimates::new(self.splits.nodes(), self.stats, sample.n_outputs(), shrink, self.criterion);
        (self.splits, estimates.with_evidence(evidence.unwrap_or_default()))
    }
}
