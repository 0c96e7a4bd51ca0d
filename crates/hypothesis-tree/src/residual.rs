//! The default carving: top down, each node boxes the rows in which one class most exceeds its share, or in which a
//! numeric target most exceeds, or falls short of, its mean.
//!
//! A carve is a two-way split. Its first child is the new cluster, and its second the rest of the old one.

mod axis;
mod moves;
mod search;

use tree_core::data::Sample;
use tree_core::train::{GrowthLimits, Workspace};
use tree_core::tree::{Condition, Test, UnprunedTree};
use tree_core::{Criterion, Result};
use tree_grow::{GainSearch, Node, NodeResponse, Scratch, Split, Splitter};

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
        let grouped = best_grouping(node, &axes, scratch);
        let carved = Search::new(node, axes, self.bound_penalty, self.row_weight).best_box(scratch);
        let best = carved
            .into_iter()
            .chain(grouped)
            .reduce(|best, next| if next.1 > best.1 + node.tie() { next } else { best });
        best.map(|(sides, _)| Split::Test(Test::Inside(sides)))
    }

    fn criterion(&self) -> Criterion {
        Criterion::Entropy
    }
}

/// The best box of one side on a column of many categories, with its gain beyond chance. A scan cannot find it where there
/// are many classes: the few rows of one class would have as large a sum in any categories that they fell into.
fn best_grouping(node: &Node<'_>, axes: &[Axis], scratch: &mut Scratch) -> Option<(Vec<Condition>, f64)> {
    let has_many_classes =
        matches!(node.response, NodeResponse::Classes(classes) if classes.totals.len() > 2);
    let grouping = |axis: &Axis| {
        let best = GainSearch::BEYOND_CHANCE.on_feature(node, axis.feature, 0.0, scratch).candidate()?;
        let Split::Test(Test::If(side)) = best.split else { return None };
        Some((vec![side], best.score))
    };
    let many = axes.iter().filter(|axis| has_many_classes && axis.has_many_categories());
    many.filter_map(grouping).max_by(|a, b| a.1.total_cmp(&b.1))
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
