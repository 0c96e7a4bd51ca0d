//! What each split gains, and each feature contributes.

use crate::model::Model;
use crate::tree::{AnyTree, Count, NodeId, Rule, total_weight};

impl dyn AnyTree {
    /// The fall in impurity from a node to its children, per row of the node. Rows that the node keeps for
    /// itself count as one more child.
    pub fn gain(&self, at: NodeId) -> f64 {
        let answers = self.answers();
        let (own, criterion) = (answers.counts(at), answers.criterion());
        let mut kept: Vec<Count> = own.to_vec();
        let mut cost = 0.0;
        for child in self.children(at) {
            cost += criterion.cost(answers.counts(child));
            for count in answers.counts(child) {
                if let Ok(position) = kept.binary_search_by_key(&count.class, |kept| kept.class) {
                    kept[position].weight -= count.weight;
                }
            }
        }
        kept.retain(|count| count.weight > 0.0);
        // `max` also turns the NaN of an empty node into 0.
        ((criterion.cost(own) - cost - criterion.cost(&kept)) / total_weight(own)).max(0.0)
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
                let credit = tree.gain(at) * total_weight(tree.answers().counts(at)) / features.len() as f64;
                for feature in features {
                    own[self.encoder().map_or(feature, |encoder| encoder.source(feature))] += credit;
                }
            }
            totals.iter_mut().zip(shares(own)).for_each(|(total, share)| *total += share);
        }
        shares(totals)
    }
}

fn deciding_features(tree: &dyn AnyTree, at: NodeId) -> Vec<usize> {
    if let Rule::Test(test) = tree.rule(at) {
        return test.features().collect();
    }
    let sides = |child| if let Rule::Contest(sides) = tree.rule(child) { sides } else { Vec::new() };
    tree.children(at).flat_map(sides).map(|(feature, _)| feature).collect()
}

fn shares(mut amounts: Vec<f64>) -> Vec<f64> {
    let total: f64 = amounts.iter().sum();
    if total > 0.0 {
        amounts.iter_mut().for_each(|amount| *amount /= total);
    }
    amounts
}
