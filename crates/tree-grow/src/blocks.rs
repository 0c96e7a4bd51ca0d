//! The bins as histograms are built from them: by row, in blocks of columns whose histograms fit the first-level cache.
//!
//! A node keeps running sums in place of bins. They subtract just the same, and each is the left side of one cut. Bins
//! are dealt into [`LANES`] equal runs that lie side by side, so that vector additions make the running sums.

use std::ops::Range;

use fearless_simd::{i64x8, prelude::*};
use rayon::prelude::*;
use tree_core::data::{Codes, Columns};
use tree_core::internal::{bytewise::prefetch, pages};

use crate::LANES;

/// One running sum of each run of bins.
pub(crate) type Sums = [i64; LANES];

/// The most bytes per row in one block.
const WIDEST: usize = 24;
/// A byte's 256 bins, padded so that the histograms of neighbouring bytes do not share cache sets.
pub(crate) type Bins = [i64; 264];
/// With fewer rows for each of its bins, taking a shared byte's histogram apart costs more than sharing saves.
const ROWS_PER_SHARED_BIN: usize = 32;

/// Where one column's running sums lie among a node's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub start: usize,
    /// The length of each run.
    pub depth: usize,
    /// The bins, that of missing values included if the column has any.
    pub n_bins: usize,
}

impl Place {
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.depth
    }

    /// A bin's position among the column's flattened sums.
    #[inline]
    pub fn position(self, bin: usize) -> usize {
        // Few categories are common, and need no division.
        if self.depth == 1 { bin } else { bin % self.depth * LANES + bin / self.depth }
    }
}

/// Some columns' bins, a row at a time. A byte holds one column's position, or the codes of several with few bins.
struct Block {
    /// The columns of each byte, each with the step in which its bins count there.
    bytes: Vec<Vec<(Place, usize)>>,
    width: usize,
    cells: Vec<u8>,
}

pub(crate) struct Blocks {
    /// `None` for a column that is left out.
    pub places: Vec<Option<Place>>,
    blocks: Vec<Block>,
    /// The length of a node's running sums.
    pub len: usize,
}

/// The rows to add up.
#[derive(Clone)]
pub(crate) enum RowSet<'a> {
    Run(Range<usize>),
    Listed(&'a [u32]),
}

/// Writes a feature's bins for some rows, from the one given on.
type BinsOf<'a> = &'a (dyn Fn(usize, usize, &mut [u8]) + Sync);

impl Blocks {
    /// `n_bins` has each feature's number of bins, or `None` to leave it out.
    pub fn new(n_rows: usize, n_bins: impl Iterator<Item = Option<usize>>, bins_of: BinsOf<'_>) -> Self {
        let mut len = 0;
        let mut place = |n_bins: usize| {
            len += n_bins.div_ceil(LANES);
            Place { start: len - n_bins.div_ceil(LANES), depth: n_bins.div_ceil(LANES), n_bins }
        };
        let places: Vec<_> = n_bins.map(|n_bins| n_bins.map(&mut place)).collect();
        let bytes = share_bytes(&places, (n_rows / ROWS_PER_SHARED_BIN).min(256));
        let per_block = bytes.len().div_ceil(bytes.len().div_ceil(WIDEST).max(1)).max(1);
        let blocks =
            bytes.chunks(per_block).map(|bytes| Block::new(bytes, &places, n_rows, bins_of)).collect();
        Self { places, blocks, len }
    }

    /// Writes the running sums of `amounts` over `rows`. `bins` is scratch space, all zeros before and after.
    pub fn sum(&self, rows: RowSet<'_>, amounts: &[i64], bins: &mut Vec<Bins>, sums: &mut [Sums]) {
        bins.resize(WIDEST + 1, [0; _]);
        let (bins, spare) = bins.split_at_mut(WIDEST);
        for block in &self.blocks {
            block.add_rows(rows.clone(), amounts, bins);
            take_apart(&block.bytes, bins, &mut spare[0], sums);
            bins[block.bytes.len()..block.width].iter_mut().for_each(|padding| padding[0] = 0);
        }
    }
}

/// Groups columns whose numbers of bins multiply to at most `most_bins`, the largest first.
fn share_bytes(places: &[Option<Place>], most_bins: usize) -> Vec<Vec<usize>> {
    let mut columns: Vec<(usize, usize)> =
        places.iter().enumerate().filter_map(|(at, place)| Some((place.as_ref()?.n_bins, at))).collect();
    columns.sort_unstable();
    let (mut bytes, mut columns) = (Vec::new(), &columns[..]);
    while let [rest @ .., (n_bins, feature)] = columns {
        let (mut byte, mut joint) = (vec![*feature], *n_bins);
        columns = rest;
        while let [(n_bins, feature), rest @ ..] = columns
            && joint * n_bins <= most_bins
        {
            byte.push(*feature);
            (joint, columns) = (joint * n_bins, rest);
        }
        bytes.push(byte);
    }
    bytes
}

/// Lays columns of bytes out by row, `width` to a row. Each of `parts` names a byte, a feature, and what each of that
/// feature's bins adds to the byte.
pub(crate) fn by_row(
    n_rows: usize,
    width: usize,
    parts: &[(usize, usize, [u8; 256])],
    bins_of: BinsOf<'_>,
) -> Vec<u8> {
    /// Few enough rows to stay in the cache from one column to the next.
    const TILE: usize = 1024;
    let mut cells = pages::collect(std::iter::repeat_n(0, n_rows * width));
    cells.par_chunks_mut(TILE * width).enumerate().with_min_len(16).for_each(|(at, tile)| {
        let bins = &mut [0; TILE][..tile.len() / width];
        for (byte, feature, part) in parts {
            bins_of(*feature, at * TILE, bins);
            tile.chunks_exact_mut(width)
                .zip(&*bins)
                .for_each(|(row, &bin)| row[*byte] += part[usize::from(bin)]);
        }
    });
    cells
}

/// The [`BinsOf`] columns whose codes are bytes.
pub(crate) fn copy_codes(columns: &Columns) -> impl Fn(usize, usize, &mut [u8]) + Sync {
    |feature, first_row, bins| {
        let Codes::U8(codes) = columns.get(feature).codes() else {
            unreachable!("the column has few values")
        };
        bins.copy_from_slice(&codes[first_row..][..bins.len()]);
    }
}

impl Block {
    fn new(bytes: &[Vec<usize>], places: &[Option<Place>], n_rows: usize, bins_of: BinsOf<'_>) -> Self {
        let (width, mut parts) = (bytes.len().next_multiple_of(2), Vec::new());
        let lay_out = |(byte, features): (usize, &Vec<usize>)| {
            let (mut columns, mut stride) = (Vec::new(), 1);
            for (feature, place) in features.iter().filter_map(|&feature| Some((feature, places[feature]?))) {
                let part = |bin| if features.len() == 1 { place.position(bin) } else { bin * stride };
                parts.push((byte, feature, std::array::from_fn(|bin| part(bin) as u8)));
                columns.push((place, stride));
                stride *= place.n_bins;
            }
            columns
        };
        let bytes = bytes.iter().enumerate().map(lay_out).collect();
        Self { bytes, width, cells: by_row(n_rows, width, &parts, bins_of) }
    }

    fn add_rows(&self, rows: RowSet<'_>, amounts: &[i64], bins: &mut [Bins]) {
        macro_rules! by_width {
            ($($width:literal)*) => {
                match self.width {
                    $($width => add_rows::<$width>(self.cells.as_chunks().0, rows, amounts, bins),)*
                    _ => unreachable!("widths are even, and at most {WIDEST}"),
                }
            };
        }
        by_width!(2 4 6 8 10 12 14 16 18 20 22 24)
    }
}

/// A known width unrolls the loop over a row, and a byte needs no bounds check.
#[inline(never)]
fn add_rows<const WIDTH: usize>(cells: &[[u8; WIDTH]], rows: RowSet<'_>, amounts: &[i64], bins: &mut [Bins]) {
    /// Without asking this many rows ahead, a million rows take twice as long.
    const AHEAD: usize = 48;
    let (Some(bins), amounts) = (bins.first_chunk_mut::<WIDTH>(), &amounts[..cells.len()]) else { return };
    let mut add = |row: &[u8; WIDTH], amount: i64| {
        for (bins, &byte) in bins.iter_mut().zip(row) {
            bins[usize::from(byte)] += amount;
        }
    };
    match rows {
        RowSet::Run(run) => {
            cells[run.clone()].iter().zip(&amounts[run]).for_each(|(row, &amount)| add(row, amount))
        }
        RowSet::Listed(rows) => {
            let later = rows.get(AHEAD..).unwrap_or_default();
            for (&row, &later) in rows.iter().zip(later) {
                // A row may lie across two cache lines.
                prefetch(cells.as_flattened(), later as usize * WIDTH);
                prefetch(cells.as_flattened(), later as usize * WIDTH + WIDTH - 1);
                prefetch(amounts, later as usize);
                add(&cells[row as usize], amounts[row as usize]);
            }
            rows[later.len()..].iter().for_each(|&row| add(&cells[row as usize], amounts[row as usize]));
        }
    }
}

tree_core::vectorized! {
    /// Adds `more` if `sign` is 1, and subtracts it if -1.
    pub(crate) fn add_sums(sums: &mut [Sums], more: &[Sums], sign: i64) {
        let flip = sign >> 1;
        for (sum, more) in sums.as_flattened_mut().iter_mut().zip(more.as_flattened()) {
            *sum += (more ^ flip) - flip;
        }
    }

    /// Turns the histograms of `bytes` into their columns' running sums, and clears them.
    fn take_apart[simd](bytes: &[Vec<(Place, usize)>], bins: &mut [Bins], spare: &mut Bins, sums: &mut [Sums]) {
        for (columns, bins) in bytes.iter().zip(bins) {
            if let [(place, _)] = columns[..] {
                take_running_sums(simd, bins, place, sums);
                continue;
            }
            // The last column changes slowest. Summing it out leaves the joint histogram of the others.
            for &(place, stride) in columns.iter().rev() {
                take_slowest(bins, stride, place, spare);
                take_running_sums(simd, spare, place, sums);
            }
            bins[0] = 0;
        }
    }
}

/// Turns one column's bins into running sums, and clears them.
#[inline(always)]
fn take_running_sums<S: Simd>(simd: S, bins: &mut Bins, place: Place, sums: &mut [Sums]) {
    let (sums, zero) = (&mut sums[place.range()], i64x8::splat(simd, 0));
    if let [sums] = sums {
        let (mut running, lanes) = ([zero; 2], i64x8::from_fn(simd, |lane| lane as i64));
        for (slot, bin) in bins[..place.n_bins].iter_mut().zip(0..) {
            let own = std::mem::take(slot);
            running = [
                lanes.simd_ge(bin).select(running[0] + own, running[0]),
                lanes.simd_ge(bin - 8).select(running[1] + own, running[1]),
            ];
        }
        return store(running, sums);
    }
    let (bins, mut totals) = (&mut bins.as_chunks_mut::<LANES>().0[..sums.len()], [zero; 2]);
    for bins in &*bins {
        totals = plus(simd, totals, bins);
    }
    // Each run starts from the total of those before it.
    let (low, high) = (sums_up_to(totals[0]), sums_up_to(totals[1]));
    let mut running = [low - totals[0], high - totals[1] + low[7]];
    for (bins, sums) in bins.iter_mut().zip(sums) {
        running = plus(simd, running, bins);
        store(running, sums);
        *bins = [0; LANES];
    }
}

#[inline(always)]
fn plus<S: Simd>(simd: S, [low, high]: [i64x8<S>; 2], more: &Sums) -> [i64x8<S>; 2] {
    [low + i64x8::from_slice(simd, &more[..8]), high + i64x8::from_slice(simd, &more[8..])]
}

#[inline(always)]
fn store<S: Simd>([low, high]: [i64x8<S>; 2], sums: &mut Sums) {
    low.store_slice(&mut sums[..8]);
    high.store_slice(&mut sums[8..]);
}

/// Each lane plus all before it.
#[inline(always)]
fn sums_up_to<S: Simd>(mut lanes: i64x8<S>) -> i64x8<S> {
    lanes += lanes.shift_elements_right::<1>(0);
    lanes += lanes.shift_elements_right::<2>(0);
    lanes + lanes.shift_elements_right::<4>(0)
}

/// Moves the histogram of the column whose bins count in steps of `stride` from `joint` to `own`.
#[inline(always)]
fn take_slowest(joint: &mut Bins, stride: usize, place: Place, own: &mut Bins) {
    let (others, rest) = joint[..stride * place.n_bins].split_at_mut(stride);
    own[0] = others.iter().sum();
    for bin in 1..place.n_bins {
        let mut total = 0;
        for (other, slot) in others.iter_mut().zip(&mut rest[(bin - 1) * stride..]) {
            (total, *other) = (total + *slot, *other + *slot);
            *slot = 0;
        }
        own[place.position(bin)] = total;
    }
}
