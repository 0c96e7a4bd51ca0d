//! Ranked columns. They know nothing of any target.

use std::sync::Arc;

use ndarray::{ArrayView2, Axis, s};
use rayon::prelude::*;

use super::rank::{RankScratch, rank};

use crate::data::{Column, Feature, Value};
use crate::internal::pages;
use crate::{Error, Result};

/// Below this many cells, handing work to other threads costs more than it saves.
const PARALLEL_CELLS: usize = 1 << 16;
/// How much of each row is copied out of a row-major array in one pass over it. More would cost memory.
const BYTES_PER_PASS: usize = 24;

/// The feature columns of some rows, each as its distinct values and the rows' ranks among them. Clones share them.
#[derive(Clone, Debug)]
pub struct Columns {
    features: Arc<[Feature]>,
    columns: Vec<Arc<Column>>,
    n_rows: usize,
    row_numbers: Option<Arc<[u32]>>,
}

impl Columns {
    /// Ranks `rows`, which may have any memory layout. With `max_bins`, it gives what [`binned`](Self::binned) would.
    pub(super) fn new<T: Value>(
        features: &[Feature],
        rows: ArrayView2<'_, T>,
        row_numbers: Option<&[u32]>,
        max_bins: Option<usize>,
    ) -> Result<Self> {
        let columns = rank_columns(rows, |feature| max_bins.filter(|_| !features[feature].is_categorical()));
        features.iter().zip(&columns).try_for_each(|(feature, column)| check_codes(feature, column))?;
        Ok(Self {
            features: features.into(),
            columns,
            n_rows: rows.nrows(),
            row_numbers: row_numbers.map(Into::into),
        })
    }

    /// The columns of `rows` alone, made in linear time without sorting again.
    pub(super) fn subset(&self, rows: &[usize]) -> Self {
        let narrow: Vec<u32> = rows.iter().map(|&row| row as u32).collect();
        Self {
            features: Arc::clone(&self.features),
            columns: self.columns.iter().map(|column| Arc::new(column.subset(&narrow))).collect(),
            n_rows: rows.len(),
            row_numbers: Some(rows.iter().map(|&row| self.row_number(row)).collect()),
        }
    }

    /// `n_rows` other rows, of which `codes_of` gives each column's codes. The columns keep all their values.
    pub(crate) fn with_codes<I: Iterator<Item = u32>>(
        &self,
        n_rows: usize,
        codes_of: impl Fn(usize) -> I,
    ) -> Self {
        let recoded = |(at, column): (usize, &Arc<Column>)| Arc::new(column.with_codes(codes_of(at)));
        let columns = self.columns.iter().enumerate().map(recoded).collect();
        Self { features: Arc::clone(&self.features), columns, n_rows, row_numbers: None }
    }

    /// Some rows, which may repeat. The columns keep all their values, so codes keep their meaning.
    pub(crate) fn select(&self, rows: &[u32]) -> Self {
        self.with_codes(rows.len(), |at| {
            rows.iter().map(move |&row| self.columns[at].codes().get(row as usize))
        })
    }

    /// The same columns, but for one that is the same in every row.
    pub(crate) fn with_constant(&self, feature: usize) -> Self {
        let mut columns = self.columns.clone();
        columns[feature] = Arc::new(columns[feature].with_codes(std::iter::repeat_n(0, self.n_rows)));
        self.replaced(&self.features, columns)
    }

    /// The same rows with other columns.
    pub(super) fn replaced(&self, features: &[Feature], columns: Vec<Arc<Column>>) -> Self {
        Self {
            features: features.into(),
            columns,
            n_rows: self.n_rows,
            row_numbers: self.row_numbers.clone(),
        }
    }

    /// The same columns with at most `max_bins` ordered bins in each numeric one.
    pub(crate) fn binned(&self, max_bins: usize) -> Self {
        let bin = |(at, column): (usize, &Arc<Column>)| {
            if self.is_categorical(at) { Arc::clone(column) } else { column.binned(max_bins) }
        };
        self.replaced(&self.features, self.columns.iter().enumerate().map(bin).collect())
    }

    /// The same columns with `change(feature, value)` applied to each numeric cell; a missing value is NaN.
    pub fn map_numbers(&self, change: impl Fn(usize, f64) -> f64) -> Self {
        let columns = self.columns.iter().enumerate().map(|(at, column)| match self.is_categorical(at) {
            true => Arc::clone(column),
            false => Arc::new(column.map(|value| change(at, value))),
        });
        self.replaced(&self.features, columns.collect())
    }

    /// The columns' names and types.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// The number of columns.
    pub fn n_features(&self) -> usize {
        self.columns.len()
    }

    /// One column.
    #[inline]
    pub fn get(&self, feature: usize) -> &Arc<Column> {
        &self.columns[feature]
    }

    /// Whether a column is categorical.
    #[inline]
    pub fn is_categorical(&self, feature: usize) -> bool {
        self.features[feature].is_categorical()
    }

    /// One row's cells.
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        self.columns.iter().map(move |column| column.value(row))
    }

    /// The cells of `rows`, one row after another.
    pub fn cells(&self, rows: &[u32]) -> Vec<f64> {
        let mut cells = vec![0.0; rows.len() * self.n_features()];
        for (feature, column) in self.columns.iter().enumerate() {
            let slots = cells.iter_mut().skip(feature).step_by(self.n_features());
            slots.zip(rows).for_each(|(slot, &row)| *slot = column.value(row as usize));
        }
        cells
    }

    /// A row's number in the table that it was first read from.
    pub fn row_number(&self, row: usize) -> u32 {
        self.row_numbers.as_ref().map_or(row as u32, |numbers| numbers[row])
    }
}

fn check_codes(feature: &Feature, column: &Column) -> Result<()> {
    let Some(count) = feature.categories().map(<[String]>::len) else { return Ok(()) };
    let is_code = |value: &f64| value.fract() == 0.0 && (0.0..count as f64).contains(value);
    match column.values().iter().find(|value| !is_code(value)) {
        Some(value) => Err(Error::data(format!(
            "column {:?} holds {value}, but its {count} categories count from 0",
            feature.name
        ))),
        None => Ok(()),
    }
}

fn rank_columns<T: Value>(
    rows: ArrayView2<'_, T>,
    max_bins: impl Fn(usize) -> Option<usize> + Sync,
) -> Vec<Arc<Column>> {
    let (n_rows, n_columns) = rows.dim();
    let workers = if rows.len() < PARALLEL_CELLS { 1 } else { rayon::current_num_threads() };
    let per_worker = n_columns.div_ceil(workers);
    let rank_share = |(at, share): (usize, ArrayView2<'_, T>)| {
        let mut scratch = RankScratch::default();
        let mut copies = Vec::new();
        let mut columns = Vec::with_capacity(share.ncols());
        for group in share.axis_chunks_iter(Axis(1), BYTES_PER_PASS / size_of::<T>()) {
            let cells = group.t().to_slice().unwrap_or_else(|| copy_by_column(group, &mut copies));
            for cells in cells.chunks(n_rows) {
                columns.push(match max_bins(at * per_worker + columns.len()) {
                    Some(max_bins) => Column::bin(cells, max_bins, &mut scratch),
                    None => Arc::new(rank(cells, &mut scratch)),
                });
            }
        }
        columns
    };
    if workers == 1 {
        return rank_share((0, rows));
    }
    let shares: Vec<_> = rows.axis_chunks_iter(Axis(1), per_worker).enumerate().collect();
    shares.into_par_iter().flat_map_iter(rank_share).collect()
}

fn copy_by_column<'a, T: Value>(group: ArrayView2<'_, T>, copies: &'a mut Vec<T>) -> &'a [T] {
    /// Few enough rows to stay in the cache from one column to the next.
    const TILE: usize = 256;
    let n_rows = group.nrows();
    let copies = pages::slots(copies, group.len());
    for start in (0..n_rows).step_by(TILE) {
        let end = n_rows.min(start + TILE);
        for (column, copy) in copies.chunks_mut(n_rows).enumerate() {
            ndarray::aview_mut1(&mut copy[start..end]).assign(&group.slice(s![start..end, column]));
        }
    }
    copies
}
