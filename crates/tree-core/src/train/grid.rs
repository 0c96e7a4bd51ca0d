//! Growing once for all the settings that only cut a tree back or finish it differently.

use std::collections::HashMap;

use super::fit::{Prepared, per_member};
use super::learner::erased::AnyGrown;
use super::select::have_clean_labels;
use crate::Result;
use crate::data::{Sample, TrainSet};
use crate::model::Model;
use crate::params::AutoOr;
use crate::train::{AnyLearner, FitOptions};

/// Learners that one grown tree, or forest, can serve.
#[derive(Clone, Debug)]
pub struct GrowthGroup {
    loosest: Box<dyn AnyLearner>,
    members: Vec<(usize, Box<dyn AnyLearner>)>,
}

/// Checks `learners`, and groups those that differ only in their
/// [`finishing_parameters`](crate::Learner::finishing_parameters).
pub fn growth_groups(learners: &[Box<dyn AnyLearner>]) -> Result<Vec<GrowthGroup>> {
    let mut groups: Vec<GrowthGroup> = Vec::new();
    let mut by_growth = HashMap::new();
    for (index, learner) in learners.iter().enumerate() {
        learner.check()?;
        let mut growth = learner.full_spec();
        growth.settings.retain(|(key, _)| !learner.finishing().contains(&key.as_str()));
        let at = *by_growth.entry((growth.name, growth.settings)).or_insert(groups.len());
        if at == groups.len() {
            groups.push(GrowthGroup { loosest: learner.clone(), members: Vec::new() });
        }
        groups[at].admit(index, learner.clone());
    }
    Ok(groups)
}

impl GrowthGroup {
    fn admit(&mut self, index: usize, learner: Box<dyn AnyLearner>) {
        let (loosest, own) = (self.loosest.shared_parameters_mut(), learner.common());
        loosest.max_depth = loosest.max_depth.zip(own.max_depth).map(|(a, b)| a.max(b));
        loosest.min_samples_split = loosest.min_samples_split.min(own.min_samples_split);
        loosest.min_samples_leaf = loosest.min_samples_leaf.min(own.min_samples_leaf);
        if loosest.prune != own.prune {
            loosest.prune = AutoOr::Fixed(0.0);
        }
        self.members.push((index, learner));
    }

    /// The members' positions in the list that was grouped.
    pub fn members(&self) -> impl ExactSizeIterator<Item = usize> {
        self.members.iter().map(|(index, _)| *index)
    }

    /// Does the work that the members share.
    pub fn grow<'a>(&'a self, set: &'a TrainSet, options: &FitOptions) -> Result<Growth<'a>> {
        let prepared = Prepared::new(&*self.loosest, set, options)?;
        let sample = prepared.sample(&*self.loosest)?;
        let members: Vec<_> = self.members.iter().map(|(_, learner)| &**learner).collect();
        let is_clean = have_clean_labels(&*self.loosest, &members, &sample)?;
        // The verdict sets `prune`, which growth may read.
        let grow_for = |verdict| {
            let grow = |_, sample: &Sample<'_>| self.loosest.grow_any(sample);
            match is_clean.contains(&verdict) {
                true => {
                    per_member(self.loosest.common().trees, &sample.clone().with_clean_labels(verdict), grow)
                }
                false => Ok(Vec::new()),
            }
        };
        let grown = [grow_for(false)?, grow_for(true)?];
        Ok(Growth { group: self, prepared, is_clean, grown })
    }
}

/// What a [`GrowthGroup`] grew on one training set.
pub struct Growth<'a> {
    group: &'a GrowthGroup,
    prepared: Prepared<'a>,
    is_clean: Vec<bool>,
    /// The trees for the members whose labels are noisy, and for the others.
    grown: [Vec<AnyGrown>; 2],
}

impl Growth<'_> {
    /// Each member's position with its model, which is exactly what fitting it alone gives.
    /// A model is finished when the iterator reaches it.
    pub fn models(&self) -> impl Iterator<Item = (usize, Result<Model>)> {
        let finish = |learner: &dyn AnyLearner, is_clean: bool| {
            let (sample, grown) = (self.prepared.sample(learner)?, &self.grown[usize::from(is_clean)]);
            let make_tree = |member: usize, sample: &Sample<'_>| learner.finish_any(&grown[member], sample);
            self.prepared.model(learner, &sample.with_clean_labels(is_clean), make_tree)
        };
        let members = self.group.members.iter().zip(&self.is_clean);
        members.map(move |((index, learner), &is_clean)| (*index, finish(&**learner, is_clean)))
    }
}
