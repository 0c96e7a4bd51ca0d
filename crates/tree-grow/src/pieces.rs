//! Subtrees as workers record them, and their assembly into one breadth-first tree.

use std::ops::Range;

use tree_core::tree::{Count, Test, UnprunedTree};

/// A node's record: its piece, and its position there.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Address {
    pub piece: u32,
    pub node: u32,
}

struct Record {
    counts: Range<usize>,
    test: Option<Test>,
    first_link: usize,
}

/// The nodes that one task grew, its own root first.
#[derive(Default)]
pub(crate) struct Piece {
    records: Vec<Record>,
    counts: Vec<Count>,
    /// The children of each split, side by side.
    pub links: Vec<Address>,
}

impl Piece {
    /// Records a leaf, and returns its position and counts.
    pub fn add(&mut self, counts: impl Iterator<Item = Count>) -> (u32, &[Count]) {
        let start = self.counts.len();
        self.counts.extend(counts);
        self.records.push(Record { counts: start..self.counts.len(), test: None, first_link: 0 });
        (self.records.len() as u32 - 1, &self.counts[start..])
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

/// The order depends on the tree alone, and not on which task grew what.
pub(crate) fn assemble(mut pieces: Vec<Piece>) -> UnprunedTree {
    let mut unpruned = UnprunedTree::default();
    let mut queue = Vec::with_capacity(pieces.iter().map(|piece| piece.records.len()).sum());
    queue.push(Address::default());
    while let Some(&Address { piece, node }) = queue.get(unpruned.n_nodes()) {
        let Piece { records, counts, links } = &mut pieces[piece as usize];
        let record = &mut records[node as usize];
        queue.extend(&links[record.first_link..][..record.test.as_ref().map_or(0, Test::n_branches)]);
        unpruned.push(counts[record.counts.clone()].iter().copied(), record.test.take());
    }
    unpruned
}
