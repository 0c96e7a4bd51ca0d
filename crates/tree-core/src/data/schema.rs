//! Names and types of columns, and the kind of target.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, limits};

/// A position in [`Schema::classes`].
pub type ClassId = u32;

/// How a column's cells are held as numbers. NaN is a missing value in every kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", content = "categories", rename_all = "lowercase")]
pub enum FeatureKind {
    /// The number itself.
    Numeric,
    /// Seconds since 1970-01-01 00:00 UTC. Learners treat it as numeric.
    Date,
    /// A clock time in seconds since midnight, or a duration in seconds. Learners treat it as numeric.
    Time,
    /// A position in this list of levels, which ascend. Learners treat it as numeric.
    Ordered(Vec<String>),
    /// A position in this list of names, or [`UNSEEN`](crate::data::UNSEEN) at prediction.
    Categorical(Vec<String>),
}

impl FeatureKind {
    /// What users see it called.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Numeric => "numeric",
            Self::Date => "date",
            Self::Time => "time",
            Self::Ordered(_) => "ordered",
            Self::Categorical(_) => "categorical",
        }
    }
}

/// One input column. Model files hold its serialised form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Feature {
    /// The column's name.
    pub name: String,
    /// The column's type.
    #[serde(flatten)]
    pub kind: FeatureKind,
}

impl Feature {
    /// A numeric column.
    pub fn numeric(name: impl Into<String>) -> Self {
        Self { name: name.into(), kind: FeatureKind::Numeric }
    }

    /// A categorical column, whose cells are positions in `categories`.
    pub fn categorical(
        name: impl Into<String>,
        categories: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            name: name.into(),
            kind: FeatureKind::Categorical(categories.into_iter().map(Into::into).collect()),
        }
    }

    /// The category names, if the column is categorical.
    pub fn categories(&self) -> Option<&[String]> {
        match &self.kind {
            FeatureKind::Categorical(names) => Some(names),
            _ => None,
        }
    }

    /// The names that the cells are positions in: the categories, or the levels of an ordered column.
    pub fn names(&self) -> Option<&[String]> {
        if let FeatureKind::Ordered(levels) = &self.kind { Some(levels) } else { self.categories() }
    }

    /// Whether the column's values are names without an order.
    pub fn is_categorical(&self) -> bool {
        self.categories().is_some()
    }
}

/// What a data set or a model knows of its columns and classes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schema {
    /// The input columns, in order.
    pub features: Vec<Feature>,
    /// The label column's name.
    pub target: String,
    /// The labels as spelled, in the order that [`sort_classes`] gives. There are none if the target is a number.
    pub classes: Vec<String>,
}

impl Schema {
    /// The target of a model from a file that does not name its label column.
    pub const UNKNOWN_TARGET: &str = "(label)";

    /// Whether the model's file named no column at all, so that only their order identifies them.
    pub fn is_unnamed(&self) -> bool {
        self.target == Self::UNKNOWN_TARGET
            && self.features == Self::numeric(self.features.len(), Vec::new()).features
    }

    /// Numeric columns named `x0`, `x1` and so on, for arrays that come without names.
    pub fn numeric(n_features: usize, classes: Vec<String>) -> Self {
        let features = (0..n_features).map(|at| Feature::numeric(format!("x{at}"))).collect();
        Self::with_features(features, classes)
    }

    /// These columns, and a target with the usual name: `class`, or `target` if there are no classes.
    pub fn with_features(features: Vec<Feature>, classes: Vec<String>) -> Self {
        Self { features, target: if classes.is_empty() { "target" } else { "class" }.to_owned(), classes }
    }

    /// Whether the target is a number.
    pub fn is_regression(&self) -> bool {
        self.classes.is_empty()
    }

    /// How many numbers a prediction has: a probability per class, or the one value.
    pub fn n_outputs(&self) -> usize {
        self.classes.len().max(1)
    }

    /// Refuses a schema that is empty, ambiguous or past a limit.
    pub fn check(&self) -> Result<()> {
        if self.features.is_empty() {
            return Err(Error::data("there is no feature column; at least one is needed beside the label"));
        }
        limits::COLUMNS.check(self.features.len())?;
        limits::CLASSES.check(self.classes.len())?;
        check_distinct("class", self.classes.iter())?;
        check_distinct("column", self.features.iter().map(|feature| &feature.name))?;
        for feature in &self.features {
            let names = feature.names().unwrap_or_default();
            (limits::CATEGORIES.check(names.len()).and_then(|()| check_distinct("category", names.iter())))
                .map_err(|error| error.at(format_args!("column {:?}", feature.name)))?;
        }
        Ok(())
    }
}

fn check_distinct<'a>(what: &str, mut names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = HashSet::new();
    match names.find(|name| !seen.insert(*name)) {
        Some(name) => Err(Error::data(format!("the {what} {name:?} occurs twice; rename one"))),
        None => Ok(()),
    }
}

/// Sorts distinct labels, numerically if all are numbers and else by code point.
/// Returns each label's new position, indexed by its old one.
pub fn sort_classes(classes: &mut Vec<String>) -> Vec<ClassId> {
    let numbers: Option<Vec<f64>> =
        classes.iter().map(|name| name.parse().ok().filter(|number: &f64| !number.is_nan())).collect();
    let mut order: Vec<usize> = (0..classes.len()).collect();
    order.sort_by_key(|&at| &classes[at]);
    if let Some(numbers) = numbers {
        order.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
    }
    let mut positions = vec![0; order.len()];
    for (position, &at) in order.iter().enumerate() {
        positions[at] = position as ClassId;
    }
    *classes = order.iter().map(|&at| std::mem::take(&mut classes[at])).collect();
    positions
}
