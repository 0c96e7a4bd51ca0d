//! Many settings of a learner, scored with as few fits as give the same results.

use std::collections::HashSet;

use rayon::prelude::*;
use tree_core::data::{Preprocessing, TrainSet};
use tree_core::train::{FitOptions, GrowthGroup, growth_groups};
use tree_core::{Cancel, Dataset, Error, Learner, Model, Result};

use super::inner_folds::{Best, Tuning};
use crate::limits;
use crate::measures::{Measure, Scores, Scoring, TaskKind, TrueLabels, measure_size, score_model};

/// The values to try, per parameter.
pub type Axes = Vec<(String, Vec<String>)>;
/// One value per parameter.
pub type Settings = Vec<(String, String)>;

/// Every combination of values, with the last parameter changing fastest.
pub(crate) fn combinations(axes: &Axes) -> Result<Vec<Settings>> {
    if let Some((key, _)) = axes.iter().find(|(_, values)| values.is_empty()) {
        return Err(Error::usage(format!("the grid has no value for {key}; list at least one")));
    }
    limits::SETTINGS
        .check(axes.iter().fold(1, |count: usize, (_, values)| count.saturating_mul(values.len())))?;
    Ok(axes.iter().fold(vec![Vec::new()], |starts: Vec<Settings>, (key, values)| {
        let longer =
            |start: &Settings, value: &String| [&start[..], &[(key.clone(), value.clone())]].concat();
        starts.iter().flat_map(|start| values.iter().map(|value| longer(start, value))).collect()
    }))
}

/// How the harness fits.
pub(crate) fn fit_options(cancel: &Cancel) -> FitOptions {
    FitOptions {
        preprocessing: Preprocessing::Adapt,
        out_of_bag: false,
        cancel: cancel.clone(),
        ..FitOptions::default()
    }
}

/// A list of learners, of which those that only prune or regularise one tree differently share a fit.
#[derive(Clone, Debug)]
pub struct Grid {
    learners: Vec<Box<dyn Learner>>,
    groups: Vec<GrowthGroup>,
}

impl Grid {
    /// A grid of any learners.
    pub fn new(learners: Vec<Box<dyn Learner>>) -> Result<Self> {
        Error::unless_at_least("settings", learners.len(), 1)?;
        limits::SETTINGS.check(learners.len())?;
        Ok(Self { groups: growth_groups(&learners)?, learners })
    }

    /// `base` with every combination of values. A parameter is left out of the combinations in which it has no
    /// effect, and those that then repeat are dropped.
    pub fn product(base: &dyn Learner, axes: &Axes) -> Result<Self> {
        let (mut learners, mut seen, mut effective) = (Vec::new(), HashSet::new(), HashSet::new());
        for settings in combinations(axes)? {
            let learner = base.with_those_in_effect(&settings)?;
            let full = learner.full_spec();
            if seen.insert(full.to_string()) {
                effective.extend(full.settings.into_iter().map(|(key, _)| key));
                learners.push(learner);
            }
        }
        match axes.iter().find(|(key, _)| !effective.contains(key)) {
            Some((key, _)) => Err(Error::usage(format!(
                "{} cannot honour {key} with any other settings of the grid; leave it out",
                base.name()
            ))),
            None => Self::new(learners),
        }
    }

    /// The learners, in the order that scores come in.
    pub fn learners(&self) -> &[Box<dyn Learner>] {
        &self.learners
    }

    /// Each learner's scores on `test` after fitting on `train`, exactly as separate fits give them. The scores
    /// hold the `wanted` measures, except the time of fitting, and others that cost nothing more.
    pub fn scores(
        &self,
        train: &TrainSet,
        test: &Dataset,
        wanted: &[Measure],
        cancel: &Cancel,
    ) -> Result<Vec<Scores>> {
        self.scores_under(&Scoring::default(), train, test, wanted, cancel)
    }

    /// [`scores`](Self::scores), with a positive class or costs.
    fn scores_under(
        &self,
        scoring: &Scoring,
        train: &TrainSet,
        test: &Dataset,
        wanted: &[Measure],
        cancel: &Cancel,
    ) -> Result<Vec<Scores>> {
        let (rows, actual) = (test.rows_for(train.schema())?, TrueLabels::of(test).with_scoring(scoring));
        let rows = rows.as_standard_layout();
        let score = |model: Model| {
            cancel.check()?;
            let needs_probabilities = wanted.iter().any(|measure| measure.needs_probabilities());
            let mut scores = match needs_probabilities || test.schema().is_regression() {
                true => score_model(&model, rows.view(), test, scoring)?.0,
                false => actual.clone().or_costs_of(&model).score_classes(&model.predict(rows.view())?),
            };
            measure_size(&model, rows.view(), wanted, &mut scores).map(|()| scores)
        };
        let score_group = |group: &GrowthGroup| -> Result<Vec<_>> {
            let mut scores = Vec::new();
            group.train(train, &fit_options(cancel), |index, model| {
                score(model).map(|own| scores.push((index, own)))
            })?;
            Ok(scores)
        };
        let mut scores = vec![Scores::default(); self.learners.len()];
        for group in self.groups.par_iter().with_max_len(1).map(score_group).collect::<Vec<_>>() {
            group?.into_iter().for_each(|(index, own)| scores[index] = own);
        }
        Ok(scores)
    }

    /// The position of the learner that does best on inner folds of `train`, which is sorted only once.
    /// Rows with equal `groups`, or else equal groups of its own, stay together; with times, folds train on the past.
    pub fn choose(
        &self,
        train: &Dataset,
        groups: Option<&[u32]>,
        tuning: &Tuning,
        seed: u32,
        cancel: &Cancel,
    ) -> Result<usize> {
        Ok(self.best(train, groups, tuning, seed, cancel)?.position)
    }

    /// [`choose`](Self::choose), with the score that won.
    pub fn best(
        &self,
        train: &Dataset,
        groups: Option<&[u32]>,
        tuning: &Tuning,
        seed: u32,
        cancel: &Cancel,
    ) -> Result<Best> {
        tuning.best(train, &self.inner_scores(train, groups, tuning, seed, cancel)?, 0..self.learners.len())
    }

    /// Per inner fold of `train`, the scores that tuning chooses by.
    pub(crate) fn inner_scores(
        &self,
        train: &Dataset,
        groups: Option<&[u32]>,
        tuning: &Tuning,
        seed: u32,
        cancel: &Cancel,
    ) -> Result<Vec<Vec<Scores>>> {
        let ranked = train.train_set()?;
        if ranked.n_rows() != train.n_rows() {
            return Err(Error::data("some rows have weight 0; leave them out before tuning"));
        }
        let wanted = [tuning.measure(TaskKind::of(&train.schema().classes)), Measure::Nodes];
        tuning.score_folds(train, groups, seed, |split| {
            self.scores_under(
                &tuning.scoring,
                &ranked.subset(&split.train)?,
                &train.select(&split.test),
                &wanted,
                cancel,
            )
        })
    }
}
