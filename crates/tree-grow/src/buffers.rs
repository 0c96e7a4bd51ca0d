//! Buffers that a worker reuses from column to column.

mod cuts;
mod runs;
pub(crate) mod sort;

pub(crate) use tree_core::internal::pages::slots;

use crate::{Candidate, LANES};
pub use cuts::Cuts;
pub use runs::Runs;

/// A worker's buffers. What a [`Node`](crate::Node) reports about a column lives here until the next question.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(crate) codes: Vec<u32>,
    pub(crate) starts: Vec<u32>,
    pub(crate) sorter: sort::Sorter,
    pub(crate) histogram: HistogramBuffers,
    pub(crate) cuts: Cuts,
    pub(crate) runs: Runs,
    pub(crate) totals: Vec<(u32, i64)>,
    pub(crate) grouping: GroupingBuffers,
    pub(crate) features: Vec<usize>,
    pub(crate) excesses: Vec<[f64; 2]>,
    pub(crate) screen: ScreenBuffers,
    pub(crate) rough_gains: Vec<f32>,
    pub(crate) rows_by_class: Vec<(u32, i32)>,
    pub(crate) class_ends: Vec<usize>,
    pub(crate) block_sums: Vec<BlockSums>,
    pub(crate) leaders: Vec<(usize, Candidate)>,
}

/// The most cuts of a column with few values. Each takes a vector register.
pub(crate) const MOST_CUTS: usize = 16;

/// What is known of each cut, in each of a block's columns.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct BlockSums {
    /// The weight on the left, and each side's sum of squared class counts.
    pub sides: [[[i32; LANES]; 3]; MOST_CUTS],
    /// They rise with the gain, and are 0 where a cut is not allowed.
    pub scores: [[f32; LANES]; MOST_CUTS],
    /// A score that no split on the column exceeds.
    pub ceilings: [f32; LANES],
    /// A bit for each column whose best split may not be among its cuts.
    pub has_other_splits: u64,
}

/// For dividing a column's runs into two groups.
#[derive(Debug, Default)]
pub(crate) struct GroupingBuffers {
    /// The runs, each with what they are ordered by.
    pub order: Vec<(f64, usize)>,
    /// For each run, whether it is in the best group so far.
    pub in_group: Vec<bool>,
}

/// Each row's weight and excess in 32 bits.
#[derive(Debug, Default)]
pub(crate) struct ScreenBuffers {
    pub weights: Vec<i32>,
    pub excesses: Vec<i32>,
}

/// For histograms over one column's codes.
#[derive(Debug, Default)]
pub(crate) struct HistogramBuffers {
    pub counts: Vec<i64>,
    pub pairs: PairBuffers,
    /// The most that a cut in each coarse bin could gain, and whether that is enough to look inside it.
    pub bounds: Vec<f64>,
    pub is_live: Vec<bool>,
}

/// For pairs of a weight and a sum: packed into one word for two light classes, and otherwise wide.
#[derive(Debug, Default)]
pub(crate) struct PairBuffers {
    pub packed: Vec<u64>,
    pub packed_bins: Vec<u64>,
    pub wide: Vec<[i64; 2]>,
    pub wide_bins: Vec<[i64; 2]>,
    pub deviation_bins: Vec<[i64; 4]>,
}

/// The first `len` slots of a buffer, zeroed.
#[inline]
pub(crate) fn zeros<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    let slots = slots(buffer, len);
    slots.fill(T::default());
    slots
}
