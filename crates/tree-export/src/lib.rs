//! Explains, draws and exports any treebench [`Model`](tree_core::Model), in the data's own names and units.
//!
//! ```
//! use tree_core::{Learner, ndarray::array};
//! use tree_export::{Format, ShowOptions};
//!
//! let fitted = tree_cart::Cart::published().fit(&array![[1.0], [2.0], [8.0]], &["low", "low", "high"])?;
//! let rules = tree_export::show(fitted.model(), Format::Rules, &ShowOptions::default())?;
//! assert!(rules.contains("if x0 > 5 then high"));
//! assert_eq!(tree_export::explain(fitted.model(), &[7.0])?.prediction, "high");
//! assert!(!tree_export::to_onnx(fitted.model())?.is_empty());
//! # Ok::<(), tree_core::Error>(())
//! ```

#![forbid(unsafe_code)]

mod answer;
mod decode;
mod draw;
mod explain;
mod json;
mod notes;
mod onnx;
mod outline;
mod parts;
mod rules;
mod show;
mod sql;
mod text;
mod value_set;
mod wording;

pub use answer::Answer;
pub use explain::{
    Check, ColumnSummary, Contribution, Contributions, Explanation, Path, Prediction, ShapSummary, Share,
    explain, summarize_shap,
};
pub use onnx::to_onnx;
pub use parts::{Cell, Exemplar, Named};
pub use show::{Depth, Format, ShowOptions, show, show_in_pieces};
pub use sql::{SqlOptions, to_sql};
pub use wording::{date, named_value};
