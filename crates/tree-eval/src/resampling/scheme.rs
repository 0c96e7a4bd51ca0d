//! How a study divides rows into training and test rows.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tree_core::{Error, Result};

use crate::limits;
use crate::measures::TaskKind;

/// How rows are divided: shuffled folds, stratified by any classes, unless a field says otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Resampling {
    /// The number of folds.
    pub folds: usize,
    /// How often the rows are divided anew.
    pub repeats: usize,
    /// The seed, which gives the same rows as scikit-learn's `random_state`.
    pub seed: u32,
    /// The share of rows to test on, in place of folds.
    pub holdout: Option<f64>,
    /// A column whose equal values stay on one side of every split. It is not a feature.
    pub group: Option<String>,
    /// Whether rows with the same features stay on one side of every split.
    pub group_copies: bool,
    /// A column of numbers or dates. Every fold trains only on rows that are earlier than its test rows. It is not
    /// a feature.
    pub time: Option<String>,
    /// A CSV file to read the folds from.
    pub file: Option<PathBuf>,
}

impl Default for Resampling {
    fn default() -> Self {
        Self {
            folds: 5,
            repeats: 1,
            seed: 42,
            holdout: None,
            group: None,
            group_copies: false,
            time: None,
            file: None,
        }
    }
}

impl Resampling {
    /// Refuses numbers that are out of range, and settings that contradict each other.
    pub fn check(&self) -> Result<()> {
        Error::unless_at_least("folds", self.folds, 2)?;
        Error::unless_at_least("repeats", self.repeats, 1)?;
        if let Some(share) = self.holdout.filter(|share| !(*share > 0.0 && *share < 1.0)) {
            return Err(Error::usage(format!("holdout={share}: use a share between 0 and 1, such as 0.25")));
        }
        let sets_folds = self.folds != Self::default().folds;
        if self.file.is_some() && (sets_folds || self.repeats > 1 || self.holdout.is_some()) {
            return Err(Error::usage(
                "a file of folds fixes the folds, repeats and holdout; leave those out",
            ));
        } else if self.holdout.is_some() && sets_folds {
            return Err(Error::usage("a holdout has no folds; set one of the two"));
        } else if self.time.is_some() && self.repeats > 1 {
            return Err(Error::usage("folds by time are the same every time; leave out the repeats"));
        } else if [self.group.is_some(), self.group_copies, self.time.is_some()]
            .iter()
            .filter(|&&set| set)
            .count()
            > 1
        {
            return Err(Error::usage(
                "rows can be kept together by group, by copies or by time; set one of the three",
            ));
        }
        limits::SPLITS.check(self.repeats.saturating_mul(if self.holdout.is_some() { 1 } else { self.folds }))
    }

    /// Such as `stratified 5-fold cross-validation, repeated 3 times, seed 42`.
    pub fn describe(&self, task: TaskKind) -> String {
        if let Some(file) = &self.file {
            let time =
                self.time.as_ref().map(|time| format!(", trained on earlier {time}")).unwrap_or_default();
            return format!("folds read from {}{time}", file.file_name().unwrap_or_default().display());
        } else if let Some(time) = &self.time {
            return match self.holdout {
                Some(share) => format!("a holdout of the latest {share} of the rows by {time}"),
                None => format!("{} folds in order of {time}, each trained on earlier rows", self.folds),
            };
        }
        let stratified = if task == TaskKind::Classification { "stratified " } else { "" };
        let mut parts = vec![match (self.holdout, self.group.is_some() || self.group_copies) {
            (None, _) => format!("{stratified}{}-fold cross-validation", self.folds),
            (Some(share), false) => format!("a {stratified}holdout of {share} of the rows"),
            (Some(share), true) => format!("a holdout of {share} of the groups"),
        }];
        parts.extend(self.group.as_ref().map(|group| format!("grouped by {group}")));
        parts.extend(self.group_copies.then(|| "with copies of a row kept together".into()));
        parts.extend((self.repeats > 1).then(|| format!("repeated {} times", self.repeats)));
        parts.push(format!("seed {}", self.seed));
        parts.join(", ")
    }
}

/// As for classes: see [`Resampling::describe`].
impl fmt::Display for Resampling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(TaskKind::Classification))
    }
}
