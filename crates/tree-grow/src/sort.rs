//! Sorting a node's rows by one column.

use tree_core::radix::RadixSorter;

use crate::scratch::slots;

const LANES: usize = 16;
const POSITION_BITS: u32 = 7;
/// Up to here, comparing all pairs in vector registers beats a radix sort.
const MOST_COMPARED: usize = 1 << POSITION_BITS;

/// Sorts entries that hold a key above a row's position in its node.
#[derive(Debug, Default)]
pub(crate) struct Sorter {
    entries: Vec<u64>,
    spare: Vec<u64>,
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

/// The least and greatest code in a node.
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
        (self.high - self.low) as usize + 1
    }

    fn bits(self) -> u32 {
        u32::BITS - (self.high - self.low).leading_zeros()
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

    /// The same for the rows in buckets of `2^shift` keys that are `wanted`.
    pub fn sort_some(&mut self, codes: &[u32], extent: Extent, shift: u32, wanted: &[bool]) -> &[u64] {
        let entries = slots(&mut self.entries, codes.len());
        let mut kept = 0;
        for (&code, position) in codes.iter().zip(0u64..) {
            let key = code - extent.low;
            entries[kept] = u64::from(key) << 32 | position;
            kept += usize::from(wanted[(key >> shift) as usize]);
        }
        self.sort_first(kept, extent)
    }

    fn sort_first(&mut self, len: usize, extent: Extent) -> &[u64] {
        let bits = extent.bits();
        let (entries, spare) = (&mut self.entries[..len], slots(&mut self.spare, len));
        // One radix pass is enough for short keys, and soon the cheaper way.
        let most_compared = if bits <= 6 { MOST_COMPARED / 2 } else { MOST_COMPARED };
        if len <= most_compared && bits + POSITION_BITS < i32::BITS {
            place_by_counting(entries, spare);
            return spare;
        }
        self.radix.sort(entries, spare, bits)
    }
}

vectorized! {
    fn least_and_greatest(codes: &[u32]) -> (u32, u32) {
        codes.iter().fold((u32::MAX, 0), |(low, high), &code| (low.min(code), high.max(code)))
    }

    /// An entry's place is the number of entries below it.
    fn place_by_counting(entries: &[u64], sorted: &mut [u64]) {
        let mut keys = [0; MOST_COMPARED];
        for ((slot, &entry), at) in keys.iter_mut().zip(entries).zip(0..) {
            *slot = (key(entry) << POSITION_BITS | at) as i32;
        }
        for (own, entries_here) in keys.as_chunks::<LANES>().0.iter().zip(entries.chunks(LANES)) {
            let mut below = [0u32; LANES];
            for &other in &keys[..entries.len()] {
                below = std::array::from_fn(|lane| below[lane] + u32::from(other < own[lane]));
            }
            for (&entry, &place) in entries_here.iter().zip(&below) {
                sorted[place as usize] = entry;
            }
        }
    }
}
