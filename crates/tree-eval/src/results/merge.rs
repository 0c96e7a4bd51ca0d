//! A study's results in memory, and merging those of several runs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tree_core::params::suggestion;
use tree_core::{Error, Result};

use super::manifest::{LearnerInfo, Manifest};
use super::record::{Record, Status};

/// A study with its records.
#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    /// What was run.
    pub manifest: Manifest,
    /// At most one record per job, ordered by data set, learner, repeat and fold as the manifest lists them.
    /// A shard, or a run that was stopped, lacks some.
    pub records: Vec<Record>,
}

impl Results {
    /// Keeps those of `records` that belong to `manifest`, and orders them. Of two for one job, the later is
    /// kept, unless it is an error and the earlier is not.
    pub fn new(manifest: Manifest, records: impl IntoIterator<Item = Record>) -> Self {
        let datasets: HashMap<_, _> = manifest.datasets.iter().map(|info| &info.name).zip(0..).collect();
        let learners: HashMap<_, _> = manifest.learners.iter().map(|info| &info.name).zip(0..).collect();
        let mut placed: BTreeMap<[usize; 4], Record> = BTreeMap::new();
        for record in records {
            let Some((&dataset, &learner)) = datasets.get(&record.dataset).zip(learners.get(&record.learner))
            else {
                continue;
            };
            let place = [dataset, learner, record.repeat, record.fold];
            let (dataset, learner) = (&manifest.datasets[dataset], &manifest.learners[learner]);
            let is_error = |record: &Record| matches!(record.status, Status::Failed(_));
            let is_open = !is_error(&record) || placed.get(&place).is_none_or(is_error);
            if is_open
                && learner.takes(dataset.kind())
                && record.key == dataset.key(learner)
                && record.fits(dataset)
            {
                placed.insert(place, record);
            }
        }
        Self { manifest, records: placed.into_values().collect() }
    }

    /// Joins shards of one study, or studies of other learners or data sets under the same resampling.
    /// It fails if one name stands for different data, folds or settings in the two.
    pub fn merge(self, other: Self) -> Result<Self> {
        let mut manifest = self.manifest;
        if let Some(conflict) = manifest.conflict(&other.manifest) {
            return Err(Error::data(format!("cannot merge, as {conflict}; report the folders one by one")));
        }
        for dataset in other.manifest.datasets {
            if manifest.datasets.iter().all(|own| own.name != dataset.name) {
                manifest.datasets.push(dataset);
            }
        }
        for learner in other.manifest.learners {
            if manifest.learners.iter().all(|own| own.name != learner.name) {
                manifest.learners.push(learner);
            }
        }
        Ok(Self::new(manifest, self.records.into_iter().chain(other.records)))
    }

    /// The records of one learner on one data set, in order of repeat and fold.
    pub fn cell(&self, dataset: &str, learner: &str) -> &[Record] {
        let belongs = |record: &Record| record.dataset == dataset && record.learner == learner;
        let rest = &self.records[self.records.iter().position(belongs).unwrap_or(self.records.len())..];
        &rest[..rest.iter().take_while(|record| belongs(record)).count()]
    }

    /// The number of jobs that have no record yet.
    pub fn missing(&self) -> usize {
        self.manifest.n_jobs() - self.records.len()
    }
}

impl Manifest {
    /// The study of the named learners, with the baseline, on the named data sets. An empty list stands for all.
    pub fn select(&self, learners: &[String], datasets: &[String]) -> Result<Self> {
        learners.iter().try_for_each(|name| self.check_learner(name))?;
        for name in datasets.iter().filter(|name| self.datasets.iter().all(|own| own.name != **name)) {
            unknown("data set", name, self.datasets.iter().map(|own| &*own.name))?;
        }
        let mut manifest = self.filtered(
            |own| datasets.is_empty() || datasets.contains(&own.name),
            |own| learners.is_empty() || own.baseline || learners.iter().any(|name| own.is_named(name)),
        );
        manifest.control.take_if(|name| !manifest.learners.iter().any(|own| own.is_named(name)));
        Ok(manifest)
    }

    /// Refuses a `name` that stands for none of the learners.
    pub fn check_learner(&self, name: &str) -> Result<()> {
        match self.learners.iter().any(|own| own.is_named(name)) {
            true => Ok(()),
            false => unknown("learner", name, self.learners.iter().map(LearnerInfo::family)),
        }
    }

    /// What would be lost of this study if `next` took its folder, if anything.
    pub(crate) fn loss_to(&self, next: &Self) -> Option<String> {
        let dataset = self
            .datasets
            .iter()
            .map(|own| &own.name)
            .find(|name| next.datasets.iter().all(|next| next.name != **name));
        let learner = self
            .learners
            .iter()
            .map(|own| &own.name)
            .find(|name| next.learners.iter().all(|next| next.name != **name));
        self.conflict(next)
            .or_else(|| Some(format!("it has {:?}, which this one lacks", dataset.or(learner)?)))
    }

    /// What keeps the results of the two studies from standing in one table, if anything.
    fn conflict(&self, other: &Self) -> Option<String> {
        if self.resampling != other.resampling {
            return Some(format!(
                "the resampling differs ({}, against {})",
                self.resampling, other.resampling
            ));
        }
        for own in &self.datasets {
            match other.datasets.iter().find(|other| other.name == own.name) {
                Some(other) if other.data_hash != own.data_hash => {
                    return Some(format!("the data of {:?} differ", own.name));
                }
                Some(other) if other.folds_hash != own.folds_hash => {
                    return Some(format!("the folds of {:?} differ", own.name));
                }
                Some(other) if other.positive != own.positive => {
                    return Some(format!("the positive class of {:?} differs", own.name));
                }
                Some(other) if other.costs != own.costs => {
                    return Some(format!("the costs on {:?} differ", own.name));
                }
                _ => {}
            }
        }
        let changed = self.learners.iter().find(|own| {
            other.learners.iter().any(|other| other.name == own.name && other.hash != own.hash)
        })?;
        Some(match self.version == other.version {
            true => format!("the settings of {:?} differ", changed.name),
            false => format!("the releases differ ({}, against {})", self.version, other.version),
        })
    }
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Result<()> {
    let known: BTreeSet<&str> = known.collect();
    let hint = suggestion(name, known.iter().copied());
    Err(Error::usage(format!(
        "the study has no {what} named {name:?}{hint}; it has {:?}",
        Vec::from_iter(known)
    )))
}
