//! Holding an outside learner to a size, through a parameter of its own.

use std::sync::Arc;

use serde::Deserialize;
use tree_core::Result;

use super::learner::{Answer, Job, Outside};
use crate::measures::TaskKind;
use crate::tuning::Settings;

/// What an outside learner's size parameter counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SizeUnit {
    /// Conditions, as `max_size` does.
    #[default]
    Conditions,
    /// The leaves of a tree of two-way splits.
    Leaves,
    /// The depth of such a tree.
    Depth,
    /// Rounds of boosting that each add a stump, or one per class if there are more than two.
    Rounds,
}

impl SizeUnit {
    /// The greatest value that keeps within `max_size` conditions, and at least 1.
    fn value(self, max_size: usize, n_classes: usize) -> usize {
        match self {
            Self::Conditions => max_size,
            Self::Leaves => max_size.saturating_add(1),
            Self::Depth => max_size.saturating_add(1).ilog2() as usize,
            Self::Rounds => (max_size / if n_classes > 2 { n_classes } else { 1 }).max(1),
        }
    }
}

/// An outside learner with a limit on its size.
pub struct Limited {
    /// The learner.
    pub learner: Arc<dyn Outside>,
    /// The most conditions that a model may have.
    pub max_size: usize,
    /// The parameter that limits it.
    pub parameter: String,
    /// What the parameter counts.
    pub unit: SizeUnit,
    /// Other parameters that it needs under a limit.
    pub settings: Settings,
}

impl Outside for Limited {
    fn description(&self) -> String {
        let Self { max_size, parameter, .. } = self;
        let settings: String = self.settings.iter().map(|(key, value)| format!(", {key}={value}")).collect();
        format!("{}; {parameter} set for size {max_size}{settings}", self.learner.description())
    }

    fn fingerprint(&self) -> String {
        format!("{} {:?}", self.learner.fingerprint(), self.unit)
    }

    fn only(&self) -> Option<TaskKind> {
        self.learner.only()
    }

    fn answer(&self, job: &Job<'_>) -> Result<Answer> {
        let limit =
            (self.parameter.clone(), self.unit.value(self.max_size, job.schema.classes.len()).to_string());
        let settings = [&self.settings, job.settings, &[limit]].concat();
        self.learner.answer(&Job {
            settings: &settings,
            train: job.train.view(),
            test: job.test.view(),
            ..*job
        })
    }
}
