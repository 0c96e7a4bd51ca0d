//! A node's rows, without their labels.

use tree_core::data::{Code, Column};
use tree_core::internal::histogram::accumulate;
use tree_core::{Seed, with_codes};

use super::coarse::Shortlist;
use super::context::Context;
use super::frame::{Frame, FrameResponse};
use super::orders::{MISSING_RANK, rank};
use super::response::Gathered;
use crate::buffers::sort::{Extent, key, position};
use crate::buffers::{Scratch, slots, zeros};

/// All that a node knows apart from its response. A split rule that takes only this cannot depend on labels.
#[derive(Clone, Copy)]
pub struct NodeRows<'a> {
    pub(crate) context: &'a Context<'a>,
    pub(crate) frame: &'a Frame<'a>,
    pub(crate) rows: &'a [u32],
    pub(crate) seed: Seed,
    pub(super) weights: &'a [i64],
    pub(super) weight: i64,
    pub(super) counted_rows: f64,
    pub(super) least_leaf: i64,
    /// Each row's size and the least of a branch, if `min_samples_leaf` binds and does not count weight.
    pub(crate) sizes: Option<(&'a [i64], i64)>,
    pub(super) histograms: &'a [i64],
    /// Empty if the node keeps none.
    pub(crate) orders: &'a [u32],
    pub(crate) shortlist: Option<&'a Shortlist>,
}

impl<'a> NodeRows<'a> {
    pub(crate) fn new(
        context: &'a Context<'a>,
        frame: &'a Frame<'a>,
        rows: &'a [u32],
        gathered: &'a Gathered,
        seed: Seed,
        histograms: &'a [i64],
    ) -> Self {
        let least_size =
            ((context.limits.min_leaf_rows * context.sample.row_size()).ceil() as i64).min(i64::MAX / 4);
        let sizes = (least_size > 0 && frame.sizes.is_some()).then(|| (gathered.sizes(), least_size));
        let least_leaf = context.limits.min_leaf_weight.max(if sizes.is_some() { 0 } else { least_size });
        let (weights, weight, counted_rows) = (gathered.weights(), gathered.weight, gathered.counted_rows);
        Self {
            context,
            frame,
            rows,
            seed,
            weights,
            weight,
            counted_rows,
            least_leaf,
            sizes,
            histograms,
            orders: &[],
            shortlist: None,
        }
    }

    /// Each row's fixed-point weight, in the node's order of rows.
    #[inline]
    pub fn weights(&self) -> &'a [i64] {
        self.weights
    }

    /// The node's fixed-point weight.
    #[inline]
    pub fn weight(&self) -> i64 {
        self.weight
    }

    /// The least weight of a branch.
    #[inline]
    pub fn least_leaf(&self) -> i64 {
        self.least_leaf
    }

    /// The number of rows that the node counts as, which is how much evidence it holds.
    pub fn n_counted_rows(&self) -> f64 {
        self.counted_rows
    }

    /// The node's share of the whole sample's weight.
    pub fn share(&self) -> f64 {
        self.weight as f64 / self.context.sample.total_weight() as f64
    }

    /// A whole column, for the values that codes stand for.
    #[inline]
    pub fn column(&self, feature: usize) -> &'a Column {
        self.context.sample.column(feature)
    }

    /// Whether a column is categorical.
    #[inline]
    pub fn is_categorical(&self, feature: usize) -> bool {
        self.context.sample.columns().is_categorical(feature)
    }

    /// The node's rows in order, `len` at a time.
    pub fn chunks(&self, len: usize) -> impl Iterator<Item = Self> {
        let part = |(rows, weights): (_, &'a [i64])| Self {
            rows,
            weights,
            weight: weights.iter().sum(),
            sizes: None,
            histograms: &[],
            orders: &[],
            ..*self
        };
        self.rows.chunks(len).zip(self.weights.chunks(len)).map(part)
    }

    /// Each row's code in a column, in the node's order of rows.
    pub fn codes<'s>(&self, feature: usize, scratch: &'s mut Scratch) -> &'s [u32] {
        self.gather(feature, &mut scratch.codes)
    }

    /// The node's histogram of a column, one code's slots at a time, if it has one that is quicker to read than its rows.
    #[inline]
    pub(crate) fn histogram(&self, feature: usize) -> Option<std::slice::ChunksExact<'a, i64>> {
        let layout = &self.context.layout;
        Some(layout.of_column(self.histograms, feature, self.rows.len())?.chunks_exact(layout.slots_per_code))
    }

    /// In a node that keeps its orders: that of a numeric column with no missing value here, and whatever follows it.
    #[inline(always)]
    pub(crate) fn order(&self, feature: usize) -> Option<&'a [u32]> {
        let order = &self.orders[self.context.ordering.places[feature]? * self.rows.len()..];
        (rank(order[self.rows.len() - 1]) != MISSING_RANK).then_some(order)
    }

    pub(crate) fn gather<'s>(&self, feature: usize, buffer: &'s mut Vec<u32>) -> &'s mut [u32] {
        fn gather<C: Code>(column: &[C], rows: &[u32], codes: &mut [u32]) {
            // Unrolling by hand shares the loop's own test among eight bounds checks.
            let ((codes, last_codes), (rows, last_rows)) =
                (codes.as_chunks_mut::<8>(), rows.as_chunks::<8>());
            for (codes, rows) in codes.iter_mut().zip(rows) {
                codes.iter_mut().zip(rows).for_each(|(code, &row)| *code = column[row as usize].into());
            }
            last_codes.iter_mut().zip(last_rows).for_each(|(code, &row)| *code = column[row as usize].into());
        }
        let codes = slots(buffer, self.rows.len());
        with_codes!(&*self.frame.columns[feature], column => gather(column, self.rows, codes));
        codes
    }

    /// Each row's code in a column with its position in the node, by ascending code; so missing values come last.
    pub fn sorted<'s>(
        &self,
        feature: usize,
        scratch: &'s mut Scratch,
    ) -> impl DoubleEndedIterator<Item = (u32, usize)> + Clone + use<'s> {
        let codes = self.gather(feature, &mut scratch.codes);
        let extent = Extent::of(codes);
        scratch
            .sorter
            .sort(codes, extent)
            .iter()
            .map(move |&entry| (extent.low + key(entry), position(entry)))
    }

    /// Each code that occurs in a column with its weight, ascending; so a missing value comes last.
    pub fn totals<'s>(&self, feature: usize, scratch: &'s mut Scratch) -> &'s [(u32, i64)] {
        let totals = slots(&mut scratch.totals, self.rows.len() + 1);
        if let Some(histogram) = self.histogram(feature) {
            let has_sums = matches!(self.frame.response, FrameResponse::Numbers(_));
            return list_positive(
                histogram.map(|slots| if has_sums { slots[0] } else { slots.iter().sum() }),
                0,
                totals,
            );
        }
        let codes = self.gather(feature, &mut scratch.codes);
        let extent = Extent::of(codes);
        if extent.span() <= 2 * codes.len() {
            let (sums, weights) =
                (zeros(&mut scratch.histogram.counts, extent.span()), &self.weights[..codes.len()]);
            accumulate(sums, codes, |row, code| ((code - extent.low) as usize, weights[row]));
            return list_positive(sums.iter().copied(), extent.low, totals);
        }
        let (mut last, mut current) = (0, (extent.low, 0));
        for &entry in scratch.sorter.sort(codes, extent) {
            let code = extent.low + key(entry);
            last += usize::from(code != current.0);
            current = (code, self.weights[position(entry)] + if code == current.0 { current.1 } else { 0 });
            totals[last] = current;
        }
        &totals[..=last]
    }
}

fn list_positive(
    sums: impl Iterator<Item = i64>,
    first_code: u32,
    totals: &mut [(u32, i64)],
) -> &[(u32, i64)] {
    let mut listed = 0;
    for (sum, code) in sums.zip(first_code..) {
        totals[listed] = (code, sum);
        listed += usize::from(sum > 0);
    }
    &totals[..listed]
}
