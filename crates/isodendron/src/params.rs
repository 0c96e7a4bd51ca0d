//! The learner and its parameters.

use tree_core::data::{Binning, Encoding, Preprocessing, Response, Sample};
use tree_core::params::{AutoOr, CommonParams, Parameter, Parameters, Spec};
use tree_core::train::{Abilities, Grown, GrowthLimits, Workspace};
use tree_core::tree::{AnyTree, Splits, Tree, TreeKind, UnprunedTree};
use tree_core::{Error, Learner, Preset, Result, Teacher};

use crate::integers::check_columns;
use crate::weighing::Weighing;
use crate::{Decay, Fraction, Modes, Numeric, Ties, split};

/// The isodendron learner. More builder methods come from [`Learner`].
#[derive(Clone, Debug)]
pub struct Isodendron {
    pub(crate) common: CommonParams,
    pub(crate) p_min: Fraction,
    pub(crate) max_targets: Option<usize>,
    pub(crate) numeric: Numeric,
    bins: usize,
    pub(crate) ties: Ties,
    pub(crate) decay: Decay,
}

impl Isodendron {
    /// Makes a leaf of each node in which one class has at least this share.
    pub fn p_min(self, p_min: Fraction) -> Self {
        Self { p_min, ..self }
    }

    /// Keeps only so many of each leaf's class counts, the largest.
    pub fn max_targets(self, cap: impl Into<Option<usize>>) -> Self {
        Self { max_targets: cap.into(), ..self }
    }

    /// Sets how numeric columns are tested.
    pub fn numeric(self, numeric: Numeric) -> Self {
        Self { numeric, ..self }
    }

    /// Sets the number of quantile bins for [`Numeric::Bins`].
    pub fn bins(self, bins: usize) -> Self {
        Self { bins, ..self }
    }

    /// Sets what decides between equally even splits.
    pub fn ties(self, ties: Ties) -> Self {
        Self { ties, ..self }
    }

    /// Sets what later updates do to the old counts.
    pub fn decay(self, decay: Decay) -> Self {
        Self { decay, ..self }
    }
}

impl Default for Isodendron {
    fn default() -> Self {
        Self::preset(Preset::Default)
    }
}

impl Learner for Isodendron {
    fn name(&self) -> &'static str {
        "isodendron"
    }

    fn about(&self) -> &'static str {
        "the most even split, chosen without looking at labels"
    }

    fn preset(preset: Preset) -> Self {
        let mut common = CommonParams::new(preset);
        if preset == Preset::Published {
            common.growth.max_depth = Some(8).into();
        }
        common.regularisation.prune = AutoOr::Fixed(0.0);
        let (max_targets, numeric, ties, decay) = match preset {
            Preset::Default => (None, Numeric::Threshold, Ties::Cohesion, Decay::None),
            Preset::Published => (Some(10), Numeric::Codes, Ties::FirstSeen, Decay::Stored),
        };
        Self { common, p_min: Fraction::WHOLE, max_targets, numeric, bins: 4, ties, decay }
    }

    fn common(&self) -> &CommonParams {
        &self.common
    }

    fn common_mut(&mut self) -> &mut CommonParams {
        &mut self.common
    }

    fn grow(&self, sample: &Sample<'_>, limits: &GrowthLimits, workspace: &mut Workspace) -> Result<Grown> {
        if self.numeric == Numeric::Codes {
            check_columns(sample.columns())?;
        }
        split::grow(self, sample, limits, workspace).map(Grown::from)
    }

    fn parameters(&mut self) -> Parameters<'_> {
        let has_bins = self.numeric != Numeric::Threshold;
        let keeps_counts = self.common.distillation.teacher == Teacher::None;
        let mut all = self.common.parameters();
        // A search would choose among splits by their labels.
        all.search.is_active = false;
        all.own = vec![
            Parameter::new("p_min", &mut self.p_min, "share of one class that makes a leaf, such as 4/5")
                .tuned_over(&["9/10", "1/1"]),
            Parameter::new("max_targets", &mut self.max_targets, "most class counts kept per leaf, or none")
                .active_if(keeps_counts)
                .after_growth(),
            Parameter::new("numeric", &mut self.numeric, "tests on numbers: threshold, codes or bins"),
            Parameter::new("bins", &mut self.bins, "quantile bins of a column that is not whole numbers")
                .active_if(has_bins),
            Parameter::new("ties", &mut self.ties, "among even splits: cohesion, spread or first-seen"),
            Parameter::new("decay", &mut self.decay, "of old counts in an update: none, stored or a factor")
                .active_if(keeps_counts)
                .after_growth(),
        ];
        (all.max_depth.grid, all.prune.grid) = (&["4", "6", "8", "10", "12", "none"], &[]);
        all.shrink.grid = &["auto", "0", "2", "50"];
        all
    }

    fn check(&self) -> Result<()> {
        match self.decay {
            Decay::Factor(factor) if !(0.0..=1.0).contains(&factor) => {
                Err(Error::usage(format!("decay={factor}: use none, stored, or a factor from 0 to 1")))
            }
            _ => Error::unless_at_least("bins", self.bins, 2),
        }
    }

    fn abilities(&self) -> Abilities {
        let regression = self.common.preset == Preset::Default;
        Abilities { regression, categories: true, missing_values: self.numeric != Numeric::Codes }
    }

    fn teacher_trees(&self) -> Box<dyn Learner> {
        tree_grow::teacher_trees()
    }

    fn encoding(&self, preprocessing: Preprocessing) -> Encoding {
        let is_binned = self.numeric == Numeric::Bins
            || (self.numeric, preprocessing) == (Numeric::Codes, Preprocessing::Adapt);
        Encoding {
            pool_rare_categories: self.numeric == Numeric::Threshold,
            binning: is_binned.then_some(Binning::QuantilesUnlessIntegers(self.bins)),
            missing_category: is_binned,
            ..Encoding::default()
        }
    }

    fn build_tree(&self, pruned: UnprunedTree, shrink: f64, sample: &Sample<'_>) -> Result<Box<dyn AnyTree>> {
        if matches!(sample.response(), Response::Numbers(_))
            || self.common.distillation.teacher != Teacher::None
        {
            let (splits, estimates) = pruned.into_parts(shrink, sample);
            return Ok(Box::new(Tree::new(splits, estimates)?));
        }
        let modes =
            Modes::fit(&pruned, Weighing::of(sample), self.max_targets, shrink).stopped_at(self.p_min);
        let modes = modes.with_evidence(pruned.evidence(sample).unwrap_or_default());
        Ok(Box::new(Tree::new(pruned.splits, modes)?))
    }

    fn tree_kind(&self, parameters: &Spec, is_regression: bool) -> Option<TreeKind> {
        let has_teacher = parameters.get("teacher").is_some_and(|teacher| teacher != "none");
        (!is_regression && !has_teacher).then(TreeKind::of::<Splits, Modes>)
    }
}
