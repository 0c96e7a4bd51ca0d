//! Sorting a node's rows by one column.

use fearless_simd::{i32x16, prelude::*, u32x16};
use tree_core::internal::radix::RadixSorter;

use super::slots;
use crate::LANES;

const POSITION_BITS: u32 = 6;
/// Up to here, comparing all pairs in vector registers beats a radix sort.
pub(crate) const MOST_COMPARED: usize = 1 << POSITION_BITS;

/// Sorts entries that hold a key above a row's position in its node.
#[derive(Debug, Default)]
pub(crate) struct Sorter {
    entries: Vec<u64>,
    spare: Vec<u64>,
    positions: Vec<u32>,
    radix: RadixSorter,
}

#[inline]
pub(crate) fn key(entry: u64) -> u32 {
    (entry >> 32) as u32
}

#[inline]
pub(crate) fn position(entry: u64) -> usize {
    entry as u32 as usize
}

/// The least and greatest code in a node. Binning may lower the least below 0, where it wraps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub low: u32,
    pub high: u32,
}

impl Extent {
    #[inline]
    pub fn of(codes: &[u32]) -> Self {
        let (low, high) = least_and_greatest(codes);
        Self { low, high }
    }

    /// The number of codes from the least to the greatest.
    #[inline]
    pub fn span(self) -> usize {
        self.high.wrapping_sub(self.low) as usize + 1
    }

    fn bits(self) -> u32 {
        u32::BITS - self.high.wrapping_sub(self.low).leading_zeros()
    }
}

impl Sorter {
    /// Every row, by ascending key, which is its code less the least.
    pub fn sort(&mut self, codes: &[u32], extent: Extent) -> &[u64] {
        let entries = slots(&mut self.entries, codes.len());
        for ((entry, &code), position) in entries.iter_mut().zip(codes).zip(0u64..) {
            *entry = u64::from(code - extent.low) << 32 | position;
        }
        self.sort_first(codes.len(), extent)
    }

    /// The same for the rows in bins of `2^shift` keys that are `wanted`.
    pub fn sort_some(&mut self, codes: &[u32], extent: Extent, shift: u32, wanted: &[bool]) -> &[u64] {
        // The wanted bins mostly lie together, so vectors first drop the rows outside them all.
        let (Some(first), Some(last)) = (wanted.iter().position(|&is| is), wanted.iter().rposition(|&is| is))
        else {
            return &[];
        };
        let positions = slots(&mut self.positions, codes.len() + LANES);
        let low = extent.low.wrapping_add((first as u32) << shift);
        let n_near =
            positions_within(codes, low, ((((last - first + 1) as u64) << shift) - 1) as u32, positions);
        let (entries, mut kept) = (slots(&mut self.entries, n_near), 0);
        for &position in &positions[..n_near] {
            let key = codes[position as usize].wrapping_sub(extent.low);
            entries[kept] = u64::from(key) << 32 | u64::from(position);
            kept += usize::from(wanted[(key >> shift) as usize]);
        }
        self.sort_first(kept, extent)
    }

    fn sort_first(&mut self, len: usize, extent: Extent) -> &[u64] {
        let bits = extent.bits();
        let (entries, spare) = (&mut self.entries[..len], slots(&mut self.spare, len));
        if len <= MOST_COMPARED && bits + POSITION_BITS < i32::BITS - 1 {
            place_by_counting(entries, spare);
            return spare;
        }
        self.radix.sort(entries, spare, bits)
    }
}

/// For each of `keys`, the sum of `amounts` over the keys that are not greater. `keys` is padded to whole vectors.
#[inline(always)]
pub(crate) fn sums_up_to<S: Simd>(
    simd: S,
    keys: &[i32],
    amounts: &[i32],
    mut sums: impl FnMut(usize, [i32; LANES]),
) {
    for (chunk, own) in keys.as_chunks::<LANES>().0.iter().enumerate() {
        let own = i32x16::load_array_ref(simd, own);
        // Two sums halve the chain of dependent additions.
        let mut sum = [i32x16::splat(simd, 0); 2];
        for (keys, amounts) in keys.as_chunks::<2>().0.iter().zip(amounts.as_chunks::<2>().0) {
            for half in 0..2 {
                sum[half] = own.simd_ge(keys[half]).select(sum[half] + amounts[half], sum[half]);
            }
        }
        sums(chunk, (sum[0] + sum[1]).to_array());
    }
}

tree_core::vectorized! {
    fn least_and_greatest[simd](codes: &[u32]) -> (u32, u32) {
        let Some(last) = codes.last_chunk::<LANES>() else {
            return codes.iter().fold((u32::MAX, 0), |(low, high), &code| (low.min(code), high.max(code)));
        };
        let mut low = u32x16::load_array_ref(simd, last);
        let mut high = low;
        for chunk in codes.as_chunks::<LANES>().0 {
            let chunk = u32x16::load_array_ref(simd, chunk);
            (low, high) = (low.min(chunk), high.max(chunk));
        }
        (low.reduce_min(), high.reduce_max())
    }

    /// Lists the positions of the codes from `low` to `width` more, and returns their number.
    fn positions_within[simd](codes: &[u32], low: u32, width: u32, positions: &mut [u32]) -> usize {
        let ((vectors, rest), mut listed) = (codes.as_chunks::<LANES>(), 0);
        let mut own = u32x16::from_fn(simd, |lane| lane as u32);
        for vector in vectors {
            let is_within = (u32x16::load_array_ref(simd, vector) - low).simd_le(width);
            own.compress(is_within).store_slice(&mut positions[listed..][..LANES]);
            listed += is_within.to_bitmask().count_ones() as usize;
            own += LANES as u32;
        }
        for (code, position) in rest.iter().zip(own[0]..) {
            positions[listed] = position;
            listed += usize::from(code.wrapping_sub(low) <= width);
        }
        listed
    }

    /// An entry's place is the number of entries below it.
    fn place_by_counting[simd](entries: &[u64], sorted: &mut [u64]) {
        let mut keys = [i32::MAX; MOST_COMPARED];
        for ((slot, &entry), at) in keys.iter_mut().zip(entries).zip(0..) {
            *slot = (key(entry) << POSITION_BITS | at) as i32;
        }
        let (keys, ones) = (&keys[..entries.len().next_multiple_of(LANES)], [1; MOST_COMPARED]);
        sums_up_to(simd, keys, &ones[..entries.len().next_multiple_of(2)], |chunk, places| {
            for (&entry, place) in entries[chunk * LANES..].iter().zip(places) {
                sorted[place as usize - 1] = entry;
            }
        });
    }
}
