//! Subtrees as tasks record them, and their assembly into one breadth-first tree.

use std::ops::Range;

use tree_core::Criterion;
use tree_core::data::{Response, Sample};
use tree_core::tree::{ClassCounts, Count, NodeId, NodeStats, RowsByNode, Splits, Test, UnprunedTree};

/// A node's record: its subtree, and its position there.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Address {
    pub subtree: u32,
    pub node: u32,
}

struct Record {
    counts: Range<usize>,
    counted_rows: f64,
    test: Option<Test>,
    first_link: usize,
    /// Its place in the whole tree, once that is known.
    id: NodeId,
}

/// The nodes that one task grew, its own root first.
#[derive(Default)]
pub(super) struct Subtree {
    records: Vec<Record>,
    counts: Vec<Count>,
    /// The children of each split, side by side.
    pub links: Vec<Address>,
    /// Rows of the sample, each with the node where it stops.
    pub stops: Vec<(u32, u32)>,
}

impl Subtree {
    /// Records a leaf, and returns its position and class counts.
    pub fn add(&mut self, counts: impl Iterator<Item = Count>, counted_rows: f64) -> (u32, &[Count]) {
        let start = self.counts.len();
        self.counts.extend(counts);
        self.records.push(Record {
            counts: start..self.counts.len(),
            counted_rows,
            test: None,
            first_link: 0,
            id: 0,
        });
        (self.records.len() as u32 - 1, &self.counts[start..])
    }

    pub fn counts(&self, node: u32) -> &[Count] {
        &self.counts[self.records[node as usize].counts.clone()]
    }

    /// Turns a leaf into a split, and returns the first of the links to its children.
    pub fn split(&mut self, node: u32, test: Test) -> usize {
        let record = &mut self.records[node as usize];
        record.first_link = self.links.len();
        self.links.resize(self.links.len() + test.n_branches(), Address::default());
        record.test = Some(test);
        record.first_link
    }
}

/// The order depends on the tree alone, and not on which task grew what. Recorded stops go to `leaf_of_row`.
pub(super) fn assemble(
    mut subtrees: Vec<Subtree>,
    sample: &Sample<'_>,
    criterion: Criterion,
    leaf_of_row: &mut Vec<NodeId>,
) -> UnprunedTree {
    let n_nodes = subtrees.iter().map(|subtree| subtree.records.len()).sum();
    let (mut splits, mut all_counts) = (Splits::default(), ClassCounts::default());
    let (mut queue, mut counted_rows) = (Vec::with_capacity(n_nodes), Vec::with_capacity(n_nodes));
    queue.push(Address::default());
    while let Some(&Address { subtree, node }) = queue.get(counted_rows.len()) {
        let Subtree { records, counts, links, .. } = &mut subtrees[subtree as usize];
        let record = &mut records[node as usize];
        record.id = counted_rows.len() as NodeId;
        queue.extend(&links[record.first_link..][..record.test.as_ref().map_or(0, Test::n_branches)]);
        splits.push(record.test.take());
        all_counts.push(counts[record.counts.clone()].iter().copied());
        counted_rows.push(record.counted_rows);
    }
    for Subtree { records, stops, .. } in subtrees.iter().filter(|subtree| !subtree.stops.is_empty()) {
        leaf_of_row.resize(sample.columns().n_rows(), 0);
        stops.iter().for_each(|&(row, node)| leaf_of_row[row as usize] = records[node as usize].id);
    }
    let stats = match sample.response() {
        Response::Classes { .. } => NodeStats::Classes(all_counts),
        Response::Numbers(_) => RowsByNode::group(n_nodes, sample.rows(), leaf_of_row).stats(&splits, sample),
    };
    UnprunedTree { splits, stats, counted_rows, criterion }
}
