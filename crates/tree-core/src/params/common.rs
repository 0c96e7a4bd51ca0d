//! The parameters that are spelled, and mean, the same for every learner.

use crate::params::{
    AutoOr, BoostingParameters, BoostingParams, ClassWeight, Costs, DistillationParams, MaxDepth,
    MaxFeatures, Parameter, Preset, RowCount, Teacher, Threshold,
};
use crate::{Error, Result, limits};

/// The parameters of every learner. [`Learner`](crate::Learner) has a builder method for each.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CommonParams {
    /// The preset that the parameters started from.
    pub preset: Preset,
    /// Where growth stops.
    pub growth: GrowthParams,
    /// What is done to a grown tree.
    pub regularisation: RegularisationParams,
    /// The teacher and the search of a single tree.
    pub distillation: DistillationParams,
    /// How many trees there are.
    pub ensemble: EnsembleParams,
    /// The width of soft routing, in training quantiles.
    pub blend: f64,
    /// Factors on each class's rows.
    pub class_weight: ClassWeight,
    /// The probability from which one of two classes is predicted.
    pub threshold: Option<Threshold>,
    /// What mistakes cost. If any are given, the class of least expected cost is predicted.
    pub costs: Costs,
    /// The seed of every random choice.
    pub seed: u64,
}

/// The limits on growth.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GrowthParams {
    /// The most edges from the root to a leaf.
    pub max_depth: MaxDepth,
    /// The fewest rows that a node needs to be split.
    pub min_samples_split: RowCount,
    /// The fewest rows in a branch.
    pub min_samples_leaf: RowCount,
    /// The least share of the weight in a branch, class weights included.
    pub min_weight_fraction_leaf: f64,
    /// The features drawn per split.
    pub max_features: MaxFeatures,
}

/// The ways of making a grown tree simpler.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RegularisationParams {
    /// The most conditions in a tree.
    pub max_size: Option<usize>,
    /// The training errors that each condition must save to be kept.
    pub prune: AutoOr<f64>,
    /// The strength of hierarchical shrinkage, in rows.
    pub shrink: AutoOr<f64>,
}

/// The keys that choose the [`Ensemble`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EnsembleParams {
    /// The number of bagged trees.
    pub trees: Option<usize>,
    /// The rounds of boosting, and how they go.
    pub boosting: BoostingParams,
}

/// How a model's trees are made and combined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ensemble {
    /// One tree, on all rows.
    Single,
    /// The mean of trees grown on bootstrap samples.
    Bagging {
        /// Their number.
        trees: usize,
    },
    /// The sum of trees that are each fitted to the gradients of the loss so far.
    Boosting,
}

impl EnsembleParams {
    /// The ensemble that the keys ask for.
    pub fn kind(&self) -> Ensemble {
        match (self.boosting.rounds, self.trees) {
            (Some(_), _) => Ensemble::Boosting,
            (None, Some(trees)) => Ensemble::Bagging { trees },
            (None, None) => Ensemble::Single,
        }
    }
}

/// The declarations of all a learner's parameters. It starts from [`CommonParams::parameters`], adds its own, and
/// amends those that it treats differently.
#[allow(missing_docs, reason = "each field declares the parameter of its name")]
#[non_exhaustive]
pub struct Parameters<'a> {
    /// The learner's own parameters.
    pub own: Vec<Parameter<'a>>,
    /// Whether `search` is on, under which subtrees are grown apart from each other.
    pub is_searched: bool,
    pub max_depth: Parameter<'a>,
    pub min_samples_split: Parameter<'a>,
    pub min_samples_leaf: Parameter<'a>,
    pub min_weight_fraction_leaf: Parameter<'a>,
    pub max_size: Parameter<'a>,
    pub teacher: Parameter<'a>,
    pub search: Parameter<'a>,
    pub prune: Parameter<'a>,
    pub shrink: Parameter<'a>,
    pub blend: Parameter<'a>,
    pub trees: Parameter<'a>,
    pub max_features: Parameter<'a>,
    pub class_weight: Parameter<'a>,
    pub threshold: Parameter<'a>,
    pub costs: Parameter<'a>,
    pub seed: Parameter<'a>,
    pub boosting: BoostingParameters<'a>,
}

impl<'a> Parameters<'a> {
    /// Boosted trees are not pruned, and each depends on the limits of those before it.
    fn amend_for_boosting(&mut self) {
        let Self { max_size, prune, shrink, trees, min_weight_fraction_leaf, .. } = self;
        [max_size, prune, shrink, trees, min_weight_fraction_leaf]
            .into_iter()
            .for_each(|unused| unused.is_active = false);
        (self.max_depth.is_after_growth, self.min_samples_split.is_after_growth) = (false, false);
        (self.max_depth.grid, self.min_samples_split.grid, self.max_features.grid) =
            (&["auto", "3", "8"], &[], &[]);
    }

    /// Every declaration: the learner's own, then the common ones.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Parameter<'a>> {
        self.own
            .iter_mut()
            .chain([
                &mut self.max_depth,
                &mut self.min_samples_split,
                &mut self.min_samples_leaf,
                &mut self.min_weight_fraction_leaf,
                &mut self.max_size,
                &mut self.teacher,
                &mut self.search,
                &mut self.prune,
                &mut self.shrink,
                &mut self.blend,
                &mut self.trees,
                &mut self.max_features,
                &mut self.class_weight,
                &mut self.threshold,
                &mut self.costs,
                &mut self.seed,
            ])
            .chain(self.boosting.all_mut())
    }
}

impl CommonParams {
    /// The usual values under a preset.
    pub fn new(preset: Preset) -> Self {
        let strength = if preset == Preset::Published { AutoOr::Fixed(0.0) } else { AutoOr::Auto };
        Self {
            preset,
            growth: GrowthParams {
                max_depth: MaxDepth::default(),
                min_samples_split: RowCount::Rows(2),
                min_samples_leaf: RowCount::Rows(1),
                min_weight_fraction_leaf: 0.0,
                max_features: MaxFeatures::All,
            },
            regularisation: RegularisationParams { max_size: None, prune: strength, shrink: strength },
            distillation: DistillationParams::OFF,
            ensemble: EnsembleParams { trees: None, boosting: BoostingParams::new(preset) },
            blend: 0.0,
            class_weight: ClassWeight::None,
            threshold: None,
            costs: Costs::default(),
            seed: 42,
        }
    }

    /// The usual declarations, with none of the learner's own yet.
    pub fn parameters(&mut self) -> Parameters<'_> {
        let is_single = self.ensemble.kind() == Ensemble::Single;
        // What suits one tree does not suit a forest, whose members should be deep.
        let single_or_not = |single, ensemble| -> &[&str] { if is_single { single } else { ensemble } };
        let has_teacher = self.distillation.teacher != Teacher::None;
        let Self {
            growth,
            regularisation,
            distillation,
            ensemble,
            blend,
            class_weight,
            threshold,
            costs,
            seed,
            ..
        } = self;
        growth.max_depth.is_boosted = ensemble.kind() == Ensemble::Boosting;
        let (new, is_boosted) = (Parameter::new, growth.max_depth.is_boosted);
        let mut all = Parameters {
            own: Vec::new(),
            is_searched: distillation.search > 1,
            max_depth: new("max_depth", &mut growth.max_depth, "most edges from the root to a leaf, or none")
                .after_growth()
                .tuned_over(single_or_not(&["3", "5", "8", "none"], &["8", "none"])),
            min_samples_split: new(
                "min_samples_split",
                &mut growth.min_samples_split,
                "fewest rows in a node that is split, or a share of the rows",
            )
            .after_growth()
            .tuned_over(single_or_not(&[], &["2", "10"])),
            min_samples_leaf: new(
                "min_samples_leaf",
                &mut growth.min_samples_leaf,
                "fewest rows in a branch, or a share of the rows",
            ),
            min_weight_fraction_leaf: new(
                "min_weight_fraction_leaf",
                &mut growth.min_weight_fraction_leaf,
                "least share of the weight in a branch",
            ),
            max_size: new("max_size", &mut regularisation.max_size, "most conditions in a tree, or none")
                .after_growth(),
            teacher: new(
                "teacher",
                &mut distillation.teacher,
                "model to learn from: none, auto, forest or boost",
            )
            .active_if(is_single),
            search: new("search", &mut distillation.search, "splits to try at the root; 1 is greedy")
                .active_if(is_single),
            prune: new(
                "prune",
                &mut regularisation.prune,
                "training errors that each condition must save; 0 is off",
            )
            .after_growth()
            .tuned_over(single_or_not(&["auto", "0", "0.5", "1", "2"], &[])),
            shrink: new("shrink", &mut regularisation.shrink, "hierarchical shrinkage, in rows; 0 is off")
                .active_if(!has_teacher)
                .after_growth()
                .tuned_over(single_or_not(&["auto", "0", "50"], &["auto", "0"])),
            blend: new("blend", blend, "width of soft routing, in quantiles; 0.03 works well").after_growth(),
            trees: new("trees", &mut ensemble.trees, "number of bagged trees, or none for a single tree"),
            max_features: new(
                "max_features",
                &mut growth.max_features,
                "all, sqrt, log2, a count or a share per split",
            )
            .tuned_over(single_or_not(&[], &["sqrt", "0.4", "0.8"])),
            class_weight: new("class_weight", class_weight, "none, balanced, or factors such as yes:3;no:1"),
            threshold: new(
                "threshold",
                threshold,
                "least probability of the second class, or such as yes:0.3",
            )
            .after_growth(),
            costs: new("costs", costs, "of mistakes on each class, such as yes:5;no:1").after_growth(),
            seed: new("seed", seed, "seed of every random choice"),
            boosting: ensemble.boosting.parameters(),
        };
        if is_boosted {
            all.amend_for_boosting();
        }
        all
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { growth, regularisation, .. } = self;
        Error::unless_non_negative("prune", regularisation.prune.fixed().unwrap_or(0.0))?;
        Error::unless_non_negative("shrink", regularisation.shrink.fixed().unwrap_or(0.0))?;
        Error::unless_non_negative("blend", self.blend)?;
        Error::unless_at_least("max_size", regularisation.max_size.unwrap_or(1), 1)?;
        growth.min_samples_split.check("min_samples_split", 2)?;
        growth.min_samples_leaf.check("min_samples_leaf", 1)?;
        if !(0.0..=0.5).contains(&growth.min_weight_fraction_leaf) {
            let share = growth.min_weight_fraction_leaf;
            return Err(Error::usage(format!("min_weight_fraction_leaf={share}: use a share from 0 to 0.5")));
        }
        if let Some(trees) = self.ensemble.trees {
            Error::unless_at_least("trees", trees, 1)?;
            limits::TREES.check(trees).map_err(|error| Error::usage(error.to_string()))?;
        }
        self.distillation.check()?;
        growth.max_features.check()?;
        self.ensemble.boosting.check()?;
        self.class_weight.check()
    }
}
