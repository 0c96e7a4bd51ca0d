//! The learner and its parameters.

use tree_core::data::{Binning, Encoding, Preprocessing, Sample, TrainSet};
use tree_core::params::{AutoOr, CommonParams, Parameter};
use tree_core::train::Pruner;
use tree_core::tree::{AnyTree, Tree, TreeKind, UnprunedTree};
use tree_core::{Error, Learner, Preset, Result};

use crate::router::integer;
use crate::weighing::Weighing;
use crate::{Answers, Decay, Fraction, Numeric, Tests, Ties, split};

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
    const NAME: &'static str = "isodendron";
    const ABOUT: &'static str = "the most even split, chosen without looking at labels";
    type Grown = (UnprunedTree, Weighing);

    fn preset(preset: Preset) -> Self {
        let mut common = CommonParams::new(preset);
        (common.max_depth, common.prune) = ((preset == Preset::Published).then_some(8), AutoOr::Fixed(0.0));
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

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new("p_min", &mut self.p_min, "share of one class that makes a leaf, such as 4/5"),
            Parameter::new("max_targets", &mut self.max_targets, "most class counts kept per leaf, or none"),
            Parameter::new("numeric", &mut self.numeric, "tests on numbers: threshold, codes or bins"),
            Parameter::new("bins", &mut self.bins, "quantile bins of a column that is not whole numbers"),
            Parameter::new("ties", &mut self.ties, "among even splits: cohesion, spread or first-seen"),
            Parameter::new("decay", &mut self.decay, "of old counts in an update: none, stored or a factor"),
        ]
    }

    fn check(&self) -> Result<()> {
        match self.decay {
            Decay::Factor(factor) if !(0.0..=1.0).contains(&factor) => {
                Err(Error::usage(format!("decay={factor}: use none, stored, or a factor from 0 to 1")))
            }
            _ => Error::unless_at_least("bins", self.bins, 2),
        }
    }

    fn honours(&self, parameter: &str) -> bool {
        parameter != "bins" || self.numeric != Numeric::Threshold
    }

    fn finishing_parameters(&self) -> &'static [&'static str] {
        &["max_depth", "min_samples_split", "prune", "shrink", "blend", "max_targets", "decay"]
    }

    fn grid(&self) -> Vec<(&'static str, &'static [&'static str])> {
        vec![
            ("p_min", &["9/10", "1/1"]),
            ("max_depth", &["4", "6", "8", "10", "12", "none"]),
            ("shrink", &["0", "2", "auto", "50"]),
        ]
    }

    fn encoding(&self, preprocessing: Preprocessing) -> Encoding {
        let binned = self.numeric == Numeric::Bins
            || (self.numeric, preprocessing) == (Numeric::Codes, Preprocessing::Adapt);
        let binning = binned.then_some(Binning::QuantilesUnlessIntegers(self.bins));
        Encoding { binning, missing_category: binned, ..Encoding::default() }
    }

    fn tree_kind(&self) -> TreeKind {
        TreeKind::of::<Tests, Answers>()
    }

    fn grow(&self, sample: &Sample<'_>) -> Result<Self::Grown> {
        if self.numeric == Numeric::Codes {
            check_codes(sample.set())?;
        }
        split::grow(self, sample)
    }

    fn finish(&self, (unpruned, weighing): &Self::Grown, sample: &Sample<'_>) -> Result<Box<dyn AnyTree>> {
        // The size limits read rows as growth did, and pruning reads them with class weights.
        let mut unpruned = weighing.apply_to_tree(Pruner::new(unpruned, &self.common)?.apply());
        if self.common.prune_for(sample) > 0.0 {
            unpruned = Pruner::new(&unpruned, &CommonParams::new(Preset::Default))?
                .prune_as(&self.common, sample)
                .apply();
        }
        let answers =
            Answers::fit(&unpruned, weighing.clone(), self.max_targets, self.common.shrink_for(sample));
        Ok(Box::new(Tree::new(Tests::new(unpruned.splits), answers)?))
    }
}

fn check_codes(set: &TrainSet) -> Result<()> {
    for (at, feature) in set.schema().features.iter().enumerate() {
        let column = set.column(at);
        let found = match column.values().iter().find(|&&value| integer(value).is_none()) {
            Some(value) => format!("holds {value:?}"),
            None if column.has_missing() => "has missing values".to_owned(),
            None => continue,
        };
        return Err(Error::data(format!(
            "column {:?} {found}, but isodendron with numeric=codes takes only 32-bit integers; \
             use numeric=bins or preset=default",
            feature.name
        )));
    }
    Ok(())
}
