//! The baselines that every learner has to beat.

use tree_core::data::{Encoding, Preprocessing, Sample};
use tree_core::params::{AutoOr, CommonParams, Parameters};
use tree_core::train::{Grown, GrowthLimits, Workspace};
use tree_core::tree::{Splits, UnprunedTree};
use tree_core::{Learner, Preset, Result};

/// Predicts the same for every row: the training set's class frequencies, or the mean of its numbers.
#[derive(Clone, Debug)]
pub struct Baseline<const IS_MEAN: bool> {
    common: CommonParams,
}

/// The baseline for classes.
pub type Majority = Baseline<false>;
/// The baseline for numbers.
pub type Mean = Baseline<true>;

impl<const IS_MEAN: bool> Learner for Baseline<IS_MEAN> {
    fn name(&self) -> &'static str {
        if IS_MEAN { "mean" } else { "majority" }
    }

    fn about(&self) -> &'static str {
        if IS_MEAN {
            "the training set's mean, whatever the row"
        } else {
            "the training set's class frequencies, whatever the row"
        }
    }

    fn preset(preset: Preset) -> Self {
        let mut common = CommonParams::new(preset);
        (common.regularisation.prune, common.regularisation.shrink) =
            (AutoOr::Fixed(0.0), AutoOr::Fixed(0.0));
        Self { common }
    }

    fn common(&self) -> &CommonParams {
        &self.common
    }

    fn common_mut(&mut self) -> &mut CommonParams {
        &mut self.common
    }

    fn grow(&self, sample: &Sample<'_>, _: &GrowthLimits, _: &mut Workspace) -> Result<Grown> {
        let mut root = Splits::default();
        root.push(None);
        UnprunedTree::from_splits(root, sample).map(Grown::from)
    }

    fn parameters(&mut self) -> Parameters<'_> {
        let mut all = self.common.parameters();
        all.iter_mut().for_each(|parameter| parameter.is_active = false);
        all.class_weight.is_active = !IS_MEAN;
        all
    }

    fn encoding(&self, _: Preprocessing) -> Encoding {
        Encoding::default()
    }
}
