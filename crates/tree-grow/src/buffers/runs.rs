//! The rows of each distinct value of one column in one node.

use super::slots;

/// The codes that occur in a node, ascending, each with its rows' class weights or their sum. The missing code comes last.
#[derive(Debug, Default)]
pub struct Runs {
    codes: Vec<u32>,
    weights: Vec<i64>,
    ends: Vec<usize>,
    counts: Vec<(u32, i64)>,
    sums: Vec<i64>,
}

impl Runs {
    /// Each run's code.
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// Each run's weight.
    pub fn weights(&self) -> &[i64] {
        &self.weights
    }

    /// The classes of one run with their weights, in no particular order.
    #[inline]
    pub(crate) fn counts(&self, run: usize) -> &[(u32, i64)] {
        &self.counts[if run == 0 { 0 } else { self.ends[run - 1] }..self.ends[run]]
    }

    /// The weight and the sum of one run of numbers.
    pub(crate) fn pair(&self, run: usize) -> [i64; 2] {
        [self.weights[run], self.sums[run]]
    }

    pub(crate) fn clear(&mut self) {
        self.codes.clear();
        self.weights.clear();
        self.ends.clear();
        self.sums.clear();
    }

    /// Adds a run of numbers, unless it has no weight.
    pub(crate) fn push_pair(&mut self, code: u32, [weight, sum]: [i64; 2]) {
        if weight > 0 {
            self.codes.push(code);
            self.weights.push(weight);
            self.sums.push(sum);
        }
    }

    /// Adds a run of the positive `counts`, unless there are none.
    #[inline(always)]
    pub(crate) fn push_counts(&mut self, code: u32, counts: impl Iterator<Item = (u32, i64)>) {
        let start = self.ends.last().copied().unwrap_or(0);
        let room = slots(&mut self.counts, start + counts.size_hint().0);
        let (mut end, mut weight) = (start, 0);
        for count in counts {
            room[end] = count;
            end += usize::from(count.1 > 0);
            weight += count.1;
        }
        if weight > 0 {
            self.weights.push(weight);
            self.codes.push(code);
            self.ends.push(end);
        }
    }
}
