//! How widely a column varies in a node, in units that every column shares.

use tree_core::data::Sample;

use crate::offer::Totals;

/// The variance of quantiles that are all different.
const UNIFORM_VARIANCE: f64 = 1.0 / 12.0;

/// A column in the whole sample, which its spread in a node is measured against.
pub(crate) enum Scale {
    /// Each value's quantile, less the mean quantile of one half.
    Ordered(Vec<f64>),
    /// The Gini diversity of its values.
    Unordered(f64),
}

impl Scale {
    pub fn new(sample: &Sample<'_>, feature: usize, ordered: bool) -> Self {
        match ordered {
            true => {
                Self::Ordered(sample.quantiles(feature).into_iter().map(|quantile| quantile - 0.5).collect())
            }
            false => Self::Unordered(diversity(sample.weight_per_code(feature).into_iter())),
        }
    }

    /// The variance of the quantiles, with missing values at the median; or the diversity, scaled to match.
    pub fn spread(&self, totals: &Totals) -> f64 {
        let quantiles = match self {
            Self::Ordered(quantiles) => quantiles,
            Self::Unordered(whole) => {
                return diversity(totals.iter().map(|total| total.1)) / whole * UNIFORM_VARIANCE;
            }
        };
        let (mut total, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for &(code, weight) in totals {
            let quantile = quantiles.get(code as usize).copied().unwrap_or(0.0);
            total += weight as f64;
            sum += weight as f64 * quantile;
            squares += weight as f64 * quantile * quantile;
        }
        squares / total - (sum / total) * (sum / total)
    }
}

fn diversity(weights: impl Iterator<Item = i64>) -> f64 {
    let (sum, squares) =
        weights.map(|weight| weight as f64).fold((0.0, 0.0), |(sum, squares), x| (sum + x, squares + x * x));
    1.0 - squares / (sum * sum)
}
