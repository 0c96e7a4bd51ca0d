//! Dividing the training rows into some to learn from and some to validate on.
//!
//! Rows are assigned by a hash of their ranks, so their order changes nothing and copies stay together. So do groups.

use std::collections::HashSet;

use crate::Seed;
use crate::data::{Copies, Response, Sample, TrainSet};

/// About this many rows are enough to choose a setting on.
const ENOUGH_ROWS: f64 = 24_000.0;
/// A larger table still gives this share of its rows.
const LEAST_SHARE: f64 = 1.0 / 8.0;
/// There should be this many rows outside the commonest class among them.
const ENOUGH_MINORITY_ROWS: f64 = 3000.0;
/// The share that is held out if rows have times.
const LATEST_SHARE: f64 = 0.25;
/// In a saturated table, the most copies of a row that are dealt out one by one.
const MOST_DEALT: i64 = 32;

/// A part to learn from, and a part to validate on.
pub(super) struct Fold<'a> {
    pub train: Sample<'a>,
    pub held_out: Sample<'a>,
}

impl Fold<'_> {
    fn has_both_sides(&self) -> bool {
        !self.train.rows().is_empty() && !self.held_out.rows().is_empty()
    }
}

/// Deals a sample's rows out at random.
pub(super) struct Dealer<'a> {
    sample: Sample<'a>,
    /// Rows with equal keys stay together.
    keys: Vec<u64>,
    /// The copies of a saturated table are independent rows, and are dealt apart. This has their numbers.
    copies: Option<(Copies, Vec<i64>)>,
    times: Option<&'a [f64]>,
}

impl<'a> Dealer<'a> {
    pub fn new(set: &'a TrainSet, sample: &Sample<'a>, copies: Option<Copies>) -> Self {
        let unweighted = sample.without_class_weights();
        let mut copies =
            copies.unwrap_or_else(|| Copies::find(sample.columns(), set.target(), unweighted.weights()));
        let keys = match set.groups() {
            Some(groups) => groups.iter().map(|&group| Seed::new(group.into()).bits()).collect(),
            None => std::mem::take(&mut copies.hashes),
        };
        let copies = (copies.is_saturated && set.groups().is_none()).then(|| {
            let numbers = copies.independent_rows(unweighted.weights());
            (copies, numbers)
        });
        Self { sample: sample.clone(), keys, copies, times: set.times() }
    }

    /// Several folds for few rows, and one sampled split for many. Those with an empty side are left out.
    pub fn folds(&self) -> Vec<Fold<'a>> {
        let (n_rows, minority) = (self.sample.n_counted_rows(), self.minority_rows());
        let share = (ENOUGH_ROWS / n_rows).max(self.share_for_minority()).clamp(LEAST_SHARE, 1.0);
        let n_folds = (1.5 * ENOUGH_MINORITY_ROWS / (minority * share)).ceil().min(5.0) as usize;
        let width = share / if n_folds > 3 { 5.0 } else { 3.0 };
        let folds: Vec<_> = match self.times {
            Some(times) => vec![self.latest(times, LATEST_SHARE)],
            None => (0..n_folds)
                .map(|fold| self.fold(share, fold as f64 * width..(fold + 1) as f64 * width))
                .collect(),
        };
        folds.into_iter().filter(Fold::has_both_sides).collect()
    }

    /// The first `n_folds` of `n_parts` over all rows, or the latest part if rows have times. A class that a fold would not
    /// train on is never held out, nor are the rows that stay with its rows.
    pub fn folds_with_every_class(&self, n_folds: usize, n_parts: usize) -> Vec<Fold<'a>> {
        let width = 1.0 / n_parts as f64;
        let fold =
            |at: usize| self.with_every_class(self.fold(1.0, at as f64 * width..(at + 1) as f64 * width));
        let folds: Vec<_> = self
            .times
            .map_or_else(|| (0..n_folds).map(fold).collect(), |times| vec![self.latest(times, width)]);
        folds.into_iter().filter(Fold::has_both_sides).collect()
    }

    fn with_every_class(&self, fold: Fold<'a>) -> Fold<'a> {
        let Response::Classes { labels, n_classes } = self.sample.response() else { return fold };
        let mut is_trained = vec![false; n_classes];
        fold.train.rows().iter().for_each(|&row| is_trained[labels[row as usize] as usize] = true);
        let lacking = fold.held_out.rows().iter().filter(|&&row| !is_trained[labels[row as usize] as usize]);
        let pinned: HashSet<u64> = lacking.map(|&row| self.keys[row as usize]).collect();
        if pinned.is_empty() {
            return fold;
        }
        let is_held = |row: usize| fold.held_out.weights()[row] > 0 && !pinned.contains(&self.keys[row]);
        let draws: Vec<u32> = (0..labels.len()).map(|row| is_held(row).into()).collect();
        let moved = fold.held_out.drawn(&draws.iter().map(|draws| 1 - draws).collect::<Vec<_>>());
        Fold { train: fold.train.joined(&moved), held_out: fold.held_out.drawn(&draws) }
    }

    /// Each row draws a number from 0 to 1. Those below `used` take part, and those in `held_out` are validated on.
    fn fold(&self, used: f64, held_out: std::ops::Range<f64>) -> Fold<'a> {
        let (seed, width) = (self.sample.seed(), held_out.end - held_out.start);
        Fold {
            train: self.deal(seed, used - width, |draw| u32::from(draw < used && !held_out.contains(&draw))),
            held_out: self.deal(seed, width, |draw| u32::from(held_out.contains(&draw))),
        }
    }

    /// If rows have times, a fold that holds out the latest.
    pub fn fold_by_time(&self) -> Option<Fold<'a>> {
        Some(self.latest(self.times?, LATEST_SHARE)).filter(Fold::has_both_sides)
    }

    /// Holds out about the latest `share` of the rows. Rows of one time stay together.
    fn latest(&self, times: &[f64], share: f64) -> Fold<'a> {
        let mut own: Vec<f64> = self.sample.rows().iter().map(|&row| times[row as usize]).collect();
        let last_trained = ((own.len() - 1) as f64 * (1.0 - share)) as usize;
        let limit = *own.select_nth_unstable_by(last_trained, f64::total_cmp).1;
        // If that is the last time of all, its rows are the ones held out.
        let is_last = own[last_trained..].iter().all(|&time| time == limit);
        let side = |is_later| {
            self.sample.drawn(
                &times
                    .iter()
                    .map(|&time| u32::from((time > limit || is_last && time == limit) == is_later))
                    .collect::<Vec<_>>(),
            )
        };
        Fold { train: side(false), held_out: side(true) }
    }

    /// A dealer of `part` of the same rows.
    pub fn of_part(&self, part: &Sample<'a>) -> Self {
        Self { sample: part.clone(), keys: self.keys.clone(), copies: None, times: self.times }
    }

    /// The sample with each row taken `times(draw)` times, where its draw is a random number from 0 to 1 and `times`
    /// has the given `mean`.
    pub fn deal(&self, seed: Seed, mean: f64, times: impl Fn(f64) -> u32) -> Sample<'a> {
        let Some((copies, numbers)) = &self.copies else {
            let draws: Vec<u32> =
                self.keys.iter().map(|&key| times(seed.child(key as usize).uniform())).collect();
            return self.sample.drawn(&draws);
        };
        let taken = |(row, (&key, &number)): (usize, (&u64, &i64))| {
            let mut random = seed.child(key as usize).child(self.target_bits(row) as usize);
            let dealt = number.min(MOST_DEALT);
            let sum = f64::from((0..dealt).map(|_| times(random.uniform())).sum::<u32>());
            // More copies stray from the mean by the root of their number.
            let scale = number as f64 / dealt.max(1) as f64;
            (number as f64 * mean + (sum - dealt as f64 * mean) * scale.sqrt()).round().max(0.0) as i128
        };
        let taken: Vec<i128> = self.keys.iter().zip(numbers).enumerate().map(taken).collect();
        self.sample.reweighted(|values| {
            let parts = copies.merge(values).into_iter().zip(&taken).zip(numbers);
            parts
                .map(|((merged, taken), &number)| {
                    (i128::from(merged) * taken / i128::from(number.max(1))) as i64
                })
                .collect()
        })
    }

    /// The share of the rows that holds enough of those outside the commonest class.
    pub fn share_for_minority(&self) -> f64 {
        ENOUGH_MINORITY_ROWS / self.minority_rows()
    }

    fn target_bits(&self, row: usize) -> u64 {
        match self.sample.response() {
            Response::Classes { labels, .. } => labels[row].into(),
            // Leaving out the exponent lets a change of units by a power of two change nothing.
            Response::Numbers(numbers) => (numbers[row] + 0.0).to_bits() << 12,
        }
    }

    /// The counted rows outside the commonest class, which carry most of what can be learnt; or half of them all.
    pub fn minority_rows(&self) -> f64 {
        let (sample, n_rows) = (&self.sample, self.sample.n_counted_rows());
        let Response::Classes { labels, n_classes } = sample.response() else { return n_rows / 2.0 };
        let (sizes, mut totals) = (sample.sizes().unwrap_or(sample.weights()), vec![0; n_classes]);
        sample.rows().iter().for_each(|&row| totals[labels[row as usize] as usize] += sizes[row as usize]);
        let commonest = totals.into_iter().max().unwrap_or(0) as f64 / sample.row_size();
        (n_rows - commonest).clamp(f64::MIN_POSITIVE, n_rows / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::params::CommonParams;
    use crate::{Dataset, Preset, Table};

    /// 300 distinct rows, twice over.
    fn doubled() -> Dataset {
        let column = |step: usize| (0..600).map(move |row| row % 300 * step % 300);
        let table = Table::new().column("a", column(1)).unwrap().column("b", column(7)).unwrap();
        Dataset::from_labels(&table, &column(1).map(|cell| cell % 2).collect::<Vec<_>>(), None).unwrap()
    }

    /// The rows on each side of each fold.
    fn sides(data: &Dataset) -> Vec<[Vec<u32>; 2]> {
        let set = data.train_set().unwrap();
        let sample =
            Sample::new(&set, set.columns(), &CommonParams::new(Preset::Default), Default::default())
                .unwrap();
        let folds = Dealer::new(&set, &sample, None).folds();
        folds.iter().map(|fold| [fold.train.rows().to_vec(), fold.held_out.rows().to_vec()]).collect()
    }

    #[test]
    fn copies_and_groups_stay_on_one_side() {
        let grouped = doubled().with_groups((0..600).map(|row| row / 20).collect()).unwrap();
        let units: [fn(u32) -> u32; 2] = [|row| row % 300, |row| row / 20];
        for (data, unit) in [doubled(), grouped].iter().zip(units) {
            let folds = sides(data);
            assert_eq!(folds.iter().map(|[_, held_out]| held_out.len()).sum::<usize>(), 600);
            for [train, held_out] in folds {
                assert_eq!(train.len() + held_out.len(), 600);
                assert!(held_out.iter().all(|&held| train.iter().all(|&row| unit(row) != unit(held))));
            }
        }
    }

    #[test]
    fn with_times_only_the_past_is_trained_on() {
        let folds = sides(&doubled().with_times((0..600).map(|row| f64::from(row / 10)).collect()).unwrap());
        assert_eq!(folds, [[(0..450).collect::<Vec<_>>(), (450..600).collect()]]);
        let by_year =
            sides(&doubled().with_times((0..600).map(|row| f64::from(row / 200)).collect()).unwrap());
        assert_eq!(by_year, [[(0..400).collect::<Vec<_>>(), (400..600).collect()]]);
    }
}
