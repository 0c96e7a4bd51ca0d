//! Studies and their results. Plans and their entries come as JSON, with the keys of a study file.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyType;
use serde::de::DeserializeOwned;
use tree_core::Error;
use tree_core::params::Setting;
use tree_eval::study::FoldJob;
use tree_eval::{Entrant, Existing, Run, Shard};
use tree_report::{Format, Options, Report};
use treebench::{DataEntry, Plan};

use crate::error::Result;
use crate::frame::Frame;
use crate::outside::Outsider;
use crate::threads;

/// Going through a value keeps line numbers, which would mean nothing to the caller, out of errors.
fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    Ok(serde_json::from_value(serde_json::from_str(json)?)?)
}

/// A data set with its folds.
#[pyclass(frozen, module = "treebench._native")]
pub struct Task(tree_eval::Task);

#[pymethods]
impl Task {
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> Result<Self> {
        threads::run(py, None, |_| tree_eval::Task::from_bytes(bytes).map(Self))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyType>, (Vec<u8>,))> {
        Ok((py.get_type::<Self>(), (self.to_bytes(py)?,)))
    }

    /// Dask weighs moving a task to a worker by this.
    fn __sizeof__(&self) -> usize {
        self.0.info().rows * self.0.info().features * size_of::<f64>()
    }

    fn to_bytes(&self, py: Python<'_>) -> Result<Vec<u8>> {
        threads::run(py, None, |_| self.0.to_bytes())
    }

    /// The tasks of the plan's own data, and what a user should know of them.
    #[staticmethod]
    fn read(py: Python<'_>, plan: &str, n_jobs: Option<isize>) -> Result<(Vec<Self>, Vec<String>)> {
        let (plan, mut notices): (Plan, _) = (parse(plan)?, Vec::new());
        let plan = Plan { saves_memory: true, ..plan };
        let tasks = threads::run(py, n_jobs, |_| plan.tasks(|notice| notices.push(notice)))?;
        Ok((tasks.into_iter().map(Self).collect(), notices))
    }

    /// The task of the data `entry`, whose table and test rows may be frames; and what a user should know of it.
    #[staticmethod]
    fn divide(
        py: Python<'_>,
        plan: &str,
        entry: &str,
        frame: Option<Frame<'_>>,
        test: Option<Frame<'_>>,
        n_jobs: Option<isize>,
    ) -> Result<(Self, Vec<String>)> {
        let (plan, entry, mut notices): (Plan, DataEntry, _) = (parse(plan)?, parse(entry)?, Vec::new());
        let table = frame.map(|frame| frame.source(&entry.source.to_string_lossy())).transpose()?;
        let test = test.map(|frame| frame.source("test")).transpose()?;
        let task =
            threads::run(py, n_jobs, |_| plan.task_of(&entry, table, test, |notice| notices.push(notice)))?;
        Ok((Self(task), notices))
    }
}

#[derive(FromPyObject)]
enum Contender {
    Entry(String),
    Outsider(Outsider),
}

/// A study's settings and learners, checked and ready for any tasks.
#[pyclass(frozen, module = "treebench._native")]
pub struct Study {
    plan: Plan,
    entrants: Vec<Entrant>,
    /// The positions of the entrants that are Python estimators.
    outsiders: Vec<usize>,
    notices: Vec<String>,
}

#[pymethods]
impl Study {
    #[new]
    fn new(plan: &str, learners: Vec<Contender>) -> Result<Self> {
        let plan: Plan = parse(plan)?;
        let mut entrants = if learners.is_empty() { plan.entrants()? } else { Vec::new() };
        let mut outsiders = Vec::new();
        for learner in learners {
            match learner {
                Contender::Entry(entry) => {
                    entrants.extend(Plan { learners: vec![parse(&entry)?], ..plan.clone() }.entrants()?);
                }
                Contender::Outsider(outsider) => {
                    let (name, entry, start) =
                        (outsider.name.clone(), parse(&outsider.entry)?, entrants.len());
                    entrants.extend(plan.outside_entrants(&name, Arc::new(outsider), &entry)?);
                    outsiders.extend(start..entrants.len());
                }
            }
        }
        let study = plan.assemble(Vec::new(), entrants)?;
        Ok(Self { notices: plan.notices(&study), plan, entrants: study.entrants, outsiders })
    }

    /// The record of one job, as JSON.
    fn run_job(
        &self,
        py: Python<'_>,
        task: &Task,
        learner: &str,
        repeat: usize,
        fold: usize,
    ) -> Result<String> {
        let study = self.plan.assemble(vec![task.0.clone()], self.entrants.clone())?;
        let entrant = study.entrants.iter().position(|own| own.info().name == learner);
        let job = FoldJob {
            task: 0,
            entrant: entrant
                .ok_or_else(|| Error::usage(format!("this worker has no learner {learner:?}")))?,
            repeat,
            fold,
        };
        Ok(serde_json::to_string(&threads::run(py, None, |cancel| study.run_job(job, cancel))?)?)
    }

    /// Runs what `out` lacks: on threads, or through `scheduler`, which turns jobs into an iterator of records.
    fn run(
        &self,
        py: Python<'_>,
        tasks: Vec<PyRef<'_, Task>>,
        n_jobs: Option<isize>,
        saving: (Option<PathBuf>, bool, Vec<PathBuf>),
        options: (Option<f64>, Option<f64>, bool),
        scheduler: Option<Bound<'_, PyAny>>,
    ) -> Result<Results> {
        let mut study =
            self.plan.assemble(tasks.iter().map(|task| task.0.clone()).collect(), self.entrants.clone())?;
        let ((out, overwrite, inputs), (alpha, rope, nemenyi)) = (saving, options);
        study.inputs.extend(inputs);
        let options = Options { alpha: alpha.unwrap_or(Options::default().alpha), rope, nemenyi };
        options.check()?;
        let existing = if overwrite { Existing::Overwrite } else { Existing::Refuse };
        // The manifest records this pool's size, and a worker gives each job one thread.
        let mut run = threads::run(py, n_jobs.filter(|_| scheduler.is_none()), |_| match &out {
            Some(folder) => Run::in_folder(&study, folder, existing),
            None => Run::in_memory(&study),
        })?;
        let logger = py.import("logging")?.call_method1("getLogger", ("treebench",))?;
        for notice in self.notices.iter().chain(&tree_report::outlook(run.manifest(), options)?) {
            logger.call_method1("warning", ("%s", notice))?;
        }
        let pending = run.pending(Shard::ALL);
        if let Some(scheduler) = scheduler {
            let jobs: Vec<_> = pending
                .iter()
                .map(|p| (p.task, &study.entrants[p.entrant].info().name, p.repeat, p.fold))
                .collect();
            for record in scheduler.call1((jobs,))?.try_iter()? {
                run.add(serde_json::from_str(&record?.extract::<String>()?)?)?;
            }
        } else {
            // Side by side, Python estimators would count each other's hold on the GIL as their own time.
            let (theirs, ours): (Vec<_>, Vec<_>) =
                pending.into_iter().partition(|job| self.outsiders.contains(&job.entrant));
            threads::run(py, n_jobs, |cancel| run.execute(&ours, cancel, |_| {}))?;
            let threads = Some(run.manifest().machine.threads_per_fit as isize);
            for job in theirs {
                run.add(threads::run(py, threads, |cancel| study.run_job(job, cancel))?)?;
            }
        }
        Ok(Results { results: threads::run(py, n_jobs, |_| run.finish())?, options, n_jobs })
    }
}

#[pyclass(frozen, module = "treebench._native")]
pub struct Results {
    results: tree_eval::Results,
    options: Options,
    n_jobs: Option<isize>,
}

#[pymethods]
impl Results {
    fn scores_csv(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let mut csv = Vec::new();
        py.detach(|| self.results.write_scores(&mut csv))?;
        Ok(csv)
    }

    fn predictions_csv(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let mut csv = Vec::new();
        py.detach(|| self.results.write_predictions(&mut csv))?;
        Ok(csv)
    }

    fn render(&self, py: Python<'_>, name: &str) -> Result<String> {
        if name == "html" {
            return self.with_report(py, |report| report.html());
        }
        let mut format = Format::Table;
        format
            .read(name)
            .map_err(|expected| Error::usage(format!("format {name:?}: use {expected}, html")))?;
        self.with_report(py, |report| Ok(report.render(format)))
    }

    fn write_report(&self, py: Python<'_>, folder: PathBuf) -> Result<()> {
        self.with_report(py, |report| report.write(&folder))
    }

    fn save(&self, py: Python<'_>, folder: PathBuf, overwrite: bool) -> Result<()> {
        let existing = if overwrite { Existing::Overwrite } else { Existing::Refuse };
        threads::run(py, self.n_jobs, |_| self.results.save(&folder, existing))
    }
}

impl Results {
    fn with_report<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(Report<'_>) -> tree_core::Result<T> + Send,
    ) -> Result<T> {
        threads::run(py, self.n_jobs, |_| work(Report::new(&self.results, self.options)?))
    }
}
