//! The learners of a plan, as a study file gives them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};
use tree_core::params::Spec;
use tree_core::{Error, Result};
use tree_eval::outside::SizeUnit;

use super::shorthand;

/// The values to tune over, per parameter.
pub type GridEntry = BTreeMap<String, Vec<Value>>;

/// A learner of a [`Plan`](crate::Plan): a `spec`, a scikit-learn-style `class` or a `command`. A string is a spec.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LearnerEntry {
    /// Its name in the results; by default the spec, the class's own name or the command.
    pub name: Option<String>,
    /// One of our learners or a ready outside one, as `name:key=value,key=value`.
    pub spec: Option<String>,
    /// A Python class, as `module.Class`.
    pub class: Option<String>,
    /// The class to use in its place where the label is a number.
    pub regressor: Option<String>,
    /// The interpreter that has the class.
    pub python: Option<String>,
    /// A program and its arguments.
    pub command: Option<Vec<String>>,
    /// What a class or a command is given.
    pub parameters: Map<String, Value>,
    /// With any values here, the learner runs both as it is and tuned.
    pub grid: GridEntry,
    /// How a class or a command is held to a size.
    #[serde(deserialize_with = "shorthand::optional")]
    pub size: Option<SizeEntry>,
}

/// How an outside learner is held to a size. A string is the parameter.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SizeEntry {
    /// The parameter that limits it.
    pub parameter: String,
    /// What the parameter counts.
    #[serde(default)]
    pub unit: SizeUnit,
    /// Parameters that apply only under a limit.
    #[serde(default)]
    pub parameters: Map<String, Value>,
    /// The grid to use under a limit, if not the learner's.
    #[serde(default)]
    pub grid: GridEntry,
}

impl From<&str> for LearnerEntry {
    fn from(spec: &str) -> Self {
        Self { spec: Some(spec.to_owned()), ..Self::default() }
    }
}

impl From<&str> for SizeEntry {
    fn from(parameter: &str) -> Self {
        Self { parameter: parameter.to_owned(), ..Self::default() }
    }
}

impl LearnerEntry {
    /// The entry of the ready outside learner that its spec names, if it names one. The ready grids are used only
    /// if the study is to `tune`, and leave alone the parameters that this entry sets.
    pub(super) fn ready(&self, tune: bool) -> Result<Option<Self>> {
        let (Some(text), None, None, None) = (&self.spec, &self.class, &self.regressor, &self.command) else {
            return Ok(None);
        };
        let spec: Spec = text.parse()?;
        let mut all: BTreeMap<String, Self> =
            toml::from_str(include_str!("ready.toml")).map_err(|cause| Error::usage(cause.to_string()))?;
        let Some(mut ready) = all.remove(&spec.name) else { return Ok(None) };
        let parse = |(key, text): (String, String)| (key, text.parse().unwrap_or_else(|_| text.into()));
        let given: Map<String, Value> =
            spec.settings.into_iter().map(parse).chain(self.parameters.clone()).collect();
        let settle = |grid: &mut GridEntry| match self.grid.is_empty() {
            true => grid.retain(|key, _| tune && !given.contains_key(key)),
            false => *grid = self.grid.clone(),
        };
        settle(&mut ready.grid);
        ready.size.take_if(|size| given.contains_key(&size.parameter));
        if let Some(size) = &mut ready.size {
            settle(&mut size.grid);
            size.parameters.retain(|key, _| !given.contains_key(key));
        }
        ready.parameters.extend(given);
        Ok(Some(Self {
            name: self.name.clone().or_else(|| Some(text.clone())),
            python: self.python.clone(),
            size: self.size.clone().or(ready.size),
            ..ready
        }))
    }
}
