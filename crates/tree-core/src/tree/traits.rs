//! The node, routing and leaf-distribution traits, and the tree that joins them.

use std::any::Any;
use std::borrow::Cow;
use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::data::{Block, ClassId, Schema, Value};
use crate::tree::{Count, Criterion, Test};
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
    /// Nowhere: this node answers. It is usually the current one.
    Answer(NodeId),
}

/// What a node does, for explaining, drawing and exporting.
#[derive(Clone, Debug, PartialEq)]
pub enum Rule<'a> {
    /// It answers every row that reaches it.
    Leaf,
    /// It divides its rows by a test.
    Test(Cow<'a, Test>),
    /// It competes with its children for each row, by nearness to their boxes. This is its own box: a closed
    /// interval on each of some columns.
    Contest(Vec<(usize, std::ops::RangeInclusive<f64>)>),
}

/// The training row that stands for a node.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
pub struct Exemplar {
    /// Its number in the training table, from 0.
    pub row: u32,
    /// Its cells.
    pub values: Vec<f64>,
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

    /// Finds the answering node of each row in `cells`, whose rows are `width` long.
    /// Override it only to be faster.
    fn route<T: Value>(&self, cells: &[T], width: usize, answers: &mut [NodeId]) {
        for (row, answer) in cells.chunks_exact(width).zip(answers) {
            *answer = self.walk(0, row, |_| {});
        }
    }

    /// Steps from the node `at` until one answers, and returns that one. `visit` sees each node on the way.
    fn walk<T: Value>(&self, mut at: NodeId, row: &[T], mut visit: impl FnMut(NodeId)) -> NodeId {
        loop {
            visit(at);
            match self.step(at, row) {
                Step::Down(child) => at = child,
                Step::Answer(answer) => return answer,
            }
        }
    }

    /// Converts to the saved form.
    fn store(&self) -> Self::Stored;

    /// Rebuilds from the saved form, refusing anything on which `step` or `rule` could panic.
    /// The shape of the tree is checked by [`Tree::new`].
    fn restore(stored: Self::Stored, schema: &Schema) -> Result<Self>;
}

/// What each node answers. Every node has an answer, since a row can stop at an inner one.
pub trait LeafDistribution: Send + Sync + 'static {
    /// The saved form; see [`Router::Stored`].
    type Stored: Serialize + DeserializeOwned
    where
        Self: Sized;

    /// The predicted class. Published learners differ in their tie rules, so it need not be the most probable.
    fn class(&self, at: NodeId) -> ClassId;

    /// Adds `share` times the node's probabilities to `sum`, which has one slot per class.
    fn add_proba(&self, at: NodeId, share: f64, sum: &mut [f64]);

    /// The training rows that reached the node, by class.
    fn counts(&self, at: NodeId) -> &[Count];

    /// The strength of the shrinkage that makes probabilities differ from the counts' shares.
    fn shrink(&self) -> f64 {
        0.0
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

    /// Adds each node's probabilities to its own row of `sums`. Override it only to be faster.
    fn add_probas(&self, nodes: &[NodeId], n_classes: usize, sums: &mut [f64]) {
        nodes
            .iter()
            .zip(sums.chunks_exact_mut(n_classes))
            .for_each(|(&at, sum)| self.add_proba(at, 1.0, sum));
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

/// A router with the answers of its nodes.
#[derive(Clone, Debug)]
pub struct Tree<R, D> {
    router: R,
    answers: D,
}

impl<R: Router, D: LeafDistribution> Tree<R, D> {
    /// Joins the two, after checking that the nodes form one tree in breadth-first order, so that every walk ends.
    pub fn new(router: R, answers: D) -> Result<Self> {
        check_shape(router.nodes())?;
        Ok(Self { router, answers })
    }

    /// The nodes and their tests.
    pub fn router(&self) -> &R {
        &self.router
    }

    /// The answers, with their own type.
    pub fn distribution(&self) -> &D {
        &self.answers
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
    fn route(&self, block: Block<'_>, width: usize, answers: &mut [NodeId]);

    /// The nodes that `row` visits, the root first, and the node that answers it.
    fn path(&self, row: &[f64]) -> (Vec<NodeId>, NodeId);

    /// What each node answers.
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

    fn route(&self, block: Block<'_>, width: usize, answers: &mut [NodeId]) {
        match block {
            Block::F32(cells) => self.router.route(cells, width, answers),
            Block::F64(cells) => self.router.route(cells, width, answers),
            Block::I32(cells) => self.router.route(cells, width, answers),
        }
    }

    fn path(&self, row: &[f64]) -> (Vec<NodeId>, NodeId) {
        let mut path = Vec::new();
        let answer = self.router.walk(0, row, |at| path.push(at));
        (path, answer)
    }

    fn answers(&self) -> &dyn LeafDistribution {
        &self.answers
    }

    #[cfg(feature = "persist")]
    fn to_bytes(&self) -> Result<Vec<u8>> {
        crate::file::format::encode(&(self.router.store(), self.answers.store()))
    }
}

impl dyn AnyTree {
    /// The tree with its own types, if they are these.
    pub fn downcast<R: Router, D: LeafDistribution>(&self) -> Option<&Tree<R, D>> {
        (self as &dyn Any).downcast_ref()
    }
}

/// Names the types of a learner's trees, so that saved ones can be loaded.
#[derive(Clone, Copy, Debug)]
pub struct TreeKind {
    #[cfg(feature = "persist")]
    pub(crate) load: crate::file::format::LoadTree,
}

impl TreeKind {
    /// The kind of `Tree<R, D>`.
    pub fn of<R: Router, D: LeafDistribution>() -> Self {
        Self {
            #[cfg(feature = "persist")]
            load: crate::file::format::load_tree::<R, D>,
        }
    }
}
