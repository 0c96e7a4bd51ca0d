//! Learners by name: `name:key=value,key=value`.

use std::fmt;

use crate::params::{Parameter, Preset, Setting};
use crate::train::{AnyLearner, Learner};
use crate::{Error, Result};

/// The text that names a learner, taken apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    /// The learner's name.
    pub name: String,
    /// Keys and values, as written.
    pub settings: Vec<(String, String)>,
}

impl std::str::FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, rest) = text.split_once(':').unwrap_or((text, ""));
        let mut settings: Vec<(String, String)> = Vec::new();
        for item in rest.split(',').filter(|item| !item.trim().is_empty()) {
            let Some((key, value)) = item.split_once('=') else {
                return Err(Error::usage(format!(
                    "learner {text:?}: {item:?} has no value; write key=value"
                )));
            };
            let key = key.trim();
            if settings.iter().any(|(earlier, _)| earlier == key) {
                return Err(Error::usage(format!("learner {text:?} sets {key} twice; keep one")));
            }
            settings.push((key.to_owned(), value.trim().to_owned()));
        }
        Ok(Self { name: name.trim().to_owned(), settings })
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        for (at, (key, value)) in self.settings.iter().enumerate() {
            write!(f, "{}{key}={value}", if at == 0 { ':' } else { ',' })?;
        }
        Ok(())
    }
}

/// A parameter and its value, for listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParameterInfo {
    /// The key in a spec.
    pub name: &'static str,
    /// One line on what it does.
    pub help: &'static str,
    /// The value, as a spec spells it.
    pub value: String,
    /// Whether it is the learner's own, and not one of the [`CommonParams`](crate::CommonParams).
    pub own: bool,
    /// Whether it has any effect, given the other parameters.
    pub honoured: bool,
}

impl dyn AnyLearner {
    /// Every parameter but `preset`: the learner's own, then the shared.
    pub fn parameters(&self) -> Vec<ParameterInfo> {
        let describe = |Parameter { name, help, value }: Parameter<'_>, own| ParameterInfo {
            name,
            help,
            value: value.write(),
            own,
            honoured: self.has_effect(name),
        };
        let mut copy = self.boxed();
        let mut all: Vec<_> = copy.own_parameters().into_iter().map(|p| describe(p, true)).collect();
        all.extend(copy.shared_parameters_mut().parameters().into_iter().map(|p| describe(p, false)));
        all
    }

    /// A spec that gives this learner whatever its preset holds: the preset, and every parameter in effect.
    pub fn full_spec(&self) -> Spec {
        self.spec_of(self.parameters())
    }

    /// A short spec for this learner: its preset, and the parameters that differ from it.
    pub fn spec(&self) -> Spec {
        let usual = self.reset_to(self.common().preset).parameters();
        let differing =
            self.parameters().into_iter().zip(usual).filter(|(own, usual)| own.value != usual.value);
        self.spec_of(differing.map(|(own, _)| own))
    }

    fn spec_of(&self, parameters: impl IntoIterator<Item = ParameterInfo>) -> Spec {
        let mut settings = vec![("preset".to_owned(), self.common().preset.to_string())];
        settings.extend(parameters.into_iter().filter(|p| p.honoured).map(|p| (p.name.to_owned(), p.value)));
        Spec { name: self.name().to_owned(), settings }
    }

    /// A checked copy with some parameters changed. A `preset` among them first resets all the others.
    pub fn with(&self, settings: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Box<dyn AnyLearner>> {
        let learner = self.unchecked_with(settings)?;
        let mut keys = settings.iter().map(|(key, _)| key.as_ref());
        if let Some(key) = keys.find(|key| *key != "preset" && !learner.has_effect(key)) {
            return Err(learner.without_effect(key));
        }
        learner.check()?;
        Ok(learner)
    }

    /// Like `with`, but passes over the settings that the others leave without effect.
    pub fn with_those_in_effect(&self, settings: &[(String, String)]) -> Result<Box<dyn AnyLearner>> {
        let trial = self.unchecked_with(settings)?;
        let in_effect = settings.iter().filter(|(key, _)| key == "preset" || trial.has_effect(key));
        self.with(&in_effect.cloned().collect::<Vec<_>>())
    }

    fn unchecked_with(&self, settings: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Box<dyn AnyLearner>> {
        let settings = || settings.iter().map(|(key, value)| (key.as_ref(), value.as_ref()));
        let mut learner = self.boxed();
        for (key, text) in settings().filter(|(key, _)| *key == "preset") {
            let mut preset = Preset::Default;
            self.read(key, text, &mut preset)?;
            learner = self.reset_to(preset);
        }
        for (key, text) in settings().filter(|(key, _)| *key != "preset") {
            let named = |parameter: &Parameter<'_>| parameter.name == key;
            if let Some(own) = learner.own_parameters().into_iter().find(named) {
                self.read(key, text, own.value)?;
            } else if let Some(common) = learner.shared_parameters_mut().parameters().into_iter().find(named)
            {
                self.read(key, text, common.value)?;
            } else {
                let hint = suggestion(key, self.parameters().iter().map(|parameter| parameter.name));
                return Err(learner.refusal(format!("has no parameter {key:?}{hint}")));
            }
        }
        Ok(learner)
    }

    /// Refuses parameters that are out of range, or that were changed but would have no effect.
    pub fn check(&self) -> Result<()> {
        self.common().check().and_then(|()| self.check_own()).map_err(|error| error.at(self.name()))?;
        let usual = self.reset_to(self.common().preset).parameters();
        match self
            .parameters()
            .iter()
            .zip(usual)
            .find(|(own, usual)| !own.honoured && own.value != usual.value)
        {
            Some((ignored, _)) => Err(self.without_effect(ignored.name)),
            None => Ok(()),
        }
    }

    fn read(&self, key: &str, text: &str, value: &mut dyn Setting) -> Result<()> {
        value
            .read(text)
            .map_err(|expected| Error::usage(format!("{}: {key}={text}: use {expected}", self.name())))
    }

    fn without_effect(&self, key: &str) -> Error {
        self.refusal(format!("cannot honour {key} with its other settings"))
    }

    fn refusal(&self, fault: String) -> Error {
        let keys: Vec<String> = self.full_spec().settings.into_iter().map(|(key, _)| key).collect();
        Error::usage(format!("{} {fault}; it takes {}", self.name(), keys.join(", ")))
    }
}

/// ` (did you mean NAME?)` if one of `names` is close to `misspelt`, and else nothing.
pub fn suggestion<'a>(misspelt: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let scored = names.into_iter().map(|name| (strsim::jaro_winkler(misspelt, name), name));
    let closest = scored.filter(|(likeness, _)| *likeness > 0.8).max_by(|a, b| a.0.total_cmp(&b.0));
    closest.map(|(_, name)| format!(" (did you mean {name}?)")).unwrap_or_default()
}

/// The learners that specs and model files may name.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    learners: Vec<Box<dyn AnyLearner>>,
    aliases: Vec<(&'static str, &'static str)>,
}

impl Registry {
    /// Adds a learner.
    pub fn with<L: Learner>(mut self) -> Self {
        self.learners.push(Box::new(L::preset(Preset::Default)));
        self
    }

    /// Adds a short name for a spec. Settings after the short name override the spec's.
    pub fn with_alias(mut self, name: &'static str, spec: &'static str) -> Self {
        self.aliases.push((name, spec));
        self
    }

    /// Each learner, under its default preset.
    pub fn learners(&self) -> &[Box<dyn AnyLearner>] {
        &self.learners
    }

    /// Each short name with the spec that it stands for.
    pub fn aliases(&self) -> &[(&'static str, &'static str)] {
        &self.aliases
    }

    /// The learner that a spec's text names.
    pub fn parse(&self, spec: &str) -> Result<Box<dyn AnyLearner>> {
        self.build(&spec.parse()?)
    }

    /// The learner that a spec names.
    pub fn build(&self, spec: &Spec) -> Result<Box<dyn AnyLearner>> {
        let mut spec = spec.clone();
        if let Some((_, meaning)) = self.aliases.iter().find(|(alias, _)| *alias == spec.name) {
            let given = std::mem::replace(&mut spec, meaning.parse()?);
            spec.settings.extend(given.settings);
        }
        let Some(learner) = self.learners.iter().find(|learner| learner.name() == spec.name) else {
            let names: Vec<&str> = self
                .learners
                .iter()
                .map(|learner| learner.name())
                .chain(self.aliases.iter().map(|a| a.0))
                .collect();
            let hint = suggestion(&spec.name, names.iter().copied());
            return Err(Error::usage(format!(
                "no learner is named {:?}{hint}; use {}",
                spec.name,
                names.join(", ")
            )));
        };
        learner.with(&spec.settings)
    }
}
