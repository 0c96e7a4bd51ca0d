//! Reads a table of scores that was made elsewhere.

use std::collections::{BTreeMap, BTreeSet};

use tree_core::limits::Limit;
use tree_core::params::suggestion;
use tree_core::{Error, Result};
use tree_eval::Measure;

use crate::score_table::{Cell, ScoreTable};

/// Every pair of learners is tested.
const LEARNERS: Limit = Limit {
    what: "learners",
    most: 500,
    remedy: "check that data sets are rows, or leave some learners out",
};

/// The Bayesian test holds 40 kB for each.
const DATASETS: Limit =
    Limit { what: "data sets", most: 5000, remedy: "check that this is a table of scores" };

const DATASET: &[&str] =
    &["dataset", "data_set", "data set", "dataset_name", "data", "set", "task", "task_id"];
const LEARNER: &[&str] =
    &["learner", "learner_id", "model", "classifier", "classifier_name", "algorithm", "method"];
const REPEAT: &[&str] = &["repeat", "repetition", "run", "seed"];
const FOLD: &[&str] = &["fold", "split", "iteration"];
const MISSING: &[&str] = &["", "-", "?", "na", "n/a", "nan", "null"];
/// Rows that sum up the others are no data sets.
const TOTALS: &[&str] = &["mean", "average", "avg", "median", "mean rank", "average rank"];
/// A measure with one of these in its name is better when lower.
const COSTS: &[&str] = &["err", "loss", "time", "seconds", "mse", "mae", "brier", "cost", "rank", "size"];

const WITH_UNITS: &[&str] = &["rmse", "mse", "mae"];
const BASELINES: &[&str] = &["majority", "mean"];

/// The columns that say what a row is about.
struct Keys {
    dataset: Option<usize>,
    /// Only a long table has it.
    learner: Option<usize>,
    repeat: Option<usize>,
    fold: Option<usize>,
    status: Option<usize>,
    test_rows: Option<usize>,
    train_rows: Option<usize>,
}

impl Keys {
    fn find(header: &[String], rows: &[Vec<String>]) -> Self {
        let find =
            |names: &[&str]| names.iter().find_map(|name| header.iter().position(|cell| is(cell, name)));
        let mut keys = Self {
            dataset: find(DATASET),
            learner: find(LEARNER),
            repeat: find(REPEAT),
            fold: find(FOLD),
            status: find(&["status"]),
            test_rows: find(&["test_rows"]),
            train_rows: find(&["train_rows"]),
        };
        let has_names = rows.iter().any(|row| score(&row[0]).is_none());
        let has_ids =
            header[0].to_lowercase().ends_with("id") && rows.iter().all(|row| row[0].parse::<u64>().is_ok());
        let is_index = (header[0].is_empty() || has_ids) && keys.learner.or(keys.fold).is_none();
        if keys.dataset.is_none() && !keys.contains(0) && (has_names || is_index) {
            keys.dataset = Some(0);
        }
        keys
    }

    fn contains(&self, column: usize) -> bool {
        let Self { dataset, learner, repeat, fold, status, test_rows, train_rows } = *self;
        [dataset, learner, repeat, fold, status, test_rows, train_rows].contains(&Some(column))
    }

    /// Test rows per training row. Without sizes or folds to go by, a third of the rows are taken to be
    /// tested.
    fn overlap(&self, rows: &[&[String]]) -> f64 {
        let total = |column: Option<usize>| {
            let total: f64 =
                rows.iter().filter_map(|row| row[column?].parse::<u32>().ok()).map(f64::from).sum();
            (total > 0.0).then_some(total)
        };
        let folds =
            rows.iter().map(|row| self.fold.map(|column| &row[column])).collect::<BTreeSet<_>>().len();
        match total(self.test_rows).zip(total(self.train_rows)) {
            Some((test, train)) => test / train,
            None if folds > 1 => 1.0 / (folds - 1) as f64,
            None => 0.5,
        }
    }
}

impl ScoreTable {
    /// Reads the cells of a wide table, with a column per learner, or of a long one, with a `learner` column.
    /// Both can have `dataset`, `repeat` and `fold` columns.
    ///
    /// `measure` picks a long table's column of scores, and names those of a wide one. Unless
    /// `higher_is_better` says otherwise, lower is better for names such as `error` and `log_loss`, and
    /// higher for all others.
    pub fn from_cells(
        header: &[String],
        rows: &[Vec<String>],
        measure: Option<&str>,
        higher_is_better: Option<bool>,
    ) -> Result<Self> {
        if header.is_empty() || rows.is_empty() || rows.iter().any(|row| row.len() != header.len()) {
            return Err(Error::data("a table of scores needs a header, and rows with as many cells"));
        }
        let keys = Keys::find(header, rows);
        let columns = score_columns(header, rows, &keys, measure)?;
        let measure = keys.learner.map_or(measure.unwrap_or("score"), |_| &header[columns[0]]);
        let is_one_set = keys.learner.or(keys.fold).or(keys.repeat).is_some();

        // Collect each score under its data set, learner and fold.
        let (mut datasets, mut learners) = (Names::default(), Names::default());
        let mut entries = BTreeMap::new();
        let mut rows_of: BTreeMap<usize, Vec<&[String]>> = BTreeMap::new();
        for (index, row) in rows.iter().enumerate() {
            let cell = |column: Option<usize>| column.map(|column| row[column].as_str());
            let unnamed = if is_one_set { "the data".into() } else { format!("row {}", index + 1) };
            let dataset = cell(keys.dataset).unwrap_or(&unnamed);
            if keys.learner.is_none() && index > 0 && TOTALS.iter().any(|total| is(dataset, total)) {
                continue;
            }
            let set = datasets.position(dataset);
            rows_of.entry(set).or_default().push(row);
            let failed =
                cell(keys.status).is_some_and(|status| is(status, "failed") || is(status, "timed_out"));
            for &column in &columns {
                let fault =
                    |what| Error::data(format!("row {}, column {:?}: {what}", index + 1, header[column]));
                let (text, learner) = (&row[column], cell(keys.learner).unwrap_or(&header[column]));
                let read = score(text).ok_or_else(|| {
                    fault(format!("{text:?} is not a score; write a finite number, \"failed\" or nothing"))
                })?;
                let place = (set, learners.position(learner), [keys.repeat, keys.fold].map(cell));
                if entries.insert(place, if failed { Cell::Failed } else { read }).is_some() {
                    return Err(fault(format!(
                        "a second score for {learner:?} on {:?}; add a \"repeat\" or \"fold\" column",
                        datasets.names[set]
                    )));
                }
            }
        }
        LEARNERS.check(learners.names.len())?;
        DATASETS.check(datasets.names.len())?;

        // Arrange them as cells.
        let mut scores = vec![vec![Some(BTreeMap::new()); learners.names.len()]; datasets.names.len()];
        for ((set, learner, fold), entry) in entries {
            match (&mut scores[set][learner], entry) {
                (slot, Cell::Failed) => *slot = None,
                (Some(by_fold), entry) => by_fold.extend(entry.mean().map(|score| (fold, score))),
                (None, _) => {}
            }
        }
        let is_cost = COSTS.iter().any(|word| measure.to_lowercase().contains(word));
        Ok(Self {
            measure: measure.into(),
            higher_is_better: higher_is_better
                .unwrap_or_else(|| measure.parse().map_or(!is_cost, Measure::higher_is_better)),
            has_units: WITH_UNITS.iter().any(|name| is(measure, name)),
            baseline: BASELINES.iter().find_map(|name| learners.positions.get(*name).copied()),
            control: None,
            datasets: datasets.names,
            learners: learners.names,
            cells: scores.iter().map(|row| Cell::row(row)).collect(),
            overlaps: rows_of.values().map(|rows| keys.overlap(rows)).collect(),
        })
    }
}

/// Every learner's column of a wide table, or the one measure's column of a long one.
fn score_columns(
    header: &[String],
    rows: &[Vec<String>],
    keys: &Keys,
    measure: Option<&str>,
) -> Result<Vec<usize>> {
    let mut columns: Vec<usize> =
        (0..header.len()).filter(|&at| !keys.contains(at) && !header[at].is_empty()).collect();
    if keys.learner.is_some() {
        columns.retain(|&column| rows.iter().any(|row| row[column].parse::<f64>().is_ok()));
        let names: Vec<&str> = columns.iter().map(|&column| header[column].as_str()).collect();
        let named = |wanted: &str| names.iter().position(|name| is(name, wanted));
        let chosen = match measure {
            Some(measure) => named(measure),
            None => named("accuracy").or(named("score")).or((names.len() < 2).then_some(0)),
        };
        let chosen = chosen.ok_or_else(|| {
            let hint = measure.map(|measure| suggestion(measure, names.iter().copied())).unwrap_or_default();
            Error::usage(format!(
                "say which column holds the scores{hint}; pass --measure with one of {names:?}"
            ))
        })?;
        columns = columns.get(chosen).copied().into_iter().collect();
    }
    if columns.iter().any(|&column| is(&header[column], "class")) {
        return Err(Error::data(
            "the column \"class\" marks a data set, and not scores; give it to `compare`",
        ));
    }
    if columns.is_empty() {
        return Err(Error::data("no column holds scores; give each learner a column of numbers"));
    }
    Ok(columns)
}

/// Reads one score. The bound keeps sums of squares finite.
fn score(text: &str) -> Option<Cell> {
    match text.trim().parse::<f64>() {
        Ok(value) if value.abs() < 1e100 => Some(Cell::Scored(vec![value])),
        _ if is(text, "failed") => Some(Cell::Failed),
        _ => MISSING.iter().any(|spelling| is(text, spelling)).then_some(Cell::Missing),
    }
}

fn is(cell: &str, word: &str) -> bool {
    cell.trim().eq_ignore_ascii_case(word)
}

/// Names in the order of their first appearance.
#[derive(Default)]
struct Names {
    names: Vec<String>,
    positions: BTreeMap<String, usize>,
}

impl Names {
    fn position(&mut self, name: &str) -> usize {
        *self.positions.entry(name.into()).or_insert_with(|| {
            self.names.push(name.into());
            self.names.len() - 1
        })
    }
}
