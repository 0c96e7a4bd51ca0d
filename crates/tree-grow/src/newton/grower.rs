//! The loop over the nodes of one boosted tree.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use tree_core::data::{Codes, Sample};
use tree_core::internal::Pool;
use tree_core::internal::bytewise::WORD;
use tree_core::params::Trend;
use tree_core::train::{BoostedTree, Round, StepGrower, StepNode};
use tree_core::tree::{Condition, Test};
use tree_core::{Result, Seed};

use super::gain::Scorer;
use super::masks;
use super::records::Records;
use super::search::{Choice, Entry, Search};
use crate::LANES;
use crate::blocks::{Bins, Blocks, RowSet, Sums, add_sums, copy_codes};

/// A smaller tree is not worth waking another thread.
const PARALLEL_CELLS: usize = 1 << 18;
/// The words of a mask that one task works on: enough to pay for adding up the tasks' histograms.
const TASK_WORDS: usize = 256;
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
    split: Option<FoundSplit>,
}

/// A node's best split with the gain, and the running sums that it was found in.
type FoundSplit = (Choice, f64, Vec<Sums>);

impl NewtonGrower {
    pub fn new(sample: &Sample<'_>, rules: NewtonRules) -> Self {
        let columns = sample.columns();
        let n_bins = (0..columns.n_features()).map(|feature| {
            let column = columns.get(feature);
            let fits_a_byte = column.varies() && matches!(column.codes(), Codes::U8(_));
            fits_a_byte.then(|| column.values().len() + usize::from(column.has_missing()))
        });
        let blocks = Blocks::new(columns.n_rows(), n_bins, &copy_codes(columns));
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

        let root = growth.root();
        let tree = Mutex::new(Records::new(growth.record(&root), leaf_of_row, columns.n_rows(), &self.masks));
        match self.rules.max_leaves {
            Some(max_leaves) => growth.best_first(root, max_leaves, &tree),
            None if is_parallel => rayon::scope(|scope| growth.depth_first(root, &tree, Some(scope))),
            None => growth.depth_first(root, &tree, None),
        }
        round.sample.cancel().check()?;
        Ok(tree.into_inner().unwrap_or_else(PoisonError::into_inner).finish(task_words))
    }
}

struct Growth<'a> {
    grower: &'a NewtonGrower,
    round: &'a Round<'a>,
    task_words: usize,
    chance_gain: f64,
}

impl Growth<'_> {
    /// With a `scope`, subtrees grow side by side.
    fn depth_first<'s>(&'s self, root: Open, tree: &'s Mutex<Records<'_>>, scope: Option<&rayon::Scope<'s>>) {
        let mut stack = vec![root];
        while let Some(node) = stack.pop() {
            let Some([first, second]) = self.split_or_close(node, usize::MAX, tree) else { continue };
            match scope.filter(|_| first.split.is_some() && second.split.is_some()) {
                Some(scope) => scope.spawn(move |scope| self.depth_first(second, tree, Some(scope))),
                None => stack.push(second),
            }
            stack.push(first);
        }
    }

    /// The greatest gain goes first, and the earliest node on a tie.
    fn best_first(&self, root: Open, max_leaves: usize, tree: &Mutex<Records<'_>>) {
        let (mut open, mut room) = (vec![root], max_leaves - 1);
        let gain = |node: &Open| node.split.as_ref().map_or(f64::INFINITY, |split| split.1);
        while let Some(best) =
            (0..open.len()).rev().max_by(|&a, &b| gain(&open[a]).total_cmp(&gain(&open[b])))
        {
            if let Some(children) = self.split_or_close(open.remove(best), room, tree) {
                open.extend(children);
                room -= 1;
            }
        }
    }

    /// Records a node as a leaf or, if it has a split and there is `room` for more, returns its children.
    fn split_or_close(&self, mut node: Open, room: usize, tree: &Mutex<Records<'_>>) -> Option<[Open; 2]> {
        let tree = || tree.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(split) = node.split.take_if(|_| room > 0 && self.round.sample.cancel().check().is_ok())
        else {
            node.split.into_iter().for_each(|(_, _, sums)| self.grower.sums.put(sums));
            tree().add_leaf(node.record, node.mask);
            return None;
        };
        let (record, gain) = (node.record, split.1);
        let (test, mut children) = self.split(node, split, room > 1);
        let first = tree().add_split(record, test, gain, children.each_ref().map(|child| self.record(child)));
        (children[0].record, children[1].record) = (first, first + 1);
        Some(children)
    }

    fn root(&self) -> Open {
        let (mut mask, in_sample) = (self.grower.masks.take(), self.round.in_sample);
        mask.clone_from(&self.grower.all_rows);
        let n_sampled = masks::count_both(&mask, in_sample);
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

    fn record(&self, node: &Open) -> StepNode {
        StepNode { value: self.value(node.total, node.bounds), gain: 0.0, cover: node.n_sampled as f64 }
    }

    /// Makes a node's split. Returns its test and its children, searched if `has_room`.
    fn split(&self, mut node: Open, (choice, _, sums): FoundSplit, has_room: bool) -> (Test, [Open; 2]) {
        let Choice { condition, second_branch, first } = choice;
        let (codes, mut second) =
            (self.round.sample.column(condition.feature).codes(), self.grower.masks.take());
        second.resize(node.mask.len(), 0);
        let task_words = self.task_words;
        let parts = node.mask.par_chunks_mut(task_words).zip(second.par_chunks_mut(task_words)).enumerate();
        let divide = |(at, (first, second))| {
            second_branch.divide(codes, at * task_words, first, second, self.round.in_sample)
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
        (Test::If(condition), children)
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
                let sizes = self.counts_sizes().then(|| sample.sizes().unwrap_or(sample.weights()));
                let amounts = [&gradients.packed[..]].into_iter().chain(sizes);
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
                random.shuffle(features, 0..shape.limits.features_per_split);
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
