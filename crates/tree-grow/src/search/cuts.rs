//! The cuts of a numeric column with their gains, and the one place that chooses how to find them.

use super::pair_gains::{ClassPair, Entropy, Gini, SquaredError, TwoClasses};
use super::scan::Scan;
use super::{many_classes, pairs};
use crate::buffers::sort::{Extent, MOST_COMPARED};
use crate::node::{ClassPairs, Impurity, Strategy, with_terms};
use crate::{Candidate, Cuts, MissingSide, Node, NodeClasses, NodeResponse, Offer, Scratch, Split};

impl Scan<'_> {
    fn strategy(&self, needs_every_cut: bool) -> Strategy {
        let (n_rows, span) = (self.codes.len(), self.extent.span());
        if self.kept_histogram.is_some() {
            return Strategy::Count;
        }
        let can_compare =
            matches!(self.node.response, NodeResponse::Classes(NodeClasses { pairs: Some(_), .. }))
                && !needs_every_cut
                && n_rows <= MOST_COMPARED
                && self.node.rows.weight() < 1 << 15;
        #[cfg(test)]
        if let Some(forced) =
            self.node.rows.context.forced.filter(|&forced| forced != Strategy::Compare || can_compare)
        {
            return forced;
        }
        // The slots that a code takes in a histogram, and the coarse bins that pay; 0 if none do.
        let (slots_per_code, n_bins) = match self.node.response {
            NodeResponse::Classes(NodeClasses { pairs: Some(_), .. }) => {
                (1, if n_rows > 48 { (n_rows / 4).min((n_rows / 256).clamp(1024, 4096)) } else { 0 })
            }
            // The bound for many classes is looser, and pays only in large nodes.
            NodeResponse::Classes(NodeClasses { totals, .. }) => (
                totals.len().div_ceil(4) + 2,
                if n_rows > 64 * totals.len() + 256 { (n_rows / 4).min(512) } else { 0 },
            ),
            NodeResponse::Sums(_) => (2, if n_rows > 64 { (n_rows / 4).min(1024) } else { 0 }),
        };
        let narrows = n_bins > 0 && !needs_every_cut;
        if span * slots_per_code <= 4 * n_rows && !(narrows && span > 2 * n_bins) {
            Strategy::Count
        } else if can_compare {
            Strategy::Compare
        } else if narrows {
            Strategy::Narrow(n_bins)
        } else {
            Strategy::Sort
        }
    }

    /// Lists every cut or, given a `floor`, at least those that reach it and tie with the column's best.
    fn run(&mut self, floor: Option<f64>) {
        let (strategy, floor, rows) =
            (self.strategy(floor.is_none()), floor.unwrap_or(f64::NEG_INFINITY), &self.node.rows);
        match &self.node.response {
            NodeResponse::Classes(classes @ NodeClasses { pairs: Some(ClassPairs::Packed(pairs)), .. }) => {
                if strategy == Strategy::Compare {
                    pairs::list_by_comparing(self, pairs);
                }
                self.of_two_classes(classes, pairs, strategy, floor)
            }
            NodeResponse::Classes(classes @ NodeClasses { pairs: Some(ClassPairs::Wide(pairs)), .. }) => {
                self.of_two_classes(classes, pairs, strategy, floor)
            }
            NodeResponse::Classes(classes) => {
                with_terms!(rows, terms => many_classes::scan(self, classes, terms, strategy, floor))
            }
            &NodeResponse::Sums(sums) => pairs::scan(
                self,
                sums.pairs,
                SquaredError { sums, scale: rows.context.scale },
                strategy,
                floor,
            ),
        }
    }

    fn of_two_classes<P: ClassPair>(
        &mut self,
        classes: &NodeClasses<'_>,
        pairs: &[P],
        strategy: Strategy,
        floor: f64,
    ) {
        match self.node.rows.context.impurity {
            Impurity::Gini => pairs::scan(self, pairs, TwoClasses::<Gini, P>::new(classes), strategy, floor),
            Impurity::Entropy(_) => {
                pairs::scan(self, pairs, TwoClasses::<Entropy, P>::new(classes), strategy, floor)
            }
        }
    }
}

impl Node<'_> {
    /// A numeric column's cut of greatest gain, if it reaches `floor`. Ties go to missing values on the right, then to the
    /// lower cut. Parting the missing values from all values is a cut too.
    pub fn best_cut(&self, feature: usize, floor: f64, scratch: &mut Scratch) -> Offer {
        let mut best: Option<Candidate> = None;
        let tie = self.tie();
        let varies = self.scan(feature, Some(floor), scratch, |cuts, missing_side| {
            if let Some((code, gain)) = cuts.best(floor, tie)
                && best.as_ref().is_none_or(|best| gain > best.gain + tie)
            {
                best = Some(Candidate {
                    split: Split::AtMost { feature, code, missing_side },
                    gain,
                    score: gain,
                });
            }
        });
        if varies { best.map_or(Offer::Beaten, Offer::Best) } else { Offer::Unusable }
    }

    /// Shows `visit` every cut of a numeric column with missing values on the right and then, if the node has missing values, again with
    /// them on the left. Returns false, and shows nothing, if the column is constant here.
    pub fn for_all_cuts(
        &self,
        feature: usize,
        scratch: &mut Scratch,
        visit: impl FnMut(&Cuts, MissingSide),
    ) -> bool {
        self.scan(feature, None, scratch, visit)
    }

    fn scan(
        &self,
        feature: usize,
        floor: Option<f64>,
        scratch: &mut Scratch,
        mut visit: impl FnMut(&Cuts, MissingSide),
    ) -> bool {
        let Scratch { codes, sorter, histogram: buffers, cuts, .. } = scratch;
        let missing = self.rows.column(feature).missing_code();
        // A kept histogram serves if the node has no missing value, and its weights say how many rows a side has.
        if let Some(mut histogram) = self.rows.histogram(feature).filter(|_| self.rows.sizes.is_none())
            && histogram.next_back().is_some_and(|slots| slots.iter().all(|&slot| slot == 0))
        {
            let extent = Extent { low: 0, high: missing - 1 };
            Scan { node: self, codes: &[], kept_histogram: Some(histogram), extent, sorter, buffers, cuts }
                .run(floor);
            return (cuts.len > 1).then(|| visit(cuts, MissingSide::Right)).is_some();
        }
        let codes = self.rows.gather(feature, codes);
        let extent = Extent::of(codes);
        if extent.span() == 1 {
            return false;
        }
        Scan { node: self, codes, kept_histogram: None, extent, sorter, buffers, cuts }.run(floor);
        visit(cuts, MissingSide::Right);

        if extent.high == missing {
            // For this scan missing values take the code below the lowest value's, and all codes rise by one to make room.
            codes.iter_mut().for_each(|code| *code = if *code == missing { extent.low } else { *code + 1 });
            Scan {
                node: self,
                codes,
                kept_histogram: None,
                extent: Extent::of(codes),
                sorter,
                buffers,
                cuts,
            }
            .run(floor);
            cuts.codes[..cuts.len]
                .iter_mut()
                .for_each(|code| *code = if *code == extent.low { missing } else { *code - 1 });
            visit(cuts, MissingSide::Left);
        }
        true
    }
}
