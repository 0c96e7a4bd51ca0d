//! The Gini gains of every cut of many columns at once, where the columns have few values. A vector has a lane per
//! column, and rows come class by class, so that the counts stay in registers.
//!
//! The cuts of a categorical column part one category from the others. They only show whether it is worth searching.

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*};
use tree_core::internal::radix::{group_by_counted_key, group_by_key};

use super::leader::{Leader, Otherwise};
use crate::buffers::{BlockSums, MOST_CUTS, slots};
use crate::node::{Block, Squares, Terms};
use crate::{Candidate, LANES, Node, NodeClasses, Scratch};

/// What single precision can lose of a score, with room to spare.
const ROUNDING: f32 = 1e-6;

/// A node's rows of the sample with their weights, grouped by class.
#[derive(Clone, Copy)]
struct ByClass<'a> {
    rows: &'a [(u32, i32)],
    ends: &'a [usize],
    totals: &'a [i64],
    weight: i32,
    least_leaf: i32,
}

impl Node<'_> {
    /// The split of greatest gain; of those that tie, the first feature's lowest.
    pub(crate) fn best_of_all_cuts(
        &self,
        classes: &NodeClasses<'_>,
        scratch: &mut Scratch,
        otherwise: Otherwise<'_>,
    ) -> Option<Candidate> {
        let (few, weight) = (&self.rows.context.few_values, self.rows.weight());
        let mut all_sums = std::mem::take(&mut scratch.block_sums);
        let by_class = self.group_by_class(classes, &mut scratch.rows_by_class, &mut scratch.class_ends);
        let best = sum_blocks(&few.blocks, by_class, slots(&mut all_sums, few.blocks.len()));

        let (mut leader, least_score) = (Leader::new(self), best * (1.0 - ROUNDING));
        let gain_of = |cost: f64| ((self.cost - cost) / weight as f64).max(0.0);
        leader.to_beat += gain_of(weight as f64 - f64::from(least_score)) - self.tie();
        for (feature, place) in few.places.iter().enumerate() {
            let Some((block, lane)) = place.map(|place| (place / LANES, place % LANES)) else {
                leader.ask(otherwise, feature, scratch);
                continue;
            };
            let (sums, block) = (&all_sums[block], &few.blocks[block]);
            if sums.ceilings[lane] < least_score || sums.ceilings[lane] <= 0.0 {
                continue;
            }
            let mut cuts =
                (0..block.n_cuts).filter(|&cut| sums.scores[cut][lane] >= least_score).map(|cut| {
                    let [left, left_squares, right_squares] = sums.sides[cut].map(|own| f64::from(own[lane]));
                    (
                        cut as u32,
                        left as i64,
                        gain_of(
                            Squares.cost(left, left_squares)
                                + Squares.cost(weight as f64 - left, right_squares),
                        ),
                    )
                });
            if block.categorical >> lane & 1 == 0 {
                cuts.for_each(|(cut, left, gain)| leader.consider(feature, || cut, left, gain));
            } else if sums.has_other_splits >> lane & 1 == 1
                || cuts.any(|(_, _, gain)| gain >= leader.to_beat)
            {
                leader.ask(otherwise, feature, scratch);
            }
            if leader.to_beat > self.impurity() {
                break;
            }
        }
        scratch.block_sums = all_sums;
        leader.into_candidate()
    }

    fn group_by_class<'s>(
        &self,
        classes: &NodeClasses<'s>,
        rows: &'s mut Vec<(u32, i32)>,
        ends: &'s mut Vec<usize>,
    ) -> ByClass<'s> {
        let node = &self.rows;
        let weighted = node
            .rows
            .iter()
            .zip(node.weights())
            .map(|(&row, &weight)| (node.frame.source(row), weight as i32));
        let rows = if node.frame.weights.is_none() {
            ends.clear();
            ends.extend(classes.totals.iter().map(|&total| total as usize));
            group_by_counted_key(weighted, classes.of_row, rows, ends)
        } else {
            group_by_key(weighted, classes.of_row, classes.totals.len(), rows, ends)
        };
        let least_leaf = node.least_leaf().min(node.weight()) as i32;
        ByClass { rows, ends, totals: classes.totals, weight: node.weight() as i32, least_leaf }
    }
}

tree_core::vectorized! {
    /// Returns a score that the best split is sure to reach.
    fn sum_blocks[simd](blocks: &[Block], node: ByClass<'_>, sums: &mut [BlockSums]) -> f32 {
        let mut best = f32x16::splat(simd, 0.0);
        for (block, sums) in blocks.iter().zip(sums) {
            best = best.max(match block.n_cuts {
                ..=4 => sum_block::<_, 4>(simd, block, node, sums),
                5..=8 => sum_block::<_, 8>(simd, block, node, sums),
                _ => sum_block::<_, MOST_CUTS>(simd, block, node, sums),
            });
        }
        best.reduce_max()
    }
}

/// Returns a score that each column's best split is sure to reach.
#[inline(always)]
fn sum_block<S: Simd, const CUTS: usize>(
    simd: S,
    block: &Block,
    node: ByClass<'_>,
    sums: &mut BlockSums,
) -> f32x16<S> {
    let (zero, codes) = (i32x16::splat(simd, 0), block.codes.as_chunks::<LANES>().0);
    let is_categorical = mask32x16::from_bitmask(simd, block.categorical);
    // For each cut: the weight on the left, and each side's sum of squared counts.
    let (mut sides, mut start) = ([[zero; 3]; CUTS], 0);
    for (&end, &total) in node.ends.iter().zip(node.totals) {
        let mut counts = [zero; CUTS];
        for &(row, weight) in &node.rows[std::mem::replace(&mut start, end)..end] {
            let codes = i32x16::load_array(simd, codes[row as usize].map(i32::from));
            for (cut, count) in counts.iter_mut().enumerate() {
                *count = codes.simd_le(cut as i32).select(*count + weight, *count);
            }
        }
        let mut before = zero;
        for (side, count) in sides.iter_mut().zip(counts) {
            let left = is_categorical.select(count - std::mem::replace(&mut before, count), count);
            let right = i32x16::splat(simd, total as i32) - left;
            *side = [side[0] + left, side[1] + left * left, side[2] + right * right];
        }
    }
    // `apart` is the score of keeping all categories apart.
    let (mut best, mut apart, mut n_categories) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0), zero);
    for (cut, side) in sides.into_iter().enumerate().take(block.n_cuts) {
        let right = i32x16::splat(simd, node.weight) - side[0];
        let [left_weight, right_weight]: [f32x16<S>; 2] = [side[0].to_float(), right.to_float()];
        let [left_squares, right_squares]: [f32x16<S>; 2] = [side[1].to_float(), side[2].to_float()];
        let score =
            (left_squares * right_weight + right_squares * left_weight) / (left_weight * right_weight);
        let score = side[0].min(right).simd_ge(node.least_leaf).select(score, f32x16::splat(simd, 0.0));
        best = best.max(score);
        if block.categorical != 0 {
            apart += left_squares / left_weight.max(f32x16::splat(simd, 1.0));
            n_categories += side[0].min(i32x16::splat(simd, 1));
        }
        (sums.scores[cut], sums.sides[cut]) =
            (score.to_array(), [side[0].to_array(), side[1].to_array(), side[2].to_array()]);
    }
    // Under a limit on leaves, the search for a group may pass over a lone category.
    let is_limited = node.least_leaf > 1;
    let has_other_splits = is_categorical & n_categories.simd_gt(if is_limited { 1 } else { 3 });
    sums.ceilings = has_other_splits.select(apart * (1.0 + ROUNDING), best).to_array();
    sums.has_other_splits = has_other_splits.to_bitmask();
    if is_limited { is_categorical.select(f32x16::splat(simd, 0.0), best) } else { best }
}
