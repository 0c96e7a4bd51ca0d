//! Each column's best split, and the choice among them.

use tree_core::tree::{Fallback, Multiway};
use tree_grow::{MissingSide, Node, Offer, Scratch, Split};

use crate::Criterion;

/// The split that one column puts forward.
#[derive(Clone, Copy)]
pub(crate) struct Proposal {
    pub feature: usize,
    pub gain: f64,
    /// A numeric column's last code on the left, and its side for missing values. `None` is a branch per category.
    pub cut: Option<(u32, MissingSide)>,
}

impl Proposal {
    /// A numeric column's allowed cut of greatest gain.
    pub fn best_cut(node: &Node<'_>, feature: usize, scratch: &mut Scratch) -> Option<Self> {
        let Offer::Best(best) = node.best_cut(feature, f64::NEG_INFINITY, scratch) else { return None };
        let Split::AtMost { code, missing_side, .. } = best.split else { return None };
        Some(Self { feature, gain: best.gain, cut: Some((code, missing_side)) })
    }

    /// The entropy of the branches' sizes.
    fn split_information(&self, node: &Node<'_>, scratch: &mut Scratch) -> f64 {
        let total = node.rows.weight();
        let term = |weight: i64| {
            let share = weight as f64 / total as f64;
            -share * libm::log2(share)
        };
        let Some((last_left, missing_side)) = self.cut else {
            return node.rows.totals(self.feature, scratch).iter().map(|&(_, weight)| term(weight)).sum();
        };
        let missing = node.rows.column(self.feature).missing_code();
        let is_left = |code: u32| match missing_side {
            MissingSide::Left => code == missing || last_left != missing && code <= last_left,
            MissingSide::Right => code <= last_left,
        };
        let rows = node.rows.codes(self.feature, scratch).iter().zip(node.rows.weights());
        let left: i64 = rows.map(|(&code, weight)| weight * i64::from(is_left(code))).sum();
        term(left) + term(total - left)
    }
}

/// The first of the proposals that tie for the best score.
pub(crate) fn choose<'p>(
    proposals: &'p [Proposal],
    criterion: Criterion,
    node: &Node<'_>,
    scratch: &mut Scratch,
) -> Option<&'p Proposal> {
    let tie = node.tie();
    let average = proposals.iter().map(|proposal| proposal.gain).sum::<f64>() / proposals.len() as f64;
    let score = |proposal: &Proposal| match criterion {
        Criterion::Entropy | Criterion::Gini => proposal.gain,
        Criterion::GainRatio if proposal.gain <= tie || proposal.gain < average - tie => 0.0,
        Criterion::GainRatio => proposal.gain / proposal.split_information(node, scratch),
    };
    let scores: Vec<f64> = proposals.iter().map(score).collect();
    let best = scores.iter().copied().fold(0.0, f64::max);
    scores.iter().position(|&score| score >= best - tie).map(|at| &proposals[at])
}

/// A branch for each category in the node, and one for its missing values. If it has none, later missing values take the heaviest branch.
pub(crate) fn multiway(
    node: &Node<'_>,
    feature: usize,
    fallback: Fallback,
    scratch: &mut Scratch,
) -> Multiway {
    let totals = node.rows.totals(feature, scratch);
    let mut categories: Vec<u32> = totals.iter().map(|&(code, _)| code).collect();
    let missing = match categories.pop_if(|code| *code == node.rows.column(feature).missing_code()) {
        Some(_) => Some(categories.len()),
        None => (0..totals.len()).rev().max_by_key(|&branch| totals[branch].1),
    };
    Multiway { feature, categories, missing, fallback }
}
