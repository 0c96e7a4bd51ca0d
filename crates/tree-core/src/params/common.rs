//! The parameters that are spelled, and mean, the same for every learner.

use crate::data::Sample;
use crate::params::{Parameter, Setting};
use crate::tree::{Count, total_weight};
use crate::{Error, Result, limits};

crate::choices! {
    /// A named starting point for all parameters.
    pub enum Preset {
        /// Our best form of the idea.
        Default = "default",
        /// The algorithm as its authors released it.
        Published = "published",
    }
}

/// A strength that is given, or chosen from the training set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AutoOr {
    /// It grows with the training set. If `prune` and `shrink` are both left as they are, a trial on held-back rows decides
    /// between this firm finish and a light one: no pruning, and a tenth of the shrinkage. A forest's members get 0.
    Auto,
    /// This value.
    Fixed(f64),
}

impl Setting for AutoOr {
    fn read(&mut self, text: &str) -> std::result::Result<(), String> {
        *self = if text == "auto" {
            Self::Auto
        } else {
            Self::Fixed(text.parse().map_err(|_| "a number or auto")?)
        };
        Ok(())
    }

    fn write(&self) -> String {
        match self {
            Self::Auto => "auto".to_owned(),
            Self::Fixed(value) => value.to_string(),
        }
    }
}

/// How many features a split may choose from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MaxFeatures {
    /// Every feature.
    All,
    /// The square root of their number, rounded down.
    Sqrt,
    /// The base-2 logarithm of their number, rounded down.
    Log2,
    /// This many.
    Count(usize),
    /// This share of them, rounded down.
    Share(f64),
}

impl MaxFeatures {
    /// The number to draw out of `n_features`; at least one.
    pub fn of(self, n_features: usize) -> usize {
        let count = match self {
            Self::All => n_features,
            Self::Sqrt => n_features.isqrt(),
            Self::Log2 => n_features.max(1).ilog2() as usize,
            Self::Count(count) => count,
            Self::Share(share) => (share * n_features as f64) as usize,
        };
        count.min(n_features).max(1)
    }
}

impl Setting for MaxFeatures {
    fn read(&mut self, text: &str) -> std::result::Result<(), String> {
        *self = match text {
            "all" | "none" => Self::All,
            "sqrt" => Self::Sqrt,
            "log2" => Self::Log2,
            _ => (text.parse().map(Self::Count).or_else(|_| text.parse().map(Self::Share)))
                .map_err(|_| "all, sqrt, log2, a count, or a share such as 0.5")?,
        };
        Ok(())
    }

    fn write(&self) -> String {
        match self {
            Self::All => "all".to_owned(),
            Self::Sqrt => "sqrt".to_owned(),
            Self::Log2 => "log2".to_owned(),
            Self::Count(count) => count.to_string(),
            Self::Share(share) => format!("{share:?}"),
        }
    }
}

/// What each class's rows are multiplied by.
#[derive(Clone, Debug, PartialEq)]
pub enum ClassWeight {
    /// Nothing.
    None,
    /// Whatever gives every class the same total, and keeps the sum.
    Balanced,
    /// These factors, by label; 1 for the other classes. Spelled `yes:3;no:1`, with `;;` for a `;` in a label.
    Given(Vec<(String, f64)>),
}

impl ClassWeight {
    pub(crate) fn factors(&self, classes: &[String], counts: &[Count]) -> Result<Vec<f64>> {
        let mut factors = vec![1.0; classes.len()];
        match self {
            Self::None => {}
            Self::Balanced => {
                let even = total_weight(counts) / counts.len() as f64;
                counts.iter().for_each(|count| factors[count.class as usize] = even / count.weight);
            }
            Self::Given(given) => {
                for (label, factor) in given {
                    let class = classes.iter().position(|class| class == label).ok_or_else(|| {
                        Error::usage(format!("class_weight names {label:?}, but the classes are {classes:?}"))
                    })?;
                    factors[class] = *factor;
                }
            }
        }
        Ok(factors)
    }
}

impl Setting for ClassWeight {
    fn read(&mut self, text: &str) -> std::result::Result<(), String> {
        let pair = |item: &str| {
            let (label, factor) = item.rsplit_once(':')?;
            Some((label.replace('\0', ";"), factor.parse().ok()?))
        };
        *self = match text {
            "none" => Self::None,
            "balanced" => Self::Balanced,
            _ => Self::Given(
                (text.replace(";;", "\0").split(';').map(pair).collect::<Option<_>>())
                    .ok_or("none, balanced, or factors by label such as yes:3;no:1")?,
            ),
        };
        Ok(())
    }

    fn write(&self) -> String {
        let pair = |(label, factor): &(String, f64)| format!("{}:{factor}", label.replace(';', ";;"));
        match self {
            Self::Given(given) if !given.is_empty() => given.iter().map(pair).collect::<Vec<_>>().join(";"),
            Self::None | Self::Given(_) => "none".to_owned(),
            Self::Balanced => "balanced".to_owned(),
        }
    }
}

/// The parameters of every learner. [`Learner`](crate::Learner) has a builder method for each.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CommonParams {
    /// The preset that the parameters started from.
    pub preset: Preset,
    /// The most edges from the root to a leaf.
    pub max_depth: Option<usize>,
    /// The fewest rows, by weight, that a node needs to be split.
    pub min_samples_split: usize,
    /// The fewest rows, by weight, in a branch.
    pub min_samples_leaf: usize,
    /// The training errors that each condition must save to be kept.
    pub prune: AutoOr,
    /// The strength of hierarchical shrinkage, in rows.
    pub shrink: AutoOr,
    /// The width of soft routing, in training quantiles.
    pub blend: f64,
    /// The number of bagged trees, or `None` for one tree on all rows.
    pub trees: Option<usize>,
    /// The features drawn per split.
    pub max_features: MaxFeatures,
    /// Factors on each class's rows.
    pub class_weight: ClassWeight,
    /// The seed of bagging and of drawing features.
    pub seed: u64,
}

impl CommonParams {
    /// The usual values under a preset.
    pub fn new(preset: Preset) -> Self {
        let amount = if preset == Preset::Published { AutoOr::Fixed(0.0) } else { AutoOr::Auto };
        Self {
            preset,
            max_depth: None,
            min_samples_split: 2,
            min_samples_leaf: 1,
            prune: amount,
            shrink: amount,
            blend: 0.0,
            trees: None,
            max_features: MaxFeatures::All,
            class_weight: ClassWeight::None,
            seed: 42,
        }
    }

    /// Whether a node of this depth and weight may be split. The least limit never binds, however light the rows.
    #[inline]
    pub fn may_split(&self, depth: usize, weight: f64) -> bool {
        self.max_depth.is_none_or(|limit| depth < limit)
            && (self.min_samples_split <= 2 || weight >= self.min_samples_split as f64)
    }

    /// The fewest ticks in a branch. The least limit never binds, however light the rows.
    pub fn least_leaf_ticks(&self, sample: &Sample<'_>) -> i64 {
        let ticks =
            if self.min_samples_leaf <= 1 { 1.0 } else { self.min_samples_leaf as f64 / sample.tick() };
        (ticks.ceil() as i64).min(i64::MAX / 4)
    }

    /// The value of `prune` for a tree on `sample`, in training errors per condition. See also
    /// [`Pruner::prune_as`](crate::Pruner::prune_as).
    pub fn prune_for(&self, sample: &Sample<'_>) -> f64 {
        self.resolve(
            self.prune,
            if sample.has_clean_labels() { 0.0 } else { (sample.total_weight() / 500.0).min(1.0) },
        )
    }

    /// The value of `shrink` for a tree on `sample`.
    pub fn shrink_for(&self, sample: &Sample<'_>) -> f64 {
        self.shrink_for_rows(sample.total_weight()) / if sample.has_clean_labels() { 10.0 } else { 1.0 }
    }

    /// The value of `shrink` for a tree that has learnt from so many `rows`, by weight.
    pub fn shrink_for_rows(&self, rows: f64) -> f64 {
        self.resolve(self.shrink, rows.sqrt() / 2.0)
    }

    fn resolve(&self, amount: AutoOr, automatic: f64) -> f64 {
        match amount {
            AutoOr::Fixed(value) => value,
            AutoOr::Auto if self.trees.is_some() => 0.0,
            AutoOr::Auto => automatic,
        }
    }

    pub(crate) fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new("max_depth", &mut self.max_depth, "most edges from the root to a leaf, or none"),
            Parameter::new(
                "min_samples_split",
                &mut self.min_samples_split,
                "fewest rows in a node that is split",
            ),
            Parameter::new("min_samples_leaf", &mut self.min_samples_leaf, "fewest rows in a branch"),
            Parameter::new(
                "prune",
                &mut self.prune,
                "training errors that each condition must save; 0 is off",
            ),
            Parameter::new("shrink", &mut self.shrink, "hierarchical shrinkage, in rows; 0 is off"),
            Parameter::new("blend", &mut self.blend, "width of soft routing, in quantiles; 0.03 works well"),
            Parameter::new("trees", &mut self.trees, "number of bagged trees, or none for a single tree"),
            Parameter::new(
                "max_features",
                &mut self.max_features,
                "all, sqrt, log2, a count or a share per split",
            ),
            Parameter::new(
                "class_weight",
                &mut self.class_weight,
                "none, balanced, or factors such as yes:3;no:1",
            ),
            Parameter::new("seed", &mut self.seed, "seed of bagging and of drawing features"),
        ]
    }

    pub(crate) fn check(&self) -> Result<()> {
        for (name, amount) in
            [("prune", self.prune), ("shrink", self.shrink), ("blend", AutoOr::Fixed(self.blend))]
        {
            if let AutoOr::Fixed(value) = amount {
                Error::unless_non_negative(name, value)?;
            }
        }
        Error::unless_at_least("min_samples_split", self.min_samples_split, 2)?;
        Error::unless_at_least("min_samples_leaf", self.min_samples_leaf, 1)?;
        if let Some(trees) = self.trees {
            Error::unless_at_least("trees", trees, 1)?;
            limits::TREES.check(trees).map_err(|error| Error::usage(error.to_string()))?;
        }
        match self.max_features {
            MaxFeatures::Count(count) => Error::unless_at_least("max_features", count, 1)?,
            MaxFeatures::Share(share) if !(share > 0.0 && share <= 1.0) => {
                return Err(Error::usage(format!(
                    "max_features={share:?}: a share must be above 0 and at most 1"
                )));
            }
            _ => {}
        }
        if let ClassWeight::Given(given) = &self.class_weight
            && let Some((label, factor)) = given.iter().find(|(_, factor)| !(0.0..=1e100).contains(factor))
        {
            return Err(Error::usage(format!(
                "class_weight gives {label:?} {factor}; use a factor from 0 to 1e100"
            )));
        }
        Ok(())
    }
}
