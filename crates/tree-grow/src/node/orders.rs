//! A small node keeps its rows in the order of every numeric column. They are sorted once, and each split deals the
//! orders out to its children. That costs less than finding a few cuts afresh.

use fearless_simd::{mask32x16, prelude::*, u32x16};
use tree_core::Criterion;
use tree_core::data::{Response, Sample};
use tree_core::train::GrowthLimits;

use super::frame::FrameResponse;
use super::impurity::LIGHT_NODE;
use super::rows::NodeRows;
use crate::buffers::sort::{self, Extent, key};
use crate::buffers::{slots, zeros};
use crate::{LANES, Scratch};

/// No larger node keeps orders.
pub(crate) const MOST_ORDERED: usize = 1 << 12;
/// This limits the memory for a wide table.
const MOST_ENTRIES: usize = 1 << 20;
/// With more rows per distinct value, a histogram is quicker.
const ROWS_PER_VALUE: usize = 8;
/// See [`deal_entries`].
const MOST_COMPARED: usize = 12;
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
            let (extent, missing) = (Extent::of(codes), node.column(feature).missing_code());
            let entry = |code, rank: u32, position: usize| {
                (if code == missing { MISSING_RANK } else { rank }) << 16 | lows[position]
            };
            // Near the root codes are dense, and serve as ranks.
            if extent.span() <= 2 * n_rows {
                let starts = zeros(&mut scratch.starts, extent.span());
                codes.iter().for_each(|code| starts[(code - extent.low) as usize] += 1);
                starts.iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
                for (position, &code) in codes.iter().enumerate() {
                    let next = &mut starts[(code - extent.low) as usize];
                    order[*next as usize] = entry(code, code - extent.low, position);
                    *next += 1;
                }
                continue;
            }
            let (mut rank, mut previous) = (0, 0);
            for (slot, &sorted) in order.iter_mut().zip(scratch.sorter.sort(codes, extent)) {
                rank += u32::from(key(sorted) != previous);
                previous = key(sorted);
                *slot = entry(previous + extent.low, rank, sort::position(sorted));
            }
        }
        orders
    }

    /// The orders of the two children of a stable partition by `sides`.
    pub fn deal(&mut self, mut parent: Orders, sides: &[u32], n_features: usize) -> [Orders; 2] {
        let n_right = sides.iter().sum::<u32>() as usize;
        let (smaller, n_smaller) =
            if 2 * n_right <= sides.len() { (1, n_right) } else { (0, sides.len() - n_right) };
        let (mut own, moves) = (self.lend(n_features * n_smaller), slots(&mut self.moves, MOST_ORDERED));
        deal_entries(
            &mut parent,
            &mut own.buffer,
            (sides, smaller, n_smaller),
            moves.first_chunk_mut().expect("it has that length"),
        );
        parent.len -= own.len;
        if smaller == 1 { [parent, own] } else { [own, parent] }
    }
}

tree_core::vectorized! {
    /// Moves the entries of the `smaller` side to `own`, and leaves the others. `moves` is scratch space.
    fn deal_entries[simd](parent: &mut Orders, own: &mut [u32], split: (&[u32], u32, usize), moves: &mut [u32; MOST_ORDERED]) {
        let (sides, smaller, n_smaller) = split;
        let mut n_leaving = 0;
        // Noise is split off a few rows at a time. Comparing with each of those is quicker than looking positions up.
        if n_smaller <= MOST_COMPARED {
            for (&side, at) in sides.iter().zip(0..) {
                moves[n_leaving as usize % MOST_ORDERED] = at;
                n_leaving += u32::from(side == smaller);
            }
            return deal_by(simd, parent, own, #[inline(always)] |entries| {
                let positions = u32x16::load_array_ref(simd, entries) & (MOST_ORDERED as u32 - 1);
                let (mut n_before, mut leaves) = (u32x16::splat(simd, 0), mask32x16::splat(simd, false));
                for &leaving in &moves[..n_smaller] {
                    n_before = positions.simd_gt(leaving).select(n_before + 1, n_before);
                    leaves |= positions.simd_eq(leaving);
                }
                (positions ^ leaves.select(n_before, positions - n_before), leaves)
            });
        }
        for ((slot, &side), at) in moves.iter_mut().zip(sides).zip(0..) {
            let leaves = side == smaller;
            *slot = u32::from(leaves) << 31 | at ^ std::hint::select_unpredictable(leaves, n_leaving, at - n_leaving);
            n_leaving += u32::from(leaves);
        }
        deal_by(simd, parent, own, #[inline(always)] |entries| {
            let moves = u32x16::from_fn(simd, |lane| moves[entries[lane] as usize % MOST_ORDERED]);
            (moves & 0xFFFF, moves.simd_ge(1 << 31))
        });
    }
}

/// For each of some entries, `moves` gives the bits that differ in its position in its child, and whether it goes to `own`.
#[inline(always)]
fn deal_by<S: Simd>(
    simd: S,
    parent: &mut Orders,
    own: &mut [u32],
    moves: impl Fn(&[u32; LANES]) -> (u32x16<S>, mask32x16<S>),
) {
    let (buffer, mut n_own) = (&mut parent.buffer[..], 0);
    for at in (0..parent.len).step_by(LANES) {
        let entries = buffer[at..].first_chunk().expect("there is room for a vector");
        let (changes, leaves) = moves(entries);
        let moved = u32x16::load_array_ref(simd, entries) ^ changes;
        moved.compress(!leaves).store_slice(&mut buffer[at - n_own..][..LANES]);
        moved.compress(leaves).store_slice(&mut own[n_own..][..LANES]);
        n_own += leaves.to_bitmask().count_ones() as usize;
    }
}
