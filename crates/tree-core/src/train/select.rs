//! Choosing `prune=auto` and `shrink=auto` by how well they predict held-out rows.
//!
//! One tree per fold serves every price and every shrinkage. Scores are log likelihoods, so they weigh more the more
//! rows there are; against them stands a fixed pull towards a middling setting.

use super::held_out::{HeldOut, N_SHRINKS, PerShrink};

use crate::data::{Response, Sample};
use crate::params::{AutoOr, RegularisationParams};
use crate::train::{LeafCost, Pruner, Pruning};
use crate::tree::{Criterion, Moments, Stats, UnprunedTree};

/// What automatic pruning prices. Entropy sees a rare class where errors and Gini impurity hardly do.
const COST: LeafCost = LeafCost::Impurity(Criterion::Entropy);
/// The price that validation is pulled towards: in bits for classes, and in variances of the noise for numbers.
const USUAL_PRICE: [f64; 2] = [6.0, 4.0];
/// Fewer rows than this cannot afford that price, and pay in proportion.
const FEW_ROWS: f64 = 500.0;
/// The shrinkage that validation is pulled towards, in roots of the number of rows.
const USUAL_SHRINK: f64 = 0.5;
/// What it costs, in nats, to stray from the usual price and the usual shrinkage by a factor of e.
const PULL: [f64; 2] = [2.0, 1.0];
/// What a condition costs in nats, so that the smaller of two equally good trees wins.
const CONDITION_COST: f64 = 0.2;

/// `prune` and `shrink` as numbers, in the weights of a tree's statistics.
#[derive(Clone, Copy, Debug)]
pub(super) struct Strengths {
    pub pruning: Option<Pruning>,
    pub shrink: f64,
}

/// The units in which strengths are measured on one training set.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scales {
    /// The weight of a typical row.
    pub row_weight: f64,
    /// What a typical error costs: 1, or the variance of a numeric target.
    error: f64,
    n_rows: f64,
    is_regression: bool,
}

impl Scales {
    pub fn of(sample: &Sample<'_>) -> Self {
        let (is_regression, error) = match sample.response() {
            Response::Classes { .. } => (false, 1.0),
            Response::Numbers(numbers) => {
                let weighted = sample.weighted_rows().map(|(row, weight)| (numbers[row], weight));
                (true, Stats::Moments(Moments::of(weighted, sample.quantum())).error_scale())
            }
        };
        let n_rows = sample.total_weight() as f64 / sample.row_weight();
        Self { row_weight: sample.row_weight() * sample.quantum(), error, n_rows, is_regression }
    }

    /// The strengths that are given as numbers, and none for the others.
    pub fn fixed(&self, params: &RegularisationParams) -> Strengths {
        let price = params.prune.fixed().unwrap_or(0.0) * self.row_weight * self.error;
        Strengths {
            pruning: (price > 0.0).then_some(Pruning { cost: LeafCost::Errors, price }),
            shrink: params.shrink.fixed().unwrap_or(0.0) * self.row_weight,
        }
    }

    /// The shrinkages to try, in weight: from a fraction of a row to the whole sample, evenly in their logarithms.
    pub fn shrinks(&self, params: &RegularisationParams) -> PerShrink {
        let (least, most) = (0.125, self.n_rows.max(8.0));
        let rows = |step: usize| least * libm::pow(most / least, step as f64 / (N_SHRINKS - 1) as f64);
        std::array::from_fn(|step| params.shrink.fixed().unwrap_or_else(|| rows(step)) * self.row_weight)
    }

    /// The prices to try: none, and then from what one row could save to what all could, in steps of the root of 2.
    fn prices(&self, params: &RegularisationParams) -> Vec<f64> {
        // Noise may be a tiny part of a target's variance.
        let least = if self.is_regression { 1e-6 } else { self.usual_price().min(1.0) };
        let steps = std::iter::successors(Some(least), |price| Some(price * std::f64::consts::SQRT_2));
        let steps =
            steps.take_while(|&price| params.prune == AutoOr::Auto && price < 2.0 * self.n_rows.max(8.0));
        [0.0].into_iter().chain(steps.map(|price| price * self.row_weight * self.error)).collect()
    }

    /// The price that validation is pulled towards, per unit of noise. Few rows cannot afford much.
    fn usual_price(&self) -> f64 {
        USUAL_PRICE[usize::from(self.is_regression)] * (self.n_rows / FEW_ROWS).min(1.0)
    }

    /// The least probability that a held-out row is charged for.
    pub fn least_probability(&self) -> f64 {
        0.1 / self.n_rows.max(10.0)
    }

    /// A loss over held-out rows of this `weight`, as a negative log likelihood in rows.
    fn in_nats(&self, loss: f64, weight: f64) -> f64 {
        match self.is_regression {
            true => weight / self.row_weight / 2.0 * libm::log(self.noise(loss, weight)),
            false => loss / self.row_weight,
        }
    }

    /// The share of a numeric target's variance that a loss leaves unexplained; 1 for classes.
    fn noise(&self, loss: f64, weight: f64) -> f64 {
        if self.is_regression && self.error > 0.0 && weight > 0.0 {
            (loss / weight / self.error).max(1e-9)
        } else {
            1.0
        }
    }
}

/// A tree grown on part of the rows, with the rows that it has not seen.
pub(super) struct ValidationTree<'a> {
    pub train: Sample<'a>,
    pub tree: UnprunedTree,
    pub held_out: HeldOut,
}

/// The held-out loss and the size of each price's tree, summed over the folds.
struct Path {
    losses: Vec<PerShrink>,
    sizes: Vec<f64>,
    weight: f64,
}

/// The strengths for a single tree. `cut_back` applies all that comes before automatic pruning.
pub(super) fn choose<'t>(
    params: &RegularisationParams,
    scales: &Scales,
    folds: &'t [ValidationTree<'_>],
    cut_back: impl Fn(&'t UnprunedTree, &Sample<'_>) -> Pruner<'t>,
) -> Strengths {
    let (prices, shrinks) = (scales.prices(params), scales.shrinks(params));
    let mut path =
        Path { losses: vec![[0.0; N_SHRINKS]; prices.len()], sizes: vec![0.0; prices.len()], weight: 0.0 };
    for fold in folds {
        path.add(fold, &cut_back(&fold.tree, &fold.train).path(COST, &prices), &shrinks, scales);
    }

    let least_loss = path.losses.as_flattened().iter().copied().fold(f64::INFINITY, f64::min);
    let usual_price =
        scales.usual_price() * scales.noise(least_loss, path.weight) * scales.row_weight * scales.error;
    let usual_shrink = scales.n_rows.sqrt() * USUAL_SHRINK * scales.row_weight;
    let share = path.weight / scales.row_weight / scales.n_rows / folds.len().max(1) as f64;
    let pull = |value: f64, usual: f64| {
        if value > 0.0 { libm::log(value / usual).powi(2) } else { 0.0 }
    };
    let score = |&(price, shrink): &(usize, usize)| {
        scales.in_nats(path.losses[price][shrink], path.weight)
            + CONDITION_COST * path.sizes[price] * share
            + PULL[0]
                * pull(prices[price].max(prices.get(1).map_or(usual_price, |least| least / 2.0)), usual_price)
            + PULL[1] * pull(shrinks[shrink], usual_shrink)
    };
    let settings = (0..prices.len()).flat_map(|price| (0..N_SHRINKS).map(move |shrink| (price, shrink)));
    let scored = settings.map(|setting| (score(&setting), setting));
    let (_, (price, shrink)) =
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is always the price of 0");
    let automatic = (prices[price] > 0.0).then_some(Pruning { cost: COST, price: prices[price] });
    Strengths { pruning: automatic.or(scales.fixed(params).pruning), shrink: shrinks[shrink] }
}

impl Path {
    /// Adds a fold, each of whose nodes is a split at the first `survived` prices.
    fn add(&mut self, fold: &ValidationTree<'_>, survived: &[usize], shrinks: &PerShrink, scales: &Scales) {
        let ValidationTree { train, tree, held_out } = fold;
        let estimates = held_out.estimates(tree, train, shrinks);
        let (root_loss, gains) = held_out.losses(tree, &estimates, scales.least_probability());
        // What is lost on the step from each price to the next.
        let mut lost = vec![([0.0; N_SHRINKS], 0); self.losses.len()];
        for ((&survived, gain), at) in
            survived.iter().zip(&gains).zip(0..).filter(|((survived, _), _)| **survived > 0)
        {
            let (sum, size) = &mut lost[survived - 1];
            sum.iter_mut().zip(gain).for_each(|(sum, gain)| *sum += gain);
            *size += tree.splits.size(at);
        }
        let (mut loss, mut size) = ([root_loss; N_SHRINKS], 0);
        for ((total, total_size), (gain, more)) in self.losses.iter_mut().zip(&mut self.sizes).zip(lost).rev()
        {
            loss.iter_mut().zip(gain).for_each(|(loss, gain)| *loss -= gain);
            size += more;
            total.iter_mut().zip(loss).for_each(|(total, loss)| *total += loss);
            *total_size += size as f64;
        }
        self.weight += held_out.stats.of(0).weight();
    }
}
