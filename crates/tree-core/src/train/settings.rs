//! Reading and changing any learner's parameters as text.

use crate::model::Origin;
use crate::params::{Ensemble, Parameter, Preset, Setting, Spec, suggestion};
use crate::train::Learner;
use crate::{Error, Result};

/// A parameter's declaration and its value, for listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParameterInfo {
    /// The key in a spec.
    pub name: &'static str,
    /// One line on what it does.
    pub help: &'static str,
    /// The value, as a spec spells it.
    pub value: String,
    /// Whether it is the learner's own, and not one that all learners have.
    pub is_own: bool,
    /// See [`Parameter::is_active`].
    pub is_active: bool,
    /// See [`Parameter::is_after_growth`].
    pub is_after_growth: bool,
    /// See [`Parameter::grid`].
    pub grid: &'static [&'static str],
}

impl dyn Learner {
    /// Every parameter but `preset`: the learner's own, then the common ones.
    pub fn parameter_info(&self) -> Vec<ParameterInfo> {
        let mut copy = self.boxed();
        let mut parameters = copy.parameters();
        let n_own = parameters.own.len();
        let describe = |(at, parameter): (usize, &mut Parameter<'_>)| {
            let Parameter { name, help, is_active, is_after_growth, grid, .. } = *parameter;
            let value = parameter.value.write();
            ParameterInfo { name, help, value, is_own: at < n_own, is_active, is_after_growth, grid }
        };
        parameters.iter_mut().enumerate().map(describe).collect()
    }

    /// The values that tuning tries, for each active parameter that has any.
    pub fn grid(&self) -> Vec<(&'static str, &'static [&'static str])> {
        let tuned = self.parameter_info().into_iter().filter(|info| info.is_active && !info.grid.is_empty());
        tuned.map(|info| (info.name, info.grid)).collect()
    }

    /// A spec that gives this learner whatever its preset holds: the preset, and every active parameter.
    pub fn full_spec(&self) -> Spec {
        self.spec_of(self.parameter_info())
    }

    /// A short spec for this learner: its preset, and the parameters that differ from it.
    pub fn spec(&self) -> Spec {
        self.spec_of(self.changed_parameters())
    }

    /// How a model that it fitted would describe its making.
    pub fn origin(&self, is_regression: bool) -> Origin {
        let full_spec = self.full_spec();
        Origin {
            has_own_tree_kind: self.common().ensemble.kind() != Ensemble::Boosting
                && self.tree_kind(&full_spec, is_regression).is_some(),
            spec: self.spec(),
            full_spec,
        }
    }

    fn changed_parameters(&self) -> impl Iterator<Item = ParameterInfo> {
        let usual = self.reset_to(self.common().preset);
        // Boosting changes how the usual depth is spelled.
        let mut boosted_alike = usual.boxed();
        boosted_alike.common_mut().ensemble.boosting.rounds = self.common().ensemble.boosting.rounds;
        let usual = usual.parameter_info().into_iter().zip(boosted_alike.parameter_info());
        let usual = usual.map(|(plain, boosted)| if plain.name == "rounds" { plain } else { boosted });
        self.parameter_info()
            .into_iter()
            .zip(usual)
            .filter(|(own, usual)| own.value != usual.value)
            .map(|(own, _)| own)
    }

    fn spec_of(&self, parameters: impl IntoIterator<Item = ParameterInfo>) -> Spec {
        let mut settings = vec![("preset".to_owned(), self.common().preset.to_string())];
        settings.extend(
            parameters
                .into_iter()
                .filter(|info| info.is_active)
                .map(|info| (info.name.to_owned(), info.value)),
        );
        Spec { name: self.name().to_owned(), settings }
    }

    /// A checked copy with some parameters changed. A `preset` among them first resets all the others.
    pub fn with(&self, settings: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Box<dyn Learner>> {
        let learner = self.unchecked_with(settings)?;
        let is_set = |name: &&str| settings.iter().any(|(key, _)| key.as_ref() == *name);
        if let Some(name) = learner.inactive_parameters().into_iter().find(is_set) {
            return Err(learner.without_effect(name));
        }
        learner.validate()?;
        Ok(learner)
    }

    /// Like `with`, but passes over the settings that the others leave without effect.
    pub fn with_those_in_effect(&self, settings: &[(String, String)]) -> Result<Box<dyn Learner>> {
        let inactive = self.unchecked_with(settings)?.inactive_parameters();
        self.with(
            &settings
                .iter()
                .filter(|(key, _)| !inactive.contains(&key.as_str()))
                .cloned()
                .collect::<Vec<_>>(),
        )
    }

    fn inactive_parameters(&self) -> Vec<&'static str> {
        self.boxed()
            .parameters()
            .iter_mut()
            .filter(|parameter| !parameter.is_active)
            .map(|parameter| parameter.name)
            .collect()
    }

    fn unchecked_with(&self, settings: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Box<dyn Learner>> {
        let settings = || settings.iter().map(|(key, value)| (key.as_ref(), value.as_ref()));
        let mut learner = self.boxed();
        for (key, text) in settings().filter(|(key, _)| *key == "preset") {
            let mut preset = Preset::Default;
            self.read(key, text, &mut preset)?;
            learner = self.reset_to(preset);
        }
        for (key, text) in settings().filter(|(key, _)| *key != "preset") {
            let read = learner
                .parameters()
                .iter_mut()
                .find(|own| own.name == key)
                .map(|own| self.read(key, text, own.value));
            read.unwrap_or_else(|| {
                let hint = suggestion(key, self.parameter_info().iter().map(|info| info.name));
                Err(learner.refusal(format!("has no parameter {key:?}{hint}")))
            })?;
        }
        Ok(learner)
    }

    /// Refuses parameters that are out of range, or that were changed but would have no effect.
    pub fn validate(&self) -> Result<()> {
        self.common().check().and_then(|()| self.check()).map_err(|error| error.at(self.name()))?;
        if self.common().ensemble.kind() == Ensemble::Boosting && !self.abilities().regression {
            let name = self.name();
            return Err(Error::usage(format!(
                "{name} as set cannot fit numbers, and so cannot be boosted; use its default preset"
            )));
        }
        self.changed_parameters()
            .find(|info| !info.is_active)
            .map_or(Ok(()), |info| Err(self.without_effect(info.name)))
    }

    fn read(&self, key: &str, text: &str, value: &mut dyn Setting) -> Result<()> {
        value
            .read(text)
            .map_err(|expected| Error::usage(format!("{}: {key}={text}: use {expected}", self.name())))
    }

    fn without_effect(&self, key: &str) -> Error {
        self.refusal(format!("cannot use {key} with its other settings"))
    }

    fn refusal(&self, fault: String) -> Error {
        let keys: Vec<String> = self.full_spec().settings.into_iter().map(|(key, _)| key).collect();
        Error::usage(format!("{} {fault}; it takes {}", self.name(), keys.join(", ")))
    }
}
