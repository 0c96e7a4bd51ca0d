//! Ranks, and the tests on mean ranks (Demšar 2006).

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};

use super::{ascending, difference, normal_cdf};

/// Each value's rank, from 1 for the least. Tied values share the mean of their ranks.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
    for tied in ascending(values).chunk_by(|&a, &b| difference(values[a], values[b]) == 0.0) {
        tied.iter().for_each(|&at| ranks[at] = below as f64 + (tied.len() + 1) as f64 / 2.0);
        below += tied.len();
    }
    ranks
}

/// Each learner's mean rank, where `scores[set][learner]` ranks 1 if it is the set's **highest**.
pub fn mean_ranks(scores: &[Vec<f64>]) -> Vec<f64> {
    let mut sums = vec![0.0; scores.first().map_or(0, Vec::len)];
    for row in scores {
        sums.iter_mut().zip(ranks(row)).for_each(|(sum, rank)| *sum += (row.len() + 1) as f64 - rank);
    }
    sums.iter().map(|sum| sum / scores.len() as f64).collect()
}

/// Friedman's test that all learners rank alike, corrected for ties.
#[derive(Clone, Debug, Serialize)]
pub struct Friedman {
    /// Friedman's statistic.
    pub chi_squared: f64,
    /// Its p-value under the chi-squared distribution.
    pub chi_squared_p: f64,
    /// Iman and Davenport's statistic. It has no finite value if every set gives the same order.
    pub f: Option<f64>,
    /// The p-value that decides: that of `f`, or else the exact chance of such agreement.
    pub p: f64,
}

impl Friedman {
    /// Tests `scores[set][learner]`. It takes at least two sets and three learners.
    pub fn test(scores: &[Vec<f64>]) -> Option<Self> {
        let (n, k) = (scores.len() as f64, scores.first()?.len() as f64);
        if n < 2.0 || k < 3.0 {
            return None;
        }
        let spread = |ranks: Vec<f64>| ranks.iter().map(|rank| (rank - (k + 1.0) / 2.0).powi(2)).sum::<f64>();
        let total: f64 = scores.iter().map(|row| spread(ranks(row))).sum();
        if total == 0.0 {
            return Some(Self { chi_squared: 0.0, chi_squared_p: 1.0, f: Some(0.0), p: 1.0 });
        }
        let between = n * spread(mean_ranks(scores));
        let within = difference(total, between);
        let chi_squared = n * (k - 1.0) * between / total;
        let f = (within > 0.0).then(|| (n - 1.0) * between / within);
        let p = match f {
            Some(f) => FisherSnedecor::new(k - 1.0, (k - 1.0) * (n - 1.0)).ok()?.sf(f),
            None => chance_of_order(&ranks(&scores[0])).powf(n - 1.0),
        };
        Some(Self { chi_squared, chi_squared_p: ChiSquared::new(k - 1.0).ok()?.sf(chi_squared), f, p })
    }
}

/// The chance that shuffling `ranks` leaves them as they are.
fn chance_of_order(ranks: &[f64]) -> f64 {
    let fitting = |at: usize| ranks[at..].iter().filter(|&&rank| rank == ranks[at]).count();
    (0..ranks.len()).map(|at| fitting(at) as f64 / (ranks.len() - at) as f64).product()
}

/// Nemenyi's test of the distance between two mean ranks.
#[derive(Clone, Copy, Debug)]
pub struct Nemenyi {
    /// How many learners were ranked.
    pub learners: usize,
    /// On how many data sets.
    pub sets: usize,
}

impl Nemenyi {
    /// The chance that any two equally good learners lie `distance` or more apart.
    pub fn p(self, distance: f64) -> f64 {
        // The studentized range with infinite freedom. For a smooth bell, the trapezoid rule is exact to
        // rounding.
        const STEP: f64 = 0.125;
        let k = self.learners as f64;
        let range = distance.abs() / (k * (k + 1.0) / (12.0 * self.sets as f64)).sqrt();
        let density = |z: f64| {
            let beyond = normal_cdf(z).powf(k - 1.0) - (normal_cdf(z) - normal_cdf(z - range)).powf(k - 1.0);
            k * (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt() * beyond
        };
        (-72..=96).map(|step| STEP * density(f64::from(step) * STEP)).sum::<f64>().min(1.0)
    }

    /// The least distance that is significant at level `alpha`.
    pub fn critical_difference(self, alpha: f64) -> f64 {
        let (mut low, mut high) = (0.0, 10.0 * self.learners as f64);
        while high - low > 1e-11 {
            let middle = (low + high) / 2.0;
            *(if self.p(middle) > alpha { &mut low } else { &mut high }) = middle;
        }
        high
    }
}
