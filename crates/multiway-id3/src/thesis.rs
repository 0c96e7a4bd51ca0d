//! Growth as in the thesis: the greatest gain wins, even if it is zero or all rows go one way.

use tree_core::data::Sample;
use tree_core::train::{GrowthLimits, Workspace};
use tree_core::tree::{Condition, Fallback, Multiway, NodeId, Test, UnprunedTree};
use tree_core::{Criterion, Error, Result};
use tree_grow::{Node, Scratch, Split, Splitter};

use crate::MultiwayId3;
use crate::proposal::{Proposal, choose, multiway};

pub(crate) fn grow(
    learner: &MultiwayId3,
    sample: &Sample<'_>,
    limits: &GrowthLimits,
    workspace: &mut Workspace,
) -> Result<UnprunedTree> {
    let columns = sample.columns();
    if let Some(feature) = (0..columns.n_features()).find(|&feature| columns.get(feature).has_missing()) {
        return Err(Error::data(format!(
            "column {:?} has missing values, which multiway-id3 cannot take with growth=thesis; \
             fill them, or use growth=c45",
            columns.features()[feature].name
        )));
    }
    // A small branch does not change which split wins: it makes the node a leaf, which is done after growth.
    let mut limits = limits.clone();
    limits.min_leaf_rows = 0.0;
    tree_grow::grow(sample, &limits, &Thesis(learner), workspace)
}

/// The rows that `min_samples_leaf` is held against. A test that stops all its rows has them in one branch.
pub(crate) fn smallest_branch(tree: &UnprunedTree, at: NodeId) -> f64 {
    tree.children(at).chain([at]).map(|node| tree.counted_rows[node as usize]).fold(f64::INFINITY, f64::min)
}

struct Thesis<'a>(&'a MultiwayId3);

/// The candidates taken above a node: each a column, with the code of its threshold if it is numeric.
type Used = Vec<(usize, Option<u32>)>;

impl Splitter for Thesis<'_> {
    type Path = Used;

    fn criterion(&self) -> Criterion {
        self.0.impurity()
    }

    fn split(&self, node: &Node<'_>, used: &mut Used, scratch: &mut Scratch) -> Option<Split> {
        let mut proposals = node.rows.survey(scratch, |feature, scratch| {
            if node.rows.is_categorical(feature) {
                let is_new = !used.contains(&(feature, None));
                let gain = is_new.then(|| node.multiway_gain(node.runs(feature, scratch)))?;
                return Some(Proposal { feature, gain, cut: None });
            }
            let useless = Proposal { feature, gain: 0.0, cut: None };
            Some(Proposal::best_cut(node, feature, scratch).unwrap_or(useless))
        });
        proposals.sort_by_key(|proposal| !node.rows.is_categorical(proposal.feature));
        let &Proposal { feature, gain, cut } = choose(&proposals, self.0.criterion, node, scratch)?;
        let fallback = self.0.fallback();
        if node.rows.is_categorical(feature) {
            used.push((feature, None));
            return Some(Split::Test(Test::Multiway(Multiway {
                missing: None,
                ..multiway(node, feature, fallback, scratch)
            })));
        }
        // With nothing to gain, all of the column's thresholds tie, also those beyond this node's values.
        let code = match cut {
            Some((code, _)) if gain > node.tie() => code,
            _ => (0..).find(|&code| !used.contains(&(feature, Some(code))))?,
        };
        used.push((feature, Some(code)));
        let rows = node.rows.codes(feature, scratch).iter().zip(node.rows.weights());
        let left: i64 = rows.map(|(&own, weight)| weight * i64::from(own <= code)).sum();
        let right = node.rows.weight() - left;
        if left > 0 && right > 0 {
            let threshold = node.rows.column(feature).value_of(code);
            return Some(Split::Test(Test::If(Condition::at_most(feature, threshold, left > right))));
        }
        // The original never follows a threshold test that has one branch, so nothing below it needs growing.
        let dead_end = Multiway { feature, categories: Vec::new(), missing: None, fallback };
        (fallback == Fallback::Root).then_some(Split::Test(Test::Multiway(dead_end)))
    }
}
