//! Histogram subtraction. A node keeps a histogram of each column with few values. The larger child of a split takes
//! its parent's less its sibling's, so that its own rows are never read.

use std::ops::Range;

use rayon::prelude::*;
use tree_core::data::{Code, Codes, Response, Sample};
use tree_core::internal::histogram::{Bin, accumulate};
use tree_core::with_codes;

use super::frame::{Frame, FrameResponse};
use super::scale::TargetScale;

/// From this many cells on, a node's features are shared among threads.
pub(crate) const PARALLEL_CELLS: usize = 1 << 18;
/// A column's histogram stays within the first-level cache.
const MOST_SLOTS: usize = 4096;
/// So do the amounts that every column reads.
const ROWS_AT_ONCE: usize = 1024;

/// Where each column's histogram lies among a node's. For each code it has a slot per class of the task, or a weight
/// and a sum.
pub(crate) struct Layout {
    places: Vec<Range<usize>>,
    pub slots_per_code: usize,
    scale: TargetScale,
    n_kept: usize,
    is_parallel: bool,
}

impl Layout {
    /// Keeps the columns whose histograms have at most `most_slots`.
    pub fn new(sample: &Sample<'_>, scale: TargetScale, most_slots: usize, is_parallel: bool) -> Self {
        let slots_per_code =
            if let Response::Classes { n_classes, .. } = sample.response() { n_classes } else { 2 };
        let mut end = 0;
        let place = |feature| {
            let (start, slots) = (end, (sample.column(feature).values().len() + 1) * slots_per_code);
            end += if slots <= most_slots.min(MOST_SLOTS) { slots } else { 0 };
            start..end
        };
        let places: Vec<_> = (0..sample.columns().n_features()).map(place).collect();
        let n_kept = places.iter().filter(|place| !place.is_empty()).count();
        Self { places, slots_per_code, scale, n_kept, is_parallel }
    }

    pub fn keeps(&self, feature: usize) -> bool {
        !self.places[feature].is_empty()
    }

    fn slots(&self) -> usize {
        self.places.last().map_or(0, |place| place.end)
    }

    /// Reading a slot costs about as much as reading a row.
    fn pays_for(&self, n_rows: usize) -> bool {
        self.n_kept > 0 && n_rows * self.n_kept >= self.slots()
    }

    /// One column's histogram, if there is one and it is quicker to read than the node's rows.
    #[inline]
    pub fn of_column<'h>(&self, histograms: &'h [i64], feature: usize, n_rows: usize) -> Option<&'h [i64]> {
        histograms.get(self.places[feature].clone()).filter(|own| (1..=4 * n_rows).contains(&own.len()))
    }

    /// The histograms of `rows`, built afresh; empty if they would not pay.
    pub fn build(&self, frame: &Frame<'_>, rows: &[u32]) -> Vec<i64> {
        let mut histograms = vec![0; if self.pays_for(rows.len()) { self.slots() } else { 0 }];
        if !histograms.is_empty() {
            self.add(&mut histograms, frame, rows, 1);
        }
        histograms
    }

    /// The histograms of the two children of a node that has `parent`.
    pub fn of_children(
        &self,
        mut parent: Vec<i64>,
        frame: &Frame<'_>,
        children: [&[u32]; 2],
    ) -> [Vec<i64>; 2] {
        let smaller = usize::from(children[1].len() < children[0].len());
        let mut both = [Vec::new(), Vec::new()];
        if self.pays_for(children[1 - smaller].len()) {
            both[smaller] = self.build(frame, children[smaller]);
            if both[smaller].is_empty() {
                self.add(&mut parent, frame, children[smaller], -1);
            }
            parent.iter_mut().zip(&both[smaller]).for_each(|(slot, taken)| *slot -= taken);
            both[1 - smaller] = parent;
        }
        both
    }

    fn add(&self, mut histograms: &mut [i64], frame: &Frame<'_>, rows: &[u32], sign: i64) {
        let kept = self.places.iter().zip(&frame.columns).filter(|(place, _)| !place.is_empty());
        let mut columns: Vec<_> = kept
            .filter_map(|(place, codes)| Some((histograms.split_off_mut(..place.len())?, &**codes)))
            .collect();
        let add = |columns: &mut [(&mut [i64], &Codes)]| match &frame.response {
            FrameResponse::Classes(labels) => {
                let entry = |row: u32| (labels[row as usize], sign * frame.weight(row));
                add_rows(columns, rows, self.slots_per_code, |slots| slots, entry);
            }
            FrameResponse::Numbers(numbers) => {
                let pair =
                    |row: u32, weight| [sign * weight, sign * self.scale.sum(numbers[row as usize], weight)];
                add_rows(
                    columns,
                    rows,
                    1,
                    |slots| slots.as_chunks_mut::<2>().0,
                    |row| (0, pair(row, frame.weight(row))),
                );
            }
        };
        if self.is_parallel && rows.len() * self.n_kept >= PARALLEL_CELLS {
            columns.par_chunks_mut(self.n_kept.div_ceil(rayon::current_num_threads())).for_each(add);
        } else {
            add(&mut columns);
        }
    }
}

/// `entry(row)` gives the row's place among its code's `bins_per_code`, and its amount.
fn add_rows<B: Bin>(
    columns: &mut [(&mut [i64], &Codes)],
    rows: &[u32],
    bins_per_code: usize,
    as_bins: fn(&mut [i64]) -> &mut [B],
    entry: impl Fn(u32) -> (u32, B),
) {
    fn add_column<C: Code, B: Bin>(
        bins: &mut [B],
        bins_per_code: usize,
        codes: &[C],
        entries: &[(u32, u32, B)],
    ) {
        let bin =
            |row: u32, place: u32| codes[row as usize].widen() as usize * bins_per_code + place as usize;
        accumulate(bins, entries, |_, (row, place, amount)| (bin(row, place), amount));
    }
    let mut entries = Vec::new();
    for rows in rows.chunks(ROWS_AT_ONCE) {
        entries.clear();
        entries.extend(
            rows.iter().map(|&row| (row, entry(row))).map(|(row, (place, amount))| (row, place, amount)),
        );
        for (slots, codes) in columns.iter_mut() {
            with_codes!(codes, codes => add_column(as_bins(slots), bins_per_code, codes, &entries));
        }
    }
}
