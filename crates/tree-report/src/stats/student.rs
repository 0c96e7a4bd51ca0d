//! The paired t-test, with Nadeau and Bengio's correction for folds that share training rows.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Odds, deviation, mean};

/// The mean of paired differences, with its uncertainty.
#[derive(Clone, Debug)]
pub struct MeanDifference {
    mean: f64,
    deviation: f64,
    /// The standard error of a mean of differences whose deviation is 1.
    unit_error: f64,
    student: StudentsT,
}

impl MeanDifference {
    /// From two or more differences. `overlap` is test rows per training row for folds, and 0 for data sets.
    pub fn new(differences: &[f64], overlap: f64) -> Option<Self> {
        let n = differences.len() as f64;
        Some(Self {
            mean: mean(differences)?,
            deviation: deviation(differences)?,
            unit_error: (1.0 / n + overlap).sqrt(),
            student: StudentsT::new(0.0, 1.0, n - 1.0).ok()?,
        })
    }

    /// Assumes `deviation` if the differences are all one non-zero value. A few small folds often agree by
    /// luck, which would otherwise give a p-value of 0.
    pub fn or_deviation(self, deviation: f64) -> Self {
        if self.deviation == 0.0 && self.mean != 0.0 { Self { deviation, ..self } } else { self }
    }

    /// The two-sided p-value for a true mean of 0.
    pub fn p(&self) -> f64 {
        if self.mean == 0.0 { 1.0 } else { 2.0 * self.tail(self.mean.abs()) }
    }

    /// The confidence interval at level `1 - alpha`.
    pub fn interval(&self, alpha: f64) -> [f64; 2] {
        let margin = self.student.inverse_cdf(1.0 - alpha / 2.0) * self.deviation * self.unit_error;
        [self.mean - margin, self.mean + margin]
    }

    /// Cohen's d for paired values: the mean in standard deviations.
    pub fn effect_size(&self) -> Option<f64> {
        (self.deviation > 0.0).then(|| self.mean / self.deviation)
    }

    /// The Bayesian correlated t-test (Corani and Benavoli 2015), where means within `rope` of 0 are
    /// equivalent.
    pub fn odds(&self, rope: f64) -> Odds {
        let (better, worse) = (self.tail(rope - self.mean), self.tail(rope + self.mean));
        Odds { better, equivalent: (1.0 - better - worse).max(0.0), worse }
    }

    /// The chance that the mean's error exceeds `distance`.
    fn tail(&self, distance: f64) -> f64 {
        let t = distance / (self.deviation * self.unit_error);
        if t.is_finite() { self.student.sf(t) } else { f64::from(distance < 0.0) }
    }
}
