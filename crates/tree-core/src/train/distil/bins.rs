//! A lesson in few bins and whole numbers, whose histograms are quick to build and exact to subtract.

use std::ops::Range;

use super::lesson::Lesson;
use crate::data::cut_between;
use crate::tree::{Condition, Test, Values};

/// The bins of a numeric column. Refitting later finds the cuts between their edges.
const BINS: i64 = 32;
/// A byte tells so many categories apart, and a missing value.
pub(super) const MOST_CATEGORIES: usize = 255;
/// What the weights, and the real rows, add up to.
const TOTAL: f64 = (1 << 29) as f64;

/// The positions in a row's, or a bin's, sums: its real rows, its weight, and from there on its weighted targets.
pub(super) const REAL: usize = 0;
pub(super) const WEIGHT: usize = 1;
pub(super) const TARGETS: usize = 2;

/// For each bin of a column, whether it takes the first branch.
pub(super) type Sides = [bool; 256];

pub(super) struct Binned<'a> {
    lesson: &'a Lesson,
    pub columns: Vec<BinnedColumn>,
    /// Each row's bin in each of the `columns`.
    cells: Vec<u8>,
    /// Each row's sums.
    sums: Vec<i32>,
    /// The length of a row's or a bin's sums, padded to fill vectors.
    pub width: usize,
    /// What 1 in the sums stands for, in rows.
    pub unit: f64,
}

pub(super) struct BinnedColumn {
    feature: usize,
    pub is_categorical: bool,
    /// Its part of a histogram, in bins. The last is for missing values.
    pub bins: Range<usize>,
    /// The bin of each of the column's codes.
    bin_of_code: Vec<u8>,
    /// Each row's bin, as in `cells` but together, for partitioning.
    pub bin_of_row: Vec<u8>,
}

impl<'a> Binned<'a> {
    pub fn new(lesson: &'a Lesson) -> Self {
        let (n_rows, unit) = (lesson.n_rows(), lesson.total_weight() / TOTAL);
        let n_sums = TARGETS + lesson.n_outputs;
        let width = n_sums.next_multiple_of(if n_sums <= 12 { 4 } else { 8 });
        let mut sums = vec![0; n_rows * width];
        for (row, own) in sums.chunks_exact_mut(width).enumerate() {
            let weight = (lesson.weights[row] / unit).round();
            (own[REAL], own[WEIGHT]) = ((lesson.real_rows[row] / unit).ceil() as i32, weight as i32);
            let targets = own[TARGETS..].iter_mut().zip(lesson.target(row));
            targets.for_each(|(sum, target)| *sum = (weight * target).round() as i32);
        }

        let (emphasis, mut columns, mut n_bins) = (emphasis(lesson), Vec::new(), 0);
        for feature in (0..lesson.columns.n_features()).filter(|&at| lesson.columns.get(at).varies()) {
            let (column, is_categorical) =
                (lesson.columns.get(feature), lesson.columns.is_categorical(feature));
            let mut bin_of_code = match is_categorical {
                true => (0..column.values().len() as u8).collect(),
                false => quantile_bins(&column.weight_per_code(&emphasis)[..column.values().len()]),
            };
            let missing = bin_of_code.iter().max().map_or(0, |last| last + 1);
            bin_of_code.push(missing);
            let bin_of_row = (0..n_rows).map(|row| bin_of_code[column.codes().get(row) as usize]).collect();
            let bins = n_bins..n_bins + usize::from(missing) + 1;
            n_bins = bins.end;
            columns.push(BinnedColumn { feature, is_categorical, bins, bin_of_code, bin_of_row });
        }
        let cells = (0..n_rows)
            .flat_map(|row| columns.iter().map(move |own: &BinnedColumn| own.bin_of_row[row]))
            .collect();
        Self { lesson, columns, cells, sums, width, unit }
    }

    /// The sums of `rows` in each bin of each column.
    pub fn histogram(&self, rows: &[u32]) -> Vec<i32> {
        let mut histogram = vec![0; self.columns.last().map_or(0, |last| last.bins.end) * self.width];
        accumulate(self, rows, &mut histogram);
        histogram
    }

    /// The test that sends a column's bins to these `sides`; and whether it has to swap them for that.
    pub fn test(&self, column: &BinnedColumn, sides: &Sides, first_is_lighter: bool) -> (Test, bool) {
        let (feature, values) = (column.feature, self.lesson.columns.get(column.feature).values());
        let side = |code: usize| sides[usize::from(column.bin_of_code[code])];
        if column.is_categorical {
            // Listing the lighter side sends unseen categories to the heavier.
            let listed = (0..values.len()).filter(|&code| side(code) == first_is_lighter);
            let listed = Values::OneOf(listed.map(|code| values[code] as u32).collect());
            let missing = side(values.len()) == first_is_lighter;
            return (Test::If(Condition { feature, values: listed, missing }), !first_is_lighter);
        }
        let first_right = column.bin_of_code[..values.len()].partition_point(|&bin| sides[usize::from(bin)]);
        match values.get(first_right) {
            Some(&above) => {
                let threshold = cut_between(values[first_right - 1], above);
                (Test::If(Condition::at_most(feature, threshold, side(values.len()))), false)
            }
            None => (Test::If(Condition::is_missing(feature)), true),
        }
    }
}

/// How much each row counts towards the width of a bin: more if its target is unusual, so that a rare class gets bins.
fn emphasis(lesson: &Lesson) -> Vec<i64> {
    let (rows, total) = (0..lesson.n_rows(), lesson.total_weight());
    let share = |row: usize| lesson.weights[row] / total;
    let mean = |output: usize| rows.clone().map(|row| share(row) * lesson.target(row)[output]).sum();
    let means: Vec<f64> = (0..lesson.n_outputs).map(mean).collect();
    let distance =
        |row: usize| lesson.target(row).iter().zip(&means).map(|(a, b)| (a - b).abs()).sum::<f64>();
    let usual = rows.clone().map(|row| share(row) * distance(row)).sum::<f64>().max(f64::MIN_POSITIVE);
    rows.clone().map(|row| (share(row) * (0.5 + distance(row) / usual) * TOTAL).ceil() as i64).collect()
}

/// Runs of codes with about equal amounts. A heavy code has a bin to itself, and leaves more bins for the others.
fn quantile_bins(amounts: &[i64]) -> Vec<u8> {
    let (mut left, mut bin, mut filled) = (amounts.iter().sum::<i64>(), 0, 0);
    let assign = |(code, &amount): (usize, &i64)| {
        let spare = BINS - 1 - bin;
        let is_full = (2 * filled + amount) * (spare + 1) > 2 * (left + filled)
            || (amounts.len() - code) as i64 <= spare;
        if filled > 0 && spare > 0 && is_full {
            (bin, filled) = (bin + 1, 0);
        }
        (left, filled) = (left - amount, filled + amount);
        bin as u8
    };
    amounts.iter().enumerate().map(assign).collect()
}

crate::vectorized! {
    fn accumulate(binned: &Binned<'_>, rows: &[u32], histogram: &mut [i32]) {
        match binned.width {
            4 => accumulate_by::<4>(binned, rows, histogram, 1),
            8 => accumulate_by::<8>(binned, rows, histogram, 1),
            12 => accumulate_by::<12>(binned, rows, histogram, 1),
            width if width % 16 == 0 => accumulate_by::<16>(binned, rows, histogram, width / 16),
            width => accumulate_by::<8>(binned, rows, histogram, width / 8),
        }
    }
}

/// A known length turns the loop over sums into vector additions.
#[inline(always)]
fn accumulate_by<const N: usize>(binned: &Binned<'_>, rows: &[u32], histogram: &mut [i32], n_parts: usize) {
    let (groups, rest) = rows.as_chunks::<4>();
    for &rows in groups {
        add_rows::<N, 4>(binned, rows, histogram, n_parts);
    }
    for &row in rest {
        add_rows::<N, 1>(binned, [row], histogram, n_parts);
    }
}

/// Several rows at once share the work of finding each column's bins.
#[inline(always)]
fn add_rows<const N: usize, const ROWS: usize>(
    binned: &Binned<'_>,
    rows: [u32; ROWS],
    histogram: &mut [i32],
    n_parts: usize,
) {
    let (sums, histogram) = (binned.sums.as_chunks::<N>().0, histogram.as_chunks_mut::<N>().0);
    let n_columns = binned.columns.len();
    let cells: [&[u8]; ROWS] =
        std::array::from_fn(|at| &binned.cells[rows[at] as usize * n_columns..][..n_columns]);
    for part in 0..n_parts {
        let own: [[i32; N]; ROWS] = std::array::from_fn(|at| sums[rows[at] as usize * n_parts + part]);
        for (at, column) in binned.columns.iter().enumerate() {
            let bins = &mut histogram[column.bins.start * n_parts + part..];
            for row in 0..ROWS {
                let slot = &mut bins[usize::from(cells[row][at]) * n_parts];
                *slot = std::array::from_fn(|at| slot[at] + own[row][at]);
            }
        }
    }
}
