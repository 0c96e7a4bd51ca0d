//! The forms that nodes take for a batch of rows, and the choice of the fastest that a tree allows.

use std::ops::AddAssign;

use super::batch::{BATCH, BatchNode, LANES, Shape, descend};
use super::lookup::{Entry, Lookup};
use super::{Kind, SplitNode, Splits};

use crate::data::{Block, Value};
use crate::tree::NodeId;
use crate::tree::Router;

impl Splits {
    pub(super) fn route_block(&self, block: Block<'_>, width: usize, leaves: &mut [NodeId]) {
        match block {
            Block::F32(cells) => self.route_cells(cells, width, leaves, |rows, leaves| {
                match self.short_nodes.get_or_init(|| self.nodes.iter().map(ShortThreshold::new).collect()) {
                    Some(nodes) => self.by_thresholds(nodes, rows, leaves),
                    None => self.by_thresholds(&self.nodes, rows, leaves),
                }
            }),
            Block::F64(cells) => self.route_cells(cells, width, leaves, |rows, leaves| {
                self.by_thresholds(&self.nodes, rows, leaves)
            }),
            Block::I32(cells) => self.route_cells(cells, width, leaves, |rows, leaves| {
                self.by_thresholds(&self.nodes, rows, leaves)
            }),
        }
    }

    /// `by_thresholds` routes a batch through a tree of thresholds alone, unless it meets a missing value.
    fn route_cells<T: Value>(
        &self,
        cells: &[T],
        width: usize,
        leaves: &mut [NodeId],
        by_thresholds: impl Fn((&[T], usize), &mut [NodeId]) -> bool,
    ) {
        // Lookup tables pay only once they have served about as many rows as the tree has nodes.
        let lookup_pays = self.lookup.get().is_some() || leaves.len() >= self.nodes.len().min(1024);
        if leaves.len() < LANES || self.has(Kind::Listed) && !lookup_pays {
            return cells
                .chunks_exact(width)
                .zip(leaves)
                .for_each(|(row, leaf)| *leaf = self.walk(0, row, |_| {}));
        }
        let has_only_equalities = self.kinds == 1 << Kind::Leaf as u8 | 1 << Kind::Equal as u8;
        let mut has_only_thresholds = !self.has(Kind::Equal);
        for (cells, leaves) in cells.chunks(BATCH.saturating_mul(width)).zip(leaves.chunks_mut(BATCH)) {
            let rows = (cells, width);
            if self.has(Kind::Listed) {
                self.by_lookup(rows, leaves);
            } else if has_only_equalities {
                self.by_equalities(rows, leaves);
            } else {
                has_only_thresholds = has_only_thresholds && by_thresholds(rows, leaves);
                if !has_only_thresholds {
                    self.descend(&self.nodes, rows, leaves, |node, cell, _| node.next(cell.into()));
                }
            }
        }
    }

    /// Returns false if a missing value or an infinity may have been met. One shows in the sums of the cells read, at
    /// less cost than testing each.
    #[inline(never)]
    fn by_thresholds<N: Threshold, T: Copy + Into<N::Number>>(
        &self,
        nodes: &[N],
        rows: (&[T], usize),
        leaves: &mut [NodeId],
    ) -> bool {
        let mut sums = [N::Number::default(); LANES];
        self.descend(nodes, rows, leaves, |node, cell, lane| {
            sums[lane] += cell.into();
            node.past_threshold(cell.into())
        });
        sums.into_iter().all(|sum| sum.into().is_finite())
    }

    #[inline(never)]
    fn by_equalities<T: Value>(&self, rows: (&[T], usize), leaves: &mut [NodeId]) {
        let nodes = self.equalities.get_or_init(|| self.nodes.iter().map(Equality::new).collect());
        self.descend(nodes, rows, leaves, |node, cell, _| {
            node.unequal - NodeId::from(cell.into() == node.value)
        });
    }

    #[inline(never)]
    fn by_lookup<T: Value>(&self, (cells, width): (&[T], usize), leaves: &mut [NodeId]) {
        let lookup = self.lookup.get_or_init(|| Lookup::new(self));
        self.descend(&lookup.entries, (cells, width), leaves, |entry, cell, _| {
            lookup.next(entry, cell.into())
        });
        // The tables stop at tests that they cannot hold.
        let n_nodes = self.nodes.len() as NodeId;
        for (row, leaf) in cells.chunks_exact(width).zip(leaves) {
            *leaf = self.walk(if *leaf < n_nodes { *leaf } else { *leaf - n_nodes }, row, |_| {});
        }
    }

    /// `nodes` and `next` are one of this file's forms of these splits.
    #[inline(always)]
    #[allow(unsafe_code)]
    fn descend<N: BatchNode, T: Copy>(
        &self,
        nodes: &[N],
        rows: (&[T], usize),
        leaves: &mut [NodeId],
        next: impl FnMut(&N, T, usize) -> NodeId,
    ) {
        assert!(self.nodes.len() == self.n_children + 1, "the tree must be whole");
        // A row with no branch takes one more step, to the leaf that holds it.
        let depth = self.depth + u32::from(self.has(Kind::Listed));
        let shape = Shape { n_nodes: self.nodes.len(), depth, last_feature: self.last_feature };
        // SAFETY: `push` numbers children up to `n_children`, leads a leaf back to itself and records the last feature.
        // Every form has an element per node with the same links and feature; only `Lookup` adds its own leaves, and only
        // it is used on listed tests.
        unsafe { descend(shape, nodes, rows, leaves, next) }
    }
}

/// A node that compares with a threshold.
trait Threshold: BatchNode {
    /// The type in which cells are compared.
    type Number: Copy + Default + AddAssign + Into<f64>;

    /// The next node. A missing value is above nothing, so it may go the wrong way but stays at a leaf.
    fn past_threshold(&self, cell: Self::Number) -> NodeId;
}

impl BatchNode for SplitNode {
    #[inline(always)]
    fn feature(&self) -> usize {
        self.feature()
    }

    #[inline(always)]
    fn is_leaf(&self, at: NodeId) -> bool {
        self.first_child == at
    }
}

impl Threshold for SplitNode {
    type Number = f64;

    #[inline(always)]
    fn past_threshold(&self, cell: f64) -> NodeId {
        self.first_child + NodeId::from(cell > self.operand)
    }
}

/// A node in 8 bytes, for single-precision cells. Its threshold is rounded down, which changes no such cell's way.
#[derive(Clone, Debug)]
pub(super) struct ShortThreshold {
    threshold: f32,
    first_child: u16,
    feature: u16,
}

impl ShortThreshold {
    fn new(node: &SplitNode) -> Option<Self> {
        let nearest = node.operand as f32;
        let threshold = if f64::from(nearest) > node.operand { nearest.next_down() } else { nearest };
        // The second child needs 16 bits too.
        let first_child = u16::try_from(node.first_child).ok().filter(|&child| child < u16::MAX)?;
        Some(Self { threshold, first_child, feature: node.feature().try_into().ok()? })
    }
}

impl BatchNode for ShortThreshold {
    #[inline(always)]
    fn feature(&self) -> usize {
        self.feature.into()
    }

    #[inline(always)]
    fn is_leaf(&self, at: NodeId) -> bool {
        NodeId::from(self.first_child) == at
    }
}

impl Threshold for ShortThreshold {
    type Number = f32;

    #[inline(always)]
    fn past_threshold(&self, cell: f32) -> NodeId {
        NodeId::from(self.first_child) + NodeId::from(cell > self.threshold)
    }
}

/// A test for one value. An equal cell takes the node just before `unequal`. A leaf holds NaN, which nothing equals.
#[derive(Clone, Debug)]
pub(super) struct Equality {
    value: f64,
    unequal: NodeId,
    feature: u32,
}

impl Equality {
    fn new(node: &SplitNode) -> Self {
        let (value, unequal) = if node.is(Kind::Leaf) {
            (f64::NAN, node.first_child)
        } else {
            (node.operand, node.first_child + 1)
        };
        Self { value, unequal, feature: node.feature() as u32 }
    }
}

impl BatchNode for Equality {
    #[inline(always)]
    fn feature(&self) -> usize {
        self.feature as usize
    }

    #[inline(always)]
    fn is_leaf(&self, at: NodeId) -> bool {
        self.unequal == at
    }
}

impl BatchNode for Entry {
    #[inline(always)]
    fn feature(&self) -> usize {
        self.feature as usize
    }

    #[inline(always)]
    fn is_leaf(&self, _: NodeId) -> bool {
        self.is_leaf
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::tree::{Condition, Fallback, Multiway, Test, Values};

    /// A tree of about 40 tests, drawn from the first `n_kinds` kinds after `first_kind`.
    fn random_tree(random: &mut Seed, first_kind: usize, n_kinds: usize) -> Splits {
        let mut splits = Splits::default();
        while splits.nodes.len() <= splits.n_children {
            let (feature, value, missing) = (random.below(3), random.below(4) as f64, random.below(2) == 0);
            let test = match first_kind + random.below(n_kinds) {
                0 => Test::If(Condition { feature, values: Values::Equal(value), missing: false }),
                1 => Test::If(Condition::at_most(feature, value, missing)),
                2 => Test::If(Condition::is_missing(feature)),
                3 => Test::If(Condition { feature, values: Values::OneOf(vec![0, 2]), missing }),
                4 => Test::Inside(vec![
                    Condition::at_most(0, value, missing),
                    Condition::at_most(2, 2.0, false),
                ]),
                _ => Test::Multiway(Multiway {
                    feature,
                    categories: vec![1, 3],
                    missing: None,
                    fallback: Fallback::Root,
                }),
            };
            let is_split = splits.nodes.len() < 3 || splits.n_children < 80 && random.below(3) > 0;
            splits.push(is_split.then_some(test));
        }
        splits
    }

    #[test]
    fn every_form_ends_where_a_walk_does() {
        for case in 0..120 {
            let mut random = Seed::new(case);
            let (first_kind, n_kinds) = [(0, 1), (1, 1), (0, 3), (0, 6)][case as usize % 4];
            let splits = random_tree(&mut random, first_kind, n_kinds);
            let odd = [0.0, 1.0, 2.0, 3.0, 0.5, -1.0, f32::INFINITY, f32::NAN];
            let n_odd = 4 + random.below(5);
            let cells: Vec<f32> = (0..3 * 150).map(|_| odd[random.below(n_odd)]).collect();
            let walked: Vec<_> = cells.chunks(3).map(|row| splits.walk(0, row, |_| {})).collect();
            let mut leaves = vec![0; 150];
            splits.route(&cells, 3, &mut leaves);
            assert_eq!(leaves, walked, "case {case}");
            splits.route(&cells.iter().map(|&cell| f64::from(cell)).collect::<Vec<_>>(), 3, &mut leaves);
            assert_eq!(leaves, walked, "case {case}");
        }
    }

    #[test]
    #[should_panic(expected = "rows must be whole")]
    fn a_width_that_overflows_is_refused() {
        random_tree(&mut Seed::new(0), 0, 1).route(&[0.0; 8], 1 << (usize::BITS - 2), &mut [0; 4]);
    }
}
