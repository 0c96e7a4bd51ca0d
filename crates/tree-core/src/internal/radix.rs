//! A radix sort for keys of known width.

use super::pages::slots;

const WIDEST_DIGIT: u32 = 11;

/// Sorts packed entries, reusing its counters from call to call.
#[derive(Debug, Default)]
pub struct RadixSorter {
    starts: Vec<u32>,
}

impl RadixSorter {
    /// Sorts stably by each entry's upper half, which must be below `2^key_bits`. The entries move between the two
    /// slices, which must be equally long; the one where they end is returned.
    pub fn sort<'a>(
        &mut self,
        mut entries: &'a mut [u64],
        mut spare: &'a mut [u64],
        key_bits: u32,
    ) -> &'a mut [u64] {
        // A digit with many more values than there are entries costs more to count than a further pass.
        let widest = (entries.len().max(32).ilog2() + 1).min(WIDEST_DIGIT);
        let mut shift = 32;
        for passes_left in (1..=key_bits.div_ceil(widest)).rev() {
            let bits = (32 + key_bits - shift).div_ceil(passes_left);
            self.starts.clear();
            self.starts.resize(1 << bits, 0);
            scatter_by_digit(entries, spare, &mut self.starts, shift);
            (entries, spare) = (spare, entries);
            shift += bits;
        }
        entries
    }
}

fn scatter_by_digit(from: &[u64], to: &mut [u64], starts: &mut [u32], shift: u32) {
    let Some(mask) = starts.len().checked_sub(1) else { return };
    for &entry in from {
        starts[(entry >> shift) as usize & mask] += 1;
    }
    starts.iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
    for &entry in from {
        let next = &mut starts[(entry >> shift) as usize & mask];
        to[*next as usize] = entry;
        *next += 1;
    }
}

/// Writes `items` to `buffer`, sorted stably by their `keys`, which are below `n_keys`. The end of each key's run is left
/// in `ends`.
#[inline]
pub fn group_by_key<'b, T: Copy + Default>(
    items: impl Iterator<Item = T>,
    keys: &[u32],
    n_keys: usize,
    buffer: &'b mut Vec<T>,
    ends: &mut Vec<usize>,
) -> &'b [T] {
    ends.clear();
    ends.resize(n_keys, 0);
    keys.iter().for_each(|&key| ends[key as usize] += 1);
    group_by_counted_key(items, keys, buffer, ends)
}

/// The same where `ends` already holds the number of items of each key.
#[inline]
pub fn group_by_counted_key<'b, T: Copy + Default>(
    items: impl Iterator<Item = T>,
    keys: &[u32],
    buffer: &'b mut Vec<T>,
    ends: &mut [usize],
) -> &'b [T] {
    ends.iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
    let buffer = slots(buffer, keys.len());
    for (item, &key) in items.zip(keys) {
        buffer[ends[key as usize]] = item;
        ends[key as usize] += 1;
    }
    buffer
}
