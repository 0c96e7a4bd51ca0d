//! What each split gains, and each feature contributes.

use crate::model::{Aggregate, Model};
use crate::tree::{AnyTree, Count, NodeId, Stats};

impl dyn AnyTree {
    /// The fall in impurity from a node to its children, per row of the node. Rows that the node keeps for
    /// itself count as one more child.
    pub fn gain(&self, at: NodeId) -> f64 {
        let distribution = self.answers();
        let (own, criterion) = (distribution.stats(at), distribution.criterion());
        let mut kept: Vec<Count> = own.counts().to_vec();
        let mut cost = 0.0;
        for child in self.children(at).map(|child| distribution.stats(child)) {
            cost += child.cost(criterion);
            for count in child.counts() {
                if let Ok(position) = kept.binary_search_by_key(&count.class, |kept| kept.class) {
                    kept[position].weight -= count.weight;
                }
            }
        }
        kept.retain(|count| count.weight > 0.0);
        // `max` also turns the NaN of an empty node into 0.
        ((own.cost(criterion) - cost - Stats::Classes(&kept).cost(criterion)) / own.weight()).max(0.0)
    }
}

impl Model {
    /// Each input column's share of the fall in impurity, averaged over the trees. A split on several columns
    /// credits them equally. All are 0 if no split gains anything.
    pub fn feature_importances(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.schema.features.len()];
        for tree in &self.trees {
            let mut own = vec![0.0; totals.len()];
            for at in (0..tree.n_nodes() as NodeId).filter(|&at| !tree.children(at).is_empty()) {
                let features = deciding_features(&**tree, at);
                let credit = tree.gain(at) * tree.answers().stats(at).weight() / features.len() as f64;
                for feature in features {
                    own[self.encoder().map_or(feature, |encoder| encoder.source(feature))] += credit;
                }
            }
            // In a sum, a tree counts for as much as it gains.
            let own = if self.combination.aggregate == Aggregate::Mean { shares(own) } else { own };
            totals.iter_mut().zip(own).for_each(|(total, share)| *total += share);
        }
        shares(totals)
    }
}

/// Where a node competes with its children, their boxes decide.
fn deciding_features(tree: &dyn AnyTree, at: NodeId) -> Vec<usize> {
    match tree.rule(at) {
        rule if rule.keeps_rows() => {
            tree.children(at).flat_map(|child| tree.rule(child).features()).collect()
        }
        rule => rule.features(),
    }
}

fn shares(mut amounts: Vec<f64>) -> Vec<f64> {
    let total: f64 = amounts.iter().sum();
    if total > 0.0 {
        amounts.iter_mut().for_each(|amount| *amount /= total);
    }
    amounts
}
