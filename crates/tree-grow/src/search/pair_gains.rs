//! The gains of responses that a weight and one sum describe: two classes, and numbers.

use std::marker::PhantomData;

use tree_core::internal::histogram::Bin;

use super::scan::{Greatest, Whole};
use crate::buffers::PairBuffers;
use crate::node::{NodeClasses, NodeSums, TargetScale, n_log_n, to_float};

pub(super) trait PairGain: Copy {
    /// The weight and the sum of some rows. One addition moves a row across a cut.
    type Pair: Bin;
    /// A pair, and whatever else it takes to bound the gain inside a coarse bin.
    type CoarseBin: Bin;

    fn buffers(all: &mut PairBuffers) -> (&mut Vec<Self::Pair>, &mut Vec<Self::CoarseBin>);

    fn weight(pair: Self::Pair) -> f64;

    /// The pair of one code's slots in a node's histogram.
    fn of_slots(self, slots: &[i64]) -> Self::Pair;

    fn to_coarse_bin(self, row: usize, pair: Self::Pair) -> Self::CoarseBin;

    fn to_pair(bin: Self::CoarseBin) -> Self::Pair;

    /// The gain of a cut with `left` on its left; 0 if a side is empty.
    fn gain(self, whole: Whole, left: Self::Pair) -> f64;

    /// At least the gain of any cut that has more than `before` and less than `after` on its left.
    fn bound(self, whole: Whole, before: Self::CoarseBin, after: Self::CoarseBin) -> f64;
}

/// An impurity of two classes.
pub(super) trait TwoClassImpurity: Copy {
    /// The gain of a left side of `weight`, of which `second` is in the second class.
    fn gain(whole: Whole, all_second: f64, weight: f64, second: f64) -> f64;
}

#[derive(Clone, Copy)]
pub(super) struct Gini;

impl TwoClassImpurity for Gini {
    #[inline(always)]
    fn gain(whole: Whole, all_second: f64, left: f64, second: f64) -> f64 {
        let (excess, sizes) = (second * whole.weight - left * all_second, left * (whole.weight - left));
        excess * excess / if sizes > 0.0 { sizes } else { 1.0 } * (2.0 * whole.per_weight * whole.per_weight)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entropy;

impl TwoClassImpurity for Entropy {
    #[inline(always)]
    fn gain(whole: Whole, all_second: f64, left: f64, second: f64) -> f64 {
        #[inline(always)]
        fn cost(weight: f64, second: f64) -> f64 {
            n_log_n(weight) - (n_log_n(weight - second) + n_log_n(second))
        }
        whole.gain(cost(left, second), cost(whole.weight - left, all_second - second))
    }
}

/// The weight of some rows, and that of those in the second class.
pub(super) trait ClassPair: Bin {
    fn buffers(all: &mut PairBuffers) -> (&mut Vec<Self>, &mut Vec<Self>);

    fn new(weight: i64, second: i64) -> Self;

    fn to_floats(self) -> (f64, f64);
}

/// In a light node, both fit one word.
impl ClassPair for u64 {
    fn buffers(all: &mut PairBuffers) -> (&mut Vec<Self>, &mut Vec<Self>) {
        (&mut all.packed, &mut all.packed_bins)
    }

    #[inline(always)]
    fn new(weight: i64, second: i64) -> Self {
        (weight | second << 32) as u64
    }

    #[inline(always)]
    fn to_floats(self) -> (f64, f64) {
        ((self as i32).into(), ((self >> 32) as i32).into())
    }
}

impl ClassPair for [i64; 2] {
    fn buffers(all: &mut PairBuffers) -> (&mut Vec<Self>, &mut Vec<Self>) {
        (&mut all.wide, &mut all.wide_bins)
    }

    #[inline(always)]
    fn new(weight: i64, second: i64) -> Self {
        [weight, second]
    }

    #[inline(always)]
    fn to_floats(self) -> (f64, f64) {
        (self[0] as f64, self[1] as f64)
    }
}

#[derive(Clone, Copy)]
pub(super) struct TwoClasses<I, P> {
    all_second: f64,
    /// The two classes' numbers in the task.
    present: [u32; 2],
    form: PhantomData<(I, P)>,
}

impl<I, P> TwoClasses<I, P> {
    pub fn new(classes: &NodeClasses<'_>) -> Self {
        Self {
            all_second: classes.totals[1] as f64,
            present: [classes.present[0], classes.present[1]],
            form: PhantomData,
        }
    }
}

impl<I: TwoClassImpurity, P: ClassPair> PairGain for TwoClasses<I, P> {
    type Pair = P;
    type CoarseBin = P;

    fn buffers(all: &mut PairBuffers) -> (&mut Vec<P>, &mut Vec<P>) {
        P::buffers(all)
    }

    #[inline(always)]
    fn weight(pair: P) -> f64 {
        pair.to_floats().0
    }

    #[inline(always)]
    fn of_slots(self, slots: &[i64]) -> P {
        let second = slots[self.present[1] as usize];
        P::new(slots[self.present[0] as usize] + second, second)
    }

    #[inline(always)]
    fn to_coarse_bin(self, _: usize, pair: P) -> P {
        pair
    }

    #[inline(always)]
    fn to_pair(bin: P) -> P {
        bin
    }

    #[inline(always)]
    fn gain(self, whole: Whole, left: P) -> f64 {
        let (weight, second) = left.to_floats();
        I::gain(whole, self.all_second, weight, second)
    }

    /// Gain is convex in the left side's class counts, so it is greatest at a corner of the bin's counts. The fourth
    /// corner is the cut after the bin.
    #[inline(always)]
    fn bound(self, whole: Whole, before: P, after: P) -> f64 {
        let ((weight, second), (own, own_second)) = (before.to_floats(), after.minus(before).to_floats());
        let mut corners = Greatest::NONE;
        corners.include(I::gain(whole, self.all_second, weight, second));
        corners.include(I::gain(whole, self.all_second, weight + own - own_second, second));
        corners.include(I::gain(whole, self.all_second, weight + own_second, second + own_second));
        corners.get()
    }
}

/// Numbers. A bin also adds up its rows' deviations.
#[derive(Clone, Copy)]
pub(super) struct SquaredError<'a> {
    pub sums: NodeSums<'a>,
    pub scale: TargetScale,
}

impl PairGain for SquaredError<'_> {
    type Pair = [i64; 2];
    type CoarseBin = [i64; 4];

    fn buffers(all: &mut PairBuffers) -> (&mut Vec<[i64; 2]>, &mut Vec<[i64; 4]>) {
        (&mut all.wide, &mut all.deviation_bins)
    }

    #[inline(always)]
    fn weight(pair: [i64; 2]) -> f64 {
        pair[0] as f64
    }

    #[inline(always)]
    fn of_slots(self, slots: &[i64]) -> [i64; 2] {
        [slots[0], slots[1]]
    }

    #[inline(always)]
    fn to_coarse_bin(self, row: usize, [weight, sum]: [i64; 2]) -> [i64; 4] {
        [weight, sum, self.sums.deviations[row], 0]
    }

    #[inline(always)]
    fn to_pair(bin: [i64; 4]) -> [i64; 2] {
        [bin[0], bin[1]]
    }

    #[inline(always)]
    fn gain(self, whole: Whole, left: [i64; 2]) -> f64 {
        self.scale.gain(whole.weight, self.sums.mean, left)
    }

    /// A gain is the left side's squared excess over the mean, divided by the product of the sides' weights. Inside a
    /// bin the excess strays by no more than the rows' deviations allow. Near either end, where that product vanishes,
    /// the excess is at most the lighter side's weight times the greatest distance from the mean.
    #[inline(always)]
    fn bound(self, whole: Whole, before: [i64; 4], after: [i64; 4]) -> f64 {
        let least = |a: f64, b: f64| if a < b { a } else { b };
        let (low, high) = (before[0] as f64, after[0] as f64);
        let both = to_float(before[1]) + to_float(after[1]) - (low + high) * self.sums.mean;
        let excess = (both.abs() + (after[2] - before[2]) as f64) / 2.0 + 1.0;
        let inside = excess * excess / least(low * (whole.weight - low), high * (whole.weight - high));
        let near_an_end = least(high / (whole.weight - high), (whole.weight - low) / low)
            * self.sums.reach
            * self.sums.reach;
        if high > low { least(near_an_end, inside) * self.scale.per_square * (1.0 + 1e-9) } else { 0.0 }
    }
}
