//! Preparing columns for learners that cannot take them as they are. Everything is fitted on training rows.

use std::collections::HashSet;
use std::sync::Arc;

use crate::data::{Feature, Sample, Schema, TrainSet};
use crate::params::ClassWeight;
use crate::{Error, Result, Seed, limits};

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

/// How one prepared column is made from a source column. Model files hold these.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Recipe {
    source: usize,
    fill: Option<f64>,
    change: Change,
}

/// What a [`Recipe`] does to a cell once missing values are filled.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Change {
    /// Nothing.
    Keep,
    /// `(cell - mean) / deviation`.
    Standardize {
        /// What becomes 0.
        mean: f64,
        /// The distance that becomes 1.
        deviation: f64,
    },
    /// Bin `i` is `(edges[i], edges[i + 1]]`, and missing values come after the last.
    Bin {
        /// The bounds, ascending.
        edges: Vec<f64>,
        /// Whether values beyond the edges take the nearest bin, or count as unseen.
        clamp: bool,
    },
    /// Missing values become this category.
    MissingCategory(u32),
    /// 1 for this category, and else 0.
    Indicate(u32),
}

impl Recipe {
    /// What is done to the source column.
    pub fn change(&self) -> &Change {
        &self.change
    }

    /// Prepares one cell of the source column.
    pub fn apply(&self, cell: f64) -> f64 {
        let cell = self.fill.filter(|_| cell.is_nan()).unwrap_or(cell);
        match &self.change {
            Change::Keep => cell,
            Change::Standardize { mean, deviation } => (cell - mean) / deviation,
            Change::Bin { edges, .. } if cell.is_nan() => edges.len() as f64 - 1.0,
            Change::Bin { edges, clamp } => match bin_of(edges, cell) {
                Some(bin) => bin as f64,
                None if !clamp => crate::data::UNSEEN,
                None if cell <= edges[0] => 0.0,
                None => edges.len() as f64 - 2.0,
            },
            Change::MissingCategory(code) if cell.is_nan() => f64::from(*code),
            Change::MissingCategory(_) => cell,
            Change::Indicate(code) => f64::from(cell == f64::from(*code)),
        }
    }

    /// The prepared column's name and type, or `None` if the recipe does not suit `schema`.
    fn feature(&self, schema: &Schema) -> Option<Feature> {
        let source = schema.features.get(self.source)?;
        let name = &source.name;
        let with_missing = |mut names: Vec<String>| {
            let mut missing = "(missing)".to_owned();
            while names.contains(&missing) {
                missing = format!("({missing})");
            }
            names.push(missing);
            Feature::categorical(name, names)
        };
        Some(match &self.change {
            Change::Keep => source.clone(),
            Change::Standardize { .. } => Feature::numeric(format!("{name} (standardized)")),
            Change::Bin { edges, .. } if edges.len() < 2 => return None,
            Change::Bin { edges, .. } => {
                with_missing(edges.windows(2).map(|e| format!("({}, {}]", e[0], e[1])).collect())
            }
            Change::MissingCategory(_) => with_missing(source.categories()?.to_vec()),
            Change::Indicate(code) => {
                Feature::numeric(format!("{name}={}", source.categories()?.get(*code as usize)?))
            }
        })
    }
}

/// The edges of `bins` intervals of equal width over the finite `values`, which are ascending. The first edge is
/// lowered by a thousandth of the range, so that intervals closed on the right hold the least value too.
pub fn equal_width_edges(values: &[f64], bins: usize) -> Vec<f64> {
    let mut finite = values.iter().copied().filter(|value| value.is_finite());
    let low = finite.next().unwrap_or(0.0);
    let high = finite.next_back().unwrap_or(low);
    // Halves keep the range of huge values finite, and round as the whole would.
    let half_range = high / 2.0 - low / 2.0;
    let mut edges: Vec<f64> =
        (0..bins).map(|i| (low / 2.0 + i as f64 * (half_range / bins as f64)) * 2.0).collect();
    edges.push(high);
    edges[0] = (low - half_range * 0.002).min(low.next_down());
    edges.dedup();
    edges
}

/// The `i` with `edges[i] < value <= edges[i + 1]`, if there is one.
fn bin_of(edges: &[f64], value: f64) -> Option<usize> {
    edges.partition_point(|&edge| edge < value).checked_sub(1).filter(|bin| bin + 1 < edges.len())
}

/// The middle of the bin that holds `value`, or `value` itself if none does.
pub fn bin_midpoint(edges: &[f64], value: f64) -> f64 {
    bin_of(edges, value).map_or(value, |bin| edges[bin].midpoint(edges[bin + 1]))
}

/// An [`Encoding`] fitted to a training set.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoder {
    pub(crate) recipes: Vec<Recipe>,
    schema: Arc<Schema>,
}

impl Encoder {
    /// Fits `encoding` to `set`; `None` if it would change nothing.
    pub fn fit(encoding: Encoding, set: &TrainSet) -> Result<Option<Self>> {
        if encoding == Encoding::default() {
            return Ok(None);
        }
        let sample = Sample::new(set, &ClassWeight::None, Seed::new(0), Default::default())?;
        let mut recipes = Vec::new();
        for (source, feature) in set.schema().features.iter().enumerate() {
            let recipe = |change| Recipe { source, fill: None, change };
            match feature.categories().map(|names| names.len() as u32) {
                None => recipes.push(numeric_recipe(encoding, &sample, source)?),
                Some(count) if encoding.one_hot && count > 0 => {
                    let added =
                        (recipes.len().saturating_sub(source) + count as usize).saturating_mul(set.n_rows());
                    limits::ONE_HOT_CELLS
                        .check(added)
                        .map_err(|e| e.at(format_args!("column {:?}", feature.name)))?;
                    recipes.extend((0..count).map(Change::Indicate).map(recipe));
                }
                Some(_) if encoding.one_hot => {
                    let change = Change::Standardize { mean: 0.0, deviation: f64::MAX };
                    recipes.push(Recipe { source, fill: Some(0.0), change });
                }
                Some(count) if encoding.missing_category => {
                    recipes.push(recipe(Change::MissingCategory(count)))
                }
                Some(_) => recipes.push(recipe(Change::Keep)),
            }
        }
        if recipes.iter().all(|recipe| recipe.change == Change::Keep && recipe.fill.is_none()) {
            return Ok(None);
        }
        Self::new(recipes, set.schema()).map(Some)
    }

    pub(crate) fn new(recipes: Vec<Recipe>, input: &Schema) -> Result<Self> {
        let features: Option<Vec<Feature>> = recipes.iter().map(|recipe| recipe.feature(input)).collect();
        let mut features =
            features.ok_or_else(|| Error::model("the encoding does not fit the model's columns"))?;
        let mut names = HashSet::new();
        for feature in &mut features {
            while !names.insert(feature.name.clone()) {
                feature.name.push('\'');
            }
        }
        let schema = Schema { features, target: input.target.clone(), classes: input.classes.clone() };
        schema.check()?;
        Ok(Self { recipes, schema: Arc::new(schema) })
    }

    /// The prepared columns. Bins are named by their intervals, and indicators as `column=category`.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The source column of a prepared one.
    pub fn source(&self, feature: usize) -> usize {
        self.recipes[feature].source
    }

    /// How a prepared column is made.
    pub fn recipe(&self, feature: usize) -> &Recipe {
        &self.recipes[feature]
    }

    /// The steps taken, in words.
    pub fn steps(&self) -> Vec<&'static str> {
        let mut steps = Vec::new();
        for recipe in &self.recipes {
            steps.extend(recipe.fill.map(|_| "median for missing numbers"));
            steps.extend(match recipe.change {
                Change::Keep => None,
                Change::Standardize { .. } => Some("standardized numbers"),
                Change::Bin { .. } => Some("binned numbers"),
                Change::MissingCategory(_) => Some("a category for missing values"),
                Change::Indicate(_) => Some("one-hot categories"),
            });
        }
        steps.sort_unstable();
        steps.dedup();
        steps
    }

    /// Prepares one row, whose cells `cell` gives.
    pub fn encode_row(&self, cell: impl Fn(usize) -> f64) -> impl Iterator<Item = f64> {
        self.recipes.iter().map(move |recipe| recipe.apply(cell(recipe.source)))
    }

    pub(crate) fn encode(&self, set: &TrainSet) -> TrainSet {
        let prepare = |(recipe, feature): (&Recipe, &Feature)| {
            let source = set.column(recipe.source);
            if recipe.change == Change::Keep && !source.has_missing() {
                return Arc::clone(source);
            }
            let column = source.map(|cell| recipe.apply(cell));
            Arc::new(match feature.categories() {
                Some(names) => column.with_all_categories(names.len()),
                None => column,
            })
        };
        set.with_columns(
            Arc::clone(&self.schema),
            self.recipes.iter().zip(&self.schema.features).map(prepare).collect(),
        )
    }
}

fn numeric_recipe(encoding: Encoding, sample: &Sample<'_>, source: usize) -> Result<Recipe> {
    let column = sample.set().column(source);
    let values = column.values();
    let ticks = &sample.ticks_per_code(source)[..values.len()];
    let total: i64 = ticks.iter().sum();
    // The least values with at least 1, 2, ... of `parts` equal parts of the weight at or below them.
    let cuts = |parts: usize| {
        let (mut reached, mut done) = (0, 0);
        let completes_a_part = move |(&value, &own): (&f64, &i64)| {
            reached += i128::from(own);
            let parts_done = (reached * parts as i128 / i128::from(total)).min(parts as i128 - 1);
            (std::mem::replace(&mut done, parts_done) < parts_done).then_some(value)
        };
        values.iter().zip(ticks).filter_map(completes_a_part)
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
        None if encoding.standardize => standardization(values, ticks),
        None => Change::Keep,
    };
    Ok(Recipe { source, fill: encoding.impute.then(|| cuts(2).next().unwrap_or(0.0)), change })
}

fn standardization(values: &[f64], ticks: &[i64]) -> Change {
    let finite = || values.iter().zip(ticks).filter(|(value, _)| value.is_finite());
    let total = finite().map(|(_, &ticks)| ticks).sum::<i64>().max(1) as f64;
    let average =
        |term: &dyn Fn(f64) -> f64| finite().map(|(&v, &t)| term(v) * (t as f64 / total)).sum::<f64>();
    let mean = average(&|value| value);
    let deviation = average(&|value| (value - mean) * (value - mean)).sqrt();
    Change::Standardize {
        mean,
        deviation: if deviation.is_normal() && values.len() > 1 { deviation } else { 1.0 },
    }
}
