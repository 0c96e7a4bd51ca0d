//! Kadane's scan for the run of greatest sum, which both ways of carving use.

use std::hint::select_unpredictable as select;

/// Consecutive items, both ends included, with their sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    pub first: u32,
    pub last: u32,
    pub sum: i64,
}

/// The best run so far. Of equal runs it is the one that ends first, and of those the longest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kadane {
    lowest_total: i64,
    lowest_at: u32,
    best: Run,
}

impl Kadane {
    pub fn new() -> Self {
        Self { lowest_total: i64::MAX, lowest_at: 0, best: Run { first: 0, last: 0, sum: i64::MIN } }
    }

    /// Takes the next item as the running total before and after it, so that a caller can leave out
    /// negative items, which never start or end a best run.
    #[inline(always)]
    pub fn offer(&mut self, at: u32, before: i64, after: i64) {
        self.lowest_at = select(before < self.lowest_total, at, self.lowest_at);
        self.lowest_total = self.lowest_total.min(before);
        let sum = after - self.lowest_total;
        let better = sum > self.best.sum;
        self.best = Run {
            first: select(better, self.lowest_at, self.best.first),
            last: select(better, at, self.best.last),
            sum: self.best.sum.max(sum),
        };
    }

    /// The best run; its sum is `i64::MIN` if nothing was offered.
    pub fn best(&self) -> Run {
        self.best
    }
}
