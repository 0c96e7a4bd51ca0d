//! A learner as a study runs it.

use std::sync::Arc;

use tree_core::Learner;
use tree_core::{Error, Result};

use crate::digest::digest;
use crate::measures::TaskKind;
use crate::outside::Outside;
use crate::results::{Budget, LearnerInfo, TuningInfo, VERSION};
use crate::tuning::{Axes, Grid, Settings, Tuning, combinations};

/// A named learner, ours or an outside one, with fixed or tuned settings.
#[derive(Clone)]
pub struct Entrant {
    info: LearnerInfo,
    pub(super) candidates: Candidates,
    pub(super) tuning: Option<Tuning>,
}

/// What tuning chooses among. Without tuning there is one.
#[derive(Clone)]
pub(super) enum Candidates {
    Ours(Vec<Box<dyn Learner>>),
    Outside(Arc<dyn Outside>, Vec<Settings>),
}

impl Entrant {
    /// What a study adds to a learner's name for its tuned form. The report pairs the two by it.
    pub const TUNED: &str = " (tuned)";

    /// One of our learners.
    pub fn new(name: &str, learner: Box<dyn Learner>) -> Self {
        let preset = Some(learner.common().preset.to_string());
        let only = (!learner.abilities().regression).then_some(TaskKind::Classification);
        let info = LearnerInfo { preset, only, ..info(name, learner.full_spec().to_string(), "") };
        Self { info, candidates: Candidates::Ours(vec![learner]), tuning: None }
    }

    /// A learner that is not ours.
    pub fn outside(name: &str, learner: Arc<dyn Outside>) -> Self {
        let info =
            LearnerInfo { only: learner.only(), ..info(name, learner.description(), &learner.fingerprint()) };
        Self { info, candidates: Candidates::Outside(learner, vec![Settings::new()]), tuning: None }
    }

    /// The same learner, marked as the one that ignores the features.
    pub fn into_baseline(mut self) -> Self {
        self.info.baseline = true;
        self
    }

    /// The same learner, run on one kind of task alone.
    pub fn only_for(mut self, task: TaskKind) -> Self {
        self.info.only = Some(task);
        self
    }

    /// The same learner, marked as the one of `family` whose models have at most `max_size` conditions.
    pub fn at_size(mut self, family: &str, max_size: usize) -> Self {
        self.info.budget = Some(Budget { family: family.to_owned(), max_size });
        self
    }

    /// The same learner under another name, with the values of `axes` chosen inside each training set.
    pub fn tuned(&self, name: &str, axes: Axes, tuning: Tuning) -> Result<Self> {
        tuning.check()?;
        if self.tuning.is_some() {
            return Err(Error::usage(format!("{} is tuned already", self.info.name)));
        }
        let (settings, candidates) = match &self.candidates {
            Candidates::Ours(learner) => {
                let learners = tuning.sample(Grid::product(&*learner[0], &axes)?.learners().to_vec());
                (learners.len(), Candidates::Ours(learners))
            }
            Candidates::Outside(learner, _) => {
                let grid = tuning.sample(combinations(&axes)?);
                (grid.len(), Candidates::Outside(Arc::clone(learner), grid))
            }
        };
        let [measure, regression_measure] = TaskKind::ALL.map(|task| tuning.measure(task));
        let values = axes.iter().map(|(key, values)| digest([key].into_iter().chain(values)));
        let method = format!("{} {} {measure} {regression_measure} {settings}", self.info.hash, tuning.folds);
        let budget = self.info.budget.clone();
        let info = LearnerInfo {
            name: name.to_owned(),
            hash: digest(values.chain([method])),
            budget: budget.map(|budget| Budget { family: budget.family + Self::TUNED, ..budget }),
            tuning: Some(TuningInfo {
                grid: axes,
                settings,
                folds: tuning.folds,
                measure,
                regression_measure: Some(regression_measure),
            }),
            ..self.info.clone()
        };
        Ok(Self { info, candidates, tuning: Some(tuning) })
    }

    /// Its description in the manifest.
    pub fn info(&self) -> &LearnerInfo {
        &self.info
    }

    /// Whether the two are sizes of one of our learners, which can share their fits.
    pub(super) fn shares_fits_with(&self, other: &Self) -> bool {
        let is_sized =
            |own: &Self| matches!(own.candidates, Candidates::Ours(_)) && own.info.budget.is_some();
        is_sized(self)
            && is_sized(other)
            && self.info.family() == other.info.family()
            && self.tuning == other.tuning
    }
}

fn info(name: &str, spec: String, fingerprint: &str) -> LearnerInfo {
    let (name, hash) = (name.to_owned(), digest([VERSION, &spec, fingerprint]));
    LearnerInfo { name, spec, preset: None, baseline: false, only: None, budget: None, tuning: None, hash }
}
