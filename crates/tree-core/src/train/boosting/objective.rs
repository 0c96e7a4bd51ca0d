//! The losses that boosting minimises. Scores are in single precision, and a numeric target is scaled to suit.

use super::gradients::{Derivatives, Gradients, Rows};

use crate::data::{Response, Sample};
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
pub(super) struct Objective {
    kind: Kind,
    /// Each row's class, or its number less `base`, over `scale`.
    targets: Vec<f32>,
    /// The best constant prediction, per score.
    base: Vec<f64>,
    scale: f64,
}

impl Objective {
    pub fn new(sample: &Sample<'_>, params: &BoostingParams) -> Result<Self> {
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
                Ok(Self {
                    kind,
                    targets: labels.iter().map(|&label| label as f32).collect(),
                    base,
                    scale: 1.0,
                })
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
                Ok(Self { kind, targets, base: vec![base], scale })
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
            softmax(scores, self.targets.len(), probabilities);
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
        let rows = Rows { predictions, targets: &self.targets, weights, chunk };
        match self.kind {
            Kind::Logistic => gradients.fill(Logistic, rows, exponents),
            Kind::Softmax => gradients.fill(OneClass(score as f32), rows, exponents),
            Kind::SquaredError => gradients.fill(SquaredError, rows, exponents),
            Kind::Quantile(level) => gradients.fill(Pinball(level as f32), rows, exponents),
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
                losses.extend(targets.zip(scores).map(|(target, score)| score * (2.0 * target - 1.0)));
                logistic_losses(losses);
            }
            Kind::Softmax => {
                let mut probabilities = vec![0.0; scores.len()];
                softmax(scores, rows.len(), &mut probabilities);
                let own =
                    targets.enumerate().map(|(at, class)| probabilities[class as usize * rows.len() + at]);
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
    #[inline(always)]
    fn at(self, score: f32, class: f32) -> (f32, f32) {
        // The probability of the wrong class is worked out directly, which keeps its digits.
        let sign = 1.0 - 2.0 * class;
        let wrong = 1.0 / (1.0 + exp(-sign * score));
        (sign * wrong, wrong * (1.0 - wrong))
    }

    fn dispersion(self, mean_size: f64) -> f64 {
        mean_size / 2.0
    }
}

/// One class of many, given its probability. The hessian is doubled, as in XGBoost, since all classes move at once.
#[derive(Clone, Copy)]
struct OneClass(f32);

impl Derivatives for OneClass {
    #[inline(always)]
    fn at(self, probability: f32, class: f32) -> (f32, f32) {
        (probability - if class == self.0 { 1.0 } else { 0.0 }, 2.0 * probability * (1.0 - probability))
    }

    fn dispersion(self, mean_size: f64) -> f64 {
        mean_size / 2.0
    }
}

#[derive(Clone, Copy)]
struct SquaredError;

impl Derivatives for SquaredError {
    #[inline(always)]
    fn at(self, score: f32, target: f32) -> (f32, f32) {
        (score - target, 1.0)
    }
}

#[derive(Clone, Copy)]
struct Pinball(f32);

impl Derivatives for Pinball {
    #[inline(always)]
    fn at(self, score: f32, target: f32) -> (f32, f32) {
        (if target > score { -self.0 } else { 1.0 - self.0 }, 1.0)
    }
}

/// To single precision, within 40 of zero. Plain arithmetic vectorises, and is the same on every processor.
#[inline(always)]
fn exp(x: f32) -> f32 {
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
fn ln(x: f32) -> f32 {
    let twos = x.to_bits().wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23;
    let rest = f32::from_bits(x.to_bits().wrapping_sub((twos << 23).cast_unsigned()));
    let ratio = (rest - 1.0) / (rest + 1.0);
    let series = [2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0]
        .into_iter()
        .fold(2.0 / 9.0, |sum, term| sum * (ratio * ratio) + term);
    twos as f32 * std::f32::consts::LN_2 + ratio * series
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
    fn exp_and_ln_agree_with_the_standard_ones() {
        for x in (-3900..3900).map(|step| step as f32 / 100.0) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-6, "{x}");
            assert!((ln(x.exp()) - x).abs() < 1e-6 * x.abs().max(1.0), "{x}");
        }
    }

    #[test]
    fn quantiles_count_weight() {
        let numbers = [(5.0, 1), (1.0, 6), (9.0, 2), (3.0, 1)];
        assert_eq!(
            [0.01, 0.6, 0.65, 0.8, 0.99].map(|level| quantile(&mut numbers.clone(), level)),
            [1.0, 1.0, 3.0, 5.0, 9.0]
        );
    }
}
