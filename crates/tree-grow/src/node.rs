//! A node's rows with their labels.

use tree_core::data::ClassId;
use tree_core::tree::Count;

use crate::frame::Frame;
use crate::impurity::{LIGHT_NODE, Terms, with_terms};
use crate::scratch::slots;
use crate::{NodeRows, TIE};

/// A node that may be split. Its classes are numbered from 0 among those present, in their usual order, so that
/// work per class is spent only on them.
pub struct Node<'a> {
    /// Everything but the labels.
    pub rows: NodeRows<'a>,
    pub(crate) classes: &'a [u32],
    pub(crate) class_ticks: &'a [i64],
    /// Each class's number in the task.
    pub(crate) present: &'a [ClassId],
    /// With two classes in a light node: each row's weight, below its weight in the second class.
    pub(crate) pairs: Option<&'a [u64]>,
    /// Impurity times weight.
    pub(crate) cost: f64,
}

impl<'a> Node<'a> {
    pub(crate) fn new(rows: NodeRows<'a>, labels: &'a Labels, pairs: &'a mut Vec<u64>) -> Self {
        let (classes, class_ticks) = (&labels.classes[..rows.rows.len()], &labels.class_ticks[..]);
        let pairs = (class_ticks.len() == 2 && rows.total < LIGHT_NODE).then(|| {
            let pairs = slots(pairs, classes.len());
            pack_pairs(classes, rows.ticks, pairs);
            &*pairs
        });
        let mut node = Self { rows, classes, class_ticks, present: &labels.present, pairs, cost: 0.0 };
        node.cost = with_terms!(node, terms => cost_of(terms, class_ticks, rows.total));
        node
    }

    /// The same node with another [least weight of a branch](NodeRows::least_leaf_ticks).
    pub fn with_least_leaf(&self, least_leaf: i64) -> Self {
        Self { rows: NodeRows { least_leaf, ..self.rows }, ..*self }
    }

    /// Each row's class, in the node's order of rows.
    pub fn classes(&self) -> &'a [u32] {
        self.classes
    }

    /// The weight of each class.
    pub fn class_ticks(&self) -> &'a [i64] {
        self.class_ticks
    }

    /// The node's impurity, which is also the greatest gain possible.
    pub fn impurity(&self) -> f64 {
        self.cost / self.rows.total as f64
    }

    /// Gains closer than this are equal. It is [`TIE`], plus what entropy's fixed point can lose.
    pub fn tie(&self) -> f64 {
        TIE + self.rows.fit.impurity.rounding(self.class_ticks.len()) / self.rows.total as f64
    }
}

fn cost_of<T: Terms>(terms: T, class_ticks: &[i64], total: i64) -> f64 {
    terms.cost(total as f64, T::to_float(terms.sum(class_ticks)))
}

/// The labels and weights of the node in hand, gathered once for all its columns.
#[derive(Default)]
pub(crate) struct Labels {
    classes: Vec<u32>,
    ticks: Vec<i64>,
    present: Vec<ClassId>,
    class_ticks: Vec<i64>,
    /// One slot per class of the task, all zero between nodes.
    tally: Vec<i64>,
}

impl Labels {
    pub fn load(&mut self, frame: &Frame<'_>, rows: &[u32], n_classes: usize) {
        let classes = slots(&mut self.classes, rows.len());
        classes.iter_mut().zip(rows).for_each(|(class, &row)| *class = frame.labels[row as usize]);
        // Unweighted frames share one run of ones, which only ever grows.
        self.ticks.resize(self.ticks.len().max(rows.len()), 1);
        let ticks = &mut self.ticks[..rows.len()];
        if let Some(all) = &frame.ticks {
            ticks.iter_mut().zip(rows).for_each(|(ticks, &row)| *ticks = all[row as usize]);
        }
        self.present.clear();
        self.class_ticks.clear();
        if n_classes <= 2 {
            for (class, ticks) in (0..).zip(tally_two(classes, ticks)).filter(|(_, ticks)| *ticks > 0) {
                self.present.push(class);
                self.class_ticks.push(ticks);
            }
            return;
        }
        let tally = slots(&mut self.tally, n_classes);
        classes.iter().zip(&*ticks).for_each(|(&class, ticks)| tally[class as usize] += ticks);
        if n_classes <= 4 * rows.len() {
            self.present.extend((0..n_classes as ClassId).filter(|&class| tally[class as usize] > 0));
        } else {
            self.present.extend(&*classes);
            self.present.sort_unstable();
            self.present.dedup();
        }
        for (&class, number) in self.present.iter().zip(0..) {
            self.class_ticks.push(std::mem::replace(&mut tally[class as usize], number));
        }
        classes.iter_mut().for_each(|class| *class = tally[*class as usize] as u32);
        self.present.iter().for_each(|&class| tally[class as usize] = 0);
    }

    pub fn ticks(&self, n_rows: usize) -> &[i64] {
        &self.ticks[..n_rows]
    }

    pub fn total_ticks(&self) -> i64 {
        self.class_ticks.iter().sum()
    }

    pub fn counts(&self, tick: f64) -> impl Iterator<Item = Count> {
        self.present
            .iter()
            .zip(&self.class_ticks)
            .map(move |(&class, &ticks)| Count { class, weight: ticks as f64 * tick })
    }
}

tree_core::vectorized! {
    fn tally_two(classes: &[u32], ticks: &[i64]) -> [i64; 2] {
        let (mut all, mut second) = (0, 0);
        for (&class, &ticks) in classes.iter().zip(ticks) {
            all += ticks;
            second += ticks & -i64::from(class);
        }
        [all - second, second]
    }

    fn pack_pairs(classes: &[u32], ticks: &[i64], pairs: &mut [u64]) {
        for ((pair, &class), &ticks) in pairs.iter_mut().zip(classes).zip(ticks) {
            *pair = (ticks | (ticks & -i64::from(class)) << 32) as u64;
        }
    }
}
