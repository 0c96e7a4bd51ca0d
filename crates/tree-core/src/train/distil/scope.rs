//! How far a search goes, and which splits it may make.

use super::bins::MOST_CATEGORIES;
use super::lesson::Lesson;
use crate::Cancel;
use crate::data::Sample;
use crate::train::{GrowthLimits, Learner};

/// One search serves every budget up to this.
const LEAST_REACH: usize = 31;
/// The most conditions if there is no budget.
const USUAL_REACH: usize = 255;
/// Searches recurse, so their depth has a bound.
const DEEPEST: usize = 64;
/// So many levels each try half as many splits as the one above.
const WIDE_LEVELS: usize = 3;
/// Below so many levels, only the greedy split is tried.
const SEARCHED_LEVELS: usize = 5;
/// Allows for rounding in sums of rows.
const ROUNDING: f64 = 1e-6;

/// A learner's limits, in the units of a [`Lesson`].
#[derive(Clone)]
pub(super) struct Scope {
    /// The budget, rounded up so that similar ones share a search and still get the tree that they would alone.
    pub max_size: usize,
    pub max_depth: usize,
    /// The splits to try at the root.
    pub width: usize,
    /// The fewest real rows in a node that is split.
    pub min_split_rows: f64,
    /// The fewest real rows in a branch.
    pub min_leaf_rows: f64,
    pub min_leaf_weight: f64,
    pub cancel: Cancel,
}

/// The splits to try at the root. Among more categories than a search by gain can tell apart, the greedy split is better
/// than any that it would find.
pub(in crate::train) fn width(learner: &dyn Learner, sample: &Sample<'_>) -> usize {
    let has_too_many =
        |at| sample.columns().is_categorical(at) && sample.column(at).values().len() > MOST_CATEGORIES;
    let is_blind = learner.splits_by_gain() && (0..sample.columns().n_features()).any(has_too_many);
    if is_blind { 1 } else { learner.common().distillation.search }
}

impl Scope {
    pub fn new(learner: &dyn Learner, sample: &Sample<'_>, lesson: &Lesson) -> Self {
        let (common, limits) = (learner.common(), GrowthLimits::new(learner.common(), sample));
        let budget = learner.regularisation().max_size.unwrap_or(USUAL_REACH);
        let max_size = usize::MAX >> budget.max(LEAST_REACH).leading_zeros();
        Self {
            max_size,
            max_depth: common.growth.max_depth.limit().unwrap_or(DEEPEST).min(DEEPEST).min(max_size),
            width: width(learner, sample),
            min_split_rows: limits.min_split_rows,
            min_leaf_rows: limits.min_leaf_rows,
            min_leaf_weight: common.growth.min_weight_fraction_leaf * lesson.total_weight(),
            cancel: sample.cancel().clone(),
        }
    }

    /// Whether a node of so many real rows may have branches of so many. Two must have some; a further one, for a
    /// category that only synthetic rows bring here, may have none.
    pub fn allows(&self, real_rows: f64, branches: &[f64]) -> bool {
        real_rows + ROUNDING >= self.min_split_rows
            && branches.iter().all(|rows| rows + ROUNDING >= self.min_leaf_rows)
            && branches.iter().filter(|&&rows| rows > 0.0).count() >= 2
    }

    /// The splits to try at a node.
    pub fn width_at(&self, depth: usize) -> usize {
        match depth {
            ..WIDE_LEVELS => self.width.div_ceil(1 << depth),
            WIDE_LEVELS..SEARCHED_LEVELS => (self.width / 4).clamp(1, 2),
            _ => 1,
        }
    }
}
