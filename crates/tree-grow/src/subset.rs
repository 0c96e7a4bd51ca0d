//! Dividing a column's categories into two groups. Missing values count as one more category.

use std::cmp::Reverse;

use tree_core::data::FEW_CATEGORIES;
use tree_core::tree::{Condition, Test, Values};

use crate::impurity::{Sides, Terms, with_terms};
use crate::scratch::zeros;
use crate::{Candidate, Node, Offer, Runs, Scratch, Split};

/// With many classes and many categories, this many of the heaviest classes each order the categories.
const ORDERING_CLASSES: usize = 8;

impl Node<'_> {
    /// A categorical column's best division, if its gain reaches `floor`.
    ///
    /// With two classes, categories are ordered by class share and cut once, which is exact. With more, every
    /// grouping of up to eight categories is tried; beyond that, the orders by each of the eight heaviest classes'
    /// shares. The first found wins a tie.
    ///
    /// With `guard_ids`, id-like columns are passed over, and the gain of more than eight categories is lowered by
    /// what so many would gain by chance.
    pub fn best_subset(&self, feature: usize, floor: f64, guard_ids: bool, scratch: &mut Scratch) -> Offer {
        if guard_ids && self.rows.is_id_like(feature) {
            return Offer::Unusable;
        }
        let n_runs = self.runs(feature, scratch).codes().len();
        let guarded = guard_ids && n_runs > FEW_CATEGORIES;
        if n_runs < 2 || guarded && self.rows.weight() < 2.0 * n_runs as f64 {
            return Offer::Unusable;
        }
        let runs = &scratch.runs;
        // No grouping gains more than keeping every category apart.
        if self.multiway_gain(runs) < floor - self.tie() {
            return Offer::Beaten;
        }
        let left = zeros(&mut scratch.buckets.counts, self.class_ticks.len());
        let found = with_terms!(self, terms => {
            let mut search = Search { node: self, runs, sides: Sides::new(terms, self.class_ticks, left), best: None };
            if self.class_ticks.len() > 2 && n_runs <= FEW_CATEGORIES { search.all_groups() } else { search.by_shares() }
        });
        let Some((mut gain, group)) = found else { return Offer::Beaten };
        if guarded {
            gain -= self.chance_gain(gain, n_runs);
        }
        if gain < floor.max(0.0) {
            return Offer::Beaten;
        }
        Offer::Best(Candidate {
            split: Split::Test(self.subset_test(feature, runs, &group)),
            gain,
            score: gain,
        })
    }

    /// As in adjusted R squared, each free category explains its share of the remaining impurity. One two-way split
    /// captures one of the directions in which the classes vary.
    fn chance_gain(&self, gain: f64, n_runs: usize) -> f64 {
        let share = |&ticks: &i64| ticks as f64 / self.rows.total as f64;
        let effective_classes =
            1.0 / self.class_ticks.iter().map(|ticks| share(ticks) * share(ticks)).sum::<f64>();
        let freedom = (n_runs - FEW_CATEGORIES) as f64 / (self.rows.weight() - n_runs as f64);
        (self.impurity() - gain) * freedom / (effective_classes - 1.0).max(1.0)
    }

    /// The test lists the lighter group, so that unseen categories, and missing values if there were none, take the heavier.
    fn subset_test(&self, feature: usize, runs: &Runs, group: &[usize]) -> Test {
        let mut in_group = vec![false; runs.codes().len()];
        group.iter().for_each(|&run| in_group[run] = true);
        let twice_group = 2 * group.iter().map(|&run| runs.ticks()[run]).sum::<i64>();
        let lighter =
            if twice_group == self.rows.total { in_group[0] } else { twice_group < self.rows.total };
        let mut listed: Vec<u32> =
            runs.codes().iter().zip(in_group).filter(|run| run.1 == lighter).map(|run| *run.0).collect();
        let missing = listed.pop_if(|code| *code == self.rows.column(feature).missing_code()).is_some();
        Test::If(Condition { feature, values: Values::OneOf(listed), missing })
    }
}

struct Search<'a, T: Terms> {
    node: &'a Node<'a>,
    runs: &'a Runs,
    sides: Sides<'a, T>,
    best: Option<f64>,
}

impl<T: Terms> Search<'_, T> {
    fn shift(&mut self, run: usize, sign: i64) {
        self.runs
            .counts(run)
            .iter()
            .for_each(|&(class, ticks)| self.sides.shift(class as usize, sign * ticks));
    }

    /// Whether the present grouping is allowed and better than all before it.
    fn improves(&mut self) -> bool {
        let (total, left) = (self.node.rows.total, self.sides.left_ticks);
        let (left_cost, right_cost) = self.sides.costs(total);
        let gain = ((self.node.cost - (left_cost + right_cost)) / total as f64).max(0.0);
        let improves = left.min(total - left) >= self.node.rows.least_leaf_ticks()
            && self.best.is_none_or(|best| gain > best + self.node.tie());
        if improves {
            self.best = Some(gain);
        }
        improves
    }

    /// Goes through the groupings in Gray code order, where each differs from the last by one category.
    fn all_groups(&mut self) -> Option<(f64, Vec<usize>)> {
        let n_runs = self.runs.codes().len();
        let (mut group, mut best_group) = (0u32, 0);
        for step in 1..1u32 << (n_runs - 1) {
            let run = step.trailing_zeros();
            group ^= 1 << run;
            self.shift(run as usize, if group >> run & 1 == 1 { 1 } else { -1 });
            if self.improves() {
                best_group = group;
            }
        }
        Some((self.best?, (0..n_runs).filter(|run| best_group >> run & 1 == 1).collect()))
    }

    fn by_shares(&mut self) -> Option<(f64, Vec<usize>)> {
        let (runs, class_ticks) = (self.runs, self.node.class_ticks);
        let mut classes: Vec<u32> = (0..class_ticks.len() as u32).collect();
        classes.sort_by_key(|&class| Reverse(class_ticks[class as usize]));
        classes.truncate(if classes.len() == 2 { 1 } else { ORDERING_CLASSES });
        let (mut order, mut best_group) = (Vec::new(), Vec::new());
        for class in classes {
            let own = |run| runs.counts(run).iter().find(|count| count.0 == class).map_or(0, |count| count.1);
            order.clear();
            order.extend(
                runs.ticks()
                    .iter()
                    .enumerate()
                    .map(|(run, &all)| ((own(run) as f64 / all as f64).to_bits(), run)),
            );
            order.sort_unstable();
            let mut best_len = None;
            for (&(_, run), len) in order.iter().zip(1..) {
                self.shift(run, 1);
                if self.improves() {
                    best_len = Some(len);
                }
            }
            order.iter().for_each(|&(_, run)| self.shift(run, -1));
            if let Some(len) = best_len {
                best_group = order[..len].iter().map(|&(_, run)| run).collect();
            }
        }
        Some((self.best?, best_group))
    }
}
