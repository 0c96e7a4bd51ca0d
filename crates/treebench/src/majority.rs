//! The baseline that every learner has to beat.

use tree_core::data::Sample;
use tree_core::params::CommonParams;
use tree_core::tree::{AnyTree, UnprunedTree};
use tree_core::{Criterion, Learner, Preset, Result};

/// Answers every row with the training set's class frequencies.
#[derive(Clone, Debug)]
pub struct Majority {
    common: CommonParams,
}

impl Learner for Majority {
    const NAME: &'static str = "majority";
    const ABOUT: &'static str = "the training set's class frequencies, whatever the row";
    type Grown = UnprunedTree;

    fn preset(preset: Preset) -> Self {
        Self { common: CommonParams::new(preset) }
    }

    fn common(&self) -> &CommonParams {
        &self.common
    }

    fn common_mut(&mut self) -> &mut CommonParams {
        &mut self.common
    }

    fn honours(&self, parameter: &str) -> bool {
        parameter == "class_weight"
    }

    fn grow(&self, sample: &Sample<'_>) -> Result<UnprunedTree> {
        let mut unpruned = UnprunedTree::default();
        unpruned.push(sample.class_counts(), None);
        Ok(unpruned)
    }

    fn finish(&self, unpruned: &UnprunedTree, sample: &Sample<'_>) -> Result<Box<dyn AnyTree>> {
        unpruned.finish(&self.common, sample, Criterion::Gini)
    }
}
