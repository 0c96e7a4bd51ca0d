//! The Bayesian signed-rank test (Benavoli et al. 2014).

use std::array::from_fn;

use serde::Serialize;
use tree_core::Seed;

use super::{ascending, difference};

/// Enough for a standard error of 0.005 or less.
const DRAWS: usize = 10_000;
/// Draws that are summed side by side, so that the loops vectorise.
const LANES: usize = 16;

type Lanes = [f32; LANES];

/// The probabilities that one learner is better than another, practically the same, or worse.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Odds {
    /// Better by more than the margin.
    pub better: f64,
    /// Within the margin.
    pub equivalent: f64,
    /// Worse by more than the margin.
    pub worse: f64,
}

/// Seeded draws of weights for the data sets, which every pair of learners shares.
#[derive(Debug)]
pub struct SignedRankPosterior {
    /// Per batch of draws: the weight of the prior's one observation, then that of each set.
    batches: Vec<Vec<Lanes>>,
}

impl SignedRankPosterior {
    /// Draws weights for up to `sets` data sets.
    pub fn new(sets: usize) -> Self {
        const GRID: usize = 1 << 24;
        let mut random = Seed::new(0);
        let mut uniform = || (random.below(GRID) + 1) as f32 / GRID as f32;
        let mut batch = || {
            let mut weights: Vec<Lanes> = (0..=sets).map(|_| from_fn(|_| -uniform().ln())).collect();
            // The prior has strength 1/2, and this turns a Gamma(1) variable into a Gamma(1/2) one.
            weights[0] = weights[0].map(|weight| weight * (std::f32::consts::PI * uniform()).cos().powi(2));
            weights
        };
        Self { batches: (0..DRAWS / LANES).map(|_| batch()).collect() }
    }

    /// Weighs one difference per data set, where those within `rope` of 0 are equivalent.
    ///
    /// # Panics
    /// If there are more differences than sets were drawn for.
    pub fn odds(&self, differences: &[f64], rope: f64) -> Odds {
        // With no margin, these would count half as better and half as worse, and rounding would decide.
        if differences.iter().all(|&difference| difference == 0.0) {
            return Odds { better: 0.0, equivalent: 1.0, worse: 0.0 };
        }
        let values = [&[0.0], differences].concat();
        let order = ascending(&values);
        // A draw weighs all pairs of values by where their sum falls. In sorted order a value's partners
        // under a bound are a prefix, so running sums make that linear. Partners on the bound count half.
        let partners = |value: f64, bound: f64| {
            let side = |at: &usize| difference(value + values[*at], bound);
            [order.partition_point(|at| side(at) < 0.0), order.partition_point(|at| side(at) <= 0.0)]
        };
        let ends: Vec<_> = values.iter().map(|&v| [-2.0, 2.0].map(|side| partners(v, side * rope))).collect();
        let mut sums = vec![[0.0; LANES]; values.len() + 1];
        let mut wins = [0usize; 3];
        for weights in &self.batches {
            for (step, &at) in order.iter().enumerate() {
                sums[step + 1] = from_fn(|lane| sums[step][lane] + weights[at][lane]);
            }
            let [worse, not_better] = [0, 1].map(|bound| {
                weights.iter().zip(&ends).fold([0.0; LANES], |mass: Lanes, (weight, ends)| {
                    let [under, up_to] = ends[bound].map(|end| &sums[end]);
                    from_fn(|lane| mass[lane] + weight[lane] * (under[lane] + up_to[lane]))
                })
            });
            for (lane, total) in sums[values.len()].iter().enumerate() {
                let (better, worse) = (2.0 * total * total - not_better[lane], worse[lane]);
                let same = not_better[lane] - worse >= better.max(worse);
                wins[if same { 1 } else { 2 * usize::from(worse > better) }] += 1;
            }
        }
        let [better, equivalent, worse] = wins.map(|count| count as f64 / DRAWS as f64);
        Odds { better, equivalent, worse }
    }
}
