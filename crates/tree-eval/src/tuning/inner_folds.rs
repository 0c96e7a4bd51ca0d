//! Choosing among settings on inner folds.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tree_core::{Dataset, Error, Result};

use crate::measures::{Measure, Scores};
use crate::resampling::{Folds, Resampling, Split, count_distinct};

/// Mean scores this close are equal: their sums differ only by rounding.
const TIE: f64 = 1e-12;

/// How settings are chosen inside a training set: by the best mean over inner folds, then by the fewest nodes,
/// then by their order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tuning {
    /// The number of inner folds, if there are that many rows.
    pub folds: usize,
    /// The measure that chooses.
    pub measure: Measure,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { folds: 5, measure: Measure::Accuracy }
    }
}

impl Tuning {
    /// Refuses too few folds, and a measure that does not score predictions.
    pub fn check(&self) -> Result<()> {
        Error::unless_at_least("folds", self.folds, 2).map_err(|error| error.at("tuning"))?;
        if self.measure.is_quality() {
            return Ok(());
        }
        Err(Error::usage(format!(
            "tuning by {} ignores the labels; use a measure such as accuracy",
            self.measure
        )))
    }

    /// The position of the best setting, given every setting's scores on a split of `train`.
    pub fn choose(
        &self,
        train: &Dataset,
        groups: Option<&[u32]>,
        seed: u32,
        score: impl Fn(&Split) -> Result<Vec<Scores>> + Sync,
    ) -> Result<usize> {
        self.check()?;
        let folds = self.folds.min(groups.map_or(train.n_rows(), count_distinct)).max(2);
        let inner = Folds::draw(train.labels(), groups, &Resampling { folds, seed, ..Resampling::default() })
            .map_err(|error| error.at("tuning"))?;
        let outcomes: Vec<_> = (0..folds).into_par_iter().map(|fold| score(&inner.split(0, fold))).collect();
        let scores: Vec<Vec<Scores>> = outcomes.into_iter().collect::<Result<_>>()?;

        // A measure that is undefined on a fold is so for every setting.
        if scores.iter().all(|fold| fold[0].get(self.measure).is_none()) {
            let measure = self.measure;
            return Err(Error::data(format!("{measure} is undefined on every inner fold; tune by accuracy")));
        }
        let mean = |at: usize, measure| {
            scores.iter().filter_map(|fold| fold[at].get(measure)).sum::<f64>() / folds as f64
        };
        let sign = if self.measure.higher_is_better() { 1.0 } else { -1.0 };
        let merits: Vec<f64> = (0..scores[0].len()).map(|at| sign * mean(at, self.measure)).collect();
        let best = merits.iter().copied().fold(f64::MIN, f64::max);
        let tied = (0..merits.len()).filter(|&at| merits[at] >= best - TIE);
        Ok(tied.min_by(|&a, &b| mean(a, Measure::Nodes).total_cmp(&mean(b, Measure::Nodes))).unwrap_or(0))
    }
}
