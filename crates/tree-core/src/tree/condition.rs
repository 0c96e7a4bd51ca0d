//! The questions that a node can ask of a row. Their meaning is written here and nowhere else.

use crate::data::Schema;
use crate::{Error, Result};

/// A set of values of one column, missing values aside.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers with `above < x <= at_most`. With neither bound, every number.
    Range {
        /// The exclusive lower bound.
        above: Option<f64>,
        /// The inclusive upper bound.
        at_most: Option<f64>,
    },
    /// One number or category.
    Equal(f64),
    /// These categories, ascending. With none, no value at all, in a column of any type.
    OneOf(Vec<u32>),
    /// All but these categories, ascending; so also categories unseen in training.
    NoneOf(Vec<u32>),
}

/// A yes-or-no question about one column.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// The column.
    pub feature: usize,
    /// The values that answer yes.
    pub values: Values,
    /// Whether a missing value answers yes.
    pub missing: bool,
}

impl Condition {
    /// `x <= threshold`.
    pub fn at_most(feature: usize, threshold: f64, missing: bool) -> Self {
        Self { feature, values: Values::Range { above: None, at_most: Some(threshold) }, missing }
    }

    /// `x` is missing.
    pub fn is_missing(feature: usize) -> Self {
        Self { feature, values: Values::OneOf(Vec::new()), missing: true }
    }

    /// Whether the column's cell answers yes.
    #[inline]
    pub fn holds(&self, cell: f64) -> bool {
        if cell.is_nan() {
            return self.missing;
        }
        match &self.values {
            Values::Range { above, at_most } => {
                above.is_none_or(|b| cell > b) && at_most.is_none_or(|b| cell <= b)
            }
            Values::Equal(value) => cell == *value,
            Values::OneOf(categories) => position(categories, cell).is_some(),
            Values::NoneOf(categories) => position(categories, cell).is_none(),
        }
    }

    /// The number of comparisons that a reader has to make: two for a two-sided range, else one.
    pub fn bounds(&self) -> usize {
        1 + usize::from(matches!(self.values, Values::Range { above: Some(_), at_most: Some(_) }))
    }

    /// Refuses a condition that does not suit the column that it names.
    pub fn check(&self, schema: &Schema) -> Result<()> {
        let categories = categories_of(self.feature, schema)?;
        let fits = match &self.values {
            Values::Range { above, at_most } => {
                above.iter().chain(at_most).all(|b| !b.is_nan() && categories.is_none())
            }
            Values::Equal(value) => match categories {
                Some(count) => value.fract() == 0.0 && (0.0..count as f64).contains(value),
                None => !value.is_nan(),
            },
            Values::OneOf(listed) | Values::NoneOf(listed) => are_categories(listed, categories),
        };
        fits.then_some(()).ok_or_else(misfit)
    }
}

/// Which node predicts a row that has no branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    /// The node where the row stops.
    Node,
    /// The root, which knows the whole training set.
    Root,
}

/// One branch per category.
#[derive(Clone, Debug, PartialEq)]
pub struct Multiway {
    /// The column.
    pub feature: usize,
    /// The category of each branch, ascending. With none and no branch for missing values, every row falls back.
    pub categories: Vec<u32>,
    /// The branch that missing values take. One past the categories' branches, it is a branch of their own.
    pub missing: Option<usize>,
    /// Which node predicts the rest.
    pub fallback: Fallback,
}

/// How a node divides its rows among its children.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// Yes takes the first child, and no the second.
    If(Condition),
    /// A box: rows that meet every condition take the first child, and the rest the second.
    Inside(Vec<Condition>),
    /// One child per category.
    Multiway(Multiway),
}

impl Test {
    /// The child, counted from 0, for a row whose cells `cell` gives; `None` if it has no branch.
    #[inline]
    pub fn branch(&self, cell: impl Fn(usize) -> f64) -> Option<usize> {
        match self {
            Self::Multiway(split) => match cell(split.feature) {
                missing if missing.is_nan() => split.missing,
                category => position(&split.categories, category),
            },
            _ => Some(usize::from(!self.conditions().iter().all(|c| c.holds(cell(c.feature))))),
        }
    }

    /// The number of children.
    #[inline]
    pub fn n_branches(&self) -> usize {
        match self {
            Self::Multiway(split) => {
                split.categories.len() + usize::from(split.missing == Some(split.categories.len()))
            }
            Self::If(_) | Self::Inside(_) => 2,
        }
    }

    /// What a row must meet to take the first of two children; nothing for a multiway split.
    pub fn conditions(&self) -> &[Condition] {
        match self {
            Self::If(condition) => std::slice::from_ref(condition),
            Self::Inside(conditions) => conditions,
            Self::Multiway(_) => &[],
        }
    }

    /// The columns that the test reads.
    pub fn features(&self) -> impl Iterator<Item = usize> {
        let multiway = if let Self::Multiway(split) = self { Some(split.feature) } else { None };
        self.conditions().iter().map(|condition| condition.feature).chain(multiway)
    }

    /// The conditions that a reader must take in: one per bound or list of categories, or one per branch after the first.
    pub fn size(&self) -> usize {
        match self {
            Self::Multiway(_) => self.n_branches().saturating_sub(1),
            _ => self.conditions().iter().map(Condition::bounds).sum(),
        }
    }

    pub(crate) fn check(&self, schema: &Schema) -> Result<()> {
        if let Self::Multiway(split) = self {
            let fits = are_categories(&split.categories, categories_of(split.feature, schema)?)
                && split.missing.is_none_or(|branch| branch <= split.categories.len());
            fits.then_some(()).ok_or_else(misfit)?;
        }
        self.conditions().iter().try_for_each(|condition| condition.check(schema))
    }
}

#[inline]
fn position(categories: &[u32], cell: f64) -> Option<usize> {
    categories.binary_search(&(cell as u32)).ok().filter(|_| f64::from(cell as u32) == cell)
}

fn categories_of(feature: usize, schema: &Schema) -> Result<Option<usize>> {
    Ok(schema.features.get(feature).ok_or_else(misfit)?.categories().map(<[String]>::len))
}

fn are_categories(listed: &[u32], count: Option<usize>) -> bool {
    listed.is_sorted_by(|a, b| a < b)
        && listed.last().is_none_or(|&last| (last as usize) < count.unwrap_or(0))
}

fn misfit() -> Error {
    Error::model("a node's test does not fit the model's columns")
}
