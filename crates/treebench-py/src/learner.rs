//! A learner with checked parameters.

use isodendron::{Decay, Update};
use pyo3::prelude::*;
use tree_core::data::{Preprocessing, Sample, TrainSet};
use tree_core::params::{ParameterInfo, Setting, Spec};
use tree_core::train::{AnyLearner, FitOptions};
use tree_core::{Cancel, Error, Seed};

use crate::error::Result;
use crate::hooks::{self, Hooks, Raised};
use crate::model::Model;
use crate::table::Table;
use crate::threads;

#[pyclass(frozen, module = "treebench._native")]
pub struct Learner(pub Box<dyn AnyLearner>);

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
        self.0.parameters().into_iter().map(|info| (info.name, info.value, info.help)).collect()
    }

    /// `hooks` are a hypothesis tree's feature ordering and its observer of epochs.
    fn fit(
        &self,
        py: Python<'_>,
        table: Table<'_>,
        n_jobs: Option<isize>,
        out_of_bag: bool,
        least_leaf_share: f64,
        hooks: Hooks,
    ) -> Result<Model> {
        if out_of_bag && self.0.common().trees.is_none() {
            return Err(Error::usage("oob_score needs a forest; set trees").into());
        }
        let (table, raised) = (table.labelled(), Raised::default());
        let learner = hooks::attach(&*self.0, hooks, &raised).unwrap_or_else(|| self.0.clone());
        let model = threads::run(py, n_jobs, |cancel| {
            let options =
                FitOptions { preprocessing: Preprocessing::Adapt, out_of_bag, cancel: cancel.clone() };
            let set = table.train_set()?;
            with_least_leaf(learner, least_leaf_share, &set)?.fit(&set, &options)
        });
        raised.get().map_or(model.map(Model), |exception| Err(exception.clone_ref(py).into()))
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
        for ParameterInfo { name, value, .. } in self.0.parameters() {
            match name {
                "decay" => decay.read(&value).map_err(Error::usage)?,
                "max_targets" => max_targets.read(&value).map_err(Error::usage)?,
                _ => {}
            }
        }
        let (update, table) = (Update::default().decay(decay).max_targets(max_targets), table.labelled());
        let (updated, diagnostics) =
            threads::run(py, n_jobs, |_| update.partial_fit_dataset(&model.0, &table.dataset()?))?;
        Ok((Model(updated), serde_json::to_string(&diagnostics)?))
    }
}

/// scikit-learn's `min_weight_fraction_leaf`: raises `min_samples_leaf` to that `share` of the training weight.
fn with_least_leaf(
    learner: Box<dyn AnyLearner>,
    share: f64,
    set: &TrainSet,
) -> tree_core::Result<Box<dyn AnyLearner>> {
    if share == 0.0 {
        return Ok(learner);
    } else if !(0.0..=0.5).contains(&share) {
        return Err(Error::usage(format!("min_weight_fraction_leaf={share}: use a share from 0 to 0.5")));
    }
    let shared = learner.common();
    let total = Sample::new(set, &shared.class_weight, Seed::new(0), Cancel::default())?.total_weight();
    let least = shared.min_samples_leaf.max((share * total).ceil() as usize);
    learner
        .with(&[("min_samples_leaf", least.to_string())])
        .map_err(|error| error.at("min_weight_fraction_leaf"))
}
