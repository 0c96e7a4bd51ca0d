//! Sets of rows as masks: dividing them, listing them, and numbering each row by its set.

use fearless_simd::{mask8x64, prelude::*, u8x64};
use tree_core::data::Codes;
use tree_core::internal::bytewise::{ByteTest, WORD, prefetch};

use crate::LANES;
use crate::buffers::slots;

/// The codes that take a split's second branch.
#[derive(Clone, Debug)]
pub(super) enum SecondBranch {
    /// From the first to the last, inclusive.
    Range(u32, u32),
    /// Those that are true.
    Set(Vec<bool>),
}

impl SecondBranch {
    /// Moves the rows of `first` that take the second branch to `second`. The masks start at the word `start`.
    /// Returns how many of those are `in_sample`.
    pub fn divide(
        &self,
        codes: &Codes,
        start: usize,
        first: &mut [u64],
        second: &mut [u64],
        in_sample: &[u64],
    ) -> usize {
        let takes = |code: u32| match self {
            Self::Range(low, high) => (*low..=*high).contains(&code),
            Self::Set(set) => set.get(code as usize) == Some(&true),
        };
        let mut done = 0;
        if let Codes::U8(codes) = codes {
            let test = match *self {
                Self::Range(low, high) => ByteTest::Range(low as u8, high.min(u8::MAX.into()) as u8),
                Self::Set(ref set) => {
                    ByteTest::all_but((0..=u8::MAX).zip(set).filter(|own| !own.1).map(|own| own.0))
                }
            };
            let words = codes[start * WORD..].as_chunks().0;
            done = words.len().min(first.len());
            divide_bytes(test, &words[..done], first, second);
        }
        for at in done..first.len() {
            let mut bits = first[at];
            second[at] = 0;
            while bits != 0 {
                let bit = bits.trailing_zeros();
                second[at] |= u64::from(takes(codes.get((start + at) * WORD + bit as usize))) << bit;
                bits &= bits - 1;
            }
            first[at] &= !second[at];
        }
        count_both(second, &in_sample[start..])
    }
}

/// The rows in both masks, ascending. The masks start at the word `start`.
pub(super) fn list<'b>(mask: &[u64], in_sample: &[u64], start: usize, buffer: &'b mut Vec<u32>) -> &'b [u32] {
    let rows = slots(buffer, count_both(mask, in_sample) + WORD);
    let len = list_rows(mask, in_sample, (start * WORD) as u32, rows);
    &rows[..len]
}

tree_core::vectorized! {
    /// The number of rows in both masks.
    pub(super) fn count_both(mask: &[u64], other: &[u64]) -> usize {
        mask.iter().zip(other).map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>() as usize
    }

    fn divide_bytes[simd](test: ByteTest, codes: &[[u8; WORD]], first: &mut [u64], second: &mut [u64]) {
        let (first, second) = (&mut first[..codes.len()], &mut second[..codes.len()]);
        test.for_each_word(simd, codes, #[inline(always)] |at, goes_second| second[at] = goes_second.to_bitmask());
        for (first, second) in first.iter_mut().zip(second) {
            (*first, *second) = (*first & !*second, *first & *second);
        }
    }

    fn list_rows[simd](mask: &[u64], in_sample: &[u64], first_row: u32, rows: &mut [u32]) -> usize {
        let (positions, mut len) = (u8x64::load_array(simd, std::array::from_fn(|at| at as u8)), 0);
        for ((mask, in_sample), base) in mask.iter().zip(in_sample).zip((first_row..).step_by(WORD)) {
            let bits = mask & in_sample;
            let (count, offsets) = (bits.count_ones() as usize, positions.compress(mask8x64::from_bitmask(simd, bits)).to_array());
            let (offsets, rows) = (offsets.as_chunks::<LANES>().0, rows[len..len + WORD].as_chunks_mut::<LANES>().0);
            // Most words of a deep node hold few rows.
            rows[0] = offsets[0].map(|offset| base + u32::from(offset));
            if count > LANES {
                for group in 1..WORD / LANES {
                    rows[group] = offsets[group].map(|offset| base + u32::from(offset));
                }
            }
            len += count;
        }
        len
    }

    /// Gives the rows of each mask its number, counting from `first`. `numbers` start at the word `start`.
    pub(super) fn number_rows[simd](masks: &[&[u64]], first: u8, start: usize, numbers: &mut [[u8; WORD]]) {
        /// As many words as stay in registers while every mask is applied.
        const GROUP: usize = 8;
        for (group, start) in numbers.chunks_mut(GROUP).zip((start..).step_by(GROUP)) {
            let mut own = [u8x64::splat(simd, 0); GROUP];
            for (own, numbers) in own.iter_mut().zip(&*group) {
                *own = u8x64::load_array_ref(simd, numbers);
            }
            for (mask, number) in masks.iter().zip(first..=u8::MAX) {
                // There are too many masks for the processor to follow on its own.
                prefetch(mask, start + 2 * GROUP);
                let words = match mask[start..].first_chunk::<GROUP>() {
                    Some(whole) => *whole,
                    None => std::array::from_fn(|at| mask.get(start + at).copied().unwrap_or(0)),
                };
                for (own, bits) in own.iter_mut().zip(words) {
                    *own = mask8x64::from_bitmask(simd, bits).select(u8x64::splat(simd, number), *own);
                }
            }
            for (numbers, own) in group.iter_mut().zip(own) {
                own.store_array(numbers);
            }
        }
    }
}
