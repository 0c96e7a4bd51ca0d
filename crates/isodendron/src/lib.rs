//! Isodendron: decision trees that take the most even split and never look at labels.
//!
//! Labels only decide where growth stops and what leaves predict. The default cuts numbers at thresholds and takes
//! any table; `Isodendron::published()` is the original, which tests 32-bit integers for equality.
//!
//! ```
//! use isodendron::{Isodendron, Learner, ndarray::array};
//!
//! let rows = array![[1.0, 5.0], [2.0, 4.0], [8.0, 5.0], [9.0, 4.0]];
//! let model = Isodendron::default().max_depth(3).fit(&rows, &["low", "low", "high", "high"])?;
//! assert_eq!(model.predict(&array![[7.5, 4.0]])?[0], "high");
//! # Ok::<(), isodendron::tree_core::Error>(())
//! ```

#![forbid(unsafe_code)]

mod blob;
mod cohesion;
mod integers;
mod islands;
#[cfg(feature = "persist")]
pub mod isod;
mod modes;
mod offer;
mod params;
mod settings;
mod split;
mod spread;
mod update;
mod weighing;

pub use blob::{Blob, BlobNode};
pub use modes::{Modes, Summary};
pub use params::Isodendron;
pub use settings::{Decay, Fraction, Numeric, Ties};
pub use tree_core::{self, Classifier, Error, Learner, MaxFeatures, Regressor, Table, Teacher, ndarray};
pub use update::{Diagnostics, EmptiedLeaf, Update};
