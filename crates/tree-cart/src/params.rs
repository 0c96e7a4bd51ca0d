//! The learner and its parameters.

use tree_core::data::{Encoding, Preprocessing, Sample};
use tree_core::params::{CommonParams, Parameters, RegularisationParams};
use tree_core::train::{Grown, GrowthLimits, Pruner, StepGrower, Workspace};
use tree_core::{Criterion, Learner, MaxFeatures, Preset, Result};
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
    fn name(&self) -> &'static str {
        "cart"
    }

    fn about(&self) -> &'static str {
        "the binary split that lowers impurity most"
    }

    fn preset(preset: Preset) -> Self {
        Self { common: CommonParams::new(preset), rules: BinaryRules::new(preset) }
    }

    fn common(&self) -> &CommonParams {
        &self.common
    }

    fn common_mut(&mut self) -> &mut CommonParams {
        &mut self.common
    }

    fn grow(&self, sample: &Sample<'_>, limits: &GrowthLimits, workspace: &mut Workspace) -> Result<Grown> {
        self.rules.grow_by_gain(&self.common, (sample, limits, workspace))
    }

    fn parameters(&mut self) -> Parameters<'_> {
        let mut all = self.common.parameters();
        self.rules.declare(&mut all);
        all.boosting.with_own_grower();
        all
    }

    fn check(&self) -> Result<()> {
        self.rules.check()
    }

    fn teacher_trees(&self) -> Box<dyn Learner> {
        tree_grow::teacher_trees()
    }

    fn encoding(&self, _: Preprocessing) -> Encoding {
        self.rules.encoding(&self.common)
    }

    fn step_grower<'a>(&'a self, sample: &'a Sample<'_>) -> Option<Box<dyn StepGrower + 'a>> {
        Some(self.rules.step_grower(&self.common, sample))
    }

    fn cut_back(&self, pruner: &mut Pruner<'_>, _: &Sample<'_>) {
        self.rules.cut_back(pruner);
    }

    fn splits_by_gain(&self) -> bool {
        self.rules.criterion.fixed() != Some(Criterion::Entropy)
            && self.common.growth.max_features == MaxFeatures::All
    }

    fn regularisation(&self) -> RegularisationParams {
        self.rules.regularisation(&self.common)
    }
}
