//! Soft routing: a row near a numeric boundary is answered by both sides.

use crate::{AnyTree, Condition, NodeId, Rule, Sample, Step, Test, Values};

/// Smaller shares stay with the row's own side.
const LEAST_SHARE: f64 = 1e-4;
/// Knots are at least this far apart in quantiles, which bounds the model's size.
const KNOT_SPACING: f64 = 1.0 / 512.0;

/// The width of the blur, and each column's training distribution as ascending pairs of value and quantile.
#[derive(Clone, Debug)]
pub(crate) struct Blend {
    pub width: f64,
    pub knots: Vec<Vec<(f64, f64)>>,
}

impl Blend {
    pub fn fit(width: f64, sample: &Sample<'_>) -> Self {
        let set = sample.set();
        let knots_of = |feature: usize| {
            let pairs = set.column(feature).values().iter().copied().zip(sample.quantiles(feature));
            let all: Vec<_> =
                pairs.filter(|(value, _)| value.is_finite() && !set.is_categorical(feature)).collect();
            let far = |a: &(f64, f64), b: &(f64, f64)| (a.1 - b.1).abs() >= KNOT_SPACING;
            let mut knots = Vec::new();
            for (at, pair) in all.iter().enumerate() {
                // Keeping the value before a jump stops the jump from being smeared over the values below it.
                if knots.last().is_none_or(|last| far(last, pair))
                    || all.get(at + 1).is_none_or(|next| far(next, pair))
                {
                    knots.push(*pair);
                }
            }
            knots
        };
        Self { width, knots: (0..set.n_features()).map(knots_of).collect() }
    }

    /// Whether knots from a file are usable.
    #[cfg(feature = "persist")]
    pub fn is_sound(&self, n_features: usize) -> bool {
        let sound = |knots: &Vec<(f64, f64)>| {
            knots.is_sorted_by(|a, b| a.0 < b.0)
                && knots.iter().all(|(x, q)| x.is_finite() && (0.0..=1.0).contains(q))
        };
        self.width > 0.0 && self.knots.len() == n_features && self.knots.iter().all(sound)
    }

    fn quantile(&self, feature: usize, value: f64) -> f64 {
        let knots = &self.knots[feature];
        let above = knots.partition_point(|knot| knot.0 <= value);
        match (above.checked_sub(1).map(|below| knots[below]), knots.get(above)) {
            (Some((x0, q0)), Some(&(x1, q1))) => {
                let along = (value / 2.0 - x0 / 2.0) / (x1 / 2.0 - x0 / 2.0).max(f64::MIN_POSITIVE);
                q0 + (q1 - q0) * along
            }
            (Some((last, quantile)), None) if value == last => quantile,
            (Some(_), None) => 1.0,
            (None, _) => 0.0,
        }
    }

    /// How far inside the condition the row is, in quantiles; negative outside. Categories and gaps are never near.
    fn margin(&self, condition: &Condition, row: &[f64]) -> f64 {
        let cell = row[condition.feature];
        let sign = if condition.holds(cell) { 1.0 } else { -1.0 };
        let Values::Range { above, at_most } = condition.values else { return sign * f64::INFINITY };
        if cell.is_nan() {
            return sign * f64::INFINITY;
        }
        let own = self.quantile(condition.feature, cell);
        let distance = |bound: &f64| (self.quantile(condition.feature, *bound) - own).abs();
        sign * above.iter().chain(&at_most).map(distance).fold(f64::INFINITY, f64::min)
    }

    /// The share that crosses to the other side of a test.
    fn crossing(&self, test: &Test, row: &[f64]) -> f64 {
        let margin = test.conditions().iter().map(|c| self.margin(c, row)).fold(f64::INFINITY, f64::min);
        libm::exp(-margin.abs() / self.width) / 2.0
    }

    /// Calls `answer` with each node that answers the row, and its share. The shares add up to 1.
    pub fn spread(&self, tree: &dyn AnyTree, row: &[f64], mut answer: impl FnMut(NodeId, f64)) {
        let mut pending = vec![(0, 1.0)];
        while let Some((at, share)) = pending.pop() {
            let child = match tree.step(at, row) {
                Step::Down(child) => child,
                Step::Answer(node) => {
                    answer(node, share);
                    continue;
                }
            };
            let crossing =
                if let Rule::Test(test) = tree.rule(at) { share * self.crossing(&test, row) } else { 0.0 };
            if crossing >= LEAST_SHARE {
                let first = tree.children(at).start;
                pending.extend([(first + NodeId::from(child == first), crossing), (child, share - crossing)]);
            } else {
                pending.push((child, share));
            }
        }
    }
}
