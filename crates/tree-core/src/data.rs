//! Data on its way to a tree.
//!
//! A [`Table`] holds named columns of values, and a [`Dataset`] adds the [`Target`]. Ranking its columns gives a
//! [`TrainSet`], whose [`Columns`] an [`Encoder`] may prepare further. Each tree grows from a [`Sample`] of those.

mod bins;
mod categories;
mod codes;
mod column;
mod columns;
mod copies;
mod dataset;
mod encoder;
mod encoding;
mod rank;
mod recipe;
mod sample;
mod schema;
mod table;
mod target;
mod train_set;
mod value;
mod weights;

pub(crate) use bins::BinSearch;
pub use bins::cut_between;
#[cfg(feature = "persist")]
pub(crate) use categories::CategoryLists;
pub use categories::{CategoryMap, FEW_CATEGORIES, directions};
pub use codes::{Code, Codes};
pub use column::Column;
pub use columns::Columns;
pub(crate) use copies::Copies;
pub use dataset::Dataset;
pub use encoder::Encoder;
pub use encoding::{Binning, Encoding, Preprocessing};
pub use recipe::{Change, Recipe, bin_midpoint, equal_width_edges};
pub use sample::{Response, Sample};
pub use schema::{ClassId, Feature, FeatureKind, Schema, sort_classes};
pub use table::{Input, Table, TableCell};
pub use target::Target;
pub(crate) use target::number_labels;
pub use train_set::TrainSet;
pub use value::{Block, UNSEEN, Value};
