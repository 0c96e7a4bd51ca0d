//! A node's rows, without their labels.

use tree_core::data::{Code, Column};
use tree_core::{Seed, with_codes};

use crate::Scratch;
use crate::frame::Frame;
use crate::grower::Fit;
use crate::scratch::{slots, zeros};
use crate::sort::{Extent, key, position};

/// All that a node knows apart from labels. A split rule that takes only this cannot depend on them.
#[derive(Clone, Copy)]
pub struct NodeRows<'a> {
    pub(crate) fit: &'a Fit<'a>,
    pub(crate) frame: &'a Frame<'a>,
    pub(crate) rows: &'a [u32],
    pub(crate) ticks: &'a [i64],
    pub(crate) total: i64,
    pub(crate) least_leaf: i64,
    pub(crate) seed: Seed,
    pub(crate) tables: &'a [i64],
}

impl<'a> NodeRows<'a> {
    /// Each row's weight, in the node's order of rows.
    pub fn ticks(&self) -> &'a [i64] {
        self.ticks
    }

    /// The node's weight.
    pub fn total_ticks(&self) -> i64 {
        self.total
    }

    /// The least weight of a branch that `min_samples_leaf` allows.
    pub fn least_leaf_ticks(&self) -> i64 {
        self.least_leaf
    }

    /// The node's weight in rows.
    pub fn weight(&self) -> f64 {
        self.total as f64 * self.fit.sample.tick()
    }

    /// The node's share of the whole sample's weight.
    pub fn share(&self) -> f64 {
        self.weight() / self.fit.sample.total_weight()
    }

    /// A whole column, for the values that codes stand for.
    pub fn column(&self, feature: usize) -> &'a Column {
        self.fit.sample.set().column(feature)
    }

    /// Whether a column is categorical.
    pub fn is_categorical(&self, feature: usize) -> bool {
        self.fit.sample.set().is_categorical(feature)
    }

    /// See [`Sample::is_id_like`](tree_core::data::Sample::is_id_like).
    pub fn is_id_like(&self, feature: usize) -> bool {
        self.fit.sample.is_id_like(feature)
    }

    /// The node's rows in order, `len` at a time.
    pub fn chunks(&self, len: usize) -> impl Iterator<Item = Self> {
        let part = |(rows, ticks): (_, &'a [i64])| Self {
            rows,
            ticks,
            total: ticks.iter().sum(),
            tables: &[],
            ..*self
        };
        self.rows.chunks(len).zip(self.ticks.chunks(len)).map(part)
    }

    /// Each row's code in a column, in the node's order of rows.
    pub fn codes<'s>(&self, feature: usize, scratch: &'s mut Scratch) -> &'s [u32] {
        self.gather(feature, &mut scratch.codes)
    }

    /// See [`Layout::table`](crate::tables::Layout::table).
    #[inline]
    pub(crate) fn table(&self, feature: usize) -> Option<&'a [i64]> {
        #[cfg(test)]
        if self.fit.forced.is_some() {
            return None;
        }
        self.fit.layout.table(self.tables, feature, self.rows.len())
    }

    pub(crate) fn n_task_classes(&self) -> usize {
        self.fit.sample.set().n_classes()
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
        if let Some(table) = self.table(feature) {
            return list_positive(
                table.chunks_exact(self.n_task_classes()).map(|counts| counts.iter().sum()),
                0,
                totals,
            );
        }
        let codes = self.gather(feature, &mut scratch.codes);
        let extent = Extent::of(codes);
        if extent.span() <= 2 * codes.len() {
            let sums = zeros(&mut scratch.buckets.counts, extent.span());
            codes
                .iter()
                .zip(self.ticks)
                .for_each(|(&code, ticks)| sums[(code - extent.low) as usize] += ticks);
            return list_positive(sums.iter().copied(), extent.low, totals);
        }
        let (mut last, mut current) = (0, (extent.low, 0));
        for &entry in scratch.sorter.sort(codes, extent) {
            let code = extent.low + key(entry);
            last += usize::from(code != current.0);
            current = (code, self.ticks[position(entry)] + if code == current.0 { current.1 } else { 0 });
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
