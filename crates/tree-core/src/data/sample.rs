//! What one tree is grown from.

use std::sync::OnceLock;

use super::weights::Weights;
use crate::data::TrainSet;
use crate::params::ClassWeight;
use crate::tree::Count;
use crate::{Cancel, Error, Result, Seed, with_codes};

/// Rows of a [`TrainSet`] with their weights, a seed and a way to be stopped.
///
/// Weights are whole numbers of *ticks*, so that their sums are exact in any order.
#[derive(Clone, Debug)]
pub struct Sample<'a> {
    set: &'a TrainSet,
    rows: Vec<u32>,
    weights: Weights,
    total_ticks: i64,
    class_factors: Vec<f64>,
    draws: Option<Vec<u32>>,
    has_clean_labels: bool,
    id_like: OnceLock<Vec<bool>>,
    seed: Seed,
    cancel: Cancel,
}

impl<'a> Sample<'a> {
    /// Every row of `set`.
    pub fn new(set: &'a TrainSet, class_weight: &ClassWeight, seed: Seed, cancel: Cancel) -> Result<Self> {
        let class_factors = vec![1.0; set.n_classes()];
        let weights = weigh(set, &class_factors);
        let sample = Self {
            set,
            rows: Vec::new(),
            weights,
            total_ticks: 0,
            class_factors,
            draws: None,
            has_clean_labels: false,
            id_like: OnceLock::new(),
            seed,
            cancel,
        };
        let mut sample = sample.with_rows_listed();
        if *class_weight != ClassWeight::None {
            sample.class_factors = class_weight.factors(&set.schema().classes, &sample.class_counts())?;
            sample.weights = weigh(set, &sample.class_factors);
            sample = sample.with_rows_listed();
        }
        if sample.rows.is_empty() {
            return Err(Error::usage(
                "class_weight gives every row weight 0; give a class a positive weight",
            ));
        }
        Ok(sample)
    }

    fn with_rows_listed(mut self) -> Self {
        self.id_like.take();
        let ticks = &mut self.weights.ticks;
        for (ticks, &draws) in ticks.iter_mut().zip(self.draws.iter().flatten()) {
            *ticks *= i64::from(draws);
        }
        self.rows = vec![0; ticks.len()];
        let mut listed = 0;
        for (row, &ticks) in ticks.iter().enumerate() {
            self.rows[listed] = row as u32;
            listed += usize::from(ticks > 0);
        }
        self.rows.truncate(listed);
        self.total_ticks = ticks.iter().sum();
        self
    }

    /// The sample of a forest's `member`: as many draws, with replacement, as there are rows.
    pub(crate) fn bootstrap(&self, member: usize) -> Self {
        let seed = self.seed.child(member);
        let mut random = seed.child(0);
        let mut draws = vec![0; self.set.n_rows()];
        for _ in &self.rows {
            draws[self.rows[random.below(self.rows.len())] as usize] += 1;
        }
        Self { seed: seed.child(1), ..self.drawn(draws) }
    }

    /// The sample with each row of the set taken so many times.
    pub(crate) fn drawn(&self, draws: Vec<u32>) -> Self {
        Self { draws: Some(draws), ..self.clone() }.with_rows_listed()
    }

    pub(crate) fn with_clean_labels(self, has_clean_labels: bool) -> Self {
        Self { has_clean_labels, ..self }
    }

    /// Whether a trial found that even small leaves hold true on other rows.
    pub(crate) fn has_clean_labels(&self) -> bool {
        self.has_clean_labels
    }

    /// The same sample weighed as if every class counted alike, for splits that must not depend on labels.
    /// [`class_factors`](Self::class_factors) still gives what was left out.
    pub fn without_class_weights(&self) -> Self {
        Self { weights: weigh(self.set, &vec![1.0; self.set.n_classes()]), ..self.clone() }.with_rows_listed()
    }

    /// The same rows and weights over other columns, such as those of [`TrainSet::map_numbers`].
    ///
    /// # Panics
    /// If `set` has another number of rows.
    pub fn over<'b>(&self, set: &'b TrainSet) -> Sample<'b> {
        assert_eq!(set.n_rows(), self.set.n_rows());
        Sample { set, id_like: OnceLock::new(), ..self.clone() }
    }

    /// The columns and labels.
    #[inline]
    pub fn set(&self) -> &'a TrainSet {
        self.set
    }

    /// The rows of the set that have a positive weight, ascending.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// The weight in ticks of each row of the set, class weights included.
    pub fn ticks(&self) -> &[i64] {
        &self.weights.ticks
    }

    /// The weight of one tick: a power of two, and 1 if all weights are whole.
    pub fn tick(&self) -> f64 {
        self.weights.tick
    }

    /// What the given weights were multiplied by: 1, unless their mean was below 1.
    pub fn weight_scale(&self) -> f64 {
        self.weights.scale
    }

    /// The number of rows, or their total weight.
    pub fn total_weight(&self) -> f64 {
        self.total_ticks as f64 * self.tick()
    }

    /// What `class_weight` multiplies each class's rows by.
    pub fn class_factors(&self) -> &[f64] {
        &self.class_factors
    }

    /// The weight of each class that has any.
    pub fn class_counts(&self) -> Vec<Count> {
        let mut totals = vec![0; self.set.n_classes()];
        self.set
            .labels()
            .iter()
            .zip(self.ticks())
            .for_each(|(&label, ticks)| totals[label as usize] += ticks);
        let counts =
            (0..).zip(totals).map(|(class, ticks)| Count { class, weight: ticks as f64 * self.tick() });
        counts.filter(|count| count.weight > 0.0).collect()
    }

    /// The weight in ticks of each code of a column, the missing code last.
    pub fn ticks_per_code(&self, feature: usize) -> Vec<i64> {
        fn add<C: super::Code>(codes: &[C], ticks: &[i64], totals: &mut [i64]) {
            codes.iter().zip(ticks).for_each(|(&code, ticks)| totals[code.into() as usize] += ticks);
        }
        let column = self.set.column(feature);
        let mut totals = vec![0; column.values().len() + 1];
        with_codes!(column.codes(), codes => add(codes, self.ticks(), &mut totals));
        totals
    }

    /// The quantile of each distinct value of a column: the share of the weight below it, plus half its own.
    pub fn quantiles(&self, feature: usize) -> Vec<f64> {
        let mut ticks = self.ticks_per_code(feature);
        ticks.pop();
        let total = ticks.iter().sum::<i64>().max(1) as f64;
        let mut below = 0;
        let mid_rank = |&own: &i64| {
            below += own;
            (below as f64 - own as f64 / 2.0) / total
        };
        ticks.iter().map(mid_rank).collect()
    }

    /// Whether a column is categorical with many categories that mostly do not repeat. Splitting on it would
    /// memorise rows.
    pub fn is_id_like(&self, feature: usize) -> bool {
        self.id_like.get_or_init(|| super::ids::find(self))[feature]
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

fn weigh(set: &TrainSet, class_factors: &[f64]) -> Weights {
    if set.weights().is_none() && class_factors.iter().all(|&factor| factor == 1.0) {
        return Weights { ticks: vec![1; set.n_rows()], tick: 1.0, scale: 1.0 };
    }
    let weight =
        |row: usize| set.weights().map_or(1.0, |w| w[row]) * class_factors[set.labels()[row] as usize];
    Weights::new(&(0..set.n_rows()).map(weight).collect::<Vec<_>>())
}
