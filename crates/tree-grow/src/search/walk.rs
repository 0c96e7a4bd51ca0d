//! The best cut of a node that keeps its rows in order: one walk along each column.

use std::f64::consts::SQRT_2;
use std::mem::take;

use super::leader::{Leader, Otherwise};
use super::screen::Screen;
use crate::buffers::zeros;
use crate::node::{Impurity, Sides, Terms, position, rank, with_terms};
use crate::{Candidate, Node, NodeClasses, NodeResponse, Scratch};

/// The left side of a cut, as rows join it.
trait LeftSide {
    fn add(&mut self, position: usize);

    /// False only if the gain is below `least`. It spares the division that the gain needs.
    fn may_reach(&self, least: f64) -> bool;

    fn weight_and_gain(&self) -> (i64, f64);
}

/// For numbers, and for two classes under Gini impurity. A gain is the square of a side's excess over the node's mean,
/// divided by the product of the sides' weights.
#[derive(Clone, Copy)]
struct OfExcess<'a> {
    /// Each row's weight and excess.
    rows: &'a [[f64; 2]],
    whole: f64,
    weight: f64,
    excess: f64,
}

impl LeftSide for OfExcess<'_> {
    #[inline(always)]
    fn add(&mut self, position: usize) {
        let [weight, excess] = self.rows[position];
        (self.weight, self.excess) = (self.weight + weight, self.excess + excess);
    }

    #[inline(always)]
    fn may_reach(&self, least: f64) -> bool {
        self.excess * self.excess >= self.weight * least * (self.whole - self.weight)
    }

    #[inline(always)]
    fn weight_and_gain(&self) -> (i64, f64) {
        (self.weight as i64, self.excess * self.excess / (self.weight * (self.whole - self.weight)))
    }
}

struct OfClasses<'a, T: Terms> {
    node: &'a Node<'a>,
    terms: T,
    of_row: &'a [u32],
    weights: &'a [i64],
    sides: Sides<'a, T>,
}

impl<T: Terms> LeftSide for OfClasses<'_, T> {
    #[inline(always)]
    fn add(&mut self, position: usize) {
        self.sides.shift(self.of_row[position] as usize, self.weights[position]);
    }

    #[inline(always)]
    fn may_reach(&self, least: f64) -> bool {
        let (whole, left) = (self.node.rows.weight() as f64, self.sides.left_weight as f64);
        self.terms.costs_at_most(
            [left, whole - left],
            self.sides.sums().into(),
            self.node.cost - least * whole,
        )
    }

    #[inline(always)]
    fn weight_and_gain(&self) -> (i64, f64) {
        (self.sides.left_weight, self.sides.gain(self.node.cost, self.node.rows.weight()))
    }
}

impl Node<'_> {
    /// The split of greatest gain; of those that tie, the first feature's lowest.
    pub(crate) fn best_in_orders(
        &self,
        scratch: &mut Scratch,
        otherwise: Otherwise<'_>,
    ) -> Option<Candidate> {
        let (mut excesses, mut buffers) = (take(&mut scratch.excesses), take(&mut scratch.screen));
        self.list_excesses(&mut excesses);
        let leader = match self.response {
            NodeResponse::Classes(NodeClasses { of_row, totals, .. }) if excesses.is_empty() => {
                with_terms!(self.rows, terms => self.walk_all(scratch, otherwise, None, |feature, order, leader, scratch| {
                    let sides = Sides::new(terms, totals, zeros(&mut scratch.histogram.counts, totals.len()));
                    let weights = &self.rows.weights()[..of_row.len()];
                    self.walk(feature, order, leader, OfClasses { node: self, terms, of_row, weights, sides })
                }))
            }
            _ => {
                let empty =
                    OfExcess { rows: &excesses, whole: self.rows.weight() as f64, weight: 0.0, excess: 0.0 };
                let screen = Screen::new(self, &excesses, &mut buffers);
                self.walk_all(scratch, otherwise, screen, |feature, order, leader, _| {
                    self.walk(feature, order, leader, empty)
                })
            }
        };
        (scratch.excesses, scratch.screen) = (excesses, buffers);
        leader.into_candidate()
    }

    /// Lists the rows for [`OfExcess`], if that can measure this node's gains.
    fn list_excesses(&self, rows: &mut Vec<[f64; 2]>) {
        rows.clear();
        match (self.response, &self.rows.context.impurity) {
            (NodeResponse::Sums(sums), _) => {
                let scale = self.rows.context.scale.per_square.sqrt();
                let row = |&[weight, sum]: &[i64; 2]| {
                    [weight as f64, (sum as f64 - weight as f64 * sums.mean) * scale]
                };
                rows.extend(sums.pairs.iter().map(row));
            }
            (NodeResponse::Classes(NodeClasses { of_row, totals: &[first, second], .. }), Impurity::Gini) => {
                let per_weight =
                    [-second, first].map(|total| total as f64 / self.rows.weight() as f64 * SQRT_2);
                let row = |(&class, &weight): (&u32, &i64)| {
                    [weight as f64, weight as f64 * per_weight[class as usize % 2]]
                };
                rows.extend(of_row.iter().zip(self.rows.weights()).map(row));
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn walk_all(
        &self,
        scratch: &mut Scratch,
        otherwise: Otherwise<'_>,
        screen: Option<Screen<'_>>,
        walk: impl Fn(usize, &[u32], &mut Leader<'_>, &mut Scratch),
    ) -> Leader<'_> {
        let (n_rows, tie, ceiling) = (self.rows.rows.len(), self.tie(), self.impurity());
        let mut leader = Leader::new(self);
        self.rows.draw_features(scratch, |features, _, scratch| {
            let sifted =
                screen.map(|screen| screen.sift(&self.rows, features, tie, &mut scratch.rough_gains));
            leader.to_beat =
                sifted.as_ref().map_or(leader.to_beat, |sifted| sifted.reached.max(leader.to_beat));
            let mut usable = 0;
            for (at, &feature) in features.iter().enumerate() {
                if let Some(order) = self.rows.order(feature) {
                    let varies = rank(order[0]) != rank(order[n_rows - 1]);
                    usable += usize::from(varies);
                    if varies
                        && sifted
                            .as_ref()
                            .is_none_or(|sifted| f64::from(scratch.rough_gains[at]) >= sifted.least_rough)
                    {
                        walk(feature, &order[..n_rows], &mut leader, scratch);
                    }
                } else {
                    usable += usize::from(leader.ask(otherwise, feature, scratch));
                }
                if leader.to_beat > ceiling {
                    return features.len();
                }
            }
            usable
        });
        leader
    }

    #[inline(always)]
    fn walk(&self, feature: usize, order: &[u32], leader: &mut Leader<'_>, mut left: impl LeftSide) {
        let mut to_beat = leader.to_beat;
        for pair in order.windows(2) {
            left.add(position(pair[0]));
            if left.may_reach(to_beat) && rank(pair[0]) != rank(pair[1]) {
                let (weight, gain) = left.weight_and_gain();
                let code =
                    || self.rows.frame.columns[feature].get(self.rows.rows[position(pair[0])] as usize);
                leader.consider(feature, code, weight, gain);
                to_beat = leader.to_beat;
            }
        }
    }
}
