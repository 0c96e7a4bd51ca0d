//! Tuning, fitting and testing on one fold.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use tree_core::train::growth_groups;
use tree_core::{Cancel, Dataset, Error, Learner, Model, Result};

use super::entrant::{Candidates, Entrant};
use super::task::Task;
use crate::measures::{Evaluation, Measure, Scoring, TrueLabels, evaluate};
use crate::outside::{self, Outside};
use crate::resampling::Split;
use crate::results::{Record, Status};
use crate::tuning::{Grid, Settings, Tuning, fit_options};

impl Entrant {
    /// Runs one job of a study, on the current rayon pool. A fit that fails, panics or passes `timeout`, which
    /// covers any tuning, gives a record that says so. An error means that `cancel` was stopped, or that the data
    /// could not be read again.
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
        Ok(Fold::new(task, repeat, fold)?.run(&[self], timeout, cancel)?.remove(0))
    }
}

/// The rows of one fold of a task.
pub(super) struct Fold<'a> {
    task: &'a Task,
    repeat: usize,
    fold: usize,
    train: Dataset,
    test: Dataset,
    scoring: Scoring,
}

/// What tuning chose, and how long it took.
type Choice = (Settings, Duration);

impl<'a> Fold<'a> {
    pub fn new(task: &'a Task, repeat: usize, fold: usize) -> Result<Self> {
        let (data, split) = (task.load()?, task.folds.split(repeat, fold));
        let (train, test) = (data.select(&split.train), data.select(&split.test));
        Ok(Self { task, repeat, fold, train, test, scoring: task.info.scoring()? })
    }

    /// The record of each of `entrants`, which are one, or several that [share fits](Entrant::shares_fits_with).
    pub fn run(
        &self,
        entrants: &[&Entrant],
        timeout: Option<Duration>,
        cancel: &Cancel,
    ) -> Result<Vec<Record>> {
        let timed = timeout.map_or_else(|| cancel.clone(), |limit| cancel.with_timeout(limit));
        let attempt = AssertUnwindSafe(|| match &entrants[0].candidates {
            Candidates::Ours(_) => self.run_ours(entrants, &timed),
            Candidates::Outside(learner, grid) => {
                Ok(vec![self.run_outside(entrants[0], &**learner, grid, &timed)?])
            }
        });
        let records =
            match catch_unwind(attempt).unwrap_or_else(|_| Err(Error::model("the learner panicked"))) {
                Ok(records) => records,
                Err(_) if cancel.check().is_err() => return cancel.check().map(|()| Vec::new()),
                // One size's failure, or their time together, must not count against the others.
                Err(_) if entrants.len() > 1 => {
                    return entrants
                        .iter()
                        .map(|&own| Ok(self.run(&[own], timeout, cancel)?.remove(0)))
                        .collect();
                }
                Err(error) => {
                    let late = timeout.filter(|_| timed.check().is_err()).map(|limit| limit.as_secs_f64());
                    let status = late.map_or_else(|| Status::Failed(error.to_string()), Status::TimedOut);
                    vec![Record { status, ..Record::default() }]
                }
            };
        Ok(entrants.iter().zip(records).map(|(entrant, record)| self.labelled(entrant, record)).collect())
    }

    fn labelled(&self, entrant: &Entrant, record: Record) -> Record {
        Record {
            dataset: self.task.info.name.clone(),
            learner: entrant.info().name.clone(),
            repeat: self.repeat,
            fold: self.fold,
            key: self.task.info.key(entrant.info()),
            train_rows: self.train.n_rows(),
            test_rows: self.test.n_rows(),
            absent_classes: TrueLabels::of(&self.test).absent_classes(),
            ..record
        }
    }

    fn tuning(&self, entrant: &Entrant) -> Option<Tuning> {
        entrant.tuning.clone().map(|tuning| Tuning { scoring: self.scoring.clone(), ..tuning })
    }

    fn run_ours(&self, entrants: &[&Entrant], cancel: &Cancel) -> Result<Vec<Record>> {
        let mut learners = Vec::new();
        let mut add = |entrant: &&Entrant| {
            let start = learners.len();
            if let Candidates::Ours(own) = &entrant.candidates {
                learners.extend_from_slice(own);
            }
            start..learners.len()
        };
        let ranges: Vec<_> = entrants.iter().map(&mut add).collect();
        let Some(tuning) = self.tuning(entrants[0]) else {
            return Ok(self.fit_ours(&learners, cancel)?.into_iter().map(Record::from).collect());
        };

        // One grid holds every entrant's candidates, and each entrant chooses among its own.
        let (start, grid) = (Instant::now(), Grid::new(learners)?);
        let scores = grid.inner_scores(&self.train, None, &tuning, self.task.seed, cancel)?;
        let best = ranges
            .into_iter()
            .map(|own| Ok(grid.learners()[tuning.best(&self.train, &scores, own)?.position].clone()));
        let (chosen, elapsed) = (best.collect::<Result<Vec<_>>>()?, start.elapsed());
        let evaluations = self.fit_ours(&chosen, cancel)?;
        let record = |(at, evaluation): (usize, Evaluation)| {
            let axes = entrants[at].info().tuning.iter().flat_map(|tuning| &tuning.grid);
            let mut settings = chosen[at].full_spec().settings;
            settings.retain(|(key, _)| axes.clone().any(|(tuned, _)| tuned == key));
            tuned_record(evaluation, (settings, elapsed))
        };
        Ok(evaluations.into_iter().enumerate().map(record).collect())
    }

    /// Cold fits. Each one's time includes, in full, the sorting of columns and the growth that it shares.
    fn fit_ours(&self, learners: &[Box<dyn Learner>], cancel: &Cancel) -> Result<Vec<Evaluation>> {
        let (start, options) = (Instant::now(), fit_options(cancel));
        let ranked = self.train.train_set()?;
        if let [learner] = learners {
            let model = learner.train(&ranked, &options)?;
            return Ok(vec![self.evaluate(&model, start.elapsed(), cancel)?]);
        }
        let (sorting, mut evaluations) = (start.elapsed(), Vec::new());
        for group in growth_groups(learners)? {
            // The first model waits for the growth that all share.
            let (mut start, mut growth) = (Instant::now(), None);
            group.train(&ranked, &options, |index, model| {
                let own = start.elapsed();
                let fit_time = sorting + own + growth.unwrap_or_default();
                growth.get_or_insert(own);
                evaluations.push((index, self.evaluate(&model, fit_time, cancel)?));
                start = Instant::now();
                Ok(())
            })?;
        }
        evaluations.sort_by_key(|(index, _)| *index);
        Ok(evaluations.into_iter().map(|(_, evaluation)| evaluation).collect())
    }

    fn evaluate(&self, model: &Model, fit_time: Duration, cancel: &Cancel) -> Result<Evaluation> {
        cancel.check()?;
        let mut evaluation = evaluate(model, &self.test, &self.scoring)?;
        evaluation.scores.set(Measure::FitSeconds, fit_time.as_secs_f64());
        Ok(evaluation)
    }

    fn run_outside(
        &self,
        entrant: &Entrant,
        learner: &dyn Outside,
        grid: &[Settings],
        cancel: &Cancel,
    ) -> Result<Record> {
        let (train, seed) = (&self.train, self.task.seed);
        let fit = |settings: &Settings, train: &Dataset, test: &Dataset| {
            outside::fit(learner, settings, train, test, &self.scoring, seed, cancel)
        };
        let Some(tuning) = self.tuning(entrant) else {
            return fit(&grid[0], train, &self.test).map(Record::from);
        };
        let start = Instant::now();
        let score = |split: &Split| {
            let (inner, held) = (train.select(&split.train), train.select(&split.test));
            grid.iter().map(|settings| Ok(fit(settings, &inner, &held)?.scores)).collect()
        };
        // One at a time, as each fit is told that it may use all of this pool's threads.
        let scores: Vec<_> = tuning.splits(train, None, seed)?.iter().map(score).collect::<Result<_>>()?;
        let choice = (grid[tuning.best(train, &scores, 0..grid.len())?.position].clone(), start.elapsed());
        Ok(tuned_record(fit(&choice.0, train, &self.test)?, choice))
    }
}

fn tuned_record(mut evaluation: Evaluation, (settings, elapsed): Choice) -> Record {
    let refit = evaluation.scores.get(Measure::FitSeconds).unwrap_or(0.0);
    evaluation.scores.set(Measure::FitSeconds, elapsed.as_secs_f64() + refit);
    let chosen: Vec<_> = settings.iter().map(|(key, value)| format!("{key}={value}")).collect();
    Record { chosen: Some(chosen.join(",")), ..evaluation.into() }
}
