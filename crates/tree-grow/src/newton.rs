//! The trees of gradient boosting: binary splits of greatest second-order gain, found in histograms of bins.
//!
//! A node's rows are a mask of bits, so dividing them is one comparison per 64 rows. Only the smaller child's
//! histograms are built, and the larger one's follow by subtraction.

mod gain;
mod grower;
mod masks;
mod records;
mod search;

pub(crate) use grower::{NewtonGrower, NewtonRules};
