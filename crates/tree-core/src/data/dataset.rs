//! A labelled table of values.

use std::collections::HashMap;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis, CowArray, Ix2};

use super::train_set::check_shapes;
use crate::data::{ClassId, Schema, TrainSet, UNSEEN};
use crate::{Error, Result};

/// Rows with their labels and optional weights. Cells follow their column's [`FeatureKind`](crate::FeatureKind).
#[derive(Clone, Debug)]
pub struct Dataset {
    schema: Arc<Schema>,
    rows: Array2<f64>,
    labels: Vec<ClassId>,
    weights: Option<Vec<f64>>,
    row_numbers: Option<Vec<u32>>,
}

impl Dataset {
    /// Checks that the parts agree, and joins them.
    pub fn new(
        schema: Schema,
        rows: Array2<f64>,
        labels: Vec<ClassId>,
        weights: Option<Vec<f64>>,
    ) -> Result<Self> {
        check_shapes(&schema, rows.dim(), &labels, weights.as_deref())?;
        Ok(Self { schema: Arc::new(schema), rows, labels, weights, row_numbers: None })
    }

    /// Records each row's number in its source, for when rows were dropped on the way.
    pub fn with_row_numbers(mut self, row_numbers: Vec<u32>) -> Result<Self> {
        if row_numbers.len() != self.n_rows() {
            return Err(Error::data(format!("{} row numbers for {} rows", row_numbers.len(), self.n_rows())));
        }
        self.row_numbers = Some(row_numbers);
        Ok(self)
    }

    /// The columns and classes.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.labels.len()
    }

    /// The cells, with categories numbered as in this set. For a model, see [`rows_for`](Self::rows_for).
    pub fn rows(&self) -> ArrayView2<'_, f64> {
        self.rows.view()
    }

    /// Each row's class.
    pub fn labels(&self) -> &[ClassId] {
        &self.labels
    }

    /// Each row's weight, if rows are weighted.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// A row's number in the table that it was first read from.
    pub fn row_number(&self, row: usize) -> u32 {
        self.row_numbers.as_ref().map_or(row as u32, |numbers| numbers[row])
    }

    /// A copy of `rows` alone, with the same schema.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            schema: Arc::clone(&self.schema),
            rows: self.rows.select(Axis(0), rows),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
            weights: self.weights().map(|weights| rows.iter().map(|&row| weights[row]).collect()),
            row_numbers: Some(rows.iter().map(|&row| self.row_number(row)).collect()),
        }
    }

    /// Ranks every column, ready for fitting.
    pub fn train_set(&self) -> Result<TrainSet> {
        let set = TrainSet::new(Schema::clone(&self.schema), self.rows(), &self.labels, self.weights())?;
        Ok(set.with_row_numbers(self.row_numbers.clone()))
    }

    /// The cells as a model with `schema` reads them. Columns and categories are matched by name; extra columns
    /// are left out, and categories that `schema` lacks become [`UNSEEN`].
    pub fn rows_for(&self, schema: &Schema) -> Result<CowArray<'_, f64, Ix2>> {
        if schema.features == self.schema.features {
            return Ok(self.rows().into());
        }
        let positions: HashMap<&str, usize> =
            self.schema.features.iter().map(|f| &*f.name).zip(0..).collect();
        let mut aligned = Array2::zeros((self.n_rows(), schema.features.len()));
        for (wanted, mut cells) in schema.features.iter().zip(aligned.columns_mut()) {
            let name = &wanted.name;
            let &at = positions.get(name.as_str()).ok_or_else(|| {
                Error::data(format!("the model needs a column named {name:?}; add it, or correct its name"))
            })?;
            cells.assign(&self.rows.column(at));
            match (wanted.categories(), self.schema.features[at].categories()) {
                (None, None) => {}
                (Some(known), Some(own)) => {
                    let known: HashMap<&String, u32> = known.iter().zip(0..).collect();
                    let codes: Vec<f64> =
                        own.iter().map(|c| known.get(c).map_or(UNSEEN, |&at| at.into())).collect();
                    let recode =
                        |cell: f64| codes.get(cell as usize).filter(|_| cell >= 0.0).map_or(cell, |&c| c);
                    cells.mapv_inplace(recode);
                }
                (known, _) => {
                    let kind = if known.is_some() { "categorical" } else { "numeric" };
                    return Err(Error::data(format!(
                        "column {name:?} was {kind} in training; read it as {kind}"
                    )));
                }
            }
        }
        Ok(aligned.into())
    }
}
