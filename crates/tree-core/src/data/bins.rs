//! Ordered bins of a numeric column, for boosting.

use std::sync::Arc;

use fearless_simd::{f64x8, prelude::*};

use super::rank::{RankScratch, rank};
use crate::data::{Code, Codes, Column, Value};
use crate::internal::simd::Aligned;
use crate::{Seed, with_codes};

/// The edges of a longer column come from a sample of this many rows, which spares sorting it.
const SAMPLED_ROWS: usize = 1 << 15;

/// The threshold between neighbouring values `low < high`: their midpoint where that is below `high`, and
/// finite wherever a finite one exists.
#[inline]
pub fn cut_between(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    if middle < high && middle.is_finite() {
        middle
    } else if low.is_finite() {
        low
    } else if high == f64::INFINITY {
        0.0
    } else {
        high.next_down()
    }
}

/// The keys in a node of a [`BinSearch`], which one vector holds.
const KEYS: usize = 8;

/// Finds the bins of many numbers: for each, how many of some ascending edges are below it.
#[derive(Clone, Debug)]
pub(crate) struct BinSearch {
    /// The levels of a B-tree. A key is the greatest edge under its child, and infinities fill the rest.
    levels: Vec<Vec<Aligned<[f64; KEYS]>>>,
    missing: u32,
}

impl BinSearch {
    pub fn new(edges: &[f64], missing: u32) -> Self {
        let (mut levels, mut keys) = (Vec::new(), [edges, &[f64::INFINITY]].concat());
        while levels.is_empty() || keys.len() > 1 {
            keys.resize(keys.len().next_multiple_of(KEYS), f64::INFINITY);
            let nodes: Vec<_> = keys.as_chunks::<KEYS>().0.iter().copied().map(Aligned).collect();
            keys = nodes.iter().map(|node| node.0[KEYS - 1]).collect();
            levels.insert(0, nodes);
        }
        Self { levels, missing }
    }

    /// Writes the bin of `cell(row)` to each row of `bins`.
    #[inline]
    pub fn fill<C: Code>(&self, cell: impl Fn(usize) -> f64, bins: &mut [C]) {
        const ROWS_AT_ONCE: usize = 64;
        let (mut cells, mut found) = ([0.0; ROWS_AT_ONCE], [0; ROWS_AT_ONCE]);
        for (bins, start) in bins.chunks_mut(ROWS_AT_ONCE).zip((0..).step_by(ROWS_AT_ONCE)) {
            let cells = &mut cells[..bins.len()];
            cells.iter_mut().zip(start..).for_each(|(slot, row)| *slot = cell(row));
            descend(self, cells, &mut found);
            bins.iter_mut().zip(found).for_each(|(bin, found)| *bin = C::narrow(found));
        }
    }
}

impl Column {
    /// The threshold between the value of `code` and the next.
    pub fn cut_above(&self, code: u32) -> f64 {
        if self.is_binned {
            self.value_of(code)
        } else {
            cut_between(self.value_of(code), self.value_of(code + 1))
        }
    }

    /// The column in at most `max_bins` bins of about equal numbers of rows. Each bin's value is its upper edge.
    pub(crate) fn binned(self: &Arc<Self>, max_bins: usize) -> Arc<Self> {
        let n_rows = self.codes.len();
        if self.is_binned || n_rows <= SAMPLED_ROWS && self.values.len() <= max_bins {
            return Arc::clone(self);
        }
        let range = [self.values.first(), self.values.last()].map(|end| end.copied().unwrap_or(f64::NAN));
        let edges = match n_rows <= SAMPLED_ROWS {
            true => equal_frequency_edges(self, max_bins),
            false => sampled_edges(n_rows, |row| self.value(row), range, max_bins),
        };
        let search = BinSearch::new(&edges, edges.len() as u32 + 1);
        let mut bins = vec![0u32; self.values.len() + 1];
        search.fill(|code| self.value_of(code as u32), &mut bins);
        let codes = with_codes!(&self.codes, codes => {
            Codes::collect(edges.len() + 1, codes.iter().map(|&code| bins[code.widen() as usize]))
        });
        Arc::new(Self::of_bins(edges, codes, self.has_missing))
    }

    /// What ranking `cells` and binning them gives. A long column is never sorted.
    pub(super) fn bin<T: Value>(cells: &[T], max_bins: usize, scratch: &mut RankScratch<T>) -> Arc<Self> {
        if cells.len() <= SAMPLED_ROWS {
            return Arc::new(rank(cells, scratch)).binned(max_bins);
        }
        let (range, has_missing) = survey(cells);
        let edges = sampled_edges(cells.len(), |row| cells[row].into(), range, max_bins);
        let missing = edges.len() as u32 + 1;
        let (search, mut codes) = (
            BinSearch::new(&edges, missing),
            Codes::collect(missing as usize, std::iter::repeat_n(0, cells.len())),
        );
        with_codes!(&mut codes, codes => search.fill(|row| cells[row].into(), codes));
        Arc::new(Self::of_bins(edges, codes, has_missing))
    }

    fn of_bins(mut edges: Vec<f64>, codes: Codes, has_missing: bool) -> Self {
        edges.push(edges.last().map_or(0.0, |last| last.next_up()));
        Self { values: edges, codes, has_missing, is_binned: true }
    }
}

crate::vectorized! {
    /// All cells take each level together, so that none waits for its own last step.
    fn descend[simd](search: &BinSearch, cells: &[f64], places: &mut [u32]) {
        places.fill(0);
        for nodes in search.levels.iter().map(Vec::as_slice) {
            for (place, &cell) in places.iter_mut().zip(cells) {
                let below = f64x8::load_array_ref(simd, &nodes[*place as usize].0).simd_lt(cell);
                *place = *place * KEYS as u32 + below.to_bitmask().count_ones();
            }
        }
        let missing = search.missing;
        for (place, cell) in places.iter_mut().zip(cells) {
            *place = if cell.is_nan() { missing } else { *place };
        }
    }

    /// The least and the greatest cell, and whether any is missing.
    fn survey<T: Value>(cells: &[T]) -> ([f64; 2], bool) {
        const LANES: usize = 16;
        let (mut low, mut high, mut missing) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES], [0u64; LANES]);
        let mut include = |lane: usize, cell: T| {
            let cell: f64 = cell.into();
            low[lane] = if cell < low[lane] { cell } else { low[lane] };
            high[lane] = if cell > high[lane] { cell } else { high[lane] };
            missing[lane] |= u64::from(cell.is_nan());
        };
        let (groups, rest) = cells.as_chunks::<LANES>();
        for group in groups {
            for (lane, &cell) in group.iter().enumerate() {
                include(lane, cell);
            }
        }
        rest.iter().for_each(|&cell| include(0, cell));
        let range = [low.into_iter().fold(f64::INFINITY, f64::min), high.into_iter().fold(f64::NEG_INFINITY, f64::max)];
        (range, missing.contains(&1))
    }
}

/// The column's least and greatest value join the sample, so that a rare extreme still gets a bin if there is room.
fn sampled_edges(
    n_rows: usize,
    cell: impl Fn(usize) -> f64,
    [low, high]: [f64; 2],
    max_bins: usize,
) -> Vec<f64> {
    let (mut random, stride) = (Seed::new(0), n_rows as f64 / SAMPLED_ROWS as f64);
    let rows =
        (0..SAMPLED_ROWS).map(|at| (((at as f64 + random.uniform()) * stride) as usize).min(n_rows - 1));
    let sample: Vec<f64> = rows.map(cell).chain([low, high].into_iter().filter(|_| low <= high)).collect();
    equal_frequency_edges(&rank(&sample, &mut RankScratch::default()), max_bins)
}

/// A value that fills a bin alone gets one, and the others share the remaining bins.
fn equal_frequency_edges(column: &Column, max_bins: usize) -> Vec<f64> {
    let n_values = column.values.len();
    let counts = &column.weight_per_code(&vec![1; column.codes.len()])[..n_values];
    let even = counts.iter().sum::<i64>() / max_bins as i64;
    let is_heavy = |code: usize| counts[code] > even;
    let mut light_rows: i64 = (0..n_values).filter(|&code| !is_heavy(code)).map(|code| counts[code]).sum();
    let mut n_heavy = (0..n_values).filter(|&code| is_heavy(code)).count();
    let (mut edges, mut held) = (Vec::new(), 0);
    for (code, &count) in counts.iter().enumerate().take(n_values.saturating_sub(1)) {
        let bins_left = max_bins - edges.len();
        n_heavy -= usize::from(is_heavy(code));
        held += if is_heavy(code) { 0 } else { count };
        let is_full = held * bins_left.saturating_sub(n_heavy) as i64 >= light_rows;
        let has_room_before_heavy = is_heavy(code + 1) && bins_left > n_heavy;
        if bins_left > 1
            && (n_values - code <= bins_left || is_heavy(code) || is_full || has_room_before_heavy)
        {
            edges.push(column.cut_above(code as u32));
            light_rows -= std::mem::take(&mut held);
        }
    }
    edges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_of_any_depth_counts_the_edges_below() {
        for n_edges in [0, 1, 7, 8, 9, 63, 64, 254, 512, 700] {
            let edges: Vec<f64> = (0..n_edges).map(f64::from).collect();
            let mut cells: Vec<f64> = (-1..=2 * n_edges).map(|half| f64::from(half) / 2.0).collect();
            cells.extend([f64::NEG_INFINITY, f64::INFINITY, f64::NAN]);
            let mut bins = vec![0u32; cells.len()];
            BinSearch::new(&edges, 9999).fill(|row| cells[row], &mut bins);
            for (cell, bin) in cells.into_iter().zip(bins) {
                let below = edges.iter().filter(|&&edge| edge < cell).count() as u32;
                assert_eq!(bin, if cell.is_nan() { 9999 } else { below }, "{cell} among {n_edges}");
            }
        }
    }

    #[test]
    fn binning_cells_equals_binning_their_ranks() {
        for (n_rows, spread) in [(500, 7), (3000, 100_000), (40_000, 5), (40_000, 100_000)] {
            let mut random = Seed::new(n_rows);
            let mut cell = || [f64::NAN, 0.0, 0.0, random.below(spread) as f64][random.below(8).min(3)];
            let mut cells: Vec<f64> = (0..n_rows).map(|_| cell()).collect();
            cells[1] = f64::INFINITY;
            let direct = Column::bin(&cells, 16, &mut RankScratch::default());
            let ranked = Arc::new(rank(&cells, &mut RankScratch::default())).binned(16);
            assert_eq!(direct.values(), ranked.values());
            assert_eq!(direct.values().len(), 16.min(spread + 1));
            for (row, &cell) in cells.iter().enumerate() {
                let code = direct.codes().get(row);
                let below =
                    (0..direct.missing_code() - 1).filter(|&edge| direct.cut_above(edge) < cell).count();
                assert_eq!(
                    [code, ranked.codes().get(row)],
                    [if cell.is_nan() { direct.missing_code() } else { below as u32 }; 2]
                );
            }
            let counts = direct.weight_per_code(&vec![1; cells.len()]);
            assert!(
                spread < 16 || counts[1..16].iter().all(|&count| count < n_rows as i64 / 16),
                "{counts:?}"
            );
        }
    }
}
