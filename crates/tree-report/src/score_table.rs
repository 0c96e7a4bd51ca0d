//! One measure's scores, by data set, learner and fold.

use std::collections::{BTreeMap, BTreeSet};

use tree_eval::results::Status;
use tree_eval::{Measure, Record, Results};

use crate::stats;
use crate::text::number;

/// How one learner did on one data set.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell {
    /// A score per fold. All learners on a data set have the same folds, in the same order.
    Scored(Vec<f64>),
    /// At least one fit failed. The mean of the others would flatter the learner.
    Failed,
    /// Not run to the end, or not measured.
    Missing,
}

impl Cell {
    /// The cells of one data set, from each learner's scores by fold, or `None` if it failed.
    /// A fold on which nobody has a score, as with AUC on one class, is left out for all.
    pub fn row<Fold: Ord>(learners: &[Option<BTreeMap<Fold, f64>>]) -> Vec<Self> {
        let folds = learners.iter().flatten().flat_map(BTreeMap::keys).collect::<BTreeSet<_>>().len();
        let cell = |scores: &Option<BTreeMap<Fold, f64>>| match scores {
            None => Self::Failed,
            Some(scores) if scores.len() < folds.max(1) => Self::Missing,
            Some(scores) => Self::Scored(scores.values().copied().collect()),
        };
        learners.iter().map(cell).collect()
    }

    pub fn folds(&self) -> &[f64] {
        if let Self::Scored(folds) = self { folds } else { &[] }
    }

    pub fn mean(&self) -> Option<f64> {
        stats::mean(self.folds())
    }

    /// The mean with the decimals that suit `typical`, or why there is none.
    pub fn text(&self, typical: f64) -> String {
        match self.mean() {
            Some(mean) => number(mean, typical),
            None if *self == Self::Failed => "failed".into(),
            None => "-".into(),
        }
    }
}

/// One measure's scores for every learner on every data set.
#[derive(Clone, Debug)]
pub struct ScoreTable {
    pub(crate) measure: String,
    pub(crate) higher_is_better: bool,
    pub(crate) datasets: Vec<String>,
    pub(crate) learners: Vec<String>,
    /// Per data set, a cell per learner.
    pub(crate) cells: Vec<Vec<Cell>>,
    /// Per data set, test rows per training row.
    pub(crate) overlaps: Vec<f64>,
}

impl ScoreTable {
    /// One measure of a study.
    pub fn new(results: &Results, measure: Measure) -> Self {
        let manifest = &results.manifest;
        let mut table = Self {
            measure: measure.name().into(),
            higher_is_better: measure.higher_is_better(),
            datasets: manifest.datasets.iter().map(|info| info.name.clone()).collect(),
            learners: manifest.learners.iter().map(|info| info.name.clone()).collect(),
            cells: Vec::new(),
            overlaps: Vec::new(),
        };
        for (info, row) in manifest.datasets.iter().zip(records(results)) {
            let by_fold = |records: &&[Record]| {
                let scores =
                    records.iter().filter(|_| records.len() == info.repeats * info.folds).enumerate();
                let scores = scores.filter_map(|(fold, record)| Some((fold, record.scores.get(measure)?)));
                records.iter().all(|record| record.status == Status::Ok).then(|| scores.collect())
            };
            table.cells.push(Cell::row(&row.iter().map(by_fold).collect::<Vec<_>>()));
            let total =
                |rows: fn(&Record) -> usize| row.iter().copied().flatten().map(rows).sum::<usize>() as f64;
            table
                .overlaps
                .push(total(|record| record.test_rows) / total(|record| record.train_rows).max(1.0));
        }
        table
    }

    /// The table of one data set.
    pub(crate) fn only(&self, set: usize) -> Self {
        Self {
            measure: self.measure.clone(),
            higher_is_better: self.higher_is_better,
            datasets: vec![self.datasets[set].clone()],
            learners: self.learners.clone(),
            cells: vec![self.cells[set].clone()],
            overlaps: vec![self.overlaps[set]],
        }
    }

    /// The measure's name in a sentence.
    pub(crate) fn title(&self) -> &str {
        self.measure.parse().map_or(self.measure.as_str(), |measure: Measure| measure.title())
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = f64> {
        self.cells.iter().flatten().flat_map(Cell::folds).copied()
    }

    /// The size of a middling score, which sets the decimals of all.
    pub(crate) fn typical(&self) -> f64 {
        stats::median(self.values().map(f64::abs).collect()).unwrap_or(1.0)
    }

    /// The data sets on which no result is missing.
    pub(crate) fn ranked_sets(&self) -> Vec<usize> {
        (0..self.datasets.len()).filter(|&set| !self.cells[set].contains(&Cell::Missing)).collect()
    }

    /// A learner's mean on each of `sets`, if it has them all.
    pub(crate) fn means(&self, column: usize, sets: &[usize]) -> Option<Vec<f64>> {
        sets.iter().map(|&set| self.cells[set][column].mean()).collect()
    }

    /// A score turned so that higher is better.
    pub(crate) fn merit(&self, score: f64) -> f64 {
        if self.higher_is_better { score } else { -score }
    }

    /// Each learner's merit on a data set. No score is worse than any.
    pub(crate) fn merits(&self, set: usize) -> Vec<f64> {
        self.cells[set]
            .iter()
            .map(|cell| cell.mean().map_or(f64::NEG_INFINITY, |mean| self.merit(mean)))
            .collect()
    }
}

/// The records of each data set and learner, found in one pass.
pub(crate) fn records(results: &Results) -> Vec<Vec<&[Record]>> {
    let mut runs =
        results.records.chunk_by(|a, b| a.learner == b.learner && a.dataset == b.dataset).peekable();
    let mut take = |dataset: &str, learner: &str| {
        runs.next_if(|run| run[0].dataset == dataset && run[0].learner == learner).unwrap_or_default()
    };
    let (datasets, learners) = (&results.manifest.datasets, &results.manifest.learners);
    datasets
        .iter()
        .map(|set| learners.iter().map(|learner| take(&set.name, &learner.name)).collect())
        .collect()
}
