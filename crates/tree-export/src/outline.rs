//! A tree as people read it. A row goes to the first child whose conditions it meets, and a node answers the rows
//! that no child takes. So a chain of boxes becomes one cluster with ordered children.

use std::ops::Range;

use tree_core::Model;
use tree_core::tree::{AnyTree, Fallback, NodeId, Rule, Test};

use crate::decode::{Clause, merge};

/// How rows choose among a node's children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Routing {
    /// At most one child's conditions hold.
    Splits,
    /// Boxes may overlap, and the first that holds the row takes it.
    Boxes,
    /// The nearest box takes the row, even from outside.
    Nearest,
}

/// One node of an outline.
#[derive(Default)]
pub struct Item {
    /// The tree's node whose counts are all the rows that come here.
    pub head: NodeId,
    /// The node where rows stop if no child takes them, by which users know the item.
    pub id: NodeId,
    /// The node that answers those rows, if there can be any.
    pub answer: Option<NodeId>,
    /// What takes a row here from the parent.
    pub when: Vec<Clause>,
    /// What leaves a row without a branch in a multiway split.
    pub no_branch: Option<Clause>,
    /// The gain of the item's own split.
    pub split_gain: Option<f64>,
    /// The gain of carving the item's box out of its parent.
    pub carve_gain: Option<f64>,
    pub children: Range<usize>,
    pub parent: Option<usize>,
    pub depth: usize,
    pub descendants: usize,
}

/// The items of one tree, breadth first.
pub struct Outline<'a> {
    pub model: &'a Model,
    pub tree: &'a dyn AnyTree,
    pub member: usize,
    pub routing: Routing,
    pub items: Vec<Item>,
}

impl<'a> Outline<'a> {
    pub fn new(model: &'a Model, member: usize) -> Self {
        let tree = &*model.trees()[member];
        let mut outline =
            Self { model, tree, member, routing: Routing::Splits, items: vec![Item::default()] };
        let mut next = 0;
        while next < outline.items.len() {
            outline.expand(next);
            next += 1;
        }
        for at in (1..next).rev() {
            let Item { parent, descendants, .. } = outline.items[at];
            outline.items[parent.unwrap_or(0)].descendants += descendants + 1;
        }
        outline
    }

    fn expand(&mut self, at: usize) {
        let (model, tree, first) = (self.model, self.tree, self.items.len());
        let (mut node, depth) = (self.items[at].head, self.items[at].depth + 1);
        let child = |head, when| Item { head, when, parent: Some(at), depth, ..Item::default() };
        let answer = loop {
            let children = tree.children(node);
            match tree.rule(node) {
                Rule::Leaf => break Some(node),
                Rule::Nearest(sides) => {
                    self.routing = Routing::Nearest;
                    self.items[at].when = Clause::sides(model, &sides);
                    self.items.extend(children.map(|head| child(head, Vec::new())));
                    break Some(node);
                }
                Rule::Test(test) => match &*test {
                    Test::Inside(conditions) => {
                        self.routing = Routing::Boxes;
                        let when = merge(conditions.iter().map(|condition| Clause::of(model, condition)));
                        self.items
                            .push(Item { carve_gain: Some(tree.gain(node)), ..child(children.start, when) });
                        node = children.start + 1;
                    }
                    Test::If(condition) => {
                        let yes = Clause::of(model, condition);
                        let no = yes.negated();
                        self.items
                            .extend(children.zip([yes, no]).map(|(head, when)| child(head, vec![when])));
                        break None;
                    }
                    Test::Multiway(split) => {
                        let branches = children.zip(Clause::branches(model, split));
                        self.items.extend(branches.map(|(head, when)| child(head, vec![when])));
                        let rest = Some(Clause::no_branch(model, split)).filter(|rest| !rest.set.is_empty());
                        self.items[at].no_branch = rest;
                        let answer = if split.fallback == Fallback::Root { 0 } else { node };
                        break self.items[at].no_branch.is_some().then_some(answer);
                    }
                },
            }
        };
        let children = first..self.items.len();
        let item = &mut self.items[at];
        item.split_gain = (!tree.children(node).is_empty()).then(|| tree.gain(node));
        (item.id, item.answer, item.children) = (node, answer, children);
    }

    /// The training rows that come to an item.
    pub fn rows(&self, item: &Item) -> f64 {
        self.tree.answers().stats(item.head).weight() + 0.0
    }

    pub fn depth(&self) -> usize {
        self.items.last().map_or(0, |item| item.depth)
    }

    /// The items down to `depth`.
    pub fn down_to(&self, depth: usize) -> &[Item] {
        &self.items[..self.items.partition_point(|item| item.depth <= depth)]
    }

    /// The position of an item among its parent's children, from 1.
    pub fn ordinal(&self, at: usize) -> usize {
        self.items[at].parent.map_or(1, |parent| at - self.items[parent].children.start + 1)
    }
}
