//! A column's class counts per distinct value.

use crate::impurity::{Terms, with_terms};
use crate::scratch::{slots, zeros};
use crate::sort::{Extent, key, position};
use crate::{Node, Scratch};

/// The codes that occur in a node, ascending, each with the weights of its classes. A missing value comes last.
#[derive(Debug, Default)]
pub struct Runs {
    codes: Vec<u32>,
    ticks: Vec<i64>,
    ends: Vec<usize>,
    counts: Vec<(u32, i64)>,
}

impl Runs {
    /// Each run's code.
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// Each run's weight.
    pub fn ticks(&self) -> &[i64] {
        &self.ticks
    }

    /// The classes of one run with their weights, in no particular order.
    #[inline]
    pub fn counts(&self, run: usize) -> &[(u32, i64)] {
        &self.counts[if run == 0 { 0 } else { self.ends[run - 1] }..self.ends[run]]
    }

    /// Adds a run of the positive `counts`, unless there are none.
    #[inline(always)]
    fn push(&mut self, code: u32, counts: impl Iterator<Item = (u32, i64)>) {
        let start = self.ends.last().copied().unwrap_or(0);
        let room = slots(&mut self.counts, start + counts.size_hint().0);
        let (mut end, mut ticks) = (start, 0);
        for count in counts {
            room[end] = count;
            end += usize::from(count.1 > 0);
            ticks += count.1;
        }
        if ticks > 0 {
            self.ticks.push(ticks);
            self.codes.push(code);
            self.ends.push(end);
        }
    }
}

impl Node<'_> {
    /// The runs of any column.
    pub fn runs<'s>(&self, feature: usize, scratch: &'s mut Scratch) -> &'s Runs {
        let Scratch { codes, sorter, buckets, runs, .. } = scratch;

        runs.codes.clear();
        runs.ticks.clear();
        runs.ends.clear();

        if let Some(table) = self.rows.table(feature) {
            for (counts, code) in table.chunks_exact(self.rows.n_task_classes()).zip(0..) {
                runs.push(code, (0..).zip(self.present.iter().map(|&class| counts[class as usize])));
            }
            return runs;
        }
        let codes = self.rows.gather(feature, codes);
        let (extent, n_classes) = (Extent::of(codes), self.class_ticks.len());
        if extent.span() == 1 {
            runs.push(extent.low, (0..).zip(self.class_ticks.iter().copied()));
        } else if extent.span() * n_classes <= 8 * codes.len() {
            let histogram = zeros(&mut buckets.counts, extent.span() * n_classes);
            for ((&code, &class), ticks) in codes.iter().zip(self.classes).zip(self.rows.ticks) {
                histogram[(code - extent.low) as usize * n_classes + class as usize] += ticks;
            }
            for (counts, code) in histogram.chunks_exact(n_classes).zip(extent.low..) {
                runs.push(code, (0..).zip(counts.iter().copied()));
            }
        } else {
            let tally = zeros(&mut buckets.counts, n_classes);
            for rows in sorter.sort(codes, extent).chunk_by(|&a, &b| key(a) == key(b)) {
                let class = |&entry: &u64| self.classes[position(entry)];
                rows.iter()
                    .for_each(|entry| tally[class(entry) as usize] += self.rows.ticks[position(*entry)]);
                let counts =
                    rows.iter().map(class).map(|class| (class, std::mem::take(&mut tally[class as usize])));
                runs.push(extent.low + key(rows[0]), counts);
            }
        }
        runs
    }

    /// The gain of giving each run a branch of its own.
    pub fn multiway_gain(&self, runs: &Runs) -> f64 {
        fn cost<T: Terms>(terms: T, runs: &Runs) -> f64 {
            let sum =
                |run| runs.counts(run).iter().fold(T::Sum::default(), |sum, count| sum + terms.term(count.1));
            runs.ticks
                .iter()
                .enumerate()
                .map(|(run, &ticks)| terms.cost(ticks as f64, T::to_float(sum(run))))
                .sum()
        }
        ((self.cost - with_terms!(self, terms => cost(terms, runs))) / self.rows.total as f64).max(0.0)
    }
}
