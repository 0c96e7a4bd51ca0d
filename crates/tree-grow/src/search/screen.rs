//! Rough gains of whole columns, in single precision and vector registers. They show which few are worth an exact walk.

use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

use crate::buffers::{ScreenBuffers, slots};
use crate::node::{LIGHT_NODE, MOST_ORDERED, NodeRows, SECOND_CLASS, to_integer};
use crate::{LANES, Node, NodeResponse};

/// In a smaller node most lanes would be idle.
const LEAST_ROWS: usize = 12;
/// The excesses of all rows together come to at most this many units.
const UNITS: f64 = (1 << 30) as f64;
/// What single precision can lose of a gain's root, with room to spare.
const ROUNDING: f64 = 1e-6;

/// A node's weights and excesses as 32-bit integers, by position.
#[derive(Clone, Copy)]
pub(super) struct Screen<'a> {
    amounts: Amounts<'a>,
    n_rows: usize,
    whole: i32,
    least_leaf: i32,
    unit: f64,
}

#[derive(Clone, Copy)]
enum Amounts<'a> {
    /// Every weight is 1, and a row's class tells its excess.
    ByClass([i32; 2]),
    /// Excesses, and weights unless all are 1.
    ByPosition(&'a [i32; MOST_ORDERED], Option<&'a [i32; MOST_ORDERED]>),
}

impl<'a> Screen<'a> {
    /// `rows` has each row's weight and excess. `None` if the node is too small to gain by it, or too heavy.
    pub fn new(
        Node { rows: node, response, cost, .. }: &Node<'_>,
        rows: &[[f64; 2]],
        buffers: &'a mut ScreenBuffers,
    ) -> Option<Self> {
        if rows.len() < LEAST_ROWS || node.weight() >= LIGHT_NODE {
            return None;
        }
        // By Cauchy and Schwarz, the sizes of the excesses add up to no more than this.
        let total = (cost * node.weight() as f64).sqrt() * (1.0 + ROUNDING);
        let per_unit = Some(UNITS / total).filter(|per_unit| per_unit.is_finite())?;
        let (in_units, has_weights) =
            (|row: &[f64; 2]| to_integer(row[1] * per_unit) as i32, node.weight() > rows.len() as i64);
        let amounts = match response {
            NodeResponse::Classes(classes) if !has_weights && node.context.sample.n_outputs() == 2 => {
                let of_class =
                    |class| Some(in_units(&rows[classes.of_row.iter().position(|&own| own == class)?]));
                Amounts::ByClass([of_class(0)?, of_class(1)?])
            }
            _ => {
                let (excesses, weights) =
                    (slots(&mut buffers.excesses, MOST_ORDERED), slots(&mut buffers.weights, MOST_ORDERED));
                for ((excess, weight), row) in excesses.iter_mut().zip(&mut *weights).zip(rows) {
                    (*weight, *excess) = (to_integer(row[0]) as i32, in_units(row));
                }
                Amounts::ByPosition(excesses.first_chunk()?, weights.first_chunk().filter(|_| has_weights))
            }
        };
        Some(Self {
            amounts,
            n_rows: rows.len(),
            whole: node.weight() as i32,
            least_leaf: node.least_leaf().min(node.weight()) as i32,
            unit: total / UNITS,
        })
    }

    /// Leaves each feature's rough gain in `rough`; it is negative if the feature has no allowed cut, or no order.
    pub fn sift(&self, node: &NodeRows<'_>, features: &[usize], tie: f64, rough: &mut Vec<f32>) -> Sifted {
        let best = f64::from(rough_gains(self, node, features, slots(rough, features.len())));
        if best < 0.0 {
            return Sifted { reached: f64::NEG_INFINITY, least_rough: 0.0 };
        }
        // Each row's excess is off by up to half a unit.
        let error = best.sqrt() * ROUNDING + self.n_rows as f64 / f64::from(self.whole - 1).sqrt();
        let reached = ((best.sqrt() - error).max(0.0) * self.unit).powi(2) - 2.0 * tie;
        Sifted { reached, least_rough: (reached.max(0.0).sqrt() / self.unit - error).max(0.0).powi(2) }
    }
}

/// What the rough gains of some features show.
pub(super) struct Sifted {
    /// A gain that their best cut, and all that tie with it, are sure to reach.
    pub reached: f64,
    /// A feature of less rough gain has no such cut.
    pub least_rough: f64,
}

#[inline(always)]
fn gather<S: Simd>(simd: S, amounts: &[i32; MOST_ORDERED], entries: &[u32]) -> i32x16<S> {
    i32x16::from_fn(simd, |lane| amounts[entries[lane] as usize % MOST_ORDERED])
}

/// Each lane plus all before it. `carried` is the sum of earlier vectors.
#[inline(always)]
fn running_sums<S: Simd>(mut lanes: i32x16<S>, carried: &mut i32x16<S>) -> i32x16<S> {
    lanes += lanes.shift_elements_right::<1>(0);
    lanes += lanes.shift_elements_right::<2>(0);
    lanes += lanes.shift_elements_right::<4>(0);
    lanes += lanes.shift_elements_right::<8>(0);
    let sums = lanes + *carried;
    *carried += lanes[LANES - 1];
    sums
}

tree_core::vectorized! {
    fn rough_gains[simd](screen: &Screen<'_>, node: &NodeRows<'_>, features: &[usize], gains: &mut [f32]) -> f32 {
        let mut best = -1.0;
        for (gain, &feature) in gains.iter_mut().zip(features) {
            *gain = match (node.order(feature), screen.amounts) {
                (None, _) => -1.0,
                // Each arm is compiled for its own kind of amounts.
                (Some(order), own @ Amounts::ByClass(_)) => rough_gain(simd, screen, own, order),
                (Some(order), own @ Amounts::ByPosition(_, None)) => rough_gain(simd, screen, own, order),
                (Some(order), own @ Amounts::ByPosition(_, Some(_))) => rough_gain(simd, screen, own, order),
            };
            best = if *gain > best { *gain } else { best };
        }
        best
    }
}

#[inline(always)]
fn rough_gain<S: Simd>(simd: S, screen: &Screen<'_>, amounts: Amounts<'_>, order: &[u32]) -> f32 {
    let (mut best, mut counts) = (f32x16::splat(simd, -1.0), i32x16::from_fn(simd, |lane| lane as i32 + 1));
    let [mut all_weights, mut all_excesses] = [i32x16::splat(simd, 0); 2];
    for at in (0..screen.n_rows - 1).step_by(LANES) {
        let entries = &order[at..][..=LANES];
        let own = u32x16::from_slice(simd, &entries[..LANES]);
        let (excesses, weights) = match amounts {
            Amounts::ByClass([first, second]) => (
                (own & SECOND_CLASS)
                    .simd_eq(0)
                    .select(i32x16::splat(simd, first), i32x16::splat(simd, second)),
                None,
            ),
            Amounts::ByPosition(excesses, weights) => (gather(simd, excesses, entries), weights),
        };
        let excess: f32x16<_> = running_sums(excesses, &mut all_excesses).to_float();
        let left = if let Some(weights) = weights {
            running_sums(gather(simd, weights, entries), &mut all_weights)
        } else {
            counts
        };
        let right = i32x16::splat(simd, screen.whole) - left;
        let ranks_differ = (own ^ u32x16::from_slice(simd, &entries[1..])).simd_gt(0xFFFF);
        let is_cut =
            ranks_differ & counts.simd_lt(screen.n_rows as i32) & left.min(right).simd_ge(screen.least_leaf);
        let gain = excess * excess / (left.to_float::<f32x16<_>>() * right.to_float::<f32x16<_>>());
        best = best.max(is_cut.select(gain, best));
        counts += LANES as i32;
    }
    best.reduce_max()
}
