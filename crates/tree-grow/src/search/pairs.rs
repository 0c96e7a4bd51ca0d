//! Scans for two classes and for numbers, where a pair of a weight and a sum describes any rows.

use tree_core::internal::histogram::{Bin, accumulate};

use super::pair_gains::PairGain;
use super::scan::{Greatest, PADDING, Scan, Whole};
use crate::buffers::sort::{MOST_COMPARED, key, position, sums_up_to};
use crate::buffers::{HistogramBuffers, slots, zeros};
use crate::node::Strategy;
use crate::{Cuts, LANES};

/// Lists cuts with the pair on the left of each, and then scores them. Under `Compare` they are listed already.
pub(super) fn scan<G: PairGain>(
    scan: &mut Scan<'_>,
    pairs: &[G::Pair],
    gain: G,
    strategy: Strategy,
    floor: f64,
) {
    let (whole, pairs) = (scan.whole(), &pairs[..scan.codes.len()]);
    match strategy {
        Strategy::Compare => {}
        Strategy::Sort => {
            let (sorted, lefts) =
                (scan.sorter.sort(scan.codes, scan.extent), G::buffers(&mut scan.buffers.pairs).0);
            list_sorted(sorted, pairs, scan.extent.low, (scan.cuts, lefts), |_| G::Pair::default());
        }
        Strategy::Count => list_by_counting(scan, pairs, gain),
        Strategy::Narrow(n_bins) => list_by_narrowing(scan, pairs, (gain, whole), n_bins, floor),
    }
    let Cuts { len, left, gains, best_gain, .. } = scan.cuts;
    if *len > 0 {
        let (padded, lefts) =
            (len.next_multiple_of(PADDING), slots(G::buffers(&mut scan.buffers.pairs).0, *len + PADDING));
        lefts[*len..].fill(G::Pair::default());
        *best_gain = score_cuts(gain, whole, &lefts[..padded], slots(left, padded), slots(gains, padded));
    }
}

fn list_by_counting<G: PairGain>(scan: &mut Scan<'_>, pairs: &[G::Pair], gain: G) {
    let (low, bins) = (scan.extent.low, zeros(G::buffers(&mut scan.buffers.pairs).0, scan.extent.span()));
    let pairs = &pairs[..scan.codes.len()];
    accumulate(bins, scan.codes, |row, code| ((code - low) as usize, pairs[row]));
    if let Some(histogram) = scan.kept_histogram.take() {
        bins.iter_mut().zip(histogram).for_each(|(bin, slots)| *bin = gain.of_slots(slots));
    }
    let mut left = G::Pair::default();
    scan.cuts.list_present(scan.extent, |_, from, to| {
        let own = bins[from];
        left = left.plus(own);
        bins[to] = left;
        G::weight(own) > 0.0
    });
}

fn list_by_narrowing<G: PairGain>(
    scan: &mut Scan<'_>,
    pairs: &[G::Pair],
    (gain, whole): (G, Whole),
    n_bins: usize,
    floor: f64,
) {
    let (shift, n_bins) = scan.coarsen(n_bins);
    let (low, padded) = (scan.extent.low, n_bins.next_multiple_of(PADDING));
    let HistogramBuffers { pairs: buffers, bounds, is_live, .. } = scan.buffers;
    let (lefts, edges) = G::buffers(buffers);

    // `edges[b]` is all that lies left of bin `b`. The first bin has no cut inside it, so it starts where it ends.
    let (edges, bounds) = (zeros(edges, padded + 1), slots(bounds, padded));
    sum_edges(gain, scan.codes, pairs, (low, shift), edges);
    edges[0] = edges[1];
    let (reached, reachable) = bound_bins(gain, whole, edges, bounds);
    edges[0] = G::CoarseBin::default();
    let floor = floor.max(reached) - 2.0 * scan.node.tie();
    if reachable < floor {
        scan.cuts.len = 0;
        return;
    }

    // Each edge becomes the sum of the skipped bins left of it.
    let (is_live, mut skipped) = (slots(is_live, n_bins), G::CoarseBin::default());
    for (bin, is_live) in is_live.iter_mut().enumerate() {
        *is_live = bounds[bin] >= floor;
        let own = edges[bin + 1].minus(edges[bin]);
        edges[bin] = skipped;
        skipped = skipped.plus(if *is_live { G::CoarseBin::default() } else { own });
    }
    let sorted = scan.sorter.sort_some(scan.codes, scan.extent, shift, is_live);
    list_sorted(sorted, pairs, low, (scan.cuts, lefts), |key| G::to_pair(edges[(key >> shift) as usize]));
}

/// Lists a cut after the last row of each key. `skipped` gives the pair left of a key that is not in `sorted`.
#[inline]
fn list_sorted<P: Bin>(
    sorted: &[u64],
    pairs: &[P],
    low: u32,
    (cuts, lefts): (&mut Cuts, &mut Vec<P>),
    skipped: impl Fn(u32) -> P,
) {
    let (codes, lefts) = (slots(&mut cuts.codes, sorted.len()), slots(lefts, sorted.len()));
    let (mut listed, mut previous, mut left) = (0, u32::MAX, P::default());
    for &entry in sorted {
        listed += usize::from(key(entry) != previous);
        previous = key(entry);
        left = left.plus(pairs[position(entry)]);
        codes[listed - 1] = low.wrapping_add(previous);
        lefts[listed - 1] = left.plus(skipped(previous));
    }
    cuts.len = listed;
}

/// Lists the cut above every row, in the rows' order. Both halves of a pair must fit 16 bits.
pub(super) fn list_by_comparing(scan: &mut Scan<'_>, pairs: &[u64]) {
    compare_rows(scan.codes, pairs, scan.cuts, &mut scan.buffers.pairs.packed);
}

tree_core::vectorized! {
    fn compare_rows[simd](codes: &[u32], pairs: &[u64], cuts: &mut Cuts, lefts: &mut Vec<u64>) {
        let (mut keys, mut short_pairs) = ([0; MOST_COMPARED], [0; MOST_COMPARED]);
        for (((key, short), &code), &pair) in keys.iter_mut().zip(&mut short_pairs).zip(codes).zip(pairs) {
            (*key, *short) = (code as i32, (pair | pair >> 16) as i32);
        }
        let padded = codes.len().next_multiple_of(LANES);
        let lefts = slots(lefts, padded).as_chunks_mut::<LANES>().0;
        sums_up_to(simd, &keys[..padded], &short_pairs[..codes.len().next_multiple_of(2)], |chunk, sums| {
            lefts[chunk] = sums.map(|sum| u64::from(sum as u16) | u64::from(sum as u32 >> 16) << 32);
        });
        slots(&mut cuts.codes, codes.len()).copy_from_slice(codes);
        cuts.len = codes.len();
    }

    fn sum_edges<G: PairGain>(gain: G, codes: &[u32], pairs: &[G::Pair], binning: (u32, u32), edges: &mut [G::CoarseBin]) {
        let ((low, shift), pairs) = (binning, &pairs[..codes.len()]);
        accumulate(&mut edges[1..], codes, #[inline(always)] |row, code| {
            ((code.wrapping_sub(low) >> shift) as usize, gain.to_coarse_bin(row, pairs[row]))
        });
        let mut left = G::CoarseBin::default();
        for edge in edges {
            left = left.plus(*edge);
            *edge = left;
        }
    }

    fn score_cuts<G: PairGain>(gain: G, whole: Whole, lefts: &[G::Pair], weights: &mut [f64], gains: &mut [f64]) -> f64 {
        let mut best = Greatest::NONE;
        for ((&left, weight), slot) in lefts.iter().zip(weights).zip(gains) {
            *weight = G::weight(left);
            *slot = whole.if_allowed(*weight, gain.gain(whole, left));
            best.include(*slot);
        }
        best.get()
    }

    /// Bounds the gain of the cuts in, and just after, each bin. Returns the best gain at an edge, and the greatest bound.
    fn bound_bins<G: PairGain>(gain: G, whole: Whole, edges: &[G::CoarseBin], bounds: &mut [f64]) -> (f64, f64) {
        let (mut reached, mut reachable) = (Greatest::NONE, Greatest::NONE);
        for ((&before, &after), bound) in edges.iter().zip(&edges[1..]).zip(bounds) {
            let end = gain.gain(whole, G::to_pair(after));
            reached.include(whole.if_allowed(G::weight(G::to_pair(after)), end));
            let mut own = Greatest::NONE;
            own.include(end);
            own.include(gain.bound(whole, before, after));
            *bound = own.get();
            reachable.include(*bound);
        }
        (reached.get(), reachable.get())
    }
}
