//! The learners of a plan.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};
use tree_core::params::Spec;
use tree_core::{ClassWeight, Error, Learner, Result};
use tree_eval::Entrant;
use tree_eval::outside::Program;
use tree_eval::tuning::Axes;

use crate::{Majority, Plan, registry};

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// A learner of a [`Plan`]: a `spec`, a scikit-learn-style `class` or a `command`. A string is a spec.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LearnerEntry {
    /// Its name in the results; by default the spec, the class's own name or the command.
    pub name: Option<String>,
    /// One of our learners, as `name:key=value,key=value`.
    pub spec: Option<String>,
    /// A Python class, as `module.Class`.
    pub class: Option<String>,
    /// The interpreter that has the class.
    pub python: Option<String>,
    /// A program and its arguments.
    pub command: Option<Vec<String>>,
    /// What a class or a command is given.
    pub parameters: Map<String, Value>,
    /// The values to tune over. With any, the learner runs both as it is and tuned.
    pub grid: BTreeMap<String, Vec<Value>>,
}

impl From<&str> for LearnerEntry {
    fn from(spec: &str) -> Self {
        Self { spec: Some(spec.to_owned()), ..Self::default() }
    }
}

/// Every learner and short name in the registry, but the baseline.
pub(super) fn ours() -> Vec<LearnerEntry> {
    let names = registry().learners().iter().map(|learner| learner.name());
    let names = names.chain(registry().aliases().iter().map(|(alias, _)| *alias));
    names.filter(|name| *name != Majority::NAME).map(Into::into).collect()
}

pub(super) fn baseline() -> LearnerEntry {
    Majority::NAME.into()
}

impl LearnerEntry {
    /// The learner as it is, and then tuned if it has a grid.
    pub(super) fn entrants(&self, plan: &Plan) -> Result<Vec<Entrant>> {
        let (plain, ready_grid) = self.plain(plan)?;
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let own = self.grid.iter().map(|(key, values)| (key.clone(), values.iter().map(text).collect()));
        let axes: Axes = if self.grid.is_empty() && plan.tune { ready_grid } else { own.collect() };
        if axes.is_empty() {
            return Ok(vec![plain]);
        }
        let name = plain.info().name.clone() + Entrant::TUNED;
        let tuned = plain.tuned(&name, axes, plan.tuning).map_err(|error| error.at(name))?;
        Ok(vec![plain, tuned])
    }

    /// The learner with its ready grid, which leaves alone what the spec sets.
    fn plain(&self, plan: &Plan) -> Result<(Entrant, Axes)> {
        let named = |usual: &str| self.name.clone().unwrap_or_else(|| usual.to_owned());
        let outside = |name: String, program: Result<Program>| {
            Ok((Entrant::outside(&name, Arc::new(program.map_err(|error| error.at(&name))?)), Axes::new()))
        };
        let parameters = self.parameters.clone();
        match (&self.spec, &self.class, &self.command, self.python.as_deref()) {
            (Some(text), None, None, None) if parameters.is_empty() => {
                let spec: Spec = text.parse()?;
                let learner = registry().build(&spec)?;
                let is_free = |key: &str| spec.settings.iter().all(|(set, _)| set != key);
                let free = learner.grid().into_iter().filter(|(key, _)| is_free(key));
                let axes = free.map(|(key, values)| (key.into(), values.iter().map(|&v| v.into()).collect()));
                let is_baseline =
                    learner.name() == Majority::NAME && learner.common().class_weight == ClassWeight::None;
                let entrant = Entrant::new(&named(text), learner.clone());
                Ok((if is_baseline { entrant.into_baseline() } else { entrant }, axes.collect()))
            }
            (None, Some(class), None, python) => outside(
                named(class.rsplit('.').next().unwrap_or(class)),
                Program::sklearn(python.unwrap_or(PYTHON), class, parameters, &plan.directory),
            ),
            (None, None, Some(command), None) => {
                outside(named(&command.join(" ")), Program::new(command.clone(), parameters, &plan.directory))
            }
            _ => Err(Error::usage(format!(
                "{}: give a spec alone, a class (with python and parameters), or a command (with parameters)",
                named("a learner")
            ))),
        }
    }
}
