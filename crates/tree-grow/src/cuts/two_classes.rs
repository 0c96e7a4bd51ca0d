//! Scans for a light node of two classes. A *pair* packs a weight below the weight of the second class, so that one
//! addition moves a row across a cut.

use super::{Cuts, Greatest, LANES, Scan, Strategy, Whole};
use crate::impurity::{Logs, Terms};
use crate::scratch::{slots, zeros};
use crate::sort::{MOST_COMPARED, key, position, sums_up_to};

#[inline(always)]
fn unpack(pair: u64) -> (i32, i32) {
    (pair as i32, (pair >> 32) as i32)
}

pub(super) trait PairGain: Copy {
    /// The gain of a left side of weight `ticks`, of which `second` is in the second class; 0 if a side is empty.
    fn gain(self, whole: Whole, all_second: i32, ticks: i32, second: i32) -> f64;
}

#[derive(Clone, Copy)]
pub(super) struct Gini;

impl PairGain for Gini {
    #[inline(always)]
    fn gain(self, whole: Whole, all_second: i32, ticks: i32, second: i32) -> f64 {
        let left = f64::from(ticks);
        let excess = f64::from(second) * whole.ticks - left * f64::from(all_second);
        let sizes = left * (whole.ticks - left);
        excess * excess / if sizes > 0.0 { sizes } else { 1.0 } * (2.0 * whole.per_tick * whole.per_tick)
    }
}

impl PairGain for &Logs {
    #[inline(always)]
    fn gain(self, whole: Whole, all_second: i32, ticks: i32, second: i32) -> f64 {
        let cost = |ticks: i32, second: i32| {
            self.cost(ticks.into(), (self.term((ticks - second).into()) + self.term(second.into())) as f64)
        };
        whole.gain(cost(ticks, second), cost(whole.ticks as i32 - ticks, all_second - second))
    }
}

pub(super) fn scan(
    scan: &mut Scan<'_>,
    pairs: &[u64],
    criterion: impl PairGain,
    strategy: Strategy,
    floor: f64,
) {
    let (whole, all_second) = (Whole::of(scan.node), scan.node.class_ticks[1] as i32);
    let low = scan.extent.low;
    match strategy {
        Strategy::Sort => {
            list_sorted(scan.sorter.sort(scan.codes, scan.extent), pairs, low, scan.cuts, |_| 0)
        }
        Strategy::Compare => list_by_comparing(scan.codes, pairs, scan.cuts),
        Strategy::Count => {
            let mut sums = std::mem::take(&mut scan.cuts.pairs);
            let histogram = zeros(&mut sums, scan.extent.span());
            fill(histogram, scan.codes, pairs, low, 0);
            if let (Some(table), &[first, second]) = (scan.table, scan.node.present) {
                for (pair, counts) in
                    histogram.iter_mut().zip(table.chunks_exact(scan.node.rows.n_task_classes()))
                {
                    *pair = (counts[first as usize] + counts[second as usize] * (1 << 32 | 1)) as u64;
                }
            }
            let mut left = 0;
            scan.list_present(|_, from, to| {
                let own = histogram[from];
                left += own;
                histogram[to] = left;
                own > 0
            });
            scan.cuts.pairs = sums;
        }
        Strategy::Narrow(buckets) => {
            let (shift, n_buckets) = scan.bucketing(buckets);
            let low = scan.extent.low;
            let padded = n_buckets.next_multiple_of(LANES);
            // `edges[b]` is all that lies left of bucket `b`.
            let edges = zeros(&mut scan.buckets.pairs, padded + 1);
            fill(&mut edges[1..], scan.codes, pairs, low, shift);
            edges.iter_mut().fold(0, |left, edge| {
                *edge += left;
                *edge
            });
            let bounds = slots(&mut scan.buckets.bounds, padded);
            // The first bucket has no cut inside it.
            edges[0] = edges[1];
            let (reached, reachable) = bound_buckets(criterion, whole, all_second, edges, bounds);
            edges[0] = 0;
            let floor = floor.max(reached) - 2.0 * scan.node.tie();
            if reachable < floor {
                scan.cuts.len = 0;
                return;
            }
            // Each edge becomes the weight of the skipped buckets left of it.
            let live = slots(&mut scan.buckets.live, n_buckets);
            let mut skipped = 0;
            for (bucket, live) in live.iter_mut().enumerate() {
                *live = bounds[bucket] >= floor;
                let own = edges[bucket + 1] - edges[bucket];
                edges[bucket] = skipped;
                skipped += if *live { 0 } else { own };
            }
            let sorted = scan.sorter.sort_some(scan.codes, scan.extent, shift, live);
            list_sorted(sorted, pairs, low, scan.cuts, |key| edges[(key >> shift) as usize]);
        }
    }
    let Cuts { len, pairs, left, gains, best_gain, .. } = scan.cuts;
    let padded = len.next_multiple_of(LANES);
    let pairs = slots(pairs, *len + LANES);
    pairs[*len..].fill(0);
    *best_gain =
        score_cuts(criterion, whole, all_second, &pairs[..padded], slots(left, padded), slots(gains, padded));
}

#[inline(always)]
fn fill(histogram: &mut [u64], codes: &[u32], pairs: &[u64], low: u32, shift: u32) {
    let mut add = |(&code, pair): (&u32, &u64)| histogram[(code.wrapping_sub(low) >> shift) as usize] += pair;
    let ((codes, last_codes), (pairs, last_pairs)) = (codes.as_chunks::<4>(), pairs.as_chunks::<4>());
    for (&codes, pairs) in codes.iter().zip(pairs) {
        codes.iter().zip(pairs).for_each(&mut add);
    }
    last_codes.iter().zip(last_pairs).for_each(add);
}

/// Lists a cut after the last row of each key. `skipped` gives the weight left of a key that is not in `sorted`.
#[inline]
fn list_sorted(sorted: &[u64], pairs: &[u64], low: u32, cuts: &mut Cuts, skipped: impl Fn(u32) -> u64) {
    let (codes, lefts) = (slots(&mut cuts.codes, sorted.len()), slots(&mut cuts.pairs, sorted.len()));
    let (mut listed, mut previous, mut left) = (0, u32::MAX, 0);
    for &entry in sorted {
        listed += usize::from(key(entry) != previous);
        previous = key(entry);
        left += pairs[position(entry)];
        codes[listed - 1] = low.wrapping_add(previous);
        lefts[listed - 1] = left + skipped(previous);
    }
    cuts.len = listed;
}

tree_core::vectorized! {
    /// Lists the cut above every row, in the rows' order. Both halves of a pair must fit 16 bits.
    fn list_by_comparing[simd](codes: &[u32], pairs: &[u64], cuts: &mut Cuts) {
        let (mut keys, mut short_pairs) = ([0; MOST_COMPARED], [0; MOST_COMPARED]);
        for (((key, short), &code), &pair) in keys.iter_mut().zip(&mut short_pairs).zip(codes).zip(pairs) {
            (*key, *short) = (code as i32, (pair | pair >> 16) as i32);
        }
        let padded = codes.len().next_multiple_of(16);
        let lefts = slots(&mut cuts.pairs, padded).as_chunks_mut::<16>().0;
        sums_up_to(simd, &keys[..padded], &short_pairs[..codes.len().next_multiple_of(2)], |chunk, sums| {
            lefts[chunk] = sums.map(|sum| u64::from(sum as u16) | u64::from(sum as u32 >> 16) << 32);
        });
        slots(&mut cuts.codes, codes.len()).copy_from_slice(codes);
        cuts.len = codes.len();
    }

    fn score_cuts<G: PairGain>(
        criterion: G,
        whole: Whole,
        all_second: i32,
        pairs: &[u64],
        left: &mut [f64],
        gains: &mut [f64],
    ) -> f64 {
        let mut best = Greatest::NONE;
        for ((&pair, left), gain) in pairs.iter().zip(left).zip(gains) {
            let (ticks, second) = unpack(pair);
            *left = ticks.into();
            *gain = whole.if_allowed(*left, criterion.gain(whole, all_second, ticks, second));
            best.include(*gain);
        }
        best.get()
    }

    /// Gain is convex in the left side's class counts, so inside a bucket it is at most its value at one of the four
    /// corners of the bucket's counts. Returns the best gain at an edge, and the greatest bound.
    fn bound_buckets<G: PairGain>(
        criterion: G,
        whole: Whole,
        all_second: i32,
        edges: &[u64],
        bounds: &mut [f64],
    ) -> (f64, f64) {
        let (mut reached, mut reachable) = (Greatest::NONE, Greatest::NONE);
        for ((&before, &after), bound) in edges.iter().zip(&edges[1..]).zip(bounds) {
            let ((ticks, second), (own, own_second)) = (unpack(before), unpack(after - before));
            let end = criterion.gain(whole, all_second, ticks + own, second + own_second);
            reached.include(whole.if_allowed((ticks + own).into(), end));
            let mut corners = Greatest::NONE;
            corners.include(end);
            corners.include(criterion.gain(whole, all_second, ticks, second));
            corners.include(criterion.gain(whole, all_second, ticks + own - own_second, second));
            corners.include(criterion.gain(whole, all_second, ticks + own_second, second + own_second));
            *bound = corners.get();
            reachable.include(*bound);
        }
        (reached.get(), reachable.get())
    }
}
