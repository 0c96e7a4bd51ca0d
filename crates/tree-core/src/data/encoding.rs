//! The preparation that a learner asks for, and fitting it to the training rows.

use super::weights::FixedPoint;

use crate::data::{Change, Column, Columns, Recipe, TrainSet, equal_width_edges};
use crate::{Result, limits};

/// What to do with missing values and column types that a learner, as set, cannot take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preprocessing {
    /// Refuse them.
    #[default]
    Strict,
    /// Encode them, and keep the encoding in the model.
    Adapt,
}

/// How numbers become categories.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binning {
    /// This many bins of about equal weight, for every numeric column.
    Quantiles(usize),
    /// The same, but only for columns that hold anything other than 32-bit integers.
    QuantilesUnlessIntegers(usize),
    /// This many intervals of equal width.
    EqualWidth {
        /// The number of intervals.
        bins: usize,
        /// Whether values beyond the training range take the nearest bin, or count as unseen.
        clamp: bool,
    },
}

/// The preparation that a learner asks for. The default changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    /// In a column of many categories, join those that only one row has; see [`CategoryMap`](super::CategoryMap).
    pub pool_rare_categories: bool,
    /// Fill missing values in numeric columns with the training median.
    pub impute: bool,
    /// Give numeric columns mean 0 and variance 1.
    pub standardize: bool,
    /// Turn numeric columns into categories. Missing values that are not imputed get a category of their own.
    pub binning: Option<Binning>,
    /// Give missing values in categorical columns a category of their own.
    pub missing_category: bool,
    /// Replace each categorical column by one 0/1 column per category. A missing value is 0 in all.
    pub one_hot: bool,
}

impl Encoding {
    /// How to make each prepared column from `columns`, which are those of `set` renumbered; `None` if they need no change.
    pub(super) fn recipes(self, set: &TrainSet, columns: &Columns) -> Result<Option<Vec<Recipe>>> {
        if (Self { pool_rare_categories: false, ..self }) == Self::default() {
            return Ok(None);
        }
        let weights =
            set.weights().map_or_else(|| FixedPoint::ones(set.n_rows()), FixedPoint::absolute).values;
        let mut recipes = Vec::new();
        for (source, feature) in columns.features().iter().enumerate() {
            let recipe = |change| Recipe { source, fill: None, change };
            match feature.categories().map(|names| names.len() as u32) {
                None => recipes.push(numeric_recipe(self, source, columns.get(source), &weights)?),
                Some(count) if self.one_hot && count > 0 => {
                    let added = recipes.len().saturating_sub(source) + count as usize;
                    limits::ONE_HOT_CELLS
                        .check(added.saturating_mul(columns.n_rows()))
                        .map_err(|error| error.at(format_args!("column {:?}", feature.name)))?;
                    recipes.extend((0..count).map(Change::Indicate).map(recipe));
                }
                // A column with no category at all becomes one of zeros.
                Some(_) if self.one_hot => {
                    let change = Change::Standardize { mean: 0.0, deviation: f64::MAX };
                    recipes.push(Recipe { source, fill: Some(0.0), change });
                }
                Some(count) if self.missing_category => recipes.push(recipe(Change::MissingCategory(count))),
                Some(_) => recipes.push(recipe(Change::Keep)),
            }
        }
        Ok((!recipes.iter().all(Recipe::is_identity)).then_some(recipes))
    }
}

fn numeric_recipe(encoding: Encoding, source: usize, column: &Column, row_weights: &[i64]) -> Result<Recipe> {
    let values = column.values();
    let weights = &column.weight_per_code(row_weights)[..values.len()];
    let total: i64 = weights.iter().sum();
    // The least values with at least 1, 2, ... of `parts` equal parts of the weight at or below them.
    let cuts = |parts: usize| {
        let (mut reached, mut done) = (0, 0);
        let completes_a_part = move |(&value, &own): (&f64, &i64)| {
            reached += i128::from(own);
            let parts_done = (reached * parts as i128 / i128::from(total)).min(parts as i128 - 1);
            (std::mem::replace(&mut done, parts_done) < parts_done).then_some(value)
        };
        values.iter().zip(weights).filter_map(completes_a_part)
    };
    let is_integer = |&value: &f64| f64::from(value as i32) == value;
    let binning = encoding.binning.filter(|binning| {
        !matches!(binning, Binning::QuantilesUnlessIntegers(_))
            || column.has_missing()
            || !values.iter().all(is_integer)
    });
    let change = match binning {
        Some(Binning::Quantiles(bins) | Binning::QuantilesUnlessIntegers(bins)) => {
            limits::BINS.check(bins)?;
            let inner = cuts(bins).filter(|cut| cut.is_finite());
            Change::Bin {
                edges: [f64::NEG_INFINITY].into_iter().chain(inner).chain([f64::INFINITY]).collect(),
                clamp: true,
            }
        }
        Some(Binning::EqualWidth { bins, clamp }) => {
            limits::BINS.check(bins)?;
            // An infinite training value is beyond every bin, yet needs one.
            let clamp = clamp || values.iter().any(|value| value.is_infinite());
            Change::Bin { edges: equal_width_edges(values, bins.max(1)), clamp }
        }
        None if encoding.standardize => standardization(values, weights),
        None => Change::Keep,
    };
    Ok(Recipe { source, fill: encoding.impute.then(|| cuts(2).next().unwrap_or(0.0)), change })
}

fn standardization(values: &[f64], weights: &[i64]) -> Change {
    let finite = || values.iter().zip(weights).filter(|(value, _)| value.is_finite());
    let total = finite().map(|(_, &weight)| weight).sum::<i64>().max(1) as f64;
    let average =
        |term: &dyn Fn(f64) -> f64| finite().map(|(&v, &t)| term(v) * (t as f64 / total)).sum::<f64>();
    let mean = average(&|value| value);
    let deviation = average(&|value| (value - mean) * (value - mean)).sqrt();
    Change::Standardize {
        mean,
        deviation: if deviation.is_normal() && values.len() > 1 { deviation } else { 1.0 },
    }
}
