//! Outside learners that are scikit-learn-style classes.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tree_core::{Cancel, Error, Result};

use super::learner::{Answer, Job, Outside, with_parameters};
use super::process::Invocation;
use super::worker::{BOOTSTRAP, Worker};
use crate::measures::TaskKind;

/// A class with scikit-learn's `fit` and `predict`, such as `sklearn.tree.DecisionTreeClassifier`. Its Python
/// processes are kept from one fit to the next, and end when it is dropped.
#[derive(Debug)]
pub struct PythonClass {
    python: Invocation,
    class: String,
    /// The class for a numeric label, if that is another.
    regressor: Option<String>,
    parameters: Map<String, Value>,
    about: About,
    idle: Mutex<Vec<Worker>>,
}

#[derive(Debug, Default, Deserialize)]
struct About {
    version: String,
    /// A digest of its source.
    code: String,
    task: Option<TaskKind>,
}

impl PythonClass {
    /// `class`, and `regressor` for numeric labels if it is given, run by the interpreter `python` in `directory`.
    /// It fails if one cannot be made with `parameters`.
    pub fn new(
        python: &str,
        class: &str,
        regressor: Option<&str>,
        parameters: Map<String, Value>,
        directory: &Path,
    ) -> Result<Self> {
        let mut learner = Self {
            python: Invocation::new([python, "-c", BOOTSTRAP].map(String::from).into(), directory)?,
            class: class.to_owned(),
            regressor: regressor.map(String::from),
            parameters,
            about: About::default(),
            idle: Mutex::default(),
        };
        let describe = |class: &str| {
            let request = json!({"class": class, "parameters": learner.parameters});
            let (about, _) =
                learner.ask(request, &[], &Cancel::default()).map_err(|error| error.at(python))?;
            serde_json::from_value::<About>(about).map_err(|cause| Error::model(cause.to_string()))
        };
        let mut about = describe(class)?;
        if let Some(regressor) = regressor {
            (about.code, about.task) = (about.code + &describe(regressor)?.code, None);
        }
        learner.about = about;
        // That process was not held to a fit's threads.
        learner.idle = Mutex::default();
        Ok(learner)
    }

    fn ask(
        &self,
        request: Value,
        tables: &[ArrayView2<'_, f64>],
        cancel: &Cancel,
    ) -> Result<(Value, Array2<f64>)> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = idle().pop().filter(|worker| worker.threads == rayon::current_num_threads());
        let worker = kept.map_or_else(|| Worker::start(&self.python), Ok);
        let mut worker = worker.map_err(|cause| self.python.cannot_run(cause))?;
        let outcome = worker.ask(&self.python, request, tables, cancel)?;
        idle().push(worker);
        outcome.map_err(Error::model)
    }
}

impl Outside for PythonClass {
    fn description(&self) -> String {
        let regressor = self.regressor.as_ref().map(|class| format!(" or {class}")).unwrap_or_default();
        with_parameters(&format!("{}{regressor} {}", self.class, self.about.version), &self.parameters)
    }

    fn fingerprint(&self) -> String {
        self.about.code.clone()
    }

    fn only(&self) -> Option<TaskKind> {
        self.about.task
    }

    fn answer(&self, job: &Job<'_>) -> Result<Answer> {
        let categories = job.schema.features.iter().map(|feature| feature.categories().map(<[_]>::len));
        let request = json!({
            "class": self.regressor.as_ref().filter(|_| job.task() == TaskKind::Regression).unwrap_or(&self.class),
            "parameters": job.parameters(&self.parameters),
            "n_categories": categories.collect::<Vec<_>>(),
            "classes": job.schema.classes,
            "seed": job.seed,
            "threads": rayon::current_num_threads(),
        });
        let targets = job.targets();
        let [targets, weights] = [&targets[..], job.weights.unwrap_or_default()]
            .map(|cells| ArrayView1::from(cells).insert_axis(Axis(1)));
        let (details, table) =
            self.ask(request, &[job.train.view(), job.test.view(), targets, weights], job.cancel)?;
        let details = serde_json::from_value(details).map_err(|cause| Error::model(cause.to_string()))?;
        Ok(Answer::from_adapter(table.view(), job.task(), details))
    }
}
