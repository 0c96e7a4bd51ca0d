//! Gradients and hessians in fixed point, so that their sums are exact in any order.

use super::StepShape;
use rayon::prelude::*;

/// Each half of a sum over all rows stays below this, so that the halves never meet.
const MOST_IN_ALL: i64 = 1 << 30;
/// Each row stays below this, where single precision still holds every whole number.
const MOST_IN_ROW: i32 = 1 << 22;

/// The gradient and the hessian in a [packed](Gradients::packed) word, or in any sum of them.
#[inline(always)]
pub fn unpack(packed: i64) -> (i32, i32) {
    ((packed >> 32) as i32, packed as i32)
}

/// The derivatives of the loss by each row's score.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Gradients {
    /// The high 32 bits hold a row's gradient, and the low 32 its hessian, which is at least 1. One addition sums both.
    pub packed: Vec<i64>,
    /// What a gradient of 1, and a hessian of 1, stand for: powers of two.
    pub units: [f64; 2],
    /// What one more free value would gain on these gradients by chance, as estimated from their mean size.
    pub dispersion: f64,
}

/// A loss's gradient and hessian at a prediction, given the target.
pub(super) trait Derivatives: Copy + Sync {
    type Target: Copy + Sync;

    fn at(self, prediction: f32, target: Self::Target) -> (f32, f32);

    /// The squared gradients over the hessians, given the absolute ones over the hessians.
    fn dispersion(self, mean_size: f64) -> f64 {
        mean_size * mean_size
    }
}

/// What some rows' gradients, and their hessians, come to in size.
#[derive(Clone, Copy, Default)]
struct Extent {
    sums: [i64; 2],
    greatest: [i32; 2],
}

impl Extent {
    fn joined(self, other: Self) -> Self {
        let (sums, greatest) = (
            [0, 1].map(|half| self.sums[half] + other.sums[half]),
            [0, 1].map(|half| self.greatest[half].max(other.greatest[half])),
        );
        Self { sums, greatest }
    }

    /// The power of two by which one half could grow and still fit; negative if it does not fit.
    fn room(self, half: usize) -> i32 {
        let by_sum = (MOST_IN_ALL - 1).ilog2() as i32 - self.sums[half].max(1).ilog2() as i32;
        let by_row = (MOST_IN_ROW - 1).ilog2() as i32 - self.greatest[half].max(1).ilog2() as i32;
        // A clamped row may be any size.
        if by_row < 0 { by_sum.min(-4) } else { by_sum.min(by_row) }
    }
}

impl Gradients {
    /// The Newton step of rows that sum to `packed`, and twice what it lowers the loss by.
    pub fn newton_step(&self, packed: i64, shape: &StepShape) -> (f64, f64) {
        let (gradient, hessian) = unpack(packed);
        let (gradient, hessian) = (f64::from(gradient) * self.units[0], f64::from(hessian) * self.units[1]);
        let value = -gradient / (hessian + shape.l2).max(shape.least_hessian);
        (value, -value * gradient)
    }

    /// Replaces the derivatives. `exponents` carries the units from round to round: they follow the gradients as those
    /// shrink, and the pass is repeated if they turn out not to fit.
    pub(super) fn fill<D: Derivatives>(
        &mut self,
        loss: D,
        targets: &[D::Target],
        rows: Rows<'_>,
        exponents: &mut [i32; 2],
    ) {
        /// Finer units would only describe rounding errors.
        const FINEST: i32 = 60;
        self.packed.resize(targets.len(), 0);
        loop {
            let factors = exponents.map(|exponent| libm::scalbnf(1.0, exponent));
            let chunk = |(at, packed): (usize, &mut [i64])| {
                let range = at * rows.chunk..at * rows.chunk + packed.len();
                let weights = rows.weights.map(|weights| &weights[range.clone()]);
                pack(loss, (&rows.predictions[range.clone()], &targets[range], weights), factors, packed)
            };
            let extent = self
                .packed
                .par_chunks_mut(rows.chunk)
                .enumerate()
                .map(chunk)
                .reduce(Extent::default, Extent::joined);
            self.units = exponents.map(|exponent| libm::scalbn(1.0, -exponent));
            let [gradient, hessian] = [0, 1].map(|half| extent.sums[half] as f64 * self.units[half]);
            self.dispersion = loss.dispersion(gradient / hessian);
            let room = [0, 1].map(|half| extent.room(half).min(FINEST - exponents[half]));
            // One bit is kept in hand for the next round.
            (0..2).for_each(|half| exponents[half] += room[half] - 1);
            if room.iter().all(|room| (0..5).contains(room)) {
                return;
            }
        }
    }
}

/// The rows that derivatives are taken of.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub predictions: &'a [f32],
    pub weights: Option<&'a [f32]>,
    /// The rows in one thread's share.
    pub chunk: usize,
}

crate::vectorized! {
    fn pack<D: Derivatives>(loss: D, rows: (&[f32], &[D::Target], Option<&[f32]>), factors: [f32; 2], packed: &mut [i64]) -> Extent {
        let (predictions, targets, weights) = rows;
        let rows = predictions.iter().zip(targets);
        match weights {
            Some(weights) => pack_rows(loss, rows.zip(weights.iter().copied()), factors, packed),
            None => pack_rows(loss, rows.map(|row| (row, 1.0)), factors, packed),
        }
    }
}

#[inline(always)]
fn pack_rows<'a, D: Derivatives<Target: 'a>>(
    loss: D,
    rows: impl Iterator<Item = ((&'a f32, &'a D::Target), f32)>,
    factors: [f32; 2],
    packed: &mut [i64],
) -> Extent {
    let (mut gradients, mut hessians, mut steepest, mut most_curved) = (0, 0, 0, 0);
    for (slot, ((&prediction, &target), weight)) in packed.iter_mut().zip(rows) {
        let (gradient, hessian) = loss.at(prediction, target);
        let (gradient, hessian) =
            (to_integer(gradient * weight * factors[0]), to_integer(hessian * weight * factors[1]).max(1));
        *slot = i64::from(gradient) << 32 | i64::from(hessian);
        (gradients, hessians) = (gradients + i64::from(gradient.abs()), hessians + i64::from(hessian));
        (steepest, most_curved) = (gradient.abs().max(steepest), hessian.max(most_curved));
    }
    Extent { sums: [gradients, hessians], greatest: [steepest, most_curved] }
}

/// The nearest integer within [`MOST_IN_ROW`] of zero. Unlike a cast, this vectorises.
#[inline(always)]
fn to_integer(number: f32) -> i32 {
    const INTEGER_BITS: f32 = (3 * MOST_IN_ROW) as f32;
    const MOST: f32 = MOST_IN_ROW as f32;
    let number = if number < MOST { number } else { MOST };
    let number = if number > -MOST { number } else { -MOST };
    (number + INTEGER_BITS).to_bits().wrapping_sub(INTEGER_BITS.to_bits()).cast_signed()
}
