//! The loop over the nodes of one boosted tree.

use rayon::prelude::*;
use tree_core::data::{Codes, Sample};
use tree_core::internal::Pool;
use tree_core::internal::bytewise::WORD;
use tree_core::params::Trend;
use tree_core::train::{BoostedTree, Round, StepGrower, StepNode};
use tree_core::tree::{Condition, NodeId, Test};
use tree_core::{Result, Seed};

use super::blocks::{Bins, Blocks, LANES, RowSet, Sums};
use super::gain::Scorer;
use super::masks::{self, number_rows};
use super::search::{Choice, Entry, Search};

/// A smaller tree is not worth waking another thread.
const PARALLEL_CELLS: usize = 1 << 18;
/// The words of a mask that one task works on: enough to pay for adding up the tasks' histograms.
const TASK_WORDS: usize = 256;
/// The most nodes that are split side by side. It bounds the memory for their histograms.
const MOST_AT_ONCE: usize = 32;
/// Smaller gains are rounding errors.
const LEAST_GAIN: f64 = 1e-12;

/// What CART's own parameters mean for a boosted tree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NewtonRules {
    pub max_leaves: Option<usize>,
    /// Whether a split on many categories pays for what they would gain by chance.
    pub discounts_chance: bool,
    /// Whether columns are not binned, so that thresholds lie midway between a node's own values.
    pub is_exact: bool,
}

/// Grows boosted trees on the columns of one sample, by CART's rule.
pub(crate) struct NewtonGrower {
    blocks: Blocks,
    /// Whether some column has too many values for a byte, and is searched in lists of rows.
    has_wide_columns: bool,
    all_rows: Vec<u64>,
    rules: NewtonRules,
    masks: Pool<Vec<u64>>,
    sums: Pool<Vec<Sums>>,
    scratch: Pool<Scratch>,
}

#[derive(Default)]
struct Scratch {
    bins: Vec<Bins>,
    rows: Vec<u32>,
    entries: Vec<Entry>,
    features: Vec<usize>,
}

/// A node that is a leaf so far.
struct Open {
    /// Its place among the records.
    record: usize,
    depth: usize,
    seed: Seed,
    /// All rows that reach it, and how many of them are sampled.
    mask: Vec<u64>,
    n_sampled: usize,
    total: i64,
    /// The least and the greatest value that monotone constraints allow.
    bounds: [f64; 2],
    /// Its best split with the gain, and the running sums that it was found in.
    split: Option<(Choice, f64, Vec<Sums>)>,
}

/// A node in the order of growth.
struct Record {
    node: StepNode,
    split: Option<(Test, usize)>,
}

impl NewtonGrower {
    pub fn new(sample: &Sample<'_>, rules: NewtonRules) -> Self {
        let (columns, blocks) = (sample.columns(), Blocks::new(sample.columns()));
        let has_wide_columns =
            blocks.places.iter().enumerate().any(|(at, place)| place.is_none() && columns.get(at).varies());
        Self {
            blocks,
            has_wide_columns,
            all_rows: tree_core::internal::bytewise::mask_where(columns.n_rows(), |_| true),
            rules,
            masks: Pool::default(),
            sums: Pool::default(),
            scratch: Pool::default(),
        }
    }
}

impl StepGrower for NewtonGrower {
    fn grow(&self, round: &Round<'_>, leaf_of_row: &mut Codes) -> Result<BoostedTree> {
        let (columns, limits) = (round.sample.columns(), &round.shape.limits);
        let threads = rayon::current_num_threads();
        let is_parallel =
            threads > limits.concurrent_trees && columns.n_rows() * columns.n_features() >= PARALLEL_CELLS;
        let n_words = self.all_rows.len();
        let task_words = if is_parallel { n_words.div_ceil(threads).max(TASK_WORDS) } else { n_words };
        let chance_gain = if self.rules.discounts_chance { round.gradients.dispersion } else { 0.0 };
        let growth = Growth { grower: self, round, task_words, chance_gain };

        let (root, mut leaves) = (growth.root(), Leaves::new(leaf_of_row, columns.n_rows()));
        let (mut records, mut open) = (vec![growth.record(&root)], vec![root]);
        let (mut room, at_once) =
            (self.rules.max_leaves.unwrap_or(usize::MAX) - 1, if is_parallel { MOST_AT_ONCE } else { 1 });
        while !open.is_empty() {
            round.sample.cancel().check()?;
            open.extract_if(.., |node| node.split.is_none() || room == 0)
                .for_each(|leaf| leaves.add(leaf, self));
            // Under a limit on leaves, the greatest gain goes first, and the earliest node on a tie.
            let gain = |at: &usize| open[*at].split.as_ref().map_or(0.0, |split| split.1);
            let batch = match self
                .rules
                .max_leaves
                .and_then(|_| (0..open.len()).rev().max_by(|a, b| gain(a).total_cmp(&gain(b))))
            {
                Some(best) => vec![open.remove(best)],
                None => open.split_off(open.len().saturating_sub(at_once)),
            };
            room -= batch.len();
            // With other nodes to keep the threads busy, each does its own work in one piece.
            let own = Growth {
                task_words: if batch.len() >= 2 * threads { n_words } else { task_words },
                ..growth
            };
            let splits: Vec<_> =
                batch.into_par_iter().with_max_len(1).map(|node| own.split(node, room > 0)).collect();
            for (parent, test, gain, children) in splits {
                (records[parent].split, records[parent].node.gain) = (Some((test, records.len())), gain);
                for child in children {
                    records.push(growth.record(&child));
                    open.push(Open { record: records.len() - 1, ..child });
                }
            }
        }
        Ok(in_breadth_first_order(records, leaves.finish(self, task_words)))
    }
}

#[derive(Clone, Copy)]
struct Growth<'a> {
    grower: &'a NewtonGrower,
    round: &'a Round<'a>,
    task_words: usize,
    chance_gain: f64,
}

impl Growth<'_> {
    fn root(&self) -> Open {
        let (mut mask, in_sample) = (self.grower.masks.take(), self.round.in_sample);
        mask.clone_from(&self.grower.all_rows);
        let n_sampled = masks::count(&mask, in_sample);
        let sums = self.running_sums(&mask, n_sampled);
        let total = match self.grower.blocks.len {
            0 => masks::list(&mask, in_sample, 0, &mut Vec::new())
                .iter()
                .map(|&row| self.round.gradients.packed[row as usize])
                .sum(),
            len => sums[len - 1][LANES - 1],
        };
        let bounds = [f64::NEG_INFINITY, f64::INFINITY];
        let mut root =
            Open { record: 0, depth: 0, seed: self.round.seed, mask, n_sampled, total, bounds, split: None };
        self.search(&mut root, sums);
        root
    }

    fn value(&self, total: i64, [low, high]: [f64; 2]) -> f64 {
        self.round.gradients.newton_step(total, self.round.shape).0.clamp(low, high)
    }

    fn record(&self, node: &Open) -> Record {
        Record {
            node: StepNode {
                value: self.value(node.total, node.bounds),
                gain: 0.0,
                cover: node.n_sampled as f64,
            },
            split: None,
        }
    }

    /// Makes a node's split. Returns its record, its test and gain, and its children, searched if `has_room`.
    fn split(&self, mut node: Open, has_room: bool) -> (usize, Test, f64, [Open; 2]) {
        let (Choice { condition, second_branch, first }, gain, sums) =
            node.split.take().expect("leaves are set aside");
        let (codes, mut second) =
            (self.round.sample.column(condition.feature).codes(), self.grower.masks.take());
        second.resize(node.mask.len(), 0);
        let parts =
            node.mask.par_chunks_mut(self.task_words).zip(second.par_chunks_mut(self.task_words)).enumerate();
        let divide = |(at, (first, second))| {
            second_branch.divide(codes, at * self.task_words, first, second, self.round.in_sample)
        };
        let n_second: usize = parts.map(divide).sum();

        let totals = [first, node.total - first];
        let mut bounds = [node.bounds; 2];
        if let (Some(Some(trend)), false) =
            (self.round.trends.get(condition.feature), condition == Condition::is_missing(condition.feature))
        {
            let middle = totals.map(|total| self.value(total, node.bounds)).into_iter().sum::<f64>() / 2.0;
            let lower = usize::from(*trend == Trend::Falling);
            (bounds[lower][1], bounds[1 - lower][0]) = (middle, middle);
        }
        let child = |branch: usize, mask, n_sampled| {
            let (depth, seed) = (node.depth + 1, node.seed.child(branch));
            Open {
                record: 0,
                depth,
                seed,
                mask,
                n_sampled,
                total: totals[branch],
                bounds: bounds[branch],
                split: None,
            }
        };
        let mut children =
            [child(0, std::mem::take(&mut node.mask), node.n_sampled - n_second), child(1, second, n_second)];
        match has_room && children.iter().any(|child| self.may_split(child)) {
            true => self.search_children(&mut children, sums),
            false => self.grower.sums.put(sums),
        }
        (node.record, Test::If(condition), gain, children)
    }

    fn search_children(&self, [first, second]: &mut [Open; 2], mut sums: Vec<Sums>) {
        let (smaller, larger) =
            if first.n_sampled <= second.n_sampled { (first, second) } else { (second, first) };
        let own = self.running_sums(&smaller.mask, smaller.n_sampled);
        add_sums(&mut sums, &own, -1);
        self.search(smaller, own);
        self.search(larger, sums);
    }

    fn scorer(&self, node: &Open) -> Scorer {
        Scorer::new(node.total, self.round.shape, self.round.gradients)
    }

    fn may_split(&self, node: &Open) -> bool {
        node.n_sampled > 1
            && self.round.shape.limits.may_split(node.depth, node.n_sampled as f64)
            && self.scorer(node).may_split()
    }

    fn counts_sizes(&self) -> bool {
        self.round.shape.limits.min_leaf_rows > 0.0
    }

    /// The running sums of the gradients of a node's sampled rows, and then those of their sizes if they are needed.
    fn running_sums(&self, mask: &[u64], n_sampled: usize) -> Vec<Sums> {
        let NewtonGrower { blocks, sums: idle, scratch, .. } = self.grower;
        let Round { sample, gradients, in_sample, .. } = self.round;
        let n_rows = gradients.packed.len();
        let task_words = if n_sampled >= TASK_WORDS * WORD / 2 { self.task_words } else { mask.len() };
        let part = |(at, mask): (usize, &[u64])| {
            let (start, mut sums) = (at * task_words, idle.take());
            sums.resize(blocks.len * (1 + usize::from(self.counts_sizes())), [0; LANES]);
            scratch.lend(|Scratch { bins, rows, .. }| {
                let rows = match n_sampled == n_rows {
                    true => RowSet::Run(start * WORD..n_rows.min((start + mask.len()) * WORD)),
                    false => RowSet::Listed(masks::list(mask, &in_sample[start..], start, rows)),
                };
                let amounts = [&gradients.packed[..], sample.sizes().unwrap_or(sample.weights())];
                for (sums, amounts) in sums.chunks_mut(blocks.len.max(1)).zip(amounts) {
                    blocks.sum(rows.clone(), amounts, bins, sums);
                }
            });
            sums
        };
        let joined = |mut sums: Vec<Sums>, more: Vec<Sums>| {
            add_sums(&mut sums, &more, 1);
            idle.put(more);
            sums
        };
        mask.par_chunks(task_words).enumerate().map(part).reduce_with(joined).unwrap_or_default()
    }

    /// Finds a node's best split, and keeps `sums` with it.
    fn search(&self, node: &mut Open, sums: Vec<Sums>) {
        let Round { sample, gradients, shape, in_sample, .. } = *self.round;
        let find = |Scratch { rows, entries, features, .. }: &mut Scratch| {
            let (mut random, n_features) = (node.seed, sample.columns().n_features());
            features.clear();
            features.extend(0..n_features);
            if shape.limits.features_per_split < n_features {
                (0..shape.limits.features_per_split)
                    .for_each(|at| features.swap(at, at + random.below(n_features - at)));
            }
            let (own, sizes) = sums.split_at(self.grower.blocks.len);
            let search = Search {
                round: self.round,
                blocks: &self.grower.blocks,
                sums: own,
                sizes: self.counts_sizes().then_some(sizes),
                rows: if self.grower.has_wide_columns {
                    masks::list(&node.mask, in_sample, 0, rows)
                } else {
                    &[]
                },
                scorer: self.scorer(node),
                chance_gain: self.chance_gain,
                is_exact: self.grower.rules.is_exact,
            };
            search.best(&features[..shape.limits.features_per_split], random, entries)
        };
        let with_gain = |choice: Choice| {
            let fall = |total| gradients.newton_step(total, shape).1;
            let gain = fall(choice.first) + fall(node.total - choice.first) - fall(node.total);
            (gain > LEAST_GAIN).then_some((choice, gain))
        };
        match self.may_split(node).then(|| self.grower.scratch.lend(find)).flatten().and_then(with_gain) {
            Some((choice, gain)) => node.split = Some((choice, gain, sums)),
            None => self.grower.sums.put(sums),
        }
    }
}

tree_core::vectorized! {
    /// Adds `more` if `sign` is 1, and subtracts it if -1.
    fn add_sums(sums: &mut [Sums], more: &[Sums], sign: i64) {
        let flip = sign >> 1;
        for (sum, more) in sums.as_flattened_mut().iter_mut().zip(more.as_flattened()) {
            *sum += (more ^ flip) - flip;
        }
    }
}

/// The finished leaves, and each row's place among them.
struct Leaves<'a> {
    of_row: &'a mut Codes,
    n_rows: usize,
    records: Vec<usize>,
    /// The rows of the last leaves, which are not numbered yet.
    masks: Vec<Vec<u64>>,
}

impl<'a> Leaves<'a> {
    fn new(of_row: &'a mut Codes, n_rows: usize) -> Self {
        Self { of_row, n_rows, records: Vec::new(), masks: Vec::new() }
    }

    fn add(&mut self, leaf: Open, grower: &NewtonGrower) {
        leaf.split.into_iter().for_each(|(_, _, sums)| grower.sums.put(sums));
        self.records.push(leaf.record);
        self.masks.push(leaf.mask);
        // Past 256 leaves a byte cannot number them, and their masks would take too much room.
        if self.records.len() > 256 {
            if self.records.len() == 257 {
                *self.of_row = Codes::U32(vec![0; self.n_rows]);
            }
            let Codes::U32(numbers) = self.of_row else { return };
            for (number, mask) in (self.records.len() - self.masks.len()..).zip(self.masks.drain(..)) {
                grower.scratch.lend(|scratch| {
                    masks::list(&mask, &mask, 0, &mut scratch.rows)
                        .iter()
                        .for_each(|&row| numbers[row as usize] = number as u32)
                });
                grower.masks.put(mask);
            }
        }
    }

    /// Numbers the remaining rows, and returns the leaves' records.
    fn finish(self, grower: &NewtonGrower, task_words: usize) -> Vec<usize> {
        if !self.masks.is_empty() {
            let mut numbers =
                if let Codes::U8(numbers) = self.of_row { std::mem::take(numbers) } else { Vec::new() };
            numbers.resize(self.n_rows.next_multiple_of(WORD), 0);
            let masks: Vec<&[u64]> = self.masks.iter().map(Vec::as_slice).collect();
            let parts = numbers.as_chunks_mut().0.par_chunks_mut(task_words).enumerate();
            parts.for_each(|(at, numbers)| number_rows(&masks, at * task_words, numbers));
            *self.of_row = Codes::U8(numbers);
        }
        self.masks.into_iter().for_each(|mask| grower.masks.put(mask));
        self.records
    }
}

/// The order depends on the tree alone, and not on how many nodes were split at once.
fn in_breadth_first_order(mut records: Vec<Record>, leaves: Vec<usize>) -> BoostedTree {
    let (mut tree, mut queue, mut ids) = (BoostedTree::default(), vec![0], vec![0; records.len()]);
    tree.nodes.reserve_exact(records.len());
    while let Some(&record) = queue.get(tree.nodes.len()) {
        let (test, first_child) = records[record].split.take().unzip();
        queue.extend(first_child.into_iter().flat_map(|first| [first, first + 1]));
        ids[record] = tree.nodes.len() as NodeId;
        tree.nodes.push(records[record].node);
        tree.splits.push(test);
    }
    tree.leaves = leaves.into_iter().map(|record| ids[record]).collect();
    tree
}
