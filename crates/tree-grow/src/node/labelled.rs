//! A node's rows with their response.

use super::impurity::{Terms, with_terms};
use super::response::{Gathered, NodeResponse};
use super::rows::NodeRows;
use crate::TIE;

/// A node that may be split.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// Everything but the response.
    pub rows: NodeRows<'a>,
    /// What the rows are fitted to.
    pub response: NodeResponse<'a>,
    /// Impurity times weight.
    pub(crate) cost: f64,
    tie: f64,
}

impl<'a> Node<'a> {
    pub(crate) fn new(rows: NodeRows<'a>, gathered: &'a Gathered) -> Self {
        let (response, weight) = (gathered.response(), rows.weight() as f64);
        let (cost, tie) = match response {
            NodeResponse::Classes(classes) => {
                let cost = with_terms!(rows, terms => cost_of(terms, classes.totals, weight));
                (cost, TIE + rows.context.impurity.rounding(classes.totals.len(), rows.weight()) / weight)
            }
            NodeResponse::Sums(sums) => {
                // Each row's sum is off by up to a half, which moves a gain by that times the distance of the sides' means.
                let impurity = sums.cost / weight;
                let rounding = 2.0
                    * (impurity * rows.context.scale.per_square).sqrt()
                    * (sums.pairs.len() as f64 / weight);
                (sums.cost, TIE * impurity + rounding)
            }
        };
        Self { rows, response, cost, tie }
    }

    /// The same node with another [least weight of a branch](NodeRows::least_leaf).
    pub fn with_least_leaf(&self, least_leaf: i64) -> Self {
        Self { rows: NodeRows { least_leaf, ..self.rows }, ..*self }
    }

    /// The node's impurity, which is also the greatest gain possible.
    pub fn impurity(&self) -> f64 {
        self.cost / self.rows.weight() as f64
    }

    /// Gains closer than this are equal. It is [`TIE`], plus what fixed point can lose.
    #[inline]
    pub fn tie(&self) -> f64 {
        self.tie
    }

    /// What a gain of 1 stands for in the target's own units: its variance, or 1 for classes.
    pub(crate) fn gain_unit(&self) -> f64 {
        if let NodeResponse::Sums(_) = self.response { self.rows.context.scale.variance } else { 1.0 }
    }

    /// The bits per row that a gain saves. For classes that is the gain itself, which should be in entropy; for numbers
    /// it assumes normal errors.
    pub fn information(&self, gain: f64) -> f64 {
        match self.response {
            NodeResponse::Classes(_) => gain,
            NodeResponse::Sums(_) => -0.5 * libm::log2((1.0 - gain / self.impurity()).max(TIE)),
        }
    }

    /// The gain of sending the rows for which `goes_first` is true, by their position in the node, one way.
    pub fn gain_of(&self, goes_first: impl Fn(usize) -> bool) -> f64 {
        let first = self.rows.weights().iter().enumerate().filter(|(row, _)| goes_first(*row));
        let weight = self.rows.weight();
        match self.response {
            NodeResponse::Classes(classes) => {
                let mut totals = vec![0; classes.totals.len()];
                first.for_each(|(row, weight)| totals[classes.of_row[row] as usize] += weight);
                with_terms!(self.rows, terms => super::Sides::new(terms, classes.totals, &mut totals).gain(self.cost, weight))
            }
            NodeResponse::Sums(sums) => self.gain_of_sums(
                first.fold([0; 2], |[own, sum], (row, weight)| [own + weight, sum + sums.pairs[row][1]]),
            ),
        }
    }

    /// The gain of parting rows of this weight and sum from the rest.
    #[inline]
    pub(crate) fn gain_of_sums(&self, pair: [i64; 2]) -> f64 {
        let NodeResponse::Sums(sums) = self.response else { return 0.0 };
        self.rows.context.scale.gain(self.rows.weight() as f64, sums.mean, pair)
    }
}

fn cost_of<T: Terms>(terms: T, class_totals: &[i64], weight: f64) -> f64 {
    terms.cost(weight, T::to_float(terms.sum(class_totals)))
}
