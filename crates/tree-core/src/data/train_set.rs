//! Training rows, ranked once for any number of fits.

use std::sync::Arc;

use ndarray::ArrayView2;

use super::target::RowFacts;

use crate::data::{Columns, Schema, Target, Value};
use crate::{Error, Result};

/// Ranked columns with their target and weights. It holds no value of a row outside it, and no row of weight 0.
#[derive(Clone, Debug)]
pub struct TrainSet {
    schema: Arc<Schema>,
    columns: Columns,
    facts: Arc<RowFacts>,
}

impl TrainSet {
    /// Ranks `rows`, which may have any memory layout.
    pub fn new<T: Value>(
        schema: Schema,
        rows: ArrayView2<'_, T>,
        target: Target,
        weights: Option<Vec<f64>>,
    ) -> Result<Self> {
        Self::binned(schema, rows, (target, weights), None)
    }

    pub(crate) fn binned<T: Value>(
        schema: Schema,
        rows: ArrayView2<'_, T>,
        (target, weights): (Target, Option<Vec<f64>>),
        max_bins: Option<usize>,
    ) -> Result<Self> {
        let facts = RowFacts::new(&schema, rows.dim(), target, weights)?;
        let columns = Columns::new(&schema.features, rows, None, facts.bins_if_all_count(max_bins))?;
        Self::assemble(Arc::new(schema), columns, facts)
    }

    pub(super) fn assemble(schema: Arc<Schema>, columns: Columns, facts: RowFacts) -> Result<Self> {
        let set = Self { schema, columns, facts: Arc::new(facts) };
        match set.weights() {
            Some(weights) if weights.contains(&0.0) => {
                set.subset(&(0..weights.len()).filter(|&row| weights[row] > 0.0).collect::<Vec<_>>())
            }
            _ => Ok(set),
        }
    }

    /// The set of some of this set's rows, made in linear time without sorting again.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn subset(&self, rows: &[usize]) -> Result<Self> {
        if rows.is_empty() {
            return Err(Error::data("no training row has a positive weight; at least one is needed"));
        }
        Ok(Self {
            schema: Arc::clone(&self.schema),
            columns: self.columns.subset(rows),
            facts: Arc::new(self.facts.select(rows)),
        })
    }

    /// The set with its numeric columns in at most `max_bins` bins, if that is given.
    pub(crate) fn with_bins(&self, max_bins: Option<usize>) -> Self {
        Self {
            columns: max_bins.map_or_else(|| self.columns.clone(), |max_bins| self.columns.binned(max_bins)),
            ..self.clone()
        }
    }

    /// The same rows with other columns, such as those that an encoder made of these.
    pub(crate) fn over(&self, columns: Columns) -> Self {
        let schema = Schema::with_features(columns.features().to_vec(), self.schema.classes.clone());
        Self { schema: Arc::new(schema), columns, facts: Arc::clone(&self.facts) }
    }

    /// The same rows with other weights. Those of weight 0 are left out.
    pub(crate) fn reweighted(&self, weights: Vec<f64>) -> Result<Self> {
        let facts = RowFacts { weights: Some(weights), ..RowFacts::clone(&self.facts) };
        Self::assemble(Arc::clone(&self.schema), self.columns.clone(), facts)
    }

    /// Rows that are ranked already, with a target of `n_classes` unnamed classes.
    pub(crate) fn of_columns(columns: Columns, target: Target, n_classes: usize, weights: Vec<f64>) -> Self {
        let classes = (0..n_classes).map(|class| class.to_string()).collect();
        let schema = Arc::new(Schema::with_features(columns.features().to_vec(), classes));
        Self {
            schema,
            columns,
            facts: Arc::new(RowFacts { target, weights: Some(weights), groups: None, times: None }),
        }
    }

    /// The columns and classes, as the caller gave them.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// The ranked columns.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.columns.n_rows()
    }

    /// What is to be predicted.
    pub fn target(&self) -> &Target {
        &self.facts.target
    }

    /// Each row's weight, if rows are weighted.
    pub fn weights(&self) -> Option<&[f64]> {
        self.facts.weights.as_deref()
    }

    pub(crate) fn groups(&self) -> Option<&[u32]> {
        self.facts.groups.as_deref()
    }

    pub(crate) fn times(&self) -> Option<&[f64]> {
        self.facts.times.as_deref()
    }
}
