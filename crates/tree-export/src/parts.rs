//! Cells, class amounts and exemplars under their names, as explanations and JSON give them.

use std::fmt;

use serde::{Serialize, Serializer};
use tree_core::tree::{AnyTree, NodeId};
use tree_core::{Feature, FeatureKind, Model};

use crate::decode::input_row;
use crate::wording::{self, joined, label, name, number};

/// With more classes than this, those with nothing are left out of a distribution.
const FEW_CLASSES: usize = 20;

/// Values by class or by column, in the model's order. It serialises as a map.
#[derive(Clone, Debug, PartialEq)]
pub struct Named<T>(pub Vec<(String, T)>);

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl Named<f64> {
    /// One amount for each of the model's classes.
    pub(crate) fn by_class(model: &Model, amounts: impl IntoIterator<Item = f64>) -> Self {
        let classes = &model.schema().classes;
        let kept =
            classes.iter().zip(amounts).filter(|(_, amount)| *amount > 0.0 || classes.len() <= FEW_CLASSES);
        Self(kept.map(|(class, amount)| (class.clone(), amount)).collect())
    }

    /// The training rows at a node, for the classes that have any.
    pub(crate) fn counts(model: &Model, tree: &dyn AnyTree, at: NodeId) -> Self {
        let (classes, counts) = (&model.schema().classes, tree.answers().stats(at).counts());
        Self(counts.iter().map(|count| (classes[count.class as usize].clone(), count.weight)).collect())
    }

    pub(crate) fn total(&self) -> f64 {
        self.0.iter().fold(0.0, |sum, (_, amount)| sum + amount)
    }

    /// Such as `{a: 3, b: 1}`.
    pub(crate) fn text(&self, number: fn(f64) -> String) -> String {
        let entries = self.0.iter().map(|(class, amount)| format!("{}: {}", label(class), number(*amount)));
        format!("{{{}}}", joined(entries, ", "))
    }
}

/// One value of a row.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// A missing value; `null` in JSON.
    Missing,
    /// A number. JSON has no infinities, so they are the strings `"inf"` and `"-inf"` there.
    Number(f64),
    /// A date or time, as in ISO 8601.
    Date(String),
    /// A category.
    Category(String),
    /// A category that was not in the training rows; `{"unseen": true}` in JSON.
    Unseen,
    /// In an exemplar, one of the rare categories that the model pooled; `{"rare": true}` in JSON.
    Rare,
}

impl Cell {
    /// A cell of a row that the model is asked about.
    pub(crate) fn given(model: &Model, column: usize, cell: f64) -> Self {
        if model.is_unseen(column, cell) {
            Self::Unseen
        } else {
            Self::new(&model.schema().features[column], cell)
        }
    }

    pub(crate) fn new(feature: &Feature, cell: f64) -> Self {
        match feature.kind {
            _ if cell.is_nan() => Self::Missing,
            FeatureKind::Numeric => Self::Number(cell),
            FeatureKind::Date | FeatureKind::Time => {
                wording::named_value(feature, cell).map_or(Self::Number(cell), Self::Date)
            }
            FeatureKind::Categorical(_) | FeatureKind::Ordered(_) => {
                wording::category(feature, cell).map_or(Self::Unseen, |name| Self::Category(name.to_owned()))
            }
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("missing"),
            Self::Number(value) => f.write_str(&number(*value)),
            Self::Date(date) => f.write_str(date),
            Self::Category(category) => f.write_str(&name(category)),
            Self::Rare => f.write_str("(rare)"),
            Self::Unseen => f.write_str("a category unseen in training"),
        }
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Missing => serializer.serialize_none(),
            Self::Number(value) if value.is_finite() => serializer.serialize_f64(*value),
            Self::Number(_) => serializer.collect_str(self),
            Self::Date(text) | Self::Category(text) => serializer.serialize_str(text),
            Self::Rare => serializer.collect_map([("rare", true)]),
            Self::Unseen => serializer.collect_map([("unseen", true)]),
        }
    }
}

/// The training row that stands for a cluster.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Exemplar {
    /// Its number in the training table, from 0.
    pub row: u32,
    /// Its cells, by column.
    pub values: Named<Cell>,
}

impl Exemplar {
    pub(crate) fn of(model: &Model, tree: &dyn AnyTree, at: NodeId) -> Option<Self> {
        let exemplar = tree.answers().exemplar(at)?;
        let cells = model.schema().features.iter().zip(input_row(model, &exemplar.values));
        let values = cells.map(|(feature, cell)| match Cell::new(feature, cell) {
            // Training met this row, so a category without a name is one of the pool.
            Cell::Unseen => (feature.name.clone(), Cell::Rare),
            cell => (feature.name.clone(), cell),
        });
        Some(Self { row: exemplar.row, values: Named(values.collect()) })
    }

    /// At most `most` cells, in column order, with the columns of `wanted` chosen before any others.
    pub(crate) fn excerpt(&self, wanted: impl Iterator<Item = usize>, most: usize) -> Vec<&(String, Cell)> {
        let mut columns: Vec<usize> = wanted.take(most).collect();
        let others: Vec<usize> =
            (0..self.values.0.len().min(most)).filter(|at| !columns.contains(at)).collect();
        columns.extend(others);
        columns.truncate(most);
        columns.sort_unstable();
        columns.into_iter().map(|column| &self.values.0[column]).collect()
    }
}

/// Such as `x: 3, colour: red`.
pub fn cells_text<'a>(cells: impl IntoIterator<Item = &'a (String, Cell)>) -> String {
    joined(cells.into_iter().map(|(column, cell)| format!("{}: {cell}", name(column))), ", ")
}
