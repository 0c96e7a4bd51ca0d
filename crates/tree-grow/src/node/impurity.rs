//! The impurity of classes as a sum of one whole-number term per class. Moving a row across a cut changes one term on each side,
//! and the sums are exact, so a cut's gain does not depend on how the scan arrived at it.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};
use std::ops::{Add, Sub};

use tree_core::Criterion;
use tree_core::data::Sample;

use super::scale::{to_float, to_integer};

/// Nodes lighter than this have squares that fit 64 bits, and two class counts that fit one word.
pub(crate) const LIGHT_NODE: i64 = 1 << 31;
/// Larger counts are rare enough to take a logarithm each.
const LARGEST_TABLED: i64 = 1 << 16;

pub(crate) trait Terms: Copy {
    type Sum: Copy + Default + Add<Output = Self::Sum> + Sub<Output = Self::Sum>;

    /// Whether a term takes long enough to be worth working out in vectors.
    const IS_COSTLY: bool = false;

    fn term(self, weight: i64) -> Self::Sum;

    fn to_float(sum: Self::Sum) -> f64;

    /// Impurity times weight for `weight` whose terms add up to `sum`; 0 for no weight.
    fn cost(self, weight: f64, sum: f64) -> f64;

    /// Whether two sides, of positive weights, cost no more than `most` together.
    #[inline(always)]
    fn costs_at_most(self, [left, right]: [f64; 2], sums: [f64; 2], most: f64) -> bool {
        sums[0] * right + sums[1] * left >= (left + right - most) * left * right
    }

    fn sum(self, counts: &[i64]) -> Self::Sum {
        counts.iter().fold(Self::Sum::default(), |sum, &weight| sum + self.term(weight))
    }
}

/// Gini impurity in a light node.
#[derive(Clone, Copy)]
pub(crate) struct Squares;

impl Terms for Squares {
    type Sum = i64;

    #[inline(always)]
    fn term(self, weight: i64) -> i64 {
        weight * weight
    }

    #[inline(always)]
    fn to_float(sum: i64) -> f64 {
        sum as f64
    }

    #[inline(always)]
    fn cost(self, weight: f64, sum: f64) -> f64 {
        weight - sum / if weight > 0.0 { weight } else { 1.0 }
    }
}

/// Gini impurity in any node.
#[derive(Clone, Copy)]
pub(crate) struct WideSquares;

impl Terms for WideSquares {
    type Sum = i128;

    #[inline(always)]
    fn term(self, weight: i64) -> i128 {
        i128::from(weight) * i128::from(weight)
    }

    #[inline(always)]
    fn to_float(sum: i128) -> f64 {
        // Converting the halves is several times faster than the library call behind `as`.
        (sum >> 52) as i64 as f64 * (1u64 << 52) as f64 + (sum as i64 & ((1 << 52) - 1)) as f64
    }

    #[inline(always)]
    fn cost(self, weight: f64, sum: f64) -> f64 {
        Squares.cost(weight, sum)
    }
}

/// `n log2 n` for a whole number, to double precision. Plain arithmetic vectorises, and is the same on every processor.
#[inline(always)]
pub(crate) fn n_log_n(n: f64) -> f64 {
    const SERIES: [f64; 9] = [1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 13.0, 15.0, 17.0];
    // The power of two is chosen to leave the rest near 1. For 0 it is merely finite.
    let twos = n.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()).cast_signed() >> 52;
    let rest = f64::from_bits(n.to_bits().wrapping_sub((twos << 52).cast_unsigned()));
    let ratio = (rest - 1.0) / (rest + 1.0);
    let (square, term) = (ratio * ratio, SERIES.map(|odd| 2.0 * LOG2_E / odd));
    // Pairs of terms shorten the chain of dependent steps.
    let (fourth, pair) = (square * square, |at: usize| term[at] + term[at + 1] * square);
    let series =
        (pair(0) + pair(2) * fourth) + (pair(4) + (pair(6) + term[8] * fourth) * fourth) * (fourth * fourth);
    n * (to_float(twos) + ratio * series)
}

/// Entropy in any node: `n log2 n` in fixed point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Logs {
    quantum: f64,
    per_quantum: f64,
}

impl Logs {
    /// For counts of up to `weight`.
    pub fn new(weight: i64) -> Self {
        let quantum = libm::scalbn(1.0, libm::ilogb(n_log_n(weight as f64).max(1.0)) - 50);
        Self { quantum, per_quantum: quantum.recip() }
    }
}

impl Terms for Logs {
    type Sum = i64;

    const IS_COSTLY: bool = true;

    #[inline(always)]
    fn term(self, weight: i64) -> i64 {
        to_integer(n_log_n(weight as f64) * self.per_quantum)
    }

    #[inline(always)]
    fn to_float(sum: i64) -> f64 {
        sum as f64
    }

    #[inline(always)]
    fn cost(self, weight: f64, sum: f64) -> f64 {
        (to_float(to_integer(n_log_n(weight) * self.per_quantum)) - sum) * self.quantum
    }

    #[inline(always)]
    fn costs_at_most(self, [left, right]: [f64; 2], sums: [f64; 2], most: f64) -> bool {
        self.cost(left, sums[0]) + self.cost(right, sums[1]) <= most
    }
}

/// Entropy in a node that weighs less than the table is long.
#[derive(Debug)]
pub(crate) struct TabledLogs {
    pub table: Vec<i64>,
    quantum: f64,
}

impl Terms for &TabledLogs {
    type Sum = i64;

    #[inline(always)]
    fn term(self, weight: i64) -> i64 {
        self.table.get(weight as usize).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn to_float(sum: i64) -> f64 {
        sum as f64
    }

    #[inline(always)]
    fn cost(self, weight: f64, sum: f64) -> f64 {
        (self.term(weight as i64) as f64 - sum) * self.quantum
    }

    #[inline(always)]
    fn costs_at_most(self, [left, right]: [f64; 2], sums: [f64; 2], most: f64) -> bool {
        self.cost(left, sums[0]) + self.cost(right, sums[1]) <= most
    }
}

/// The criterion of one fit.
#[derive(Debug)]
pub(crate) enum Impurity {
    Gini,
    Entropy(TabledLogs),
}

impl Impurity {
    pub fn new(criterion: Criterion, sample: &Sample<'_>) -> Self {
        if criterion == Criterion::Gini {
            return Self::Gini;
        }
        let tabled = sample.total_weight().min(LARGEST_TABLED).min(4 * sample.rows().len() as i64);
        let quantum = libm::scalbn(1.0, libm::ilogb(n_log_n(tabled as f64).max(1.0)) - 60);
        let table = (0..=tabled).map(|weight| (n_log_n(weight as f64) / quantum) as i64).collect();
        Self::Entropy(TabledLogs { table, quantum })
    }

    /// How far rounding the terms can move a cost, in a node of `n_classes` and this weight.
    pub fn rounding(&self, n_classes: usize, weight: i64) -> f64 {
        let quantum = match self {
            Self::Gini => 0.0,
            Self::Entropy(logs) if weight < logs.table.len() as i64 => logs.quantum,
            Self::Entropy(_) => Logs::new(weight).quantum,
        };
        quantum * (2 * n_classes + 2) as f64
    }
}

/// Evaluates an expression with the [`Terms`] that suit a node's rows.
macro_rules! with_terms {
    ($rows:expr, $terms:ident => $body:expr) => {
        match &$rows.context.impurity {
            $crate::node::impurity::Impurity::Entropy($terms)
                if $rows.weight() < $terms.table.len() as i64 =>
            {
                $body
            }
            $crate::node::impurity::Impurity::Entropy(_) => {
                let $terms = $crate::node::impurity::Logs::new($rows.weight());
                $body
            }
            $crate::node::impurity::Impurity::Gini if $rows.weight() < $crate::node::impurity::LIGHT_NODE => {
                let $terms = $crate::node::impurity::Squares;
                $body
            }
            $crate::node::impurity::Impurity::Gini => {
                let $terms = $crate::node::impurity::WideSquares;
                $body
            }
        }
    };
}
pub(crate) use with_terms;

/// Both sides of a cut, as rows move across it.
pub(crate) struct Sides<'a, T: Terms> {
    terms: T,
    totals: &'a [i64],
    left: &'a mut [i64],
    pub left_weight: i64,
    left_sum: T::Sum,
    right_sum: T::Sum,
}

impl<'a, T: Terms> Sides<'a, T> {
    /// Starts with `left` of each class's `totals` on the left.
    #[inline(always)]
    pub fn new(terms: T, totals: &'a [i64], left: &'a mut [i64]) -> Self {
        let (mut left_weight, mut left_sum, mut right_sum) = (0, T::Sum::default(), T::Sum::default());
        for (&own, &total) in left.iter().zip(totals) {
            left_weight += own;
            left_sum = left_sum + terms.term(own);
            right_sum = right_sum + terms.term(total - own);
        }
        Self { terms, totals: &totals[..left.len()], left, left_weight, left_sum, right_sum }
    }

    /// Moves weight of one class to the left or, if it is negative, back.
    #[inline(always)]
    pub fn shift(&mut self, class: usize, weight: i64) {
        let (counts, terms) = (self.shift_counts(class, weight), self.terms);
        self.shift_sums(
            weight,
            [terms.term(counts[0]), terms.term(counts[1]), terms.term(counts[2]), terms.term(counts[3])],
        );
    }

    /// Moves each of `rows` to the left, and shows `visit` the sides after each. `row` gives a class and a weight.
    #[inline(always)]
    pub fn shift_each<R: Copy>(
        &mut self,
        rows: &[R],
        row: impl Fn(R) -> (usize, i64),
        mut visit: impl FnMut(R, &Self),
    ) {
        const ROWS_AT_ONCE: usize = 32;
        if !T::IS_COSTLY {
            for &own in rows {
                let (class, weight) = row(own);
                self.shift(class, weight);
                visit(own, self);
            }
            return;
        }
        let (mut counts, mut terms) = ([[0; 4]; ROWS_AT_ONCE], [[T::Sum::default(); 4]; ROWS_AT_ONCE]);
        for rows in rows.chunks(ROWS_AT_ONCE) {
            for (counts, &own) in counts.iter_mut().zip(rows) {
                let (class, weight) = row(own);
                *counts = self.shift_counts(class, weight);
            }
            // Whole vectors spare the loop a slow remainder.
            let padded = &counts[..rows.len().next_multiple_of(4)];
            for (term, &count) in terms.as_flattened_mut().iter_mut().zip(padded.as_flattened()) {
                *term = self.terms.term(count);
            }
            for (&terms, &own) in terms.iter().zip(rows) {
                self.shift_sums(row(own).1, terms);
                visit(own, self);
            }
        }
    }

    /// Returns the class's count on the left before and after, and then the same on the right.
    #[inline(always)]
    fn shift_counts(&mut self, class: usize, weight: i64) -> [i64; 4] {
        let (left, right) = (self.left[class], self.totals[class] - self.left[class]);
        self.left[class] = left + weight;
        [left, left + weight, right, right - weight]
    }

    /// Takes the terms of those four counts.
    #[inline(always)]
    fn shift_sums(&mut self, weight: i64, [left, new_left, right, new_right]: [T::Sum; 4]) {
        self.left_sum = self.left_sum + (new_left - left);
        self.right_sum = self.right_sum + (new_right - right);
        self.left_weight += weight;
    }

    /// The sums of the left and the right side's terms.
    #[inline(always)]
    pub fn sums(&self) -> (f64, f64) {
        (T::to_float(self.left_sum), T::to_float(self.right_sum))
    }

    /// The gain of the cut, in a node of this cost and weight.
    #[inline(always)]
    pub fn gain(&self, cost: f64, weight: i64) -> f64 {
        let (left, right) = self.sums();
        let sides = self.terms.cost(self.left_weight as f64, left)
            + self.terms.cost((weight - self.left_weight) as f64, right);
        ((cost - sides) / weight as f64).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn n_log_n_agrees_with_the_standard_logarithm() {
        assert_eq!([0.0, 1.0, 8.0].map(super::n_log_n), [0.0, 0.0, 24.0]);
        for n in (20..1000).map(|step| 1.036f64.powi(step).round()) {
            assert!((super::n_log_n(n) / (n * n.log2()) - 1.0).abs() < 1e-15, "{n}");
        }
    }
}
