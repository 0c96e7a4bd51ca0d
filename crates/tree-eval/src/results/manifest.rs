//! The description of a study that is saved with its results. These types are part of the saved format.
//!
//! Format 2 only added optional fields to format 1, which is therefore read by the same types.

use serde::{Deserialize, Serialize};
use tree_core::Result;
use tree_core::data::ClassId;

use crate::digest::digest;
use crate::measures::{Measure, Scoring, TaskKind};
use crate::resampling::Resampling;

/// The release that is running.
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What was run, on what, and where.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the results folder's format.
    pub format: u32,
    /// The release that ran the study.
    pub version: String,
    /// The study's title, if it has one.
    pub title: Option<String>,
    /// How rows were divided, with the seed.
    pub resampling: Resampling,
    /// The measures to show, of which the first decides the verdict. Records hold every measure.
    pub measures: Vec<Measure>,
    /// The learner that every other is tested against, if not all pairs are tested.
    pub control: Option<String>,
    /// The limit on one fit, in seconds.
    pub fit_timeout: Option<f64>,
    /// The data sets, in the order given.
    pub datasets: Vec<DatasetInfo>,
    /// The learners, in the order given.
    pub learners: Vec<LearnerInfo>,
    /// The machine of the latest run.
    pub machine: Machine,
}

impl Manifest {
    /// The kinds of task that the study has.
    pub fn task_kinds(&self) -> Vec<TaskKind> {
        TaskKind::ALL.into_iter().filter(|&kind| self.datasets.iter().any(|set| set.kind() == kind)).collect()
    }

    /// The number of jobs in the whole study.
    pub fn n_jobs(&self) -> usize {
        let takers = |set: &DatasetInfo| self.learners.iter().filter(|own| own.takes(set.kind())).count();
        self.datasets.iter().map(|set| set.repeats * set.folds * takers(set)).sum()
    }

    /// The study of some of the data sets and learners.
    pub fn filtered(
        &self,
        datasets: impl Fn(&DatasetInfo) -> bool,
        learners: impl Fn(&LearnerInfo) -> bool,
    ) -> Self {
        let mut part = self.clone();
        part.datasets.retain(datasets);
        part.learners.retain(learners);
        part
    }
}

/// A data set of a study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetInfo {
    /// Its name, which no other in the study has.
    pub name: String,
    /// SHA-256 of its columns, cells, labels, weights and groups, as read.
    pub data_hash: String,
    /// SHA-256 of its folds, and of the seed of inner folds.
    pub folds_hash: String,
    /// The number of rows.
    pub rows: usize,
    /// The number of feature columns.
    pub features: usize,
    /// The label column.
    pub target: String,
    /// The labels, in the order of the probabilities. A numeric label has none.
    pub classes: Vec<String>,
    /// The number of rows of each class.
    pub class_counts: Vec<usize>,
    /// The class that precision and recall are about, if one was named.
    pub positive: Option<ClassId>,
    /// The costs that price every learner's mistakes, spelled as the parameter `costs` is.
    pub costs: Option<String>,
    /// Where its folds come from, in words, if not from the study's resampling.
    pub own_folds: Option<String>,
    /// The number of repeats.
    pub repeats: usize,
    /// The number of folds in each repeat; 1 for a holdout.
    pub folds: usize,
    /// What a reader should know, such as that a class has fewer rows than there are folds.
    pub notices: Vec<String>,
}

impl DatasetInfo {
    /// The [`Record::key`](crate::Record::key) of `learner`'s results on this data set.
    pub fn key(&self, learner: &LearnerInfo) -> String {
        let positive = self.positive.map(|class| class.to_string());
        digest(
            [&self.data_hash, &self.folds_hash, &learner.hash]
                .into_iter()
                .chain(&positive)
                .chain(&self.costs),
        )
    }

    pub(crate) fn scoring(&self) -> Result<Scoring> {
        Ok(Scoring { positive: self.positive, ..Scoring::new(&self.classes, None, self.costs.as_deref())? })
    }

    /// Whether its label is a class or a number.
    pub fn kind(&self) -> TaskKind {
        TaskKind::of(&self.classes)
    }
}

/// A learner of a study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LearnerInfo {
    /// Its spec as given, or the name that the study gave it. No other in the study has it.
    pub name: String,
    /// Its spec with every parameter in effect, or an outside learner's description.
    pub spec: String,
    /// Its preset. An outside learner has none.
    pub preset: Option<String>,
    /// Whether it is the baseline that ignores the features.
    pub baseline: bool,
    /// The one kind of task that it runs on, if it does not take both.
    pub only: Option<TaskKind>,
    /// Its limit on size, if the study runs it at several.
    pub budget: Option<Budget>,
    /// How its settings are chosen, if they are.
    pub tuning: Option<TuningInfo>,
    /// SHA-256 of all that decides its results.
    pub hash: String,
}

impl LearnerInfo {
    /// Its name, less its limit on size.
    pub fn family(&self) -> &str {
        self.budget.as_ref().map_or(&self.name, |budget| &budget.family)
    }

    /// Whether `name` stands for it, alone or with its other sizes.
    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.family() == name
    }

    /// Whether it runs on this kind of task.
    pub fn takes(&self, task: TaskKind) -> bool {
        self.only.is_none_or(|only| only == task)
    }
}

/// One of the sizes that a learner is run at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    /// The name that the learner's sizes share.
    pub family: String,
    /// The most conditions that a model may have.
    pub max_size: usize,
}

/// How a learner's settings are chosen inside each training set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TuningInfo {
    /// The values tried, per parameter.
    pub grid: Vec<(String, Vec<String>)>,
    /// The number of combinations.
    pub settings: usize,
    /// The number of inner folds.
    pub folds: usize,
    /// The measure that chooses.
    pub measure: Measure,
    /// The measure that chooses for a numeric label.
    pub regression_measure: Option<Measure>,
}

/// Where a study ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// The operating system.
    pub os: String,
    /// The processor's architecture.
    pub arch: String,
    /// The threads of the whole run.
    pub threads: usize,
    /// The threads that each timed fit had.
    pub threads_per_fit: usize,
}
