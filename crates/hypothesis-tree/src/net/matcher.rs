//! The two contests between a cluster and its children, for training and prediction alike.

use std::ops::{Add, Range, RangeInclusive};

use super::region::{Region, ordered_sum};

/// The softness for which scores are sound in single precision.
pub(crate) const SOFTNESS: RangeInclusive<f32> = 1e-30..=1e30;
/// Boxes measured at once, which is one AVX register of them.
const LANES: usize = 8;

/// The score `exp(-distance / softness)`, as an order on squared distances.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scoring {
    pub softness: f32,
}

impl Scoring {
    /// Whether `near` scores strictly higher than `far`. Scores are rounded, so unequal distances can tie;
    /// the exponential is worked out only where they might.
    #[inline]
    pub fn beats(self, near: f32, far: f32) -> bool {
        const NORMAL_BELOW: f32 = 80.0;
        const ZERO_ABOVE: f32 = 104.0;
        if near >= far {
            return false;
        }
        let [near, far] = [near, far].map(|squared| squared.sqrt() / self.softness);
        let score = |decay: f32| libm::exp(-f64::from(decay)) as f32;
        (near < NORMAL_BELOW && far - near > 1e-6) || (near < ZERO_ABOVE && score(near) > score(far))
    }
}

/// A box's position in a list, and a squared distance that has its score.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rival {
    pub index: u32,
    pub distance: f32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Lanes([f32; LANES]);

impl Add for Lanes {
    type Output = Self;

    #[inline(always)]
    fn add(mut self, other: Self) -> Self {
        for lane in 0..LANES {
            self.0[lane] += other.0[lane];
        }
        self
    }
}

/// A list of boxes, interleaved so that a row is measured against several at once.
#[derive(Clone, Debug)]
pub(super) struct Boxes {
    /// For each group of boxes and each feature, the lows and the highs; infinite where it is inactive.
    bounds: Vec<(Lanes, Lanes)>,
    scoring: Scoring,
}

impl Boxes {
    pub fn new<'a>(regions: impl Iterator<Item = &'a Region>, scoring: Scoring) -> Self {
        let unbounded = (Lanes([f32::NEG_INFINITY; LANES]), Lanes([f32::INFINITY; LANES]));
        let mut bounds = Vec::new();
        for (index, region) in regions.enumerate() {
            let start = index / LANES * region.anchor.len();
            bounds.resize(start + region.anchor.len(), unbounded);
            for (feature, low, high) in region.bounds() {
                let (lows, highs) = &mut bounds[start + feature];
                (lows.0[index % LANES], highs.0[index % LANES]) = (low, high);
            }
        }
        Self { bounds, scoring }
    }

    /// The first box of highest score `among` these. A missing value is at no distance from any box.
    #[inline]
    pub fn nearest(&self, among: Range<u32>, row: &[f32]) -> Option<Rival> {
        (!among.is_empty()).then(|| nearest(self, among.start as usize..among.end as usize, row))
    }
}

tree_core::vectorized! {
    fn nearest(boxes: &Boxes, among: Range<usize>, row: &[f32]) -> Rival {
        let mut best = Rival { index: among.start as u32, distance: f32::INFINITY };
        for group in among.start / LANES..among.end.div_ceil(LANES) {
            let bounds = &boxes.bounds[group * row.len()..][..row.len()];
            let Lanes(distances) = ordered_sum(
                row.len(),
                #[inline(always)]
                |feature| squared_excess(&bounds[feature], row[feature]),
            );
            let mut nearer = 0u32;
            for (lane, &distance) in distances.iter().enumerate() {
                nearer |= u32::from(distance < best.distance) << lane;
            }
            while nearer != 0 {
                let lane = nearer.trailing_zeros() as usize;
                nearer &= nearer - 1;
                let (index, distance) = (group * LANES + lane, distances[lane]);
                if among.contains(&index) && distance < best.distance {
                    let wins = boxes.scoring.beats(distance, best.distance);
                    best = Rival { index: if wins { index as u32 } else { best.index }, distance };
                }
            }
            if best.distance == 0.0 {
                break;
            }
        }
        best
    }
}

#[inline(always)]
fn squared_excess((lows, highs): &(Lanes, Lanes), cell: f32) -> Lanes {
    let mut squares = Lanes::default();
    for lane in 0..LANES {
        let (under, over) = (lows.0[lane] - cell, cell - highs.0[lane]);
        let excess = if under > over { under } else { over };
        let excess = if excess > 0.0 { excess } else { 0.0 };
        squares.0[lane] = excess * excess;
    }
    squares
}

/// The `closer` contest, with space that it reuses from row to row.
#[derive(Debug, Default)]
pub(super) struct Closer {
    competing: Vec<usize>,
    least: Vec<f32>,
}

impl Closer {
    /// Which of `n_children` takes the row from `parent`, if any does.
    pub fn winner<'a>(
        &mut self,
        parent: &Region,
        n_children: usize,
        child: impl Fn(usize) -> &'a Region,
        row: &[f32],
    ) -> Option<usize> {
        const SLACK: f32 = 1e-9;
        let reaches_row = |region: &Region| {
            region.sides.iter().any(|side| {
                let offset = row[side.feature] - region.anchor[side.feature];
                offset.abs() <= (if offset < 0.0 { side.below } else { side.above }) as f32 + SLACK
            })
        };
        self.competing.clear();
        self.competing.extend((0..n_children).filter(|&at| reaches_row(child(at))));
        if self.competing.is_empty() {
            return None;
        }
        self.least.clear();
        self.least.extend(row.iter().zip(&parent.anchor).map(|(cell, anchor)| (cell - anchor).abs()));
        for &at in &self.competing {
            for ((least, cell), anchor) in self.least.iter_mut().zip(row).zip(&child(at).anchor) {
                let offset = (cell - anchor).abs();
                *least = if offset < *least { offset } else { *least };
            }
        }
        let score = |region: &Region| {
            let is_closest = |at: &usize| (row[*at] - region.anchor[*at]).abs() <= self.least[*at] + SLACK;
            region.sides.iter().map(|side| side.feature).filter(is_closest).count() as f64
                / region.sides.len() as f64
        };
        let scores = self.competing.iter().map(|&at| (at, score(child(at))));
        let (at, best) = scores.reduce(|best, next| if next.1 > best.1 { next } else { best })?;
        (best >= score(parent)).then_some(at)
    }
}

#[cfg(test)]
mod tests {
    use tree_core::Seed;

    use super::*;

    #[test]
    fn the_shortcuts_order_scores_as_the_exponential_does() {
        let (scoring, mut random) = (Scoring { softness: 0.1 }, Seed::new(1));
        let score = |squared: f32| libm::exp(-f64::from(squared.sqrt() / 0.1)) as f32;
        for _ in 0..100_000 {
            let near = random.below(100_000) as f32 * [1e-22, 1e-9, 1e-5, 1.2e-3][random.below(4)];
            let far = f32::from_bits(near.to_bits() + random.below(1 << 20) as u32 / (1 << random.below(20)));
            assert_eq!(scoring.beats(near, far), score(near) > score(far), "{near} against {far}");
        }
    }
}
