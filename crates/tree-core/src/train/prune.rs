//! Every way of turning subtrees into leaves: limits, a price per condition, and a budget of conditions.

use crate::tree::{Criterion, NodeId, Stats, UnprunedTree};

/// What a node costs as a leaf.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LeafCost {
    /// Its training errors.
    Errors,
    /// Its impurity times its weight. This spares splits that part probabilities without changing the majority.
    Impurity(Criterion),
}

impl LeafCost {
    fn of(self, stats: Stats<'_>) -> f64 {
        match self {
            Self::Errors => stats.errors(),
            Self::Impurity(criterion) => stats.cost(criterion),
        }
    }
}

/// Cost-complexity pruning: a subtree stays only if it lowers the leaves' costs by more than `price` per condition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pruning {
    /// What a leaf costs.
    pub cost: LeafCost,
    /// What a condition costs.
    pub price: f64,
}

impl Pruning {
    /// Whether a node will become a leaf whatever grows below it. The margin allows for rounding.
    pub fn is_sure_to_close(&self, stats: Stats<'_>) -> bool {
        self.cost.of(stats) <= 0.999 * self.price
    }
}

/// An [`UnprunedTree`] with some nodes marked to become leaves.
#[derive(Clone, Debug)]
pub struct Pruner<'a> {
    tree: &'a UnprunedTree,
    closed: Vec<bool>,
}

impl<'a> Pruner<'a> {
    /// Starts by closing the nodes that may not be split. A tree grown under looser limits thus becomes the tree that
    /// these would have grown.
    pub(super) fn new(tree: &'a UnprunedTree, may_split: impl Fn(usize, f64) -> bool) -> Self {
        let mut closed = Vec::with_capacity(tree.n_nodes());
        let (mut depth, mut level_end, mut next_level_end) = (0, 1, 1);
        for (&rows, at) in tree.counted_rows.iter().zip(0..) {
            if at == level_end {
                (depth, level_end) = (depth + 1, next_level_end);
            }
            next_level_end = next_level_end.max(tree.children(at).end);
            closed.push(!may_split(depth, rows));
        }
        Self { tree, closed }
    }

    /// The whole tree.
    pub fn tree(&self) -> &'a UnprunedTree {
        self.tree
    }

    /// Closes each node for which `stop` is true.
    pub fn close_where(&mut self, stop: impl Fn(NodeId) -> bool) {
        self.closed.iter_mut().zip(0..).for_each(|(closed, at)| *closed = *closed || stop(at));
    }

    /// Bottom up, closes each subtree that is not worth its price.
    pub fn prune(&mut self, pruning: Pruning) {
        self.prune_at(&self.costs(pruning.cost), pruning.price);
    }

    fn costs(&self, cost: LeafCost) -> Vec<f64> {
        (0..self.tree.n_nodes() as NodeId).map(|at| cost.of(self.tree.stats.of(at))).collect()
    }

    fn prune_at(&mut self, costs: &[f64], price: f64) {
        // Cost and conditions stay apart, so that whole counts are compared without rounding.
        let mut subtrees: Vec<(f64, usize)> = costs.iter().map(|&cost| (cost, 0)).collect();
        for at in (0..costs.len()).rev() {
            let children = self.tree.children(at as NodeId);
            if !self.closed[at] && !children.is_empty() {
                let below = &subtrees[children.start as usize..children.end as usize];
                let cost: f64 = below.iter().map(|subtree| subtree.0).sum();
                let size = self.tree.splits.size(at as NodeId)
                    + below.iter().map(|subtree| subtree.1).sum::<usize>();
                if costs[at] - cost > price * size as f64 {
                    subtrees[at] = (cost, size);
                    continue;
                }
            }
            self.closed[at] = true;
        }
    }

    /// For each node, at how many of the ascending `prices` it is still a split of the pruned tree. A price of 0 prunes
    /// nothing.
    pub(super) fn path(mut self, cost: LeafCost, prices: &[f64]) -> Vec<usize> {
        let (costs, mut survived) = (self.costs(cost), vec![0; self.tree.n_nodes()]);
        for &price in prices {
            if price > 0.0 {
                self.prune_at(&costs, price);
            }
            for (at, survived) in survived.iter_mut().enumerate() {
                let children = self.tree.children(at as NodeId);
                if self.closed[at] {
                    self.closed[children.start as usize..children.end as usize].fill(true);
                } else {
                    *survived += usize::from(!children.is_empty());
                }
            }
            if self.closed[0] {
                break;
            }
        }
        survived
    }

    /// Keeps the subtree of least cost that has at most `max_size` conditions, and of those the smallest.
    pub(super) fn fit_within(&mut self, max_size: usize, cost: LeafCost) {
        let (tree, costs) = (self.tree, self.costs(cost));
        // Bottom up: the least cost of each node's subtree, for each budget up to what it could use.
        let mut least: Vec<Vec<f64>> = costs.iter().map(|&cost| vec![cost]).collect();
        for at in (0..costs.len()).rev().filter(|&at| !self.closed[at]) {
            let (children, size) = (tree.children(at as NodeId), tree.splits.size(at as NodeId));
            if !children.is_empty() && size <= max_size {
                let below = children.fold(vec![0.0], |sum, child| {
                    share_budget(&sum, &least[child as usize], max_size - size)
                });
                least[at] = std::iter::repeat_n(costs[at], size)
                    .chain(below.iter().map(|&cost| cost.min(costs[at])))
                    .collect();
            }
        }
        // Top down: divide each budget among the children as the least cost did.
        let mut budgets = vec![0; costs.len()];
        budgets[0] = max_size;
        for at in 0..costs.len() {
            let best = least[at][budgets[at].min(least[at].len() - 1)];
            let size = tree.splits.size(at as NodeId);
            let Some(mut budget) =
                least[at].iter().position(|&cost| cost == best).filter(|&budget| budget > 0)
            else {
                self.closed[at] = true;
                continue;
            };
            budget -= size;
            let mut before = vec![vec![0.0]];
            for child in tree.children(at as NodeId) {
                before.push(share_budget(&before[before.len() - 1], &least[child as usize], budget));
            }
            for (child, others) in tree.children(at as NodeId).zip(&before).rev() {
                let own = &least[child as usize];
                let total = |taken: &usize| own[*taken] + others[(budget - taken).min(others.len() - 1)];
                let taken =
                    (0..own.len().min(budget + 1)).min_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(0);
                (budgets[child as usize], budget) = (taken, budget - taken);
            }
        }
    }

    /// The tree that remains; `None` if that is all of it.
    pub(super) fn apply(&self) -> Option<UnprunedTree> {
        let cuts = |(&closed, at): (&bool, NodeId)| closed && self.tree.splits.test(at).is_some();
        self.closed.iter().zip(0..).any(cuts).then(|| self.tree.without_subtrees(&self.closed))
    }
}

/// The least sum of two subtrees' costs for each budget up to `most`, given each one's least cost by budget.
fn share_budget(first: &[f64], second: &[f64], most: usize) -> Vec<f64> {
    let mut sums = vec![f64::INFINITY; (first.len() + second.len() - 1).min(most + 1)];
    for (taken, first) in first.iter().enumerate().take(sums.len()) {
        sums[taken..].iter_mut().zip(second).for_each(|(sum, second)| *sum = sum.min(first + second));
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::params::CommonParams;
    use crate::tree::{Condition, Splits, Test};
    use crate::{Dataset, Preset, Seed, Table};

    const COST: LeafCost = LeafCost::Errors;

    /// A full tree of depth 3 over 16 random numbers.
    fn random_tree(mut random: Seed) -> UnprunedTree {
        let targets = (0..16).map(|_| random.below(100) as f64).collect();
        let set = Dataset::from_numbers(&Table::new().column("x", 0..16).unwrap(), targets, None)
            .unwrap()
            .train_set()
            .unwrap();
        let sample = crate::data::Sample::new(
            &set,
            set.columns(),
            &CommonParams::new(Preset::Published),
            Default::default(),
        )
        .unwrap();
        let mut splits = Splits::default();
        [7.5, 3.5, 11.5, 1.5, 5.5, 9.5, 13.5]
            .into_iter()
            .for_each(|cut| splits.push(Some(Test::If(Condition::at_most(0, cut, false)))));
        (0..8).for_each(|_| splits.push(None));
        UnprunedTree::from_splits(splits, &sample).unwrap()
    }

    fn cost_and_size(tree: &UnprunedTree) -> (f64, usize) {
        let leaves = (0..tree.n_nodes() as NodeId).filter(|&at| tree.children(at).is_empty());
        (leaves.map(|at| COST.of(tree.stats.of(at))).sum(), tree.n_nodes() / 2)
    }

    fn pruned(tree: &UnprunedTree, prune: impl Fn(&mut Pruner<'_>)) -> (f64, usize) {
        let mut pruner = Pruner::new(tree, |_, _| true);
        prune(&mut pruner);
        cost_and_size(pruner.apply().as_ref().unwrap_or(tree))
    }

    #[test]
    fn prices_and_budgets_find_the_best_of_all_subtrees() {
        for seed in 0..40 {
            let tree = random_tree(Seed::new(seed));
            let all: Vec<_> = (0..128)
                .map(|closed| pruned(&tree, |pruner| pruner.close_where(|at| closed >> at & 1 == 1)))
                .collect();
            for max_size in 1..9 {
                let (cost, size) = pruned(&tree, |pruner| pruner.fit_within(max_size, COST));
                assert!(
                    size <= max_size && all.iter().all(|other| other.1 > max_size || other.0 > cost - 1e-9)
                );
            }
            let prices = [0.0, 100.0, 700.0, 2000.0];
            let path = Pruner::new(&tree, |_, _| true).path(COST, &prices);
            for (step, &price) in prices.iter().enumerate().skip(1) {
                let (cost, size) = pruned(&tree, |pruner| pruner.prune(Pruning { cost: COST, price }));
                assert!(
                    all.iter()
                        .all(|other| other.0 + price * other.1 as f64 > cost + price * size as f64 - 1e-9)
                );
                assert_eq!(path.iter().filter(|&&survived| survived > step).count(), size);
            }
        }
    }
}
