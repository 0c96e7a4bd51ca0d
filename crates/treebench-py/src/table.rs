//! Arrays and labelled tables, read in place.

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use tree_core::data::{ClassId, Target, TrainSet, sort_classes};
use tree_core::ndarray::ArrayView2;
use tree_core::{Dataset, Feature, FeatureKind, Result, Schema};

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

fn feature((name, is_date, categories): Column) -> Feature {
    let plain = if is_date { FeatureKind::Date } else { FeatureKind::Numeric };
    Feature { name, kind: categories.map_or(plain, FeatureKind::Categorical) }
}

/// Python's `Table`, whose classes may be in any order.
#[derive(FromPyObject)]
pub struct Table<'py> {
    cells: Cells<'py>,
    columns: Vec<Column>,
    target: Option<String>,
    classes: Vec<String>,
    labels: PyReadonlyArray1<'py, isize>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
}

/// A [`Table`] that other threads can read, with its classes in treebench's order.
pub struct Labelled<'a> {
    schema: Schema,
    rows: Rows<'a>,
    labels: Vec<ClassId>,
    weights: Option<Vec<f64>>,
}

impl Table<'_> {
    pub fn labelled(&self) -> Labelled<'_> {
        let mut classes = self.classes.clone();
        let positions = sort_classes(&mut classes);
        let features = self.columns.iter().cloned().map(feature).collect();
        let target = self.target.clone().unwrap_or_else(|| Schema::UNKNOWN_TARGET.to_owned());
        Labelled {
            schema: Schema { features, target, classes },
            rows: self.cells.rows(),
            labels: self.labels.as_array().iter().map(|&label| positions[label as usize]).collect(),
            weights: self.weights.as_ref().map(|weights| weights.as_array().to_vec()),
        }
    }
}

impl Labelled<'_> {
    pub fn train_set(self) -> Result<TrainSet> {
        with_rows!(self.rows, rows => TrainSet::new(self.schema, rows, Target::Classes(self.labels), self.weights))
    }

    pub fn dataset(self) -> Result<Dataset> {
        let rows = with_rows!(self.rows, rows => rows.mapv(f64::from));
        Dataset::new(self.schema, rows, self.labels, self.weights)
    }
}
