//! The response and weights of the node in hand, gathered once for all its columns.

use tree_core::data::ClassId;
use tree_core::tree::{Count, Moments};

use super::context::Context;
use super::frame::{Frame, FrameResponse};
use super::impurity::LIGHT_NODE;
use super::scale::{TargetScale, to_float, to_integer};
use crate::buffers::slots;

/// What the rows of a node are fitted to, in the node's order of rows.
#[derive(Clone, Copy)]
pub enum NodeResponse<'a> {
    /// Classes.
    Classes(NodeClasses<'a>),
    /// Numbers.
    Sums(NodeSums<'a>),
}

/// A node's classes, numbered from 0 among those present, so that work per class is spent only on them.
#[derive(Clone, Copy)]
pub struct NodeClasses<'a> {
    /// Each row's class.
    pub of_row: &'a [u32],
    /// The weight of each class.
    pub totals: &'a [i64],
    /// Each class's number in the task.
    pub(crate) present: &'a [ClassId],
    pub(crate) pairs: Option<ClassPairs<'a>>,
}

/// For two classes: each row's weight, and the same again if it is of the second class.
#[derive(Clone, Copy)]
pub(crate) enum ClassPairs<'a> {
    /// In the low and the high 32 bits, if the node is light.
    Packed(&'a [u64]),
    Wide(&'a [[i64; 2]]),
}

/// A node's numbers. A row's *sum* is its weight times its scaled target.
#[derive(Clone, Copy)]
pub struct NodeSums<'a> {
    /// Each row's weight and sum.
    pub pairs: &'a [[i64; 2]],
    /// The total of the sums.
    pub total: i64,
    /// The mean scaled target.
    pub(crate) mean: f64,
    /// How far each row's sum is from what the mean would give, rounded up.
    pub(crate) deviations: &'a [i64],
    /// How far any row's scaled target is from the mean.
    pub(crate) reach: f64,
    /// The squared error, with the root's variance as 1.
    pub(crate) cost: f64,
}

#[derive(Default)]
pub(crate) struct Gathered {
    n_rows: usize,
    weights: Vec<i64>,
    /// Whether all of `weights` are 1, which an unweighted frame can leave as they are.
    holds_ones: bool,
    sizes: Vec<i64>,
    pub weight: i64,
    pub counted_rows: f64,
    pub is_pure: bool,

    classes: Vec<u32>,
    present: Vec<ClassId>,
    class_totals: Vec<i64>,
    /// One slot per class of the task, all zero between nodes.
    tally: Vec<i64>,
    packed_pairs: Vec<u64>,

    numbers: Vec<f64>,
    pairs: Vec<[i64; 2]>,
    deviations: Vec<i64>,
    spread: Option<Spread>,
}

/// See [`NodeSums`].
#[derive(Clone, Copy, Default)]
struct Spread {
    total: i64,
    mean: f64,
    reach: f64,
    cost: f64,
}

impl Gathered {
    pub fn load(&mut self, context: &Context<'_>, frame: &Frame<'_>, rows: &[u32]) {
        self.n_rows = rows.len();
        match &frame.weights {
            Some(weights) => drop(gather(weights, rows, &mut self.weights)),
            None if self.holds_ones && self.weights.len() >= rows.len() => {}
            None => self.weights = vec![1; rows.len()],
        }
        self.holds_ones = frame.weights.is_none();
        self.present.clear();
        self.class_totals.clear();
        match &frame.response {
            FrameResponse::Classes(labels) => self.load_classes(labels, rows, context.sample.n_outputs()),
            FrameResponse::Numbers(numbers) => self.load_numbers(numbers, rows, context.scale),
        }
        let size = frame
            .sizes
            .as_ref()
            .map_or(self.weight, |sizes| gather(sizes, rows, &mut self.sizes).iter().sum());
        self.counted_rows = size as f64 / context.sample.row_size();
    }

    fn load_classes(&mut self, labels: &[ClassId], rows: &[u32], n_classes: usize) {
        let (classes, weights) = (gather(labels, rows, &mut self.classes), &self.weights[..rows.len()]);
        if n_classes <= 2 {
            for (class, weight) in (0..).zip(tally_two(classes, weights)).filter(|(_, weight)| *weight > 0) {
                self.present.push(class);
                self.class_totals.push(weight);
            }
        } else {
            let tally = slots(&mut self.tally, n_classes);
            let mut bits = 0u64;
            for (&class, weight) in classes.iter().zip(weights) {
                tally[class as usize] += weight;
                bits |= 1u64.wrapping_shl(class);
            }
            if n_classes <= u64::BITS as usize {
                while bits != 0 {
                    self.present.push(bits.trailing_zeros());
                    bits &= bits - 1;
                }
            } else if n_classes <= 4 * rows.len() {
                self.present.extend((0..n_classes as ClassId).filter(|&class| tally[class as usize] > 0));
            } else {
                self.present.extend(&*classes);
                self.present.sort_unstable();
                self.present.dedup();
            }
            // For a moment the tally holds each class's number in the node.
            for (&class, number) in self.present.iter().zip(0..) {
                self.class_totals.push(std::mem::replace(&mut tally[class as usize], number));
            }
            classes.iter_mut().for_each(|class| *class = tally[*class as usize] as u32);
            self.present.iter().for_each(|&class| tally[class as usize] = 0);
        }
        (self.weight, self.is_pure, self.spread) =
            (self.class_totals.iter().sum(), self.present.len() < 2, None);
    }

    fn load_numbers(&mut self, numbers: &[f64], rows: &[u32], scale: TargetScale) {
        let (numbers, weights) = (gather(numbers, rows, &mut self.numbers), &self.weights[..rows.len()]);
        self.is_pure = numbers.iter().all(|&number| number == numbers[0]);
        if self.is_pure {
            return (self.weight, self.spread) = (weights.iter().sum(), Some(Spread::default()));
        }
        let (pairs, deviations) =
            (slots(&mut self.pairs, rows.len()), slots(&mut self.deviations, rows.len()));
        let (weight, spread) = sum_up(numbers, weights, scale, pairs, deviations);
        (self.weight, self.spread) = (weight, Some(spread));
    }

    /// Does the part of the work that a leaf does not need.
    pub fn prepare_search(&mut self) {
        if self.class_totals.len() != 2 {
            return;
        }
        let classes = &self.classes[..self.n_rows];
        if self.weight < LIGHT_NODE {
            return pack_pairs(classes, &self.weights, slots(&mut self.packed_pairs, self.n_rows));
        }
        for ((pair, &class), &weight) in
            slots(&mut self.pairs, self.n_rows).iter_mut().zip(classes).zip(&self.weights)
        {
            *pair = [weight, weight & -i64::from(class)];
        }
    }

    fn class_pairs(&self) -> Option<ClassPairs<'_>> {
        (self.class_totals.len() == 2).then(|| match self.weight < LIGHT_NODE {
            true => ClassPairs::Packed(&self.packed_pairs[..self.n_rows]),
            false => ClassPairs::Wide(&self.pairs[..self.n_rows]),
        })
    }

    pub fn weights(&self) -> &[i64] {
        &self.weights[..self.n_rows]
    }

    /// Each row's size, if the frame has any.
    pub fn sizes(&self) -> &[i64] {
        &self.sizes[..self.n_rows]
    }

    pub fn response(&self) -> NodeResponse<'_> {
        let n_rows = self.n_rows;
        let Some(Spread { total, mean, reach, cost }) = self.spread else {
            let (of_row, pairs) = (&self.classes[..n_rows], self.class_pairs());
            return NodeResponse::Classes(NodeClasses {
                of_row,
                totals: &self.class_totals,
                present: &self.present,
                pairs,
            });
        };
        let (pairs, deviations) = (&self.pairs[..n_rows], &self.deviations[..n_rows]);
        NodeResponse::Sums(NodeSums { pairs, total, mean, deviations, reach, cost })
    }

    /// The class counts; none for numbers.
    pub fn counts(&self, quantum: f64) -> impl Iterator<Item = Count> {
        let count =
            move |(&class, &weight): (&ClassId, &i64)| Count { class, weight: weight as f64 * quantum };
        self.present.iter().zip(&self.class_totals).map(count)
    }

    /// The weight and, up to rounding, the squared error of numbers. The mean is left out.
    pub fn moments(&self, context: &Context<'_>) -> Option<Moments> {
        let quantum = context.sample.quantum();
        let squared_error = self.spread?.cost * context.scale.variance * quantum;
        Some(Moments { weight: self.weight as f64 * quantum, mean: 0.0, squared_error })
    }
}

#[inline]
fn gather<'b, T: Copy + Default>(items: &[T], rows: &[u32], buffer: &'b mut Vec<T>) -> &'b mut [T] {
    let gathered = slots(buffer, rows.len());
    gathered.iter_mut().zip(rows).for_each(|(slot, &row)| *slot = items[row as usize]);
    gathered
}

tree_core::vectorized! {
    fn tally_two(classes: &[u32], weights: &[i64]) -> [i64; 2] {
        let (mut all, mut second) = (0, 0);
        for (&class, &weight) in classes.iter().zip(weights) {
            all += weight;
            second += weight & -i64::from(class);
        }
        [all - second, second]
    }

    fn pack_pairs(classes: &[u32], weights: &[i64], pairs: &mut [u64]) {
        for ((pair, &class), &weight) in pairs.iter_mut().zip(classes).zip(weights) {
            *pair = (weight | (weight & -i64::from(class)) << 32) as u64;
        }
    }

    /// Fills in each row's pair and deviation, and returns the node's weight and spread.
    fn sum_up(numbers: &[f64], weights: &[i64], scale: TargetScale, pairs: &mut [[i64; 2]], deviations: &mut [i64]) -> (i64, Spread) {
        let (mut weight, mut total) = (0, 0);
        for ((pair, &number), &own) in pairs.iter_mut().zip(numbers).zip(weights) {
            *pair = [own, scale.sum(number, own)];
            (weight, total) = (weight + own, total + pair[1]);
        }
        let (mean, mut reach, mut squares) = (total as f64 / weight as f64, 0, 0.0);
        for (&[own, sum], deviation) in pairs.iter().zip(deviations) {
            let excess = (to_float(sum) - own as f64 * mean).abs();
            let distance = excess / own as f64;
            *deviation = to_integer(excess) + 1;
            // The bits of non-negative floats order as they do.
            (reach, squares) = (distance.to_bits().max(reach), squares + excess * distance);
        }
        (weight, Spread { total, mean, reach: f64::from_bits(reach), cost: squares * scale.per_square })
    }
}
