//! Impurity as a sum of one whole-number term per class. Moving a row across a cut changes one term on each side,
//! and the sums are exact, so a cut's gain does not depend on how the scan arrived at it.

use std::ops::{Add, Sub};

use tree_core::Criterion;
use tree_core::data::Sample;

/// Nodes lighter than this have squares that fit 64 bits, and two class counts that fit one word.
pub(crate) const LIGHT_NODE: i64 = 1 << 31;
/// Larger counts are rare enough to take a logarithm each.
const LARGEST_TABLED: i64 = 1 << 16;

pub(crate) trait Terms: Copy {
    type Sum: Copy + Default + Add<Output = Self::Sum> + Sub<Output = Self::Sum>;

    fn term(self, ticks: i64) -> Self::Sum;

    fn to_float(sum: Self::Sum) -> f64;

    /// Impurity times weight for `ticks` whose terms add up to `sum`; 0 for no weight.
    fn cost(self, ticks: f64, sum: f64) -> f64;

    fn sum(self, counts: &[i64]) -> Self::Sum {
        counts.iter().fold(Self::Sum::default(), |sum, &ticks| sum + self.term(ticks))
    }
}

/// Gini impurity in a light node.
#[derive(Clone, Copy)]
pub(crate) struct Squares;

impl Terms for Squares {
    type Sum = i64;

    #[inline(always)]
    fn term(self, ticks: i64) -> i64 {
        ticks * ticks
    }

    #[inline(always)]
    fn to_float(sum: i64) -> f64 {
        sum as f64
    }

    #[inline(always)]
    fn cost(self, ticks: f64, sum: f64) -> f64 {
        ticks - sum / if ticks > 0.0 { ticks } else { 1.0 }
    }
}

/// Gini impurity in any node.
#[derive(Clone, Copy)]
pub(crate) struct WideSquares;

impl Terms for WideSquares {
    type Sum = i128;

    #[inline(always)]
    fn term(self, ticks: i64) -> i128 {
        i128::from(ticks) * i128::from(ticks)
    }

    #[inline(always)]
    fn to_float(sum: i128) -> f64 {
        // Converting the halves is several times faster than the library call behind `as`.
        (sum >> 52) as i64 as f64 * (1u64 << 52) as f64 + (sum as i64 & ((1 << 52) - 1)) as f64
    }

    #[inline(always)]
    fn cost(self, ticks: f64, sum: f64) -> f64 {
        Squares.cost(ticks, sum)
    }
}

/// Entropy: `n log2 n` in fixed point.
#[derive(Debug)]
pub(crate) struct Logs {
    table: Vec<i64>,
    quantum: f64,
}

impl Logs {
    fn new(total_ticks: f64, tabled: i64) -> Self {
        let greatest_term = (total_ticks * libm::log2(total_ticks)).max(1.0);
        let mut logs =
            Self { table: Vec::new(), quantum: libm::scalbn(1.0, libm::ilogb(greatest_term) - 60) };
        logs.table = (0..=tabled).map(|ticks| logs.compute(ticks)).collect();
        logs
    }

    #[inline(never)]
    fn compute(&self, ticks: i64) -> i64 {
        (ticks as f64 * libm::log(ticks.max(1) as f64) * (std::f64::consts::LOG2_E / self.quantum)) as i64
    }
}

impl Terms for &Logs {
    type Sum = i64;

    #[inline(always)]
    fn term(self, ticks: i64) -> i64 {
        self.table.get(ticks as usize).copied().unwrap_or_else(|| self.compute(ticks))
    }

    #[inline(always)]
    fn to_float(sum: i64) -> f64 {
        sum as f64
    }

    #[inline(always)]
    fn cost(self, ticks: f64, sum: f64) -> f64 {
        (self.term(ticks as i64) as f64 - sum) * self.quantum
    }
}

/// The criterion of one fit.
#[derive(Debug)]
pub(crate) enum Impurity {
    Gini,
    Entropy(Logs),
}

impl Impurity {
    pub fn new(criterion: Criterion, sample: &Sample<'_>) -> Self {
        let total_ticks = sample.total_weight() / sample.tick();
        let tabled = (total_ticks as i64).min(LARGEST_TABLED).min(4 * sample.rows().len() as i64);
        match criterion {
            Criterion::Gini => Self::Gini,
            Criterion::Entropy => Self::Entropy(Logs::new(total_ticks, tabled)),
        }
    }

    /// How far rounding the terms can move a cost, in a node of `n_classes`.
    pub fn rounding(&self, n_classes: usize) -> f64 {
        match self {
            Self::Gini => 0.0,
            Self::Entropy(logs) => logs.quantum * (2 * n_classes + 2) as f64,
        }
    }
}

/// Evaluates an expression with the [`Terms`] that suit a node.
macro_rules! with_terms {
    ($node:expr, $terms:ident => $body:expr) => {
        match &$node.rows.fit.impurity {
            $crate::impurity::Impurity::Entropy($terms) => $body,
            $crate::impurity::Impurity::Gini if $node.rows.total < $crate::impurity::LIGHT_NODE => {
                let $terms = $crate::impurity::Squares;
                $body
            }
            $crate::impurity::Impurity::Gini => {
                let $terms = $crate::impurity::WideSquares;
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
    pub left_ticks: i64,
    left_sum: T::Sum,
    right_sum: T::Sum,
}

impl<'a, T: Terms> Sides<'a, T> {
    /// Starts with `left` of each class's `totals` on the left.
    #[inline(always)]
    pub fn new(terms: T, totals: &'a [i64], left: &'a mut [i64]) -> Self {
        let (mut left_ticks, mut left_sum, mut right_sum) = (0, T::Sum::default(), T::Sum::default());
        for (&own, &total) in left.iter().zip(totals) {
            left_ticks += own;
            left_sum = left_sum + terms.term(own);
            right_sum = right_sum + terms.term(total - own);
        }
        Self { terms, totals: &totals[..left.len()], left, left_ticks, left_sum, right_sum }
    }

    /// Moves weight of one class to the left or, if it is negative, back.
    #[inline(always)]
    pub fn shift(&mut self, class: usize, ticks: i64) {
        let (terms, left) = (self.terms, self.left[class]);
        let right = self.totals[class] - left;
        self.left_sum = self.left_sum + (terms.term(left + ticks) - terms.term(left));
        self.right_sum = self.right_sum + (terms.term(right - ticks) - terms.term(right));
        self.left[class] = left + ticks;
        self.left_ticks += ticks;
    }

    /// The sums of the left and the right side's terms.
    #[inline(always)]
    pub fn sums(&self) -> (f64, f64) {
        (T::to_float(self.left_sum), T::to_float(self.right_sum))
    }

    /// The costs of the left and the right side, in a node of `total` ticks.
    #[inline(always)]
    pub fn costs(&self, total: i64) -> (f64, f64) {
        let (left, right) = self.sums();
        (
            self.terms.cost(self.left_ticks as f64, left),
            self.terms.cost((total - self.left_ticks) as f64, right),
        )
    }
}
