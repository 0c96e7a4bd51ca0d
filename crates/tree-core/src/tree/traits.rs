//! The node, routing and leaf-distribution traits, and the tree that joins them.

use std::any::Any;
use std::borrow::Cow;
use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::data::{Block, ClassId, Columns, Schema, Value};
use crate::tree::{Criterion, Stats, Test};
use crate::{Error, Result};

/// A position in a tree's flat array of nodes. The root is 0.
pub type NodeId = u32;

/// One element of a tree's array. Nodes are in breadth-first order, so siblings are adjacent.
pub trait Node {
    /// The node's children; empty for a leaf.
    fn children(&self) -> Range<NodeId>;
}

/// Where a row goes from a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// On to this child.
    Down(NodeId),
    /// Nowhere: this node gives the prediction. It is usually the current one.
    Stop(NodeId),
}

/// What a node does, for explaining, drawing and exporting.
#[derive(Clone, Debug, PartialEq)]
pub enum Rule<'a> {
    /// Every row that reaches it stops there.
    Leaf,
    /// It divides its rows by a test.
    Test(Cow<'a, Test>),
    /// It competes with its children for each row, by nearness to their boxes. This is its own box: a closed
    /// interval on each of some columns.
    Nearest(Vec<(usize, std::ops::RangeInclusive<f64>)>),
}

impl Rule<'_> {
    /// Whether training rows stop at the node, also if it has children.
    pub fn keeps_rows(&self) -> bool {
        !matches!(self, Self::Test(_))
    }

    /// The conditions that a reader must take in: see [`Test::size`]; or a box's two bounds per column.
    pub fn size(&self) -> usize {
        match self {
            Self::Leaf => 0,
            Self::Test(test) => test.size(),
            Self::Nearest(sides) => sides
                .iter()
                .flat_map(|(_, side)| [side.start(), side.end()])
                .filter(|end| end.is_finite())
                .count(),
        }
    }

    /// The columns that the rule reads.
    pub fn features(&self) -> Vec<usize> {
        match self {
            Self::Leaf => Vec::new(),
            Self::Test(test) => test.features().collect(),
            Self::Nearest(sides) => sides.iter().map(|(feature, _)| *feature).collect(),
        }
    }
}

/// The training row that stands for a node.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
pub struct Exemplar {
    /// Its number in the training table, from 0.
    pub row: u32,
    /// Its cells.
    pub values: Vec<f64>,
}

impl Exemplar {
    /// A copy of one row of `columns`.
    pub fn new(columns: &Columns, row: u32) -> Self {
        Self { row: columns.row_number(row as usize), values: columns.row(row as usize).collect() }
    }

    /// Whether it is a row of these columns, as one from a file might not be.
    pub fn fits(&self, schema: &Schema) -> bool {
        let is_code = |cell: f64, names: &[String]| {
            cell.is_nan() || (cell.fract() == 0.0 && (0.0..names.len() as f64).contains(&cell))
        };
        self.values.len() == schema.features.len()
            && (self.values.iter().zip(&schema.features))
                .all(|(&cell, feature)| feature.categories().is_none_or(|names| is_code(cell, names)))
    }
}

/// Owns a tree's nodes, and takes a row through them one step at a time.
pub trait Router: Sized + Send + Sync + 'static {
    /// The element of the array.
    type Node: Node;
    /// The saved form. It is part of the model file format, which leaves the layout in memory free to change.
    type Stored: Serialize + DeserializeOwned;

    /// All nodes, the root first.
    fn nodes(&self) -> &[Self::Node];

    /// Takes `row` one step from the node `at`.
    fn step<T: Value>(&self, at: NodeId, row: &[T]) -> Step;

    /// Describes the node `at`.
    fn rule(&self, at: NodeId) -> Rule<'_>;

    /// Finds the node where each row in `cells` stops. Rows are `width` long.
    /// Override it only to be faster.
    fn route<T: Value>(&self, cells: &[T], width: usize, leaves: &mut [NodeId]) {
        for (row, leaf) in cells.chunks_exact(width).zip(leaves) {
            *leaf = self.walk(0, row, |_| {});
        }
    }

    /// Steps from the node `at` until the row stops, and returns where. `visit` sees each node on the way.
    fn walk<T: Value>(&self, mut at: NodeId, row: &[T], mut visit: impl FnMut(NodeId)) -> NodeId {
        loop {
            visit(at);
            match self.step(at, row) {
                Step::Down(child) => at = child,
                Step::Stop(leaf) => return leaf,
            }
        }
    }

    /// Converts to the saved form.
    fn store(&self) -> Self::Stored;

    /// Rebuilds from the saved form, refusing anything on which `step` or `rule` could panic.
    /// The shape of the tree is checked by [`Tree::new`].
    fn restore(stored: Self::Stored, schema: &Schema) -> Result<Self>;
}

/// What each node predicts. Every node has a value, since a row can stop at an inner one.
pub trait LeafDistribution: Send + Sync + 'static {
    /// The saved form; see [`Router::Stored`].
    type Stored: Serialize + DeserializeOwned
    where
        Self: Sized;

    /// Adds `share` times the node's value to `sum`: a probability per class, or one number.
    fn add_value(&self, at: NodeId, share: f64, sum: &mut [f64]);

    /// The predicted class; 0 for a number. Published learners differ in their tie rules, so it need not be the most
    /// probable.
    fn class(&self, at: NodeId) -> ClassId;

    /// The training rows that reached the node.
    fn stats(&self, at: NodeId) -> Stats<'_>;

    /// The training weight that reached the node. It is that of its [`stats`](Self::stats), unless those are capped.
    fn cover(&self, at: NodeId) -> f64 {
        self.stats(at).weight()
    }

    /// The strength of the shrinkage that makes values differ from the nodes' own means.
    fn shrink(&self) -> f64 {
        0.0
    }

    /// Whether the values are a teacher's, and do not follow from the [`stats`](Self::stats).
    fn is_taught(&self) -> bool {
        false
    }

    /// The impurity in which gains and importances are given.
    fn criterion(&self) -> Criterion {
        Criterion::Gini
    }

    /// The training row that stands for the node, if the learner keeps one.
    fn exemplar(&self, _at: NodeId) -> Option<&Exemplar> {
        None
    }

    /// Replaces each node in `nodes` by its class. Override it only to be faster.
    fn classify(&self, nodes: &mut [NodeId]) {
        nodes.iter_mut().for_each(|at| *at = self.class(*at));
    }

    /// Adds each node's value to its own row of `sums`, which is `width` long. Override it only to be faster.
    fn add_values(&self, nodes: &[NodeId], width: usize, sums: &mut [f64]) {
        nodes.iter().zip(sums.chunks_exact_mut(width)).for_each(|(&at, sum)| self.add_value(at, 1.0, sum));
    }

    /// Converts to the saved form.
    fn store(&self) -> Self::Stored
    where
        Self: Sized;

    /// Rebuilds from the saved form, refusing anything that does not suit `nodes` and `schema`.
    fn restore(stored: Self::Stored, nodes: &[impl Node], schema: &Schema) -> Result<Self>
    where
        Self: Sized;
}

/// A router with the values of its nodes.
#[derive(Clone, Debug)]
pub struct Tree<R, D> {
    router: R,
    distribution: D,
}

impl<R: Router, D: LeafDistribution> Tree<R, D> {
    /// Joins the two, after checking that the nodes form one tree in breadth-first order, so that every walk ends.
    pub fn new(router: R, distribution: D) -> Result<Self> {
        check_shape(router.nodes())?;
        Ok(Self { router, distribution })
    }

    /// The nodes and their tests.
    pub fn router(&self) -> &R {
        &self.router
    }

    /// The leaf distribution, with its own type.
    pub fn distribution(&self) -> &D {
        &self.distribution
    }
}

pub(crate) fn check_shape(nodes: &[impl Node]) -> Result<()> {
    let mut next_child = 1;
    let in_order = nodes.iter().zip(0..).all(|(node, at)| {
        let children = node.children();
        at < next_child
            && (children.is_empty() || std::mem::replace(&mut next_child, children.end) == children.start)
    });
    if in_order && next_child as usize == nodes.len() {
        return Ok(());
    }
    Err(Error::model("the nodes do not form a tree in breadth-first order"))
}

/// A [`Tree`] of any types. Calls cross it once per block of rows.
pub trait AnyTree: Any + Send + Sync {
    /// The number of nodes.
    fn n_nodes(&self) -> usize;

    /// See [`Node::children`].
    fn children(&self, at: NodeId) -> Range<NodeId>;

    /// See [`Router::rule`].
    fn rule(&self, at: NodeId) -> Rule<'_>;

    /// See [`Router::step`].
    fn step(&self, at: NodeId, row: &[f64]) -> Step;

    /// See [`Router::route`].
    fn route(&self, block: Block<'_>, width: usize, leaves: &mut [NodeId]);

    /// The nodes that `row` visits, the root first, and the node that gives its prediction.
    fn path(&self, row: &[f64]) -> (Vec<NodeId>, NodeId);

    /// What each node predicts.
    fn answers(&self) -> &dyn LeafDistribution;

    /// The bytes of the saved form.
    #[cfg(feature = "persist")]
    fn to_bytes(&self) -> Result<Vec<u8>>;
}

impl<R: Router, D: LeafDistribution> AnyTree for Tree<R, D> {
    fn n_nodes(&self) -> usize {
        self.router.nodes().len()
    }

    fn children(&self, at: NodeId) -> Range<NodeId> {
        self.router.nodes()[at as usize].children()
    }

    fn rule(&self, at: NodeId) -> Rule<'_> {
        self.router.rule(at)
    }

    fn step(&self, at: NodeId, row: &[f64]) -> Step {
        self.router.step(at, row)
    }

    fn route(&self, block: Block<'_>, width: usize, leaves: &mut [NodeId]) {
        match block {
            Block::F32(cells) => self.router.route(cells, width, leaves),
            Block::F64(cells) => self.router.route(cells, width, leaves),
            Block::I32(cells) => self.router.route(cells, width, leaves),
        }
    }

    fn path(&self, row: &[f64]) -> (Vec<NodeId>, NodeId) {
        let mut path = Vec::new();
        let leaf = self.router.walk(0, row, |at| path.push(at));
        (path, leaf)
    }

    fn answers(&self) -> &dyn LeafDistribution {
        &self.distribution
    }

    #[cfg(feature = "persist")]
    fn to_bytes(&self) -> Result<Vec<u8>> {
        bincode::serde::encode_to_vec(
            (self.router.store(), self.distribution.store()),
            bincode::config::standard(),
        )
        .map_err(|cause| Error::model(cause.to_string()))
    }
}

impl dyn AnyTree {
    /// The tree with its own types, if they are these.
    pub fn downcast<R: Router, D: LeafDistribution>(&self) -> Option<&Tree<R, D>> {
        (self as &dyn Any).downcast_ref()
    }
}
