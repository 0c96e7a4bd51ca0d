//! What a learner is given to grow one tree, and what it gives back.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::data::Sample;
use crate::params::CommonParams;
use crate::train::Pruning;
use crate::tree::{AnyTree, NodeId, UnprunedTree};

/// The limits on one tree, as plain numbers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GrowthLimits {
    /// The most edges from the root to a leaf.
    pub max_depth: usize,
    /// The fewest [counted rows](Sample::n_counted_rows) that a node needs to be split.
    pub min_split_rows: f64,
    /// The fewest in a branch.
    pub min_leaf_rows: f64,
    /// The least fixed-point weight of a branch.
    pub min_leaf_weight: i64,
    /// The number of features to draw per split.
    pub features_per_split: usize,
    /// The features that a split tries even if they are not drawn.
    pub always_tried: Vec<usize>,
    /// The pruning that is sure to follow, which makes some growth needless.
    pub pruning: Option<Pruning>,
    /// How many trees grow at once. Those that fill the threads need not divide their own work.
    pub concurrent_trees: usize,
}

impl GrowthLimits {
    /// The limits that `common` sets for a lone tree on `sample`.
    pub fn new(common: &CommonParams, sample: &Sample<'_>) -> Self {
        let (growth, n_rows) = (&common.growth, sample.n_counted_rows());
        // The least limits never bind, however light the rows.
        let above = |least: f64, rows: f64| if rows > least { rows } else { 0.0 };
        let features_per_split = growth.max_features.of(sample.columns().n_features());
        let draws =
            features_per_split < sample.columns().n_features() && common.preset == crate::Preset::Default;
        Self {
            // No path is longer than the tree has conditions.
            max_depth: growth
                .max_depth
                .limit()
                .into_iter()
                .chain(common.regularisation.max_size)
                .fold(usize::MAX, usize::min),
            min_split_rows: above(2.0, growth.min_samples_split.of(n_rows)),
            min_leaf_rows: above(1.0, growth.min_samples_leaf.of(n_rows)),
            min_leaf_weight: ((growth.min_weight_fraction_leaf * sample.total_weight() as f64).ceil() as i64)
                .max(1),
            features_per_split,
            always_tried: if draws { thinly_spread(sample) } else { Vec::new() },
            pruning: None,
            concurrent_trees: 1,
        }
    }

    /// Whether a node of this depth and so many counted rows may be split.
    #[inline]
    pub fn may_split(&self, depth: usize, rows: f64) -> bool {
        depth < self.max_depth && rows >= self.min_split_rows
    }

    /// Limits under which one tree can be cut back to what either would have grown.
    pub(super) fn loosest(self, other: Self) -> Self {
        Self {
            max_depth: self.max_depth.max(other.max_depth),
            min_split_rows: self.min_split_rows.min(other.min_split_rows),
            min_leaf_rows: self.min_leaf_rows.min(other.min_leaf_rows),
            min_leaf_weight: self.min_leaf_weight.min(other.min_leaf_weight),
            pruning: self.pruning.zip(other.pruning).map(|(a, b)| if a.price < b.price { a } else { b }),
            ..self
        }
    }
}

/// The columns with more categories than rows per category. Each split on another column thins those rows further, so
/// a tree that passes such a column over cannot make up for it later.
fn thinly_spread(sample: &Sample<'_>) -> Vec<usize> {
    let columns = sample.columns();
    let is_thin = |&feature: &usize| {
        let n_categories = columns.get(feature).values().len();
        columns.is_categorical(feature) && (n_categories as f64).powi(2) > sample.n_counted_rows()
    };
    (0..columns.n_features()).filter(is_thin).collect()
}

/// What lasts from one tree to the next on the same thread.
#[derive(Default)]
pub struct Workspace {
    buffers: Option<Box<dyn Any + Send>>,
    /// If this is `Some`, a grower that knows the node where each row of its sample stops may leave them here, in a
    /// slot per row of the columns.
    pub leaf_of_row: Option<Vec<NodeId>>,
}

impl Workspace {
    /// The grower's own buffers, as it left them; and [`leaf_of_row`](Self::leaf_of_row).
    pub fn parts<T: Default + Send + 'static>(&mut self) -> (&mut T, Option<&mut Vec<NodeId>>) {
        if !self.buffers.as_ref().is_some_and(|buffers| buffers.is::<T>()) {
            self.buffers = Some(Box::new(T::default()));
        }
        let buffers = self.buffers.as_mut().and_then(|buffers| buffers.downcast_mut());
        (buffers.expect("the type was just checked"), self.leaf_of_row.as_mut())
    }
}

/// What growing yields.
#[derive(Clone)]
pub enum Grown {
    /// A tree that is yet to be pruned and given leaf values.
    Unpruned(Box<UnprunedTree>),
    /// A tree to be used as it is.
    Final(Arc<dyn AnyTree>),
}

impl From<UnprunedTree> for Grown {
    fn from(tree: UnprunedTree) -> Self {
        Self::Unpruned(Box::new(tree))
    }
}

/// The number of trees that a fit has grown so far, for another thread to show. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<AtomicUsize>);

impl Progress {
    /// The trees so far, those for validation included.
    pub fn trees_grown(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    pub(super) fn count_tree(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}
