//! The router of every tree whose nodes ask a [`Test`].

mod batch;
mod forms;
mod lookup;
mod stored;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use crate::Result;
use crate::data::{Schema, Value};
use crate::tree::{Condition, Fallback, Node, NodeId, Router, Rule, Step, Test, Values};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
enum Kind {
    Leaf,
    AtMostOrMissing,
    /// Only missing values take the first child. Its operand is minus infinity, which every finite cell is above.
    Missing,
    AtMost,
    Equal,
    /// Any other test. It lives in a list beside the nodes.
    Listed,
}

/// A node in 16 bytes.
#[derive(Clone, Copy, Debug)]
pub struct SplitNode {
    /// The number compared with. A leaf's is infinity; a listed test's bits are its index and its number of branches.
    operand: f64,
    /// A leaf holds its own id and passes every row, which thus stays there without a branch.
    first_child: NodeId,
    /// The kind in the top byte, above the feature.
    packed: u32,
}

const KIND_SHIFT: u32 = 24;

impl SplitNode {
    #[inline]
    fn feature(&self) -> usize {
        (self.packed & ((1 << KIND_SHIFT) - 1)) as usize
    }

    #[inline]
    fn is(&self, kind: Kind) -> bool {
        self.packed >> KIND_SHIFT == kind as u32
    }

    #[inline]
    fn list_index(&self) -> usize {
        (self.operand.to_bits() >> 32) as usize
    }

    /// The next node, for any kind but `Listed`.
    #[inline(always)]
    fn next(&self, cell: f64) -> NodeId {
        let refuses_missing = self.packed >> KIND_SHIFT > Kind::Missing as u32;
        let above = (cell > self.operand)
            | (cell.is_nan() & refuses_missing)
            | (self.is(Kind::Missing) & !cell.is_nan());
        self.first_child + NodeId::from(above | (self.is(Kind::Equal) & (cell != self.operand)))
    }
}

impl Node for SplitNode {
    #[inline]
    fn children(&self) -> Range<NodeId> {
        if self.is(Kind::Leaf) {
            return 0..0;
        }
        let count = if self.is(Kind::Listed) { self.operand.to_bits() as u32 } else { 2 };
        self.first_child..self.first_child.saturating_add(count)
    }
}

/// Nodes that each ask a [`Test`], added in breadth-first order.
#[derive(Clone, Debug, Default)]
pub struct Splits {
    nodes: Vec<SplitNode>,
    listed: Vec<Test>,
    /// Children promised so far. The tree is whole when that is every node but the root.
    n_children: usize,
    /// The level of the last node, and the last node that this level will have.
    depth: u32,
    last_of_level: usize,
    /// One bit for each `Kind` present.
    kinds: u8,
    /// The greatest feature in any node.
    last_feature: usize,
    /// Other forms of the nodes, made when a batch first needs them.
    lookup: OnceLock<lookup::Lookup>,
    short_nodes: OnceLock<Option<Vec<forms::ShortThreshold>>>,
    equalities: OnceLock<Vec<forms::Equality>>,
}

impl Splits {
    /// No nodes yet, and room for so many.
    pub fn with_capacity(n_nodes: usize) -> Self {
        Self { nodes: Vec::with_capacity(n_nodes), ..Self::default() }
    }

    /// Adds the next node: a leaf if it has no test. Its children are the next nodes that have no parent yet.
    #[inline(always)]
    pub fn push(&mut self, test: Option<Test>) {
        self.lookup.take();
        self.short_nodes.take();
        self.equalities.take();
        if self.nodes.len() > self.last_of_level {
            (self.depth, self.last_of_level) = (self.depth + 1, self.n_children);
        }
        let mut first_child = (self.n_children + 1) as NodeId;
        self.n_children += test.as_ref().map_or(0, Test::n_branches);
        let (kind, feature, operand) = match test {
            None => {
                first_child = self.nodes.len() as NodeId;
                (Kind::Leaf, 0, f64::INFINITY)
            }
            Some(Test::If(Condition {
                feature,
                values: Values::Range { above: None, at_most: Some(t) },
                missing,
            })) => (if missing { Kind::AtMostOrMissing } else { Kind::AtMost }, feature, t),
            Some(Test::If(Condition { feature, values: Values::Equal(value), missing: false })) => {
                (Kind::Equal, feature, value)
            }
            Some(Test::If(condition)) if condition == Condition::is_missing(condition.feature) => {
                (Kind::Missing, condition.feature, f64::NEG_INFINITY)
            }
            Some(test) => {
                let bits = (self.listed.len() as u64) << 32 | test.n_branches() as u64;
                self.last_feature = test.features().fold(self.last_feature, usize::max);
                self.listed.push(test);
                (Kind::Listed, 0, f64::from_bits(bits))
            }
        };
        assert!(feature < 1 << KIND_SHIFT, "feature {feature} is past the limit on columns");
        self.kinds |= 1 << kind as u8;
        self.last_feature = self.last_feature.max(feature);
        self.nodes.push(SplitNode {
            operand,
            first_child,
            packed: (kind as u32) << KIND_SHIFT | feature as u32,
        });
    }

    /// The test of the node `at`; `None` for a leaf.
    #[inline]
    pub fn test(&self, at: NodeId) -> Option<Cow<'_, Test>> {
        let node = &self.nodes[at as usize];
        let condition = if node.is(Kind::Leaf) {
            return None;
        } else if node.is(Kind::Listed) {
            return Some(Cow::Borrowed(&self.listed[node.list_index()]));
        } else if node.is(Kind::Missing) {
            Condition::is_missing(node.feature())
        } else if node.is(Kind::Equal) {
            Condition { feature: node.feature(), values: Values::Equal(node.operand), missing: false }
        } else {
            Condition::at_most(node.feature(), node.operand, node.is(Kind::AtMostOrMissing))
        };
        Some(Cow::Owned(Test::If(condition)))
    }

    /// A node's children.
    #[inline]
    pub fn children(&self, at: NodeId) -> Range<NodeId> {
        self.nodes[at as usize].children()
    }

    /// The [`Test::size`] of the node `at`; 0 for a leaf.
    #[inline]
    pub fn size(&self, at: NodeId) -> usize {
        let node = &self.nodes[at as usize];
        if node.is(Kind::Listed) {
            self.listed[node.list_index()].size()
        } else {
            usize::from(!node.is(Kind::Leaf))
        }
    }

    fn has(&self, kind: Kind) -> bool {
        self.kinds & 1 << kind as u8 != 0
    }
}

impl Router for Splits {
    type Node = SplitNode;
    type Stored = Vec<stored::StoredNode>;

    fn nodes(&self) -> &[SplitNode] {
        &self.nodes
    }

    #[inline]
    fn step<T: Value>(&self, at: NodeId, row: &[T]) -> Step {
        let node = &self.nodes[at as usize];
        if node.is(Kind::Leaf) {
            return Step::Stop(at);
        }
        if !node.is(Kind::Listed) {
            return Step::Down(node.next(row[node.feature()].into()));
        }
        let test = &self.listed[node.list_index()];
        match (test.branch(|feature| row[feature].into()), test) {
            (Some(branch), _) => Step::Down(node.first_child + branch as NodeId),
            (None, Test::Multiway(split)) if split.fallback == Fallback::Root => Step::Stop(0),
            (None, _) => Step::Stop(at),
        }
    }

    fn rule(&self, at: NodeId) -> Rule<'_> {
        self.test(at).map_or(Rule::Leaf, Rule::Test)
    }

    fn route<T: Value>(&self, cells: &[T], width: usize, leaves: &mut [NodeId]) {
        self.route_block(T::block(cells), width, leaves);
    }

    fn store(&self) -> Self::Stored {
        (0..self.nodes.len() as NodeId).map(|at| self.test(at).as_deref().into()).collect()
    }

    fn restore(stored: Self::Stored, schema: &Schema) -> Result<Self> {
        let mut splits = Self::default();
        for node in stored {
            let test = Option::<Test>::from(node);
            test.iter().try_for_each(|test| test.check(schema))?;
            splits.push(test);
        }
        Ok(splits)
    }
}
