//! The loop that builds every histogram.

/// What one bin of a histogram holds: whole numbers, so that sums are exact in any order.
pub trait Bin: Copy + Default {
    /// The sum of two bins.
    fn plus(self, other: Self) -> Self;

    /// What is left without `other`.
    fn minus(self, other: Self) -> Self;
}

macro_rules! integer_bins {
    ($($type:ty),*) => {$(
        impl Bin for $type {
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self + other
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self - other
            }
        }
    )*};
}
integer_bins!(i64, u64);

impl<const N: usize> Bin for [i64; N]
where
    Self: Default,
{
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        std::array::from_fn(|lane| self[lane] + other[lane])
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        std::array::from_fn(|lane| self[lane] - other[lane])
    }
}

/// Adds one amount per key to `bins`. `entry(position, key)` gives the bin and the amount.
#[inline(always)]
pub fn accumulate<K: Copy, B: Bin>(bins: &mut [B], keys: &[K], entry: impl Fn(usize, K) -> (usize, B)) {
    // Reading four entries before writing any lets their loads overlap.
    const GROUP: usize = 4;
    let mut add = |(bin, amount): (usize, B)| bins[bin] = bins[bin].plus(amount);
    let mut start = 0;
    while start + GROUP <= keys.len() {
        let entries: [_; GROUP] = std::array::from_fn(|lane| entry(start + lane, keys[start + lane]));
        entries.into_iter().for_each(&mut add);
        start += GROUP;
    }
    (start..keys.len()).for_each(|at| add(entry(at, keys[at])));
}
