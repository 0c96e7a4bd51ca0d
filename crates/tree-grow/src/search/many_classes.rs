//! Scans for any number of classes and any weights.

use tree_core::internal::histogram::accumulate;

use super::scan::{Greatest, PADDING, Scan, Whole};
use crate::buffers::sort::{key, position};
use crate::buffers::{slots, zeros};
use crate::node::{Sides, Strategy, Terms};
use crate::{Cuts, NodeClasses};

pub(super) fn scan<T: Terms>(
    scan: &mut Scan<'_>,
    classes: &NodeClasses<'_>,
    terms: T,
    strategy: Strategy,
    floor: f64,
) {
    let (node, whole, low) = (scan.node, scan.whole(), scan.extent.low);
    let n_classes = classes.totals.len();
    match strategy {
        Strategy::Sort | Strategy::Compare => {
            let sides = (terms, classes.totals, zeros(&mut scan.buffers.counts, n_classes));
            scan.cuts.len = 0;
            list_sorted(
                (classes.of_row, node.rows.weights()),
                scan.sorter.sort(scan.codes, scan.extent),
                low,
                sides,
                scan.cuts,
            );
        }
        Strategy::Count => {
            sum_bins(scan, classes, terms, 0, scan.extent.span());
            let mut previous = 0.0;
            scan.cuts.list_present(scan.extent, |cuts, from, to| {
                (cuts.left[to], cuts.gains[to]) = (cuts.left[from], cuts.gains[from]);
                cuts.right_sums[to] = cuts.right_sums[from];
                std::mem::replace(&mut previous, cuts.left[to]) < cuts.left[to]
            });
        }
        Strategy::Narrow(bins) => {
            let (shift, n_bins) = scan.coarsen(bins);
            let low = scan.extent.low;
            sum_bins(scan, classes, terms, shift, n_bins);
            let bounds = slots(&mut scan.buffers.bounds, n_bins);
            let floor = floor.max(bound_bins(terms, whole, scan.cuts, bounds)) - 2.0 * node.tie();
            let live = slots(&mut scan.buffers.is_live, n_bins);
            live.iter_mut().zip(bounds).for_each(|(live, bound)| *live = *bound >= floor);
            scan.cuts.len = 0;
            if !live.contains(&true) {
                return;
            }
            let sorted = scan.sorter.sort_some(scan.codes, scan.extent, shift, live);
            for rows in sorted.chunk_by(|&a, &b| key(a) >> shift == key(b) >> shift) {
                let left =
                    &mut scan.buffers.counts[(key(rows[0]) >> shift) as usize * n_classes..][..n_classes];
                list_sorted(
                    (classes.of_row, node.rows.weights()),
                    rows,
                    low,
                    (terms, classes.totals, left),
                    scan.cuts,
                );
            }
        }
    }
    let Cuts { len, left, gains, right_sums, best_gain, .. } = scan.cuts;
    let padded = len.next_multiple_of(PADDING);
    let left = slots(left, *len + PADDING);
    left[*len..].fill(0.0);
    *best_gain = score_cuts(terms, whole, &left[..padded], slots(gains, padded), slots(right_sums, padded));
}

/// Leaves the class counts left of each bin in the bins, and the sums after each bin in the list of cuts.
/// Until they are scored, cuts keep their left sums where their gains will be.
fn sum_bins<T: Terms>(scan: &mut Scan<'_>, classes: &NodeClasses<'_>, terms: T, shift: u32, n_bins: usize) {
    let (low, n_classes) = (scan.extent.low, classes.totals.len());
    let counts = zeros(&mut scan.buffers.counts, (n_bins + 1) * n_classes);
    let histogram = &mut counts[n_classes..];
    let (of_row, weights) =
        (&classes.of_row[..scan.codes.len()], &scan.node.rows.weights()[..scan.codes.len()]);
    let bin = |code: u32| (code.wrapping_sub(low) >> shift) as usize;
    accumulate(histogram, scan.codes, |row, code| {
        (bin(code) * n_classes + of_row[row] as usize, weights[row])
    });
    for (own, all) in
        histogram.chunks_exact_mut(n_classes).zip(scan.kept_histogram.take().into_iter().flatten())
    {
        own.iter_mut().zip(classes.present).for_each(|(own, &class)| *own = all[class as usize]);
    }
    let Cuts { left, gains, right_sums, .. } = scan.cuts;
    let (left, left_sums, right_sums) =
        (slots(left, n_bins), slots(gains, n_bins), slots(right_sums, n_bins));
    running_sums(terms, classes.totals, counts, left, left_sums, right_sums);
}

tree_core::vectorized! {
    /// Appends a cut after the last row of each key. `start` is what [`Sides::new`] takes; called
    /// here, it too gets vector instructions.
    fn list_sorted<T: Terms>(
        rows: (&[u32], &[i64]),
        sorted: &[u64],
        low: u32,
        start: (T, &[i64], &mut [i64]),
        cuts: &mut Cuts,
    ) {
        let ((classes, weights), mut sides) = (rows, Sides::new(start.0, start.1, start.2));
        let room = cuts.len + sorted.len();
        let (codes, left) = (slots(&mut cuts.codes, room), slots(&mut cuts.left, room));
        let (left_sums, right_sums) = (slots(&mut cuts.gains, room), slots(&mut cuts.right_sums, room));
        let weights = &weights[..classes.len()];
        let (mut listed, mut previous) = (cuts.len, u32::MAX);
        let row = |entry| (classes[position(entry)] as usize, weights[position(entry)]);
        sides.shift_each(sorted, row, #[inline(always)] |entry, sides| {
            listed += usize::from(key(entry) != previous);
            previous = key(entry);
            codes[listed - 1] = low.wrapping_add(previous);
            left[listed - 1] = sides.left_weight as f64;
            (left_sums[listed - 1], right_sums[listed - 1]) = sides.sums();
        });
        cuts.len = listed;
    }

    fn running_sums<T: Terms>(
        terms: T,
        totals: &[i64],
        counts: &mut [i64],
        left: &mut [f64],
        left_sums: &mut [f64],
        right_sums: &mut [f64],
    ) {
        let mut bins = counts.chunks_exact_mut(totals.len());
        let Some(mut before) = bins.next() else { return };
        for (bin, after) in bins.enumerate() {
            for (own, before) in after.iter_mut().zip(&*before) {
                *own += before;
            }
            let sides = Sides::new(terms, totals, after);
            left[bin] = sides.left_weight as f64;
            (left_sums[bin], right_sums[bin]) = sides.sums();
            before = after;
        }
    }

    fn score_cuts<T: Terms>(terms: T, whole: Whole, left: &[f64], gains: &mut [f64], right_sums: &[f64]) -> f64 {
        let mut best = Greatest::NONE;
        for ((&left, gain), &right_sum) in left.iter().zip(gains).zip(right_sums) {
            *gain = whole.if_allowed(left, whole.gain(terms.cost(left, *gain), terms.cost(whole.weight - left, right_sum)));
            best.include(*gain);
        }
        best.get()
    }

    /// A side's cost never falls when it gains a row, so a cut inside a bin gains at most what it would if the
    /// bin's rows vanished. Returns the best gain at an edge.
    fn bound_bins<T: Terms>(terms: T, whole: Whole, sums: &Cuts, bounds: &mut [f64]) -> f64 {
        // The first bin has no cut inside it.
        let (mut reached, mut cost_before) = (Greatest::NONE, terms.cost(sums.left[0], sums.gains[0]));
        for (((bound, &left), &left_sum), &right_sum) in bounds.iter_mut().zip(&sums.left).zip(&sums.gains).zip(&sums.right_sums) {
            let (left_cost, right_cost) = (terms.cost(left, left_sum), terms.cost(whole.weight - left, right_sum));
            reached.include(whole.if_allowed(left, whole.gain(left_cost, right_cost)));
            *bound = whole.gain(cost_before, right_cost);
            cost_before = left_cost;
        }
        reached.get()
    }
}
