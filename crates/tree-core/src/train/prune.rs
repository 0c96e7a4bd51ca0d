//! Every way of turning subtrees into leaves: size limits, best-first selection and pruning.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Result;
use crate::data::Sample;
use crate::params::{AutoOr, CommonParams};
use crate::tree::{Count, Criterion, NodeId, Router, UnprunedTree, check_shape, errors, total_weight};

/// What `prune` means for one tree. The automatic rule counts Gini impurity in place of errors, which spares splits
/// that separate probabilities without changing the majority.
#[derive(Clone, Copy, Debug)]
pub struct Pruning {
    leaf_cost: fn(&[Count]) -> f64,
    price: f64,
}

impl Pruning {
    /// The rule for a tree on `sample`.
    pub fn new(common: &CommonParams, sample: &Sample<'_>) -> Self {
        let price = common.prune_for(sample);
        if price == 0.0 || common.prune != AutoOr::Auto {
            return Self { leaf_cost: errors, price };
        }
        // Isolating one stray row removes up to 2 of impurity among two classes, and 1 among very many. A condition
        // has to do half as much again.
        let impurity_per_error = 1.5 / Criterion::Gini.impurity(&sample.class_counts()).max(0.5);
        Self { leaf_cost: |counts| Criterion::Gini.cost(counts), price: impurity_per_error * price }
    }

    /// Whether a node with these counts will become a leaf whatever grows below it.
    pub fn is_sure_to_close(&self, counts: &[Count]) -> bool {
        self.price > 0.0 && (self.leaf_cost)(counts) <= self.price
    }
}

/// A [`UnprunedTree`] with some nodes marked to become leaves.
#[derive(Debug)]
pub struct Pruner<'a> {
    unpruned: &'a UnprunedTree,
    closed: Vec<bool>,
}

impl<'a> Pruner<'a> {
    /// Starts by closing what `max_depth` and `min_samples_split` forbid. A tree grown under looser limits thus
    /// becomes the tree that these would have grown.
    pub fn new(unpruned: &'a UnprunedTree, common: &CommonParams) -> Result<Self> {
        check_shape(unpruned.splits.nodes())?;
        let mut closed = Vec::with_capacity(unpruned.n_nodes());
        let (mut depth, mut level_end, mut next_level_end) = (0, 1, 1);
        for at in 0..unpruned.n_nodes() as NodeId {
            if at == level_end {
                (depth, level_end) = (depth + 1, next_level_end);
            }
            next_level_end = next_level_end.max(unpruned.children(at).end);
            closed.push(!common.may_split(depth, total_weight(unpruned.counts.of(at))));
        }
        Ok(Self { unpruned, closed })
    }

    /// Closes each node for which `stop` is true.
    pub fn close_where(mut self, stop: impl Fn(NodeId) -> bool) -> Self {
        self.closed.iter_mut().zip(0..).for_each(|(closed, at)| *closed = *closed || stop(at));
        self
    }

    /// Keeps the splits that growing best first would make until there are `max_leaves`.
    /// Of equal gains, the node that comes first breadth-first goes first.
    pub fn best_first(mut self, max_leaves: usize, criterion: Criterion) -> Self {
        let unpruned = self.unpruned;
        let cost = |at| criterion.cost(unpruned.counts.of(at));
        // The bits of non-negative floats order as the floats do.
        let gain = |at| (cost(at) - unpruned.children(at).map(cost).sum::<f64>()).max(0.0).abs().to_bits();
        let forbidden = std::mem::replace(&mut self.closed, vec![true; unpruned.n_nodes()]);
        let mut frontier = BinaryHeap::from([(gain(0), Reverse(0))]);
        let mut leaves = 1;
        while let Some((_, Reverse(at))) = frontier.pop() {
            let children = unpruned.children(at);
            if !forbidden[at as usize] && !children.is_empty() && leaves + children.len() - 1 <= max_leaves {
                self.closed[at as usize] = false;
                leaves += children.len() - 1;
                frontier.extend(children.map(|child| (gain(child), Reverse(child))));
            }
        }
        self
    }

    /// Bottom up, closes each subtree that saves no more than `prune` training errors per condition. 0 is off.
    pub fn prune(self, prune: f64) -> Self {
        if prune > 0.0 { self.prune_by(errors, prune) } else { self }
    }

    /// Prunes as `shared` says; see [`Pruning`].
    pub fn prune_as(self, common: &CommonParams, sample: &Sample<'_>) -> Self {
        let Pruning { leaf_cost, price } = Pruning::new(common, sample);
        if price > 0.0 { self.prune_by(leaf_cost, price) } else { self }
    }

    /// Bottom up, closes each subtree that lowers the summed `leaf_cost` by no more than `price` per condition.
    pub fn prune_by(mut self, leaf_cost: impl Fn(&[Count]) -> f64, price: f64) -> Self {
        // Cost and conditions stay apart, so that whole counts are compared without rounding.
        let mut subtrees = vec![(0.0, 0); self.unpruned.n_nodes()];
        for at in (0..self.unpruned.n_nodes() as NodeId).rev() {
            let as_leaf = leaf_cost(self.unpruned.counts.of(at));
            let children = self.unpruned.children(at);
            subtrees[at as usize] = (as_leaf, 0);
            if let Some(test) = self.unpruned.splits.test(at).filter(|_| !self.closed[at as usize]) {
                let below = &subtrees[children.start as usize..children.end as usize];
                let cost: f64 = below.iter().map(|subtree| subtree.0).sum();
                let conditions = test.complexity() + below.iter().map(|subtree| subtree.1).sum::<usize>();
                if !below.is_empty() && as_leaf - cost > price * conditions as f64 {
                    subtrees[at as usize] = (cost, conditions);
                } else {
                    self.closed[at as usize] = true;
                }
            }
        }
        self
    }

    /// The tree that remains.
    pub fn apply(&self) -> UnprunedTree {
        let mut kept = UnprunedTree::default();
        let mut queue = vec![0];
        while let Some(&at) = queue.get(kept.n_nodes()) {
            let test = self.unpruned.splits.test(at).filter(|_| !self.closed[at as usize]);
            if test.is_some() {
                queue.extend(self.unpruned.children(at));
            }
            kept.push(self.unpruned.counts.of(at).iter().copied(), test.map(Cow::into_owned));
        }
        kept
    }
}
