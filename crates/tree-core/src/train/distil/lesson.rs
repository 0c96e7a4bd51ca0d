//! The rows that a distilled tree learns from: the real ones, and any that were made for a teacher to label.

use std::f64::consts::LN_2;

use crate::data::{Columns, Copies, Response, Sample, TrainSet};
use crate::tree::{Criterion, Moments, NodeId, Router, RowsByNode, Splits, Stats, most_probable};

/// A small tree learns nothing more from further rows, so a larger table is sampled.
const MOST_REAL_ROWS: usize = 200_000;
/// With many classes, fewer rows keep memory within this many probabilities.
const MOST_TARGETS: usize = 1 << 23;
/// Two leaves of one class say the same if the roots of their probabilities are this close: 0.5 and 0.56, or 0.01 and
/// 0.02. Leaves of numbers do within a tenth of this, in standard deviations of the target.
const SAME: f64 = 0.04;
const PER_ERROR: f64 = 0.5;
const PER_NAT: f64 = 0.25;
/// The least probability that a row is charged for.
const LEAST_PROBABILITY: f64 = 1e-4;

/// Rows with soft targets. Real rows come first, in an order that does not depend on the table's.
///
/// A node's *loss* is half its errors plus a quarter of its entropy in nats, which sees rare classes where errors do
/// not; both are in rows. For numbers it is the squared error, in variances of the target. A node's *score* is a
/// constant less its loss, so a split gains the rise in the sum of scores.
pub(super) struct Lesson {
    pub columns: Columns,
    /// They add up to the number of real rows.
    pub weights: Vec<f64>,
    /// For each row, a probability per class or one standardised number.
    pub targets: Vec<f64>,
    /// How many real rows each row counts as; 0 if it was made.
    pub real_rows: Vec<f64>,
    pub n_outputs: usize,
    /// The mean and the standard deviation of a numeric target.
    pub scale: Option<(f64, f64)>,
    pub is_taught: bool,
}

/// See [`Lesson::row_scorer`].
pub(super) struct RowScorer {
    slopes: Vec<f64>,
    offset: f64,
}

impl RowScorer {
    #[inline]
    pub fn score(&self, target: &[f64]) -> f64 {
        self.offset + self.slopes.iter().zip(target).map(|(slope, target)| slope * target).sum::<f64>()
    }
}

impl Lesson {
    /// The sample's rows with their own labels, copies merged, and without class weights.
    pub fn of_real_rows(set: &TrainSet, sample: &Sample<'_>) -> Self {
        let (unweighted, n_outputs) = (sample.without_class_weights(), sample.n_outputs());
        let copies = Copies::find(sample.columns(), set.target(), unweighted.weights());
        let weights = copies.merge(unweighted.weights());
        let sizes = copies.merge(unweighted.sizes().unwrap_or(unweighted.weights()));
        let (mut rows, target) = (sample.rows().to_vec(), |row: u32| match sample.response() {
            Response::Classes { labels, .. } => f64::from(labels[row as usize]),
            Response::Numbers(numbers) => numbers[row as usize],
        });
        rows.retain(|&row| weights[row as usize] > 0);
        let hash = |row: u32| copies.hashes[row as usize];
        rows.sort_unstable_by(|&a, &b| hash(a).cmp(&hash(b)).then_with(|| target(a).total_cmp(&target(b))));
        rows.truncate(MOST_REAL_ROWS.min(MOST_TARGETS / n_outputs));

        let in_rows = |amounts: &[i64]| {
            let total = rows.iter().map(|&row| amounts[row as usize]).sum::<i64>() as f64;
            let per_unit = sample.n_counted_rows() / total;
            rows.iter().map(|&row| amounts[row as usize] as f64 * per_unit).collect()
        };
        let scale = matches!(sample.response(), Response::Numbers(_)).then(|| {
            let moments = Moments::of(rows.iter().map(|&row| (target(row), weights[row as usize])), 1.0);
            let deviation = (moments.squared_error / moments.weight).sqrt();
            (moments.mean, if deviation > 0.0 { deviation } else { 1.0 })
        });
        let mut targets = vec![0.0; rows.len() * n_outputs];
        for (own, &row) in targets.chunks_exact_mut(n_outputs).zip(&rows) {
            match scale {
                Some((mean, deviation)) => own[0] = (target(row) - mean) / deviation,
                None => own[target(row) as usize] = 1.0,
            }
        }
        let columns = sample.columns().select(&rows);
        let (weights, real_rows) = (in_rows(&weights), in_rows(&sizes));
        Self { columns, weights, targets, real_rows, n_outputs, scale, is_taught: false }
    }

    /// Multiplies each class's part of every row by its factor.
    pub fn with_class_weights(mut self, factors: &[f64]) -> Self {
        if factors.iter().all(|&factor| factor == 1.0) {
            return self;
        }
        let before = self.total_weight();
        for (target, weight) in self.targets.chunks_exact_mut(self.n_outputs).zip(&mut self.weights) {
            target.iter_mut().zip(factors).for_each(|(share, factor)| *share *= factor);
            let sum: f64 = target.iter().sum();
            target.iter_mut().for_each(|share| *share /= sum.max(f64::MIN_POSITIVE));
            *weight *= sum;
        }
        let after = self.total_weight();
        self.weights.iter_mut().for_each(|weight| *weight = *weight / after * before);
        self
    }

    pub fn n_rows(&self) -> usize {
        self.weights.len()
    }

    pub fn all_rows(&self) -> Vec<u32> {
        (0..self.n_rows() as u32).collect()
    }

    pub fn total_weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    pub fn has_classes(&self) -> bool {
        self.scale.is_none()
    }

    #[inline]
    pub fn target(&self, row: usize) -> &[f64] {
        &self.targets[row * self.n_outputs..][..self.n_outputs]
    }

    /// The score of a node of this weight, whose weighted targets have these sums.
    #[inline]
    pub fn score(&self, weight: f64, sums: impl Iterator<Item = f64>) -> f64 {
        if !self.has_classes() {
            return if weight > 0.0 { sums.map(|sum| sum * sum).sum::<f64>() / weight } else { 0.0 };
        }
        let add = |(most, logs): (f64, f64), sum: f64| (most.max(sum), logs + sum * libm::log(sum / weight));
        let (most, logs) = sums.filter(|&sum| sum > 0.0).fold((0.0, 0.0), add);
        PER_ERROR * most + PER_NAT * logs
    }

    /// The loss of a node with these statistics, which are in the target's own units.
    pub fn loss(&self, stats: Stats<'_>) -> f64 {
        match self.scale {
            Some((_, deviation)) => stats.errors() / (deviation * deviation),
            None => PER_ERROR * stats.errors() + PER_NAT * LN_2 * stats.cost(Criterion::Entropy),
        }
    }

    /// What a row of weight 1 scores in a leaf that predicts `value`, as a linear function of its target.
    pub fn row_scorer(&self, value: &[f64]) -> RowScorer {
        if !self.has_classes() {
            return RowScorer { slopes: vec![2.0 * value[0]], offset: -value[0] * value[0] };
        }
        let log_score = |probability: &f64| PER_NAT * libm::log(probability.max(LEAST_PROBABILITY));
        let mut slopes: Vec<f64> = value.iter().map(log_score).collect();
        slopes[most_probable(value) as usize] += PER_ERROR;
        RowScorer { slopes, offset: 0.0 }
    }

    /// What a typical error costs once a tree has gained so much: 1, or the share of a number's variance that is left.
    pub fn noise(&self, gain: f64) -> f64 {
        if self.has_classes() { 1.0 } else { (1.0 - gain / self.total_weight()).max(1e-6) }
    }

    /// Each node's mean target. A node without weight takes its parent's.
    pub fn node_values(&self, splits: &Splits) -> Vec<f64> {
        let (n_nodes, width) = (splits.nodes().len(), self.n_outputs);
        let rows = RowsByNode::route(splits, &self.columns, &self.all_rows());
        let (mut weights, mut values) = (vec![0.0; n_nodes], vec![0.0; n_nodes * width]);
        for at in (0..n_nodes).rev() {
            let (own, later) = values[at * width..].split_at_mut(width);
            for &row in rows.of(at as NodeId) {
                let weight = self.weights[row as usize];
                own.iter_mut()
                    .zip(self.target(row as usize))
                    .for_each(|(sum, target)| *sum += weight * target);
                weights[at] += weight;
            }
            for child in splits.children(at as NodeId).map(|child| child as usize) {
                own.iter_mut().zip(&later[(child - at - 1) * width..]).for_each(|(sum, more)| *sum += more);
                weights[at] += weights[child];
            }
        }
        for at in 0..n_nodes {
            if weights[at] > 0.0 {
                values[at * width..][..width].iter_mut().for_each(|sum| *sum /= weights[at]);
            }
            for child in splits.children(at as NodeId).filter(|&child| weights[child as usize] == 0.0) {
                values.copy_within(at * width..(at + 1) * width, child as usize * width);
            }
        }
        values
    }

    /// A target or a node's value as the user knows it: a number in its own units, or a probability that rounding has
    /// not taken past 1.
    pub fn in_target_units(&self, value: f64) -> f64 {
        self.scale.map_or(value.min(1.0), |(mean, deviation)| mean + value * deviation)
    }

    /// Whether a reader would learn nothing from the difference between two nodes' values.
    pub fn say_the_same(&self, first: &[f64], second: &[f64]) -> bool {
        if !self.has_classes() {
            return (first[0] - second[0]).abs() < SAME / 10.0;
        }
        most_probable(first) == most_probable(second)
            && first.iter().zip(second).all(|(first, second)| (first.sqrt() - second.sqrt()).abs() < SAME)
    }
}
