//! The parameters, and the choice between the two ways of carving.

use std::fmt;
use std::sync::Arc;

use tree_core::data::{Encoding, Preprocessing, Sample};
use tree_core::params::{CommonParams, Parameter, Parameters, Spec};
use tree_core::train::{Abilities, Grown, GrowthLimits, Workspace};
use tree_core::tree::{Estimates, Exemplar, Splits, TreeKind};
use tree_core::{Error, Learner, Preset, Result};

use crate::net::{self, Confidences, Contests};
use crate::{Epoch, FeatureOrdering};
use crate::{exemplars, residual};

tree_core::choices! {
    /// How boxes are found.
    pub enum Carving {
        /// Top down, on each class's residuals. Rows go to the box that contains them.
        Residual = "residual",
        /// As published: over epochs, around misclassified rows. Rows go to the nearest box.
        Net = "net",
    }
}

tree_core::choices! {
    /// How clusters compete for a row under [`Carving::Net`].
    pub enum MatchStrategy {
        /// By the row's distance to each box.
        Scored = "scored",
        /// By the share of a cluster's features on which its anchor is the closest.
        Closer = "closer",
    }
}

/// The hypothesis tree's parameters. [`Learner`] has the builders of the shared ones, and `fit`.
#[derive(Clone, Debug)]
pub struct HypothesisTree {
    pub(crate) common: CommonParams,
    carving: Carving,
    pub(crate) bound_penalty: f64,
    pub(crate) max_epochs: usize,
    pub(crate) early_stop_epochs: usize,
    pub(crate) carve_budget: usize,
    pub(crate) carve_budget_step: usize,
    pub(crate) softness: f64,
    pub(crate) match_strategy: MatchStrategy,
    standardize: bool,
    pub(crate) hooks: Hooks,
}

type Observer = dyn Fn(Epoch) + Send + Sync;

/// The caller's own code. It is no part of a spec or a saved model.
#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub ordering: Option<Arc<dyn FeatureOrdering>>,
    pub on_epoch: Option<Arc<Observer>>,
}

impl fmt::Debug for Hooks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hooks").finish_non_exhaustive()
    }
}

impl Default for HypothesisTree {
    fn default() -> Self {
        Self::preset(Preset::Default)
    }
}

impl HypothesisTree {
    /// Sets how boxes are found.
    pub fn carving(self, carving: Carving) -> Self {
        Self { carving, ..self }
    }

    /// Sets what a further bound of a box must gain, in standard deviations of the residuals. Residual only.
    pub fn bound_penalty(self, bound_penalty: f64) -> Self {
        Self { bound_penalty, ..self }
    }

    /// Sets the most rounds of routing and carving. Net only.
    pub fn max_epochs(self, max_epochs: usize) -> Self {
        Self { max_epochs, ..self }
    }

    /// Sets how many faultless epochs end training, which changes only [`epochs`](crate::epochs). Net only.
    pub fn early_stop_epochs(self, early_stop_epochs: usize) -> Self {
        Self { early_stop_epochs, ..self }
    }

    /// Sets the most carves per cluster and epoch. Net only.
    pub fn carve_budget(self, carve_budget: usize) -> Self {
        Self { carve_budget, ..self }
    }

    /// Sets how many more carves each epoch allows than the one before. Net only.
    pub fn carve_budget_step(self, carve_budget_step: usize) -> Self {
        Self { carve_budget_step, ..self }
    }

    /// Sets the distance over which a box's score falls by a factor of e. Net only.
    pub fn softness(self, softness: f64) -> Self {
        Self { softness, ..self }
    }

    /// Sets how clusters compete for a row. Net only.
    pub fn match_strategy(self, match_strategy: MatchStrategy) -> Self {
        Self { match_strategy, ..self }
    }

    /// Sets whether numeric columns are scaled to mean 0 and variance 1 first. Net only.
    pub fn standardize(self, standardize: bool) -> Self {
        Self { standardize, ..self }
    }

    /// Replaces the order in which a carve tries features. Net only.
    pub fn feature_ordering(mut self, ordering: impl FeatureOrdering + 'static) -> Self {
        self.hooks.ordering = Some(Arc::new(ordering));
        self
    }

    /// Calls `observer` after each epoch of each tree, on the thread that grows it.
    /// Residual carving has no epochs.
    pub fn on_epoch(mut self, observer: impl Fn(Epoch) + Send + Sync + 'static) -> Self {
        self.hooks.on_epoch = Some(Arc::new(observer));
        self
    }
}

impl Learner for HypothesisTree {
    fn name(&self) -> &'static str {
        "hypothesis-tree"
    }

    fn about(&self) -> &'static str {
        "boxes around training rows, carved where the tree errs"
    }

    fn preset(preset: Preset) -> Self {
        Self {
            common: CommonParams::new(preset),
            carving: if preset == Preset::Published { Carving::Net } else { Carving::Residual },
            bound_penalty: 1.0,
            max_epochs: 10,
            early_stop_epochs: 3,
            carve_budget: 5000,
            carve_budget_step: 200,
            softness: 0.1,
            match_strategy: MatchStrategy::Scored,
            standardize: false,
            hooks: Hooks::default(),
        }
    }

    fn common(&self) -> &CommonParams {
        &self.common
    }

    fn common_mut(&mut self) -> &mut CommonParams {
        &mut self.common
    }

    fn grow(&self, sample: &Sample<'_>, limits: &GrowthLimits, workspace: &mut Workspace) -> Result<Grown> {
        Ok(match self.carving {
            Carving::Residual => residual::grow(self, sample, limits, workspace)?.into(),
            Carving::Net => Grown::Final(Arc::new(net::train(self, sample)?)),
        })
    }

    fn parameters(&mut self) -> Parameters<'_> {
        let is_net = self.carving == Carving::Net;
        let mut all = self.common.parameters();
        // Carving as published has no top-down splits to limit, prune or blend.
        all.iter_mut().for_each(|parameter| parameter.is_active &= !is_net);
        for kept in [&mut all.trees, &mut all.max_features, &mut all.class_weight, &mut all.seed] {
            kept.is_active |= is_net;
        }
        all.max_depth.grid = &[];
        let of_net = |name, value, help| Parameter::new(name, value, help).active_if(is_net);
        all.own = vec![
            Parameter::new("carving", &mut self.carving, "residual, or net as published"),
            Parameter::new(
                "bound_penalty",
                &mut self.bound_penalty,
                "what a further bound must gain (residual)",
            )
            .active_if(!is_net)
            .tuned_over(&["0.5", "1", "2"]),
            of_net("max_epochs", &mut self.max_epochs, "most rounds of routing and carving (net)")
                .tuned_over(&["1", "3", "10"]),
            of_net(
                "early_stop_epochs",
                &mut self.early_stop_epochs,
                "faultless epochs that end training (net)",
            ),
            of_net("carve_budget", &mut self.carve_budget, "most carves per cluster and epoch (net)"),
            of_net(
                "carve_budget_step",
                &mut self.carve_budget_step,
                "further carves that each epoch allows (net)",
            ),
            of_net("softness", &mut self.softness, "distance over which a box's score decays (net, scored)"),
            of_net(
                "match_strategy",
                &mut self.match_strategy,
                "scored or closer: how clusters compete (net)",
            )
            .tuned_over(&["scored", "closer"]),
            of_net(
                "standardize",
                &mut self.standardize,
                "scale numbers to mean 0 and variance 1 first (net)",
            )
            .tuned_over(&["false", "true"]),
        ];
        all
    }

    fn check(&self) -> Result<()> {
        Error::unless_non_negative("bound_penalty", self.bound_penalty)?;
        Error::unless_at_least("max_epochs", self.max_epochs, 1)?;
        Error::unless_at_least("early_stop_epochs", self.early_stop_epochs, 1)?;
        Error::unless_at_least("carve_budget", self.carve_budget, 1)?;
        Error::unless_at_least("carve_budget_step", self.carve_budget_step, 1)?;
        if !net::SOFTNESS.contains(&(self.softness as f32)) {
            return Err(Error::usage(format!("softness={}: use a number from 1e-30 to 1e30", self.softness)));
        }
        if self.hooks.ordering.is_some() && self.carving != Carving::Net {
            return Err(Error::usage(
                "only carving=net orders features; set it, or drop the feature ordering",
            ));
        }
        Ok(())
    }

    fn abilities(&self) -> Abilities {
        let is_residual = self.carving == Carving::Residual;
        Abilities { regression: is_residual, categories: is_residual, missing_values: is_residual }
    }

    fn teacher_trees(&self) -> Box<dyn Learner> {
        tree_grow::teacher_trees()
    }

    fn encoding(&self, preprocessing: Preprocessing) -> Encoding {
        let adapt = self.carving == Carving::Net && preprocessing == Preprocessing::Adapt;
        Encoding {
            pool_rare_categories: self.carving == Carving::Residual,
            impute: adapt,
            one_hot: adapt,
            standardize: self.standardize,
            ..Encoding::default()
        }
    }

    fn exemplars(
        &self,
        splits: &Splits,
        estimates: &Estimates,
        sample: &Sample<'_>,
    ) -> Result<Vec<Option<Exemplar>>> {
        exemplars::choose(splits, estimates, sample)
    }

    fn tree_kind(&self, parameters: &Spec, _: bool) -> Option<TreeKind> {
        (parameters.get("carving") == Some("net")).then(TreeKind::of::<Contests, Confidences>)
    }
}
