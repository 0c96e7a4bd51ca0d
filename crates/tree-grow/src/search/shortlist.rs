//! The columns that could hold a node's best cut, judging by its sums over coarse bins.

use super::scan::Greatest;
use crate::blocks::Sums;
use crate::node::{CoarseBins, Impurity, N_BINS, Shortlist, n_log_n};
use crate::{LANES, Node, NodeResponse};

/// What rounding can lose of a cost's largest term, with room to spare.
const ROUNDING: f64 = 1e-12;

/// One amount for each bin, in the order of a column's running sums.
type PerBin = [f64; N_BINS];

impl Shortlist {
    pub(crate) fn new(node: &Node<'_>, coarse: &CoarseBins, sums: &[Sums]) -> Self {
        let (whole, scale) = (node.rows.weight() as f64, node.rows.context.scale);
        let (costs, largest_term) = match (node.response, &node.rows.context.impurity) {
            (NodeResponse::Sums(own), _) => (
                Costs::SquaredError { square_unit: coarse.square_unit, per_square: scale.per_square },
                node.cost + whole * own.mean * own.mean * scale.per_square,
            ),
            (_, Impurity::Gini) => (Costs::Gini, whole),
            (_, Impurity::Entropy(_)) => (Costs::Entropy, n_log_n(whole)),
        };
        let error = ROUNDING * largest_term / whole + 2.0 * node.tie();
        let (mut floor, mut layers) = (f64::NEG_INFINITY, Vec::new());
        let ceilings = coarse.blocks.places.iter().map(|place| {
            let Some(place) = place else { return f64::INFINITY };
            layers.clear();
            layers.extend(
                sums.chunks_exact(coarse.blocks.len)
                    .filter_map(|layer| layer[place.range()].as_flattened().first_chunk()),
            );
            let [reached, reachable] = fall_in_cost(costs, &layers, node.rows.least_leaf() as f64);
            floor = floor.max(reached / whole - error);
            reachable / whole + error
        });
        Self { ceilings: ceilings.collect(), floor }
    }
}

#[derive(Clone, Copy)]
enum Costs {
    Gini,
    Entropy,
    SquaredError { square_unit: f64, per_square: f64 },
}

impl Costs {
    /// The weight and the cost of one side of each edge. `side(layer, position)` is the side's share of a layer.
    #[inline(always)]
    fn of(self, layers: &[&[i64; N_BINS]], side: impl Fn(&[i64; N_BINS], usize) -> i64) -> [PerBin; 2] {
        let (mut weights, mut costs) = ([0.0; N_BINS], [0.0; N_BINS]);
        if let (Self::SquaredError { square_unit, per_square }, &[all_weights, sums, squares]) =
            (self, layers)
        {
            for at in 0..N_BINS {
                let (weight, sum) = (side(all_weights, at) as f64, side(sums, at) as f64);
                weights[at] = weight;
                costs[at] =
                    (side(squares, at) as f64 * square_unit - sum * sum / weight.max(1.0)) * per_square;
            }
            return [weights, costs];
        }
        let is_gini = matches!(self, Self::Gini);
        for layer in layers {
            for at in 0..N_BINS {
                let own = side(layer, at) as f64;
                weights[at] += own;
                costs[at] += if is_gini { own * own } else { n_log_n(own) };
            }
        }
        for (cost, &weight) in costs.iter_mut().zip(&weights) {
            *cost = if is_gini { weight - *cost / weight.max(1.0) } else { n_log_n(weight) - *cost };
        }
        [weights, costs]
    }
}

tree_core::vectorized! {
    /// How far one column's best edge between bins lowers the node's cost, and how far any of its cuts could. A side's
    /// cost never falls when it gains a row, so a cut inside a bin does no better than if the bin's rows vanished.
    fn fall_in_cost(costs: Costs, layers: &[&[i64; N_BINS]], least_leaf: f64) -> [f64; 2] {
        // The bins lie in runs, one per lane. The last two are the greatest values and the missing ones.
        const ALL: usize = N_BINS - 1;
        const PRESENT: usize = ALL - LANES;
        let (mut reached, mut reachable, mut cost) = (Greatest::NONE, Greatest::NONE, None);
        for missing_go_left in [0, 1] {
            let moved = |layer: &[i64; N_BINS]| missing_go_left * (layer[ALL] - layer[PRESENT]);
            if missing_go_left == 1 && layers.iter().all(|layer| moved(layer) == 0) {
                break;
            }
            let left_of = |layer: &[i64; N_BINS], at: usize| layer[at] + moved(layer);
            let [left_weights, mut left] = costs.of(layers, #[inline(always)] |layer, at| left_of(layer, at));
            let [right_weights, mut right] = costs.of(layers, #[inline(always)] |layer, at| layer[ALL] - left_of(layer, at));
            let cost = *cost.get_or_insert(left[ALL]);
            // No cut lies inside or after the missing values.
            (left[ALL], right[ALL]) = (f64::INFINITY, f64::INFINITY);
            let mut before = [f64::INFINITY; N_BINS];
            before[LANES..].copy_from_slice(&left[..N_BINS - LANES]);
            before[1..LANES].copy_from_slice(&left[N_BINS - LANES..ALL]);
            for at in 0..N_BINS {
                let is_allowed = (left_weights[at] >= least_leaf) & (right_weights[at] >= least_leaf);
                reached.include(if is_allowed { (cost - left[at] - right[at]).max(0.0) } else { 0.0 });
                reachable.include((cost - before[at] - right[at]).max(0.0));
            }
        }
        [reached.get(), reachable.get()]
    }
}
