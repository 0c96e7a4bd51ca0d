//! The range of one feature in which bad rows most outnumber good ones.
//!
//! Only bad rows are visited: each knows the weight of the good rows below it.

use std::ops::RangeInclusive;

use super::bits::Bits;
use super::table::Table;
use crate::kadane::Kadane;

/// The weights of the bad and the good rows in a range or a box.
#[derive(Clone, Copy, Debug)]
pub(super) struct Catch {
    pub bad: i64,
    pub good: i64,
}

impl Catch {
    pub fn net(self) -> i64 {
        self.bad - self.good
    }

    /// Catches are compared by this: net, then purity. The bits of positive floats order as the floats do.
    pub fn merit(self, table: &Table) -> (i64, u64) {
        (self.net(), (self.bad as f64 / ((self.bad + self.good) as f64 + table.unit)).to_bits())
    }
}

/// A bad row on an axis.
#[derive(Clone, Copy)]
struct Mark {
    offset: f32,
    weight: i64,
    good_below: i64,
    good_through: i64,
}

/// A cluster's rows along one feature, as offsets from its anchor.
pub(super) struct Axis {
    good: Vec<(f32, u32)>,
    marks: Vec<Mark>,
    /// Each bad row's position in `marks`.
    places: Vec<u32>,
    remaining: Bits,
}

impl Axis {
    /// `numbers` gives each `bad` row's position in that list, and `picked` is space for a set of rows.
    pub fn new(
        table: &Table,
        (feature, anchor): (usize, f32),
        (good_rows, bad_rows): (&[u32], &[u32]),
        numbers: &[u32],
        picked: &mut Bits,
    ) -> Self {
        let sorted = &table.sorted[feature];
        let mut good = Vec::with_capacity(good_rows.len());
        picked.fill(good_rows.iter().map(|&row| sorted.places[row as usize]));
        picked.for_each(|place| {
            let (cell, row) = sorted.cells[place as usize];
            good.push((cell - anchor, row));
        });

        let (mut marks, mut places) = (Vec::<Mark>::with_capacity(bad_rows.len()), vec![0; bad_rows.len()]);
        let (mut passed, mut good_below, mut good_through) = (0, 0, 0);
        picked.fill(bad_rows.iter().map(|&row| sorted.places[row as usize]));
        picked.for_each(|place| {
            let (cell, row) = sorted.cells[place as usize];
            let offset = cell - anchor;
            if marks.last().is_none_or(|last| last.offset < offset) {
                good_below = good_through;
                while let Some(&(other, row)) = good.get(passed).filter(|good| good.0 <= offset) {
                    good_through += table.weights[row as usize];
                    good_below = if other < offset { good_through } else { good_below };
                    passed += 1;
                }
            }
            places[numbers[row as usize] as usize] = marks.len() as u32;
            marks.push(Mark { offset, weight: table.weights[row as usize], good_below, good_through });
        });
        let mut remaining = Bits::new(marks.len());
        remaining.fill(0..marks.len() as u32);
        Self { good, marks, places, remaining }
    }

    /// Sweeps the bad rows that remain, of which there must be one.
    pub fn sweep_remaining(&self) -> (RangeInclusive<f32>, Catch) {
        self.sweep(&self.remaining)
    }

    /// Sweeps some bad rows, given by their numbers.
    pub fn sweep_family(&self, family: &[u32], picked: &mut Bits) -> (RangeInclusive<f32>, Catch) {
        picked.fill(family.iter().map(|&bad| self.places[bad as usize]));
        self.sweep(picked)
    }

    /// Rows of equal offset need no grouping: only the first can start a best run, and only the last end it.
    #[inline(always)]
    fn sweep(&self, picked: &Bits) -> (RangeInclusive<f32>, Catch) {
        let (mut scan, mut bad) = (Kadane::new(i64::MIN, i64::MAX), 0);
        picked.for_each(|at| {
            let mark = &self.marks[at as usize];
            scan.offer(at, bad - mark.good_below, bad + mark.weight - mark.good_through);
            bad += mark.weight;
        });
        let run = scan.best;
        let (first, last) = (self.marks[run.first as usize], self.marks[run.last as usize]);
        let good = last.good_through - first.good_below;
        (first.offset..=last.offset, Catch { bad: run.sum + good, good })
    }

    /// The good rows in a range.
    pub fn good_in(&self, range: &RangeInclusive<f32>) -> impl Iterator<Item = u32> {
        let start = self.good.partition_point(|good| good.0 < *range.start());
        self.good[start..].iter().take_while(|good| good.0 <= *range.end()).map(|good| good.1)
    }

    /// Leaves some bad rows, given by their numbers, out of later sweeps.
    pub fn remove(&mut self, family: &[u32]) {
        family.iter().for_each(|&bad| self.remaining.remove(self.places[bad as usize]));
    }
}
