//! What to know about a table before training on it.

use std::hash::{DefaultHasher, Hasher};

use foldhash::HashMap;
use rayon::prelude::*;
use tree_core::data::ClassId;
use tree_core::{Dataset, FeatureKind, Result};

use crate::load::labelled::{Job, Loaded};
use crate::options::ReadOptions;
use crate::source::Source;

/// With fewer rows, columns look like ids or match the label by chance.
const ENOUGH_ROWS: usize = 20;

/// A table, and what is worth knowing about it.
#[derive(Clone, Debug)]
pub struct Inspection {
    /// The table. Columns that [`read`](crate::read) would refuse are categorical, with a notice.
    pub loaded: Loaded,
    /// One per feature.
    pub columns: Vec<ColumnSummary>,
    /// The number of rows in each class.
    pub class_counts: Vec<usize>,
    /// Rows whose features repeat an earlier row's.
    pub duplicates: usize,
    /// Those duplicates whose label differs from that of the first such row.
    pub conflicts: usize,
}

/// One feature of an [`Inspection`].
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnSummary {
    /// Cells with no value.
    pub n_missing: usize,
    /// Different values, missing values aside.
    pub distinct: usize,
    /// The least and the greatest value of a numeric or date column.
    pub range: Option<(f64, f64)>,
    /// Whether nearly every row has a name of its own, or the integers look like serial numbers.
    pub is_id_like: bool,
    /// Whether this column alone puts right 99% of the rows that the commonest class gets wrong.
    pub gives_label_away: bool,
}

/// Reads a table and looks it over.
pub fn inspect(source: &Source, options: &ReadOptions) -> Result<Inspection> {
    let loaded = Job { options, model: None, is_lenient: true }.run(source)?;
    let data = &loaded.dataset;
    let mut class_counts = vec![0; data.schema().classes.len()];
    data.labels().iter().for_each(|&label| class_counts[label as usize] += 1);
    let baseline_errors = data.n_rows() - class_counts.iter().max().unwrap_or(&0);
    let columns = (0..data.schema().features.len())
        .into_par_iter()
        .map(|at| summarize(data, at, baseline_errors))
        .collect();
    let (duplicates, conflicts) = duplicates(data);
    Ok(Inspection { loaded, columns, class_counts, duplicates, conflicts })
}

/// One bit pattern for equal cells: all missing values are alike, and so are both zeros.
fn canonical(cell: f64) -> f64 {
    if cell.is_nan() { f64::NAN.abs() } else { cell + 0.0 }
}

fn summarize(data: &Dataset, at: usize, baseline_errors: usize) -> ColumnSummary {
    let (kind, rows) = (&data.schema().features[at].kind, data.rows());
    let is_categorical = matches!(kind, FeatureKind::Categorical(_));
    let mut cells: Vec<(f64, ClassId)> =
        rows.column(at).iter().map(|&cell| canonical(cell)).zip(data.labels().iter().copied()).collect();
    cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let values = &cells[..cells.partition_point(|(cell, _)| !cell.is_nan())];
    let distinct = values.chunk_by(|a, b| a.0 == b.0).count();
    let digits = |integer: f64| (integer as u64).checked_ilog10();
    let is_id_like = values.len() >= ENOUGH_ROWS
        && match kind {
            FeatureKind::Categorical(_) => distinct * 10 >= values.len() * 9,
            FeatureKind::Numeric => {
                distinct == values.len()
                    && values.iter().all(|(cell, _)| cell.fract() == 0.0)
                    && (rows.column(at).iter().is_sorted()
                        || digits(values[0].0) == digits(values[distinct - 1].0)
                        || values[distinct - 1].0 - values[0].0 < 2.0 * distinct as f64)
            }
            _ => false,
        };
    // Each value answers with its commonest class. Every rule that this takes counts as an error too, or any
    // column of distinct values would pass. Neighbouring numbers with one answer share a rule.
    let (mut errors, mut rules, mut previous) = (0, 0usize, None);
    for same in cells.chunk_by(|a, b| a.0.total_cmp(&b.0).is_eq()) {
        let commonest =
            same.chunk_by(|a, b| a.1 == b.1).max_by_key(|class| class.len()).expect("chunks are not empty");
        errors += same.len() - commonest.len();
        let is_new = previous.replace(commonest[0].1) != Some(commonest[0].1);
        rules += usize::from(if is_categorical { same.len() == 1 } else { is_new });
    }
    let errors = errors + rules.saturating_sub(data.schema().classes.len());
    ColumnSummary {
        n_missing: cells.len() - values.len(),
        distinct,
        range: values
            .first()
            .zip(values.last())
            .filter(|_| !is_categorical)
            .map(|(least, most)| (least.0, most.0)),
        is_id_like,
        gives_label_away: cells.len() >= ENOUGH_ROWS
            && errors * 100 < baseline_errors
            && !(is_id_like && is_categorical),
    }
}

/// Rows are compared by a 64-bit hash: among ten million, one false match has a chance of 3 in a million.
fn duplicates(data: &Dataset) -> (usize, usize) {
    let (mut first_labels, mut duplicates, mut conflicts) = (HashMap::default(), 0, 0);
    for (row, &label) in data.rows().outer_iter().zip(data.labels()) {
        let mut hasher = DefaultHasher::new();
        row.iter().for_each(|&cell| hasher.write_u64(canonical(cell).to_bits()));
        let hash = hasher.finish();
        match first_labels.get(&hash) {
            Some(&first) => {
                (duplicates, conflicts) = (duplicates + 1, conflicts + usize::from(first != label))
            }
            None => drop(first_labels.insert(hash, label)),
        }
    }
    (duplicates, conflicts)
}
