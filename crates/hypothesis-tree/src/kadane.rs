//! Kadane's scan for the run of greatest sum, which both ways of carving use.

use std::hint::select_unpredictable as select;
use std::ops::Sub;

/// Consecutive items, both ends included, with their sum.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run<T> {
    pub first: u32,
    pub last: u32,
    pub sum: T,
}

/// The best run so far. Of equal runs it is the one that ends first, and of those the longest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kadane<T> {
    lowest_total: T,
    lowest_at: u32,
    pub best: Run<T>,
}

impl<T: Copy + PartialOrd + Sub<Output = T>> Kadane<T> {
    /// A scan of totals and sums that lie strictly between `least` and `greatest`.
    pub fn new(least: T, greatest: T) -> Self {
        Self { lowest_total: greatest, lowest_at: 0, best: Run { first: 0, last: 0, sum: least } }
    }

    /// Takes the next item as the running total before and after it, so that a caller can leave out items that
    /// never start or end a best run.
    #[inline(always)]
    pub fn offer(&mut self, at: u32, before: T, after: T) {
        let lower = before < self.lowest_total;
        self.lowest_at = select(lower, at, self.lowest_at);
        self.lowest_total = select(lower, before, self.lowest_total);
        let sum = after - self.lowest_total;
        let better = sum > self.best.sum;
        self.best = Run {
            first: select(better, self.lowest_at, self.best.first),
            last: select(better, at, self.best.last),
            sum: select(better, sum, self.best.sum),
        };
    }
}
