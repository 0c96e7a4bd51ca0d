//! Choosing among settings on inner folds.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Deserializer};
use tree_core::{Dataset, Error, Result, Seed};

use crate::measures::{Measure, Scores, Scoring, TaskKind};
use crate::resampling::{Folds, Resampling, Split, count_distinct, time_ranks};

/// Mean scores this close, for their size, are equal: their sums differ only by rounding.
const TIE: f64 = 1e-12;

/// How settings are chosen inside a training set: by the best mean over inner folds, then by the fewest nodes,
/// then by their order.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tuning {
    /// The number of inner folds, if there are that many rows.
    pub folds: usize,
    /// The first of these that suits the task chooses; failing that, accuracy or R².
    #[serde(rename = "measure", deserialize_with = "one_or_many")]
    pub measures: Vec<Measure>,
    /// The most settings that are tried. A larger grid is sampled.
    pub max_settings: Option<usize>,
    /// The positive class and the costs, for the measures that need them.
    #[serde(skip)]
    pub scoring: Scoring,
}

/// The setting that tuning chose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Best {
    /// Its position among those that were tried.
    pub position: usize,
    /// The measure that chose it.
    pub measure: Measure,
    /// Its mean over the inner folds. As the best of many it is a little too good.
    pub score: f64,
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Vec<Measure>, D::Error> {
    let value = serde_json::Value::deserialize(deserializer)?;
    let list = if value.is_array() { value } else { vec![value].into() };
    serde_json::from_value(list).map_err(serde::de::Error::custom)
}

impl Default for Tuning {
    fn default() -> Self {
        Self { folds: 5, measures: Vec::new(), max_settings: None, scoring: Scoring::default() }
    }
}

impl Tuning {
    /// Refuses too few folds or settings, and a measure that does not score predictions.
    pub fn check(&self) -> Result<()> {
        Error::unless_at_least("folds", self.folds, 2).map_err(|error| error.at("tuning"))?;
        Error::unless_at_least("max_settings", self.max_settings.unwrap_or(1), 1)?;
        match self.measures.iter().find(|measure| !measure.is_quality()) {
            Some(measure) => Err(Error::usage(format!(
                "tuning by {measure} ignores the labels; use a measure such as accuracy"
            ))),
            None => Ok(()),
        }
    }

    /// The measure that chooses on this kind of task.
    pub fn measure(&self, task: TaskKind) -> Measure {
        Measure::for_task(task, &self.measures)[0]
    }

    /// At most [`max_settings`](Self::max_settings) of `settings`, in their order. The draw is the same every time.
    pub fn sample<T>(&self, settings: Vec<T>) -> Vec<T> {
        let (mut random, mut left) = (Seed::new(0), settings.len());
        let mut wanted = self.max_settings.unwrap_or(left);
        let is_drawn = |_: &T| {
            let is_drawn = random.below(left) < wanted;
            (left, wanted) = (left - 1, wanted - usize::from(is_drawn));
            is_drawn
        };
        settings.into_iter().filter(is_drawn).collect()
    }

    /// The position of the best setting, given every setting's scores on a split of `train`.
    pub fn choose(
        &self,
        train: &Dataset,
        groups: Option<&[u32]>,
        seed: u32,
        score: impl Fn(&Split) -> Result<Vec<Scores>> + Sync,
    ) -> Result<usize> {
        let scores = self.score_folds(train, groups, seed, score)?;
        Ok(self.best(train, &scores, 0..scores[0].len())?.position)
    }

    /// The inner folds of `train`.
    pub(crate) fn splits(&self, train: &Dataset, groups: Option<&[u32]>, seed: u32) -> Result<Vec<Split>> {
        self.check()?;
        let resampling = |folds| Resampling { folds, seed, ..Resampling::default() };
        let inner = match train.times().map(|times| count_distinct(&time_ranks(times))) {
            // Rows of one time have no past to keep to.
            Some(1) | None => {
                let n_units = groups.or(train.groups()).map_or(train.n_rows(), count_distinct);
                Folds::at_random(train, groups, &resampling(self.folds.min(n_units).max(2)))
            }
            Some(2) => Folds::of(train, &Resampling { holdout: Some(0.5), ..Resampling::default() }),
            Some(n_times) => Folds::of(train, &resampling(self.folds.min(n_times - 1))),
        };
        let inner = inner.map_err(|error| error.at("tuning"))?;
        Ok((0..inner.n_folds()).map(|fold| inner.split(0, fold)).collect())
    }

    /// Per inner fold, what `score` gives. The folds are scored side by side.
    pub(crate) fn score_folds(
        &self,
        train: &Dataset,
        groups: Option<&[u32]>,
        seed: u32,
        score: impl Fn(&Split) -> Result<Vec<Scores>> + Sync,
    ) -> Result<Vec<Vec<Scores>>> {
        self.splits(train, groups, seed)?.par_iter().map(&score).collect::<Vec<_>>().into_iter().collect()
    }

    /// The best of the settings at `positions`, given each inner fold's `scores`.
    pub(crate) fn best(
        &self,
        train: &Dataset,
        scores: &[Vec<Scores>],
        positions: Range<usize>,
    ) -> Result<Best> {
        let task = TaskKind::of(&train.schema().classes);
        let mut measure = self.measure(task);
        // A measure that is undefined on a fold is so for every setting.
        if scores.iter().all(|fold| fold[0].get(measure).is_none()) {
            if measure == Measure::Cost {
                return Err(Error::usage(
                    "tuning by cost needs the costs of mistakes; give costs, such as yes:5",
                ));
            }
            if task == TaskKind::Classification {
                return Err(Error::data(format!(
                    "{measure} is undefined on every inner fold; tune by accuracy"
                )));
            }
            measure = Measure::Rmse;
        }
        let mean = |at: usize, measure| {
            let defined = || scores.iter().filter_map(|fold| fold[at].get(measure));
            defined().sum::<f64>() / defined().count().max(1) as f64
        };
        let merit =
            |at: usize| if measure.higher_is_better() { mean(at, measure) } else { -mean(at, measure) };
        let best = positions.clone().map(merit).fold(f64::MIN, f64::max);
        let slack = TIE * if measure.has_units() { best.abs() } else { 1.0 };
        let tied = positions.clone().filter(|&at| merit(at) >= best - slack);
        let smallest = tied.min_by(|&a, &b| mean(a, Measure::Nodes).total_cmp(&mean(b, Measure::Nodes)));
        let position = smallest.unwrap_or(positions.start);
        Ok(Best { position, measure, score: mean(position, measure) })
    }
}
