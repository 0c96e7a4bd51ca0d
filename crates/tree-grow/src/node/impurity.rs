//! The impurity of classes as a sum of one whole-number term per class. Moving a row across a cut changes one term on each side,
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

/// Entropy: `n log2 n` in fixed point.
#[derive(Debug)]
pub(crate) struct Logs {
    table: Vec<i64>,
    quantum: f64,
}

impl Logs {
    fn new(weight: f64, tabled: i64) -> Self {
        let greatest_term = (weight * libm::log2(weight)).max(1.0);
        let mut logs =
            Self { table: Vec::new(), quantum: libm::scalbn(1.0, libm::ilogb(greatest_term) - 60) };
        logs.table = (0..=tabled).map(|weight| logs.compute(weight)).collect();
        logs
    }

    #[inline(never)]
    fn compute(&self, weight: i64) -> i64 {
        (weight as f64 * libm::log(weight.max(1) as f64) * (std::f64::consts::LOG2_E / self.quantum)) as i64
    }
}

impl Terms for &Logs {
    type Sum = i64;

    #[inline(always)]
    fn term(self, weight: i64) -> i64 {
        self.table.get(weight as usize).copied().unwrap_or_else(|| self.compute(weight))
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
    Entropy(Logs),
}

impl Impurity {
    pub fn new(criterion: Criterion, sample: &Sample<'_>) -> Self {
        let weight = sample.total_weight() as f64;
        let tabled = (weight as i64).min(LARGEST_TABLED).min(4 * sample.rows().len() as i64);
        match criterion {
            Criterion::Gini => Self::Gini,
            Criterion::Entropy => Self::Entropy(Logs::new(weight, tabled)),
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

/// Evaluates an expression with the [`Terms`] that suit a node's rows.
macro_rules! with_terms {
    ($rows:expr, $terms:ident => $body:expr) => {
        match &$rows.context.impurity {
            $crate::node::impurity::Impurity::Entropy($terms) => $body,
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
        let (terms, left) = (self.terms, self.left[class]);
        let right = self.totals[class] - left;
        self.left_sum = self.left_sum + (terms.term(left + weight) - terms.term(left));
        self.right_sum = self.right_sum + (terms.term(right - weight) - terms.term(right));
        self.left[class] = left + weight;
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
