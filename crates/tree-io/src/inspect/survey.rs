//! The tests behind each finding. Each looks at a few rows first, and at all only if those leave a doubt.

use std::hash::{BuildHasher, Hasher};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use ndarray::ArrayView2;
use tree_core::data::{ClassId, Target, Value};
use tree_core::{FeatureKind, Schema, Seed};

use crate::column::ids::{ENOUGH_ROWS, is_nearly_unique};

/// Rows of a first look, from each of the two commonest classes.
const GLANCE_ROWS: usize = 24;
/// Duplicates are worth a notice from one row in this many.
const MANY_DUPLICATES: usize = 10;

pub(super) struct Survey<'a, T> {
    pub schema: &'a Schema,
    rows: ArrayView2<'a, T>,
    target: &'a Target,
    /// The features that a model would use.
    pub columns: Vec<usize>,
    pub class_counts: Vec<usize>,
    /// The rows of a first look.
    glance: Vec<usize>,
}

impl<'a, T: Value> Survey<'a, T> {
    pub fn new<'b: 'a>(
        schema: &'a Schema,
        rows: ArrayView2<'b, T>,
        target: &'a Target,
        left_out: &[usize],
    ) -> Self {
        let mut class_counts = vec![0usize; schema.classes.len()];
        let glance = match target {
            Target::Numbers(_) => {
                (0..rows.nrows()).step_by(rows.nrows().div_ceil(2 * GLANCE_ROWS).max(1)).collect()
            }
            Target::Classes(labels) => {
                labels.iter().for_each(|&label| class_counts[label as usize] += 1);
                let mut classes: Vec<usize> = (0..class_counts.len()).collect();
                classes.sort_by_key(|&class| std::cmp::Reverse(class_counts[class]));
                let spread = |&class: &usize| {
                    let rows = (0..labels.len()).filter(move |&row| labels[row] as usize == class);
                    rows.step_by(class_counts[class].div_ceil(GLANCE_ROWS).max(1))
                };
                classes.iter().take(2).flat_map(spread).collect()
            }
        };
        let columns = (0..rows.ncols()).filter(|at| !left_out.contains(at)).collect();
        Self { schema, rows: rows.reborrow(), target, columns, class_counts, glance }
    }

    pub fn n_rows(&self) -> usize {
        self.rows.nrows()
    }

    /// A cell, with one bit pattern for all missing values and for both zeros.
    fn cell(&self, row: usize, column: usize) -> f64 {
        let cell: f64 = self.rows[[row, column]].into();
        if cell.is_nan() { f64::NAN.abs() } else { cell + 0.0 }
    }

    fn values(&self, column: usize) -> impl Iterator<Item = f64> {
        (0..self.n_rows()).map(move |row| self.cell(row, column)).filter(|cell| !cell.is_nan())
    }

    pub fn sorted_values(&self, column: usize) -> Vec<f64> {
        let mut values: Vec<f64> = self.values(column).collect();
        values.sort_unstable_by(f64::total_cmp);
        values
    }

    pub fn is_constant(&self, column: usize) -> bool {
        (1..self.n_rows()).all(|row| self.cell(row, column).to_bits() == self.cell(0, column).to_bits())
    }

    pub fn is_id_like(&self, column: usize) -> bool {
        match &self.schema.features[column].kind {
            FeatureKind::Categorical(names) => {
                names.len() * 10 >= ENOUGH_ROWS * 9
                    && is_nearly_unique(names.len(), self.values(column).count())
            }
            FeatureKind::Numeric => {
                let mut distinct = HashSet::default();
                if !self.values(column).all(|cell| cell.fract() == 0.0 && distinct.insert(cell.to_bits())) {
                    return false;
                }
                let least = self.values(column).fold(f64::MAX, f64::min);
                let most = self.values(column).fold(f64::MIN, f64::max);
                let digits = |integer: f64| (integer as u64).checked_ilog10();
                distinct.len() >= ENOUGH_ROWS
                    && (self.values(column).is_sorted()
                        || digits(least) == digits(most)
                        || most - least < 2.0 * distinct.len() as f64)
            }
            _ => false,
        }
    }

    pub fn gives_label_away(&self, column: usize) -> bool {
        let (glance, all) = (self.glance.iter().copied(), 0..self.n_rows());
        let is_categorical = self.schema.features[column].is_categorical();
        self.n_rows() >= ENOUGH_ROWS
            && match self.target {
                Target::Classes(labels) => {
                    let baseline_errors = self.n_rows() - self.class_counts.iter().max().unwrap_or(&0);
                    let (errors, rules) = self.lookup_errors(column, labels, glance);
                    let is_possible =
                        (errors + if is_categorical { 0 } else { rules }) <= 2 + GLANCE_ROWS / 4;
                    is_possible && !(is_categorical && self.is_id_like(column)) && {
                        // Every rule counts as an error too, or any column of distinct values would pass.
                        let (errors, rules) = self.lookup_errors(column, labels, all);
                        (errors + rules.saturating_sub(self.class_counts.len())) * 100 < baseline_errors
                    }
                }
                Target::Numbers(targets) => {
                    !is_categorical
                        && self.explained(column, targets, glance) > 0.99
                        && self.explained(column, targets, all) > 0.999
                }
            }
    }

    /// Lets each value of `column` predict its commonest class among `rows`. Returns the errors, and the number of
    /// rules: runs of numbers with one prediction, or categories of a single row.
    fn lookup_errors(
        &self,
        column: usize,
        labels: &[ClassId],
        rows: impl Iterator<Item = usize>,
    ) -> (usize, usize) {
        let mut cells: Vec<(f64, ClassId)> = rows.map(|row| (self.cell(row, column), labels[row])).collect();
        cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let is_categorical = self.schema.features[column].is_categorical();
        let (mut errors, mut rules, mut previous) = (0, 0, None);
        for same in cells.chunk_by(|a, b| a.0.total_cmp(&b.0).is_eq()) {
            let commonest = same
                .chunk_by(|a, b| a.1 == b.1)
                .max_by_key(|class| class.len())
                .expect("chunks are not empty");
            errors += same.len() - commonest.len();
            let is_new = previous.replace(commonest[0].1) != Some(commonest[0].1);
            rules += usize::from(if is_categorical { same.len() == 1 } else { is_new });
        }
        (errors, rules)
    }

    /// The squared correlation of `column` with the targets; NaN if a value is missing.
    fn explained(&self, column: usize, targets: &[f64], rows: impl Iterator<Item = usize> + Clone) -> f64 {
        let pairs = rows.map(|row| (self.cell(row, column), targets[row]));
        let (count, x_sum, y_sum) =
            pairs.clone().fold((0.0, 0.0, 0.0), |sums, (x, y)| (sums.0 + 1.0, sums.1 + x, sums.2 + y));
        let centred = pairs.map(|(x, y)| (x - x_sum / count, y - y_sum / count));
        let (xx, xy, yy) =
            centred.fold((0.0, 0.0, 0.0), |sums, (x, y)| (sums.0 + x * x, sums.1 + x * y, sums.2 + y * y));
        xy / xx * (xy / yy)
    }

    /// Rows are compared by this hash: among ten million, one false match has a chance of 3 in a million.
    fn hash(&self, row: usize, columns: &[usize]) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        columns.iter().for_each(|&column| hasher.write_u64(self.cell(row, column).to_bits()));
        hasher.finish()
    }

    /// The rows whose features repeat an earlier row's, and those of them that have another label.
    pub fn duplicates(&self) -> (usize, usize) {
        let (mut firsts, mut duplicates, mut conflicts) = (HashMap::default(), 0, 0);
        for row in 0..self.n_rows() {
            let first = *firsts.entry(self.hash(row, &self.columns)).or_insert(row);
            duplicates += usize::from(first != row);
            conflicts += usize::from(match self.target {
                Target::Classes(labels) => labels[first] != labels[row],
                Target::Numbers(targets) => targets[first] != targets[row],
            });
        }
        (duplicates, conflicts)
    }

    /// [`duplicates`](Self::duplicates), if they are many.
    pub fn many_duplicates(&self) -> Option<(usize, usize)> {
        // If a tenth of the rows are copies, this many random rows hold ten pairs on average, and almost surely one.
        let (n_rows, mut seed) = (self.n_rows(), Seed::new(0));
        let drawn: HashSet<usize> = match 10 * n_rows.isqrt() {
            count if count * 2 < n_rows => (0..count).map(|_| seed.below(n_rows)).collect(),
            _ => (0..n_rows).collect(),
        };
        let has_pair = |columns: &[usize]| {
            let mut hashes = HashSet::default();
            !drawn.iter().all(|&row| hashes.insert(self.hash(row, columns)))
        };
        let is_possible = has_pair(&self.columns[..self.columns.len().min(2)]) && has_pair(&self.columns);
        is_possible
            .then(|| self.duplicates())
            .filter(|(duplicates, _)| duplicates * MANY_DUPLICATES >= n_rows)
    }
}
