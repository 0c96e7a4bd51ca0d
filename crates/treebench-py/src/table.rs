//! Arrays and labelled tables, read in place.

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use tree_core::data::{Target, TrainSet, sort_classes};
use tree_core::ndarray::ArrayView2;
use tree_core::{Dataset, Error, Feature, FeatureKind, Learner, Result, Schema};

use crate::columns::Columns;

/// A NumPy matrix, in any layout.
#[derive(FromPyObject)]
pub enum Cells<'py> {
    F64(PyReadonlyArray2<'py, f64>),
    F32(PyReadonlyArray2<'py, f32>),
}

/// A view of [`Cells`] that other threads can read.
#[derive(Clone, Copy)]
pub enum Rows<'a> {
    F64(ArrayView2<'a, f64>),
    F32(ArrayView2<'a, f32>),
}

/// Evaluates `$body` with `$view` as the matrix in its own number type.
macro_rules! with_rows {
    ($rows:expr, $view:ident => $body:expr) => {
        match $rows {
            $crate::table::Rows::F64($view) => $body,
            $crate::table::Rows::F32($view) => $body,
        }
    };
}
pub(crate) use with_rows;

impl Cells<'_> {
    pub fn rows(&self) -> Rows<'_> {
        match self {
            Self::F64(cells) => Rows::F64(cells.as_array()),
            Self::F32(cells) => Rows::F32(cells.as_array()),
        }
    }
}

/// A column's name, whether it holds dates, and its categories.
pub type Column = (String, bool, Option<Vec<String>>);

pub fn column(feature: &Feature) -> Column {
    (feature.name.clone(), feature.kind == FeatureKind::Date, feature.categories().map(<[_]>::to_vec))
}

/// Refuses labels in which nearly every row is its own class.
#[pyfunction]
pub fn check_classes(n_classes: usize, n_rows: usize) -> crate::error::Result<()> {
    let remedy = "check that it is the label, and make it a pandas categorical if that is meant";
    Ok(tree_io::check_classes(n_classes, n_rows)
        .map_err(|error| Error::data(format!("y {error}; {remedy}")))?)
}

/// Python's `Table`, whose classes may be in any order.
#[derive(FromPyObject)]
pub struct Table<'py> {
    cells: Cells<'py>,
    columns: Bound<'py, Columns>,
    target: Option<String>,
    classes: Vec<String>,
    labels: Labels<'py>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
    groups: Option<PyReadonlyArray1<'py, u32>>,
    times: Option<PyReadonlyArray1<'py, f64>>,
}

#[derive(FromPyObject)]
enum Labels<'py> {
    Positions(PyReadonlyArray1<'py, u32>),
    Numbers(PyReadonlyArray1<'py, f64>),
}

/// A [`Table`] that other threads can read, with its classes in treebench's order.
#[derive(Clone)]
pub struct Labelled<'a> {
    schema: Schema,
    rows: Rows<'a>,
    pub columns: &'a Columns,
    labels: Target,
    weights: Option<Vec<f64>>,
    groups: Option<Vec<u32>>,
    times: Option<Vec<f64>>,
}

impl Table<'_> {
    pub fn labelled(&self) -> Labelled<'_> {
        let mut classes = self.classes.clone();
        let positions = sort_classes(&mut classes);
        let columns = self.columns.get();
        let target = self.target.clone().unwrap_or_else(|| Schema::UNKNOWN_TARGET.to_owned());
        Labelled {
            schema: Schema { features: columns.features.clone(), target, classes },
            rows: self.cells.rows(),
            columns,
            labels: match &self.labels {
                Labels::Positions(own) => {
                    Target::Classes(own.as_array().iter().map(|&label| positions[label as usize]).collect())
                }
                Labels::Numbers(numbers) => Target::Numbers(numbers.as_array().to_vec()),
            },
            weights: self.weights.as_ref().map(|weights| weights.as_array().to_vec()),
            groups: self.groups.as_ref().map(|groups| groups.as_array().to_vec()),
            times: self.times.as_ref().map(|times| times.as_array().to_vec()),
        }
    }
}

impl Labelled<'_> {
    /// What `treebench fit` would say is suspect.
    pub fn suspects(&self) -> Vec<String> {
        with_rows!(self.rows, rows => tree_io::suspects(&self.schema, rows, &self.labels, &self.columns.ids))
    }

    pub fn train_set(&self, learner: &dyn Learner) -> Result<TrainSet> {
        // Only a `Dataset`, which copies the cells, takes groups and times.
        if self.groups.is_some() || self.times.is_some() {
            return learner.prepare(&self.clone().dataset()?);
        }
        with_rows!(self.rows, rows => learner.prepare_rows(self.schema.clone(), rows, self.labels.clone(), self.weights.clone()))
    }

    pub fn dataset(self) -> Result<Dataset> {
        let rows = with_rows!(self.rows, rows => rows.mapv(f64::from));
        let data = Dataset::with_target(self.schema, rows, self.labels, self.weights)?;
        let data = self.groups.into_iter().try_fold(data, Dataset::with_groups)?;
        self.times.into_iter().try_fold(data, Dataset::with_times)
    }
}
