//! Data, traits and everything that a fitted tree classifier does.
//!
//! A learner decides how a tree grows ([`Learner`]) and how a row takes one step in it ([`Router`], over
//! [`Node`]s, ending at a [`LeafDistribution`]). Prediction, pruning, shrinkage, blending, bagging, importances
//! and saving are written once, here.
//!
//! Data flows from a [`Dataset`] (values) through a [`TrainSet`] (ranks) and a [`Sample`] (one tree's rows and
//! weights) to a [`Model`].

#[cfg(feature = "persist")]
pub mod atomic;
mod blend;
mod cancel;
mod classifier;
mod codes;
mod column;
mod condition;
mod counts;
mod cutback;
mod dataset;
mod draft;
mod encode;
mod error;
mod fit;
mod frequencies;
mod ids;
mod importance;
mod learner;
pub mod limits;
mod model;
mod parameter;
#[cfg(feature = "persist")]
mod persist;
mod predict;
pub mod radix;
mod rank;
mod rows;
mod sample;
mod schema;
mod seed;
mod shared;
mod sharing;
mod spec;
mod splits;
mod spreadsheet;
mod train_set;
mod tree;
mod trial;
mod vectorized;
mod weights;

pub use cancel::Cancel;
pub use classifier::Classifier;
pub use codes::{Code, Codes};
pub use column::Column;
pub use condition::{Condition, Fallback, Multiway, Test, Values, cut_between};
pub use counts::{ClassCounts, Count, Criterion, errors, total_weight};
pub use cutback::{Cutback, Pruning};
pub use dataset::Dataset;
pub use draft::Draft;
pub use encode::{Binning, Change, Encoder, Encoding, Intake, Recipe, bin_midpoint, equal_width_edges};
pub use error::{Error, ErrorKind, Result};
#[doc(hidden)]
pub use fearless_simd;
pub use fit::FitOptions;
pub use frequencies::{Frequencies, most_probable};
pub use ids::FEW_CATEGORIES;
pub use learner::{AnyLearner, Learner};
pub use model::{Model, Size};
pub use ndarray;
pub use parameter::{Parameter, Setting};
pub use predict::Prediction;

pub use rows::{Block, UNSEEN, Value};
pub use sample::Sample;
pub use schema::{ClassId, Feature, FeatureKind, Schema, sort_classes};
pub use seed::Seed;
pub use shared::{Amount, ClassWeight, MaxFeatures, Preset, Shared};
pub use sharing::{Growth, GrowthGroup, growth_groups};
pub use spec::{ParameterInfo, Registry, Spec, suggestion};
pub use splits::{SplitNode, Splits};
pub use spreadsheet::inert;
pub use train_set::TrainSet;
pub use tree::{AnyTree, Exemplar, LeafDistribution, Node, NodeId, Router, Rule, Step, Tree, TreeKind};
