//! How the trees' values become a prediction: `link(base + mean or sum)`.

use serde::{Deserialize, Serialize};

/// How the trees' values are put together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Aggregate {
    /// Each tree has a value for every score, and these are averaged.
    #[default]
    Mean,
    /// Each tree has one number, and the trees take turns at adding it to the scores.
    Sum,
}

/// What turns scores into predictions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Link {
    /// Nothing: they are the probabilities, or the number.
    #[default]
    Identity,
    /// The one score is the log odds of the second class.
    Logistic,
    /// Each class has a score, and its probability is in proportion to the exponential of that.
    Softmax,
}

/// How a model combines its trees. Model files hold this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Combination {
    /// What each score starts from; empty for zeros.
    pub base: Vec<f64>,
    /// How the trees' values are put together.
    pub aggregate: Aggregate,
    /// What turns scores into predictions.
    pub link: Link,
}

impl Combination {
    /// The number of scores behind a prediction of `n_outputs` numbers.
    pub fn n_scores(&self, n_outputs: usize) -> usize {
        if self.link == Link::Logistic { 1 } else { n_outputs }
    }

    /// Whether one from a file suits a model of `schema`.
    #[cfg(feature = "persist")]
    pub(crate) fn fits(&self, schema: &crate::Schema) -> bool {
        let is_possible = match (self.aggregate, self.link) {
            (Aggregate::Mean, Link::Identity) => return self.base.is_empty(),
            (Aggregate::Mean, _) => false,
            (Aggregate::Sum, Link::Identity) => schema.is_regression(),
            (Aggregate::Sum, Link::Logistic) => schema.classes.len() == 2,
            (Aggregate::Sum, Link::Softmax) => !schema.is_regression(),
        };
        is_possible
            && self.base.len() == self.n_scores(schema.n_outputs())
            && self.base.iter().all(|b| b.abs() < 1e300)
    }
}

impl Link {
    /// Writes the prediction that one row's `scores` stand for.
    pub fn apply(self, scores: &[f64], prediction: &mut [f64]) {
        match self {
            Self::Identity => prediction.copy_from_slice(scores),
            Self::Logistic => {
                // The smaller probability is worked out directly, which keeps its digits.
                let odds = libm::exp(-scores[0].abs());
                let (low, high) = (odds / (1.0 + odds), 1.0 / (1.0 + odds));
                prediction.copy_from_slice(&if scores[0] > 0.0 { [low, high] } else { [high, low] });
            }
            Self::Softmax => {
                let greatest = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
                prediction
                    .iter_mut()
                    .zip(scores)
                    .for_each(|(slot, score)| *slot = libm::exp(score - greatest));
                let total: f64 = prediction.iter().sum();
                prediction.iter_mut().for_each(|slot| *slot /= total);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logistic_link_is_a_softmax_against_zero() {
        for score in [-800.0, -2.5, 0.0, 0.3, 800.0] {
            let (mut logistic, mut softmax) = ([0.0; 2], [0.0; 2]);
            Link::Logistic.apply(&[score], &mut logistic);
            Link::Softmax.apply(&[0.0, score], &mut softmax);
            assert_eq!(logistic, softmax);
            assert!((logistic[1] - 1.0 / (1.0 + f64::exp(-score))).abs() < 1e-15);
        }
    }
}
