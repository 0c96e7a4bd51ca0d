//! What a learner must provide, and what it gets for that.

use std::any::Any;
use std::fmt::{Debug, Display};

use crate::Result;
use crate::data::{Dataset, Encoding, Input, Preprocessing, Sample, Schema, Target, Value, number_labels};
use crate::model::{Classifier, Model, Regressor};
use crate::params::Preset;
use crate::params::{
    AutoOr, ClassWeight, CommonParams, Costs, Loss, MaxFeatures, Parameters, RegularisationParams, RowCount,
    Spec, Teacher, Threshold, Trend,
};
use crate::train::{FitOptions, Grown, GrowthLimits, Pruner, StepGrower, Workspace};
use crate::tree::{AnyTree, Estimates, Exemplar, Splits, Tree, TreeKind, UnprunedTree};

/// The data that a learner, as it is set, can be fitted on. The contract tests hold it to this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abilities {
    /// A numeric target.
    pub regression: bool,
    /// Categorical columns, with no [`Preprocessing::Adapt`].
    pub categories: bool,
    /// Missing values, likewise.
    pub missing_values: bool,
}

impl Abilities {
    /// Any table.
    pub const ALL: Self = Self { regression: true, categories: true, missing_values: true };
}

/// Defines a builder method for each common parameter.
macro_rules! builders {
    ($($(#[$doc:meta])* $name:ident($value:ident: $type:ty) => $($field:ident).+ = $stored:expr;)*) => {$(
        $(#[$doc])*
        fn $name(mut self, $value: $type) -> Self
        where
            Self: Sized,
        {
            self.common_mut().$($field).+ = $stored;
            self
        }
    )*};
}

/// A way of growing one tree. The implementing type is its set of parameters, and must be `Clone`.
pub trait Learner: Any + Debug + Send + Sync + boxed::Boxed {
    // What every learner writes.

    /// The name in specs and model files.
    fn name(&self) -> &'static str;

    /// One line on the idea.
    fn about(&self) -> &'static str;

    /// The parameters of a preset.
    fn preset(preset: Preset) -> Self
    where
        Self: Sized;

    /// The common parameters.
    fn common(&self) -> &CommonParams;

    /// The common parameters, to be changed.
    fn common_mut(&mut self) -> &mut CommonParams;

    /// Grows one tree. It must not read the parameters that are [applied afterwards](crate::params::Parameter::is_after_growth), since
    /// the tree may serve other values of them; `limits` holds the loosest.
    fn grow(&self, sample: &Sample<'_>, limits: &GrowthLimits, workspace: &mut Workspace) -> Result<Grown>;

    // What a learner may change.

    /// The declarations of its parameters.
    fn parameters(&mut self) -> Parameters<'_> {
        self.common_mut().parameters()
    }

    /// Refuses own parameters that are out of range.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The data that it can be fitted on.
    fn abilities(&self) -> Abilities {
        Abilities::ALL
    }

    /// How columns are prepared before growing.
    fn encoding(&self, _preprocessing: Preprocessing) -> Encoding {
        Encoding { pool_rare_categories: self.common().preset == Preset::Default, ..Encoding::default() }
    }

    /// Applies its own parameters to a grown tree, before the common pruning.
    fn cut_back(&self, _pruner: &mut Pruner<'_>, _sample: &Sample<'_>) {}

    /// The common regularisation, unless its own parameters replace some of it.
    fn regularisation(&self) -> RegularisationParams {
        self.common().regularisation.clone()
    }

    /// Gives a pruned tree its leaf values, under a shrinkage of so much weight.
    fn build_tree(&self, pruned: UnprunedTree, shrink: f64, sample: &Sample<'_>) -> Result<Box<dyn AnyTree>> {
        let (splits, estimates) = pruned.into_parts(shrink, sample);
        let exemplars = self.exemplars(&splits, &estimates, sample)?;
        Ok(Box::new(Tree::new(splits, estimates.with_exemplars(exemplars))?))
    }

    /// A training row to stand for some nodes of a finished tree; see [`Estimates::with_exemplars`].
    fn exemplars(&self, _: &Splits, _: &Estimates, _: &Sample<'_>) -> Result<Vec<Option<Exemplar>>> {
        Ok(Vec::new())
    }

    /// The learner whose trees make up its `teacher`: its own default form, unless it knows a better one.
    fn teacher_trees(&self) -> Box<dyn Learner> {
        self.reset_to(Preset::Default)
    }

    /// Whether its rule is just the two-way split of greatest Gini gain, for which `search` has a much faster way.
    fn splits_by_gain(&self) -> bool {
        false
    }

    /// Its own way of fitting a tree to gradients. Without one, boosting grows its usual tree on them as a numeric target.
    fn step_grower<'a>(&'a self, _sample: &'a Sample<'_>) -> Option<Box<dyn StepGrower + 'a>> {
        None
    }

    /// The types of the trees that were fitted with `parameters`, if they are not [`Splits`] and [`Estimates`].
    /// A tree that has a teacher is always of those types.
    fn tree_kind(&self, _parameters: &Spec, _is_regression: bool) -> Option<TreeKind> {
        None
    }

    // What its users get.

    /// The algorithm as its authors released it.
    fn published() -> Self
    where
        Self: Sized,
    {
        Self::preset(Preset::Published)
    }

    /// Fits a [`Table`](crate::Table), or an array in which NaN is a missing value, with a label for each row.
    fn fit<'a, L: Clone + Ord + Display + 'a>(
        &self,
        rows: &impl Input,
        labels: impl IntoIterator<Item = &'a L>,
    ) -> Result<Classifier<L>>
    where
        Self: Sized,
    {
        let (classes, labels) = number_labels(labels);
        let schema = Schema::of(rows, classes.iter().map(L::to_string).collect());
        let (learner, options) = (self.as_learner(), FitOptions::default());
        Classifier::from_model(
            learner.train(
                &learner.prepare_rows(schema, rows.cells(), Target::Classes(labels), None)?,
                &options,
            )?,
            classes,
        )
    }

    /// The same with a number for each row.
    fn fit_regressor<'a, T: Value>(
        &self,
        rows: &impl Input,
        targets: impl IntoIterator<Item = &'a T>,
    ) -> Result<Regressor>
    where
        Self: Sized,
    {
        let target = Target::Numbers(targets.into_iter().map(|&target| target.into()).collect());
        let (learner, options) = (self.as_learner(), FitOptions::default());
        learner
            .train(
                &learner.prepare_rows(Schema::of(rows, Vec::new()), rows.cells(), target, None)?,
                &options,
            )?
            .try_into()
    }

    /// Fits a data set, which may have weights and groups.
    fn fit_dataset(&self, data: &Dataset) -> Result<Model> {
        self.as_learner().train(&self.as_learner().prepare(data)?, &FitOptions::default())
    }

    /// Reads a model's file as a [`Classifier`], a [`Regressor`] or a [`Model`].
    #[cfg(feature = "persist")]
    fn load<M: TryFrom<Model, Error: Into<crate::Error>>>(path: impl AsRef<std::path::Path>) -> Result<M>
    where
        Self: Sized,
    {
        Model::load(path, &super::Registry::default().with::<Self>())?.try_into().map_err(Into::into)
    }

    /// Boosts until held-out rows stop improving. Under the default preset this is `boost`.
    fn boosted(mut self) -> Self
    where
        Self: Sized,
    {
        self.common_mut().ensemble.boosting.rounds = Some(AutoOr::Auto);
        self
    }

    /// Makes boosting predict this quantile of a numeric target.
    fn quantile(mut self, level: f64) -> Self
    where
        Self: Sized,
    {
        let boosting = &mut self.common_mut().ensemble.boosting;
        (boosting.loss, boosting.quantile) = (Loss::Quantile, level);
        self
    }

    /// Lets a boosted prediction only rise, or only fall, with one more column.
    fn monotone(mut self, column: &str, trend: Trend) -> Self
    where
        Self: Sized,
    {
        self.common_mut().ensemble.boosting.monotone.0.push((column.to_owned(), trend));
        self
    }

    builders! {
        /// Sets the most edges from the root to a leaf.
        max_depth(depth: impl Into<Option<usize>>) => growth.max_depth = depth.into().into();
        /// Sets the fewest rows that a node needs to be split.
        min_samples_split(rows: usize) => growth.min_samples_split = RowCount::Rows(rows);
        /// Sets the fewest rows in a branch.
        min_samples_leaf(rows: usize) => growth.min_samples_leaf = RowCount::Rows(rows);
        /// Sets the least share of the weight in a branch.
        min_weight_fraction_leaf(share: f64) => growth.min_weight_fraction_leaf = share;
        /// Sets the features drawn per split.
        max_features(features: MaxFeatures) => growth.max_features = features;
        /// Sets the most conditions in a tree.
        max_size(conditions: usize) => regularisation.max_size = Some(conditions);
        /// Sets the model whose predictions the tree is grown on.
        teacher(teacher: Teacher) => distillation.teacher = teacher;
        /// Sets the splits that are tried at the root.
        search(splits: usize) => distillation.search = splits;
        /// Sets the training errors that each condition must save.
        prune(errors: f64) => regularisation.prune = AutoOr::Fixed(errors);
        /// Sets the strength of hierarchical shrinkage.
        shrink(rows: f64) => regularisation.shrink = AutoOr::Fixed(rows);
        /// Sets the width of soft routing, in training quantiles.
        blend(width: f64) => blend = width;
        /// Bags this many trees.
        trees(trees: usize) => ensemble.trees = Some(trees);
        /// Boosts for this many rounds.
        rounds(rounds: usize) => ensemble.boosting.rounds = Some(AutoOr::Fixed(rounds));
        /// Sets what each boosted tree's values are multiplied by.
        learning_rate(rate: f64) => ensemble.boosting.learning_rate = AutoOr::Fixed(rate);
        /// Sets the L2 penalty on boosted leaf values.
        l2(penalty: f64) => ensemble.boosting.l2 = AutoOr::Fixed(penalty);
        /// Sets the share of the rows that each round of boosting grows on.
        subsample(share: f64) => ensemble.boosting.subsample = AutoOr::Fixed(share);
        /// Sets the most bins of a numeric column under boosting; `None` tries every threshold.
        max_bins(bins: impl Into<Option<usize>>) => ensemble.boosting.max_bins = bins.into();
        /// Sets the factors on each class's rows.
        class_weight(class_weight: ClassWeight) => class_weight = class_weight;
        /// Predicts the second of two classes from this probability on.
        threshold(at_least: f64) => threshold = Some(Threshold { class: None, at_least });
        /// Predicts the class of least expected cost.
        costs(costs: Costs) => costs = costs;
        /// Sets the seed of every random choice.
        seed(seed: u64) => seed = seed;
    }
}

impl dyn Learner {
    /// The learner with its own type, if that is `L`.
    pub fn downcast<L: Learner>(&self) -> Option<&L> {
        (self as &dyn Any).downcast_ref()
    }
}

impl Clone for Box<dyn Learner> {
    fn clone(&self) -> Self {
        self.boxed()
    }
}

/// What a `dyn Learner` cannot do without knowing its type.
mod boxed {
    use super::{Learner, Preset};

    pub trait Boxed {
        fn as_learner(&self) -> &dyn Learner;
        fn boxed(&self) -> Box<dyn Learner>;
        fn reset_to(&self, preset: Preset) -> Box<dyn Learner>;
    }

    impl<L: Learner + Clone> Boxed for L {
        fn as_learner(&self) -> &dyn Learner {
            self
        }

        fn boxed(&self) -> Box<dyn Learner> {
            Box::new(self.clone())
        }

        fn reset_to(&self, preset: Preset) -> Box<dyn Learner> {
            Box::new(L::preset(preset))
        }
    }
}
