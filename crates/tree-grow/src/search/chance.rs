//! What a split on many categories gains by chance alone. Every learner that takes categories reads this rule.

use tree_core::data::{FEW_CATEGORIES, directions};

use crate::{Node, NodeResponse};

impl Node<'_> {
    /// Whether so many categories have enough rows here for a split on them to mean anything.
    pub fn has_evidence_for(&self, n_categories: usize) -> bool {
        n_categories <= FEW_CATEGORIES || self.rows.n_counted_rows() >= 2.0 * n_categories as f64
    }

    /// What is left of `gain` once chance is taken off, for `n_categories` divided among `n_branches`. It is negative if
    /// chance explains it all.
    ///
    /// As in adjusted R², each category past the first few explains its share of the remaining impurity. A split
    /// captures one of the directions in which the classes vary for each branch after the first.
    pub fn gain_beyond_chance(&self, gain: f64, n_categories: usize, n_branches: usize) -> f64 {
        if n_categories <= FEW_CATEGORIES {
            return gain;
        }
        let directions = match self.response {
            NodeResponse::Classes(classes) => {
                let share = |&total: &i64| total as f64 / self.rows.weight() as f64;
                directions(classes.totals.iter().map(share))
            }
            NodeResponse::Sums(_) => 1.0,
        };
        let freedom =
            (n_categories - FEW_CATEGORIES) as f64 / (self.rows.n_counted_rows() - n_categories as f64);
        gain - (self.impurity() - gain) * freedom / (directions / (n_branches - 1) as f64).max(1.0)
    }
}
