//! The default carving: top down, each node boxes the rows in which one class most exceeds its share.
//!
//! A carve is a two-way split. Its first child is the new cluster, and its second the rest of the old one.

mod axis;
mod moves;
mod search;

use tree_core::data::Sample;
use tree_core::params::CommonParams;
use tree_core::train::{Pruner, Pruning};
use tree_core::tree::{Count, Frequencies, Router, Splits, Tree, UnprunedTree};
use tree_core::{Criterion, Result};
use tree_grow::{Node, Scratch, Split, Splitter};

use crate::HypothesisTree;
use crate::exemplars::Exemplified;
use axis::Axis;
use search::Search;

struct Carver {
    bound_penalty: f64,
    pruning: Pruning,
    /// The weight of one tick.
    tick: f64,
}

impl Splitter for Carver {
    type Path = ();

    fn stop(&self, counts: &[Count]) -> bool {
        self.pruning.is_sure_to_close(counts)
    }

    fn split(&self, node: &Node<'_>, _: &mut (), scratch: &mut Scratch) -> Option<Split> {
        let mut axes = Vec::new();
        node.rows.draw_features(scratch, |features, _, scratch| {
            let before = axes.len();
            axes.extend(features.iter().filter_map(|&feature| Axis::new(&node.rows, feature, true, scratch)));
            axes.len() - before
        });
        Search::new(node, axes, self.bound_penalty, self.tick).best_box(scratch).map(Split::Test)
    }
}

pub(crate) fn grow(params: &HypothesisTree, sample: &Sample<'_>) -> Result<UnprunedTree> {
    let pruning = Pruning::new(&params.common, sample);
    let carver = Carver { bound_penalty: params.bound_penalty, pruning, tick: sample.tick() };
    tree_grow::grow(sample, &params.common, Criterion::Entropy, &carver)
}

pub(crate) fn finish(
    unpruned: &UnprunedTree,
    common: &CommonParams,
    sample: &Sample<'_>,
) -> Result<Tree<Splits, Exemplified>> {
    let UnprunedTree { splits, counts } = Pruner::new(unpruned, common)?.prune_as(common, sample).apply();
    let (n_classes, shrink) = (sample.set().n_classes(), common.shrink_for(sample));
    let frequencies = Frequencies::new(splits.nodes(), counts, n_classes, shrink, Criterion::Entropy);
    let answers = Exemplified::new(frequencies, &splits, sample)?;
    Tree::new(splits, answers)
}
