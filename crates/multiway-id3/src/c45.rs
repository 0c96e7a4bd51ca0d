//! The default growth, after C4.5 (Quinlan, 1993 and 1996).

use std::f64::consts::LOG2_E;

use tree_core::Result;
use tree_core::data::{FEW_CATEGORIES, Sample};
use tree_core::tree::{Test, UnprunedTree};
use tree_grow::{Node, Runs, Scratch, Split, Splitter};

use crate::proposal::{Proposal, choose, multiway};
use crate::{Criterion, Mode, MultiwayId3};

/// A tree that will be pruned stops after this many cuts in a row that do not pay; what follows is nearly all noise.
const PATIENCE: usize = 2;

pub(crate) fn grow(learner: &MultiwayId3, sample: &Sample<'_>) -> Result<UnprunedTree> {
    let two_rows = (2.0 / sample.tick()) as i64;
    let splitter = C45 { learner, two_rows, is_pruned: learner.common.prune_for(sample) > 0.0 };
    tree_grow::grow(sample, &learner.common, learner.impurity(), &splitter)
}

struct C45<'a> {
    learner: &'a MultiwayId3,
    /// In ticks.
    two_rows: i64,
    is_pruned: bool,
}

impl Splitter for C45<'_> {
    /// How many cuts in a row, just above the node, gained less than they cost.
    type Path = usize;

    fn split(&self, node: &Node<'_>, losses: &mut usize, scratch: &mut Scratch) -> Option<Split> {
        let mut proposals = self.proposals(node, self.two_rows, scratch);
        if proposals.is_empty() && node.rows.least_leaf_ticks() < self.two_rows {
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
                let central = self.proposals(node, self.two_rows.max(node.rows.total_ticks() / 4), scratch);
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
        let least = node.rows.least_leaf_ticks();
        let filled = filled.max(least);
        if node.rows.total_ticks() < 2 * filled {
            return Vec::new();
        }
        let node = node.with_least_leaf(filled);
        node.rows.survey(scratch, |feature, scratch| {
            if !node.rows.is_categorical(feature) {
                return Proposal::best_cut(&node, feature, scratch);
            }
            // In a small table, bins would pass for ids.
            let may_be_ids = self.learner.mode != Mode::Binned
                || node.rows.column(feature).values().len() > self.learner.bins + 1;
            if may_be_ids && node.rows.is_id_like(feature) {
                return None;
            }
            let runs = node.runs(feature, scratch);
            let branches = runs.ticks();
            if branches.iter().any(|&ticks| ticks < least)
                || branches.iter().filter(|&&ticks| ticks >= filled).count() < 2
            {
                return None;
            }
            let share =
                if may_be_ids && branches.len() > FEW_CATEGORIES { real_share(&node, runs)? } else { 1.0 };
            Some(Proposal { feature, gain: share * node.multiway_gain(runs), cut: None })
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
    let thresholds = f64::from(high - low).min(node.rows.weight() - 1.0).max(1.0);
    let effective_classes = libm::exp2(node.impurity());
    let bits = libm::log2(thresholds) + (effective_classes - 2.0).max(0.0) * LOG2_E;
    let gain = proposal.gain - bits / node.rows.weight();
    (gain >= -node.tie()).then_some(Proposal { gain, ..proposal })
}

/// The share of a many-way split's gain that chance does not explain; `None` if there is none, or if its categories
/// mostly do not repeat. It is worked out in Gini impurity, where each branch gains by chance what each row leaves.
fn real_share(node: &Node<'_>, runs: &Runs) -> Option<f64> {
    let square = |ticks: i64| ticks as f64 * ticks as f64;
    let (total, branches) = (node.rows.total_ticks() as f64, runs.ticks().len() as f64);
    // Whole numbers keep the sum free of the order in which a run lists its classes.
    let squares = |run| runs.counts(run).iter().map(|count| i128::from(count.1).pow(2)).sum::<i128>() as f64;
    let after: f64 = runs.ticks().iter().enumerate().map(|(run, &ticks)| squares(run) / ticks as f64).sum();
    let before = node.class_ticks().iter().copied().map(square).sum::<f64>() / total;
    // The mean of a chi-squared variable, plus two standard deviations.
    let freedom = branches - 1.0 + 2.0 * (2.0 * (branches - 1.0)).sqrt();
    let chance = (total - after) * freedom / (node.rows.weight() - branches);
    (node.rows.weight() >= 2.0 * branches && after - before > chance).then(|| 1.0 - chance / (after - before))
}
