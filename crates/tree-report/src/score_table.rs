//! One measure's scores, by data set, learner and fold.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tree_core::params::suggestion;
use tree_core::{Error, Result};
use tree_eval::results::{Manifest, Status};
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
    /// Whether scores are in the label's units, so that only their ratios can be compared across data sets.
    pub(crate) has_units: bool,
    pub(crate) datasets: Vec<String>,
    pub(crate) learners: Vec<String>,
    /// The learner that ignores the features.
    pub(crate) baseline: Option<usize>,
    /// The learner that every other is tested against.
    pub(crate) control: Option<usize>,
    /// Per data set, a cell per learner.
    pub(crate) cells: Vec<Vec<Cell>>,
    /// Per data set, test rows per training row.
    pub(crate) overlaps: Vec<f64>,
}

impl ScoreTable {
    /// One measure of a study.
    pub fn new(results: &Results, measure: Measure) -> Self {
        Self::of_records(&results.manifest, &records(results, &results.manifest), measure)
    }

    /// One measure of the [`records`] of `manifest`.
    pub(crate) fn of_records(manifest: &Manifest, records: &[Vec<&[Record]>], measure: Measure) -> Self {
        let control = manifest.control.as_ref();
        let mut table = Self {
            measure: measure.name().into(),
            higher_is_better: measure.higher_is_better(),
            datasets: manifest.datasets.iter().map(|info| info.name.clone()).collect(),
            learners: manifest.learners.iter().map(|info| info.name.clone()).collect(),
            has_units: measure.has_units(),
            baseline: manifest.learners.iter().position(|info| info.baseline),
            control: control.and_then(|name| manifest.learners.iter().position(|info| info.is_named(name))),
            cells: Vec::new(),
            overlaps: Vec::new(),
        };
        for (info, row) in manifest.datasets.iter().zip(records) {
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

    /// The same table, in which only the pairs of the learner `name` are to be tested.
    pub fn with_control(self, name: &str) -> Result<Self> {
        Ok(Self { control: Some(position("learner", name, &self.learners)?), ..self })
    }

    /// The table of the named learners, with the baseline, on the named data sets. An empty list stands for all.
    pub fn select(self, learners: &[String], datasets: &[String]) -> Result<Self> {
        let chosen = |what, names: &[String], all: &[String]| match names {
            [] => Ok((0..all.len()).collect::<BTreeSet<_>>()),
            names => names.iter().map(|name| position(what, name, all)).collect(),
        };
        let mut columns = chosen("learner", learners, &self.learners)?;
        columns.extend(self.baseline);
        let sets = chosen("data set", datasets, &self.datasets)?;
        Ok(self.subset(&Vec::from_iter(sets), &Vec::from_iter(columns)))
    }

    /// The table of one data set.
    pub(crate) fn only(&self, set: usize) -> Self {
        self.subset(&[set], &Vec::from_iter(0..self.learners.len()))
    }

    fn subset(&self, sets: &[usize], columns: &[usize]) -> Self {
        fn pick<T: Clone>(items: &[T], positions: &[usize]) -> Vec<T> {
            positions.iter().map(|&at| items[at].clone()).collect()
        }
        let moved = |column: Option<usize>| columns.iter().position(|&kept| Some(kept) == column);
        Self {
            measure: self.measure.clone(),
            higher_is_better: self.higher_is_better,
            has_units: self.has_units,
            datasets: pick(&self.datasets, sets),
            learners: pick(&self.learners, columns),
            baseline: moved(self.baseline),
            control: moved(self.control),
            cells: sets.iter().map(|&set| pick(&self.cells[set], columns)).collect(),
            overlaps: pick(&self.overlaps, sets),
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

    /// Whether `sets` are summed up by each score's ratio to the best on its data set.
    pub(crate) fn uses_ratios(&self, sets: &[usize]) -> bool {
        self.has_units && sets.len() > 1
    }

    /// A learner's mean score over `sets`, or the geometric mean of its [ratios](Self::uses_ratios).
    pub(crate) fn overall(&self, column: usize, sets: &[usize]) -> Option<f64> {
        let means = self.means(column, sets)?;
        if !self.uses_ratios(sets) {
            return stats::mean(&means);
        }
        let logs: Vec<f64> = sets.iter().zip(means).map(|(&set, mean)| self.log_ratio(set, mean)).collect();
        stats::mean(&logs).map(f64::exp)
    }

    /// The name of what [`overall`](Self::overall) gives, and its typical size.
    pub(crate) fn overall_scale(&self, sets: &[usize]) -> (String, f64) {
        match self.uses_ratios(sets) {
            true => (format!("{} ratio to best", self.title()), 1.0),
            false if self.has_units => {
                (self.title().into(), self.subset(sets, &Vec::from_iter(0..self.learners.len())).typical())
            }
            false => (self.title().into(), self.typical()),
        }
    }

    /// The logarithm of `score` over the least mean on a data set. An error of 0 counts as a rounding error.
    fn log_ratio(&self, set: usize, score: f64) -> f64 {
        let means = || self.cells[set].iter().filter_map(Cell::mean);
        let floor = (1e-12 * means().fold(0.0, f64::max)).max(f64::MIN_POSITIVE);
        (score.max(floor) / means().fold(f64::MAX, f64::min).max(floor)).ln()
    }

    /// The baseline, if its pairs are corrected apart from the others: not when they are the ones asked about.
    pub(crate) fn side_baseline(&self) -> Option<usize> {
        self.baseline.filter(|_| self.learners.len() > 2 && self.control != self.baseline)
    }

    /// A score turned so that higher is better.
    pub(crate) fn merit(&self, score: f64) -> f64 {
        if self.higher_is_better { score } else { -score }
    }

    /// Each learner's merit on a data set. No score is worse than any. For scores with units, differences of
    /// merit are logarithms of ratios.
    pub(crate) fn merits(&self, set: usize) -> Vec<f64> {
        // Ties are relative to a number's size, so the best must not be 0.
        let merit = |mean| self.merit(if self.has_units { 1.0 + self.log_ratio(set, mean) } else { mean });
        self.cells[set].iter().map(|cell| cell.mean().map_or(f64::NEG_INFINITY, merit)).collect()
    }
}

fn position(what: &str, name: &str, names: &[String]) -> Result<usize> {
    names.iter().position(|own| own == name).ok_or_else(|| {
        let hint = suggestion(name, names.iter().map(String::as_str));
        Error::usage(format!("the table has no {what} named {name:?}{hint}; it has {names:?}"))
    })
}

/// The records of each data set and learner of `manifest`, which is that of `results` or a part of it.
pub(crate) fn records<'a>(results: &'a Results, manifest: &Manifest) -> Vec<Vec<&'a [Record]>> {
    let runs = results.records.chunk_by(|a, b| a.learner == b.learner && a.dataset == b.dataset);
    let runs: HashMap<_, _> = runs.map(|run| ((&run[0].dataset, &run[0].learner), run)).collect();
    let find = |set, learner| runs.get(&(set, learner)).copied().unwrap_or_default();
    let row = |set| manifest.learners.iter().map(|learner| find(set, &learner.name)).collect();
    manifest.datasets.iter().map(|set| row(&set.name)).collect()
}
