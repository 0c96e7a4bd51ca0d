//! The training rows in single precision, by row and in each feature's order.

use tree_core::data::{ClassId, Response, Sample};
use tree_core::limits::Limit;
use tree_core::{Error, Result};

use super::region::narrow;

/// Rows times columns, after one-hot encoding. Each takes 16 bytes here, and a study runs a fit on every core.
const CELLS: Limit = Limit {
    what: "cells for the published hypothesis tree",
    most: 100_000_000,
    remedy: "leave out columns with many categories, such as ids, or use preset=default",
};

/// One feature's rows in ascending order.
pub(super) struct Sorted {
    /// Each cell with its row.
    pub cells: Vec<(f32, u32)>,
    /// Each row's position in `cells`.
    pub places: Vec<u32>,
}

/// The rows of a sample, numbered from 0.
pub(super) struct Table {
    cells: Vec<f32>,
    pub width: usize,
    pub sorted: Vec<Sorted>,
    pub labels: Vec<ClassId>,
    pub weights: Vec<i64>,
    /// The fixed-point weight of one row.
    pub unit: f64,
}

impl Table {
    pub fn new(sample: &Sample<'_>) -> Result<Self> {
        let (columns, rows) = (sample.columns(), sample.rows());
        let Response::Classes { labels, .. } = sample.response() else {
            return Err(Error::usage("the published hypothesis tree (carving=net) only classifies"));
        };
        let width = columns.n_features();
        CELLS.check(rows.len().saturating_mul(width))?;
        let mut cells = vec![0.0; rows.len() * width];
        let mut sorted = Vec::with_capacity(width);
        for (at, feature) in columns.features().iter().enumerate() {
            let column = columns.get(at);
            if feature.is_categorical() || column.has_missing() {
                let fault = if feature.is_categorical() { "is categorical" } else { "has missing values" };
                return Err(Error::data(format!(
                    "column {:?} {fault}, and the published hypothesis tree (carving=net) takes only numbers; \
                     encode the column, or use preset=default",
                    feature.name
                )));
            }
            let mut places: Vec<u32> = rows.iter().map(|&row| column.codes().get(row as usize)).collect();
            let mut next = vec![0; column.values().len()];
            places.iter().for_each(|&code| next[code as usize] += 1);
            next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            let mut in_order = vec![(0.0, 0); rows.len()];
            for (row, place) in places.iter_mut().enumerate() {
                let code = *place as usize;
                let cell = narrow(column.values()[code]);
                *place = next[code];
                next[code] += 1;
                in_order[*place as usize] = (cell, row as u32);
                cells[row * width + at] = cell;
            }
            sorted.push(Sorted { cells: in_order, places });
        }
        let labels = rows.iter().map(|&row| labels[row as usize]).collect();
        let weights = rows.iter().map(|&row| sample.weights()[row as usize]).collect();
        Ok(Self { cells, width, sorted, labels, weights, unit: sample.row_weight() })
    }

    #[inline]
    pub fn row(&self, row: u32) -> &[f32] {
        &self.cells[row as usize * self.width..][..self.width]
    }

    /// The total weight of `rows`.
    pub fn weigh(&self, rows: &[u32]) -> i64 {
        rows.iter().map(|&row| self.weights[row as usize]).sum()
    }
}
