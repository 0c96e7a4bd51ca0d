//! Training rows, ranked once for any number of fits.

use std::sync::Arc;

use ndarray::{ArrayView2, Axis, s};
use rayon::prelude::*;

use super::rank::{RankScratch, rank};
use crate::data::{ClassId, Column, Feature, FeatureKind, Schema, Value};
use crate::{Error, Result, limits};

/// Below this many cells, handing work to other threads costs more than it saves.
const PARALLEL_CELLS: usize = 1 << 16;
/// How much of each row is copied out of a row-major array in one pass over it. More would cost memory.
const BYTES_PER_PASS: usize = 24;
/// Above this, sums of weights could overflow.
const HEAVIEST_WEIGHT: f64 = 1e100;

/// Ranked columns, labels and weights. It holds nothing about rows outside it: values and categories that only
/// held-out or weightless rows have are gone, and the remaining categories are in code point order.
#[derive(Clone, Debug)]
pub struct TrainSet {
    schema: Arc<Schema>,
    columns: Vec<Arc<Column>>,
    labels: Vec<ClassId>,
    weights: Option<Vec<f64>>,
    row_numbers: Option<Vec<u32>>,
}

impl TrainSet {
    /// Ranks `rows`, which may have any memory layout. Rows of weight 0 are left out.
    pub fn new<T: Value>(
        schema: Schema,
        rows: ArrayView2<'_, T>,
        labels: &[ClassId],
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        check_shapes(&schema, rows.dim(), labels, weights)?;
        let set = Self::assemble(schema, rank_columns(rows), labels.to_vec(), weights.map(<[f64]>::to_vec))?;
        match weights {
            Some(weights) if weights.contains(&0.0) => {
                set.subset(&(0..labels.len()).filter(|&row| weights[row] > 0.0).collect::<Vec<_>>())
            }
            _ => Ok(set),
        }
    }

    fn assemble(
        mut schema: Schema,
        mut columns: Vec<Column>,
        labels: Vec<ClassId>,
        weights: Option<Vec<f64>>,
    ) -> Result<Self> {
        for (feature, column) in schema.features.iter_mut().zip(&mut columns) {
            keep_used_categories(feature, column)?;
        }
        let columns = columns.into_iter().map(Arc::new).collect();
        Ok(Self { schema: Arc::new(schema), columns, labels, weights, row_numbers: None })
    }

    /// The set of some of this set's rows, made in linear time without sorting again.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn subset(&self, rows: &[usize]) -> Result<Self> {
        if rows.is_empty() {
            return Err(Error::data("no training row has a positive weight; at least one is needed"));
        }
        let narrow: Vec<u32> = rows.iter().map(|&row| row as u32).collect();
        let set = Self::assemble(
            Schema::clone(&self.schema),
            self.columns.iter().map(|column| column.subset(&narrow)).collect(),
            rows.iter().map(|&row| self.labels[row]).collect(),
            self.weights().map(|weights| rows.iter().map(|&row| weights[row]).collect()),
        )?;
        Ok(set.with_row_numbers(Some(rows.iter().map(|&row| self.row_number(row)).collect())))
    }

    pub(crate) fn with_row_numbers(mut self, sources: Option<Vec<u32>>) -> Self {
        if let Some(sources) = sources {
            self.row_numbers =
                Some((0..self.n_rows()).map(|row| sources[self.row_number(row) as usize]).collect());
        }
        self
    }

    /// The same rows with other columns.
    pub(crate) fn with_columns(&self, schema: Arc<Schema>, columns: Vec<Arc<Column>>) -> Self {
        Self { schema, columns, ..self.clone() }
    }

    /// The same set with `change(feature, value)` applied to each numeric cell; a missing value is NaN.
    pub fn map_numbers(&self, change: impl Fn(usize, f64) -> f64) -> Self {
        let columns = self.columns.iter().enumerate().map(|(at, column)| match self.is_categorical(at) {
            true => Arc::clone(column),
            false => Arc::new(column.map(|value| change(at, value))),
        });
        self.with_columns(Arc::clone(&self.schema), columns.collect())
    }

    /// The columns and classes.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.labels.len()
    }

    /// The number of feature columns.
    pub fn n_features(&self) -> usize {
        self.columns.len()
    }

    /// The number of classes in the task, some of which may have no row here.
    pub fn n_classes(&self) -> usize {
        self.schema.classes.len()
    }

    /// One ranked column.
    #[inline]
    pub fn column(&self, feature: usize) -> &Arc<Column> {
        &self.columns[feature]
    }

    /// Whether a column is categorical.
    #[inline]
    pub fn is_categorical(&self, feature: usize) -> bool {
        self.schema.features[feature].is_categorical()
    }

    /// Each row's class.
    pub fn labels(&self) -> &[ClassId] {
        &self.labels
    }

    /// Each row's weight, if rows are weighted.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// One row's cells.
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        self.columns.iter().map(move |column| column.value(row))
    }

    /// A row's number in the table that it was first read from.
    pub fn row_number(&self, row: usize) -> u32 {
        self.row_numbers.as_ref().map_or(row as u32, |numbers| numbers[row])
    }
}

pub(crate) fn check_shapes(
    schema: &Schema,
    (n_rows, n_columns): (usize, usize),
    labels: &[ClassId],
    weights: Option<&[f64]>,
) -> Result<()> {
    schema.check()?;
    limits::ROWS.check(n_rows)?;
    let n_weights = weights.map_or(n_rows, <[f64]>::len);
    let usable = |weight: &f64| (0.0..=HEAVIEST_WEIGHT).contains(weight);
    let fault = if n_rows == 0 {
        "there are no rows; at least one is needed".to_owned()
    } else if n_columns != schema.features.len() {
        format!("rows have {n_columns} cells but the schema names {} columns", schema.features.len())
    } else if labels.len() != n_rows {
        format!("there are {n_rows} rows but {} labels; give one label per row", labels.len())
    } else if n_weights != n_rows {
        format!("there are {n_rows} rows but {n_weights} weights; give one weight per row")
    } else if let Some(row) = labels.iter().position(|&label| label as usize >= schema.classes.len()) {
        format!("row {row} has class {} but the schema names {} classes", labels[row], schema.classes.len())
    } else if let Some((row, weight)) = weights.into_iter().flatten().enumerate().find(|(_, w)| !usable(w)) {
        format!("row {row} has weight {weight}; weights must be from 0 to {HEAVIEST_WEIGHT:e}")
    } else {
        return Ok(());
    };
    Err(Error::data(fault))
}

fn rank_columns<T: Value>(rows: ArrayView2<'_, T>) -> Vec<Column> {
    let (n_rows, n_columns) = rows.dim();
    let workers = if rows.len() < PARALLEL_CELLS { 1 } else { rayon::current_num_threads() };
    let rank_share = |share: ArrayView2<'_, T>| {
        let mut scratch = RankScratch::default();
        let mut copies = Vec::new();
        let mut columns = Vec::with_capacity(share.ncols());
        for group in share.axis_chunks_iter(Axis(1), BYTES_PER_PASS / size_of::<T>()) {
            let cells = group.t().to_slice().unwrap_or_else(|| copy_by_column(group, &mut copies));
            columns.extend(cells.chunks(n_rows).map(|cells| rank(cells, &mut scratch)));
        }
        columns
    };
    if workers == 1 {
        return rank_share(rows);
    }
    let shares: Vec<_> = rows.axis_chunks_iter(Axis(1), n_columns.div_ceil(workers)).collect();
    shares.into_par_iter().flat_map_iter(rank_share).collect()
}

fn copy_by_column<'a, T: Value>(group: ArrayView2<'_, T>, copies: &'a mut Vec<T>) -> &'a [T] {
    /// Few enough rows to stay in the cache from one column to the next.
    const TILE: usize = 256;
    let n_rows = group.nrows();
    copies.resize(group.len(), T::default());
    for start in (0..n_rows).step_by(TILE) {
        let end = n_rows.min(start + TILE);
        for (column, copy) in copies.chunks_mut(n_rows).enumerate() {
            ndarray::aview_mut1(&mut copy[start..end]).assign(&group.slice(s![start..end, column]));
        }
    }
    copies
}

fn keep_used_categories(feature: &mut Feature, column: &mut Column) -> Result<()> {
    let FeatureKind::Categorical(names) = &mut feature.kind else { return Ok(()) };
    let is_code = |value: &f64| value.fract() == 0.0 && (0.0..names.len() as f64).contains(value);
    if let Some(value) = column.values.iter().find(|value| !is_code(value)) {
        let (name, count) = (&feature.name, names.len());
        return Err(Error::data(format!(
            "column {name:?} holds {value}, but its {count} categories count from 0"
        )));
    }
    let mut used: Vec<usize> = column.values.iter().map(|&value| value as usize).collect();
    if used.is_sorted_by_key(|&at| &names[at]) {
        column.values = (0..used.len()).map(|code| code as f64).collect();
    } else {
        used.sort_by_key(|&at| &names[at]);
        let mut codes = vec![0.0; names.len()];
        used.iter().enumerate().for_each(|(code, &at)| codes[at] = code as f64);
        *column = column.map(|value| if value.is_nan() { value } else { codes[value as usize] });
    }
    *names = used.iter().map(|&at| std::mem::take(&mut names[at])).collect();
    Ok(())
}
