//! A table of values with its target.

use std::fmt::Display;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis, CowArray, Ix2};

use super::target::{RowFacts, check_count};

use crate::data::{ClassId, Columns, Feature, Input, Schema, Target, TrainSet, number_labels};
use crate::{Error, Result};

/// Rows with their targets and optional weights. Cells follow their column's [`FeatureKind`](crate::FeatureKind).
#[derive(Clone, Debug)]
pub struct Dataset {
    schema: Arc<Schema>,
    rows: Array2<f64>,
    facts: RowFacts,
    row_numbers: Option<Vec<u32>>,
}

impl Dataset {
    /// Rows with their classes. The parts are checked to agree.
    pub fn new(
        schema: Schema,
        rows: Array2<f64>,
        labels: Vec<ClassId>,
        weights: Option<Vec<f64>>,
    ) -> Result<Self> {
        Self::with_target(schema, rows, Target::Classes(labels), weights)
    }

    /// Rows with a number to predict. The schema names no classes.
    pub fn regression(
        schema: Schema,
        rows: Array2<f64>,
        targets: Vec<f64>,
        weights: Option<Vec<f64>>,
    ) -> Result<Self> {
        Self::with_target(schema, rows, Target::Numbers(targets), weights)
    }

    /// Rows with either kind of target.
    pub fn with_target(
        schema: Schema,
        rows: Array2<f64>,
        target: Target,
        weights: Option<Vec<f64>>,
    ) -> Result<Self> {
        let facts = RowFacts::new(&schema, rows.dim(), target, weights)?;
        Ok(Self { schema: Arc::new(schema), rows, facts, row_numbers: None })
    }

    /// A table or an array with a label for each row.
    pub fn from_labels<'a, L: Clone + Ord + Display + 'a>(
        rows: &impl Input,
        labels: impl IntoIterator<Item = &'a L>,
        weights: Option<Vec<f64>>,
    ) -> Result<Self> {
        let (classes, labels) = number_labels(labels);
        let schema = Schema::of(rows, classes.iter().map(L::to_string).collect());
        Self::new(schema, rows.cells().mapv(Into::into), labels, weights)
    }

    /// A table or an array with a number for each row.
    pub fn from_numbers(rows: &impl Input, targets: Vec<f64>, weights: Option<Vec<f64>>) -> Result<Self> {
        Self::regression(Schema::of(rows, Vec::new()), rows.cells().mapv(Into::into), targets, weights)
    }

    /// Records each row's number in its source, for when rows were dropped on the way.
    pub fn with_row_numbers(mut self, row_numbers: Vec<u32>) -> Result<Self> {
        check_count(self.n_rows(), row_numbers.len(), "row number")?;
        self.row_numbers = Some(row_numbers);
        Ok(self)
    }

    /// Gives each row a group. When a learner holds rows back to validate on, it keeps each group on one side.
    pub fn with_groups(mut self, groups: Vec<u32>) -> Result<Self> {
        check_count(self.n_rows(), groups.len(), "group")?;
        self.facts.groups = Some(groups);
        Ok(self)
    }

    /// Gives each row a time. When a learner holds rows back to validate on, it takes the latest.
    pub fn with_times(mut self, times: Vec<f64>) -> Result<Self> {
        check_count(self.n_rows(), times.len(), "time")?;
        if let Some(row) = times.iter().position(|time| time.is_nan()) {
            return Err(Error::data(format!("row {} has no time; give every row one", self.row_number(row))));
        }
        self.facts.times = Some(times);
        Ok(self)
    }

    /// The columns and classes.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.rows.nrows()
    }

    /// The cells, with categories numbered as in this set's [`schema`](Self::schema).
    pub fn rows(&self) -> ArrayView2<'_, f64> {
        self.rows.view()
    }

    /// What is to be predicted.
    pub fn target(&self) -> &Target {
        &self.facts.target
    }

    /// Each row's class; empty if the target is a number.
    pub fn labels(&self) -> &[ClassId] {
        if let Target::Classes(labels) = self.target() { labels } else { &[] }
    }

    /// Each row's weight, if rows are weighted.
    pub fn weights(&self) -> Option<&[f64]> {
        self.facts.weights.as_deref()
    }

    /// See [`with_groups`](Self::with_groups).
    pub fn groups(&self) -> Option<&[u32]> {
        self.facts.groups.as_deref()
    }

    /// See [`with_times`](Self::with_times).
    pub fn times(&self) -> Option<&[f64]> {
        self.facts.times.as_deref()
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
            facts: self.facts.select(rows),
            row_numbers: Some(rows.iter().map(|&row| self.row_number(row)).collect()),
        }
    }

    /// Ranks every column, ready for fitting.
    pub fn train_set(&self) -> Result<TrainSet> {
        self.binned_train_set(None)
    }

    pub(crate) fn binned_train_set(&self, max_bins: Option<usize>) -> Result<TrainSet> {
        if self.n_rows() == 0 {
            return Err(Error::data("there are no rows; at least one is needed"));
        }
        let columns = Columns::new(
            &self.schema.features,
            self.rows(),
            self.row_numbers.as_deref(),
            self.facts.bins_if_all_count(max_bins),
        )?;
        TrainSet::assemble(Arc::clone(&self.schema), columns, self.facts.clone())
    }

    /// The cells as a model with `schema` reads them; see [`Schema::align`].
    pub fn rows_for(&self, schema: &Schema) -> Result<CowArray<'_, f64, Ix2>> {
        schema.align(self)
    }
}

impl Input for Dataset {
    type Cell = f64;

    fn cells(&self) -> ArrayView2<'_, f64> {
        self.rows()
    }

    fn features(&self) -> Option<&[Feature]> {
        Some(&self.schema.features)
    }
}
