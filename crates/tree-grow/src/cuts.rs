//! The cuts of a numeric column with their gains, and the one place that chooses how to find them.
//!
//! Every strategy gives the same gains to the last bit, so the choice affects time only.

mod many_classes;
mod two_classes;

use crate::impurity::{Impurity, with_terms};
use crate::scratch::slots;
use crate::sort::{Extent, MOST_COMPARED, Sorter};
use crate::{Candidate, Node, Offer, Scratch, Split};

/// The gain of a cut that `min_samples_leaf` forbids. Real gains are never negative.
const FORBIDDEN: f64 = -1.0;
/// Lists are padded to a multiple of this, which spares vector loops their slow remainders.
const LANES: usize = 8;

/// The side that a node's missing values take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingSide {
    /// With the low values.
    Left,
    /// With the high values.
    Right,
}

/// A node's distinct values in one column, ascending, each with the cut just above it. Missing values count as one more
/// value, the first or the last.
#[derive(Debug, Default)]
pub struct Cuts {
    len: usize,
    codes: Vec<u32>,
    left: Vec<f64>,
    gains: Vec<f64>,
    best_gain: f64,
    pairs: Vec<u64>,
    right_sums: Vec<f64>,
}

impl Cuts {
    /// Each value's code.
    pub fn codes(&self) -> &[u32] {
        &self.codes[..self.len]
    }

    /// The weight, in ticks, up to and including each value.
    pub fn left_ticks(&self) -> &[f64] {
        &self.left[..self.len]
    }

    /// The gain of the cut above each value. It is negative where the cut is not allowed, as after the last value.
    pub fn gains(&self) -> &[f64] {
        &self.gains[..self.len]
    }

    /// The lowest cut that ties with the best, and the best gain.
    fn best(&self, floor: f64, tie: f64) -> Option<(u32, f64)> {
        if self.len == 0 || self.best_gain < floor.max(0.0) {
            return None;
        }
        Some((lowest_reaching(self.codes(), self.gains(), self.best_gain - tie), self.best_gain))
    }
}

/// Buffers for histograms over a column's codes.
#[derive(Debug, Default)]
pub(crate) struct Buckets {
    pub counts: Vec<i64>,
    pairs: Vec<u64>,
    bounds: Vec<f64>,
    live: Vec<bool>,
}

/// How a column's cuts are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strategy {
    /// Sort the node's rows, and walk them.
    Sort,
    /// Compare every row with every other, in vector registers. It suits small nodes of two classes, and leaves the
    /// cuts in no order.
    Compare,
    /// Count the rows of each code, or read the counts that the parent handed down. It suits columns with few values.
    Count,
    /// Count the rows in this many buckets, bound the gain inside each, and sort only the rows of the buckets that
    /// could hold the best cut.
    Narrow(usize),
}

/// One column of a node, ready to be scanned.
struct Scan<'a> {
    node: &'a Node<'a>,
    /// Each row's code or, in place of those, the node's table of the column.
    codes: &'a [u32],
    table: Option<&'a [i64]>,
    extent: Extent,
    sorter: &'a mut Sorter,
    buckets: &'a mut Buckets,
    cuts: &'a mut Cuts,
}

impl Scan<'_> {
    fn strategy(&self, needs_every_cut: bool) -> Strategy {
        let (n_rows, n_classes, span) = (self.codes.len(), self.node.class_ticks.len(), self.extent.span());
        #[cfg(test)]
        if let Some(forced) = self.node.rows.fit.forced {
            return forced;
        }
        if self.table.is_some() {
            return Strategy::Count;
        }
        let (slots_per_code, buckets) = match self.node.pairs {
            Some(_) => (1, if n_rows > 48 { (n_rows / 4).min((n_rows / 256).clamp(1024, 4096)) } else { 0 }),
            // The bound for many classes is looser, and pays only in large nodes.
            None => (
                n_classes.div_ceil(4) + 2,
                if n_rows > 64 * n_classes + 256 { (n_rows / 4).min(512) } else { 0 },
            ),
        };
        let narrows = buckets > 0 && !needs_every_cut;
        if span * slots_per_code <= 4 * n_rows && !(narrows && span > 2 * buckets) {
            Strategy::Count
        } else if !needs_every_cut && self.can_compare() {
            Strategy::Compare
        } else if narrows {
            Strategy::Narrow(buckets)
        } else {
            Strategy::Sort
        }
    }

    fn can_compare(&self) -> bool {
        self.node.pairs.is_some() && self.codes.len() <= MOST_COMPARED && self.node.rows.total < 1 << 15
    }

    /// Lists every cut or, given a `floor`, at least those that reach it and tie with the column's best.
    fn run(&mut self, floor: Option<f64>) {
        let strategy = self.strategy(floor.is_none());
        let floor = floor.unwrap_or(f64::NEG_INFINITY);
        match (self.node.pairs, &self.node.rows.fit.impurity) {
            (Some(pairs), Impurity::Gini) => {
                two_classes::scan(self, pairs, two_classes::Gini, strategy, floor)
            }
            (Some(pairs), Impurity::Entropy(logs)) => two_classes::scan(self, pairs, logs, strategy, floor),
            (None, _) => with_terms!(self.node, terms => many_classes::scan(self, terms, strategy, floor)),
        }
    }

    /// The shift that puts the codes into about `buckets` buckets, and how many that makes. The extent is widened
    /// to leave the lowest code alone in the first, since in sparse data that one value holds most rows.
    fn bucketing(&mut self, buckets: usize) -> (u32, usize) {
        let shift = self.extent.span().div_ceil(buckets - 1).next_power_of_two().ilog2();
        self.extent.low = self.extent.low.wrapping_sub((1 << shift) - 1);
        (shift, ((self.extent.span() - 1) >> shift) + 1)
    }

    /// Lists the codes of the extent that have rows. `keep_if_present(cuts, from, to)` moves a code's sums up to
    /// its place in the list, and says whether it has any.
    fn list_present(&mut self, mut keep_if_present: impl FnMut(&mut Cuts, usize, usize) -> bool) {
        let mut listed = 0;
        slots(&mut self.cuts.codes, self.extent.span());
        for (at, code) in (self.extent.low..self.extent.high + 1).enumerate() {
            self.cuts.codes[listed] = code;
            listed += usize::from(keep_if_present(self.cuts, at, listed));
        }
        self.cuts.len = listed;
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
        let Scratch { codes, sorter, buckets, cuts, .. } = scratch;
        let missing = self.rows.column(feature).missing_code();
        let table = self
            .rows
            .table(feature)
            .map(|table| table.split_at(missing as usize * self.rows.n_task_classes()));
        if let Some((values, _)) =
            table.filter(|(_, missing_side)| missing_side.iter().all(|&ticks| ticks == 0))
        {
            let extent = Extent { low: 0, high: missing - 1 };
            Scan { node: self, codes: &[], table: Some(values), extent, sorter, buckets, cuts }.run(floor);
            return (cuts.len > 1).then(|| visit(cuts, MissingSide::Right)).is_some();
        }
        let codes = self.rows.gather(feature, codes);
        let extent = Extent::of(codes);
        if extent.span() == 1 {
            return false;
        }
        Scan { node: self, codes, table: None, extent, sorter, buckets, cuts }.run(floor);
        visit(cuts, MissingSide::Right);

        if extent.high == missing {
            // For this scan missing values take the code below the lowest value's, and all codes rise by one to make room.
            codes.iter_mut().for_each(|code| *code = if *code == missing { extent.low } else { *code + 1 });
            Scan { node: self, codes, table: None, extent: Extent::of(codes), sorter, buckets, cuts }
                .run(floor);
            cuts.codes[..cuts.len]
                .iter_mut()
                .for_each(|code| *code = if *code == extent.low { missing } else { *code - 1 });
            visit(cuts, MissingSide::Left);
        }
        true
    }
}

/// What the vector loops need to know of a node.
#[derive(Clone, Copy)]
struct Whole {
    ticks: f64,
    per_tick: f64,
    cost: f64,
    least_leaf: f64,
}

impl Whole {
    fn of(node: &Node<'_>) -> Self {
        let ticks = node.rows.total as f64;
        Self { ticks, per_tick: 1.0 / ticks, cost: node.cost, least_leaf: node.rows.least_leaf as f64 }
    }

    /// The gain of leaving sides of these costs.
    #[inline(always)]
    fn gain(self, left_cost: f64, right_cost: f64) -> f64 {
        let gain = (self.cost - (left_cost + right_cost)) * self.per_tick;
        if gain > 0.0 { gain } else { 0.0 }
    }

    #[inline(always)]
    fn if_allowed(self, left_ticks: f64, gain: f64) -> f64 {
        if (left_ticks >= self.least_leaf) & (self.ticks - left_ticks >= self.least_leaf) {
            gain
        } else {
            FORBIDDEN
        }
    }
}

/// A running maximum of gains. Their bits order as they do, and maxima of integers vectorise.
#[derive(Clone, Copy)]
struct Greatest(i64);

impl Greatest {
    const NONE: Self = Self(FORBIDDEN.to_bits() as i64);

    #[inline(always)]
    fn include(&mut self, gain: f64) {
        self.0 = self.0.max(gain.to_bits() as i64);
    }

    #[inline(always)]
    fn get(self) -> f64 {
        f64::from_bits(self.0 as u64)
    }
}

tree_core::vectorized! {
    fn lowest_reaching(codes: &[u32], gains: &[f64], least: f64) -> u32 {
        codes.iter().zip(gains).map(|(&code, &gain)| code | u32::from(gain >= least).wrapping_sub(1)).fold(u32::MAX, u32::min)
    }
}
