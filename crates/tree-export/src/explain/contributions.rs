//! SHAP values under their columns' names, for one row and over many.

use serde::Serialize;
use tree_core::model::ShapExplainer;
use tree_core::ndarray::{Array2, ArrayView2, Axis, aview1};
use tree_core::{Error, Model, Result};

use crate::notes;
use crate::parts::Cell;

/// How far each column pushed one row's prediction.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contributions {
    /// What was pushed, in words.
    pub quantity: String,
    /// The class that it belongs to: the second of two, and else the predicted one.
    pub class: Option<String>,
    /// Its value when no cell is known.
    pub base: f64,
    /// Its value for this row: the base plus every contribution.
    pub total: f64,
    /// The columns that pushed at all, the strongest first.
    pub columns: Vec<Contribution>,
}

/// One column's push.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contribution {
    /// The column's name.
    pub column: String,
    /// The row's cell.
    pub value: Cell,
    /// Its SHAP value.
    pub shap: f64,
}

impl Contributions {
    pub(super) fn of(model: &Model, row: &[f64], predicted: usize) -> Result<Self> {
        let explainer = ShapExplainer::new(model)?;
        let output = if explainer.base().len() == 1 { 0 } else { predicted };
        let values = explainer.values_of(aview1(row).insert_axis(Axis(0)), output)?;
        let contribution = |(at, &shap): (usize, &f64)| Contribution {
            column: model.schema().features[at].name.clone(),
            value: Cell::given(model, at, row[at]),
            shap,
        };
        let mut columns: Vec<_> =
            values.iter().enumerate().filter(|(_, shap)| **shap != 0.0).map(contribution).collect();
        columns.sort_by(|a, b| b.shap.abs().total_cmp(&a.shap.abs()));
        let (class, base) = (explainer.classes().get(output).cloned(), explainer.base()[output]);
        Ok(Self {
            quantity: notes::quantity(model, class.as_deref()),
            class,
            base,
            total: base + values.sum(),
            columns,
        })
    }
}

/// The SHAP values of many rows. `Display` gives it as text, and `Serialize` as data.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ShapSummary {
    /// The learner and its parameters.
    pub learner: String,
    /// What the columns move, in words.
    pub quantity: String,
    /// The number of rows.
    pub rows: usize,
    /// Every column, the strongest first.
    pub columns: Vec<ColumnSummary>,
}

/// One column's SHAP values over many rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnSummary {
    /// The column's name.
    pub column: String,
    /// The mean of the absolute values.
    pub mean_absolute: f64,
    /// Each row's cell, or NaN if that has no order, and its SHAP value.
    #[serde(skip)]
    pub(crate) points: Vec<(f64, f64)>,
}

/// Sums up the SHAP values of `rows`, whose cells follow [`Model::schema`]. With more than two classes, each row's are
/// those of the class predicted for it.
pub fn summarize_shap(model: &Model, rows: ArrayView2<'_, f64>) -> Result<ShapSummary> {
    if rows.nrows() == 0 {
        return Err(Error::data("there are no rows to explain"));
    }
    let explainer = ShapExplainer::new(model)?;
    let (values, quantity) = match explainer.classes() {
        [_, _, ..] => {
            let quantity = notes::quantity(model, Some("CLASS")).replace("CLASS", "the predicted class");
            (of_predicted_classes(model, &explainer, rows)?, quantity)
        }
        own => (explainer.values_of(rows, 0)?, notes::quantity(model, own.first().map(String::as_str))),
    };
    let summary = |(at, feature): (usize, &tree_core::Feature)| {
        let cells = rows.column(at).mapv(|cell| if feature.is_categorical() { f64::NAN } else { cell });
        ColumnSummary {
            column: feature.name.clone(),
            mean_absolute: values.column(at).abs().sum() / rows.nrows() as f64,
            points: cells.into_iter().zip(values.column(at).iter().copied()).collect(),
        }
    };
    let mut columns: Vec<_> = model.schema().features.iter().enumerate().map(summary).collect();
    columns.sort_by(|a, b| b.mean_absolute.total_cmp(&a.mean_absolute));
    Ok(ShapSummary { learner: notes::learner(model), quantity, rows: rows.nrows(), columns })
}

fn of_predicted_classes(
    model: &Model,
    explainer: &ShapExplainer<'_>,
    rows: ArrayView2<'_, f64>,
) -> Result<Array2<f64>> {
    let mut rows_by_class = vec![Vec::new(); explainer.classes().len()];
    for (row, class) in model.predict(rows)?.into_iter().enumerate() {
        rows_by_class[class as usize].push(row);
    }
    let mut values = Array2::zeros(rows.dim());
    for (class, members) in rows_by_class.iter().enumerate() {
        let own = explainer.values_of(rows.select(Axis(0), members).view(), class)?;
        members.iter().zip(own.outer_iter()).for_each(|(&row, own)| values.row_mut(row).assign(&own));
    }
    Ok(values)
}
