//! A Python estimator as an outside learner, run in this process.

use std::ffi::CString;

use numpy::{PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use tree_core::{Error, Result};
use tree_eval::measures::TaskKind;
use tree_eval::{Answer, Job, Outside};

use crate::table;

/// The module through which the command line runs scikit-learn classes, so that both treat them alike.
pub fn adapter(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    let load = |(name, source): (&str, &str)| {
        let name = CString::new(name)?;
        PyModule::from_code(py, &CString::new(source)?, &name, &name)
    };
    let [libraries, adapter] = tree_eval::outside::PYTHON_ADAPTER;
    load(libraries).and_then(|_| load(adapter))
}

/// Python's `Outsider`.
#[derive(FromPyObject)]
pub struct Outsider {
    pub name: String,
    /// Its grid and size, as a study file's entry in JSON.
    pub entry: String,
    task: Option<String>,
    description: String,
    fingerprint: String,
    answer: Py<PyAny>,
}

impl Outside for Outsider {
    fn description(&self) -> String {
        self.description.clone()
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    fn only(&self) -> Option<TaskKind> {
        TaskKind::ALL.into_iter().find(|kind| self.task == Some(kind.to_string()))
    }

    fn answer(&self, job: &Job<'_>) -> Result<Answer> {
        let call = |py: Python<'_>| {
            let arguments = (
                job.schema.features.iter().map(table::column).collect::<Vec<_>>(),
                &job.schema.classes,
                job.train.to_pyarray(py),
                job.targets().to_pyarray(py),
                job.weights.map(|weights| weights.to_pyarray(py)),
                job.test.to_pyarray(py),
                job.seed,
                rayon::current_num_threads(),
                job.settings,
            );
            let (table, details): (PyReadonlyArray2<'_, f64>, String) =
                self.answer.bind(py).call1(arguments)?.extract()?;
            PyResult::Ok((table.as_array().to_owned(), details))
        };
        let (table, details) =
            Python::attach(|py| call(py).map_err(|exception| Error::model(exception.to_string())))?;
        let details = serde_json::from_str(&details).map_err(|cause| Error::model(cause.to_string()))?;
        Ok(Answer::from_adapter(table.view(), job.task(), details))
    }
}
