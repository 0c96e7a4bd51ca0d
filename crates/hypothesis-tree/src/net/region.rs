//! A cluster's box, and the single-precision arithmetic on it.

use std::ops::Add;

use serde::{Deserialize, Serialize};

/// Cells are clamped to this size, so that no offset or reach overflows.
const LARGEST_CELL: f32 = f32::MAX / 8.0;

/// A cell as the clusters see it.
#[inline]
pub(super) fn narrow(cell: f64) -> f32 {
    (cell as f32).clamp(-LARGEST_CELL, LARGEST_CELL)
}

/// Sums `len` terms in the order that NumPy uses for short rows: eight running sums, then the rest.
#[inline(always)]
pub(super) fn ordered_sum<T: Copy + Default + Add<Output = T>>(len: usize, term: impl Fn(usize) -> T) -> T {
    let mut total = T::default();
    if len >= 8 {
        let mut s = [T::default(); 8];
        for group in 0..len / 8 {
            for (at, sum) in s.iter_mut().enumerate() {
                *sum = *sum + term(group * 8 + at);
            }
        }
        total = ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
    }
    for at in len / 8 * 8..len {
        total = total + term(at);
    }
    total
}

/// How far a box reaches from its anchor on one active feature. Model files hold these.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Side {
    pub(super) feature: usize,
    pub(super) below: f64,
    pub(super) above: f64,
}

/// An anchor, and a side for each active feature, in the features' order. Model files hold these.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Region {
    pub(super) anchor: Vec<f32>,
    pub(super) sides: Vec<Side>,
}

impl Region {
    /// Each active feature with its lowest and highest value inside the box.
    pub(super) fn bounds(&self) -> impl Iterator<Item = (usize, f32, f32)> {
        self.sides.iter().map(|side| {
            let anchor = self.anchor[side.feature];
            (side.feature, anchor - side.below as f32, anchor + side.above as f32)
        })
    }

    /// Stretches the box over `rows`, or fits it to them where it was unbounded. Tells whether it changed.
    pub(super) fn cover<'a>(&mut self, rows: impl Iterator<Item = &'a [f32]>) -> bool {
        let (mut lows, mut highs) = (self.anchor.clone(), self.anchor.clone());
        for row in rows {
            for ((low, high), &cell) in lows.iter_mut().zip(&mut highs).zip(row) {
                *low = if cell < *low { cell } else { *low };
                *high = if cell > *high { cell } else { *high };
            }
        }
        let grow = |reach: f64, offset: f32| {
            if reach.is_finite() { reach.max(offset.into()) } else { offset.into() }
        };
        let mut changed = false;
        for side in &mut self.sides {
            let feature = side.feature;
            let below = grow(side.below, self.anchor[feature] - lows[feature]);
            let above = grow(side.above, highs[feature] - self.anchor[feature]);
            changed |= std::mem::replace(side, Side { feature, below, above }) != *side;
        }
        changed
    }

    /// Whether a region from a file suits rows of `width` cells.
    pub(super) fn is_valid(&self, width: usize) -> bool {
        self.anchor.len() == width
            && self.anchor.iter().all(|cell| cell.abs() <= LARGEST_CELL)
            && !self.sides.is_empty()
            && self.sides.is_sorted_by(|a, b| a.feature < b.feature)
            && self.sides.iter().all(|side| side.feature < width && side.below >= 0.0 && side.above >= 0.0)
    }
}
