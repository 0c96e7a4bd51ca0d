//! The work on one node: summing it up, asking for its split, and dividing its rows.

use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use tree_core::tree::Stats;
use tree_core::{Result, Seed};

use super::Splitter;
use super::division::Division;
use super::partition::Partition;
use super::subtree::Subtree;
use crate::Scratch;
use crate::blocks::Sums;
use crate::node::{Context, Frame, Gathered, Node, NodeRows, OrderDealer, Orders, Shortlist};

/// A smaller node is split in about the time that it takes to read the clock for a deadline.
const ROWS_PER_CHECK: usize = 8;

/// A node that has rows, and nothing else yet.
pub(super) struct Pending<'a, P> {
    /// `None` for the whole sample's, which spares most nodes an atomic count.
    frame: Option<Arc<Frame<'a>>>,
    /// Which of its subtree's links is to lead to it.
    pub link: usize,
    /// Its part of its task's rows.
    pub rows: Range<usize>,
    pub depth: usize,
    seed: Seed,
    path: P,
    aids: Aids,
}

/// What makes a node's search quick. Each is empty unless it came from the parent's, or the node has made it.
#[derive(Default)]
struct Aids {
    histograms: Vec<i64>,
    coarse_sums: Vec<Sums>,
    orders: Orders,
}

impl<'a, P: Default> Pending<'a, P> {
    pub fn root(context: &Context<'a>) -> Self {
        let sample = context.sample;
        Self {
            frame: None,
            link: 0,
            rows: 0..sample.rows().len(),
            depth: 0,
            seed: sample.seed(),
            path: P::default(),
            aids: Aids::default(),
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
    /// The frame of the whole sample.
    pub frame: Frame<'a>,
    /// Whether to record the node where each row stops.
    pub records_rows: bool,
}

impl<'a, S: Splitter> Expander<'a, S> {
    fn frame_or_whole<'f>(&'f self, own: &'f Option<Arc<Frame<'a>>>) -> &'f Frame<'a> {
        own.as_deref().unwrap_or(&self.frame)
    }

    /// Records `node` as a leaf of `subtree`, and returns its position there and whether it may be split.
    pub fn open(
        &self,
        node: &mut Pending<'a, S::Path>,
        rows: &[u32],
        subtree: &mut Subtree,
        buffers: &mut WorkerBuffers,
    ) -> (u32, bool) {
        let (context, gathered) = (self.context, &mut buffers.gathered);
        gathered.load(context, self.frame_or_whole(&node.frame), rows);
        let (at, counts) = subtree.add(gathered.counts(context.sample.quantum()), gathered.counted_rows);
        let stats = gathered.moments(context).map_or(Stats::Classes(counts), Stats::Moments);
        let is_leaf = gathered.is_pure
            || !context.limits.may_split(node.depth, gathered.counted_rows)
            || context.limits.pruning.is_some_and(|pruning| pruning.is_sure_to_close(stats))
            || !counts.is_empty() && self.splitter.stop(counts);
        if is_leaf {
            buffers.dealer.take_back(&mut node.aids.orders);
        }
        (at, !is_leaf)
    }

    /// The impurity times weight of the node that was last opened, which is `at` in `subtree`.
    pub fn cost(&self, subtree: &Subtree, at: u32, buffers: &WorkerBuffers) -> f64 {
        let stats =
            buffers.gathered.moments(self.context).map_or(Stats::Classes(subtree.counts(at)), Stats::Moments);
        stats.cost(self.splitter.criterion())
    }

    /// Records that these `rows` of `node` go no further. It is `at` in `subtree`.
    pub fn stop(&self, node: &Pending<'a, S::Path>, rows: &[u32], subtree: &mut Subtree, at: u32) {
        if self.records_rows {
            let frame = self.frame_or_whole(&node.frame);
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
        self.prepare(node, rows, buffers, scratch)?;
        let Some(division) = self.choose_division(node, rows, buffers, scratch) else {
            buffers.dealer.take_back(&mut node.aids.orders);
            return Ok(None);
        };
        buffers.partition.arrange(rows, &division, self.splitter.row_order());

        let (first_child, mut start) = (children.len(), node.rows.start);
        children.extend(buffers.partition.ends.iter().enumerate().map(|(branch, end)| Pending {
            frame: node.frame.clone(),
            link: 0,
            rows: std::mem::replace(&mut start, node.rows.start + end)..node.rows.start + end,
            depth: node.depth + 1,
            seed: node.seed.child(branch),
            path: node.path.clone(),
            aids: Aids::default(),
        }));
        if let [first, second] = &mut children[first_child..] {
            self.hand_down(node, rows, buffers, [&mut first.aids, &mut second.aids]);
        }
        buffers.dealer.take_back(&mut node.aids.orders);
        Ok(Some(division))
    }

    /// Gives a node a compact frame, and the aids that suit its size.
    fn prepare(
        &self,
        node: &mut Pending<'a, S::Path>,
        rows: &mut [u32],
        buffers: &mut WorkerBuffers,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let Context { sample, limits, layout, coarse, ordering, few_values, .. } = self.context;
        let Pending { frame: own_frame, depth, seed, aids, .. } = node;
        if rows.len() >= ROWS_PER_CHECK || *depth == 0 {
            sample.cancel().check()?;
        }
        if !aids.orders.all().is_empty() || few_values.serves(rows.len(), buffers.gathered.weight) {
            (aids.histograms, aids.coarse_sums) = Default::default();
            return Ok(());
        }
        let mut frame = self.frame_or_whole(own_frame);
        if let (Some(coarse), 0) = (coarse, *depth) {
            aids.coarse_sums = coarse.sum(sample, frame, rows);
        }
        let n_unread =
            coarse.as_ref().filter(|_| !aids.coarse_sums.is_empty()).map_or(0, |coarse| coarse.n_columns);
        // A copy, or a sort, pays only if several levels will read it.
        let has_levels = *depth + 2 < limits.max_depth;
        if has_levels && frame.is_too_sparse_for(rows.len(), limits.features_per_split - n_unread) {
            let keeps_sources = self.records_rows || !few_values.blocks.is_empty() || n_unread > 0;
            let copy = Arc::new(frame.compact(rows, keeps_sources));
            frame = own_frame.insert(copy);
        }
        if has_levels && n_unread == 0 && rows.len() <= ordering.most_rows {
            aids.histograms = Vec::new();
            aids.orders = buffers
                .dealer
                .sort(&NodeRows::new(self.context, frame, rows, &buffers.gathered, *seed, &[]), scratch);
        } else if aids.histograms.is_empty() {
            aids.histograms = layout.build(frame, rows);
        }
        Ok(())
    }

    /// Gives a split node's two children their aids, if they may be split in turn.
    fn hand_down(
        &self,
        node: &mut Pending<'a, S::Path>,
        rows: &[u32],
        WorkerBuffers { partition, dealer, .. }: &mut WorkerBuffers,
        [first, second]: [&mut Aids; 2],
    ) {
        let Context { sample, limits, layout, coarse, ordering, .. } = self.context;
        if node.depth + 1 >= limits.max_depth || partition.ends[1] < rows.len() || rows.len() <= 2 {
            return;
        }
        let (own, frame) = (&mut node.aids, self.frame_or_whole(&node.frame));
        let children = rows.split_at(partition.ends[0]).into();
        if !own.histograms.is_empty() {
            [first.histograms, second.histograms] =
                layout.of_children(take(&mut own.histograms), frame, children);
        }
        if let Some(coarse) = coarse.as_ref().filter(|_| !own.coarse_sums.is_empty()) {
            [first.coarse_sums, second.coarse_sums] =
                coarse.of_children(take(&mut own.coarse_sums), (sample, frame), children);
        }
        if !own.orders.all().is_empty() {
            [first.orders, second.orders] =
                dealer.deal(take(&mut own.orders), partition.branches(rows.len()), ordering.features.len());
        }
    }

    /// If it rules out few columns, as in noise, the sums are dropped, so that the children do without.
    fn shortlist(&self, node: &Node<'_>, sums: &mut Vec<Sums>) -> Option<Shortlist> {
        let coarse = self.context.coarse.as_ref().filter(|_| !sums.is_empty())?;
        let shortlist = Shortlist::new(node, coarse, sums);
        if 2 * shortlist.n_ruled_out() < coarse.n_columns {
            *sums = Vec::new();
        }
        Some(shortlist)
    }

    /// Asks the splitter, and leaves each row's branch in the partition.
    fn choose_division(
        &self,
        pending: &mut Pending<'a, S::Path>,
        rows: &[u32],
        WorkerBuffers { gathered, partition, .. }: &mut WorkerBuffers,
        scratch: &mut Scratch,
    ) -> Option<Division> {
        let Pending { frame, seed, path, aids: Aids { histograms, coarse_sums, orders }, .. } = pending;
        gathered.prepare_search();
        let mut rows =
            NodeRows::new(self.context, self.frame_or_whole(frame), rows, gathered, *seed, histograms);
        rows.orders = orders.all();
        let mut node = Node::new(rows, gathered);
        let shortlist = self.shortlist(&node, coarse_sums);
        node.rows.shortlist = shortlist.as_ref();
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
