//! From a learner's entry to the forms that a study runs: at each size, as it is and tuned.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use tree_core::params::{Ensemble, Spec};
use tree_core::{ClassWeight, Error, Result};
use tree_eval::measures::TaskKind;
use tree_eval::outside::{Limited, Program, PythonClass};
use tree_eval::tuning::Axes;
use tree_eval::{Entrant, Outside, Tuning};

use super::learners::{GridEntry, LearnerEntry};
use crate::registry;
use crate::tuned::ready_axes;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const MAX_SIZE: &str = "max_size";

/// What a plan says about all of its learners.
pub(super) struct Expansion<'a> {
    pub tune: bool,
    pub tuning: Tuning,
    pub sizes: &'a [usize],
    pub python: Option<&'a str>,
    pub directory: &'a Path,
}

/// For classes, and for numbers.
const BASELINES: [&str; 2] = ["majority", "mean"];

/// Every learner and short name in the registry, but the baselines.
pub(super) fn ours() -> Vec<LearnerEntry> {
    let names = registry().learners().iter().map(|learner| learner.name());
    let names = names.chain(registry().aliases().iter().map(|(alias, _)| *alias));
    names.filter(|name| !BASELINES.contains(name)).map(Into::into).collect()
}

pub(super) fn baseline(task: TaskKind) -> LearnerEntry {
    BASELINES[task as usize].into()
}

impl Expansion<'_> {
    pub fn of_entry(&self, entry: &LearnerEntry) -> Result<Vec<Entrant>> {
        let ready = entry.ready(self.tune)?;
        let entry = ready.as_ref().unwrap_or(entry);
        let named = |usual: &str| entry.name.clone().unwrap_or_else(|| usual.to_owned());
        let (parameters, python, regressor) =
            (entry.parameters.clone(), entry.python.as_deref(), entry.regressor.as_deref());
        let has_class_keys = python.or(regressor).is_some();
        match (&entry.spec, &entry.class, &entry.command) {
            (Some(text), None, None) if !has_class_keys && parameters.is_empty() && entry.size.is_none() => {
                self.of_spec(&named(text), text.parse()?, &entry.grid)
            }
            (None, Some(class), None) => {
                let name = named(class.rsplit('.').next().unwrap_or(class));
                let python = python.or(self.python).unwrap_or(PYTHON);
                let learner = PythonClass::new(python, class, regressor, parameters, self.directory);
                self.of_outside(&name, Arc::new(learner.map_err(|error| error.at(&name))?), entry)
            }
            (None, None, Some(command)) if !has_class_keys => {
                let name = named(&command.join(" "));
                let learner = Program::new(command.clone(), parameters, self.directory);
                self.of_outside(&name, Arc::new(learner.map_err(|error| error.at(&name))?), entry)
            }
            _ => Err(Error::usage(format!(
                "{}: give a spec alone, a class (with python and parameters), or a command (with parameters)",
                named("a learner")
            ))),
        }
    }

    fn of_spec(&self, name: &str, spec: Spec, grid: &GridEntry) -> Result<Vec<Entrant>> {
        let learner = registry().build(&spec)?;
        if let Some(task) = TaskKind::ALL.into_iter().find(|&task| BASELINES[task as usize] == learner.name())
        {
            let is_plain = learner.common().class_weight == ClassWeight::None;
            let entrant = Entrant::new(name, learner).only_for(task);
            return self.with_tuned(if is_plain { entrant.into_baseline() } else { entrant }, axes(grid));
        }
        let forms = |name: &str, spec: &Spec, mark: &dyn Fn(Entrant) -> Entrant| {
            let learner = registry().build(spec)?;
            let axes = if grid.is_empty() && self.tune { ready_axes(spec)? } else { axes(grid) };
            self.with_tuned(mark(Entrant::new(name, learner)), axes)
        };
        let limited = |size: usize| {
            let mut spec = spec.clone();
            spec.settings.push((MAX_SIZE.into(), size.to_string()));
            spec
        };
        let has_own_limit =
            grid.contains_key(MAX_SIZE) || spec.settings.iter().any(|(key, _)| key == MAX_SIZE);
        // In an ensemble, the limit would be on each tree.
        let is_single = learner.common().ensemble.kind() == Ensemble::Single;
        if has_own_limit
            || !is_single
            || self.sizes.first().is_none_or(|&size| registry().build(&limited(size)).is_err())
        {
            return forms(name, &spec, &|entrant| entrant);
        }
        let at_size =
            |&size: &usize| forms(&sized(name, size), &limited(size), &|entrant| entrant.at_size(name, size));
        Ok(self.sizes.iter().map(at_size).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Of `entry`, only the grid and the size are read.
    pub fn of_outside(
        &self,
        name: &str,
        learner: Arc<dyn Outside>,
        entry: &LearnerEntry,
    ) -> Result<Vec<Entrant>> {
        let Some(size) = entry.size.as_ref().filter(|_| !self.sizes.is_empty()) else {
            return self.with_tuned(Entrant::outside(name, learner), axes(&entry.grid));
        };
        let mut grid = axes(if size.grid.is_empty() { &entry.grid } else { &size.grid });
        grid.retain(|(key, _)| *key != size.parameter);
        let at_size = |&max_size: &usize| {
            let limited = Limited {
                learner: Arc::clone(&learner),
                max_size,
                parameter: size.parameter.clone(),
                unit: size.unit,
                settings: size.parameters.iter().map(|(key, value)| (key.clone(), text(value))).collect(),
            };
            let entrant = Entrant::outside(&sized(name, max_size), Arc::new(limited));
            self.with_tuned(entrant.at_size(name, max_size), grid.clone())
        };
        Ok(self.sizes.iter().map(at_size).collect::<Result<Vec<_>>>()?.concat())
    }

    /// The learner as it is, and then tuned if there are any `axes`.
    fn with_tuned(&self, plain: Entrant, axes: Axes) -> Result<Vec<Entrant>> {
        if axes.is_empty() {
            return Ok(vec![plain]);
        }
        let name = plain.info().name.clone() + Entrant::TUNED;
        let tuned = plain.tuned(&name, axes, self.tuning.clone()).map_err(|error| error.at(name))?;
        Ok(vec![plain, tuned])
    }
}

/// `name` with the limit added as a spec would have it.
fn sized(name: &str, max_size: usize) -> String {
    format!("{name}{}{MAX_SIZE}={max_size}", if name.contains(':') { ',' } else { ':' })
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn axes(grid: &GridEntry) -> Axes {
    grid.iter().map(|(key, values)| (key.clone(), values.iter().map(text).collect())).collect()
}
