//! One boosted tree: what its grower is given, and what it returns.

use std::sync::Arc;

use super::Gradients;
use crate::data::{Codes, Sample, Schema};
use crate::params::{Monotone, Trend, suggestion};
use crate::train::GrowthLimits;
use crate::tree::{AnyTree, Criterion, Estimates, Moments, NodeId, NodeStats, Router, Splits, Tree};
use crate::{Error, Result, Seed};

/// The thresholds that a node tries on each column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CutChoice {
    /// Every one.
    All,
    /// One at random. The sum of many such trees is smoother.
    Random,
}

/// The limits on each tree of one booster.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StepShape {
    /// The limits that all trees know.
    pub limits: GrowthLimits,
    /// The L2 penalty on leaf values.
    pub l2: f64,
    /// The least hessian of a branch.
    pub least_hessian: f64,
    /// The thresholds that a node tries.
    pub cuts: CutChoice,
    /// What a group of categories is pulled towards the node's mean by, as a hessian.
    pub category_smoothing: f64,
}

/// All that one tree is fitted to.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Round<'a> {
    /// The booster's rows and weights.
    pub sample: &'a Sample<'a>,
    /// A bit for each row that this tree grows on.
    pub in_sample: &'a [u64],
    /// The derivatives of the loss.
    pub gradients: &'a Gradients,
    /// The limits on the tree.
    pub shape: &'a StepShape,
    /// For each column, the way that values may move with it; empty if all are free.
    pub trends: &'a [Option<Trend>],
    /// The source of its random choices.
    pub seed: Seed,
}

/// Fits a tree to gradients. Several threads may share one.
pub trait StepGrower: Sync {
    /// Grows the tree, and leaves in `leaf_of_row` each row's position in [`BoostedTree::leaves`], sampled or not.
    fn grow(&self, round: &Round<'_>, leaf_of_row: &mut Codes) -> Result<BoostedTree>;
}

/// One boosted tree, before the learning rate.
#[derive(Clone, Debug, Default)]
pub struct BoostedTree {
    /// The nodes' tests.
    pub splits: Splits,
    /// What each node holds.
    pub nodes: Vec<StepNode>,
    /// The nodes where rows stop, in any order.
    pub leaves: Vec<NodeId>,
}

/// One node of a [`BoostedTree`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StepNode {
    /// What it adds to the score.
    pub value: f64,
    /// Twice the fall in the loss that its split gives, to second order; 0 for a leaf.
    pub gain: f64,
    /// The number of sampled rows that reach it, or their weight.
    pub cover: f64,
}

impl BoostedTree {
    /// The tree with every value multiplied by `factor`. Its squared errors are made to differ by the gains.
    pub(super) fn into_tree(self, factor: f64) -> Result<Arc<dyn AnyTree>> {
        let mut moments = vec![Moments::default(); self.nodes.len()];
        for (at, node) in self.nodes.iter().enumerate().rev() {
            let below: f64 =
                self.splits.children(at as NodeId).map(|child| moments[child as usize].squared_error).sum();
            moments[at] =
                Moments { weight: node.cover, mean: node.value * factor, squared_error: node.gain + below };
        }
        let estimates =
            Estimates::new(self.splits.nodes(), NodeStats::Moments(moments), 1, 0.0, Criterion::Gini);
        Ok(Arc::new(Tree::new(self.splits, estimates)?))
    }
}

/// Each column's trend, by its name; empty if there are none.
pub(super) fn trends(monotone: &Monotone, schema: &Schema, n_scores: usize) -> Result<Vec<Option<Trend>>> {
    let mut trends = vec![None; if monotone.0.is_empty() { 0 } else { schema.features.len() }];
    for (name, trend) in &monotone.0 {
        let names = || schema.features.iter().map(|feature| &*feature.name);
        let fault = match names().position(|own| own == name) {
            None => format!("there is no such column{}", suggestion(name, names())),
            Some(at) if schema.features[at].is_categorical() => {
                "its categories have no order; drop it".to_owned()
            }
            Some(_) if n_scores > 1 => "more than two classes have no order; drop it".to_owned(),
            Some(at) => {
                trends[at] = Some(*trend);
                continue;
            }
        };
        return Err(Error::usage(format!("monotone names {name:?}, but {fault}")));
    }
    Ok(trends)
}
