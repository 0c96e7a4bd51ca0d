//! The learner and its parameters.

use tree_core::data::Sample;
use tree_core::params::{CommonParams, Parameter};
use tree_core::tree::{AnyTree, UnprunedTree};
use tree_core::{Learner, Preset, Result};
use tree_grow::{BinaryLearner, BinaryRules};

/// The CART learner. Its builder methods come from [`Learner`] and [`BinaryLearner`].
#[derive(Clone, Debug)]
pub struct Cart {
    common: CommonParams,
    rules: BinaryRules,
}

impl Default for Cart {
    fn default() -> Self {
        Self::preset(Preset::Default)
    }
}

impl BinaryLearner for Cart {
    fn rules_mut(&mut self) -> &mut BinaryRules {
        &mut self.rules
    }
}

impl Learner for Cart {
    const NAME: &'static str = "cart";
    const ABOUT: &'static str = "the binary split that lowers impurity most";
    type Grown = UnprunedTree;

    fn preset(preset: Preset) -> Self {
        Self { common: CommonParams::new(preset), rules: BinaryRules::new(preset) }
    }

    fn common(&self) -> &CommonParams {
        &self.common
    }

    fn common_mut(&mut self) -> &mut CommonParams {
        &mut self.common
    }

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        self.rules.parameters()
    }

    fn check(&self) -> Result<()> {
        self.rules.check()
    }

    fn finishing_parameters(&self) -> &'static [&'static str] {
        BinaryRules::FINISHING
    }

    fn grow(&self, sample: &Sample<'_>) -> Result<UnprunedTree> {
        self.rules.grow(sample, &self.common, |node, scratch| self.rules.best_split(node, scratch))
    }

    fn finish(&self, unpruned: &UnprunedTree, sample: &Sample<'_>) -> Result<Box<dyn AnyTree>> {
        self.rules.finish(unpruned, &self.common, sample)
    }
}
