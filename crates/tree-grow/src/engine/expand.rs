//! The work on one node: summing it up, asking for its split, and dividing its rows.

use std::ops::Range;
use std::sync::Arc;

use tree_core::tree::Stats;
use tree_core::{Result, Seed};

use super::Splitter;
use super::division::Division;
use super::partition::Partition;
use super::subtree::Subtree;
use crate::Scratch;
use crate::node::{Context, Frame, Gathered, Node, NodeRows, OrderDealer, Orders};

/// A node that has rows, and nothing else yet.
pub(super) struct Pending<'a, P> {
    pub frame: Arc<Frame<'a>>,
    /// Its part of its task's rows.
    pub rows: Range<usize>,
    pub depth: usize,
    seed: Seed,
    path: P,
    /// Empty unless they came from the parent's.
    histograms: Vec<i64>,
    orders: Orders,
}

impl<'a, P: Default> Pending<'a, P> {
    pub fn root(context: &Context<'a>) -> Self {
        let (frame, sample) = (Arc::new(Frame::new(context.sample)), context.sample);
        Self {
            frame,
            rows: 0..sample.rows().len(),
            depth: 0,
            seed: sample.seed(),
            path: P::default(),
            histograms: Vec::new(),
            orders: Orders::default(),
        }
    }
}

/// The buffers of the thread that works on a node.
#[derive(Default)]
pub(super) struct WorkerBuffers {
    gathered: Gathered,
    partition: Partition,
    dealer: OrderDealer,
}

pub(super) struct Expander<'a, S> {
    pub context: &'a Context<'a>,
    pub splitter: &'a S,
    /// Whether to record the node where each row stops.
    pub records_rows: bool,
}

impl<'a, S: Splitter> Expander<'a, S> {
    /// Records `node` as a leaf of `subtree`, and returns its position there and whether it may be split.
    pub fn open(
        &self,
        node: &mut Pending<'a, S::Path>,
        rows: &[u32],
        subtree: &mut Subtree,
        buffers: &mut WorkerBuffers,
    ) -> (u32, bool) {
        let (context, gathered) = (self.context, &mut buffers.gathered);
        gathered.load(context, &node.frame, rows);
        let (at, counts) = subtree.add(gathered.counts(context.sample.quantum()), gathered.counted_rows);
        let stats = gathered.moments(context).map_or(Stats::Classes(counts), Stats::Moments);
        let is_leaf = gathered.is_pure
            || !context.limits.may_split(node.depth, gathered.counted_rows)
            || context.limits.pruning.is_some_and(|pruning| pruning.is_sure_to_close(stats))
            || !counts.is_empty() && self.splitter.stop(counts);
        if is_leaf {
            buffers.dealer.take_back(&mut node.orders);
        }
        (at, !is_leaf)
    }

    /// The impurity times weight of the node that was last opened, which is `at` in `subtree`.
    pub fn cost(&self, subtree: &Subtree, at: u32, buffers: &WorkerBuffers) -> f64 {
        let stats =
            buffers.gathered.moments(self.context).map_or(Stats::Classes(subtree.counts(at)), Stats::Moments);
        stats.cost(self.splitter.criterion())
    }

    /// Records that `rows`, of this frame, go no further than the node `at`.
    pub fn stop(&self, frame: &Frame<'_>, rows: &[u32], subtree: &mut Subtree, at: u32) {
        if self.records_rows {
            subtree.stops.extend(rows.iter().map(|&row| (frame.source(row), at)));
        }
    }

    /// Splits the node that was last opened, and groups its `rows` by child. The children are added to `children`.
    pub fn split(
        &self,
        node: &mut Pending<'a, S::Path>,
        rows: &mut [u32],
        (buffers, scratch): (&mut WorkerBuffers, &mut Scratch),
        children: &mut Vec<Pending<'a, S::Path>>,
    ) -> Result<Option<Division>> {
        let Context { sample, limits, layout, .. } = self.context;
        let is_ordered = self.splitter.splits_by_gain() && rows.len() <= self.context.ordering.most_rows;
        if node.orders.all().is_empty() {
            sample.cancel().check()?;
            // A copy pays only if several levels will read it.
            let has_levels = node.depth + 2 < limits.max_depth;
            if has_levels && node.frame.is_too_sparse_for(rows.len(), limits.features_per_split) {
                node.frame = Arc::new(node.frame.compact(rows, self.records_rows));
            }
            if is_ordered && has_levels {
                node.histograms = Vec::new();
                let rows = NodeRows::new(self.context, &node.frame, rows, &buffers.gathered, node.seed, &[]);
                node.orders = buffers.dealer.sort(&rows, scratch);
            } else if node.histograms.is_empty() {
                node.histograms = layout.build(&node.frame, rows);
            }
        }
        let Some(division) = self.choose_division(node, rows, buffers, scratch) else {
            buffers.dealer.take_back(&mut node.orders);
            return Ok(None);
        };
        let partition = &mut buffers.partition;
        partition.arrange(rows, &division, self.splitter.row_order());

        let (mut histograms, mut orders) = <([Vec<i64>; 2], [Orders; 2])>::default();
        if let [middle, end] = partition.ends[..]
            && node.depth + 1 < limits.max_depth
            && end == rows.len()
            && end > 2
        {
            if !node.orders.all().is_empty() {
                orders = buffers.dealer.deal(
                    std::mem::take(&mut node.orders),
                    partition.branches(end),
                    self.context.ordering.features.len(),
                );
            } else {
                let parent = std::mem::take(&mut node.histograms);
                histograms = layout.of_children(parent, &node.frame, rows.split_at(middle).into());
            }
        }
        buffers.dealer.take_back(&mut node.orders);
        let (mut histograms, mut orders) = (histograms.into_iter(), orders.into_iter());
        let mut start = node.rows.start;
        children.extend(partition.ends.iter().enumerate().map(|(branch, end)| Pending {
            frame: Arc::clone(&node.frame),
            rows: std::mem::replace(&mut start, node.rows.start + end)..node.rows.start + end,
            depth: node.depth + 1,
            seed: node.seed.child(branch),
            path: node.path.clone(),
            histograms: histograms.next().unwrap_or_default(),
            orders: orders.next().unwrap_or_default(),
        }));
        Ok(Some(division))
    }

    /// Asks the splitter, and leaves each row's branch in the partition.
    fn choose_division(
        &self,
        pending: &mut Pending<'a, S::Path>,
        rows: &[u32],
        WorkerBuffers { gathered, partition, .. }: &mut WorkerBuffers,
        scratch: &mut Scratch,
    ) -> Option<Division> {
        let Pending { frame, seed, path, histograms, orders, .. } = pending;
        gathered.prepare_search();
        let mut rows = NodeRows::new(self.context, frame, rows, gathered, *seed, histograms);
        rows.orders = orders.all();
        let mut node = Node::new(rows, gathered);
        // Rules see only weights. Where rows are counted otherwise, a branch with too few raises the least weight.
        let first_path = node.rows.sizes.map(|_| path.clone());
        loop {
            let division = partition.assign(&node.rows, self.splitter.split(&node, path, scratch)?, scratch);
            let Some(too_light) = partition.weight_of_small_branch(&node.rows, &division) else {
                return Some(division);
            };
            let least = node.rows.least_leaf();
            node = node.with_least_leaf((too_light + 1).max(least + least / 4 + 1));
            *path = first_path.clone().filter(|_| node.rows.least_leaf() <= node.rows.weight() / 2)?;
        }
    }
}
