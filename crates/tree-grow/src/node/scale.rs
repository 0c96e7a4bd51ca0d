//! A numeric target in fixed point, so that its sums are exact.

use tree_core::data::Sample;
use tree_core::tree::Moments;

/// Adding this to a float within 2^51 of zero leaves its nearest integer in the low bits. Unlike a cast, that
/// vectorises on every processor.
const INTEGER_BITS: f64 = (3u64 << 51) as f64;

/// An integer within 2^51 of zero, as a float.
#[inline(always)]
pub(crate) fn to_float(integer: i64) -> f64 {
    f64::from_bits(INTEGER_BITS.to_bits().wrapping_add_signed(integer)) - INTEGER_BITS
}

/// The integer nearest to a float within 2^51 of zero.
#[inline(always)]
pub(crate) fn to_integer(number: f64) -> i64 {
    (number + INTEGER_BITS).to_bits().wrapping_sub(INTEGER_BITS.to_bits()).cast_signed()
}

/// Turns a row into its *sum*: its weight times its target's distance from the mean, as a whole number.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TargetScale {
    mean: f64,
    /// The power of two that keeps all sums together below 2^50.
    factor: f64,
    /// The target's variance, in its own units.
    pub variance: f64,
    /// What a squared scaled target is worth, when that variance is 1.
    pub per_square: f64,
}

impl TargetScale {
    pub fn new(numbers: &[f64], sample: &Sample<'_>) -> Self {
        let weighted =
            sample.rows().iter().map(|&row| (numbers[row as usize], sample.weights()[row as usize]));
        let Moments { weight, mean, squared_error } = Moments::of(weighted, 1.0);
        let variance = Some(squared_error / weight).filter(|variance| variance.is_normal()).unwrap_or(1.0);
        // The mean distance from the mean is at most the standard deviation. The second term covers the mean's rounding.
        let distance = variance.sqrt() + mean.abs() * f64::EPSILON;
        let factor = libm::scalbn(1.0, 49 - libm::ilogb(weight * distance));
        Self { mean, factor, variance, per_square: 1.0 / (variance * factor * factor) }
    }

    /// The gain of parting rows of this weight and sum from a node of weight `whole`; 0 if a side is empty.
    #[inline(always)]
    pub fn gain(self, whole: f64, mean: f64, [weight, sum]: [i64; 2]) -> f64 {
        let (excess, sizes) = (to_float(sum) - weight as f64 * mean, weight as f64 * (whole - weight as f64));
        if sizes > 0.0 { excess * excess / sizes * self.per_square } else { 0.0 }
    }

    #[inline(always)]
    pub fn sum(self, number: f64, weight: i64) -> i64 {
        to_integer((number - self.mean) * self.factor * weight as f64)
    }
}
