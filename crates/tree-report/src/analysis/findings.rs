//! What the tests found, as the JSON report holds it.

use serde::Serialize;

use super::options::Options;
use crate::stats::{Friedman, Nemenyi, Odds, Wilcoxon};

/// The test that compares two learners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PairTest {
    /// The corrected resampled t-test over the folds of one data set, with Holm's correction.
    CorrectedT,
    /// Wilcoxon's signed-rank test over data sets, with Holm's correction.
    Wilcoxon,
    /// Nemenyi's test of mean ranks.
    Nemenyi,
}

impl PairTest {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::CorrectedT => "corrected resampled t-test with Holm's correction",
            Self::Wilcoxon => "Wilcoxon signed-rank test with Holm's correction",
            Self::Nemenyi => "Nemenyi test",
        }
    }
}

/// How one learner did over the ranked data sets.
#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    /// Its name.
    pub learner: String,
    /// Its mean rank, from 1 for the best. On a set where a fit failed, it ranks last.
    pub mean_rank: f64,
    /// Its mean score, unless a fit failed. For RMSE and MAE over several sets, the geometric mean of its ratios
    /// to each set's best.
    pub mean: Option<f64>,
    /// Its position in the table.
    #[serde(skip)]
    pub(crate) column: usize,
    /// Its mean rank without the baseline, which has none.
    #[serde(skip)]
    pub(crate) contested_rank: Option<f64>,
}

/// Two learners compared, over data sets or over the folds of one. Everything is from `first`'s side.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Pair {
    /// The control, if there is one, and else the learner with the better rank.
    pub first: String,
    /// The other.
    pub second: String,
    /// How often `first` won, tied and lost.
    pub wins_ties_losses: [usize; 3],
    /// The p-value of this pair alone.
    pub p: f64,
    /// The p-value corrected for the number of pairs. Pairs with the baseline are corrected apart from the rest.
    pub adjusted_p: f64,
    /// The better learner, if the difference is significant.
    pub winner: Option<String>,
    /// By how much `first` is better on average, where neither failed. For RMSE and MAE over several sets, it is
    /// the logarithm of a ratio.
    pub advantage: Option<f64>,
    /// The confidence interval of `advantage`, at level `1 - alpha`.
    pub interval: Option<[f64; 2]>,
    /// `advantage` in standard deviations of the differences.
    pub effect_size: Option<f64>,
    /// The Bayesian probabilities that `first` is better, equivalent or worse.
    pub odds: Option<Odds>,
}

/// Why no pair can be significant, whatever the scores.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct TooFewSets {
    /// The smallest corrected p-value within reach.
    pub smallest_p: f64,
    /// The least number of data sets that could show a difference.
    pub needed: usize,
}

impl TooFewSets {
    /// Whether several `sets` are too few to tell `learners` apart, not counting the baseline.
    pub(crate) fn check(sets: usize, learners: usize, has_control: bool, options: Options) -> Option<Self> {
        let pairs = if has_control { learners - 1 } else { learners * (learners - 1) / 2 };
        let smallest_p = |sets| match options.nemenyi {
            true => Nemenyi { learners, sets }.p((learners - 1) as f64),
            false => (Wilcoxon::smallest_p(sets) * pairs as f64).min(1.0),
        };
        let needed = (sets..).find(|&sets| smallest_p(sets) < options.alpha)?;
        (needed > sets).then(|| Self { smallest_p: smallest_p(sets), needed })
    }
}

/// Ranks, tests and a verdict for one measure.
#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    /// The measure that was compared.
    pub measure: String,
    /// The level of the tests.
    pub alpha: f64,
    /// The margin of practical equivalence.
    pub rope: Option<f64>,
    /// The learner that every other was tested against, if not all pairs were tested.
    pub control: Option<String>,
    /// The data sets that were ranked: those on which no result is missing.
    pub datasets: Vec<String>,
    /// The learners, best first; none if no data set was ranked.
    pub standings: Vec<Standing>,
    /// The test of all learners but the baseline at once. If it finds nothing, none of their pairs has a winner.
    /// A study with a control needs no such test.
    pub friedman: Option<Friedman>,
    /// Nemenyi's critical difference between mean ranks.
    pub critical_difference: Option<f64>,
    /// The test behind `pairs`.
    pub test: PairTest,
    /// The pairs of learners, in the order of `standings`.
    pub pairs: Vec<Pair>,
    /// Present if there are several data sets, but too few for `test`.
    pub too_few_sets: Option<TooFewSets>,
    /// The conclusion in plain sentences.
    pub verdict: Vec<String>,
}
