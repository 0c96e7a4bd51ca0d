//! A column's rows by distinct value, and the gain of keeping them all apart.

use tree_core::internal::histogram::{Bin, accumulate};

use crate::buffers::sort::{Extent, key, position};
use crate::buffers::zeros;
use crate::node::{Terms, with_terms};
use crate::{Node, NodeClasses, NodeResponse, NodeSums, Runs, Scratch};

impl Node<'_> {
    /// The runs of any column.
    pub fn runs<'s>(&self, feature: usize, scratch: &'s mut Scratch) -> &'s Runs {
        scratch.runs.clear();
        match &self.response {
            NodeResponse::Classes(classes) => self.runs_of_classes(classes, feature, scratch),
            NodeResponse::Sums(sums) => self.runs_of_numbers(sums, feature, scratch),
        }
        &scratch.runs
    }

    fn runs_of_classes(&self, classes: &NodeClasses<'_>, feature: usize, scratch: &mut Scratch) {
        let Scratch { codes, sorter, histogram, runs, .. } = scratch;
        if let Some(histogram) = self.rows.histogram(feature) {
            for (slots, code) in histogram.zip(0..) {
                runs.push_counts(code, (0..).zip(classes.present.iter().map(|&class| slots[class as usize])));
            }
            return;
        }
        let codes = self.rows.gather(feature, codes);
        let (of_row, weights) = (&classes.of_row[..codes.len()], &self.rows.weights()[..codes.len()]);
        let (extent, n_classes) = (Extent::of(codes), classes.totals.len());
        if extent.span() == 1 {
            runs.push_counts(extent.low, (0..).zip(classes.totals.iter().copied()));
        } else if extent.span() * n_classes <= 8 * codes.len() {
            let bins = zeros(&mut histogram.counts, extent.span() * n_classes);
            accumulate(bins, codes, |row, code| {
                ((code - extent.low) as usize * n_classes + of_row[row] as usize, weights[row])
            });
            for (counts, code) in bins.chunks_exact(n_classes).zip(extent.low..) {
                runs.push_counts(code, (0..).zip(counts.iter().copied()));
            }
        } else {
            let tally = zeros(&mut histogram.counts, n_classes);
            for rows in sorter.sort(codes, extent).chunk_by(|&a, &b| key(a) == key(b)) {
                let class = |&entry: &u64| of_row[position(entry)];
                rows.iter().for_each(|entry| tally[class(entry) as usize] += weights[position(*entry)]);
                let counts =
                    rows.iter().map(class).map(|class| (class, std::mem::take(&mut tally[class as usize])));
                runs.push_counts(extent.low + key(rows[0]), counts);
            }
        }
    }

    fn runs_of_numbers(&self, sums: &NodeSums<'_>, feature: usize, scratch: &mut Scratch) {
        let Scratch { codes, sorter, histogram, runs, .. } = scratch;
        if let Some(histogram) = self.rows.histogram(feature) {
            return histogram.zip(0..).for_each(|(slots, code)| runs.push_pair(code, [slots[0], slots[1]]));
        }
        let codes = self.rows.gather(feature, codes);
        let (extent, pairs) = (Extent::of(codes), &sums.pairs[..codes.len()]);
        if extent.span() <= 4 * codes.len() {
            let bins = zeros(&mut histogram.pairs.wide, extent.span());
            accumulate(bins, codes, |row, code| ((code - extent.low) as usize, pairs[row]));
            return bins.iter().zip(extent.low..).for_each(|(&pair, code)| runs.push_pair(code, pair));
        }
        for rows in sorter.sort(codes, extent).chunk_by(|&a, &b| key(a) == key(b)) {
            runs.push_pair(
                extent.low + key(rows[0]),
                rows.iter().fold([0; 2], |sum, &entry| sum.plus(pairs[position(entry)])),
            );
        }
    }

    /// The gain of giving each run a branch of its own.
    pub fn multiway_gain(&self, runs: &Runs) -> f64 {
        fn cost<T: Terms>(terms: T, runs: &Runs) -> f64 {
            let sum =
                |run| runs.counts(run).iter().fold(T::Sum::default(), |sum, count| sum + terms.term(count.1));
            runs.weights()
                .iter()
                .enumerate()
                .map(|(run, &weight)| terms.cost(weight as f64, T::to_float(sum(run))))
                .sum()
        }
        let weight = self.rows.weight() as f64;
        match self.response {
            NodeResponse::Classes(_) => {
                ((self.cost - with_terms!(self.rows, terms => cost(terms, runs))) / weight).max(0.0)
            }
            // The variance of the runs' means.
            NodeResponse::Sums(_) => {
                let between = |pair: [i64; 2]| self.gain_of_sums(pair) * (1.0 - pair[0] as f64 / weight);
                (0..runs.codes().len()).map(|run| between(runs.pair(run))).sum()
            }
        }
    }
}
