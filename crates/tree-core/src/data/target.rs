//! What is known of each row beside its features: its target, its weight, and its ties to other rows.

use std::collections::BTreeMap;
use std::fmt::Display;

use crate::data::{ClassId, Schema, sort_classes};
use crate::{Error, Result, limits};

/// Past this, sums of weights or of squared targets could overflow; below its inverse, the squares could vanish.
const LARGEST: f64 = 1e100;

/// What is to be predicted.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Target {
    /// Each row's class.
    Classes(Vec<ClassId>),
    /// Each row's number.
    Numbers(Vec<f64>),
}

impl Target {
    fn check(&self, schema: &Schema, n_rows: usize) -> Result<()> {
        let n_classes = schema.classes.len();
        let fault = match self {
            Self::Classes(labels) if labels.len() != n_rows => count_fault(n_rows, labels.len(), "label"),
            Self::Numbers(numbers) if numbers.len() != n_rows => count_fault(n_rows, numbers.len(), "target"),
            Self::Classes(labels) => match labels.iter().position(|&label| label as usize >= n_classes) {
                Some(row) => {
                    format!("row {row} has class {} but the schema names {n_classes} classes", labels[row])
                }
                None => return Ok(()),
            },
            Self::Numbers(_) if n_classes > 0 => {
                "the target is a number, but the schema names classes".to_owned()
            }
            Self::Numbers(numbers) => {
                let greatest = numbers.iter().fold(0.0, |greatest, number| number.abs().max(greatest));
                match numbers.iter().position(|number| !(-LARGEST..=LARGEST).contains(number)) {
                    Some(row) => format!(
                        "row {row} has the target {:e}; targets must be numbers within {LARGEST:e} of 0",
                        numbers[row]
                    ),
                    None if greatest > 0.0 && greatest < LARGEST.recip() => {
                        format!("no target is further from 0 than {greatest:e}; give them in smaller units")
                    }
                    None => return Ok(()),
                }
            }
        };
        Err(Error::data(fault))
    }
}

/// Everything about the rows but their features.
#[derive(Clone, Debug)]
pub(super) struct RowFacts {
    pub target: Target,
    pub weights: Option<Vec<f64>>,
    pub groups: Option<Vec<u32>>,
    pub times: Option<Vec<f64>>,
}

impl RowFacts {
    /// Checks that the parts agree with each other, and with cells of this shape.
    pub fn new(
        schema: &Schema,
        shape: (usize, usize),
        target: Target,
        weights: Option<Vec<f64>>,
    ) -> Result<Self> {
        let (n_rows, n_columns) = shape;
        schema.check()?;
        limits::ROWS.check(n_rows)?;
        if n_rows == 0 {
            return Err(Error::data("there are no labelled rows; at least one is needed"));
        }
        if n_columns != schema.features.len() {
            let named = schema.features.len();
            return Err(Error::data(format!(
                "rows have {n_columns} cells but the schema names {named} columns"
            )));
        }
        target.check(schema, n_rows)?;
        if let Some(weights) = &weights {
            check_count(n_rows, weights.len(), "weight")?;
            if let Some(row) = weights.iter().position(|weight| !(0.0..=LARGEST).contains(weight)) {
                let weight = weights[row];
                return Err(Error::data(format!(
                    "row {row} has weight {weight}; weights must be from 0 to {LARGEST:e}"
                )));
            }
        }
        Ok(Self { target, weights, groups: None, times: None })
    }

    /// Rows of weight 0 must not move the edges of bins, so they have to go first.
    pub fn bins_if_all_count(&self, max_bins: Option<usize>) -> Option<usize> {
        max_bins.filter(|_| !self.weights.as_ref().is_some_and(|weights| weights.contains(&0.0)))
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(items: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| items[row]).collect()
        }
        Self {
            target: match &self.target {
                Target::Classes(labels) => Target::Classes(pick(labels, rows)),
                Target::Numbers(numbers) => Target::Numbers(pick(numbers, rows)),
            },
            weights: self.weights.as_ref().map(|weights| pick(weights, rows)),
            groups: self.groups.as_ref().map(|groups| pick(groups, rows)),
            times: self.times.as_ref().map(|times| pick(times, rows)),
        }
    }
}

fn count_fault(n_rows: usize, count: usize, what: &str) -> String {
    format!("there are {n_rows} rows but {count} {what}s; give one {what} per row")
}

pub(super) fn check_count(n_rows: usize, count: usize, what: &str) -> Result<()> {
    if count == n_rows { Ok(()) } else { Err(Error::data(count_fault(n_rows, count, what))) }
}

/// The distinct labels in the order of [`sort_classes`], and each row's position among them.
pub(crate) fn number_labels<'a, L: Clone + Ord + Display + 'a>(
    labels: impl IntoIterator<Item = &'a L>,
) -> (Vec<L>, Vec<ClassId>) {
    let (mut distinct, mut ids) = (Vec::new(), BTreeMap::new());
    let identify = |label: &'a L| {
        *ids.entry(label).or_insert_with(|| {
            distinct.push(label);
            distinct.len() - 1
        })
    };
    let rows: Vec<usize> = labels.into_iter().map(identify).collect();
    let positions = sort_classes(&mut distinct.iter().map(ToString::to_string).collect());
    distinct.sort_by_key(|label| positions[ids[label]]);
    (distinct.into_iter().cloned().collect(), rows.into_iter().map(|id| positions[id]).collect())
}
