//! Which rows each fold tests, and which it trains on.

use rand_mt::Mt;
use serde::{Deserialize, Serialize};
use tree_core::data::ClassId;
use tree_core::{Dataset, Error, Result};

use super::scheme::Resampling;
use super::splitters::{self, UNTESTED, count_distinct};
use crate::limits;

/// The division of one data set's rows, for every repeat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Folds {
    pub(super) n_folds: usize,
    /// Per repeat, each row's test fold.
    pub(super) repeats: Vec<Vec<u32>>,
    /// The rank of each row's time, if a fold may train only on rows that are earlier than its own.
    pub(super) times: Option<Vec<u32>>,
}

/// The two sides of one fold, as ascending positions in the data set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The rows to fit on.
    pub train: Vec<usize>,
    /// The rows to test on.
    pub test: Vec<usize>,
}

impl Folds {
    /// Divides `data` by its times if it has any, and else at random, keeping its groups together.
    pub fn of(data: &Dataset, resampling: &Resampling) -> Result<Self> {
        data.times()
            .map_or_else(|| Self::at_random(data, None, resampling), |times| Self::forward(times, resampling))
    }

    /// Stratified if the label is a class. `groups` stand in for the data's own.
    pub(crate) fn at_random(data: &Dataset, groups: Option<&[u32]>, resampling: &Resampling) -> Result<Self> {
        let labels = (!data.schema().is_regression()).then(|| data.labels());
        Self::shuffled(data.n_rows(), labels, groups.or(data.groups()), resampling)
    }

    /// One fold, which tests the last `n_test` of `n_rows` rows.
    pub fn last_rows(n_rows: usize, n_test: usize) -> Self {
        let fold = |row| if row + n_test < n_rows { UNTESTED } else { 0 };
        Self { n_folds: 1, repeats: vec![(0..n_rows).map(fold).collect()], times: None }
    }

    /// Draws stratified folds, or holdouts, that are the same as scikit-learn's for the seed. Rows with equal `groups` stay
    /// together. [`Resampling::group`] and [`Resampling::file`] are not read.
    pub fn draw(labels: &[ClassId], groups: Option<&[u32]>, resampling: &Resampling) -> Result<Self> {
        Self::shuffled(labels.len(), Some(labels), groups, resampling)
    }

    fn shuffled(
        n_rows: usize,
        labels: Option<&[ClassId]>,
        groups: Option<&[u32]>,
        resampling: &Resampling,
    ) -> Result<Self> {
        resampling.check()?;
        limits::TESTED_ROWS.check(resampling.repeats.saturating_mul(n_rows))?;
        if groups.is_some_and(|groups| groups.len() != n_rows) {
            return Err(Error::data("the numbers of rows and of groups differ; give one group per row"));
        }
        let (units, unit) = groups.map_or((n_rows, "rows"), |groups| (count_distinct(groups), "groups"));
        let n_test = resampling.holdout.map(|share| (share * units as f64).ceil() as usize);
        let n_folds = if n_test.is_some() { 1 } else { resampling.folds };
        if n_test.is_some_and(|n_test| n_test >= units) {
            return Err(Error::data(format!(
                "the holdout takes all {units} {unit}; hold out a smaller share"
            )));
        } else if n_folds > units {
            return Err(Error::data(format!(
                "{units} {unit} cannot fill {n_folds} folds; ask for fewer folds"
            )));
        }
        let random = &mut Mt::new(resampling.seed);
        let each_row: Vec<u32> = (0..n_rows as u32).collect();
        let draw = |_| match (n_test, labels, groups) {
            (None, Some(labels), None) => splitters::stratified_folds(labels, n_folds, random),
            (None, Some(labels), Some(groups)) => splitters::grouped_folds(labels, groups, n_folds, random),
            (None, None, groups) => splitters::shuffled_folds(groups.unwrap_or(&each_row), n_folds, random),
            (Some(n_test), Some(labels), None) => splitters::stratified_holdout(labels, n_test, random),
            (Some(n_test), _, groups) => {
                splitters::grouped_holdout(groups.unwrap_or(&each_row), n_test, random)
            }
        };
        Ok(Self { n_folds, repeats: (0..resampling.repeats).map(draw).collect(), times: None })
    }

    fn forward(times: &[f64], resampling: &Resampling) -> Result<Self> {
        resampling.check()?;
        let (n_rows, times) = (times.len(), time_ranks(times));
        let (n_folds, block) = match resampling.holdout {
            Some(share) => (1, (share * n_rows as f64).ceil() as usize),
            None => (resampling.folds, n_rows / (resampling.folds + 1)),
        };
        match count_distinct(&times) {
            1 => Err(Error::data("every row has the same time; name another column")),
            n_times if n_times <= n_folds => Err(Error::data(format!(
                "{n_times} different times cannot fill {n_folds} folds and the rows before them; ask for fewer folds, or a holdout"
            ))),
            _ => Ok(Self {
                n_folds,
                repeats: vec![splitters::forward_folds(&times, n_folds, block)],
                times: Some(times),
            }),
        }
    }

    /// Folds that were given from outside, for `data`: the `kept` rows of those that they were made for. They are
    /// refused if one lacks a side, or if they divide a group. If rows have times, each trains only on its past.
    pub(crate) fn fitted_to(self, data: &Dataset, kept: &[usize]) -> Result<Self> {
        let repeats = self.repeats.iter().map(|own| kept.iter().map(|&row| own[row]).collect()).collect();
        let folds = Self { repeats, times: data.times().map(time_ranks), ..self };
        for own in &folds.repeats {
            let untested = usize::from(own.contains(&UNTESTED));
            if count_distinct(own) != folds.n_folds + untested || folds.n_folds + untested < 2 {
                return Err(Error::data("a fold has no test row or no training row; each needs both"));
            }
            if let Some(row) =
                folds.times.iter().flatten().zip(own).position(|(&time, &fold)| time == 0 && fold != UNTESTED)
            {
                let row = data.row_number(row);
                return Err(Error::data(format!(
                    "no training row is earlier than test row {row}; test later rows"
                )));
            }
            let mut homes = std::collections::HashMap::new();
            let strays = |(&group, &fold): (&u32, &u32)| *homes.entry(group).or_insert(fold) != fold;
            if let Some(row) = data.groups().into_iter().flatten().zip(own).position(strays) {
                let row = data.row_number(row);
                return Err(Error::data(format!(
                    "the folds divide the group of row {row}; keep each group in one fold"
                )));
            }
        }
        Ok(folds)
    }

    /// The number of repeats.
    pub fn n_repeats(&self) -> usize {
        self.repeats.len()
    }

    /// The number of folds in each repeat; 1 for a holdout.
    pub fn n_folds(&self) -> usize {
        self.n_folds
    }

    /// The rows of one fold.
    ///
    /// # Panics
    /// If `repeat` is out of range.
    pub fn split(&self, repeat: usize, fold: usize) -> Split {
        let folds = &self.repeats[repeat];
        let (test, mut train): (Vec<usize>, Vec<usize>) =
            (0..folds.len()).partition(|&row| folds[row] as usize == fold);
        if let Some(times) = &self.times {
            let start = test.iter().map(|&row| times[row]).min();
            train.retain(|&row| Some(times[row]) < start);
        }
        Split { train, test }
    }

    /// Per repeat, each row's test fold, or [`UNTESTED`].
    pub(crate) fn assignments(&self) -> &[Vec<u32>] {
        &self.repeats
    }
}

/// Each time's position among the distinct ones.
pub(crate) fn time_ranks(times: &[f64]) -> Vec<u32> {
    let mut distinct = times.to_vec();
    distinct.sort_by(f64::total_cmp);
    distinct.dedup();
    times.iter().map(|time| distinct.partition_point(|other| other < time) as u32).collect()
}
