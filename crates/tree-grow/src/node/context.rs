//! What stays the same for all nodes of one tree.

use tree_core::Criterion;
use tree_core::data::{Response, Sample};
use tree_core::internal::Pool;
use tree_core::train::GrowthLimits;

use super::coarse::CoarseBins;
use super::few_values::FewValues;
use super::histograms::Layout;
use super::impurity::Impurity;
use super::orders::Ordering;
use super::scale::TargetScale;
use crate::Scratch;

/// A smaller tree is not worth waking another thread.
const PARALLEL_TREE_CELLS: usize = 1 << 16;

/// How a column's cuts are found. All give the same gains to the last bit, so the choice affects time only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strategy {
    /// Sort the node's rows, and walk them.
    Sort,
    /// Compare every row with every other, in vector registers. It suits small nodes of two classes, and leaves the
    /// cuts in no order.
    Compare,
    /// Build a histogram with a bin per code, or read the one that the node has. It suits columns with few values.
    Count,
    /// Build a histogram of this many coarse bins, bound the gain inside each, and sort only the rows of the bins
    /// that could hold the best cut.
    Narrow(usize),
}

pub(crate) struct Context<'a> {
    pub sample: &'a Sample<'a>,
    pub limits: &'a GrowthLimits,
    pub impurity: Impurity,
    pub scale: TargetScale,
    pub is_parallel: bool,
    pub layout: Layout,
    pub scratch: &'a Pool<Scratch>,
    /// A quicker way for large nodes, if splits are by gain.
    pub coarse: Option<CoarseBins>,
    /// Two quicker ways for small nodes, if splits are by gain. A tree uses at most one.
    pub ordering: Ordering,
    pub few_values: FewValues,
    /// The strategy to take wherever it applies.
    #[cfg(test)]
    pub forced: Option<Strategy>,
}

impl<'a> Context<'a> {
    pub fn new(
        sample: &'a Sample<'a>,
        limits: &'a GrowthLimits,
        (criterion, splits_by_gain): (Criterion, bool),
        scratch: &'a Pool<Scratch>,
    ) -> Self {
        let (n_rows, n_features) = (sample.rows().len(), sample.columns().n_features());
        let is_parallel = rayon::current_num_threads() > limits.concurrent_trees
            && n_rows * n_features >= PARALLEL_TREE_CELLS;
        let (criterion, scale) = match sample.response() {
            Response::Classes { .. } => (criterion, TargetScale::default()),
            Response::Numbers(numbers) => (Criterion::Gini, TargetScale::new(numbers, sample)),
        };
        // Keeping histograms pays only if every node reads every column, and has many more rows than they have slots.
        let most_slots = if limits.features_per_split == n_features { n_rows / 16 } else { 0 };
        // Both see weights alone, so they cannot keep to a least number of rows that are counted otherwise.
        let splits_by_gain = splits_by_gain && (sample.sizes().is_none() || limits.min_leaf_rows == 0.0);
        let few_values =
            if splits_by_gain { FewValues::new(sample, limits, criterion) } else { FewValues::default() };
        let may_order = splits_by_gain && few_values.blocks.is_empty();
        let layout = Layout::new(sample, scale, most_slots, is_parallel);
        Self {
            coarse: splits_by_gain
                .then(|| CoarseBins::new(sample, limits, (&layout, scale), is_parallel))
                .flatten(),
            ordering: if may_order { Ordering::new(sample, limits, criterion) } else { Ordering::default() },
            few_values,
            sample,
            limits,
            impurity: Impurity::new(criterion, sample),
            scale,
            is_parallel,
            layout,
            scratch,
            #[cfg(test)]
            forced: None,
        }
    }
}
