//! The best subtree of every size, and how a parent's follow from its children's.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::tree::{Splits, Test};

/// Gains closer than this, in rows, are equal, and the smaller tree wins.
const TIE: f64 = 1e-9;

/// `None` is a leaf. The subtrees of different sizes share what they have in common.
type Subtree = Option<Arc<Branching>>;

struct Branching {
    test: Test,
    children: Vec<Subtree>,
}

/// For each budget of conditions from 0 up, the subtree of one node that gains most, and its gain.
#[derive(Clone)]
pub(super) struct Frontier {
    best: Vec<(f64, Subtree)>,
}

impl Default for Frontier {
    /// The node as a leaf.
    fn default() -> Self {
        Self { best: vec![(0.0, None)] }
    }
}

impl Frontier {
    /// The subtrees of at most `max_size` conditions that start with `test`, which itself gains `gain`.
    pub fn of_split(test: &Test, gain: f64, children: &[Self], max_size: usize) -> Self {
        let mut frontier = Self::default();
        let Some(spare) = max_size.checked_sub(test.size()).filter(|_| test.size() > 0) else {
            return frontier;
        };
        // A knapsack: for each child and budget, the most that it and those before it gain, and its own part.
        let mut shares: Vec<Vec<(f64, usize)>> = Vec::with_capacity(children.len());
        for child in children {
            let before = shares.last().map_or(&[(0.0, 0)][..], Vec::as_slice);
            let mut sums = vec![
                (f64::NEG_INFINITY, 0);
                (before.len() + child.best.len() - 1).min(spare.saturating_add(1))
            ];
            for (taken, (own, _)) in child.best.iter().enumerate().take(sums.len()) {
                for (sum, (others, _)) in sums[taken..].iter_mut().zip(before) {
                    if own + others > sum.0 {
                        *sum = (own + others, taken);
                    }
                }
            }
            shares.push(sums);
        }
        frontier.best.resize(test.size(), (0.0, None));
        for (budget, (below, _)) in shares[children.len() - 1].iter().enumerate() {
            let smaller = &frontier.best[frontier.best.len() - 1];
            if gain + below <= smaller.0 + TIE {
                frontier.best.push(smaller.clone());
                continue;
            }
            let (mut left, mut chosen) = (budget, vec![None; children.len()]);
            for ((slot, child), shares) in chosen.iter_mut().zip(children).zip(&shares).rev() {
                slot.clone_from(&child.best[shares[left].1].1);
                left -= shares[left].1;
            }
            frontier
                .best
                .push((gain + below, Some(Arc::new(Branching { test: test.clone(), children: chosen }))));
        }
        frontier
    }

    /// The better of the two at each budget.
    pub fn or(self, other: Self) -> Self {
        let better = |budget: usize| {
            let (own, other) = (self.within(budget), other.within(budget));
            if other.0 > own.0 + TIE { other.clone() } else { own.clone() }
        };
        Self { best: (0..self.best.len().max(other.best.len())).map(better).collect() }
    }

    fn within(&self, budget: usize) -> &(f64, Subtree) {
        &self.best[budget.min(self.best.len() - 1)]
    }

    /// The most that a subtree gains within a budget.
    pub fn gain(&self, budget: usize) -> f64 {
        self.within(budget).0
    }

    pub fn greatest_gain(&self) -> f64 {
        self.gain(usize::MAX)
    }

    /// The subtree of at most `max_size` conditions that gains most once each has paid `price`.
    pub fn best_tree(&self, max_size: usize, price: f64) -> Splits {
        let net = |budget: usize| self.gain(budget) - price * budget as f64;
        let better = |best, budget| if net(budget) > net(best) + TIE { budget } else { best };
        let budget = (1..=max_size.min(self.best.len() - 1)).fold(0, better);
        let (mut splits, mut pending) = (Splits::default(), VecDeque::from([&self.best[budget].1]));
        while let Some(subtree) = pending.pop_front() {
            splits.push(subtree.as_ref().map(|branching| branching.test.clone()));
            pending.extend(subtree.iter().flat_map(|branching| &branching.children));
        }
        splits
    }
}
