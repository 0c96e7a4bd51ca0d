//! The feature columns of a training table.

use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use tree_core::{Feature, Schema};
use tree_io::{Conventions, ReadOptions};

use crate::error::Result;
use crate::frame::Frame;
use crate::model::Model;
use crate::threads;

/// Names and types, and what a model should remember of how they were read.
#[pyclass(frozen, module = "treebench._native")]
#[derive(Default)]
pub struct Columns {
    pub features: Vec<Feature>,
    pub conventions: Conventions,
    /// The positions of the ids that were left out.
    pub ids: Vec<usize>,
}

#[pymethods]
impl Columns {
    /// The columns of a matrix of numbers, unless the reader would rename one or might leave it out.
    #[staticmethod]
    fn of_numbers(names: Vec<String>) -> Option<Self> {
        let features =
            tree_io::are_plain_names(&names).then(|| names.into_iter().map(Feature::numeric).collect())?;
        Some(Self { features, ..Self::default() })
    }

    #[staticmethod]
    fn of_array(width: usize) -> Self {
        let features = Schema::numeric(width, Vec::new()).features;
        Self { features, conventions: Conventions::default().unnamed(), ids: Vec::new() }
    }

    #[staticmethod]
    fn of_model(model: &Model) -> Self {
        Self { features: model.0.schema().features.clone(), ..Self::default() }
    }

    /// A frame's cells and columns, and what a user should know of how they were read.
    #[staticmethod]
    fn read<'py>(
        py: Python<'py>,
        frame: Frame<'_>,
        is_named: bool,
        keep: Vec<String>,
        n_jobs: Option<isize>,
    ) -> Result<(Bound<'py, PyArray2<f64>>, Self, Vec<String>)> {
        let (source, options) = (frame.source("X")?, ReadOptions { keep, ..ReadOptions::default() });
        let read = threads::run(py, n_jobs, |_| tree_io::read_features(&source, &options))?;
        let conventions = if is_named { read.conventions } else { read.conventions.unnamed() };
        Ok((
            read.rows.into_pyarray(py),
            Self { features: read.features, conventions, ids: read.ids },
            read.notices,
        ))
    }

    #[getter]
    fn names(&self) -> Vec<&str> {
        self.features.iter().map(|feature| &*feature.name).collect()
    }
}
