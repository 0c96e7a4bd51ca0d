//! How rows become counts. Trees grow without class weights, which are applied to the counts afterwards.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use tree_core::data::{ClassId, Sample};
use tree_core::tree::{ClassCounts, Count, NodeId, NodeStats, UnprunedTree};

/// The factors of a fit, kept so that updates can use the same. Model files hold this.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Weighing {
    /// What given row weights are multiplied by.
    pub(crate) scale: f64,
    /// What each class's rows are multiplied by.
    pub(crate) class_factors: Vec<f64>,
    /// The same for a class that an update brings.
    pub(crate) new_class_factor: f64,
}

impl Weighing {
    /// Every row counts as given.
    pub(crate) fn plain(n_classes: usize) -> Self {
        Self { scale: 1.0, class_factors: vec![1.0; n_classes], new_class_factor: 1.0 }
    }

    /// What turns the weights without class weights into those of `sample`. Either may have been scaled up for being light.
    pub(crate) fn of(sample: &Sample<'_>) -> Self {
        let label_free = sample.without_class_weights();
        let (scale, ratio) = (label_free.weight_scale(), sample.weight_scale() / label_free.weight_scale());
        let class_factors = sample.class_factors().iter().map(|factor| factor * ratio).collect();
        Self { scale, class_factors, new_class_factor: ratio }
    }

    /// The same among `n_classes`, of which the old ones are now at `places`.
    pub(crate) fn renumbered(&self, places: &[ClassId], n_classes: usize) -> Self {
        let mut class_factors = vec![self.new_class_factor; n_classes];
        places.iter().zip(&self.class_factors).for_each(|(&at, &factor)| class_factors[at as usize] = factor);
        Self { class_factors, ..*self }
    }

    /// What one new row adds.
    pub(crate) fn count(&self, class: ClassId, weight: Option<f64>) -> Count {
        let weight = weight.map_or(1.0, |weight| weight * self.scale);
        Count { class, weight: weight * self.class_factors[class as usize] }
    }

    /// `tree` with class weights.
    pub(crate) fn apply_to_tree(&self, tree: UnprunedTree) -> UnprunedTree {
        if self.class_factors.iter().all(|&factor| factor == 1.0) {
            return tree;
        }
        let mut counts = ClassCounts::default();
        (0..tree.n_nodes() as NodeId)
            .for_each(|at| counts.push(self.apply(tree.stats.of(at).counts()).iter().copied()));
        UnprunedTree { stats: NodeStats::Classes(counts), ..tree }
    }

    /// `counts` with class weights, less the classes that then weigh nothing.
    pub(crate) fn apply<'a>(&self, counts: &'a [Count]) -> Cow<'a, [Count]> {
        let factor = |count: &Count| self.class_factors[count.class as usize];
        if counts.iter().all(|count| factor(count) == 1.0) {
            return counts.into();
        }
        let weighed = counts.iter().map(|count| Count { weight: count.weight * factor(count), ..*count });
        weighed.filter(|count| count.weight > 0.0).collect()
    }
}
