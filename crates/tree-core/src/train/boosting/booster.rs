//! The rounds of one booster.

use rayon::prelude::*;

use super::objective::Objective;
use super::{BoostedTree, Gradients, Round, StepGrower, StepShape};
use crate::data::{Codes, Sample};
use crate::internal::bytewise::{WORD, add_by_code, mask_where};
use crate::params::{CommonParams, Trend};
use crate::train::Progress;
use crate::tree::NodeId;
use crate::{Result, Seed};

/// A booster with fewer rows keeps its passes over them on one thread.
const PARALLEL_ROWS: usize = 1 << 15;

/// What all the boosters of one fit share.
pub(super) struct Task<'a> {
    pub common: &'a CommonParams,
    pub sample: &'a Sample<'a>,
    pub objective: &'a Objective<'a>,
    pub grower: &'a dyn StepGrower,
    /// Whether the grower is the learner's own, and so quick and able to draw thresholds at random.
    pub has_own_grower: bool,
    pub trends: &'a [Option<Trend>],
    pub progress: &'a Progress,
}

/// The settings of one booster, as plain numbers.
#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub shape: StepShape,
    pub learning_rate: f64,
    pub subsample: f64,
}

pub(super) struct Booster<'a> {
    task: &'a Task<'a>,
    settings: Settings,
    sample: Sample<'a>,
    /// Each row's weight in rows, unless all are 1.
    weights: Option<Vec<f32>>,
    /// What the rows of the sample weigh, if that is the same for all.
    even_weight: Option<f64>,
    trained: Vec<u64>,
    /// The rows in one thread's share.
    chunk: usize,
    /// A run of slots per score, with one for every row, trained on or not.
    scores: Vec<f32>,
    probabilities: Vec<f32>,
    gradients: Gradients,
    exponents: Vec<[i32; 2]>,
    leaf_of_row: Codes,
    n_rounds: usize,
}

impl<'a> Booster<'a> {
    pub fn new(task: &'a Task<'a>, settings: Settings, sample: Sample<'a>) -> Self {
        let (n_rows, listed, threads) =
            (sample.columns().n_rows(), sample.listed_weights(), rayon::current_num_threads());
        let weight = |row: usize| listed.map_or(1, |weights| weights[row]);
        let in_rows = (0..n_rows).map(|row| (weight(row) as f64 / sample.row_weight()) as f32);
        let first = sample.weighted_rows().next().map_or(1, |(_, weight)| weight);
        let even_weight = sample
            .weighted_rows()
            .all(|(_, weight)| weight == first)
            .then_some(first as f64 * sample.quantum());
        let is_parallel = n_rows >= PARALLEL_ROWS && threads > settings.shape.limits.concurrent_trees;
        Self {
            task,
            settings,
            weights: in_rows.clone().any(|weight| weight != 1.0).then(|| in_rows.collect()),
            even_weight,
            trained: mask_where(n_rows, |row| weight(row) > 0),
            chunk: if is_parallel { n_rows.div_ceil(threads) } else { n_rows },
            scores: task.objective.first_scores(n_rows),
            probabilities: Vec::new(),
            gradients: Gradients::default(),
            exponents: vec![[29 - n_rows.max(256).ilog2() as i32; 2]; task.objective.n_scores()],
            leaf_of_row: Codes::U8(Vec::new()),
            n_rounds: 0,
            sample,
        }
    }

    /// The scores of `rows`, in a run per score.
    pub fn scores_of(&self, rows: &[u32], scores: &mut Vec<f32>) {
        scores.clear();
        for run in self.scores.chunks_exact(self.sample.columns().n_rows()) {
            scores.extend(rows.iter().map(|&row| run[row as usize]));
        }
    }

    /// The trees of so many rounds.
    pub fn run(mut self, rounds: usize) -> Result<Vec<BoostedTree>> {
        let rounds: Vec<_> = (0..rounds).map(|_| self.round()).collect::<Result<_>>()?;
        Ok(rounds.into_iter().flatten().collect())
    }

    /// Adds a tree to each score, and returns them with the learning rate applied.
    pub fn round(&mut self) -> Result<Vec<BoostedTree>> {
        let Task { objective, grower, trends, progress, .. } = *self.task;
        let (n_rows, seed) = (self.sample.columns().n_rows(), self.sample.seed().child(self.n_rounds));
        let mut steps = Vec::with_capacity(objective.n_scores());
        self.n_rounds += 1;
        let drawn = self.draw_rows(seed.child(0));
        objective.prepare_round(&self.scores, &mut self.probabilities);
        for score in 0..objective.n_scores() {
            self.sample.cancel().check()?;
            let (run, in_sample) =
                (score * n_rows..(score + 1) * n_rows, drawn.as_ref().unwrap_or(&self.trained));
            let predictions = if self.probabilities.is_empty() { &self.scores } else { &self.probabilities };
            let rows = (self.weights.as_deref(), self.chunk);
            objective.differentiate(
                (score, &predictions[run.clone()]),
                rows,
                &mut self.exponents[score],
                &mut self.gradients,
            );
            let (sample, gradients, shape) = (&self.sample, &self.gradients, &self.settings.shape);
            let round = Round { sample, in_sample, gradients, shape, trends, seed: seed.child(1 + score) };
            let mut step = grower.grow(&round, &mut self.leaf_of_row)?;

            let sampled =
                sample.weighted_rows().filter(|(row, _)| in_sample[row / WORD] >> (row % WORD) & 1 == 1);
            let sampled = sampled.map(|(row, weight)| (row, self.leaf_of_row.get(row), weight));
            self.weigh_covers(&mut step, sampled.clone());
            if let Some(values) = objective.refit(&self.scores, sampled, step.leaves.len()) {
                step.nodes.iter_mut().for_each(|node| node.value = 0.0);
                step.leaves
                    .iter()
                    .zip(values)
                    .for_each(|(&leaf, value)| step.nodes[leaf as usize].value = value);
            }
            step.nodes.iter_mut().for_each(|node| node.value *= self.settings.learning_rate);
            add_step(&step, &self.leaf_of_row, &mut self.scores[run], self.chunk);
            steps.push(step);
            progress.count_tree();
        }
        Ok(steps)
    }

    /// The rows of one round, unless it takes them all.
    fn draw_rows(&self, mut random: Seed) -> Option<Vec<u64>> {
        /// The binary digits of the share that are honoured. Each takes one random word per 64 rows.
        const DIGITS: u32 = 16;
        let share = ((self.settings.subsample * f64::from(1 << DIGITS)).round() as u32).max(1);
        let draw = |&trained: &u64| {
            let add_digit = |bits: u64, digit: u32| {
                if share >> digit & 1 == 1 { bits | random.bits() } else { bits & random.bits() }
            };
            trained & (share.trailing_zeros()..DIGITS).fold(0, add_digit)
        };
        let drawn: Option<Vec<u64>> = (share < 1 << DIGITS).then(|| self.trained.iter().map(draw).collect());
        drawn.filter(|drawn| drawn.iter().any(|&bits| bits != 0))
    }

    /// Turns each node's number of rows into their weight. `sampled` are the rows with their leaves and weights.
    fn weigh_covers(&self, step: &mut BoostedTree, sampled: impl Iterator<Item = (usize, u32, i64)>) {
        if let Some(weight) = self.even_weight {
            return step.nodes.iter_mut().for_each(|node| node.cover *= weight);
        }
        let mut covers = vec![0; step.nodes.len()];
        sampled.for_each(|(_, leaf, weight)| covers[step.leaves[leaf as usize] as usize] += weight);
        for at in (0..covers.len()).rev() {
            covers[at] += step.splits.children(at as NodeId).map(|child| covers[child as usize]).sum::<i64>();
            step.nodes[at].cover = covers[at] as f64 * self.sample.quantum();
        }
    }
}

fn add_step(step: &BoostedTree, leaf_of_row: &Codes, scores: &mut [f32], chunk: usize) {
    let mut values: Vec<f32> =
        step.leaves.iter().map(|&leaf| step.nodes[leaf as usize].value as f32).collect();
    values.resize(values.len().max(256), 0.0);
    match (leaf_of_row, values.first_chunk()) {
        (Codes::U8(leaves), Some(values)) => scores
            .par_chunks_mut(chunk)
            .zip(leaves.par_chunks(chunk))
            .for_each(|(scores, leaves)| add_by_code(values, leaves, scores)),
        _ => scores
            .iter_mut()
            .enumerate()
            .for_each(|(row, score)| *score += values[leaf_of_row.get(row) as usize]),
    }
}
