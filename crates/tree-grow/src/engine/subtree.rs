//! Subtrees as tasks record them, and their assembly into one breadth-first tree.

use tree_core::Criterion;
use tree_core::data::{Response, Sample};
use tree_core::tree::{ClassCounts, Count, NodeId, NodeStats, RowsByNode, Splits, UnprunedTree};

use super::division::Division;

/// A node's record: its subtree, and its position there.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Address {
    pub subtree: u32,
    pub node: u32,
}

struct Record {
    /// Its counts start where those of the record before it end.
    counts_end: usize,
    counted_rows: f64,
    /// Its position among the subtree's divisions, unless it is a leaf.
    division: Option<u32>,
    first_link: u32,
    /// Its place in the whole tree, once that is known.
    id: NodeId,
}

/// The nodes that one task grew, its own root first.
pub(super) struct Subtree {
    records: Vec<Record>,
    counts: Vec<Count>,
    divisions: Vec<Division>,
    /// The first leads to the root. Then come the children of each split, side by side.
    links: Vec<Address>,
    /// Rows of the sample, each with the node where it stops.
    pub stops: Vec<(u32, u32)>,
}

impl Subtree {
    /// Records a leaf, and returns its position and class counts.
    #[inline]
    pub fn add(&mut self, counts: impl Iterator<Item = Count>, counted_rows: f64) -> (u32, &[Count]) {
        let start = self.counts.len();
        self.counts.extend(counts);
        self.records.push(Record {
            counts_end: self.counts.len(),
            counted_rows,
            division: None,
            first_link: 0,
            id: 0,
        });
        (self.records.len() as u32 - 1, &self.counts[start..])
    }

    pub fn counts(&self, node: u32) -> &[Count] {
        let start = node.checked_sub(1).map_or(0, |before| self.records[before as usize].counts_end);
        &self.counts[start..self.records[node as usize].counts_end]
    }

    /// Turns a leaf into a split, and tells each child which link is to lead to it.
    #[inline]
    pub fn split<'c>(
        &mut self,
        node: u32,
        division: Division,
        child_links: impl Iterator<Item = &'c mut usize>,
    ) {
        let (record, first_link) = (&mut self.records[node as usize], self.links.len());
        (record.first_link, record.division) = (first_link as u32, Some(self.divisions.len() as u32));
        self.links.resize(first_link + division.n_branches(), Address::default());
        self.divisions.push(division);
        child_links.zip(first_link..).for_each(|(own, link)| *own = link);
    }

    #[inline]
    pub fn link(&mut self, link: usize, to: Address) {
        self.links[link] = to;
    }
}

impl Default for Subtree {
    fn default() -> Self {
        let (records, counts, divisions, stops) = Default::default();
        Self { records, counts, divisions, links: vec![Address::default()], stops }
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
    let (mut queue, mut counted_rows) = (Vec::with_capacity(n_nodes), Vec::with_capacity(n_nodes));
    let mut splits = Splits::with_capacity(n_nodes);
    // A column's values are seldom in the cache. In a loop of their own, the waits for them overlap.
    let thresholds_of =
        |subtree: &Subtree| subtree.divisions.iter().map(|division| division.threshold(sample)).collect();
    let thresholds: Vec<Vec<f64>> = subtrees.iter().map(thresholds_of).collect();
    queue.push(Address::default());
    while let Some(&Address { subtree, node }) = queue.get(counted_rows.len()) {
        let Subtree { records, links, divisions, .. } = &mut subtrees[subtree as usize];
        let record = &mut records[node as usize];
        record.id = counted_rows.len() as NodeId;
        counted_rows.push(record.counted_rows);
        let Some(at) = record.division else {
            splits.push(None);
            continue;
        };
        let division = &mut divisions[at as usize];
        links[record.first_link as usize..][..division.n_branches()]
            .iter()
            .for_each(|&child| queue.push(child));
        splits.push(Some(division.take_test(thresholds[subtree as usize][at as usize])));
    }
    for Subtree { records, stops, .. } in subtrees.iter().filter(|subtree| !subtree.stops.is_empty()) {
        leaf_of_row.resize(sample.columns().n_rows(), 0);
        stops.iter().for_each(|&(row, node)| leaf_of_row[row as usize] = records[node as usize].id);
    }
    let stats = match sample.response() {
        Response::Classes { .. } => {
            let mut counts = ClassCounts::with_capacity(
                n_nodes,
                subtrees.iter().map(|subtree| subtree.counts.len()).sum(),
            );
            queue
                .iter()
                .for_each(|at| counts.push(subtrees[at.subtree as usize].counts(at.node).iter().copied()));
            NodeStats::Classes(counts)
        }
        Response::Numbers(_) => {
            // Freed first, so that the statistics can take their memory.
            drop((subtrees, queue, thresholds));
            RowsByNode::group(n_nodes, sample.rows(), leaf_of_row).stats(&splits, sample)
        }
    };
    UnprunedTree { splits, stats, counted_rows, criterion }
}
