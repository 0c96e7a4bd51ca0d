//! The learner and its parameters.

use tree_core::data::Sample;
use tree_core::params::{CommonParams, Parameter};
use tree_core::tree::{AnyTree, UnprunedTree};
use tree_core::{Error, Learner, Preset, Result};
use tree_grow::{BinaryLearner, BinaryRules};

tree_core::choices! {
    /// How asymmetry is weighed against gain. Here gain is the fall in impurity times the node's share of the
    /// training weight.
    pub enum Strategy {
        /// The greatest `gain + lambda * asymmetry`.
        Additive = "additive",
        /// The greatest asymmetry among the cuts whose gain is within `epsilon` of the best.
        Lexicographic = "lexicographic",
        /// The greatest `gain * (1 + lambda * asymmetry)`, which cannot reward a useless cut.
        Proportional = "proportional",
    }
}

/// The asymtree learner. More builder methods come from [`Learner`] and [`BinaryLearner`].
#[derive(Clone, Debug)]
pub struct AsymTree {
    common: CommonParams,
    pub(crate) rules: BinaryRules,
    pub(crate) strategy: Strategy,
    pub(crate) lambda: f64,
    pub(crate) epsilon: f64,
}

impl AsymTree {
    /// Sets how asymmetry is weighed against gain.
    pub fn strategy(self, strategy: Strategy) -> Self {
        Self { strategy, ..self }
    }

    /// Sets the weight of asymmetry in the additive and proportional strategies.
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda, ..self }
    }

    /// Sets how much gain the lexicographic strategy may give up.
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }
}

impl Default for AsymTree {
    fn default() -> Self {
        Self::preset(Preset::Default)
    }
}

impl BinaryLearner for AsymTree {
    fn rules_mut(&mut self) -> &mut BinaryRules {
        &mut self.rules
    }
}

impl Learner for AsymTree {
    const NAME: &'static str = "asymtree";
    const ABOUT: &'static str = "binary splits that reward centroid asymmetry";
    type Grown = UnprunedTree;

    fn preset(preset: Preset) -> Self {
        let strategy = if preset == Preset::Published { Strategy::Additive } else { Strategy::Proportional };
        Self {
            common: CommonParams::new(preset),
            rules: BinaryRules::new(preset),
            strategy,
            lambda: 1.0,
            epsilon: 1e-4,
        }
    }

    fn common(&self) -> &CommonParams {
        &self.common
    }

    fn common_mut(&mut self) -> &mut CommonParams {
        &mut self.common
    }

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let mut parameters = vec![
            Parameter::new("strategy", &mut self.strategy, "additive, lexicographic or proportional"),
            Parameter::new("lambda", &mut self.lambda, "weight of asymmetry, when additive or proportional"),
            Parameter::new("epsilon", &mut self.epsilon, "gain that the lexicographic strategy may give up"),
        ];
        parameters.extend(self.rules.parameters());
        parameters
    }

    fn check(&self) -> Result<()> {
        Error::unless_non_negative("lambda", self.lambda)?;
        Error::unless_non_negative("epsilon", self.epsilon)?;
        self.rules.check()
    }

    fn honours(&self, parameter: &str) -> bool {
        parameter != if self.strategy == Strategy::Lexicographic { "lambda" } else { "epsilon" }
    }

    fn finishing_parameters(&self) -> &'static [&'static str] {
        BinaryRules::FINISHING
    }

    fn grid(&self) -> Vec<(&'static str, &'static [&'static str])> {
        vec![
            ("lambda", &["0.1", "1", "4"]),
            ("epsilon", &["0.00001", "0.0001", "0.001"]),
            ("max_depth", &["4", "none"]),
            ("prune", &["0", "0.5", "1", "2"]),
            ("shrink", &["0", "auto"]),
        ]
    }

    fn grow(&self, sample: &Sample<'_>) -> Result<UnprunedTree> {
        self.rules.grow(sample, &self.common, |node, scratch| self.choose(node, scratch))
    }

    fn finish(&self, unpruned: &UnprunedTree, sample: &Sample<'_>) -> Result<Box<dyn AnyTree>> {
        self.rules.finish(unpruned, &self.common, sample)
    }
}
