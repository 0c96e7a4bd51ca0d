//! What learners that grow and stop as CART does have in common.

use tree_core::data::Sample;
use tree_core::params::{AutoOr, CommonParams, Parameter};
use tree_core::train::Pruner;
use tree_core::tree::{AnyTree, UnprunedTree};
use tree_core::{Criterion, Error, Learner, Preset, Result};

use crate::{Candidate, Node, Offer, Scratch, Split, Splitter, grow};

tree_core::choices! {
    /// When columns of many rare categories are distrusted; see [`Node::best_subset`].
    pub enum GuardIds {
        /// In every tree.
        Always = "always",
        /// In the members of a forest, and not in a single tree.
        Forests = "forests",
        /// Nowhere.
        Never = "never",
    }
}

/// CART's parameters, as scikit-learn defines them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BinaryRules {
    /// The impurity that gains are measured in.
    pub criterion: Criterion,
    /// The most leaves, which go to the splits that gain most, best first.
    pub max_leaf_nodes: Option<usize>,
    /// The least gain of a split, times its node's share of the training weight.
    pub min_impurity_decrease: f64,
    /// The price of a leaf in minimal cost-complexity pruning. It replaces the automatic `prune`.
    pub ccp_alpha: f64,
    /// When columns of many rare categories are distrusted.
    pub guard_ids: GuardIds,
}

impl BinaryRules {
    /// The values under a preset.
    pub fn new(preset: Preset) -> Self {
        let guard_ids = if preset == Preset::Published { GuardIds::Forests } else { GuardIds::Always };
        Self {
            criterion: Criterion::Gini,
            max_leaf_nodes: None,
            min_impurity_decrease: 0.0,
            ccp_alpha: 0.0,
            guard_ids,
        }
    }

    /// For [`Learner::parameters`].
    pub fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new("criterion", &mut self.criterion, "gini or entropy"),
            Parameter::new(
                "max_leaf_nodes",
                &mut self.max_leaf_nodes,
                "most leaves, grown best first, or none",
            ),
            Parameter::new(
                "min_impurity_decrease",
                &mut self.min_impurity_decrease,
                "least weighted gain of a split",
            ),
            Parameter::new("ccp_alpha", &mut self.ccp_alpha, "price of a leaf in cost-complexity pruning"),
            Parameter::new(
                "guard_ids",
                &mut self.guard_ids,
                "distrust rare categories: always, forests or never",
            ),
        ]
    }

    /// For [`Learner::finishing_parameters`].
    pub const FINISHING: &[&str] =
        &["max_depth", "min_samples_split", "prune", "shrink", "blend", "ccp_alpha"];

    /// For [`Learner::check`].
    pub fn check(&self) -> Result<()> {
        Error::unless_at_least("max_leaf_nodes", self.max_leaf_nodes.unwrap_or(2), 2)?;
        Error::unless_non_negative("min_impurity_decrease", self.min_impurity_decrease)?;
        Error::unless_non_negative("ccp_alpha", self.ccp_alpha)
    }

    /// The split of greatest gain on a column of either type, if it reaches `floor`.
    pub fn best_gain(&self, node: &Node<'_>, feature: usize, floor: f64, scratch: &mut Scratch) -> Offer {
        if !node.rows.is_categorical(feature) {
            return node.best_cut(feature, floor, scratch);
        }
        let in_forest = node.rows.fit.common.trees.is_some();
        let guard = self.guard_ids == GuardIds::Always || self.guard_ids == GuardIds::Forests && in_forest;
        node.best_subset(feature, floor, guard, scratch)
    }

    /// The split of greatest gain on any column.
    pub fn best_split(&self, node: &Node<'_>, scratch: &mut Scratch) -> Option<Candidate> {
        let offer = |feature, floor, scratch: &mut Scratch| self.best_gain(node, feature, floor, scratch);
        node.rows.search(scratch, node.tie(), node.impurity(), offer)
    }

    /// Grows a tree whose splits `choose` picks.
    pub fn grow(
        &self,
        sample: &Sample<'_>,
        common: &CommonParams,
        choose: impl Fn(&Node<'_>, &mut Scratch) -> Option<Candidate> + Sync,
    ) -> Result<UnprunedTree> {
        let mut common = common.clone();
        // Best first, no leaf can lie deeper than there are splits.
        common.max_depth =
            common.max_depth.into_iter().chain(self.max_leaf_nodes.map(|leaves| leaves - 1)).min();
        grow(sample, &common, self.criterion, &Binary { least_decrease: self.min_impurity_decrease, choose })
    }

    /// For [`Learner::finish`].
    pub fn finish(
        &self,
        unpruned: &UnprunedTree,
        common: &CommonParams,
        sample: &Sample<'_>,
    ) -> Result<Box<dyn AnyTree>> {
        let mut pruner = Pruner::new(unpruned, common)?;
        if let Some(max_leaves) = self.max_leaf_nodes {
            pruner = pruner.best_first(max_leaves, self.criterion);
        }
        if self.ccp_alpha > 0.0 {
            pruner =
                pruner.prune_by(|counts| self.criterion.cost(counts), self.ccp_alpha * sample.total_weight());
        }
        if self.ccp_alpha == 0.0 || common.prune != AutoOr::Auto {
            pruner = pruner.prune_as(common, sample);
        }
        pruner.apply().into_tree(common, sample, self.criterion)
    }
}

struct Binary<F> {
    least_decrease: f64,
    choose: F,
}

impl<F: Fn(&Node<'_>, &mut Scratch) -> Option<Candidate> + Sync> Splitter for Binary<F> {
    type Path = ();

    fn split(&self, node: &Node<'_>, _: &mut (), scratch: &mut Scratch) -> Option<Split> {
        let enough = |gain: f64| (gain + node.tie()) * node.rows.share() >= self.least_decrease;
        if node.rows.total < 2 * node.rows.least_leaf_ticks() || !enough(node.impurity()) {
            return None;
        }
        (self.choose)(node, scratch).filter(|best| enough(best.gain)).map(|best| best.split)
    }
}

/// Builder methods for the [`BinaryRules`] of a learner.
pub trait BinaryLearner: Learner {
    /// The rules, to be changed.
    fn rules_mut(&mut self) -> &mut BinaryRules;

    /// Sets [`BinaryRules::criterion`].
    fn criterion(mut self, criterion: Criterion) -> Self {
        self.rules_mut().criterion = criterion;
        self
    }

    /// Sets [`BinaryRules::max_leaf_nodes`].
    fn max_leaf_nodes(mut self, leaves: usize) -> Self {
        self.rules_mut().max_leaf_nodes = Some(leaves);
        self
    }

    /// Sets [`BinaryRules::min_impurity_decrease`].
    fn min_impurity_decrease(mut self, decrease: f64) -> Self {
        self.rules_mut().min_impurity_decrease = decrease;
        self
    }

    /// Sets [`BinaryRules::ccp_alpha`].
    fn ccp_alpha(mut self, alpha: f64) -> Self {
        self.rules_mut().ccp_alpha = alpha;
        self
    }

    /// Sets [`BinaryRules::guard_ids`].
    fn guard_ids(mut self, when: GuardIds) -> Self {
        self.rules_mut().guard_ids = when;
        self
    }
}
