//! A small node keeps its rows in the order of every numeric column. They are sorted once, and each split deals the
//! orders out to its children. That costs less than finding a few cuts afresh.

use fearless_simd::{prelude::*, u32x16};
use tree_core::Criterion;
use tree_core::data::{Response, Sample};
use tree_core::train::GrowthLimits;

use super::frame::FrameResponse;
use super::impurity::LIGHT_NODE;
use super::rows::NodeRows;
use crate::buffers::slots;
use crate::buffers::sort::{self, Extent, key};
use crate::{LANES, Scratch};

/// No larger node keeps orders.
pub(crate) const MOST_ORDERED: usize = 1 << 12;
/// This limits the memory for a wide table.
const MOST_ENTRIES: usize = 1 << 20;
/// With more rows per distinct value, a histogram is quicker.
const ROWS_PER_VALUE: usize = 8;
/// The rank of a missing value.
pub(crate) const MISSING_RANK: u32 = 0xFFFF;

/// In a task of two classes, this bit of an entry marks the second.
pub(crate) const SECOND_CLASS: u32 = 1 << 15;

/// An entry of an order holds the rank of a row's value above the row's position in the node.
#[inline(always)]
pub(crate) fn rank(entry: u32) -> u32 {
    entry >> 16
}

#[inline(always)]
pub(crate) fn position(entry: u32) -> usize {
    entry as usize % MOST_ORDERED
}

/// Which columns have orders, and in which nodes.
#[derive(Default)]
pub(crate) struct Ordering {
    pub features: Vec<usize>,
    /// Each feature's place among those.
    pub places: Vec<Option<usize>>,
    pub most_rows: usize,
}

impl Ordering {
    pub fn new(sample: &Sample<'_>, limits: &GrowthLimits, criterion: Criterion) -> Self {
        let all = 0..sample.columns().n_features();
        let features: Vec<_> =
            all.clone().filter(|&feature| !sample.columns().is_categorical(feature)).collect();
        let places = all.clone().map(|feature| features.binary_search(&feature).ok()).collect();
        // Every order is dealt, but only those drawn are read. Only the deep trees of numbers make up for that.
        let drawn = limits.features_per_split as f64 / all.len() as f64;
        let pays = match (sample.response(), criterion) {
            (Response::Numbers(_), _) => true,
            // A walk takes its logarithms one at a time, unless they are in a table.
            (Response::Classes { n_classes, .. }, Criterion::Entropy)
                if n_classes == 2 || sample.total_weight() >= LIGHT_NODE =>
            {
                false
            }
            (Response::Classes { .. }, _) => drawn > 0.5,
        };
        if !pays || features.is_empty() {
            return Self::default();
        }
        let mut n_values: Vec<_> =
            features.iter().map(|&feature| sample.column(feature).values().len()).collect();
        let typical_values = *n_values.select_nth_unstable(features.len() / 2).1;
        let most_rows = ((MOST_ORDERED as f64 * drawn * drawn) as usize)
            .min(ROWS_PER_VALUE * typical_values)
            .min(MOST_ENTRIES / features.len());
        Self { features, places, most_rows }
    }
}

/// One order after another, for the numeric columns. The buffer may be longer than they are.
#[derive(Default)]
pub(crate) struct Orders {
    buffer: Vec<u32>,
    len: usize,
}

impl Orders {
    /// The orders, and a vector's worth of anything after them; empty if there are none.
    pub fn all(&self) -> &[u32] {
        &self.buffer
    }
}

/// Makes orders, and takes back their buffers.
#[derive(Default)]
pub(crate) struct OrderDealer {
    spare: Vec<Vec<u32>>,
    /// For each position in the parent: the bits that differ in its position in its child, below its side in the top bit.
    moves: Vec<u32>,
}

impl OrderDealer {
    fn lend(&mut self, len: usize) -> Orders {
        let mut buffer = self.spare.pop().unwrap_or_default();
        // Dealing reads and writes whole vectors.
        slots(&mut buffer, len + LANES);
        Orders { buffer, len }
    }

    pub fn take_back(&mut self, orders: &mut Orders) {
        if !orders.buffer.is_empty() {
            self.spare.push(std::mem::take(orders).buffer);
        }
    }

    pub fn sort(&mut self, node: &NodeRows<'_>, scratch: &mut Scratch) -> Orders {
        let (n_rows, features) = (node.rows.len(), &node.context.ordering.features);
        let mut orders = self.lend(n_rows * features.len());
        let lows = slots(&mut self.moves, n_rows);
        lows.iter_mut().zip(0..).for_each(|(low, position)| *low = position);
        if let (FrameResponse::Classes(labels), 2) = (&node.frame.response, node.context.sample.n_outputs()) {
            lows.iter_mut()
                .zip(node.rows)
                .for_each(|(low, &row)| *low |= labels[row as usize] * SECOND_CLASS);
        }
        for (order, &feature) in orders.buffer.chunks_exact_mut(n_rows).zip(features) {
            let codes = node.gather(feature, &mut scratch.codes);
            let extent = Extent::of(codes);
            let (missing, mut rank, mut previous) = (node.column(feature).missing_code() - extent.low, 0, 0);
            for (slot, &entry) in order.iter_mut().zip(scratch.sorter.sort(codes, extent)) {
                rank += u32::from(key(entry) != previous);
                previous = key(entry);
                let rank = if previous == missing { MISSING_RANK } else { rank };
                *slot = rank << 16 | lows[sort::position(entry)];
            }
        }
        orders
    }

    /// The orders of the two children of a stable partition by `sides`.
    pub fn deal(&mut self, mut parent: Orders, sides: &[u32], n_features: usize) -> [Orders; 2] {
        let (moves, mut n_right) = (slots(&mut self.moves, MOST_ORDERED), 0);
        for ((slot, &side), at) in moves.iter_mut().zip(sides).zip(0..) {
            *slot = side << 31 | at ^ std::hint::select_unpredictable(side == 0, at - n_right, n_right);
            n_right += side;
        }
        let mut right = self.lend(n_features * n_right as usize);
        deal_entries(
            &mut parent.buffer,
            parent.len,
            self.moves.first_chunk().expect("there is a slot for every position"),
            &mut right.buffer,
        );
        parent.len -= right.len;
        [parent, right]
    }
}

tree_core::vectorized! {
    /// Of the first `len` entries, the left child's stay in `entries`.
    fn deal_entries[simd](entries: &mut [u32], len: usize, moves: &[u32; MOST_ORDERED], right: &mut [u32]) {
        let mut n_right = 0;
        for at in (0..len).step_by(LANES) {
            let own: &[u32; LANES] = entries[at..].first_chunk().expect("there is room for a vector");
            let moves = u32x16::from_fn(simd, |lane| moves[own[lane] as usize % MOST_ORDERED]);
            let moved = u32x16::load_array_ref(simd, own) ^ (moves & 0xFFFF);
            let goes_right = moves.simd_ge(1 << 31);
            moved.compress(!goes_right).store_slice(&mut entries[at - n_right..][..LANES]);
            moved.compress(goes_right).store_slice(&mut right[n_right..][..LANES]);
            n_right += goes_right.to_bitmask().count_ones() as usize;
        }
    }
}
