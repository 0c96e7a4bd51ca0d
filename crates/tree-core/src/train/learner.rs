//! What a learner must provide, and what it gets for that.

use std::any::Any;
use std::fmt::{Debug, Display};

use ndarray::{ArrayBase, Data, Ix2};

use crate::data::{Encoding, Preprocessing, Sample, Value};
use crate::model::Classifier;
use crate::params::{AutoOr, ClassWeight, CommonParams, MaxFeatures, Parameter, Preset};
use crate::tree::{AnyTree, Frequencies, Splits, TreeKind};
use crate::{Error, Result};

/// A way of growing one tree. The implementing type is its set of parameters.
pub trait Learner: Clone + Debug + Send + Sync + 'static {
    /// The name in specs and model files.
    const NAME: &'static str;
    /// One line on the idea.
    const ABOUT: &'static str;
    /// What growing yields, usually a [`UnprunedTree`](crate::UnprunedTree).
    type Grown: Send + Sync + 'static;

    /// The parameters of a preset.
    fn preset(preset: Preset) -> Self;

    /// The shared parameters.
    fn common(&self) -> &CommonParams;

    /// The shared parameters, to be changed.
    fn common_mut(&mut self) -> &mut CommonParams;

    /// Does the costly part of fitting one tree.
    fn grow(&self, sample: &Sample<'_>) -> Result<Self::Grown>;

    /// Makes a tree of what was grown, perhaps by a learner with looser
    /// [`finishing_parameters`](Self::finishing_parameters).
    fn finish(&self, grown: &Self::Grown, sample: &Sample<'_>) -> Result<Box<dyn AnyTree>>;

    /// The learner's own parameters.
    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        Vec::new()
    }

    /// Refuses own parameters that are out of range.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Whether a parameter has any effect, given the others. Setting one that has none is an error.
    fn honours(&self, _parameter: &str) -> bool {
        true
    }

    /// Parameters whose every value [`finish`](Self::finish) can produce from one grown tree, so that a grid
    /// grows it once. Of these, `grow` may read only the size limits and `prune`.
    fn finishing_parameters(&self) -> &'static [&'static str] {
        &["max_depth", "min_samples_split", "prune", "shrink", "blend"]
    }

    /// The values that tuning tries, per parameter.
    fn grid(&self) -> Vec<(&'static str, &'static [&'static str])> {
        vec![
            ("max_depth", &["3", "5", "8", "none"]),
            ("prune", &["0", "0.5", "1", "2"]),
            ("shrink", &["0", "auto", "50"]),
        ]
    }

    /// How columns are prepared before growing.
    fn encoding(&self, _intake: Preprocessing) -> Encoding {
        Encoding::default()
    }

    /// The types of the trees that [`finish`](Self::finish) makes.
    fn tree_kind(&self) -> TreeKind {
        TreeKind::of::<Splits, Frequencies>()
    }

    /// The algorithm as its authors released it.
    fn published() -> Self {
        Self::preset(Preset::Published)
    }

    /// Fits numeric rows, in which NaN is a missing value. For names, categories or weights, use
    /// [`fit_dataset`](Self::fit_dataset).
    fn fit<'a, T: Value, L: Clone + Ord + Display + 'a>(
        &self,
        rows: &ArrayBase<impl Data<Elem = T>, Ix2>,
        labels: impl IntoIterator<Item = &'a L>,
    ) -> Result<Classifier<L>> {
        Classifier::fit(self, rows.view(), labels.into_iter())
    }

    /// Fits a table with named columns, which may be categorical.
    fn fit_dataset(&self, data: &crate::Dataset) -> Result<crate::Model> {
        (self as &dyn AnyLearner).fit(&data.train_set()?, &super::FitOptions::default())
    }

    /// Sets [`CommonParams::max_depth`].
    fn max_depth(mut self, depth: impl Into<Option<usize>>) -> Self {
        self.common_mut().max_depth = depth.into();
        self
    }

    /// Sets [`CommonParams::min_samples_split`].
    fn min_samples_split(mut self, rows: usize) -> Self {
        self.common_mut().min_samples_split = rows;
        self
    }

    /// Sets [`CommonParams::min_samples_leaf`].
    fn min_samples_leaf(mut self, rows: usize) -> Self {
        self.common_mut().min_samples_leaf = rows;
        self
    }

    /// Sets [`CommonParams::prune`].
    fn prune(mut self, errors_per_condition: f64) -> Self {
        self.common_mut().prune = AutoOr::Fixed(errors_per_condition);
        self
    }

    /// Sets [`CommonParams::shrink`].
    fn shrink(mut self, rows: f64) -> Self {
        self.common_mut().shrink = AutoOr::Fixed(rows);
        self
    }

    /// Sets [`CommonParams::blend`].
    fn blend(mut self, width: f64) -> Self {
        self.common_mut().blend = width;
        self
    }

    /// Sets [`CommonParams::trees`].
    fn trees(mut self, trees: usize) -> Self {
        self.common_mut().trees = Some(trees);
        self
    }

    /// Sets [`CommonParams::max_features`].
    fn max_features(mut self, features: MaxFeatures) -> Self {
        self.common_mut().max_features = features;
        self
    }

    /// Sets [`CommonParams::class_weight`].
    fn class_weight(mut self, class_weight: ClassWeight) -> Self {
        self.common_mut().class_weight = class_weight;
        self
    }

    /// Sets [`CommonParams::seed`].
    fn seed(mut self, seed: u64) -> Self {
        self.common_mut().seed = seed;
        self
    }
}

/// A [`Learner`] of any type, for code that is handed its learners. Use it through `dyn AnyLearner`.
pub trait AnyLearner: erased::Erased {}

impl<L: Learner> AnyLearner for L {}

impl dyn AnyLearner {
    /// The learner with its own type, if that is `L`.
    pub fn downcast<L: Learner>(&self) -> Option<&L> {
        (self as &dyn Any).downcast_ref()
    }

    /// See [`Learner::NAME`].
    pub fn name(&self) -> &'static str {
        self.names().0
    }

    /// See [`Learner::ABOUT`].
    pub fn about(&self) -> &'static str {
        self.names().1
    }

    /// See [`Learner::shared`].
    pub fn common(&self) -> &CommonParams {
        self.shared_parameters()
    }

    /// See [`Learner::grid`]. Parameters that have no effect are left out.
    pub fn grid(&self) -> Vec<(&'static str, &'static [&'static str])> {
        self.full_grid().into_iter().filter(|(name, _)| self.has_effect(name)).collect()
    }
}

impl Clone for Box<dyn AnyLearner> {
    fn clone(&self) -> Self {
        self.boxed()
    }
}

/// The object-safe twin of [`Learner`], kept out of the public names.
pub(crate) mod erased {
    use super::*;

    pub type AnyGrown = Box<dyn Any + Send + Sync>;

    pub trait Erased: Any + Debug + Send + Sync {
        fn names(&self) -> (&'static str, &'static str);
        fn boxed(&self) -> Box<dyn AnyLearner>;
        fn reset_to(&self, preset: Preset) -> Box<dyn AnyLearner>;
        fn shared_parameters(&self) -> &CommonParams;
        fn shared_parameters_mut(&mut self) -> &mut CommonParams;
        fn own_parameters(&mut self) -> Vec<Parameter<'_>>;
        fn check_own(&self) -> Result<()>;
        fn has_effect(&self, parameter: &str) -> bool;
        fn finishing(&self) -> &'static [&'static str];
        fn full_grid(&self) -> Vec<(&'static str, &'static [&'static str])>;
        fn encoding_for(&self, preprocessing: Preprocessing) -> Encoding;
        fn kind(&self) -> TreeKind;
        fn grow_any(&self, sample: &Sample<'_>) -> Result<AnyGrown>;
        fn finish_any(&self, grown: &AnyGrown, sample: &Sample<'_>) -> Result<Box<dyn AnyTree>>;
    }

    impl<L: Learner> Erased for L {
        fn names(&self) -> (&'static str, &'static str) {
            (L::NAME, L::ABOUT)
        }

        fn boxed(&self) -> Box<dyn AnyLearner> {
            Box::new(self.clone())
        }

        fn reset_to(&self, preset: Preset) -> Box<dyn AnyLearner> {
            Box::new(L::preset(preset))
        }

        fn shared_parameters(&self) -> &CommonParams {
            self.common()
        }

        fn shared_parameters_mut(&mut self) -> &mut CommonParams {
            self.common_mut()
        }

        fn own_parameters(&mut self) -> Vec<Parameter<'_>> {
            self.parameters()
        }

        fn check_own(&self) -> Result<()> {
            self.check()
        }

        fn has_effect(&self, parameter: &str) -> bool {
            self.honours(parameter)
        }

        fn finishing(&self) -> &'static [&'static str] {
            self.finishing_parameters()
        }

        fn full_grid(&self) -> Vec<(&'static str, &'static [&'static str])> {
            self.grid()
        }

        fn encoding_for(&self, preprocessing: Preprocessing) -> Encoding {
            self.encoding(preprocessing)
        }

        fn kind(&self) -> TreeKind {
            self.tree_kind()
        }

        fn grow_any(&self, sample: &Sample<'_>) -> Result<AnyGrown> {
            Ok(Box::new(self.grow(sample)?))
        }

        fn finish_any(&self, grown: &AnyGrown, sample: &Sample<'_>) -> Result<Box<dyn AnyTree>> {
            let foreign = || Error::usage(format!("{} cannot finish another learner's tree", L::NAME));
            self.finish(grown.downcast_ref().ok_or_else(foreign)?, sample)
        }
    }
}
