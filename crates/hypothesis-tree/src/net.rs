//! Carving as published: epochs of routing every row, then boxing each cluster's errors.
//!
//! Ties are common, so every rounding and every order of summation here is the original's.
//! The test `published::matches_the_original` depends on them.

mod bits;
mod carve;
mod confidences;
mod contests;
mod matcher;
mod region;
mod sweep;
mod table;
mod train;

use tree_core::ndarray::ArrayView2;
use tree_core::{Model, Result};

pub(crate) use confidences::Confidences;
pub(crate) use contests::Contests;
pub(crate) use matcher::SOFTNESS;
pub(crate) use train::train;

/// Proposes the orders in which a carve tries features, in place of ordering them by their best ranges.
///
/// ```
/// use hypothesis_tree::ndarray::{ArrayView2, array};
/// use hypothesis_tree::{Error, FeatureOrdering, HypothesisTree, Learner};
///
/// struct LastFirst;
///
/// impl FeatureOrdering for LastFirst {
///     fn candidate_orderings(&self, bad: ArrayView2<f32>, _: ArrayView2<f32>) -> Result<Vec<Vec<usize>>, Error> {
///         Ok(vec![(0..bad.ncols()).rev().collect()])
///     }
/// }
///
/// let rows = array![[0.0, 0.0], [1.0, 1.0]];
/// let model = HypothesisTree::published().feature_ordering(LastFirst).fit(&rows, &[0, 1])?;
/// assert_eq!(model.predict(&rows)?, array![0, 1]);
/// # Ok::<(), Error>(())
/// ```
pub trait FeatureOrdering: Send + Sync {
    /// Called before each carve, perhaps from several threads, with the offsets from the cluster's anchor of
    /// the misclassified rows that remain and of the rows that it gets right. A weighted row appears once.
    ///
    /// Each order may leave features out. The best box over all orders is carved; an error ends the fit.
    fn candidate_orderings(
        &self,
        bad: ArrayView2<'_, f32>,
        good: ArrayView2<'_, f32>,
    ) -> Result<Vec<Vec<usize>>>;
}

/// What one epoch did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    /// Its number, from 0.
    pub index: usize,
    /// The rows, or their total weight, that were misclassified at its start.
    pub errors: f64,
    /// The clusters at its end, the root included.
    pub clusters: usize,
}

/// The number of epochs that the original reports for this fit; the greatest, for a forest.
/// It includes those that were skipped because they could change nothing.
/// `None` unless the model was fitted with [`Carving::Net`](crate::Carving::Net).
pub fn epochs(model: &Model) -> Option<usize> {
    let trees = model.trees().iter().filter_map(|tree| tree.downcast::<Contests, Confidences>());
    trees.map(|tree| tree.distribution().epochs).max()
}
