//! A learner as a study runs it, and the running of one job.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tree_core::train::AnyLearner;
use tree_core::{Cancel, Dataset, Error, Result};

use super::task::{Task, pick};
use crate::digest::digest;
use crate::measures::{Evaluation, Measure, TrueLabels, evaluate_model, measure_size};
use crate::outside::{self, Outside};
use crate::resampling::Split;
use crate::results::{LearnerInfo, Record, Status, TuningInfo, VERSION};
use crate::tuning::{Axes, Grid, Settings, Tuning, combinations, fit_options};

/// A named learner, ours or an outside one, with fixed or tuned settings.
#[derive(Clone)]
pub struct Entrant {
    info: LearnerInfo,
    kind: Kind,
}

#[derive(Clone)]
enum Kind {
    Fixed(Box<dyn AnyLearner>),
    Tuned(Grid, Tuning),
    Outside(Arc<dyn Outside>, Option<(Vec<Settings>, Tuning)>),
}

impl Entrant {
    /// What a study adds to a learner's name for its tuned form. The report pairs the two by it.
    pub const TUNED: &str = " (tuned)";

    /// One of our learners.
    pub fn new(name: &str, learner: Box<dyn AnyLearner>) -> Self {
        let preset = Some(learner.common().preset.to_string());
        Self { info: info(name, learner.full_spec().to_string(), preset, ""), kind: Kind::Fixed(learner) }
    }

    /// A learner that is not ours.
    pub fn outside(name: &str, learner: Arc<dyn Outside>) -> Self {
        let info = info(name, learner.description(), None, &learner.fingerprint());
        Self { info, kind: Kind::Outside(learner, None) }
    }

    /// The same learner, marked as the one that ignores the features.
    pub fn into_baseline(mut self) -> Self {
        self.info.baseline = true;
        self
    }

    /// The same learner under another name, with the values of `axes` chosen inside each training set.
    pub fn tuned(&self, name: &str, axes: Axes, tuning: Tuning) -> Result<Self> {
        tuning.check()?;
        let (settings, kind) = match &self.kind {
            Kind::Fixed(learner) => {
                let grid = Grid::product(&**learner, &axes)?;
                (grid.learners().len(), Kind::Tuned(grid, tuning))
            }
            Kind::Outside(learner, None) => {
                let grid = combinations(&axes)?;
                (grid.len(), Kind::Outside(Arc::clone(learner), Some((grid, tuning))))
            }
            _ => return Err(Error::usage(format!("{} is tuned already", self.info.name))),
        };
        let values = axes.iter().map(|(key, values)| digest([key].into_iter().chain(values)));
        let method = [self.info.hash.clone(), tuning.folds.to_string(), tuning.measure.to_string()];
        let info = LearnerInfo {
            name: name.to_owned(),
            hash: digest(values.chain(method)),
            tuning: Some(TuningInfo {
                grid: axes,
                settings,
                folds: tuning.folds,
                measure: tuning.measure,
                regression_measure: None,
            }),
            ..self.info.clone()
        };
        Ok(Self { info, kind })
    }

    /// Its description in the manifest.
    pub fn info(&self) -> &LearnerInfo {
        &self.info
    }

    /// Runs one job of a study, on the current rayon pool. A fit that fails, panics or passes `timeout`, which
    /// covers any tuning, gives a record that says so. The only error is that `cancel` was stopped.
    ///
    /// # Panics
    /// If `repeat` is out of range.
    pub fn run(
        &self,
        task: &Task,
        repeat: usize,
        fold: usize,
        timeout: Option<Duration>,
        cancel: &Cancel,
    ) -> Result<Record> {
        let split = task.folds.split(repeat, fold);
        let (train, test) = (task.data.select(&split.train), task.data.select(&split.test));
        let groups = task.groups.as_ref().map(|groups| pick(groups, &split.train));
        let timed = timeout.map_or_else(|| cancel.clone(), |limit| cancel.with_timeout(limit));
        let attempt = AssertUnwindSafe(|| self.attempt(&train, groups.as_deref(), &test, task.seed, &timed));
        let outcome = catch_unwind(attempt).unwrap_or_else(|_| Err(Error::model("the learner panicked")));
        let record = outcome.or_else(|error| {
            cancel.check()?;
            let late = timeout.filter(|_| timed.check().is_err()).map(|limit| limit.as_secs_f64());
            let status = late.map_or_else(|| Status::Failed(error.to_string()), Status::TimedOut);
            Ok(Record { status, ..Record::default() })
        })?;
        Ok(Record {
            dataset: task.info.name.clone(),
            learner: self.info.name.clone(),
            repeat,
            fold,
            key: task.info.key(&self.info),
            train_rows: train.n_rows(),
            test_rows: test.n_rows(),
            absent_classes: TrueLabels::of(&test).absent_classes(),
            ..record
        })
    }

    fn attempt(
        &self,
        train: &Dataset,
        groups: Option<&[u32]>,
        test: &Dataset,
        seed: u32,
        cancel: &Cancel,
    ) -> Result<Record> {
        let start = Instant::now();
        let (tuning_time, chosen, mut record) = match &self.kind {
            Kind::Fixed(learner) => return fit(&**learner, train, test, cancel).map(Record::from),
            Kind::Outside(learner, None) => {
                return outside::fit(&**learner, &[], train, test, seed, cancel).map(Record::from);
            }
            Kind::Tuned(grid, tuning) => {
                let learner = &grid.learners()[grid.choose(train, groups, tuning, seed, cancel)?];
                let mut chosen = learner.full_spec().settings;
                let axes = self.info.tuning.iter().flat_map(|tuning| &tuning.grid);
                chosen.retain(|(key, _)| axes.clone().any(|(tuned, _)| tuned == key));
                (start.elapsed(), chosen, fit(&**learner, train, test, cancel)?)
            }
            Kind::Outside(learner, Some((grid, tuning))) => {
                let fit = |settings: &Settings, train: &Dataset, test: &Dataset| {
                    outside::fit(&**learner, settings, train, test, seed, cancel)
                };
                let score = |split: &Split| {
                    let (inner, held) = (train.select(&split.train), train.select(&split.test));
                    grid.iter().map(|settings| Ok(fit(settings, &inner, &held)?.scores)).collect()
                };
                let chosen = &grid[tuning.choose(train, groups, seed, score)?];
                (start.elapsed(), chosen.clone(), fit(chosen, train, test)?)
            }
        };
        let refit = record.scores.get(Measure::FitSeconds).unwrap_or(0.0);
        record.scores.set(Measure::FitSeconds, tuning_time.as_secs_f64() + refit);
        let chosen: Vec<_> = chosen.iter().map(|(key, value)| format!("{key}={value}")).collect();
        Ok(Record { chosen: Some(chosen.join(",")), ..record.into() })
    }
}

fn info(name: &str, spec: String, preset: Option<String>, fingerprint: &str) -> LearnerInfo {
    let hash = digest([VERSION, &spec, fingerprint]);
    LearnerInfo {
        name: name.to_owned(),
        spec,
        preset,
        baseline: false,
        only: None,
        budget: None,
        tuning: None,
        hash,
    }
}

/// A cold fit: its time includes sorting the columns.
fn fit(learner: &dyn AnyLearner, train: &Dataset, test: &Dataset, cancel: &Cancel) -> Result<Evaluation> {
    let start = Instant::now();
    let model = learner.fit(&train.train_set()?, &fit_options(cancel))?;
    let seconds = start.elapsed().as_secs_f64();
    cancel.check()?;
    let rows = test.rows_for(model.schema())?;
    let rows = rows.as_standard_layout();
    let (mut scores, predictions) = evaluate_model(&model, rows.view(), test)?;
    measure_size(&model, rows.view(), &Measure::ALL, &mut scores)?;
    scores.set(Measure::FitSeconds, seconds);
    let encoding =
        model.encoder().into_iter().flat_map(|encoder| encoder.steps()).map(String::from).collect();
    Ok(Evaluation { scores, predictions, encoding })
}
