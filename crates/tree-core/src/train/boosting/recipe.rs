//! How many boosters a model has, and with what settings.
//!
//! With automatic rounds, boosters of unlike styles are each stopped early on the same folds, given shares by the held-out
//! rows, and then run again on all rows.

use rayon::prelude::*;

use super::booster::{Booster, Settings, Task};
use super::stopping::HeldOut;
use super::{BoostedTree, CutChoice, StepShape, mixture};
use crate::data::Sample;
use crate::params::{BoostingParams, MaxFeatures};
use crate::train::GrowthLimits;
use crate::train::validation::{Dealer, Fold};
use crate::{Preset, Result};

/// A fold holds out one of so many parts.
const N_PARTS: usize = 5;
/// Folds are added until they hold out this many rows outside the commonest class,
const ENOUGH_MINORITY_ROWS: f64 = 500.0;
/// but there are no more than this.
const MOST_FOLDS: usize = 3;
/// All rows bear more rounds than a fold's did.
const MORE_ROUNDS: f64 = 1.1;
/// The rounds where there are too few rows to hold any out.
const UNGUIDED_ROUNDS: usize = 10;

/// A booster's trees, and its share of the model.
pub(super) type Member = (Vec<BoostedTree>, f64);

/// What a booster uses where a parameter is left automatic.
#[derive(Clone, Copy, Debug)]
struct Style {
    depth: usize,
    learning_rate: f64,
    l2: f64,
    subsample: f64,
    least_hessian: f64,
    cuts: CutChoice,
    /// The share of the columns that a node tries.
    features: f64,
    category_smoothing: f64,
}

const PLAIN: Style = Style {
    depth: 6,
    learning_rate: BoostingParams::PLAIN_RATE,
    l2: 1.0,
    subsample: 1.0,
    least_hessian: 1.0,
    cuts: CutChoice::All,
    features: 1.0,
    category_smoothing: 0.0,
};

const SAMPLED: Style = Style { subsample: 0.8, least_hessian: 0.1, category_smoothing: 10.0, ..PLAIN };

/// For effects that nearly add up, for sharp interactions, and for smooth ones.
const STYLES: [Style; 3] = [
    Style { depth: 3, features: 0.5, ..SAMPLED },
    Style { learning_rate: 0.08, l2: 3.0, features: 0.4, ..SAMPLED },
    Style { depth: 9, cuts: CutChoice::Random, features: 0.7, ..SAMPLED },
];

/// For split rules that grow their own trees on the residuals, which takes too long to try several styles.
const FOR_RESIDUALS: Style = Style { depth: 5, features: 0.5, ..SAMPLED };

impl Style {
    /// The parameters that are given override the style's.
    fn settings(self, task: &Task<'_>, sample: &Sample<'_>, concurrent_trees: usize) -> Settings {
        let (common, given) = (task.common, &task.common.ensemble.boosting);
        let mut limits = GrowthLimits { concurrent_trees, ..GrowthLimits::new(common, sample) };
        if common.growth.max_depth.is_automatic() {
            limits.max_depth = self.depth;
        }
        if common.growth.max_features == MaxFeatures::All {
            limits.features_per_split = (limits.features_per_split as f64 * self.features).ceil() as usize;
        }
        let Self { mut least_hessian, cuts, category_smoothing, .. } = self;
        if common.preset == Preset::Default {
            least_hessian = least_hessian.max(task.objective.least_rows().min(sample.n_counted_rows() / 4.0));
        }
        let l2 = given.l2.fixed().unwrap_or(self.l2);
        Settings {
            shape: StepShape { limits, l2, least_hessian, cuts, category_smoothing },
            learning_rate: given.learning_rate.fixed().unwrap_or(self.learning_rate),
            subsample: given.subsample.fixed().unwrap_or(self.subsample),
        }
    }

    /// A booster of `sample`, one of `concurrent` that run side by side.
    fn booster<'a>(self, task: &'a Task<'a>, sample: Sample<'a>, concurrent: usize) -> Booster<'a> {
        Booster::new(task, self.settings(task, &sample, concurrent), sample)
    }
}

pub(super) fn with_fixed_rounds(task: &Task<'_>, rounds: usize) -> Result<Member> {
    let run = || PLAIN.booster(task, task.sample.clone(), 1).run(rounds);
    // Entering the pool anew for each piece of work is slow.
    let trees = if rayon::current_num_threads() > 1 { rayon::scope(|_| run()) } else { run() };
    Ok((trees?, 1.0))
}

pub(super) fn with_early_stopping<'a>(task: &'a Task<'a>, dealer: &Dealer<'a>) -> Result<Vec<Member>> {
    let styles: &[Style] = match (task.common.preset, task.has_own_grower) {
        (Preset::Published, _) => &[PLAIN],
        (_, true) => &STYLES,
        (_, false) => &[FOR_RESIDUALS],
    };
    let wanted = (ENOUGH_MINORITY_ROWS * N_PARTS as f64 / dealer.minority_rows()).ceil() as usize;
    let folds = dealer.folds_with_every_class(wanted.clamp(1, MOST_FOLDS), N_PARTS);
    if folds.is_empty() {
        return Ok(vec![with_fixed_rounds(task, UNGUIDED_ROUNDS)?]);
    }
    let held_out = HeldOut::new(task.objective, &folds);
    let seeded = |sample: &Sample<'a>, style: usize, run: usize| {
        sample.clone().with_seed(task.sample.seed().child(style).child(run))
    };

    let stop = |(at, style): (usize, &Style)| {
        let booster =
            |(fold, run): (&Fold<'a>, usize)| style.booster(task, seeded(&fold.train, at, run), styles.len());
        let boosters = folds.iter().zip(1..).map(booster).collect();
        held_out.stop(boosters, style.settings(task, task.sample, 1).learning_rate)
    };
    let stops: Vec<_> = styles.par_iter().with_max_len(1).enumerate().map(stop).collect::<Result<_>>()?;
    let shares = match &stops[..] {
        [_] => vec![1.0],
        _ => mixture::shares(&held_out, &stops.iter().map(|stop| &stop.scores).collect::<Vec<_>>()),
    };

    let chosen: Vec<usize> = (0..styles.len()).filter(|&at| shares[at] > 0.0).collect();
    let member = |&at: &usize| {
        let rounds = (stops[at].rounds as f64 * MORE_ROUNDS).ceil() as usize;
        Ok((styles[at].booster(task, seeded(task.sample, at, 0), chosen.len()).run(rounds)?, shares[at]))
    };
    chosen.par_iter().with_max_len(1).map(member).collect()
}
