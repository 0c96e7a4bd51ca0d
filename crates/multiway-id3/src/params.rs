//! The learner and its parameters.

use tree_core::data::{Binning, Columns, Encoding, Preprocessing, Sample, bin_midpoint, equal_width_edges};
use tree_core::params::{CommonParams, Parameter, Parameters};
use tree_core::train::{Abilities, Grown, GrowthLimits, Pruner, Workspace};
use tree_core::tree::Fallback;
use tree_core::{Error, Learner, Preset, Result, limits};

use crate::{c45, thesis};

tree_core::choices! {
    /// Which splits a node may take.
    pub enum Growth {
        /// Those of two or more branches, well-filled ones first. Cuts lie midway between values.
        C45 = "c45",
        /// Any, once per path, even if it gains nothing or has one branch. Cuts lie on training values.
        Thesis = "thesis",
    }
}

tree_core::choices! {
    /// How numeric columns are read.
    pub enum Mode {
        /// As they are, and cut in two.
        Classic = "classic",
        /// Each training value as the midpoint of its bin, and cut in two.
        Median = "median",
        /// As categories, with a branch per bin.
        Binned = "binned",
    }
}

tree_core::choices! {
    /// What the chosen split maximises.
    pub enum Criterion {
        /// The fall in entropy over the entropy of the branches' sizes, among splits of at least average gain.
        GainRatio = "gain-ratio",
        /// The fall in entropy.
        Entropy = "entropy",
        /// The fall in Gini impurity.
        Gini = "gini",
    }
}

tree_core::choices! {
    /// Which node predicts a value that has no branch.
    pub enum Unseen {
        /// The node where the row stops.
        Node = "node",
        /// The root, which knows the whole training set.
        Root = "root",
    }
}

/// The multiway ID3 learner. More builder methods come from [`Learner`].
#[derive(Clone, Debug)]
pub struct MultiwayId3 {
    pub(crate) common: CommonParams,
    growth: Growth,
    pub(crate) mode: Mode,
    pub(crate) bins: usize,
    pub(crate) criterion: Criterion,
    unseen: Unseen,
}

impl MultiwayId3 {
    /// Sets which splits a node may take.
    pub fn growth(self, growth: Growth) -> Self {
        Self { growth, ..self }
    }

    /// Sets how numeric columns are read.
    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Sets the number of bins, of equal width, in the median and binned modes.
    pub fn bins(self, bins: usize) -> Self {
        Self { bins, ..self }
    }

    /// Sets what the chosen split maximises.
    pub fn criterion(self, criterion: Criterion) -> Self {
        Self { criterion, ..self }
    }

    /// Sets which node predicts a value that has no branch.
    pub fn unseen(self, unseen: Unseen) -> Self {
        Self { unseen, ..self }
    }

    pub(crate) fn impurity(&self) -> tree_core::Criterion {
        match self.criterion {
            Criterion::GainRatio | Criterion::Entropy => tree_core::Criterion::Entropy,
            Criterion::Gini => tree_core::Criterion::Gini,
        }
    }

    pub(crate) fn fallback(&self) -> Fallback {
        match self.unseen {
            Unseen::Node => Fallback::Node,
            Unseen::Root => Fallback::Root,
        }
    }
}

impl Default for MultiwayId3 {
    fn default() -> Self {
        Self::preset(Preset::Default)
    }
}

impl Learner for MultiwayId3 {
    fn name(&self) -> &'static str {
        "multiway-id3"
    }

    fn about(&self) -> &'static str {
        "one branch per category"
    }

    fn preset(preset: Preset) -> Self {
        let (growth, criterion, unseen) = match preset {
            Preset::Default => (Growth::C45, Criterion::GainRatio, Unseen::Node),
            Preset::Published => (Growth::Thesis, Criterion::Entropy, Unseen::Root),
        };
        let learner = Self {
            common: CommonParams::new(preset),
            growth,
            mode: Mode::Classic,
            bins: 20,
            criterion,
            unseen,
        };
        if preset == Preset::Published { learner.max_depth(50) } else { learner }
    }

    fn common(&self) -> &CommonParams {
        &self.common
    }

    fn common_mut(&mut self) -> &mut CommonParams {
        &mut self.common
    }

    fn grow(&self, sample: &Sample<'_>, limits: &GrowthLimits, workspace: &mut Workspace) -> Result<Grown> {
        let grow = match self.growth {
            Growth::C45 => c45::grow,
            Growth::Thesis => thesis::grow,
        };
        let tree = match self.mode {
            Mode::Median => {
                grow(self, &sample.over(&to_midpoints(sample.columns(), self.bins)), limits, workspace)
            }
            Mode::Classic | Mode::Binned => grow(self, sample, limits, workspace),
        };
        tree.map(Grown::from)
    }

    fn parameters(&mut self) -> Parameters<'_> {
        let (has_bins, is_thesis) = (self.mode != Mode::Classic, self.growth == Growth::Thesis);
        let mut all = self.common.parameters();
        all.own = vec![
            Parameter::new("growth", &mut self.growth, "which splits a node may take: c45 or thesis"),
            Parameter::new("mode", &mut self.mode, "how numbers are read: classic, median or binned"),
            Parameter::new("bins", &mut self.bins, "number of equal-width bins, when median or binned")
                .active_if(has_bins),
            Parameter::new("criterion", &mut self.criterion, "gain-ratio, entropy or gini")
                .tuned_over(&["gain-ratio", "entropy"]),
            Parameter::new(
                "unseen",
                &mut self.unseen,
                "which node predicts a value with no branch: node or root",
            ),
        ];
        all.min_samples_leaf.is_after_growth = is_thesis;
        // C4.5's growth ends early if the tree will be pruned, where cuts stop paying for themselves.
        all.prune.is_after_growth = is_thesis;
        if !all.prune.grid.is_empty() {
            (all.max_depth.grid, all.prune.grid) = (&["3", "5", "none"], &["auto", "0", "2"]);
        }
        all.shrink.grid = &["auto", "0"];
        all
    }

    fn check(&self) -> Result<()> {
        Error::unless_at_least("bins", self.bins, 2)?;
        limits::BINS.check(self.bins).map_err(|error| Error::usage(error.to_string()))
    }

    fn abilities(&self) -> Abilities {
        let is_c45 = self.growth == Growth::C45;
        Abilities { regression: is_c45, categories: true, missing_values: is_c45 }
    }

    fn teacher_trees(&self) -> Box<dyn Learner> {
        tree_grow::teacher_trees()
    }

    fn encoding(&self, preprocessing: Preprocessing) -> Encoding {
        let (is_binned, is_c45) = (self.mode == Mode::Binned, self.growth == Growth::C45);
        let fills_missing = !is_c45 && preprocessing == Preprocessing::Adapt;
        Encoding {
            pool_rare_categories: is_c45,
            binning: is_binned.then_some(Binning::EqualWidth { bins: self.bins, clamp: is_c45 }),
            impute: fills_missing && !is_binned,
            missing_category: fills_missing,
            ..Encoding::default()
        }
    }

    fn cut_back(&self, pruner: &mut Pruner<'_>, sample: &Sample<'_>) {
        if self.growth == Growth::Thesis {
            let (tree, least) = (pruner.tree(), GrowthLimits::new(&self.common, sample).min_leaf_rows);
            pruner.close_where(|at| thesis::smallest_branch(tree, at) < least);
        }
    }
}

/// Replaces each finite number by the midpoint of its bin.
fn to_midpoints(columns: &Columns, bins: usize) -> Columns {
    let edges_of = |feature| equal_width_edges(columns.get(feature).values(), bins);
    let edges: Vec<_> = (0..columns.n_features()).map(edges_of).collect();
    columns.map_numbers(|feature, value| bin_midpoint(&edges[feature], value))
}
