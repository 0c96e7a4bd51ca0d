//! The losses that boosting minimises. Scores are in single precision, and a numeric target is scaled to suit.

use super::elementary::{exp, ln};
use super::gradients::{Derivatives, Gradients, Rows};
use crate::data::{ClassId, Response, Sample};
use crate::model::Link;
use crate::params::{BoostingParams, Loss};
use crate::tree::Moments;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Logistic,
    Softmax,
    SquaredError,
    Quantile(f64),
}

/// A loss, with the targets of all rows.
pub(super) struct Objective<'a> {
    kind: Kind,
    /// Each row's class; or else its number less `base`, over `scale`.
    labels: &'a [ClassId],
    targets: Vec<f32>,
    /// The best constant prediction, per score.
    base: Vec<f64>,
    scale: f64,
}

impl<'a> Objective<'a> {
    pub fn new(sample: &Sample<'a>, params: &BoostingParams) -> Result<Self> {
        match (sample.response(), params.loss) {
            (Response::Classes { .. }, Loss::Quantile) => Err(Error::usage(
                "loss=quantile needs a numeric target, but this one has classes; use loss=auto",
            )),
            (Response::Classes { labels, n_classes }, Loss::Auto) => {
                let mut totals = vec![0; n_classes];
                sample.weighted_rows().for_each(|(row, weight)| totals[labels[row] as usize] += weight);
                // A class with no rows starts from a small part of one.
                let log_share = |&total: &i64| {
                    libm::log((total as f64).max(sample.row_weight() / 100.0) / sample.total_weight() as f64)
                };
                let logs: Vec<f64> = totals.iter().map(log_share).collect();
                let (kind, base) = if let [first, second] = logs[..] {
                    (Kind::Logistic, vec![second - first])
                } else {
                    (Kind::Softmax, logs)
                };
                Ok(Self { kind, labels, targets: Vec::new(), base, scale: 1.0 })
            }
            (Response::Numbers(numbers), loss) => {
                let weighted = sample.weighted_rows().map(|(row, weight)| (numbers[row], weight));
                let moments = Moments::of(weighted.clone(), 1.0);
                let scale = Some((moments.squared_error / moments.weight).sqrt())
                    .filter(|scale| scale.is_normal())
                    .unwrap_or(1.0);
                let (kind, base) = match loss {
                    Loss::Auto => (Kind::SquaredError, moments.mean),
                    Loss::Quantile => (
                        Kind::Quantile(params.quantile),
                        quantile(&mut weighted.collect::<Vec<_>>(), params.quantile),
                    ),
                };
                let targets = numbers.iter().map(|number| ((number - base) / scale) as f32).collect();
                Ok(Self { kind, labels: &[], targets, base: vec![base], scale })
            }
        }
    }

    pub fn n_scores(&self) -> usize {
        self.base.len()
    }

    pub fn base(&self) -> Vec<f64> {
        self.base.clone()
    }

    /// What a score of 1 stands for in the model.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    pub fn link(&self) -> Link {
        match self.kind {
            Kind::Logistic => Link::Logistic,
            Kind::Softmax => Link::Softmax,
            Kind::SquaredError | Kind::Quantile(_) => Link::Identity,
        }
    }

    /// The fewest rows from which a leaf's value can be told: a quantile needs some on either side of it.
    pub fn least_rows(&self) -> f64 {
        if let Kind::Quantile(level) = self.kind { 3.0 / level.min(1.0 - level) } else { 0.0 }
    }

    pub fn is_regression(&self) -> bool {
        self.link() == Link::Identity
    }

    /// The scores before any tree, for so many rows: a run of slots per score.
    pub fn first_scores(&self, n_rows: usize) -> Vec<f32> {
        let start =
            |&base: &f64| std::iter::repeat_n(if self.is_regression() { 0.0 } else { base as f32 }, n_rows);
        self.base.iter().flat_map(start).collect()
    }

    /// Where one score's gradient depends on the others, fills `probabilities` for a round to read in place of the scores.
    pub fn prepare_round(&self, scores: &[f32], probabilities: &mut Vec<f32>) {
        if self.kind == Kind::Softmax {
            probabilities.resize(scores.len(), 0.0);
            softmax(scores, self.labels.len(), probabilities);
        }
    }

    /// The derivatives by one score, whose run of scores or probabilities `predictions` is.
    pub fn differentiate(
        &self,
        (score, predictions): (usize, &[f32]),
        (weights, chunk): (Option<&[f32]>, usize),
        exponents: &mut [i32; 2],
        gradients: &mut Gradients,
    ) {
        let rows = Rows { predictions, weights, chunk };
        match self.kind {
            Kind::Logistic => gradients.fill(Logistic, self.labels, rows, exponents),
            Kind::Softmax => gradients.fill(OneClass(score as ClassId), self.labels, rows, exponents),
            Kind::SquaredError => gradients.fill(SquaredError, &self.targets, rows, exponents),
            Kind::Quantile(level) => gradients.fill(Pinball(level as f32), &self.targets, rows, exponents),
        }
    }

    /// The best value of each of `n_leaves`, for a loss whose Newton step would not give it.
    /// `rows` are each sampled row with its leaf and weight.
    pub fn refit(
        &self,
        scores: &[f32],
        rows: impl Iterator<Item = (usize, u32, i64)>,
        n_leaves: usize,
    ) -> Option<Vec<f64>> {
        let Kind::Quantile(level) = self.kind else { return None };
        let mut residuals = vec![Vec::new(); n_leaves];
        rows.for_each(|(row, leaf, weight)| {
            residuals[leaf as usize].push((f64::from(self.targets[row] - scores[row]), weight))
        });
        Some(residuals.iter_mut().map(|own| quantile(own, level)).collect())
    }

    /// The loss of each of `rows`, whose `scores` are in a run per score.
    pub fn losses(&self, rows: &[u32], scores: &[f32], losses: &mut Vec<f32>) {
        losses.clear();
        let targets = rows.iter().map(|&row| self.targets[row as usize]);
        let labels = rows.iter().map(|&row| self.labels[row as usize]);
        match self.kind {
            Kind::SquaredError => {
                losses.extend(targets.zip(scores).map(|(target, score)| (target - score) * (target - score)))
            }
            Kind::Quantile(level) => losses.extend(
                targets
                    .zip(scores)
                    .map(|(target, &score)| Pinball(level as f32).at(score, target).0 * (score - target)),
            ),
            Kind::Logistic => {
                losses.extend(labels.zip(scores).map(|(class, score)| score * (2.0 * class as f32 - 1.0)));
                logistic_losses(losses);
            }
            Kind::Softmax => {
                let mut probabilities = vec![0.0; scores.len()];
                softmax(scores, rows.len(), &mut probabilities);
                let own =
                    labels.enumerate().map(|(at, class)| probabilities[class as usize * rows.len() + at]);
                losses.extend(own.map(|probability| -ln(probability)));
            }
        }
    }
}

/// The least of some weighted numbers that has `level` of the weight at or below it; 0 if there are none.
fn quantile(numbers: &mut [(f64, i64)], level: f64) -> f64 {
    let (mut numbers, mut wanted) = (numbers, f64::NAN);
    while !numbers.is_empty() {
        let weigh = |numbers: &[(f64, i64)]| numbers.iter().map(|number| number.1).sum::<i64>() as f64;
        wanted = if wanted.is_nan() { level * weigh(numbers) } else { wanted };
        let (lower, &mut (number, weight), upper) =
            numbers.select_nth_unstable_by(numbers.len() / 2, |a, b| a.0.total_cmp(&b.0));
        match weigh(lower) {
            below if wanted <= below => numbers = lower,
            below if wanted <= below + weight as f64 || upper.is_empty() => return number,
            below => (numbers, wanted) = (upper, wanted - below - weight as f64),
        }
    }
    0.0
}

#[derive(Clone, Copy)]
struct Logistic;

impl Derivatives for Logistic {
    type Target = ClassId;

    #[inline(always)]
    fn at(self, score: f32, class: ClassId) -> (f32, f32) {
        // The probability of the wrong class is worked out directly, which keeps its digits.
        let sign = if class == 0 { 1.0 } else { -1.0 };
        let wrong = 1.0 / (1.0 + exp(-sign * score));
        (sign * wrong, wrong * (1.0 - wrong))
    }

    fn dispersion(self, mean_size: f64) -> f64 {
        mean_size / 2.0
    }
}

/// One class of many, given its probability. The hessian is doubled, as in XGBoost, since all classes move at once.
#[derive(Clone, Copy)]
struct OneClass(ClassId);

impl Derivatives for OneClass {
    type Target = ClassId;

    #[inline(always)]
    fn at(self, probability: f32, class: ClassId) -> (f32, f32) {
        (probability - if class == self.0 { 1.0 } else { 0.0 }, 2.0 * probability * (1.0 - probability))
    }

    fn dispersion(self, mean_size: f64) -> f64 {
        mean_size / 2.0
    }
}

#[derive(Clone, Copy)]
struct SquaredError;

impl Derivatives for SquaredError {
    type Target = f32;

    #[inline(always)]
    fn at(self, score: f32, target: f32) -> (f32, f32) {
        (score - target, 1.0)
    }
}

#[derive(Clone, Copy)]
struct Pinball(f32);

impl Derivatives for Pinball {
    type Target = f32;

    #[inline(always)]
    fn at(self, score: f32, target: f32) -> (f32, f32) {
        (if target > score { -self.0 } else { 1.0 - self.0 }, 1.0)
    }
}

crate::vectorized! {
    /// Replaces each score of a row's own class by its log loss.
    fn logistic_losses(scores: &mut [f32]) {
        for score in scores {
            *score = ln(1.0 + exp(-*score));
        }
    }

    /// `scores` and `probabilities` have a run of `n_rows` per class.
    fn softmax(scores: &[f32], n_rows: usize, probabilities: &mut [f32]) {
        let (mut greatest, mut totals) = (vec![f32::MIN; n_rows], vec![0.0; n_rows]);
        for run in scores.chunks_exact(n_rows) {
            for (greatest, &score) in greatest.iter_mut().zip(run) {
                *greatest = if score > *greatest { score } else { *greatest };
            }
        }
        for (run, own) in scores.chunks_exact(n_rows).zip(probabilities.chunks_exact_mut(n_rows)) {
            for ((own, total), (score, greatest)) in own.iter_mut().zip(&mut totals).zip(run.iter().zip(&greatest)) {
                *own = exp(score - greatest);
                *total += *own;
            }
        }
        for run in probabilities.chunks_exact_mut(n_rows) {
            for (own, total) in run.iter_mut().zip(&totals) {
                *own /= total;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_count_weight() {
        let numbers = [(5.0, 1), (1.0, 6), (9.0, 2), (3.0, 1)];
        assert_eq!(
            [0.01, 0.6, 0.65, 0.8, 0.99].map(|level| quantile(&mut numbers.clone(), level)),
            [1.0, 1.0, 3.0, 5.0, 9.0]
        );
    }
}
