//! Gauss-Legendre quadrature from 0 to 1.

/// The points and weights that integrate every polynomial of a degree below `2 * n` exactly.
pub fn gauss_legendre(n: usize) -> Vec<(f64, f64)> {
    // Newton's method doubles the right digits of this first guess at each step.
    const STEPS: usize = 6;
    let point = |at: usize| {
        let mut x = libm::cos(std::f64::consts::PI * (at as f64 + 0.75) / (n as f64 + 0.5));
        for _ in 0..STEPS {
            let (value, slope) = legendre(n, x);
            x -= value / slope;
        }
        let slope = legendre(n, x).1;
        ((1.0 - x) / 2.0, ((1.0 - x * x) * slope * slope).recip())
    };
    (0..n).map(point).collect()
}

/// The Legendre polynomial of degree `n` at `x`, and its slope.
fn legendre(n: usize, x: f64) -> (f64, f64) {
    let (mut lower, mut value) = (0.0, 1.0);
    for degree in (0..n).map(|degree| degree as f64) {
        (lower, value) = (value, ((2.0 * degree + 1.0) * x * value - degree * lower) / (degree + 1.0));
    }
    (value, n as f64 * (x * value - lower) / (x * x - 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_are_integrated_exactly() {
        for n in [1, 2, 3, 8, 61, 256] {
            let points = gauss_legendre(n);
            for power in 0..2 * n as i32 {
                let integral: f64 = points.iter().map(|(t, weight)| weight * t.powi(power)).sum();
                assert!((integral * f64::from(power + 1) - 1.0).abs() < 1e-11, "{n} points, power {power}");
            }
        }
    }
}
