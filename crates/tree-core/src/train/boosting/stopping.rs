//! Early stopping: boosters on several folds advance together until their held-out rows stop improving.

use super::booster::Booster;
use super::objective::Objective;
use crate::Result;
use crate::train::validation::Fold;

/// A smaller share of the loss is no reason to go on.
const LEAST_IMPROVEMENT: f64 = 1e-3;
/// The rounds to wait for an improvement, times the learning rate.
const PATIENCE: f64 = 3.0;
/// The most rounds, times the learning rate.
const LONGEST: f64 = 150.0;
/// The most rounds at any rate.
const MOST_ROUNDS: f64 = 10_000.0;

/// The scores of each fold's held-out rows.
pub(super) type FoldScores = Vec<Vec<f32>>;

/// The rows that some folds hold out.
pub(super) struct HeldOut<'a> {
    pub objective: &'a Objective<'a>,
    /// Each fold's rows, and their weights.
    folds: Vec<(&'a [u32], Vec<i64>)>,
    total_weight: f64,
    n_counted_rows: f64,
}

/// The best round.
pub(super) struct Stop {
    pub rounds: usize,
    pub scores: FoldScores,
}

impl<'a> HeldOut<'a> {
    pub fn new(objective: &'a Objective<'a>, folds: &'a [Fold<'_>]) -> Self {
        let samples = || folds.iter().map(|fold| &fold.held_out);
        let weighted = |own: &'a crate::data::Sample<'_>| {
            (own.rows(), own.rows().iter().map(|&row| own.weights()[row as usize]).collect())
        };
        Self {
            objective,
            folds: samples().map(weighted).collect(),
            total_weight: samples().map(|own| own.total_weight() as f64).sum(),
            n_counted_rows: samples().map(|own| own.n_counted_rows()).sum(),
        }
    }

    pub fn mean_loss(&self, scores: &FoldScores) -> f64 {
        let mut losses = Vec::new();
        let of_fold = |((rows, weights), scores): (&(&[u32], Vec<i64>), &Vec<f32>)| {
            self.objective.losses(rows, scores, &mut losses);
            weighted_sum(&losses, weights)
        };
        self.folds.iter().zip(scores).map(of_fold).sum::<f64>() / self.total_weight
    }

    /// What turns a mean loss into the rows' negative log likelihood. A number's noise is judged by a `usual` loss.
    pub fn nats_per_loss(&self, usual: f64) -> f64 {
        self.n_counted_rows * if self.objective.is_regression() { 0.5 / usual.max(f64::EPSILON) } else { 1.0 }
    }

    /// The scores of a model that has `shares` of the trees of boosters whose scores are `members`.
    pub fn mix(&self, members: &[&FoldScores], shares: &[f64]) -> FoldScores {
        let of_fold = |(fold, (rows, _)): (usize, &(&[u32], _))| {
            let first = self.objective.first_scores(rows.len());
            let mut mixed = first.clone();
            for (scores, &share) in members.iter().zip(shares) {
                for ((mixed, score), first) in mixed.iter_mut().zip(&scores[fold]).zip(&first) {
                    *mixed += share as f32 * (score - first);
                }
            }
            mixed
        };
        self.folds.iter().enumerate().map(of_fold).collect()
    }

    /// Runs `boosters`, one per fold, until they stop improving.
    pub fn stop(&self, mut boosters: Vec<Booster<'_>>, learning_rate: f64) -> Result<Stop> {
        let [patience, most_rounds] =
            [PATIENCE, LONGEST].map(|own| (own / learning_rate).min(MOST_ROUNDS) as usize);
        let mut scores = vec![Vec::new(); boosters.len()];
        let (mut best, mut least_loss) = (Stop { rounds: 0, scores: Vec::new() }, f64::INFINITY);
        let (mut last_round, mut last_loss) = (0, f64::INFINITY);
        for round in 1..=most_rounds {
            for ((booster, (rows, _)), scores) in boosters.iter_mut().zip(&self.folds).zip(&mut scores) {
                booster.round()?;
                booster.scores_of(rows, scores);
            }
            let loss = self.mean_loss(&scores);
            if loss < least_loss || round == 1 {
                (best.rounds, least_loss) = (round, loss);
                best.scores.clone_from(&scores);
            }
            if loss < last_loss * (1.0 - LEAST_IMPROVEMENT) {
                (last_round, last_loss) = (round, loss);
            } else if round >= last_round + patience {
                break;
            }
        }
        Ok(best)
    }
}

crate::vectorized! {
    fn weighted_sum(losses: &[f32], weights: &[i64]) -> f64 {
        const LANES: usize = 8;
        let mut sums = [0.0; LANES];
        for (losses, weights) in losses.chunks(LANES).zip(weights.chunks(LANES)) {
            for ((sum, &loss), &weight) in sums.iter_mut().zip(losses).zip(weights) {
                *sum += f64::from(loss) * weight as f64;
            }
        }
        sums.iter().sum()
    }
}
