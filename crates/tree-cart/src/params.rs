//! The learner and its parameters.

use tree_core::{AnyTree, Draft, Learner, Parameter, Preset, Result, Sample, Shared};
use tree_grow::{BinaryLearner, BinaryRules};

/// The CART learner. Its builder methods come from [`Learner`] and [`BinaryLearner`].
#[derive(Clone, Debug)]
pub struct Cart {
    shared: Shared,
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
    type Grown = Draft;

    fn preset(preset: Preset) -> Self {
        Self { shared: Shared::new(preset), rules: BinaryRules::new(preset) }
    }

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn shared_mut(&mut self) -> &mut Shared {
        &mut self.shared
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

    fn grow(&self, sample: &Sample<'_>) -> Result<Draft> {
        self.rules.grow(sample, &self.shared, |node, scratch| self.rules.best_split(node, scratch))
    }

    fn finish(&self, draft: &Draft, sample: &Sample<'_>) -> Result<Box<dyn AnyTree>> {
        self.rules.finish(draft, &self.shared, sample)
    }
}
