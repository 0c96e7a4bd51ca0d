//! Every learner on every fold of every data set, as a list of independent jobs.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tree_core::{Cancel, Error, Result};

use super::entrant::Entrant;
use super::fitting::Fold;
use super::task::Task;
use crate::measures::{Measure, TaskKind};
use crate::resampling::Resampling;
use crate::results::{FORMAT, Machine, Manifest, Record, VERSION};

/// What is to be run.
#[derive(Clone)]
pub struct Study {
    /// A title for the report.
    pub title: Option<String>,
    /// The data sets.
    pub tasks: Vec<Task>,
    /// The learners.
    pub entrants: Vec<Entrant>,
    /// What the tasks were divided by.
    pub resampling: Resampling,
    /// The measures to show, of which the first decides the verdict; see [`Measure::for_task`]. Every measure is taken.
    pub measures: Vec<Measure>,
    /// The limit on one fit, with its tuning.
    pub fit_timeout: Option<Duration>,
    /// The learner that the report tests every other against; without one, it tests all pairs.
    pub control: Option<String>,
    /// The files that it was read from. Its results never replace one.
    pub inputs: Vec<PathBuf>,
}

/// One fit and its test. It depends on no other, so any thread or machine can run it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FoldJob {
    /// A position in [`Study::tasks`].
    pub task: usize,
    /// A position in [`Study::entrants`].
    pub entrant: usize,
    /// The repeat, from 0.
    pub repeat: usize,
    /// The fold, from 0.
    pub fold: usize,
}

impl Study {
    /// A study that shows the usual measures, with no time limit.
    pub fn new(tasks: Vec<Task>, entrants: Vec<Entrant>, resampling: Resampling) -> Self {
        Self {
            title: None,
            tasks,
            entrants,
            resampling,
            measures: Vec::new(),
            fit_timeout: None,
            control: None,
            inputs: Vec::new(),
        }
    }

    /// Every job, by data set, learner, repeat and fold.
    pub fn jobs(&self) -> impl Iterator<Item = FoldJob> {
        self.tasks.iter().enumerate().flat_map(move |(task, own)| {
            let (repeats, folds) = (own.info.repeats, own.info.folds);
            let takes = move |&entrant: &usize| self.entrants[entrant].info().takes(own.info.kind());
            (0..self.entrants.len()).filter(takes).flat_map(move |entrant| {
                (0..repeats * folds).map(move |at| FoldJob {
                    task,
                    entrant,
                    repeat: at / folds,
                    fold: at % folds,
                })
            })
        })
    }

    /// Runs one job; see [`Entrant::run`].
    pub fn run_job(&self, job: FoldJob, cancel: &Cancel) -> Result<Record> {
        let FoldJob { task, entrant, repeat, fold } = job;
        self.entrants[entrant].run(&self.tasks[task], repeat, fold, self.fit_timeout, cancel)
    }

    /// Gathers the `jobs` that can share their fits, keeping the order of each batch's first.
    pub(super) fn batches(&self, jobs: &[FoldJob]) -> Vec<Vec<FoldJob>> {
        let leader = |(at, entrant): (usize, &Entrant)| {
            self.entrants.iter().position(|other| other.shares_fits_with(entrant)).unwrap_or(at)
        };
        let leaders: Vec<usize> = self.entrants.iter().enumerate().map(leader).collect();
        let (mut batches, mut places) = (Vec::<Vec<FoldJob>>::new(), HashMap::new());
        for &job in jobs {
            let place =
                *places.entry(FoldJob { entrant: leaders[job.entrant], ..job }).or_insert(batches.len());
            batches.resize_with(batches.len().max(place + 1), Vec::new);
            batches[place].push(job);
        }
        batches
    }

    /// Runs one of the [`batches`](Self::batches).
    pub(super) fn run_batch(&self, batch: &[FoldJob], cancel: &Cancel) -> Result<Vec<Record>> {
        let FoldJob { task, repeat, fold, .. } = batch[0];
        let entrants: Vec<&Entrant> = batch.iter().map(|job| &self.entrants[job.entrant]).collect();
        Fold::new(&self.tasks[task], repeat, fold)?.run(&entrants, self.fit_timeout, cancel)
    }

    /// Checks the study, and describes it.
    pub(crate) fn manifest(&self) -> Result<Manifest> {
        check_names("data set", self.tasks.iter().map(|task| &*task.info.name))?;
        check_names("learner", self.entrants.iter().map(|entrant| &*entrant.info().name))?;
        let measures = self.shown_measures()?;
        let has_work =
            |entrant: &&Entrant| self.tasks.iter().any(|task| entrant.info().takes(task.info.kind()));
        if let Some(idle) = self.entrants.iter().find(|entrant| !has_work(entrant)) {
            return Err(Error::usage(format!(
                "{} does not do {}, which is all that the study has; leave it out, or pass --task",
                idle.info().name,
                self.tasks[0].info.kind()
            )));
        }
        let threads = rayon::current_num_threads();
        // The folder must not depend on where it was made from.
        let file = self.resampling.file.as_ref().and_then(|path| path.file_name()).map(Into::into);
        let manifest = Manifest {
            format: FORMAT,
            version: VERSION.to_owned(),
            title: self.title.clone(),
            resampling: Resampling { file, ..self.resampling.clone() },
            measures,
            control: self.control.clone(),
            fit_timeout: self.fit_timeout.map(|limit| limit.as_secs_f64()),
            datasets: self.tasks.iter().map(|task| task.info.clone()).collect(),
            learners: self.entrants.iter().map(|entrant| entrant.info().clone()).collect(),
            machine: Machine {
                os: std::env::consts::OS.to_owned(),
                arch: std::env::consts::ARCH.to_owned(),
                threads,
                // The same for every job, resumed or not, so that their times can be compared.
                threads_per_fit: threads / self.jobs().take(threads).count(),
            },
        };
        self.control.iter().try_for_each(|name| manifest.check_learner(name))?;
        Ok(manifest)
    }

    /// The study's measures, and the usual ones of a kind of task that has none among them.
    fn shown_measures(&self) -> Result<Vec<Measure>> {
        let is_present = |kind: &TaskKind| self.tasks.iter().any(|task| task.info.kind() == *kind);
        let kinds: Vec<TaskKind> = TaskKind::ALL.into_iter().filter(is_present).collect();
        let mut measures = self.measures.clone();
        measures.iter().try_for_each(|measure| measure.check_suits(&kinds))?;
        for kind in kinds {
            if !measures.iter().any(|measure| measure.suits(kind)) {
                measures.extend(Measure::for_task(kind, &[]));
            }
        }
        check_names("measure", measures.iter().map(|measure| measure.name()))?;
        Ok(measures)
    }
}

fn check_names<'a>(what: &str, mut names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = HashSet::new();
    match names.find(|name| !seen.insert(*name)) {
        Some(name) => Err(Error::usage(format!("the {what} name {name:?} occurs twice; drop or rename one"))),
        None if seen.is_empty() => Err(Error::usage(format!("the study has no {what}; give at least one"))),
        None => Ok(()),
    }
}

/// Every `N`th job of a study, written `I/N` with `I` from 1 to `N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The whole study.
    pub const ALL: Self = Self { index: 1, count: 1 };

    pub(crate) fn of<T>(self, jobs: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        jobs.skip(self.index - 1).step_by(self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err(Error::usage("write I/N with I from 1 to N, such as 2/8")),
        }
    }
}
