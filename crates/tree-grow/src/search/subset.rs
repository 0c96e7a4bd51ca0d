//! Dividing a column's categories into two groups. Missing values count as one more category.

use std::cmp::Reverse;

use tree_core::data::FEW_CATEGORIES;
use tree_core::tree::{Condition, Test, Values};

use crate::buffers::{GroupingBuffers, zeros};
use crate::node::{Sides, Terms, with_terms};
use crate::{Candidate, Node, NodeResponse, Offer, Runs, Scratch, Split};

/// With many classes and many categories, this many of the heaviest classes each order the categories.
const ORDERING_CLASSES: usize = 8;

impl Node<'_> {
    /// A categorical column's best division, if its gain reaches `floor`.
    ///
    /// For numbers or two classes, categories are ordered by their mean and cut once, which is exact. With more classes,
    /// every grouping of up to eight categories is tried; beyond that, the orders by each of the eight heaviest classes'
    /// shares. The first found wins a tie. With `discounts_chance`, only the
    /// [gain beyond chance](Self::gain_beyond_chance) counts.
    pub(crate) fn best_subset(
        &self,
        feature: usize,
        floor: f64,
        discounts_chance: bool,
        scratch: &mut Scratch,
    ) -> Offer {
        let n_runs = self.runs(feature, scratch).codes().len();
        if n_runs < 2 || discounts_chance && !self.has_evidence_for(n_runs) {
            return Offer::Unusable;
        }
        let runs = &scratch.runs;
        // No grouping gains more than keeping every category apart.
        if n_runs > 3 && self.multiway_gain(runs) < floor - self.tie() {
            return Offer::Beaten;
        }
        let buffers = &mut scratch.grouping;
        let found = match self.response {
            NodeResponse::Classes(classes) => with_terms!(self.rows, terms => {
                let sides = Sides::new(terms, classes.totals, zeros(&mut scratch.histogram.counts, classes.totals.len()));
                let mut search = Search { node: self, runs, group: sides, best: None, buffers };
                if classes.totals.len() > 2 && n_runs <= FEW_CATEGORIES { search.all_groups() } else { search.by_shares(classes.totals) }
                search.best
            }),
            NodeResponse::Sums(_) => {
                let mut search = Search { node: self, runs, group: [0; 2], best: None, buffers };
                search.by_order(|run| runs.pair(run)[1] as f64 / runs.weights()[run] as f64);
                search.best
            }
        };
        let Some(gain) = found else { return Offer::Beaten };
        let gain = if discounts_chance { self.gain_beyond_chance(gain, n_runs, 2) } else { gain };
        if gain < floor.max(0.0) {
            return Offer::Beaten;
        }
        Offer::Best(Candidate {
            split: Split::Test(self.subset_test(feature, runs, &scratch.grouping.in_group)),
            gain,
            score: gain,
        })
    }

    /// The test lists the lighter group, so that unseen categories, and missing values if there were none, take the heavier.
    fn subset_test(&self, feature: usize, runs: &Runs, in_group: &[bool]) -> Test {
        let twice_group: i64 =
            runs.weights().iter().zip(in_group).map(|(weight, &is_in)| 2 * weight * i64::from(is_in)).sum();
        let lighter =
            if twice_group == self.rows.weight() { in_group[0] } else { twice_group < self.rows.weight() };
        let mut listed: Vec<u32> =
            runs.codes().iter().zip(in_group).filter(|run| *run.1 == lighter).map(|run| *run.0).collect();
        let missing = listed.pop_if(|code| *code == self.rows.column(feature).missing_code()).is_some();
        Test::If(Condition { feature, values: Values::OneOf(listed), missing })
    }
}

/// The rows of the runs in one group.
trait Group {
    /// Adds a run or, if `sign` is -1, takes it out.
    fn add(&mut self, runs: &Runs, run: usize, sign: i64);

    /// The group's weight, and the gain of parting it from the rest of the node.
    fn weight_and_gain(&self, node: &Node<'_>) -> (i64, f64);
}

impl<T: Terms> Group for Sides<'_, T> {
    fn add(&mut self, runs: &Runs, run: usize, sign: i64) {
        runs.counts(run).iter().for_each(|&(class, weight)| self.shift(class as usize, sign * weight));
    }

    fn weight_and_gain(&self, node: &Node<'_>) -> (i64, f64) {
        (self.left_weight, self.gain(node.cost, node.rows.weight()))
    }
}

impl Group for [i64; 2] {
    fn add(&mut self, runs: &Runs, run: usize, sign: i64) {
        self.iter_mut().zip(runs.pair(run)).for_each(|(own, more)| *own += sign * more);
    }

    fn weight_and_gain(&self, node: &Node<'_>) -> (i64, f64) {
        (self[0], node.gain_of_sums(*self))
    }
}

struct Search<'a, G> {
    node: &'a Node<'a>,
    runs: &'a Runs,
    group: G,
    best: Option<f64>,
    buffers: &'a mut GroupingBuffers,
}

impl<G: Group> Search<'_, G> {
    /// Whether the present grouping is allowed and better than all before it.
    fn improves(&mut self) -> bool {
        let (weight, gain) = self.group.weight_and_gain(self.node);
        let improves = weight.min(self.node.rows.weight() - weight) >= self.node.rows.least_leaf()
            && self.best.is_none_or(|best| gain > best + self.node.tie());
        if improves {
            self.best = Some(gain);
        }
        improves
    }

    /// Goes through the groupings in Gray code order, where each differs from the last by one category.
    fn all_groups(&mut self) {
        let n_runs = self.runs.codes().len();
        let (mut members, mut best_members) = (0u32, 0);
        for step in 1..1u32 << (n_runs - 1) {
            let run = step.trailing_zeros();
            members ^= 1 << run;
            self.group.add(self.runs, run as usize, if members >> run & 1 == 1 { 1 } else { -1 });
            if self.improves() {
                best_members = members;
            }
        }
        self.buffers.in_group.clear();
        self.buffers.in_group.extend((0..n_runs).map(|run| best_members >> run & 1 == 1));
    }

    fn by_shares(&mut self, class_totals: &[i64]) {
        if let [first, second] = class_totals {
            return self.by_share_of(u32::from(second > first));
        }
        let mut classes: Vec<u32> = (0..class_totals.len() as u32).collect();
        classes.sort_by_key(|&class| Reverse(class_totals[class as usize]));
        classes.into_iter().take(ORDERING_CLASSES).for_each(|class| self.by_share_of(class));
    }

    fn by_share_of(&mut self, class: u32) {
        let runs = self.runs;
        let own =
            |run| runs.counts(run).iter().map(|count| count.1 * i64::from(count.0 == class)).sum::<i64>();
        self.by_order(|run| own(run) as f64 / runs.weights()[run] as f64);
    }

    /// Tries each group of the runs with the lowest `key`.
    fn by_order(&mut self, key: impl Fn(usize) -> f64) {
        let (mut order, n_runs) = (std::mem::take(&mut self.buffers.order), self.runs.codes().len());
        order.clear();
        order.extend((0..n_runs).map(|run| (key(run), run)));
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let (all_but_last, mut best_len) = (&order[..n_runs - 1], 0);
        for (&(_, run), len) in all_but_last.iter().zip(1..) {
            self.group.add(self.runs, run, 1);
            if self.improves() {
                best_len = len;
            }
        }
        all_but_last.iter().for_each(|&(_, run)| self.group.add(self.runs, run, -1));
        if best_len > 0 {
            self.buffers.in_group.resize(n_runs, false);
            order.iter().enumerate().for_each(|(at, &(_, run))| self.buffers.in_group[run] = at < best_len);
        }
        self.buffers.order = order;
    }
}
