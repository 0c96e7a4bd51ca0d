//! Wilcoxon's signed-rank test.

use super::{normal_cdf, ranks};

/// Up to this many differences, the p-value is exact, with or without ties.
const MOST_EXACT: usize = 50;

/// The outcome of the test.
#[derive(Clone, Copy, Debug)]
pub struct Wilcoxon {
    /// The ranks of the positive differences, less those of the negative ones.
    pub signed_rank_sum: f64,
    /// The two-sided p-value.
    pub p: f64,
}

impl Wilcoxon {
    /// Tests paired differences. Zeros are left out, as Wilcoxon did.
    pub fn test(differences: &[f64]) -> Self {
        let kept: Vec<f64> = differences.iter().copied().filter(|&difference| difference != 0.0).collect();
        let ranks = ranks(&kept.iter().map(|difference| difference.abs()).collect::<Vec<_>>());
        let signed_rank_sum: f64 = ranks.iter().zip(&kept).map(|(rank, &sign)| rank.copysign(sign)).sum();
        let tail = if ranks.len() <= MOST_EXACT {
            exact_tail(&ranks, (ranks.iter().sum::<f64>() - signed_rank_sum.abs()) / 2.0)
        } else {
            normal_cdf(-signed_rank_sum.abs() / ranks.iter().map(|rank| rank * rank).sum::<f64>().sqrt())
        };
        Self { signed_rank_sum, p: (2.0 * tail).min(1.0) }
    }

    /// The least p-value that `sets` data sets can give, reached when one learner wins on all.
    pub fn smallest_p(sets: usize) -> f64 {
        (1.0 - sets as f64).exp2().min(1.0)
    }
}

/// The share of the subsets of `ranks` whose sum is at most `bound`. Doubling makes tied ranks whole.
fn exact_tail(ranks: &[f64], bound: f64) -> f64 {
    let mut subsets = vec![0u64; (2.0 * bound) as usize + 1];
    subsets[0] = 1;
    for rank in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        (rank..subsets.len()).rev().for_each(|sum| subsets[sum] += subsets[sum - rank]);
    }
    subsets.iter().sum::<u64>() as f64 / (1u64 << ranks.len()) as f64
}
