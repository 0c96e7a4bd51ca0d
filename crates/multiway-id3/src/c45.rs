//! The default growth, after C4.5 (Quinlan, 1993 and 1996).

use std::f64::consts::LOG2_E;

use tree_core::Result;
use tree_core::data::Sample;
use tree_core::params::{AutoOr, Ensemble};
use tree_core::train::{GrowthLimits, Workspace};
use tree_core::tree::{Test, UnprunedTree};
use tree_grow::{Node, NodeResponse, Scratch, Split, Splitter};

use crate::proposal::{Proposal, choose, multiway};
use crate::{Criterion, Mode, MultiwayId3};

/// A tree that will be pruned stops after this many cuts in a row that do not pay; what follows is nearly all noise.
const PATIENCE: usize = 2;

pub(crate) fn grow(
    learner: &MultiwayId3,
    sample: &Sample<'_>,
    limits: &GrowthLimits,
    workspace: &mut Workspace,
) -> Result<UnprunedTree> {
    let is_pruned = match learner.common.regularisation.prune {
        AutoOr::Auto => learner.common.ensemble.kind() == Ensemble::Single,
        AutoOr::Fixed(price) => price > 0.0,
    };
    let splitter = C45 { learner, two_rows: (2.0 * sample.row_weight()) as i64, is_pruned };
    tree_grow::grow(sample, limits, &splitter, workspace)
}

struct C45<'a> {
    learner: &'a MultiwayId3,
    /// The fixed-point weight of two rows.
    two_rows: i64,
    is_pruned: bool,
}

impl Splitter for C45<'_> {
    /// How many cuts in a row, just above the node, gained less than they cost.
    type Path = usize;

    fn criterion(&self) -> tree_core::Criterion {
        self.learner.impurity()
    }

    fn split(&self, node: &Node<'_>, losses: &mut usize, scratch: &mut Scratch) -> Option<Split> {
        let mut proposals = self.proposals(node, self.two_rows, scratch);
        if proposals.is_empty() && node.rows.least_leaf() < self.two_rows {
            proposals = self.proposals(node, 1, scratch);
        }
        let mut criterion = self.learner.criterion;
        if criterion == Criterion::GainRatio && !proposals.is_empty() {
            let paying: Vec<_> =
                proposals.iter().filter_map(|&own| net_of_cost(own, node, scratch)).collect();
            if !paying.is_empty() {
                (proposals, *losses) = (paying, 0);
            } else if *losses >= PATIENCE && self.is_pruned {
                return None;
            } else {
                // The best of weak cuts tends to peel off a few rows. A central one can uncover an interaction.
                let central = self.proposals(node, self.two_rows.max(node.rows.weight() / 4), scratch);
                proposals = if central.is_empty() { proposals } else { central };
                (criterion, *losses) = (Criterion::Entropy, *losses + 1);
            }
        }
        let &Proposal { feature, cut, .. } = choose(&proposals, criterion, node, scratch)?;
        Some(match cut {
            Some((code, missing_side)) => Split::AtMost { feature, code, missing_side },
            None => Split::Test(Test::Multiway(multiway(node, feature, self.learner.fallback(), scratch))),
        })
    }
}

impl C45<'_> {
    /// Each column's best split with two branches that weigh at least `filled`.
    fn proposals(&self, node: &Node<'_>, filled: i64, scratch: &mut Scratch) -> Vec<Proposal> {
        let least = node.rows.least_leaf();
        let filled = filled.max(least);
        if node.rows.weight() < 2 * filled {
            return Vec::new();
        }
        let node = node.with_least_leaf(filled);
        node.rows.survey(scratch, |feature, scratch| {
            if !node.rows.is_categorical(feature) {
                return Proposal::best_cut(&node, feature, scratch);
            }
            let runs = node.runs(feature, scratch);
            let branches = runs.weights();
            if branches.iter().any(|&weight| weight < least)
                || branches.iter().filter(|&&weight| weight >= filled).count() < 2
            {
                return None;
            }
            let gain = node.multiway_gain(runs);
            // In a small table, bins would pass for rare categories.
            if self.learner.mode == Mode::Binned
                && node.rows.column(feature).values().len() <= self.learner.bins + 1
            {
                return Some(Proposal { feature, gain, cut: None });
            }
            let gain = node.gain_beyond_chance(gain, branches.len(), branches.len());
            (node.has_evidence_for(branches.len()) && gain >= 0.0).then_some(Proposal {
                feature,
                gain,
                cut: None,
            })
        })
    }
}

/// Charges a cut the bits that name its threshold, and one nat for each class share beyond the first that it fits
/// (Akaike's price). `None` if it cannot pay.
fn net_of_cost(proposal: Proposal, node: &Node<'_>, scratch: &mut Scratch) -> Option<Proposal> {
    if proposal.cut.is_none() {
        return Some(proposal);
    }
    // Counting the node's distinct values would take a sort; these two bounds on them serve as well.
    let codes = node.rows.codes(proposal.feature, scratch).iter();
    let (low, high) = codes.fold((u32::MAX, 0), |(low, high), &code| (low.min(code), high.max(code)));
    let thresholds = f64::from(high - low).min(node.rows.n_counted_rows() - 1.0).max(1.0);
    let further_classes = match node.response {
        NodeResponse::Classes(_) => (libm::exp2(node.impurity()) - 2.0).max(0.0),
        NodeResponse::Sums(_) => 0.0,
    };
    let cost = (libm::log2(thresholds) + further_classes * LOG2_E) / node.rows.n_counted_rows();
    let saved = node.information(proposal.gain);
    let gain = if saved > 0.0 { proposal.gain * (1.0 - cost / saved) } else { 0.0 };
    (saved >= cost - node.tie()).then_some(Proposal { gain, ..proposal })
}
