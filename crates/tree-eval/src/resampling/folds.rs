//! Which rows each fold tests: drawn from a seed, or read from a file.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use rand_mt::Mt;
use serde::{Deserialize, Serialize};
use tree_core::data::ClassId;
use tree_core::{Dataset, Error, Result};
use tree_io::escape_formula;

use super::scheme::Resampling;
use super::splitters::{self, UNTESTED, count_distinct};
use crate::limits;

/// The division of one data set's rows, for every repeat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Folds {
    n_folds: usize,
    /// Per repeat, each row's test fold.
    repeats: Vec<Vec<u32>>,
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
    /// Draws folds, or holdouts, that are the same as scikit-learn's for the seed. Rows with equal `groups` stay
    /// together. [`Resampling::group`] and [`Resampling::file`] are not read.
    pub fn draw(labels: &[ClassId], groups: Option<&[u32]>, resampling: &Resampling) -> Result<Self> {
        resampling.check()?;
        limits::TESTED_ROWS.check(resampling.repeats.saturating_mul(labels.len()))?;
        if groups.is_some_and(|groups| groups.len() != labels.len()) {
            return Err(Error::data("the numbers of rows and of groups differ; give one group per row"));
        }
        let (units, unit) =
            groups.map_or((labels.len(), "rows"), |groups| (count_distinct(groups), "groups"));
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
        let draw = |_| match (n_test, groups) {
            (None, None) => splitters::stratified_folds(labels, n_folds, random),
            (None, Some(groups)) => splitters::grouped_folds(labels, groups, n_folds, random),
            (Some(n_test), None) => splitters::stratified_holdout(labels, n_test, random),
            (Some(n_test), Some(groups)) => splitters::grouped_holdout(groups, n_test, random),
        };
        Ok(Self { n_folds, repeats: (0..resampling.repeats).map(draw).collect() })
    }

    /// Reads the folds of the data set `name` from a CSV file with a line per test row. Of the columns `dataset`,
    /// `repeat`, `fold` and `row`, only `fold` is needed: without `row`, lines stand for the rows in order.
    pub fn read(path: &Path, name: &str, data: &Dataset) -> Result<Self> {
        // Number the repeats and folds.
        let lines = read_lines(path, name)?;
        let fault = |what: String| Err(Error::data(what).at(path.display()));
        let repeats: BTreeSet<u32> = lines.iter().map(|line| line.repeat).collect();
        let folds: BTreeSet<u32> = lines.iter().map(|line| line.fold).collect();
        if lines.is_empty() {
            return fault(format!("no line is about {name:?}; list its test rows"));
        }
        limits::SPLITS.check(repeats.len().saturating_mul(folds.len()))?;
        limits::TESTED_ROWS.check(repeats.len().saturating_mul(data.n_rows()))?;
        // Numbering them afresh lets a file count from 1, as R does.
        let renumber = |numbers: BTreeSet<u32>| numbers.into_iter().zip(0..).collect::<HashMap<u32, u32>>();
        let (repeats, folds) = (renumber(repeats), renumber(folds));
        let positions: HashMap<u32, usize> = (0..data.n_rows()).map(|at| (data.row_number(at), at)).collect();
        let last_row = positions.keys().copied().max().unwrap_or(0);

        // Give each listed row its fold.
        let mut tested = vec![vec![UNTESTED; data.n_rows()]; repeats.len()];
        let mut listed = vec![0; repeats.len()];
        for line in &lines {
            let repeat = repeats[&line.repeat] as usize;
            let row = line.row.unwrap_or(listed[repeat]);
            listed[repeat] += 1;
            if row > last_row {
                return fault(format!("{name:?} has no row {row}; its rows count from 0 to {last_row}"));
            }
            // A row that is not there was dropped for want of a label or a weight.
            if let Some(&at) = positions.get(&row)
                && std::mem::replace(&mut tested[repeat][at], folds[&line.fold]) != UNTESTED
            {
                return fault(format!("row {row} is tested twice in one repeat; add a repeat column"));
            }
        }

        // Check that the file covers the data, and that each fold has two sides.
        if lines[0].row.is_none() && listed.iter().any(|&count| count <= last_row) {
            return fault(format!("{name:?} has more rows than there are lines; add a row column"));
        }
        let is_valid = |own: &Vec<u32>| {
            let untested = usize::from(own.contains(&UNTESTED));
            count_distinct(own) == folds.len() + untested && folds.len() + untested > 1
        };
        if !tested.iter().all(is_valid) {
            return fault(format!("a fold of {name:?} has no test row or no training row; each needs both"));
        }
        Ok(Self { n_folds: folds.len(), repeats: tested })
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
        let (test, train) = (0..folds.len()).partition(|&row| folds[row] as usize == fold);
        Split { train, test }
    }

    /// Per repeat, each row's test fold, or [`UNTESTED`].
    pub(crate) fn assignments(&self) -> &[Vec<u32>] {
        &self.repeats
    }
}

#[derive(Deserialize)]
struct Line {
    dataset: Option<String>,
    #[serde(default)]
    repeat: u32,
    fold: u32,
    row: Option<u32>,
}

fn read_lines(path: &Path, name: &str) -> Result<Vec<Line>> {
    let reader = csv::ReaderBuilder::new().trim(csv::Trim::Headers).from_path(path);
    let mut lines = Vec::new();
    for line in reader.map_err(|cause| Error::io(path, cause))?.deserialize() {
        let line: Line = line.map_err(|cause| {
            Error::data(format!("{}: {cause}; the columns are dataset,repeat,fold,row", path.display()))
        })?;
        if line.dataset.as_ref().is_none_or(|dataset| *dataset == name || *dataset == escape_formula(name)) {
            lines.push(Line { dataset: None, ..line });
        }
    }
    Ok(lines)
}
