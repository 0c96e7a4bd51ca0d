//! The columns, labels and weights that a subtree reads.

use std::borrow::Cow;

use tree_core::data::{ClassId, Codes, Sample};

/// Smaller frames stay in the cache anyway.
const CACHED_CELLS: usize = 1 << 18;
/// A node is copied out once it holds less than one in this many of its frame's rows.
const SPARSENESS: usize = 4;

/// At first the whole sample. Deep nodes use few rows of each cache line, so they move to a copy of their own.
pub(crate) struct Frame<'a> {
    pub columns: Vec<Cow<'a, Codes>>,
    pub labels: Cow<'a, [ClassId]>,
    /// `None` if every row weighs one tick.
    pub ticks: Option<Cow<'a, [i64]>>,
}

impl<'a> Frame<'a> {
    pub fn new(sample: &'a Sample<'_>) -> Self {
        let set = sample.set();
        Self {
            columns: (0..set.n_features())
                .map(|feature| Cow::Borrowed(set.column(feature).codes()))
                .collect(),
            labels: Cow::Borrowed(set.labels()),
            ticks: sample.ticks().iter().any(|&ticks| ticks > 1).then(|| Cow::Borrowed(sample.ticks())),
        }
    }

    /// Whether a node of `n_rows` that reads `features` columns per level would gain by a copy.
    pub fn is_too_sparse_for(&self, n_rows: usize, features: usize) -> bool {
        self.labels.len() * self.columns.len() > CACHED_CELLS
            && n_rows * SPARSENESS < self.labels.len()
            && n_rows >= 64
            && features * 2 > self.columns.len()
    }

    /// A frame of `rows` alone, which are renumbered to match.
    pub fn compact(&self, rows: &mut [u32]) -> Self {
        fn select<T: Copy>(items: &[T], rows: &[u32]) -> Vec<T> {
            rows.iter().map(|&row| items[row as usize]).collect()
        }
        let frame = Self {
            columns: self.columns.iter().map(|codes| Cow::Owned(codes.select(rows))).collect(),
            labels: select(&self.labels, rows).into(),
            ticks: self.ticks.as_ref().map(|ticks| select(ticks, rows).into()),
        };
        rows.iter_mut().zip(0..).for_each(|(row, position)| *row = position);
        frame
    }
}
