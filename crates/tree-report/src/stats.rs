//! The statistical tests, on plain slices. Each is checked against SciPy, scikit-posthocs or baycomp.

mod bayes;
mod ranks;
mod student;
mod wilcoxon;

pub use bayes::{Odds, SignedRankPosterior};
use ranks::ranks;
pub use ranks::{Friedman, Nemenyi, mean_ranks};
pub use student::MeanDifference;
pub use wilcoxon::Wilcoxon;

/// Scores closer than this share of their size are equal: only rounding in their sums set them apart.
const TIE: f64 = 1e-10;

/// `a - b`, or exactly 0 if the two are tied.
pub fn difference(a: f64, b: f64) -> f64 {
    let gap = a - b;
    if a == b || gap.is_finite() && gap.abs() <= TIE * a.abs().max(b.abs()) { 0.0 } else { gap }
}

/// Holm's step-down adjustment of a family of p-values, in their given order.
pub fn holm(p: &[f64]) -> Vec<f64> {
    let mut adjusted = vec![0.0; p.len()];
    let mut floor = 0.0f64;
    for (step, at) in ascending(p).into_iter().enumerate() {
        floor = floor.max(p[at] * (p.len() - step) as f64).min(1.0);
        adjusted[at] = floor;
    }
    adjusted
}

/// Positions from the least value to the greatest; equal values keep their order.
pub(crate) fn ascending(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}

pub(crate) fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// The sample standard deviation.
pub(crate) fn deviation(values: &[f64]) -> Option<f64> {
    let centre = mean(values).filter(|_| values.len() > 1)?;
    let squares: f64 = values.iter().map(|&value| difference(value, centre).powi(2)).sum();
    Some((squares / (values.len() - 1) as f64).sqrt())
}

/// The chance that a standard normal variable is below `z`.
fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / std::f64::consts::SQRT_2)
}

pub(crate) fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    mean(values.get(values.len().checked_sub(1)? / 2..=values.len() / 2)?)
}

/// How many differences are positive, zero and negative.
pub(crate) fn signs(differences: &[f64]) -> [usize; 3] {
    [f64::gt, f64::eq, f64::lt]
        .map(|side| differences.iter().filter(|difference| side(difference, &0.0)).count())
}
