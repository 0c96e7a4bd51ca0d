//! The columns, response and weights that a subtree reads.

use std::borrow::Cow;

use tree_core::data::{ClassId, Codes, Response, Sample};

/// Smaller frames stay in the cache anyway.
const CACHED_CELLS: usize = 1 << 18;
/// A node is copied out once it holds less than one in this many of its frame's rows.
const SPARSENESS: usize = 4;

/// At first the whole sample. Deep nodes use few rows of each cache line, so they move to a copy of their own.
pub(crate) struct Frame<'a> {
    pub columns: Vec<Cow<'a, Codes>>,
    pub response: FrameResponse<'a>,
    /// `None` if every weight is 1.
    pub weights: Option<Cow<'a, [i64]>>,
    /// See [`Sample::sizes`].
    pub sizes: Option<Cow<'a, [i64]>>,
    /// In a copy, each row's number in the sample, if that will be needed.
    sources: Option<Vec<u32>>,
    n_rows: usize,
}

pub(crate) enum FrameResponse<'a> {
    Classes(Cow<'a, [ClassId]>),
    Numbers(Cow<'a, [f64]>),
}

impl<'a> Frame<'a> {
    pub fn new(sample: &'a Sample<'_>) -> Self {
        let columns = sample.columns();
        Self {
            columns: (0..columns.n_features())
                .map(|feature| Cow::Borrowed(columns.get(feature).codes()))
                .collect(),
            response: match sample.response() {
                Response::Classes { labels, .. } => FrameResponse::Classes(labels.into()),
                Response::Numbers(numbers) => FrameResponse::Numbers(numbers.into()),
            },
            weights: (sample.total_weight() > sample.rows().len() as i64).then(|| sample.weights().into()),
            sizes: sample.sizes().map(Cow::Borrowed),
            sources: None,
            n_rows: columns.n_rows(),
        }
    }

    #[inline]
    pub fn weight(&self, row: u32) -> i64 {
        self.weights.as_ref().map_or(1, |weights| weights[row as usize])
    }

    /// A row's number in the sample.
    #[inline]
    pub fn source(&self, row: u32) -> u32 {
        self.sources.as_ref().map_or(row, |sources| sources[row as usize])
    }

    /// Whether a node of `n_rows` that reads `features` columns per level would gain by a copy.
    pub fn is_too_sparse_for(&self, n_rows: usize, features: usize) -> bool {
        self.n_rows * self.columns.len() > CACHED_CELLS
            && n_rows * SPARSENESS < self.n_rows
            && n_rows >= 64
            && features * 2 > self.columns.len()
    }

    /// A frame of `rows` alone, which are renumbered to match.
    pub fn compact(&self, rows: &mut [u32], keeps_sources: bool) -> Self {
        fn select<T: Copy>(items: &[T], rows: &[u32]) -> Cow<'static, [T]> {
            rows.iter().map(|&row| items[row as usize]).collect()
        }
        let frame = Self {
            columns: self.columns.iter().map(|codes| Cow::Owned(codes.select(rows))).collect(),
            response: match &self.response {
                FrameResponse::Classes(labels) => FrameResponse::Classes(select(labels, rows)),
                FrameResponse::Numbers(numbers) => FrameResponse::Numbers(select(numbers, rows)),
            },
            weights: self.weights.as_ref().map(|weights| select(weights, rows)),
            sizes: self.sizes.as_ref().map(|sizes| select(sizes, rows)),
            sources: keeps_sources.then(|| rows.iter().map(|&row| self.source(row)).collect()),
            n_rows: rows.len(),
        };
        rows.iter_mut().zip(0..).for_each(|(row, position)| *row = position);
        frame
    }
}
