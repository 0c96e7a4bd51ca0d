//! What one tree is grown from.

use std::sync::{Arc, OnceLock};

use super::weights::FixedPoint;

use crate::data::{ClassId, Column, Columns, Copies, Target, TrainSet};
use crate::params::{ClassWeight, CommonParams, Preset};
use crate::{Cancel, Error, Result, Seed};

/// What a tree is fitted to, for each row of its columns.
#[derive(Clone, Copy, Debug)]
pub enum Response<'a> {
    /// Classes.
    Classes {
        /// Each row's class.
        labels: &'a [ClassId],
        /// The number of classes in the task, some of which may have no row here.
        n_classes: usize,
    },
    /// Numbers, whose squared error is to be lowered.
    Numbers(&'a [f64]),
}

/// Rows of some [`Columns`] with their response and weights, a seed and a way to be stopped.
///
/// Weights are in fixed point: whole multiples of the [`quantum`](Self::quantum), whose sums are exact in any order.
#[derive(Clone, Debug)]
pub struct Sample<'a> {
    columns: &'a Columns,
    response: Response<'a>,
    weighting: Arc<Weighting>,
    seed: Seed,
    cancel: Cancel,
}

/// Each row has a *weight*, which impurity and leaf values read, and a *size*, which the limits on rows read. They
/// differ under class weights, which are costs and add no rows.
#[derive(Clone, Debug)]
struct Weighting {
    /// The rows of positive weight.
    rows: OnceLock<Vec<u32>>,
    /// No values if all are 1. Boosting needs no list of those, so `ones` is made on demand.
    weights: FixedPoint,
    ones: OnceLock<Vec<i64>>,
    total: i64,
    /// The weights before class weights, if there are any.
    unweighted: Option<FixedPoint>,
    /// `None` if they are the weights.
    sizes: Option<Vec<i64>>,
    total_size: i64,
    class_factors: Vec<f64>,
    /// The weight and the size of one row; the weights are relative if that is not given by the quantum.
    row_weight: f64,
    row_size: f64,
    is_relative: bool,
}

impl Weighting {
    /// Fills in what follows from the weights and sizes.
    fn completed(mut self) -> Self {
        let weights = &self.weights.values;
        (self.rows, self.ones, self.total) = (OnceLock::new(), OnceLock::new(), weights.iter().sum());
        let total_of = |sizes: &Vec<i64>| {
            sizes.iter().zip(weights).map(|(size, &weight)| size * i64::from(weight > 0)).sum()
        };
        self.total_size = self.sizes.as_ref().map_or(self.total, total_of);
        if self.total == weights.len() as i64 && !weights.contains(&0) {
            self.weights.values = Vec::new();
        }
        self
    }
}

impl<'a> Sample<'a> {
    /// Every row of `set`, weighed as `common` says. `columns` are the set's as [`Encoder::fit`](super::Encoder::fit)
    /// prepared them.
    pub fn new(
        set: &'a TrainSet,
        columns: &'a Columns,
        common: &CommonParams,
        cancel: Cancel,
    ) -> Result<Self> {
        Ok(Self::with_copies(set, columns, common, cancel)?.0)
    }

    /// The same, and under the default preset the copies that decided what counts as one row.
    pub(crate) fn with_copies(
        set: &'a TrainSet,
        columns: &'a Columns,
        common: &CommonParams,
        cancel: Cancel,
    ) -> Result<(Self, Option<Copies>)> {
        let is_relative = common.preset == Preset::Default;
        let quantise = if is_relative { FixedPoint::relative } else { FixedPoint::absolute };
        let given = set.weights().map_or_else(|| FixedPoint::ones(set.n_rows()), quantise);
        let copies = is_relative.then(|| Copies::find(columns, set.target(), &given.values));
        let (response, labels) = match set.target() {
            Target::Classes(labels) => {
                (Response::Classes { labels, n_classes: set.schema().classes.len() }, &labels[..])
            }
            Target::Numbers(numbers) => (Response::Numbers(numbers), &[][..]),
        };

        let class_factors = class_factors(set, labels, &given, common)?;
        let given_total = given.values.iter().sum::<i64>() as f64;
        let (weights, unweighted) = if class_factors.iter().all(|&factor| factor == 1.0) {
            (given, None)
        } else {
            let weight =
                |row: usize| set.weights().map_or(1.0, |w| w[row]) * class_factors[labels[row] as usize];
            (quantise(&(0..set.n_rows()).map(weight).collect::<Vec<_>>()), Some(given))
        };
        let (sizes, row_size, row_weight) = match &copies {
            Some(copies) => {
                let mean_factor = weights.values.iter().sum::<i64>() as f64 / given_total;
                (
                    unweighted.as_ref().map(|given| given.values.clone()),
                    copies.row_weight,
                    copies.row_weight * mean_factor,
                )
            }
            None => {
                let is_weighted = weights.values.iter().any(|&weight| weight != 1);
                (is_weighted.then(|| vec![1; set.n_rows()]), 1.0, weights.quantum.recip())
            }
        };
        let weighting = Weighting {
            rows: OnceLock::new(),
            ones: OnceLock::new(),
            weights,
            total: 0,
            unweighted,
            sizes,
            total_size: 0,
            class_factors,
            row_weight,
            row_size,
            is_relative,
        };
        let weighting = Arc::new(weighting.completed());
        if weighting.total == 0 {
            return Err(Error::usage(
                "class_weight gives every row weight 0; give a class a positive weight",
            ));
        }
        Ok((Self { columns, response, weighting, seed: Seed::new(common.seed), cancel }, copies))
    }

    /// The sample with `change` applied to its weights, and likewise to its sizes.
    pub(crate) fn reweighted(&self, change: impl Fn(&[i64]) -> Vec<i64>) -> Self {
        let old = &*self.weighting;
        let changed = |own: &FixedPoint| FixedPoint { values: change(&own.values), ..*own };
        let weighting = Weighting {
            rows: OnceLock::new(),
            ones: OnceLock::new(),
            weights: FixedPoint { values: change(self.weights()), ..old.weights },
            unweighted: old.unweighted.as_ref().map(changed),
            sizes: old.sizes.as_deref().map(&change),
            class_factors: old.class_factors.clone(),
            ..*old
        };
        Self { weighting: Arc::new(weighting.completed()), ..self.clone() }
    }

    /// The sample with each row taken so many times.
    pub(crate) fn drawn(&self, draws: &[u32]) -> Self {
        self.reweighted(|values| {
            values.iter().zip(draws).map(|(value, &draws)| value * i64::from(draws)).collect()
        })
    }

    /// The rows of both samples, which are parts of the same one.
    pub(crate) fn joined(&self, other: &Self) -> Self {
        let mut both = Weighting::clone(&self.weighting);
        both.weights.values =
            self.weights().iter().zip(other.weights()).map(|(own, more)| own + more).collect();
        let other = &*other.weighting;
        let add = |own: &mut Vec<i64>, more: &Vec<i64>| {
            own.iter_mut().zip(more).for_each(|(own, more)| *own += more)
        };
        both.unweighted
            .iter_mut()
            .zip(&other.unweighted)
            .for_each(|(own, more)| add(&mut own.values, &more.values));
        both.sizes.iter_mut().zip(&other.sizes).for_each(|(own, more)| add(own, more));
        Self { weighting: Arc::new(both.completed()), ..self.clone() }
    }

    /// The sample with its rows counting as `n_rows` in all. It must have no class weights.
    pub(crate) fn counted_as(self, n_rows: f64) -> Self {
        let row_weight = self.total_weight() as f64 / n_rows;
        let weighting = Weighting { row_weight, row_size: row_weight, ..Weighting::clone(&self.weighting) };
        Self { weighting: Arc::new(weighting), ..self }
    }

    pub(crate) fn with_seed(self, seed: Seed) -> Self {
        Self { seed, ..self }
    }

    /// The same rows and weights, to be fitted to something else.
    pub(crate) fn with_response<'b>(self, response: Response<'b>) -> Sample<'b>
    where
        'a: 'b,
    {
        Sample { response, ..self }
    }

    /// The same sample weighed as if every class counted alike, for splits that must not depend on labels.
    /// [`class_factors`](Self::class_factors) still gives what was left out.
    pub fn without_class_weights(&self) -> Self {
        let old = &*self.weighting;
        let Some(weights) = old.unweighted.clone() else { return self.clone() };
        let (sizes, row_weight) =
            if old.is_relative { (None, old.row_size) } else { (old.sizes.clone(), weights.quantum.recip()) };
        let class_factors = old.class_factors.clone();
        let weighting = Weighting {
            rows: OnceLock::new(),
            ones: OnceLock::new(),
            weights,
            unweighted: None,
            sizes,
            class_factors,
            row_weight,
            ..*old
        };
        Self { weighting: Arc::new(weighting.completed()), ..self.clone() }
    }

    /// The same rows and weights over other columns, such as those of [`Columns::map_numbers`].
    ///
    /// # Panics
    /// If `columns` has another number of rows.
    pub fn over<'b>(&self, columns: &'b Columns) -> Sample<'b>
    where
        'a: 'b,
    {
        assert_eq!(columns.n_rows(), self.columns.n_rows());
        Sample { columns, ..self.clone() }
    }

    /// The feature columns.
    #[inline]
    pub fn columns(&self) -> &'a Columns {
        self.columns
    }

    /// One feature column.
    #[inline]
    pub fn column(&self, feature: usize) -> &'a Column {
        self.columns.get(feature)
    }

    /// What the tree is fitted to.
    #[inline]
    pub fn response(&self) -> Response<'a> {
        self.response
    }

    /// How many numbers a node predicts: a probability per class, or the one value.
    pub fn n_outputs(&self) -> usize {
        if let Response::Classes { n_classes, .. } = self.response { n_classes } else { 1 }
    }

    /// The rows that have a positive weight, ascending.
    pub fn rows(&self) -> &[u32] {
        self.weighting.rows.get_or_init(|| {
            let (mut rows, mut listed) = (vec![0; self.columns.n_rows()], 0);
            for (row, &weight) in self.weights().iter().enumerate() {
                rows[listed] = row as u32;
                listed += usize::from(weight > 0);
            }
            rows.truncate(listed);
            rows
        })
    }

    /// The fixed-point weight of each row of the columns, class weights included.
    #[inline]
    pub fn weights(&self) -> &[i64] {
        self.listed_weights()
            .unwrap_or_else(|| self.weighting.ones.get_or_init(|| vec![1; self.columns.n_rows()]))
    }

    /// The same, unless all are 1.
    #[inline]
    pub(crate) fn listed_weights(&self) -> Option<&[i64]> {
        Some(&self.weighting.weights.values[..]).filter(|weights| !weights.is_empty())
    }

    /// The [`rows`](Self::rows), each with its weight.
    pub fn weighted_rows(&self) -> impl Iterator<Item = (usize, i64)> + Clone {
        let weights = self.listed_weights();
        let weighted = move |row: usize| (row, weights.map_or(1, |weights| weights[row]));
        (0..self.columns.n_rows()).map(weighted).filter(|&(_, weight)| weight > 0)
    }

    /// The sum of the [`weights`](Self::weights).
    pub fn total_weight(&self) -> i64 {
        self.weighting.total
    }

    /// What a fixed-point weight of 1 stands for: a power of two.
    #[inline]
    pub fn quantum(&self) -> f64 {
        self.weighting.weights.quantum
    }

    /// The fixed-point weight of a typical row. Regularisation is measured in these.
    #[inline]
    pub fn row_weight(&self) -> f64 {
        self.weighting.row_weight
    }

    /// What each row counts towards the limits on rows, if that is not its weight.
    pub fn sizes(&self) -> Option<&[i64]> {
        self.weighting.sizes.as_deref()
    }

    /// The size, or else the weight, that counts as one row.
    #[inline]
    pub fn row_size(&self) -> f64 {
        self.weighting.row_size
    }

    /// The number of rows that the sample counts as.
    pub fn n_counted_rows(&self) -> f64 {
        self.weighting.total_size as f64 / self.row_size()
    }

    /// Whether multiplying all weights alike changes nothing, as under the default preset.
    pub(crate) fn has_relative_weights(&self) -> bool {
        self.weighting.is_relative
    }

    /// What the given weights were multiplied by: 1, unless they were light.
    pub fn weight_scale(&self) -> f64 {
        self.weighting.weights.scale
    }

    /// What `class_weight` multiplies each class's rows by.
    pub fn class_factors(&self) -> &[f64] {
        &self.weighting.class_factors
    }

    /// The fixed-point weight of each code of a column, the missing code last.
    pub fn weight_per_code(&self, feature: usize) -> Vec<i64> {
        self.column(feature).weight_per_code(self.weights())
    }

    /// The quantile of each distinct value of a column: the share of the weight below it, plus half its own.
    pub fn quantiles(&self, feature: usize) -> Vec<f64> {
        let mut weights = self.weight_per_code(feature);
        weights.pop();
        let total = weights.iter().sum::<i64>().max(1) as f64;
        let mut below = 0;
        let mid_rank = |&own: &i64| {
            below += own;
            (below as f64 - own as f64 / 2.0) / total
        };
        weights.iter().map(mid_rank).collect()
    }

    /// The source of this tree's random choices.
    pub fn seed(&self) -> Seed {
        self.seed
    }

    /// To be polled during long work.
    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }
}

fn class_factors(
    set: &TrainSet,
    labels: &[ClassId],
    given: &FixedPoint,
    common: &CommonParams,
) -> Result<Vec<f64>> {
    let classes = &set.schema().classes;
    if common.class_weight == ClassWeight::None {
        return Ok(vec![1.0; classes.len()]);
    }
    let mut totals = vec![0; classes.len()];
    labels.iter().zip(&given.values).for_each(|(&label, weight)| totals[label as usize] += weight);
    let totals: Vec<f64> = totals.into_iter().map(|total| total as f64 * given.quantum).collect();
    let mut factors = common.class_weight.factors(classes, &totals)?;
    // Costs that are all the same are no costs.
    if common.preset == Preset::Default && factors.iter().all(|&factor| factor == factors[0] && factor > 0.0)
    {
        factors.fill(1.0);
    }
    Ok(factors)
}
