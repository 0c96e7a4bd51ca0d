//! The default growth, after C4.5 (Quinlan, 1993).

use tree_core::{Draft, Result, Sample, Test};
use tree_grow::{Node, Scratch, Split, Splitter};

use crate::proposal::{Proposal, choose, multiway};
use crate::{Mode, MultiwayId3};

pub(crate) fn grow(learner: &MultiwayId3, sample: &Sample<'_>) -> Result<Draft> {
    let splitter = C45 { learner, two_rows: (2.0 / sample.tick()) as i64 };
    tree_grow::grow(sample, &learner.shared, learner.impurity(), &splitter)
}

struct C45<'a> {
    learner: &'a MultiwayId3,
    /// In ticks.
    two_rows: i64,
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
            // In a small table, bins can look like ids.
            if node.rows.is_id_like(feature) && self.learner.mode != Mode::Binned {
                return None;
            }
            let runs = node.runs(feature, scratch);
            let is_allowed = runs.ticks().iter().all(|&ticks| ticks >= least)
                && runs.ticks().iter().filter(|&&ticks| ticks >= filled).count() >= 2;
            is_allowed.then(|| Proposal { feature, gain: node.multiway_gain(runs), cut: None })
        })
    }
}

impl Splitter for C45<'_> {
    type Path = ();

    fn split(&self, node: &Node<'_>, _: &mut (), scratch: &mut Scratch) -> Option<Split> {
        let mut proposals = self.proposals(node, self.two_rows, scratch);
        if proposals.is_empty() && node.rows.least_leaf_ticks() < self.two_rows {
            proposals = self.proposals(node, 1, scratch);
        }
        let &Proposal { feature, cut, .. } = choose(&proposals, self.learner.criterion, node, scratch)?;
        Some(match cut {
            Some((code, gaps)) => Split::AtMost { feature, code, gaps },
            None => Split::Test(Test::Multiway(multiway(node, feature, self.learner.fallback(), scratch))),
        })
    }
}
