//! A boosted tree's nodes in the order of growth, and each row's leaf.

use rayon::prelude::*;
use tree_core::data::Codes;
use tree_core::internal::Pool;
use tree_core::internal::bytewise::WORD;
use tree_core::train::{BoostedTree, StepNode};
use tree_core::tree::{NodeId, Test};

use super::masks;

/// A byte numbers this many leaves.
const MOST_IN_BYTE: usize = 256;
/// Rows are numbered for many leaves at once, but before those leaves' masks take too much room.
const LEAST_MASKS: usize = 16;
const MOST_WORDS: usize = 1 << 17;

pub(super) struct Records<'a> {
    /// Each node, and for a split its test and its first child.
    nodes: Vec<(StepNode, Option<(Test, usize)>)>,
    leaves: Vec<usize>,
    /// The rows of the last leaves, which are not numbered yet.
    masks: Vec<Vec<u64>>,
    idle_masks: &'a Pool<Vec<u64>>,
    leaf_of_row: &'a mut Codes,
    n_rows: usize,
    listed: Vec<u32>,
}

impl<'a> Records<'a> {
    pub fn new(
        root: StepNode,
        leaf_of_row: &'a mut Codes,
        n_rows: usize,
        idle_masks: &'a Pool<Vec<u64>>,
    ) -> Self {
        let (leaves, masks, listed) = Default::default();
        Self { nodes: vec![(root, None)], leaves, masks, idle_masks, leaf_of_row, n_rows, listed }
    }

    /// Returns the first child's record.
    pub fn add_split(&mut self, record: usize, test: Test, gain: f64, children: [StepNode; 2]) -> usize {
        let first_child = self.nodes.len();
        (self.nodes[record].0.gain, self.nodes[record].1) = (gain, Some((test, first_child)));
        self.nodes.extend(children.map(|child| (child, None)));
        first_child
    }

    pub fn add_leaf(&mut self, record: usize, mask: Vec<u64>) {
        if self.leaves.len() == MOST_IN_BYTE {
            self.number_remaining_rows(mask.len());
            *self.leaf_of_row = Codes::U32((0..self.n_rows).map(|row| self.leaf_of_row.get(row)).collect());
        }
        let (number, n_words) = (self.leaves.len(), mask.len());
        self.leaves.push(record);
        if let (Codes::U32(numbers), MOST_IN_BYTE..) = (&mut *self.leaf_of_row, number) {
            masks::list(&mask, &mask, 0, &mut self.listed)
                .iter()
                .for_each(|&row| numbers[row as usize] = number as u32);
            return self.idle_masks.put(mask);
        }
        self.masks.push(mask);
        if self.masks.len() >= LEAST_MASKS && self.masks.len() * n_words >= MOST_WORDS {
            // In one task, since the caller may hold a lock that other tasks wait for.
            self.number_remaining_rows(n_words);
        }
    }

    /// The tree in breadth-first order, which does not depend on the order of growth.
    pub fn finish(mut self, task_words: usize) -> BoostedTree {
        self.number_remaining_rows(task_words);
        let (mut tree, mut queue, mut ids) = (BoostedTree::default(), vec![0], vec![0; self.nodes.len()]);
        tree.nodes.reserve_exact(self.nodes.len());
        while let Some(&record) = queue.get(tree.nodes.len()) {
            let (test, first_child) = self.nodes[record].1.take().unzip();
            queue.extend(first_child.into_iter().flat_map(|first| [first, first + 1]));
            ids[record] = tree.nodes.len() as NodeId;
            tree.nodes.push(self.nodes[record].0);
            tree.splits.push(test);
        }
        tree.leaves = self.leaves.into_iter().map(|record| ids[record]).collect();
        tree
    }

    fn number_remaining_rows(&mut self, task_words: usize) {
        if self.masks.is_empty() {
            return;
        }
        let mut numbers =
            if let Codes::U8(numbers) = self.leaf_of_row { std::mem::take(numbers) } else { Vec::new() };
        numbers.resize(self.n_rows.next_multiple_of(WORD), 0);
        let masks: Vec<&[u64]> = self.masks.iter().map(Vec::as_slice).collect();
        let parts = numbers.as_chunks_mut().0.par_chunks_mut(task_words).enumerate();
        let first = (self.leaves.len() - masks.len()) as u8;
        parts.for_each(|(at, numbers)| masks::number_rows(&masks, first, at * task_words, numbers));
        *self.leaf_of_row = Codes::U8(numbers);
        self.masks.drain(..).for_each(|mask| self.idle_masks.put(mask));
    }
}
