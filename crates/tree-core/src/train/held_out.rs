//! How well each node of a tree predicts rows that it was not grown on, under several shrinkages at once.

use std::ops::Range;

use crate::data::{ClassId, Sample};
use crate::tree::{Moments, NodeId, NodeStats, RowsByNode, Stats, UnprunedTree, trust};

/// The shrinkages that are tried together.
pub(super) const N_SHRINKS: usize = 12;

/// One number for each shrinkage.
pub(super) type PerShrink = [f64; N_SHRINKS];

/// Held-out rows in a tree. Each node has an *entry* for each of their classes, or one for their numbers.
pub(super) struct HeldOut {
    pub rows: RowsByNode,
    pub stats: NodeStats,
}

/// What a node predicts for one entry: the class's probability, or the mean.
#[derive(Clone, Copy)]
struct Entry {
    output: ClassId,
    unshrunk: f64,
    estimates: PerShrink,
}

/// The entries of all nodes.
pub(super) struct NodeEstimates {
    entries: Vec<Entry>,
    ranges: Vec<Range<usize>>,
}

impl HeldOut {
    pub fn new(tree: &UnprunedTree, sample: &Sample<'_>) -> Self {
        let rows = RowsByNode::route(&tree.splits, sample.columns(), sample.rows());
        Self { stats: rows.stats(&tree.splits, sample), rows }
    }

    /// Top down, shrinks each node's prediction of its held-out rows. `train` is what the tree was grown on.
    pub fn estimates(&self, tree: &UnprunedTree, train: &Sample<'_>, shrinks: &PerShrink) -> NodeEstimates {
        let evidence = tree.evidence(train);
        let mut all = NodeEstimates { entries: Vec::new(), ranges: vec![0..0; tree.n_nodes()] };
        for output in outputs(self.stats.of(0)) {
            let unshrunk = mean(tree.stats.of(0), output).unwrap_or(0.0);
            all.entries.push(Entry { output, unshrunk, estimates: [unshrunk; N_SHRINKS] });
        }
        all.ranges[0] = 0..all.entries.len();
        for at in 0..tree.n_nodes() as NodeId {
            if all.ranges[at as usize].is_empty() || tree.children(at).is_empty() {
                continue;
            }
            let weight = evidence.as_ref().map_or_else(|| tree.stats.of(at).weight(), |own| own[at as usize]);
            let trusts = shrinks.map(|shrink| trust(shrink, weight));
            for child in tree.children(at) {
                let start = all.entries.len();
                for output in outputs(self.stats.of(child)) {
                    let parent = all.entries[all.position(at, output)];
                    let unshrunk = mean(tree.stats.of(child), output).unwrap_or(parent.unshrunk);
                    let step = unshrunk - parent.unshrunk;
                    let estimates =
                        std::array::from_fn(|shrink| parent.estimates[shrink] + step * trusts[shrink]);
                    all.entries.push(Entry { output, unshrunk, estimates });
                }
                all.ranges[child as usize] = start..all.entries.len();
            }
        }
        all
    }

    /// The loss of the root alone, and how much each node's split lowers it: log loss, or squared error.
    pub fn losses(
        &self,
        tree: &UnprunedTree,
        estimates: &NodeEstimates,
        least_probability: f64,
    ) -> (f64, Vec<PerShrink>) {
        let surprise =
            |entry: &Entry| entry.estimates.map(|estimate| -libm::log(estimate.max(least_probability)));
        let surprises: Vec<PerShrink> = if let NodeStats::Classes(_) = self.stats {
            estimates.entries.iter().map(surprise).collect()
        } else {
            Vec::new()
        };
        // The loss of the held-out rows that reach `rows`, if `predictor` predicted them.
        let loss = |rows: NodeId, predictor: NodeId| match self.stats.of(rows) {
            Stats::Classes(counts) => counts.iter().fold([0.0; N_SHRINKS], |sum: PerShrink, count| {
                let own = &surprises[estimates.position(predictor, count.class)];
                std::array::from_fn(|shrink| sum[shrink] + count.weight * own[shrink])
            }),
            Stats::Moments(Moments { weight: 0.0, .. }) => [0.0; N_SHRINKS],
            Stats::Moments(Moments { weight, mean, squared_error }) => estimates
                .of(predictor, 0)
                .map(|estimate| squared_error + weight * (mean - estimate) * (mean - estimate)),
        };
        let gain = |at| {
            tree.children(at).fold([0.0; N_SHRINKS], |sum: PerShrink, child| {
                let (before, after) = (loss(child, at), loss(child, child));
                std::array::from_fn(|shrink| sum[shrink] + before[shrink] - after[shrink])
            })
        };
        (loss(0, 0)[0], (0..tree.n_nodes() as NodeId).map(gain).collect())
    }
}

impl NodeEstimates {
    /// A node's prediction of one output, which a held-out row that reaches it must have.
    pub fn of(&self, at: NodeId, output: ClassId) -> &PerShrink {
        &self.entries[self.position(at, output)].estimates
    }

    fn position(&self, at: NodeId, output: ClassId) -> usize {
        let range = self.ranges[at as usize].clone();
        range.start + self.entries[range].partition_point(|entry| entry.output < output)
    }
}

/// The classes that some rows have, or 0 if they have numbers.
fn outputs(stats: Stats<'_>) -> impl Iterator<Item = ClassId> {
    let has_numbers = matches!(stats, Stats::Moments(moments) if moments.weight > 0.0);
    stats.counts().iter().map(|count| count.class).chain(has_numbers.then_some(0))
}

/// The frequency of a class, or the mean; `None` if there are no rows.
fn mean(stats: Stats<'_>, output: ClassId) -> Option<f64> {
    let weight = Some(stats.weight()).filter(|&weight| weight > 0.0)?;
    Some(match stats {
        Stats::Classes(counts) => counts
            .binary_search_by_key(&output, |count| count.class)
            .map_or(0.0, |at| counts[at].weight / weight),
        Stats::Moments(moments) => moments.mean,
    })
}
