//! A learner with checked parameters.

use isodendron::{Decay, Update};
use pyo3::prelude::*;
use tree_core::Error;
use tree_core::data::Preprocessing;
use tree_core::params::{Setting, Spec};
use tree_core::train::{FitOptions, ParameterInfo};
use tree_eval::Tuning;
use tree_eval::measures::Scoring;

use crate::error::Result;
use crate::hooks::{self, Hooks, Raised};
use crate::model::Model;
use crate::table::Table;
use crate::threads;

#[pyclass(frozen, module = "treebench._native")]
pub struct Learner(pub Box<dyn tree_core::Learner>);

#[pymethods]
impl Learner {
    #[new]
    fn new(name: String, settings: Vec<(String, String)>) -> Result<Self> {
        Ok(Self(treebench::registry().build(&Spec { name, settings })?))
    }

    #[getter]
    fn name(&self) -> &'static str {
        self.0.name()
    }

    #[getter]
    fn spec(&self) -> String {
        self.0.spec().to_string()
    }

    /// The preset, and every parameter in effect.
    #[getter]
    fn settings(&self) -> Vec<(String, String)> {
        self.0.full_spec().settings
    }

    /// Each parameter's name, value and meaning.
    #[getter]
    fn parameters(&self) -> Vec<(&'static str, String, &'static str)> {
        self.0.parameter_info().into_iter().map(|info| (info.name, info.value, info.help)).collect()
    }

    /// `hooks` are a hypothesis tree's feature ordering and its observer of epochs. Returns the model, and what is suspect
    /// in the table.
    fn fit(
        &self,
        py: Python<'_>,
        table: Table<'_>,
        n_jobs: Option<isize>,
        out_of_bag: bool,
        hooks: Hooks,
    ) -> Result<(Model, Vec<String>)> {
        if out_of_bag && self.0.common().ensemble.trees.is_none() {
            return Err(Error::usage("oob_score needs a forest; set trees").into());
        }
        let (table, raised) = (table.labelled(), Raised::default());
        let learner = hooks::attach(&*self.0, hooks, &raised).unwrap_or_else(|| self.0.clone());
        let model = threads::run(py, n_jobs, |cancel| {
            let options = FitOptions {
                preprocessing: Preprocessing::Adapt,
                out_of_bag,
                cancel: cancel.clone(),
                ..FitOptions::default()
            };
            // Making the set checks the table's shape, which looking for suspects relies on.
            let (set, conventions) = (table.train_set(&*learner)?, &table.columns.conventions);
            let suspects = table.suspects();
            // The set has its own copy of the labels and weights.
            drop(table);
            Ok((Model::from(conventions.attach(learner.train(&set, &options)?)), suspects))
        });
        raised.get().map_or(model, |exception| Err(exception.clone_ref(py).into()))
    }

    /// An isodendron that has also learnt from `table`, and the diagnostics as JSON.
    /// Of this learner's parameters, only those of updating count.
    fn update(
        &self,
        py: Python<'_>,
        model: &Model,
        table: Table<'_>,
        n_jobs: Option<isize>,
    ) -> Result<(Model, String)> {
        let (mut decay, mut max_targets) = (Decay::None, None::<usize>);
        for ParameterInfo { name, value, .. } in self.0.parameter_info() {
            match name {
                "decay" => decay.read(&value).map_err(Error::usage)?,
                "max_targets" => max_targets.read(&value).map_err(Error::usage)?,
                _ => {}
            }
        }
        let (update, table) = (Update::default().decay(decay).max_targets(max_targets), table.labelled());
        let (updated, diagnostics) =
            threads::run(py, n_jobs, |_| update.partial_fit_dataset(&model.0, &table.dataset()?))?;
        Ok((updated.into(), serde_json::to_string(&diagnostics)?))
    }
}

/// The best values of the parameters that `settings` leave open, by `measure` or else the usual one; and their score.
#[pyfunction]
pub fn tune(
    py: Python<'_>,
    name: String,
    settings: Vec<(String, String)>,
    table: Table<'_>,
    measure: Option<&str>,
    positive: Option<&str>,
    n_jobs: Option<isize>,
) -> Result<(Vec<(String, String)>, f64)> {
    let measures = measure.iter().map(|name| name.parse()).collect::<tree_core::Result<_>>()?;
    let table = table.labelled();
    threads::run(py, n_jobs, |cancel| {
        let data = table.dataset()?;
        let scoring = Scoring::new(&data.schema().classes, positive, None)?;
        let tuning = Tuning { measures, scoring, ..Tuning::default() };
        let tuned = treebench::tune(&Spec { name, settings }, &data, &tuning, cancel)?;
        Ok((tuned.chosen, tuned.score))
    })
}
