//! Learners by name.

use crate::params::{Preset, Spec, suggestion};
use crate::train::Learner;
use crate::{Error, Result};

/// The learners that specs may name.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    learners: Vec<Box<dyn Learner>>,
    aliases: Vec<(&'static str, &'static str)>,
    published_aliases: Vec<(&'static str, &'static str)>,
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

    /// Gives a short name another spec for when `preset=published` follows it.
    pub fn with_published_alias(mut self, name: &'static str, spec: &'static str) -> Self {
        self.published_aliases.push((name, spec));
        self
    }

    /// Each learner, under its default preset.
    pub fn learners(&self) -> &[Box<dyn Learner>] {
        &self.learners
    }

    /// Each short name with the spec that it stands for.
    pub fn aliases(&self) -> &[(&'static str, &'static str)] {
        &self.aliases
    }

    /// The learner of this name, under its default preset.
    pub(crate) fn find(&self, name: &str) -> Option<&dyn Learner> {
        self.learners.iter().map(|learner| &**learner).find(|learner| learner.name() == name)
    }

    /// The learner that a spec's text names.
    pub fn parse(&self, spec: &str) -> Result<Box<dyn Learner>> {
        self.build(&spec.parse()?)
    }

    /// The learner that a spec names.
    pub fn build(&self, spec: &Spec) -> Result<Box<dyn Learner>> {
        let mut spec = spec.clone();
        let published = self.published_aliases.iter().filter(|_| spec.get("preset") == Some("published"));
        if let Some((_, meaning)) = published.chain(&self.aliases).find(|(alias, _)| *alias == spec.name) {
            let given = std::mem::replace(&mut spec, meaning.parse()?);
            spec.settings.extend(given.settings);
        }
        let Some(learner) = self.find(&spec.name) else {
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
