//! The learner and its parameters.

use tree_core::data::{Binning, Encoding, Preprocessing, Sample, TrainSet, bin_midpoint, equal_width_edges};
use tree_core::params::{CommonParams, Parameter};
use tree_core::train::Pruner;
use tree_core::tree::{AnyTree, Fallback, UnprunedTree};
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
    /// Who answers a value that has no branch.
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

    /// Sets who answers a value that has no branch.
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
    const NAME: &'static str = "multiway-id3";
    const ABOUT: &'static str = "one branch per category";
    type Grown = UnprunedTree;

    fn preset(preset: Preset) -> Self {
        let (growth, criterion, unseen, max_depth) = match preset {
            Preset::Default => (Growth::C45, Criterion::GainRatio, Unseen::Node, None),
            Preset::Published => (Growth::Thesis, Criterion::Entropy, Unseen::Root, Some(50)),
        };
        Self { common: CommonParams::new(preset), growth, mode: Mode::Classic, bins: 20, criterion, unseen }
            .max_depth(max_depth)
    }

    fn common(&self) -> &CommonParams {
        &self.common
    }

    fn common_mut(&mut self) -> &mut CommonParams {
        &mut self.common
    }

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new("growth", &mut self.growth, "which splits a node may take: c45 or thesis"),
            Parameter::new("mode", &mut self.mode, "how numbers are read: classic, median or binned"),
            Parameter::new("bins", &mut self.bins, "number of equal-width bins, when median or binned"),
            Parameter::new("criterion", &mut self.criterion, "gain-ratio, entropy or gini"),
            Parameter::new("unseen", &mut self.unseen, "who answers a value with no branch: node or root"),
        ]
    }

    fn check(&self) -> Result<()> {
        Error::unless_at_least("bins", self.bins, 2)?;
        limits::BINS.check(self.bins).map_err(|error| Error::usage(error.to_string()))
    }

    fn honours(&self, parameter: &str) -> bool {
        parameter != "bins" || self.mode != Mode::Classic
    }

    fn finishing_parameters(&self) -> &'static [&'static str] {
        match self.growth {
            // Pruning also ends growth early, where cuts stop paying for themselves.
            Growth::C45 => &["max_depth", "min_samples_split", "shrink", "blend"],
            Growth::Thesis => {
                &["max_depth", "min_samples_split", "min_samples_leaf", "prune", "shrink", "blend"]
            }
        }
    }

    fn grid(&self) -> Vec<(&'static str, &'static [&'static str])> {
        vec![
            ("criterion", &["gain-ratio", "entropy"]),
            ("max_depth", &["3", "5", "none"]),
            ("prune", &["0", "auto", "2"]),
            ("shrink", &["0", "auto"]),
        ]
    }

    fn encoding(&self, preprocessing: Preprocessing) -> Encoding {
        let (is_binned, clamp) = (self.mode == Mode::Binned, self.growth == Growth::C45);
        let fills_missing = self.growth == Growth::Thesis && preprocessing == Preprocessing::Adapt;
        Encoding {
            binning: is_binned.then_some(Binning::EqualWidth { bins: self.bins, clamp }),
            impute: fills_missing && !is_binned,
            missing_category: fills_missing,
            ..Encoding::default()
        }
    }

    fn grow(&self, sample: &Sample<'_>) -> Result<UnprunedTree> {
        let grow = match self.growth {
            Growth::C45 => c45::grow,
            Growth::Thesis => thesis::grow,
        };
        match self.mode {
            Mode::Median => grow(self, &sample.over(&to_midpoints(sample.set(), self.bins))),
            Mode::Classic | Mode::Binned => grow(self, sample),
        }
    }

    fn finish(&self, unpruned: &UnprunedTree, sample: &Sample<'_>) -> Result<Box<dyn AnyTree>> {
        let mut pruner = Pruner::new(unpruned, &self.common)?;
        if self.growth == Growth::Thesis {
            let least = self.common.least_leaf_ticks(sample) as f64 * sample.tick();
            pruner = pruner.close_where(|at| thesis::lightest_branch(unpruned, at) < least);
        }
        pruner.prune_as(&self.common, sample).apply().into_tree(&self.common, sample, self.impurity())
    }
}

/// Replaces each finite number by the midpoint of its bin.
fn to_midpoints(set: &TrainSet, bins: usize) -> TrainSet {
    let edges_of = |feature| equal_width_edges(set.column(feature).values(), bins);
    let edges: Vec<_> = (0..set.n_features()).map(edges_of).collect();
    set.map_numbers(|feature, value| bin_midpoint(&edges[feature], value))
}
