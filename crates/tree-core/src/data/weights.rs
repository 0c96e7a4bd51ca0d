//! Weights as whole numbers of ticks, so that every sum is exact and the order of rows cannot matter.

/// Totals stay below two to this power, and so are exact as `f64` too.
const TOTAL_BITS: i32 = 51;

/// Row `i` weighs `ticks[i] * tick`, and `tick` is a power of two.
#[derive(Clone, Debug)]
pub(crate) struct Weights {
    pub ticks: Vec<i64>,
    pub tick: f64,
    /// What the given weights were multiplied by.
    pub scale: f64,
}

impl Weights {
    /// Weights whose positive mean is below 1 are scaled to a mean of 1, because pruning, shrinkage and the
    /// size limits read them as numbers of rows.
    pub fn new(weights: &[f64]) -> Self {
        let heaviest = weights.iter().copied().fold(0.0, f64::max);
        // Dividing tiny weights first keeps the tick from underflowing.
        let divisor = if heaviest > 0.0 { heaviest.min(1.0) } else { 1.0 };
        let exact = Self::round(weights, divisor);
        let positive = exact.ticks.iter().filter(|&&ticks| ticks > 0).count();
        let mean = exact.ticks.iter().sum::<i64>() as f64 * exact.tick / positive as f64;
        if mean < 1.0 { Self::round(weights, divisor * mean) } else { exact }
    }

    fn round(weights: &[f64], divisor: f64) -> Self {
        let heaviest = (weights.iter().copied().fold(0.0, f64::max) / divisor).max(1.0);
        let exponent = libm::ilogb(heaviest * weights.len() as f64) + 1 - TOTAL_BITS;
        let tick = libm::scalbn(1.0, exponent);
        let to_ticks =
            |&weight: &f64| ((weight / divisor / tick).round() as i64).max(i64::from(weight > 0.0));
        let mut ticks: Vec<i64> = weights.iter().map(to_ticks).collect();
        // The coarsest tick that loses nothing keeps whole weights whole, which the engine is fastest on.
        let spare =
            ticks.iter().fold(0, |bits, ticks| bits | ticks).trailing_zeros().min((-exponent).max(0) as u32);
        ticks.iter_mut().for_each(|ticks| *ticks >>= spare);
        Self { ticks, tick: libm::scalbn(tick, spare as i32), scale: divisor.recip().min(f64::MAX) }
    }
}
