//! Folds that are given as a list of test rows, such as `folds.csv`.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use serde::Deserialize;
use tree_core::{Dataset, Error, Result};
use tree_io::escape_formula;

use super::folds::Folds;
use super::splitters::UNTESTED;
use crate::limits;

/// One test row of one fold.
#[derive(Clone, Copy, Debug)]
pub struct TestRow {
    /// The repeat. Repeats and folds may be numbered from anywhere.
    pub repeat: u32,
    /// The fold.
    pub fold: u32,
    /// The row's number in its source, from 0.
    pub row: u32,
}

impl Folds {
    /// The folds of `data` in which these rows are tested. A row that it lacks was dropped for want of a label or
    /// a weight.
    pub fn listed(tests: &[TestRow], data: &Dataset) -> Result<Self> {
        let renumber = |number: fn(&TestRow) -> u32| {
            tests
                .iter()
                .map(number)
                .collect::<BTreeSet<u32>>()
                .into_iter()
                .zip(0..)
                .collect::<HashMap<u32, u32>>()
        };
        let (repeats, folds) = (renumber(|test| test.repeat), renumber(|test| test.fold));
        Error::unless_at_least("test rows", tests.len(), 1)?;
        limits::SPLITS.check(repeats.len().saturating_mul(folds.len()))?;
        limits::TESTED_ROWS.check(repeats.len().saturating_mul(data.n_rows()))?;
        let positions: HashMap<u32, usize> = (0..data.n_rows()).map(|at| (data.row_number(at), at)).collect();
        let mut tested = vec![vec![UNTESTED; data.n_rows()]; repeats.len()];
        for TestRow { repeat, fold, row } in tests {
            if let Some(&at) = positions.get(row)
                && std::mem::replace(&mut tested[repeats[repeat] as usize][at], folds[fold]) != UNTESTED
            {
                return Err(Error::data(format!(
                    "row {row} is tested twice in one repeat; add a repeat column"
                )));
            }
        }
        Ok(Self { n_folds: folds.len(), repeats: tested, times: None })
    }

    /// Reads the folds of the data set `name` from a CSV file with a line per test row. Of the columns `dataset`,
    /// `repeat`, `fold` and `row`, only `fold` is needed: without `row`, lines stand for the rows in order.
    pub fn read(path: &Path, name: &str, data: &Dataset) -> Result<Self> {
        let lines = read_lines(path, name)?;
        let mut counts: HashMap<u32, u32> = HashMap::new();
        let mut number = |&Line { repeat, fold, row, .. }: &Line| {
            let count = counts.entry(repeat).or_default();
            *count += 1;
            TestRow { repeat, fold, row: row.unwrap_or(*count - 1) }
        };
        let tests: Vec<TestRow> = lines.iter().map(&mut number).collect();
        let last_row = (0..data.n_rows()).map(|at| data.row_number(at)).max().unwrap_or(0);
        let folds = if lines.is_empty() {
            Err(Error::data(format!("no line is about {name:?}; list its test rows")))
        } else if let Some(TestRow { row, .. }) = tests.iter().find(|test| test.row > last_row) {
            Err(Error::data(format!("{name:?} has no row {row}; its rows count from 0 to {last_row}")))
        } else if lines[0].row.is_none() && counts.values().any(|&count| count <= last_row) {
            Err(Error::data(format!("{name:?} has more rows than there are lines; add a row column")))
        } else {
            Self::listed(&tests, data)
        };
        folds.map_err(|error| error.at(path.display()))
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
