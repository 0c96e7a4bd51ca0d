//! Testing 64 rows at once, on columns whose codes are bytes. A set of rows is a *mask*, with one bit per row.

use fearless_simd::{mask8x64, prelude::*, u8x16, u8x64};

/// The rows in one word of a mask.
pub const WORD: usize = 64;

/// The codes that take a split's second branch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ByteTest {
    /// From the first to the last, inclusive.
    Range(u8, u8),
    /// Those whose bit is set.
    Set([[u8; 16]; 2]),
}

impl ByteTest {
    /// The test under which only these codes take the first branch.
    pub fn all_but(codes: impl Iterator<Item = u8>) -> Self {
        let mut bits = [[u8::MAX; 16]; 2];
        codes.for_each(|code| bits.as_flattened_mut()[usize::from(code / 8)] &= !(1 << (code % 8)));
        Self::Set(bits)
    }

    /// Calls `visit` with the position of each word of `codes`, and its rows that take the second branch.
    #[inline(always)]
    pub fn for_each_word<S: Simd>(
        self,
        simd: S,
        codes: &[[u8; WORD]],
        mut visit: impl FnMut(usize, mask8x64<S>),
    ) {
        match self {
            Self::Range(first, last) => {
                let (first, width) = (u8x64::splat(simd, first), u8x64::splat(simd, last - first));
                for (at, word) in codes.iter().enumerate() {
                    visit(at, (u8x64::load_array_ref(simd, word) - first).simd_le(width));
                }
            }
            Self::Set([low, high]) => {
                let powers = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
                let low = u8x64::block_splat(u8x16::load_array(simd, low));
                let high = u8x64::block_splat(u8x16::load_array(simd, high));
                let powers = u8x64::block_splat(u8x16::load_array(simd, powers));
                for (at, word) in codes.iter().enumerate() {
                    let codes = u8x64::load_array_ref(simd, word);
                    let place = (codes >> 3) & 15;
                    let byte = codes
                        .simd_lt(128)
                        .select(low.swizzle_dyn_within_blocks(place), high.swizzle_dyn_within_blocks(place));
                    visit(at, (byte & powers.swizzle_dyn_within_blocks(codes & 7)).simd_gt(0));
                }
            }
        }
    }
}

/// The mask of those of `n_rows` for which `holds` is true.
pub fn mask_where(n_rows: usize, holds: impl Fn(usize) -> bool) -> Vec<u64> {
    let word = |start: usize| {
        (start..n_rows.min(start + WORD)).fold(0, |bits, row| bits | u64::from(holds(row)) << (row - start))
    };
    (0..n_rows).step_by(WORD).map(word).collect()
}

/// Asks for the memory of `item` ahead of its use.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch<T>(items: &[T], at: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it cannot fault at any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
            items.as_ptr().wrapping_add(at).cast(),
        );
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (items, at);
}

/// Adds to each of `sums` the value of its code. It is kept out of vector code, where gathers would be slower.
#[inline(never)]
pub(crate) fn add_by_code<T: Copy + std::ops::AddAssign>(values: &[T; 256], codes: &[u8], sums: &mut [T]) {
    sums.iter_mut().zip(codes).for_each(|(sum, &code)| *sum += values[usize::from(code)]);
}
