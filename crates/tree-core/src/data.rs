//! Data on its way to a tree.

mod codes;
mod column;
mod dataset;
mod encode;
mod ids;
mod rank;
mod sample;
mod schema;
mod train_set;
mod value;
mod weights;

pub use codes::{Code, Codes};
pub use column::Column;
pub use dataset::Dataset;
pub use encode::{
    Binning, Change, Encoder, Encoding, Preprocessing, Recipe, bin_midpoint, equal_width_edges,
};
pub use ids::FEW_CATEGORIES;
pub use sample::Sample;
pub use schema::{ClassId, Feature, FeatureKind, Schema, sort_classes};
pub use train_set::TrainSet;
pub use value::{Block, UNSEEN, Value};
