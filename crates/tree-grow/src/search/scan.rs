//! One column of one node, ready to be scanned for cuts.

use crate::buffers::sort::{Extent, Sorter, key, position};
use crate::buffers::{HistogramBuffers, slots};
use crate::{Cuts, Node};

/// The gain of a cut that leaves a branch too small. Real gains are never negative.
const FORBIDDEN: f64 = -1.0;
/// Lists are padded to a multiple of this, which spares vector loops their slow remainders.
pub(super) const PADDING: usize = 8;

pub(super) struct Scan<'a> {
    pub node: &'a Node<'a>,
    /// Each row's code or, in place of those, the node's histogram of the column.
    pub codes: &'a [u32],
    pub kept_histogram: Option<std::slice::ChunksExact<'a, i64>>,
    pub extent: Extent,
    pub sorter: &'a mut Sorter,
    pub buffers: &'a mut HistogramBuffers,
    pub cuts: &'a mut Cuts,
}

impl Scan<'_> {
    pub fn whole(&mut self) -> Whole {
        let (weight, least) = (self.node.rows.weight() as f64, self.node.rows.least_leaf() as f64);
        let [least_left, least_right] = self.weights_of_least_sides().map(|weight| least.max(weight as f64));
        Whole { weight, per_weight: 1.0 / weight, cost: self.node.cost, least_left, least_right }
    }

    /// Where rows are not counted by weight: what the smallest allowed left side, and right side, weigh.
    #[inline]
    fn weights_of_least_sides(&mut self) -> [i64; 2] {
        let Some((sizes, least)) = self.node.rows.sizes else { return [0; 2] };
        let (runs, weights) = (
            self.sorter.sort(self.codes, self.extent).chunk_by(|&a, &b| key(a) == key(b)),
            self.node.rows.weights(),
        );
        let until_enough = |runs: &mut dyn Iterator<Item = &[u64]>| {
            let (mut size, mut weight) = (0, 0);
            while let Some(run) = runs.next().filter(|_| size < least) {
                run.iter().for_each(|&entry| {
                    (size, weight) = (size + sizes[position(entry)], weight + weights[position(entry)])
                });
            }
            weight
        };
        [until_enough(&mut runs.clone()), until_enough(&mut runs.rev())]
    }

    /// The shift that puts the codes into about `n_bins` coarse bins, and how many that makes. The extent is widened
    /// to leave the lowest code alone in the first, since in sparse data that one value holds most rows.
    pub fn coarsen(&mut self, n_bins: usize) -> (u32, usize) {
        let shift = self.extent.span().div_ceil(n_bins - 1).next_power_of_two().ilog2();
        self.extent.low = self.extent.low.wrapping_sub((1 << shift) - 1);
        (shift, ((self.extent.span() - 1) >> shift) + 1)
    }
}

impl Cuts {
    /// Lists the codes of `extent` that have rows. `keep_if_present(cuts, from, to)` moves a code's sums up to its
    /// place in the list, and says whether it has any.
    pub(super) fn list_present(
        &mut self,
        extent: Extent,
        mut keep_if_present: impl FnMut(&mut Self, usize, usize) -> bool,
    ) {
        let mut listed = 0;
        slots(&mut self.codes, extent.span());
        for (at, code) in (extent.low..extent.high + 1).enumerate() {
            self.codes[listed] = code;
            listed += usize::from(keep_if_present(self, at, listed));
        }
        self.len = listed;
    }
}

/// What the vector loops need to know of a node.
#[derive(Clone, Copy)]
pub(super) struct Whole {
    pub weight: f64,
    pub per_weight: f64,
    cost: f64,
    least_left: f64,
    least_right: f64,
}

impl Whole {
    /// The gain of leaving sides of these costs.
    #[inline(always)]
    pub fn gain(self, left_cost: f64, right_cost: f64) -> f64 {
        let gain = (self.cost - (left_cost + right_cost)) * self.per_weight;
        if gain > 0.0 { gain } else { 0.0 }
    }

    #[inline(always)]
    pub fn if_allowed(self, left_weight: f64, gain: f64) -> f64 {
        if (left_weight >= self.least_left) & (self.weight - left_weight >= self.least_right) {
            gain
        } else {
            FORBIDDEN
        }
    }
}

/// A running maximum of gains. Their bits order as they do, and maxima of integers vectorise.
#[derive(Clone, Copy)]
pub(super) struct Greatest(i64);

impl Greatest {
    pub const NONE: Self = Self(FORBIDDEN.to_bits() as i64);

    #[inline(always)]
    pub fn include(&mut self, gain: f64) {
        self.0 = self.0.max(gain.to_bits() as i64);
    }

    #[inline(always)]
    pub fn get(self) -> f64 {
        f64::from_bits(self.0 as u64)
    }
}
