//! What learners that grow and stop as CART does have in common.

use tree_core::data::{Encoding, Response, Sample};
use tree_core::params::{AutoOr, CommonParams, Ensemble, Parameter, Parameters, RegularisationParams};
use tree_core::train::{Grown, GrowthLimits, LeafCost, Pruner, Pruning, StepGrower, Workspace};
use tree_core::{Criterion, Error, Learner, Preset, Result};

use crate::newton::{NewtonGrower, NewtonRules};
use crate::{Candidate, Node, NodeResponse, Offer, Scratch, Split, Splitter, grow};

/// With less of the weight outside the commonest class, Gini impurity peels off single rows where entropy finds regions.
const RARE_SHARE: f64 = 0.02;

tree_core::choices! {
    /// When rare categories are pooled, and only the [gain beyond chance](Node::gain_beyond_chance) of many counts.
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
    /// The impurity that gains are measured in. The automatic one is entropy in a forest and for a rare class, and
    /// otherwise Gini impurity.
    pub criterion: AutoOr<Criterion>,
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
        let (criterion, guard_ids) = match preset {
            Preset::Published => (AutoOr::Fixed(Criterion::Gini), GuardIds::Forests),
            Preset::Default => (AutoOr::Auto, GuardIds::Always),
        };
        Self { criterion, max_leaf_nodes: None, min_impurity_decrease: 0.0, ccp_alpha: 0.0, guard_ids }
    }

    /// Adds these parameters to a learner's, for [`Learner::parameters`].
    pub fn declare<'a>(&'a mut self, all: &mut Parameters<'a>) {
        // Best first, a limit on some nodes leaves more leaves for the others.
        let is_depth_first = self.max_leaf_nodes.is_none();
        for limit in [&mut all.max_depth, &mut all.min_samples_split, &mut all.max_size] {
            limit.is_after_growth &= is_depth_first;
        }
        // A boosted tree is fitted to gradients, and is not pruned.
        let is_alone = !all.boosting.loss.is_active;
        // These measure against the whole tree, which a search never has in hand.
        let is_greedy = !all.is_searched;
        all.own.extend([
            Parameter::new("criterion", &mut self.criterion, "impurity of classes: gini, entropy or auto")
                .active_if(is_alone),
            Parameter::new(
                "max_leaf_nodes",
                &mut self.max_leaf_nodes,
                "most leaves, grown best first, or none",
            )
            .active_if(is_greedy),
            Parameter::new(
                "min_impurity_decrease",
                &mut self.min_impurity_decrease,
                "least weighted gain of a split",
            )
            .active_if(is_alone && is_greedy),
            Parameter::new("ccp_alpha", &mut self.ccp_alpha, "price of a leaf in cost-complexity pruning")
                .active_if(is_alone && is_greedy)
                .after_growth(),
            Parameter::new(
                "guard_ids",
                &mut self.guard_ids,
                "distrust rare categories: always, forests or never",
            ),
        ]);
    }

    /// For [`Learner::check`].
    pub fn check(&self) -> Result<()> {
        Error::unless_at_least("max_leaf_nodes", self.max_leaf_nodes.unwrap_or(2), 2)?;
        Error::unless_non_negative("min_impurity_decrease", self.min_impurity_decrease)?;
        Error::unless_non_negative("ccp_alpha", self.ccp_alpha)
    }

    /// For [`Learner::encoding`].
    pub fn encoding(&self, common: &CommonParams) -> Encoding {
        Encoding { pool_rare_categories: self.search(common).discounts_chance, ..Encoding::default() }
    }

    /// The search for the split of greatest gain.
    pub fn search(&self, common: &CommonParams) -> GainSearch {
        GainSearch {
            discounts_chance: self.guard_ids == GuardIds::Always
                || self.guard_ids == GuardIds::Forests && is_forest(common),
        }
    }

    /// For [`Learner::grow`]: grows a tree whose splits `choose` picks.
    pub fn grow(
        &self,
        common: &CommonParams,
        (sample, limits, workspace): (&Sample<'_>, &GrowthLimits, &mut Workspace),
        choose: impl Fn(&Node<'_>, &mut Scratch) -> Option<Candidate> + Sync,
    ) -> Result<Grown> {
        let criterion = self.criterion_for(common, sample);
        Binary { rules: self, criterion, choose, splits_by_gain: false }.grow(sample, limits, workspace)
    }

    /// The same where the split of greatest gain is wanted.
    pub fn grow_by_gain(
        &self,
        common: &CommonParams,
        (sample, limits, workspace): (&Sample<'_>, &GrowthLimits, &mut Workspace),
    ) -> Result<Grown> {
        let (search, criterion) = (self.search(common), self.criterion_for(common, sample));
        let choose = |node: &Node<'_>, scratch: &mut Scratch| search.on_node(node, scratch);
        Binary { rules: self, criterion, choose, splits_by_gain: true }.grow(sample, limits, workspace)
    }

    fn criterion_for(&self, common: &CommonParams, sample: &Sample<'_>) -> Criterion {
        let has_rare_classes = || {
            let Response::Classes { labels, n_classes } = sample.response() else { return false };
            let mut totals = vec![0; n_classes];
            sample.weighted_rows().for_each(|(row, weight)| totals[labels[row] as usize] += weight);
            totals.iter().any(|&total| total as f64 > (1.0 - RARE_SHARE) * sample.total_weight() as f64)
        };
        match self.criterion {
            AutoOr::Fixed(criterion) => criterion,
            AutoOr::Auto if is_forest(common) || has_rare_classes() => Criterion::Entropy,
            AutoOr::Auto => Criterion::Gini,
        }
    }

    /// For [`Learner::step_grower`], where the split of greatest gain is wanted.
    pub fn step_grower(&self, common: &CommonParams, sample: &Sample<'_>) -> Box<dyn StepGrower> {
        let (discounts_chance, is_exact) =
            (self.search(common).discounts_chance, common.ensemble.boosting.max_bins.is_none());
        Box::new(NewtonGrower::new(
            sample,
            NewtonRules { max_leaves: self.max_leaf_nodes, discounts_chance, is_exact },
        ))
    }

    /// For [`Learner::cut_back`].
    pub fn cut_back(&self, pruner: &mut Pruner<'_>) {
        if self.ccp_alpha > 0.0 {
            let price = self.ccp_alpha * pruner.tree().stats.of(0).weight();
            pruner.prune(Pruning { cost: LeafCost::Impurity(pruner.tree().criterion), price });
        }
    }

    /// For [`Learner::regularisation`].
    pub fn regularisation(&self, common: &CommonParams) -> RegularisationParams {
        let mut params = common.regularisation.clone();
        if self.ccp_alpha > 0.0 && params.prune == AutoOr::Auto {
            params.prune = AutoOr::Fixed(0.0);
        }
        params
    }
}

fn is_forest(common: &CommonParams) -> bool {
    matches!(common.ensemble.kind(), Ensemble::Bagging { .. })
}

/// Finds the two-way split of greatest gain.
#[derive(Clone, Copy, Debug)]
pub struct GainSearch {
    pub(crate) discounts_chance: bool,
}

impl GainSearch {
    /// The search in which many categories pay for what they would gain by chance.
    pub const BEYOND_CHANCE: Self = Self { discounts_chance: true };

    /// On one column of either type, if it reaches `floor`.
    pub fn on_feature(self, node: &Node<'_>, feature: usize, floor: f64, scratch: &mut Scratch) -> Offer {
        match node.rows.is_categorical(feature) {
            true => node.best_subset(feature, floor, self.discounts_chance, scratch),
            false => node.best_cut(feature, floor, scratch),
        }
    }

    /// On any column.
    pub fn on_node(self, node: &Node<'_>, scratch: &mut Scratch) -> Option<Candidate> {
        let rows = &node.rows;
        let offer = |feature, floor: f64, scratch: &mut Scratch| match rows.shortlist {
            Some(shortlist) if !shortlist.contains(feature) => Offer::Beaten,
            Some(shortlist) => self.on_feature(node, feature, floor.max(shortlist.floor), scratch),
            None => self.on_feature(node, feature, floor, scratch),
        };
        match &node.response {
            NodeResponse::Classes(classes)
                if rows.context.few_values.serves(rows.rows.len(), rows.weight()) =>
            {
                node.best_of_all_cuts(classes, scratch, &offer)
            }
            _ if rows.orders.is_empty() => rows.search(scratch, node.tie(), node.impurity(), offer),
            _ => node.best_in_orders(scratch, &offer),
        }
    }
}

struct Binary<'a, F> {
    rules: &'a BinaryRules,
    criterion: Criterion,
    choose: F,
    splits_by_gain: bool,
}

impl<F: Fn(&Node<'_>, &mut Scratch) -> Option<Candidate> + Sync> Binary<'_, F> {
    fn grow(&self, sample: &Sample<'_>, limits: &GrowthLimits, workspace: &mut Workspace) -> Result<Grown> {
        let mut limits = limits.clone();
        // Best first, sparing a node that pruning will close would give its leaves to others.
        limits.pruning.take_if(|_| self.max_leaves().is_some());
        grow(sample, &limits, self, workspace).map(Grown::from)
    }
}

impl<F: Fn(&Node<'_>, &mut Scratch) -> Option<Candidate> + Sync> Splitter for Binary<'_, F> {
    type Path = ();

    fn split(&self, node: &Node<'_>, _: &mut (), scratch: &mut Scratch) -> Option<Split> {
        let least = self.rules.min_impurity_decrease;
        let is_enough =
            |gain: f64| least == 0.0 || (gain + node.tie()) * node.gain_unit() * node.rows.share() >= least;
        if node.rows.weight() < 2 * node.rows.least_leaf() || !is_enough(node.impurity()) {
            return None;
        }
        (self.choose)(node, scratch).filter(|best| is_enough(best.gain)).map(|best| best.split)
    }

    fn criterion(&self) -> Criterion {
        self.criterion
    }

    fn max_leaves(&self) -> Option<usize> {
        self.rules.max_leaf_nodes
    }

    fn splits_by_gain(&self) -> bool {
        self.splits_by_gain
    }
}

/// Builder methods for the [`BinaryRules`] of a learner.
pub trait BinaryLearner: Learner + Sized {
    /// The rules, to be changed.
    fn rules_mut(&mut self) -> &mut BinaryRules;

    /// Sets [`BinaryRules::criterion`].
    fn criterion(mut self, criterion: Criterion) -> Self {
        self.rules_mut().criterion = AutoOr::Fixed(criterion);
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
