//! A radix sort for keys of known width.

const WIDEST_DIGIT: u32 = 11;

/// Sorts packed entries, reusing its buffers from call to call.
#[derive(Debug, Default)]
pub struct RadixSorter {
    spare: Vec<u64>,
    starts: Vec<u32>,
}

impl RadixSorter {
    /// Sorts stably by each entry's upper half, which must be below `2^key_bits`.
    pub fn sort(&mut self, entries: &mut Vec<u64>, key_bits: u32) {
        // A digit with many more values than there are entries costs more to count than a further pass.
        let widest = (entries.len().max(32).ilog2() + 1).min(WIDEST_DIGIT);
        let passes = key_bits.div_ceil(widest);
        self.spare.resize(entries.len(), 0);
        let mut shift = 32;
        for left in (1..=passes).rev() {
            let bits = (32 + key_bits - shift).div_ceil(left);
            self.starts.clear();
            self.starts.resize(1 << bits, 0);
            scatter_by_digit(entries, &mut self.spare, &mut self.starts, shift);
            std::mem::swap(entries, &mut self.spare);
            shift += bits;
        }
    }
}

fn scatter_by_digit(from: &[u64], to: &mut [u64], starts: &mut [u32], shift: u32) {
    let Some(mask) = starts.len().checked_sub(1) else { return };
    for &entry in from {
        starts[(entry >> shift) as usize & mask] += 1;
    }
    let mut total = 0;
    for start in starts.iter_mut() {
        total += std::mem::replace(start, total);
    }
    for &entry in from {
        let next = &mut starts[(entry >> shift) as usize & mask];
        to[*next as usize] = entry;
        *next += 1;
    }
}
