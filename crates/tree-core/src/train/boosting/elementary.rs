//! `exp` and `ln` in plain arithmetic, which vectorises and is the same on every processor.

/// To single precision, within 40 of zero.
#[inline(always)]
pub(super) fn exp(x: f32) -> f32 {
    const INTEGER_BITS: f32 = (3 << 22) as f32;
    let x = if x < 40.0 { x } else { 40.0 };
    let x = if x > -40.0 { x } else { -40.0 };
    let shifted = x * std::f32::consts::LOG2_E + INTEGER_BITS;
    let twos = shifted - INTEGER_BITS;
    // The logarithm of 2 is split, so that the first product is exact.
    let rest = x - twos * 0.693_359_4 + twos * 2.121_944_4e-4;
    let series = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]
        .into_iter()
        .fold(1.0 / 720.0, |sum, term| sum * rest + term);
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// Likewise, for a normal positive number.
#[inline(always)]
pub(super) fn ln(x: f32) -> f32 {
    let twos = x.to_bits().wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23;
    let rest = f32::from_bits(x.to_bits().wrapping_sub((twos << 23).cast_unsigned()));
    let ratio = (rest - 1.0) / (rest + 1.0);
    let series = [2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0]
        .into_iter()
        .fold(2.0 / 9.0, |sum, term| sum * (ratio * ratio) + term);
    twos as f32 * std::f32::consts::LN_2 + ratio * series
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_and_ln_agree_with_the_standard_ones() {
        for x in (-3900..3900).map(|step| step as f32 / 100.0) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-6, "{x}");
            assert!((ln(x.exp()) - x).abs() < 1e-6 * x.abs().max(1.0), "{x}");
        }
    }
}
