//! A tree of clusters, each a box around one training row, carved out of its parent by Kadane scans.
//! Every prediction ends at a stored training row.
//!
//! ```
//! use hypothesis_tree::{HypothesisTree, Learner, ndarray::array};
//!
//! let rows = array![[1.0, 5.0], [2.0, 4.0], [5.0, 5.0], [6.0, 4.0], [9.0, 5.0], [10.0, 4.0]];
//! let model = HypothesisTree::default().fit(&rows, &["out", "out", "in", "in", "out", "out"])?;
//! assert_eq!(model.predict(&array![[5.5, 4.5], [9.5, 4.5]])?, array!["in", "out"]);
//! # Ok::<(), hypothesis_tree::Error>(())
//! ```
//!
//! [`HypothesisTree::default`] carves residuals, and takes categories, missing values and any units.
//! [`HypothesisTree::published`](Learner::published) reproduces the original program.

#![forbid(unsafe_code)]

mod exemplars;
mod kadane;
mod net;
mod params;
mod residual;

pub use net::{Epoch, FeatureOrdering, epochs};
pub use params::{Carving, HypothesisTree, MatchStrategy};
pub use tree_core::{self, Classifier, Error, Learner, MaxFeatures, Regressor, Table, Teacher, ndarray};

/// Below this many cells, handing work to other threads costs more than it saves.
const PARALLEL_CELLS: usize = 1 << 16;
