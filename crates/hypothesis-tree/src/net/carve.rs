//! Carving children out of one cluster's misclassified rows.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use rayon::prelude::*;
use tree_core::ndarray::Array2;
use tree_core::{Error, Result};

use super::FeatureOrdering;
use super::bits::Bits;
use super::region::{Region, Side, ordered_sum};
use super::sweep::{Axis, Catch};
use super::table::Table;
use crate::PARALLEL_CELLS;

/// The least reach, and the room that a box leaves around its family.
const MARGIN: f64 = 1e-7;
/// The gate ignores the `softness` parameter.
const GATE_SOFTNESS: f64 = 0.1;

/// The outcome of a carve.
pub(super) struct Child {
    /// The anchor's row.
    pub row: u32,
    pub region: Region,
    pub catch: Catch,
}

/// A box, as its features and the numbers of the bad rows in it.
struct Proposal {
    features: Vec<usize>,
    family: Vec<u32>,
    catch: Catch,
}

/// One cluster's rows during one epoch. A bad row's *number* is its position in `bad`.
pub(super) struct Carver<'a> {
    table: &'a Table,
    parent: &'a Region,
    good: &'a [u32],
    /// Farthest from the anchor first.
    bad: Vec<u32>,
    /// The numbers of the bad rows that no carve has taken, ascending.
    remaining: Vec<u32>,
    axes: Vec<Axis>,
}

impl<'a> Carver<'a> {
    pub fn new(table: &'a Table, parent: &'a Region, good: &'a [u32], mut bad: Vec<u32>) -> Self {
        bad.sort_by_cached_key(|&row| {
            let cells = table.row(row);
            Reverse(ordered_sum(table.width, |at| (cells[at] - parent.anchor[at]).abs()).to_bits())
        });
        let mut numbers = vec![0; table.weights.len()];
        bad.iter().zip(0..).for_each(|(&row, number)| numbers[row as usize] = number);
        let mut picked = Bits::new(numbers.len());
        let axis = |feature| Axis::new(table, feature, (good, &bad), &numbers, &mut picked);
        let axes = parent.anchor.iter().copied().enumerate().map(axis).collect();
        Self { table, parent, good, remaining: (0..bad.len() as u32).collect(), bad, axes }
    }

    /// Carves one child on some `features`, which are ascending; `None` if no bad row remains or the carve fails.
    pub fn carve(
        &mut self,
        features: &[usize],
        ordering: Option<&dyn FeatureOrdering>,
    ) -> Result<Option<Child>> {
        if self.remaining.is_empty() {
            return Ok(None);
        }
        let orders = match ordering {
            Some(ordering) => self.users_orders(ordering, features)?,
            None => vec![self.order_by_merit(features)],
        };
        let proposals = orders.iter().filter_map(|order| self.propose(order));
        let best = proposals.min_by_key(|proposal| Reverse(proposal.catch.merit(self.table)));
        let Some(Proposal { mut features, family, catch }) = best.filter(|best| best.catch.net() > 0) else {
            return Ok(None);
        };
        let rows: Vec<u32> = family.iter().map(|&number| self.bad[number as usize]).collect();
        let Some(row) = self.choose_anchor(&rows) else { return Ok(None) };
        features.sort_unstable();
        let mut sides: Vec<Side> = features.iter().map(|&feature| self.side(feature, row, &rows)).collect();
        if self.eats_parent(row, &sides) {
            sides.iter_mut().for_each(|side| (side.below, side.above) = (MARGIN, MARGIN));
        }
        self.axes.iter_mut().for_each(|axis| axis.remove(&family));
        let mut taken = family.iter().peekable();
        self.remaining.retain(|number| taken.next_if_eq(&number).is_none());
        Ok(Some(Child { row, region: Region { anchor: self.table.row(row).to_vec(), sides }, catch }))
    }

    #[inline]
    fn offset(&self, row: u32, feature: usize) -> f32 {
        self.table.row(row)[feature] - self.parent.anchor[feature]
    }

    fn order_by_merit(&self, features: &[usize]) -> Vec<usize> {
        let rank = |&at: &usize| (Reverse(self.axes[at].sweep_remaining().1.merit(self.table)), at);
        let mut ranked: Vec<_> = match self.remaining.len() * features.len() < PARALLEL_CELLS {
            true => features.iter().map(rank).collect(),
            false => features.par_iter().map(rank).collect(),
        };
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, feature)| feature).collect()
    }

    fn users_orders(&self, ordering: &dyn FeatureOrdering, allowed: &[usize]) -> Result<Vec<Vec<usize>>> {
        let width = self.table.width;
        let offsets =
            |rows: &[u32]| Array2::from_shape_fn((rows.len(), width), |(at, f)| self.offset(rows[at], f));
        let bad: Vec<u32> = self.remaining.iter().map(|&number| self.bad[number as usize]).collect();
        let mut orders = ordering.candidate_orderings(offsets(&bad).view(), offsets(self.good).view())?;
        for order in &mut orders {
            let mut seen = vec![false; width];
            if let Some(at) = order.iter().find(|&&at| at >= width || std::mem::replace(&mut seen[at], true))
            {
                return Err(Error::usage(format!(
                    "the feature ordering lists {at} wrongly; list features below {width}, each at most once"
                )));
            }
            order.retain(|feature| allowed.binary_search(feature).is_ok());
        }
        Ok(orders)
    }

    /// Starts a box on the first feature, and adds each further one's range if the net does not fall.
    fn propose(&self, order: &[usize]) -> Option<Proposal> {
        let (&first, further) = order.split_first()?;
        let within = |range: &RangeInclusive<f32>, row, feature| range.contains(&self.offset(row, feature));
        let (range, mut catch) = self.axes[first].sweep_remaining();
        let mut family = self.remaining.clone();
        family.retain(|&number| within(&range, self.bad[number as usize], first));
        let mut trapped: Vec<u32> = self.axes[first].good_in(&range).collect();
        let (mut features, mut picked) = (vec![first], Bits::new(self.bad.len()));
        for &feature in further {
            let (range, Catch { bad, .. }) = self.axes[feature].sweep_family(&family, &mut picked);
            if bad < catch.net() {
                continue;
            }
            let weight =
                |&row: &u32| i64::from(within(&range, row, feature)) * self.table.weights[row as usize];
            let narrowed = Catch { bad, good: trapped.iter().map(weight).sum() };
            if narrowed.net() >= catch.net() {
                if narrowed.bad < catch.bad {
                    family.retain(|&number| within(&range, self.bad[number as usize], feature));
                }
                trapped.retain(|&row| within(&range, row, feature));
                features.push(feature);
                catch = narrowed;
            }
        }
        Some(Proposal { features, family, catch })
    }

    /// The first row nearest to the family's median, copies of the parent's anchor aside.
    fn choose_anchor(&self, family: &[u32]) -> Option<u32> {
        let table = self.table;
        let rows: Vec<u32> =
            family.iter().copied().filter(|&row| table.row(row) != self.parent.anchor).collect();
        if rows.len() <= 1 {
            return rows.first().copied();
        }
        let (total, mut column) = (table.weigh(&rows), Vec::new());
        let median = |feature: usize| {
            column.clear();
            column.extend(rows.iter().map(|&row| u64::from(table.sorted[feature].places[row as usize])));
            column.sort_unstable();
            let (mut passed, mut lower) = (0, None);
            let middle = column.iter().find_map(|&place| {
                let (cell, row) = table.sorted[feature].cells[place as usize];
                let offset = cell - self.parent.anchor[feature];
                passed += 2 * table.weights[row as usize];
                let lower = (passed >= total).then(|| *lower.get_or_insert(offset))?;
                (passed > total).then_some((lower + offset) / 2.0)
            });
            middle.expect("the last row passes the middle")
        };
        let medians: Vec<f32> = (0..table.width).map(median).collect();
        let distance = |&row: &u32| ordered_sum(table.width, |at| (self.offset(row, at) - medians[at]).abs());
        rows.into_iter().min_by_key(|row| distance(row).to_bits())
    }

    /// The reaches from `anchor` to the family's extremes, within the parent's room.
    fn side(&self, feature: usize, anchor: u32, family: &[u32]) -> Side {
        let own = self.offset(anchor, feature);
        let offsets = family.iter().map(|&row| self.offset(row, feature));
        let (low, high) = offsets.fold((own, own), |(low, high), next| (low.min(next), high.max(next)));
        let outer = self.parent.sides.binary_search_by_key(&feature, |side| side.feature).ok();
        let outer = outer.map(|at| self.parent.sides[at]);
        let reach = |spread: f32, room: Option<f64>| {
            let room = room.filter(|&room| room > 0.0).unwrap_or(f64::INFINITY);
            f64::from(spread + MARGIN as f32).min(room).max(MARGIN)
        };
        Side {
            feature,
            below: reach(own - low, outer.map(|outer| f64::from(own) + outer.below)),
            above: reach(high - own, outer.map(|outer| outer.above - f64::from(own))),
        }
    }

    /// Whether the box would take all the good rows. The parent has just covered them, so it scores 1 on each.
    fn eats_parent(&self, anchor: u32, sides: &[Side]) -> bool {
        let is_taken = |&row: &u32| {
            let squared_excess = |side: &Side| {
                let [own, cell] = [anchor, row].map(|row| f64::from(self.offset(row, side.feature)));
                let excess = (own - side.below - cell).max(cell - (own + side.above)).max(0.0);
                excess * excess
            };
            libm::exp(-sides.iter().map(squared_excess).sum::<f64>().sqrt() / GATE_SOFTNESS) >= 1.0
        };
        !self.good.is_empty() && self.good.iter().all(is_taken)
    }
}
