//! Soft routing: a row near a numeric boundary is predicted by both sides.

use std::ops::Range;
use std::sync::OnceLock;

use crate::data::Sample;
use crate::tree::{AnyTree, Condition, NodeId, Rule, Step, Values};

/// Smaller shares stay with the row's own side.
const LEAST_SHARE: f64 = 1e-4;
/// Knots are at least this far apart in quantiles, which bounds the model's size.
const KNOT_SPACING: f64 = 1.0 / 512.0;

/// The width of the blur, and each column's training distribution as ascending pairs of value and quantile.
#[derive(Clone, Debug)]
pub(crate) struct Blend {
    pub width: f64,
    pub knots: Vec<Vec<(f64, f64)>>,
    /// Per tree, made when first needed.
    boundaries: Vec<OnceLock<Boundaries>>,
}

/// A tree's two-way tests, with their bounds as quantiles.
#[derive(Clone, Debug)]
struct Boundaries {
    /// Each node's conditions, and its first child.
    nodes: Vec<(Range<usize>, NodeId)>,
    conditions: Vec<(Condition, [f64; 2])>,
}

impl Blend {
    pub fn new(width: f64, knots: Vec<Vec<(f64, f64)>>, n_trees: usize) -> Self {
        Self { width, knots, boundaries: vec![OnceLock::new(); n_trees] }
    }

    pub fn fit(width: f64, sample: &Sample<'_>, n_trees: usize) -> Self {
        let columns = sample.columns();
        let knots_of = |feature: usize| {
            let pairs = sample.column(feature).values().iter().copied().zip(sample.quantiles(feature));
            let all: Vec<_> =
                pairs.filter(|(value, _)| value.is_finite() && !columns.is_categorical(feature)).collect();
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
        Self::new(width, (0..columns.n_features()).map(knots_of).collect(), n_trees)
    }

    /// Whether knots from a file are usable.
    #[cfg(feature = "persist")]
    pub fn is_valid(&self, n_features: usize) -> bool {
        let is_valid = |knots: &Vec<(f64, f64)>| {
            knots.is_sorted_by(|a, b| a.0 < b.0)
                && knots.iter().all(|(x, q)| x.is_finite() && (0.0..=1.0).contains(q))
        };
        self.width > 0.0 && self.knots.len() == n_features && self.knots.iter().all(is_valid)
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

    /// The boundaries of the ensemble's `member`, which is `tree`.
    fn boundaries(&self, member: usize, tree: &dyn AnyTree) -> &Boundaries {
        self.boundaries[member].get_or_init(|| {
            let mut all = Boundaries { nodes: Vec::new(), conditions: Vec::new() };
            for at in 0..tree.n_nodes() as NodeId {
                let start = all.conditions.len();
                if let Rule::Test(test) = tree.rule(at) {
                    all.conditions.extend(test.conditions().iter().map(|condition| {
                        let bounds = if let Values::Range { above, at_most } = condition.values {
                            [above, at_most]
                        } else {
                            [None; 2]
                        };
                        let place = |bound: Option<f64>| {
                            bound.map_or(f64::INFINITY, |b| self.quantile(condition.feature, b))
                        };
                        (condition.clone(), bounds.map(place))
                    }));
                }
                all.nodes.push((start..all.conditions.len(), tree.children(at).start));
            }
            all
        })
    }

    /// Calls `reach` with each node where part of a row stops, and its share. The shares add up to 1. `quantiles` caches
    /// the row's, and starts as NaN.
    pub fn spread(
        &self,
        (member, tree): (usize, &dyn AnyTree),
        (row, quantiles): (&[f64], &mut [f64]),
        pending: &mut Vec<(NodeId, f64)>,
        mut reach: impl FnMut(NodeId, f64),
    ) {
        let boundaries = self.boundaries(member, tree);
        pending.push((0, 1.0));
        while let Some((mut at, mut share)) = pending.pop() {
            loop {
                let (conditions, first_child) = &boundaries.nodes[at as usize];
                if conditions.is_empty() {
                    match tree.step(at, row) {
                        Step::Down(child) => at = child,
                        Step::Stop(node) => break reach(node, share),
                    }
                    continue;
                }
                // How far inside the test the row is, in quantiles; negative outside. Categories and missing values are never near.
                let (mut margin, mut inside) = (f64::INFINITY, true);
                for (condition, [low, high]) in &boundaries.conditions[conditions.clone()] {
                    let (cell, own) = (row[condition.feature], &mut quantiles[condition.feature]);
                    if own.is_nan() {
                        *own = if cell.is_nan() {
                            f64::NEG_INFINITY
                        } else {
                            self.quantile(condition.feature, cell)
                        };
                    }
                    let (distance, holds) =
                        ((low - *own).abs().min((high - *own).abs()), condition.holds(cell));
                    (margin, inside) = (margin.min(if holds { distance } else { -distance }), inside & holds);
                }
                at = first_child + NodeId::from(!inside);
                // `exp(x) >= 1 + x + x^2 / 2` rules out most small shares without an exponential.
                let widths = margin.abs() / self.width;
                if share >= LEAST_SHARE * (2.0 + widths * (2.0 + widths)) {
                    let crossing = share * libm::exp(-widths) / 2.0;
                    if crossing >= LEAST_SHARE {
                        pending.push((first_child + NodeId::from(inside), crossing));
                        share -= crossing;
                    }
                }
            }
        }
    }
}
