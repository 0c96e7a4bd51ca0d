//! A Python estimator as an outside learner, run in this process.

use std::ffi::CString;

use numpy::{PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use tree_core::{Error, Result};
use tree_eval::{Answer, Job, Outside};

use crate::table;

/// The module through which the command line runs scikit-learn classes, so that both treat them alike.
pub fn adapter(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    let source = CString::new(tree_eval::outside::Program::SKLEARN_ADAPTER)?;
    PyModule::from_code(py, &source, c"sklearn_adapter.py", c"treebench._sklearn_adapter")
}

/// Python's `Outsider`.
#[derive(FromPyObject)]
pub struct Outsider {
    pub name: String,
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

    fn answer(&self, job: &Job<'_>) -> Result<Answer> {
        let call = |py: Python<'_>| {
            let arguments = (
                job.schema.features.iter().map(table::column).collect::<Vec<_>>(),
                job.schema.classes.len(),
                job.train.to_pyarray(py),
                job.labels.to_pyarray(py),
                job.weights.map(|weights| weights.to_pyarray(py)),
                job.test.to_pyarray(py),
                job.seed,
            );
            let (probabilities, details): (PyReadonlyArray2<'_, f64>, String) =
                self.answer.bind(py).call1(arguments)?.extract()?;
            PyResult::Ok((probabilities.as_array().to_owned(), details))
        };
        let (probabilities, details) =
            Python::attach(|py| call(py).map_err(|exception| Error::model(exception.to_string())))?;
        let details = serde_json::from_str(&details).map_err(|cause| Error::model(cause.to_string()))?;
        Ok(Answer { probabilities, details })
    }
}
