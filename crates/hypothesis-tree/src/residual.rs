//! The default carving: top down, each node boxes the rows in which one class most exceeds its share, or in which a
//! numeric target most exceeds, or falls short of, its mean.
//!
//! A carve is a two-way split. Its first child is the new cluster, and its second the rest of the old one.

mod axis;
mod moves;
mod search;

use tree_core::data::Sample;
use tree_core::train::{GrowthLimits, Workspace};
use tree_core::tree::UnprunedTree;
use tree_core::{Criterion, Result};
use tree_grow::{Node, Scratch, Split, Splitter};

use crate::HypothesisTree;
use axis::Axis;
use search::Search;

struct Carver {
    bound_penalty: f64,
    /// The fixed-point weight of one row.
    row_weight: f64,
}

impl Splitter for Carver {
    type Path = ();

    fn split(&self, node: &Node<'_>, _: &mut (), scratch: &mut Scratch) -> Option<Split> {
        let mut axes = Vec::new();
        node.rows.draw_features(scratch, |features, _, scratch| {
            let before = axes.len();
            let all = features.iter().filter_map(|&feature| Axis::new(&node.rows, feature, true, scratch));
            axes.extend(all.filter(|axis| !axis.is_categorical() || node.has_evidence_for(axis.bins.len())));
            axes.len() - before
        });
        Search::new(node, axes, self.bound_penalty, self.row_weight).best_box(scratch).map(Split::Test)
    }

    fn criterion(&self) -> Criterion {
        Criterion::Entropy
    }
}

pub(crate) fn grow(
    params: &HypothesisTree,
    sample: &Sample<'_>,
    limits: &GrowthLimits,
    workspace: &mut Workspace,
) -> Result<UnprunedTree> {
    let carver = Carver { bound_penalty: params.bound_penalty, row_weight: sample.row_weight() };
    tree_grow::grow(sample, limits, &carver, workspace)
}
