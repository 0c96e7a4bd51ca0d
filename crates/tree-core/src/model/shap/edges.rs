//! A tree as its edges in depth-first order, each of which tests one of the caller's columns.
//!
//! A box on several columns becomes a run of single tests, each with its own copy of what lies outside. The model
//! knows only the cover of the whole box, so each of its `k` columns is taken to pass the `k`-th root of that share.

use std::collections::{BTreeMap, HashMap};

use crate::limits::Limit;
use crate::model::Model;
use crate::tree::{AnyTree, Condition, Fallback, Multiway, NodeId, Rule, Test, Values};
use crate::{Error, Result};

const COPIED_NODES: Limit = Limit {
    what: "nodes that exact SHAP values would add by expanding boxes",
    most: 1 << 22,
    remedy: "fit fewer trees, or set max_size",
};
const PATH_COLUMNS: Limit =
    Limit { what: "columns on one path, for SHAP values,", most: 512, remedy: "set max_depth" };

/// Which rows may take an edge.
pub enum Gate {
    AtMost {
        feature: usize,
        threshold: f64,
        missing: bool,
    },
    All(Box<[Condition]>),
    /// Those that the sibling before it, the only other, turned away.
    Rest,
}

pub struct Edge {
    pub gate: Gate,
    /// The caller's column that the gate reads.
    pub column: usize,
    /// 1 for the root's edges.
    pub depth: usize,
    /// The depth of the last edge above that reads the same column; 0 if there is none.
    pub earlier: usize,
    /// The share of the parent's cover that comes this way.
    pub share: f64,
    /// The node that answers, if the path ends here.
    pub answer: Option<NodeId>,
}

pub struct Edges {
    pub edges: Vec<Edge>,
    /// The answer of a tree without edges.
    root: Option<NodeId>,
    pub depth: usize,
    /// The most distinct columns on a path.
    pub path_columns: usize,
}

/// A place in the expanded tree.
#[derive(Clone, Copy)]
enum Place {
    /// At a node, having passed so many of its box's columns.
    Node(NodeId, usize),
    Answer(NodeId),
}

/// A gate, its column, its share and where it leads.
type Branch = (Gate, usize, f64, Place);

impl Edges {
    pub fn new(model: &Model, tree: &dyn AnyTree) -> Result<Self> {
        let mut all =
            Self { edges: Vec::with_capacity(tree.n_nodes()), root: None, depth: 0, path_columns: 0 };
        let (mut pending, mut branches) = (Vec::new(), Vec::new());
        // The edges above, and the deepest of them for each column.
        let (mut path, mut last_depths) = (Vec::<usize>::new(), HashMap::new());
        all.root = expand(model, tree, Place::Node(0, 0), &mut branches)?;
        pending.extend(branches.drain(..).rev().map(|branch| (1, branch)));
        while let Some((depth, (gate, column, share, place))) = pending.pop() {
            for left in path.drain(depth - 1..).rev().map(|at| &all.edges[at]) {
                if left.earlier == 0 {
                    last_depths.remove(&left.column)
                } else {
                    last_depths.insert(left.column, left.earlier)
                };
            }
            let earlier = last_depths.insert(column, depth).unwrap_or(0);
            (all.depth, all.path_columns) = (all.depth.max(depth), all.path_columns.max(last_depths.len()));
            let answer = expand(model, tree, place, &mut branches)?;
            pending.extend(branches.drain(..).rev().map(|branch| (depth + 1, branch)));
            path.push(all.edges.len());
            all.edges.push(Edge { gate, column, depth, earlier, share, answer });
        }
        PATH_COLUMNS.check(all.path_columns).map(|()| all)
    }

    /// Each answering node, with the share of the cover that gets there.
    pub fn leaves(&self) -> impl Iterator<Item = (NodeId, f64)> {
        let mut shares = vec![1.0; self.depth + 1];
        let reach = move |edge: &Edge| {
            shares[edge.depth] = shares[edge.depth - 1] * edge.share;
            Some((edge.answer?, shares[edge.depth]))
        };
        self.root.map(|root| (root, 1.0)).into_iter().chain(self.edges.iter().filter_map(reach))
    }
}

/// Refuses boxes whose expansion would take too much room, before any is made.
pub fn check_size(model: &Model) -> Result<()> {
    let mut copied: usize = 0;
    for tree in &model.trees {
        let mut visits = vec![1usize; tree.n_nodes()];
        for at in 0..tree.n_nodes() as NodeId {
            let (own, children) = (visits[at as usize], tree.children(at));
            children.clone().for_each(|child| visits[child as usize] = own);
            if let Rule::Test(test) = tree.rule(at)
                && let Test::Inside(conditions) = &*test
            {
                visits[children.start as usize + 1] = own.saturating_mul(sides(model, conditions).len());
            }
            copied = copied.saturating_add(own - 1);
        }
    }
    COPIED_NODES.check(copied)
}

/// Adds the branches that leave `place`, or returns the node that answers there.
fn expand(
    model: &Model,
    tree: &dyn AnyTree,
    place: Place,
    branches: &mut Vec<Branch>,
) -> Result<Option<NodeId>> {
    let (at, passed) = match place {
        Place::Answer(node) => return Ok(Some(node)),
        Place::Node(at, passed) => (at, passed),
    };
    let test = match tree.rule(at) {
        Rule::Leaf => return Ok(Some(at)),
        Rule::Test(test) => test,
        Rule::Nearest(_) => {
            return Err(Error::model(
                "SHAP values cannot be exact for a model that routes by nearness; fit it with preset=default",
            ));
        }
    };
    let (children, cover) = (tree.children(at), |node| tree.answers().cover(node));
    let (first, total) = (children.start, children.clone().map(cover).sum::<f64>());
    let share = |child| if total > 0.0 { cover(child) / total } else { (children.len() as f64).recip() };
    let (gate, column, share, next) = match &*test {
        Test::Multiway(split) => {
            let fallback = if split.fallback == Fallback::Root { 0 } else { at };
            if children.is_empty() {
                return Ok(Some(fallback));
            }
            // No training row went without a branch.
            let places = children
                .clone()
                .map(|child| (share(child), Place::Node(child, 0)))
                .chain([(0.0, Place::Answer(fallback))]);
            let column = source(model, split.feature);
            branches.extend(
                multiway_gates(split, children.len())
                    .zip(places)
                    .map(|(gate, (share, place))| (gate, column, share, place)),
            );
            return Ok(None);
        }
        Test::If(condition) => (
            Gate::of(std::slice::from_ref(condition)),
            source(model, condition.feature),
            share(first),
            Place::Node(first, 0),
        ),
        Test::Inside(conditions) => {
            let sides = sides(model, conditions);
            let next =
                if passed + 1 < sides.len() { Place::Node(at, passed + 1) } else { Place::Node(first, 0) };
            let share = libm::pow(share(first), (sides.len() as f64).recip());
            (Gate::of(&sides[passed].1), sides[passed].0, share, next)
        }
    };
    branches
        .extend([(gate, column, share, next), (Gate::Rest, column, 1.0 - share, Place::Node(first + 1, 0))]);
    Ok(None)
}

impl Gate {
    fn of(conditions: &[Condition]) -> Self {
        match *conditions {
            [
                Condition {
                    feature,
                    values: Values::Range { above: None, at_most: Some(threshold) },
                    missing,
                },
            ] => Self::AtMost { feature, threshold, missing },
            _ => Self::All(conditions.into()),
        }
    }
}

/// The gate of each branch, and then that of the rows which have none.
fn multiway_gates(split: &Multiway, n_branches: usize) -> impl Iterator<Item = Gate> {
    let own = |branch: usize| Values::OneOf(split.categories.get(branch).copied().into_iter().collect());
    let branches = (0..n_branches).map(move |branch| (own(branch), split.missing == Some(branch)));
    let all = branches.chain([(Values::NoneOf(split.categories.clone()), split.missing.is_none())]);
    all.map(|(values, missing)| Gate::All([Condition { feature: split.feature, values, missing }].into()))
}

/// A box's conditions by the caller's column. A box without any gets one side that every row passes.
fn sides(model: &Model, conditions: &[Condition]) -> Vec<(usize, Vec<Condition>)> {
    let mut sides: BTreeMap<usize, Vec<Condition>> = BTreeMap::new();
    for condition in conditions {
        sides.entry(source(model, condition.feature)).or_default().push(condition.clone());
    }
    if sides.is_empty() { vec![(0, Vec::new())] } else { sides.into_iter().collect() }
}

fn source(model: &Model, feature: usize) -> usize {
    model.encoder().map_or(feature, |encoder| encoder.source(feature))
}
