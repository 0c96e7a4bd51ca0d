//! The learner and its parameters.

use tree_core::data::{Encoding, Preprocessing, Sample};
use tree_core::params::{CommonParams, Parameter, Parameters, RegularisationParams};
use tree_core::train::{Abilities, Grown, GrowthLimits, Pruner, Workspace};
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
    rules: BinaryRules,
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
    fn name(&self) -> &'static str {
        "asymtree"
    }

    fn about(&self) -> &'static str {
        "binary splits that reward centroid asymmetry"
    }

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

    fn grow(&self, sample: &Sample<'_>, limits: &GrowthLimits, workspace: &mut Workspace) -> Result<Grown> {
        let search = self.rules.search(&self.common);
        self.rules.grow(&self.common, (sample, limits, workspace), |node, scratch| {
            self.choose(search, node, scratch)
        })
    }

    fn parameters(&mut self) -> Parameters<'_> {
        let is_lexicographic = self.strategy == Strategy::Lexicographic;
        let mut all = self.common.parameters();
        all.own = vec![
            Parameter::new("strategy", &mut self.strategy, "additive, lexicographic or proportional"),
            Parameter::new("lambda", &mut self.lambda, "weight of asymmetry, when additive or proportional")
                .active_if(!is_lexicographic)
                .tuned_over(&["0.1", "1", "4"]),
            Parameter::new("epsilon", &mut self.epsilon, "gain that the lexicographic strategy may give up")
                .active_if(is_lexicographic)
                .tuned_over(&["0.00001", "0.0001", "0.001"]),
        ];
        all.max_depth.grid = &["4", "none"];
        all.shrink.grid = &["auto", "0"];
        self.rules.declare(&mut all);
        all
    }

    fn check(&self) -> Result<()> {
        Error::unless_non_negative("lambda", self.lambda)?;
        Error::unless_non_negative("epsilon", self.epsilon)?;
        self.rules.check()
    }

    fn abilities(&self) -> Abilities {
        Abilities { regression: self.common.preset == Preset::Default, ..Abilities::ALL }
    }

    fn teacher_trees(&self) -> Box<dyn Learner> {
        tree_grow::teacher_trees()
    }

    fn encoding(&self, _: Preprocessing) -> Encoding {
        self.rules.encoding(&self.common)
    }

    fn cut_back(&self, pruner: &mut Pruner<'_>, _: &Sample<'_>) {
        self.rules.cut_back(pruner);
    }

    fn regularisation(&self) -> RegularisationParams {
        self.rules.regularisation(&self.common)
    }
}
