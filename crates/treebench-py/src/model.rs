//! A fitted model.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3};
use pyo3::prelude::*;
use pyo3::types::PyType;
use tree_core::data::ClassId;
use tree_core::model::{Aggregate, ShapExplainer};
use tree_core::ndarray::{Array2, Array3, Axis, s};
use tree_core::tree::NodeId;
use tree_eval::measures::Scoring;
use tree_export::{ShowOptions, SqlOptions};
use tree_io::{ModelReader, ReadOptions};

use crate::error::Result;
use crate::frame::Frame;
use crate::learner::Learner;
use crate::table::{Cells, Rows, Table, with_rows};
use crate::threads;
use crate::tree_arrays::{self, TreeArrays};

/// Rows times trees that take less time than handing them to a thread. The core uses no pool for so few.
const FEW_WALKS: usize = 1 << 10;
/// Rows times trees between two looks at Ctrl-C.
const BATCH_WALKS: usize = 1 << 22;
/// Rows times nodes between two looks at Ctrl-C, for SHAP values.
const BATCH_VISITS: usize = 1 << 28;

#[derive(IntoPyObject)]
enum Spelled {
    Name(String),
    Number(f64),
}

type Read<'py> = (Bound<'py, PyArray2<f64>>, Vec<String>, Vec<String>);

/// A model, and its reader of frames once it has met one.
#[pyclass(frozen, module = "treebench._native")]
pub struct Model(pub tree_core::Model, OnceLock<ModelReader>);

impl From<tree_core::Model> for Model {
    fn from(model: tree_core::Model) -> Self {
        Self(model, OnceLock::new())
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> Result<Self> {
        threads::run(py, None, |_| tree_core::Model::from_bytes(bytes, treebench::registry()).map(Self::from))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyType>, (Vec<u8>,))> {
        Ok((py.get_type::<Self>(), (threads::run(py, None, |_| self.0.to_bytes())?,)))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Result<Self> {
        threads::run(py, None, |_| treebench::load_model(&path).map(Self::from))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        threads::run(py, None, |_| self.0.save(path))
    }

    fn save_isod(&self, py: Python<'_>, path: PathBuf, overwrite: bool) -> Result<()> {
        threads::run(py, None, |_| isodendron::isod::save(&self.0, path, overwrite))
    }

    #[getter]
    fn learner(&self) -> Result<Learner> {
        Ok(Learner(treebench::registry().build(&self.0.origin().full_spec)?))
    }

    #[getter]
    fn names(&self) -> Vec<&str> {
        self.0.schema().features.iter().map(|feature| &*feature.name).collect()
    }

    #[getter]
    fn takes_plain_numbers(&self) -> bool {
        ModelReader::is_needless(&self.0)
    }

    /// A frame's cells as the model reads them; all notices on them; and those on unseen categories.
    fn read<'py>(&self, py: Python<'py>, frame: Frame<'_>, n_jobs: Option<isize>) -> Result<Read<'py>> {
        let (source, reader) = (frame.source("X")?, self.1.get_or_init(|| ModelReader::new(&self.0)));
        let (cells, notices, unseen) = threads::run(py, n_jobs, |_| {
            let mut rows = tree_io::Rows::with_reader(&source, reader, &ReadOptions::default())?;
            Ok((rows.rest()?, rows.notices(), rows.unseen().collect()))
        })?;
        Ok((cells.into_pyarray(py), notices, unseen))
    }

    #[getter]
    fn is_unnamed(&self) -> bool {
        self.0.schema().is_unnamed()
    }

    #[getter]
    fn classes(&self) -> Vec<String> {
        self.0.schema().classes.clone()
    }

    #[getter]
    fn metadata(&self) -> BTreeMap<String, String> {
        self.0.metadata().clone()
    }

    fn with_metadata(&self, entries: BTreeMap<String, String>) -> Self {
        entries.into_iter().fold(self.0.clone(), |model, (key, value)| model.with_metadata(key, value)).into()
    }

    #[getter]
    fn out_of_bag_score(&self) -> Option<f64> {
        self.0.out_of_bag_accuracy().or(self.0.out_of_bag_r2())
    }

    #[getter]
    fn ensemble(&self) -> &'static str {
        match self.0.combination().aggregate {
            Aggregate::Sum => "boosting",
            Aggregate::Mean
                if self.0.origin().full_spec.get("trees").is_some_and(|trees| trees != "none") =>
            {
                "bagging"
            }
            Aggregate::Mean => "single",
        }
    }

    #[getter]
    fn n_trees(&self) -> usize {
        self.0.trees().len()
    }

    /// Nodes, leaves and depth.
    fn size(&self) -> (usize, usize, usize) {
        let size = self.0.size();
        (size.nodes, size.leaves, size.depth)
    }

    fn feature_importances(&self, py: Python<'_>) -> Result<Vec<f64>> {
        threads::run(py, None, |_| Ok(self.0.feature_importances()))
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        cells: Cells<'_>,
        n_jobs: Option<isize>,
    ) -> Result<Bound<'py, PyArray1<ClassId>>> {
        self.answer(py, &cells, n_jobs, |rows| with_rows!(rows, rows => self.0.predict(rows)))
    }

    fn predict_proba<'py>(
        &self,
        py: Python<'py>,
        cells: Cells<'_>,
        n_jobs: Option<isize>,
    ) -> Result<Bound<'py, PyArray1<f64>>> {
        self.answer(py, &cells, n_jobs, |rows| with_rows!(rows, rows => self.0.predict_proba(rows).map(flat)))
    }

    fn predict_values<'py>(
        &self,
        py: Python<'py>,
        cells: Cells<'_>,
        n_jobs: Option<isize>,
    ) -> Result<Bound<'py, PyArray1<f64>>> {
        self.answer(py, &cells, n_jobs, |rows| with_rows!(rows, rows => self.0.predict_values(rows)))
    }

    /// By row, column and output.
    fn shap_values<'py>(
        &self,
        py: Python<'py>,
        cells: Cells<'_>,
        n_jobs: Option<isize>,
    ) -> Result<Bound<'py, PyArray3<f64>>> {
        let rows = cells.rows();
        let values = threads::run(py, n_jobs, |cancel| {
            let (explainer, (n_rows, n_columns)) =
                (ShapExplainer::new(&self.0)?, with_rows!(rows, rows => rows.dim()));
            let mut values = Array3::zeros((n_rows, n_columns, explainer.base().len()));
            let n_nodes: usize = self.0.trees().iter().map(|tree| tree.n_nodes()).sum();
            let size = (BATCH_VISITS / n_nodes).max(256);
            for (mut batch, start) in values.axis_chunks_iter_mut(Axis(0), size).zip((0..).step_by(size)) {
                cancel.check()?;
                let own = s![start..n_rows.min(start + size), ..];
                batch.assign(&with_rows!(rows, rows => explainer.values(rows.slice(own)))?);
            }
            Ok(values)
        })?;
        Ok(values.into_pyarray(py))
    }

    fn shap_base(&self, py: Python<'_>) -> Result<Vec<f64>> {
        threads::run(py, None, |_| Ok(ShapExplainer::new(&self.0)?.base().to_vec()))
    }

    /// The cells, row after row, as the categories, dates and numbers that they stand for.
    fn spelled(&self, cells: Cells<'_>) -> Vec<Spelled> {
        let spell = |(&cell, feature)| {
            tree_export::named_value(feature, cell).map_or(Spelled::Number(cell), Spelled::Name)
        };
        with_rows!(cells.rows(), rows => rows.mapv(f64::from))
            .iter()
            .zip(self.0.schema().features.iter().cycle())
            .map(spell)
            .collect()
    }

    /// As JSON.
    fn evaluate(
        &self,
        py: Python<'_>,
        table: Table<'_>,
        positive: Option<&str>,
        costs: Option<&str>,
        n_jobs: Option<isize>,
    ) -> Result<String> {
        let (table, scoring) = (table.labelled(), Scoring::new(&self.0.schema().classes, positive, costs)?);
        let found = threads::run(py, n_jobs, |cancel| {
            treebench::evaluate(&self.0, &table.dataset()?, &scoring, cancel)
        })?;
        Ok(serde_json::to_string(&found)?)
    }

    fn apply<'py>(
        &self,
        py: Python<'py>,
        cells: Cells<'_>,
        n_jobs: Option<isize>,
    ) -> Result<Bound<'py, PyArray1<NodeId>>> {
        self.answer(py, &cells, n_jobs, |rows| with_rows!(rows, rows => self.0.apply(rows).map(flat)))
    }

    /// As text and as JSON.
    fn explain(&self, py: Python<'_>, row: Vec<f64>) -> Result<(String, String)> {
        let explanation = threads::run(py, None, |_| tree_export::explain(&self.0, &row))?;
        Ok((explanation.to_string(), serde_json::to_string(&explanation)?))
    }

    fn show(&self, py: Python<'_>, format: &str, depth: &str, tree: Option<usize>) -> Result<String> {
        let options = ShowOptions { tree, depth: depth.parse()? };
        threads::run(py, None, |_| tree_export::show(&self.0, format.parse()?, &options))
    }

    fn to_onnx(&self, py: Python<'_>) -> Result<Vec<u8>> {
        threads::run(py, None, |_| tree_export::to_onnx(&self.0))
    }

    fn to_sql(&self, py: Python<'_>, table: String, keep: Vec<String>) -> Result<String> {
        threads::run(py, None, |_| tree_export::to_sql(&self.0, &SqlOptions { table, keep }))
    }

    fn tree_arrays(&self) -> Option<TreeArrays> {
        tree_arrays::of(&self.0)
    }
}

impl Model {
    /// What `answer` gives for all rows, one row after another.
    fn answer<'py, T: numpy::Element>(
        &self,
        py: Python<'py>,
        cells: &Cells<'_>,
        n_jobs: Option<isize>,
        answer: impl Fn(Rows<'_>) -> tree_core::Result<Vec<T>> + Sync,
    ) -> Result<Bound<'py, PyArray1<T>>> {
        let (rows, n_trees) = (cells.rows(), self.0.trees().len());
        if with_rows!(rows, rows => rows.nrows()) * n_trees <= FEW_WALKS {
            return Ok(answer(rows)?.into_pyarray(py));
        }
        let size = BATCH_WALKS.div_ceil(n_trees);
        let batches: Vec<_> = match &rows {
            Rows::F64(rows) => rows.axis_chunks_iter(Axis(0), size).map(Rows::F64).collect(),
            Rows::F32(rows) => rows.axis_chunks_iter(Axis(0), size).map(Rows::F32).collect(),
        };
        let answers = threads::run(py, n_jobs, |cancel| {
            let mut answers = answer(batches[0])?;
            for &batch in &batches[1..] {
                cancel.check()?;
                answers.append(&mut answer(batch)?);
            }
            Ok(answers)
        })?;
        Ok(answers.into_pyarray(py))
    }
}

fn flat<T>(matrix: Array2<T>) -> Vec<T> {
    matrix.into_raw_vec_and_offset().0
}
