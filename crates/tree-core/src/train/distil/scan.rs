//! The best cuts of one column's bins.

use fearless_simd::{f32x16, i32x4, i32x16, prelude::*};

use super::bins::{REAL, WEIGHT};

/// Where several splits are tried, a numeric column offers its best cut in each of this many parts of the weight.
pub(super) const PARTS: usize = 3;
/// The cuts that are scored together.
const LANES: usize = 16;

crate::vectorized! {
    /// The greatest gain in each part of the weight, and the number of bins before it. Each side must have the `least`
    /// real rows and weight. `running` is scratch space.
    pub(super) fn scan[simd](bins: &[i32], order: &[u8], all: &[i32], least: [i32; 2], running: &mut Vec<[i32; 4]>) -> [(f32, usize); PARTS] {
        let (bins, all, zero) = (bins.as_chunks::<4>().0, all.as_chunks::<4>().0, f32x16::splat(simd, 0.0));
        running.clear();
        running.resize(all.len(), [0; 4]);
        let (mut best, mut n_first) = ([(0.0, 0); PARTS], 1);
        // After the last bin there is no cut.
        for order in order[..order.len().saturating_sub(1)].chunks(LANES) {
            let [real, weight, first, second] = running_sums(simd, (bins, all.len()), order, &mut running[0]);
            let share = weight.to_float::<f32x16<_>>() * (all[0][WEIGHT] as f32).recip();
            let mut squares = squared_excess(first, share, all[0][2]) + squared_excess(second, share, all[0][3]);
            for (at, running) in running.iter_mut().enumerate().skip(1) {
                for (sums, all) in running_sums(simd, (&bins[at..], all.len()), order, running).into_iter().zip(all[at]) {
                    squares += squared_excess(sums, share, all);
                }
            }
            let (other_real, other_weight) = (-real + all[0][REAL], -weight + all[0][WEIGHT]);
            let gains = squares / (share * other_weight.to_float::<f32x16<_>>());
            let mut remains = i32x16::from_fn(simd, |lane| lane as i32).simd_lt(order.len() as i32)
                & real.min(other_real).simd_ge(least[REAL])
                & weight.min(other_weight).simd_ge(least[WEIGHT]);
            for (part, best) in best.iter_mut().enumerate().rev() {
                let is_within = remains & (share * PARTS as f32).simd_ge(part as f32);
                let own = is_within.select(gains, zero);
                let greatest = own.reduce_max();
                let found = (greatest, n_first + own.simd_eq(greatest).to_bitmask().trailing_zeros() as usize);
                *best = std::hint::select_unpredictable(greatest > best.0, found, *best);
                remains &= !is_within;
            }
            n_first += LANES;
        }
        best
    }
}

/// Four of the sums on the first side of each cut. `bins` has those of one bin at every `stride`.
#[inline(always)]
fn running_sums<S: Simd>(
    simd: S,
    (bins, stride): (&[[i32; 4]], usize),
    order: &[u8],
    running: &mut [i32; 4],
) -> [i32x16<S>; 4] {
    let (mut sum, mut by_cut) = (i32x4::load_array(simd, *running), [[0; 4]; LANES]);
    for (&bin, own) in order.iter().zip(&mut by_cut) {
        sum += i32x4::load_array_ref(simd, &bins[usize::from(bin) * stride]);
        sum.store_array(own);
    }
    sum.store_array(running);
    let cuts = by_cut.as_flattened().as_chunks::<LANES>().0;
    let early = i32x16::load_array_ref(simd, &cuts[0]).deinterleave(i32x16::load_array_ref(simd, &cuts[1]));
    let late = i32x16::load_array_ref(simd, &cuts[2]).deinterleave(i32x16::load_array_ref(simd, &cuts[3]));
    let (even, odd) = (early.0.deinterleave(late.0), early.1.deinterleave(late.1));
    [even.0, odd.0, even.1, odd.1]
}

#[inline(always)]
fn squared_excess<S: Simd>(first: i32x16<S>, share: f32x16<S>, all: i32) -> f32x16<S> {
    let excess = first.to_float::<f32x16<S>>() - share * all as f32;
    excess * excess
}
