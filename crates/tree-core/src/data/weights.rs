//! Fixed-point weights: whole numbers, so that every sum is exact and the order of rows cannot matter.

/// Totals stay below two to this power, and so are exact as `f64` too.
const TOTAL_BITS: i32 = 51;

/// Row `i` weighs `values[i] * quantum`, and `quantum` is a power of two.
#[derive(Clone, Debug)]
pub(crate) struct FixedPoint {
    pub values: Vec<i64>,
    pub quantum: f64,
    /// What the given weights were multiplied by.
    pub scale: f64,
}

impl FixedPoint {
    pub fn ones(n_rows: usize) -> Self {
        Self { values: vec![1; n_rows], quantum: 1.0, scale: 1.0 }
    }

    /// Weights that only count against each other: any power of two times them gives the same `values`.
    pub fn relative(weights: &[f64]) -> Self {
        // Raising tiny weights first keeps the quantum from underflowing.
        let heaviest = greatest(weights);
        let divisor = if heaviest > 0.0 { libm::scalbn(1.0, libm::ilogb(heaviest).min(0)) } else { 1.0 };
        Self::round(weights, divisor, i32::MAX)
    }

    /// Weights that stand for numbers of rows. If their positive mean is below 1 they are scaled to a mean of 1.
    pub fn absolute(weights: &[f64]) -> Self {
        let heaviest = greatest(weights);
        let divisor = if heaviest > 0.0 { heaviest.min(1.0) } else { 1.0 };
        let exact = Self::round(weights, divisor, 0);
        let n_positive = exact.values.iter().filter(|&&value| value > 0).count();
        let mean = exact.values.iter().sum::<i64>() as f64 * exact.quantum / n_positive as f64;
        if mean < 1.0 { Self::round(weights, divisor * mean, 0) } else { exact }
    }

    /// Takes the coarsest quantum that loses nothing, up to two to the power `coarsest`. Whole weights thus stay
    /// small, which the engine is fastest on.
    fn round(weights: &[f64], divisor: f64, coarsest: i32) -> Self {
        let heaviest = (greatest(weights) / divisor).max(1.0);
        let exponent = libm::ilogb(heaviest * weights.len() as f64) + 1 - TOTAL_BITS;
        let finest = libm::scalbn(1.0, exponent);
        let quantise =
            |&weight: &f64| ((weight / divisor / finest).round() as i64).max(i64::from(weight > 0.0));
        let mut values: Vec<i64> = weights.iter().map(quantise).collect();
        let unused_bits =
            values.iter().fold(1 << TOTAL_BITS, |bits, value| bits | value).trailing_zeros() as i32;
        let shift = unused_bits.min(coarsest.saturating_sub(exponent).max(0));
        values.iter_mut().for_each(|value| *value >>= shift);
        Self { values, quantum: libm::scalbn(finest, shift), scale: divisor.recip().min(f64::MAX) }
    }
}

fn greatest(weights: &[f64]) -> f64 {
    weights.iter().copied().fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_weights_ignore_powers_of_two() {
        for weights in [[1.0, 2.0, 0.0, 7.0], [0.1, 0.37, 1e-9, 5.5]] {
            let plain = FixedPoint::relative(&weights);
            for power in [-900, -12, 1, 40] {
                let scaled = FixedPoint::relative(&weights.map(|weight| libm::scalbn(weight, power)));
                assert_eq!(scaled.values, plain.values);
            }
        }
        assert_eq!(FixedPoint::relative(&[1024.0, 3072.0]).values, [1, 3]);
    }

    #[test]
    fn light_absolute_weights_get_a_mean_of_one() {
        let FixedPoint { values, quantum, scale } = FixedPoint::absolute(&[0.125, 0.375]);
        assert!((values[0] as f64 * quantum - 0.5).abs() < 1e-12 && (scale - 4.0).abs() < 1e-12);
        assert_eq!(FixedPoint::absolute(&[2.0, 4.0]).values, [2, 4]);
    }
}
