//! Lowers a tree to nodes that each ask `x <= t` of an input column, the one test that runtimes agree on.
//!
//! A set of values becomes a binary search over its intervals. Several nodes may then lead to one subtree, which
//! is shared and not copied: copies would grow exponentially with depth.

use tree_core::{AnyTree, Error, Fallback, Model, NodeId, Result, Rule, Test};

use crate::decode::Clause;
use crate::notes;
use crate::value_set::Cut;

/// onnxruntime 1.32 loads trees recursively, and overflows an 8 MB stack before twice this many.
const LONGEST_PATH: usize = 10_000;

#[derive(Clone, Copy)]
pub enum Node {
    /// The tree's node that answers.
    Leaf(NodeId),
    Compare {
        column: usize,
        at_most: f64,
        gap: bool,
        yes: usize,
        no: usize,
    },
}

/// The nodes of one tree, the root first.
pub fn lower(model: &Model, tree: &dyn AnyTree) -> Result<Vec<Node>> {
    let mut graph = Graph { model, nodes: Vec::new(), heights: Vec::new() };
    let mut entries = vec![0; tree.n_nodes()];
    for at in (0..tree.n_nodes() as NodeId).rev() {
        let children = tree.children(at);
        let children = &entries[children.start as usize..children.end as usize];
        entries[at as usize] = match tree.rule(at) {
            Rule::Leaf => graph.add(Node::Leaf(at)),
            Rule::Contest(_) => {
                let reason = format!(
                    "ONNX cannot express this model. {}, and ONNX trees only compare",
                    notes::NEAREST
                );
                return Err(Error::model(reason + "; fit it with preset=default"));
            }
            Rule::Test(test) => match &*test {
                Test::Multiway(split) => {
                    let rest = graph.add(Node::Leaf(if split.fallback == Fallback::Root { 0 } else { at }));
                    let branches: Vec<_> =
                        Clause::branches(model, split).zip(children.iter().copied()).collect();
                    graph.switch(&branches, rest)
                }
                _ => test.conditions().iter().rev().fold(children[0], |inside, condition| {
                    graph.switch(&[(Clause::of(model, condition), inside)], children[1])
                }),
            },
        };
    }
    let height = graph.heights[entries[0]];
    if height > LONGEST_PATH {
        return Err(Error::model(format!(
            "a path of {height} comparisons is past the limit of {LONGEST_PATH} that ONNX runtimes can load; set max_depth"
        )));
    }
    Ok(graph.in_order_from(entries[0]))
}

/// Nodes that each come after those that they lead to.
struct Graph<'a> {
    model: &'a Model,
    nodes: Vec<Node>,
    heights: Vec<usize>,
}

impl Graph<'_> {
    fn add(&mut self, node: Node) -> usize {
        self.heights.push(match node {
            Node::Leaf(_) => 0,
            Node::Compare { yes, no, .. } => 1 + self.heights[yes].max(self.heights[no]),
        });
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Sends rows to the target of the clause that they meet, or else to `rest`. The clauses are disjoint sets
    /// of one column.
    fn switch(&mut self, branches: &[(Clause, usize)], rest: usize) -> usize {
        let Some(column) = branches.first().map(|(clause, _)| clause.column) else { return rest };
        let is_categorical = self.model.schema().features[column].is_categorical();
        let last_before = |cut: Cut| match cut {
            Cut { value, after: true } => value,
            Cut { value, .. } if is_categorical => value - 1.0,
            Cut { value, .. } => value.next_down(),
        };
        let mut intervals = Vec::new();
        for (clause, target) in branches {
            let ends = |(low, high): (Option<Cut>, Option<Cut>)| {
                (high.map_or(f64::INFINITY, last_before), low.map(last_before), *target)
            };
            intervals.extend(clause.set.intervals().into_iter().map(ends));
        }
        intervals.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Each piece of the number line, as its greatest value and its target.
        let mut pieces: Vec<(f64, usize)> = Vec::new();
        let stretches =
            intervals.into_iter().flat_map(|(high, low, target)| [(low, rest), (Some(high), target)]);
        for (end, target) in
            stretches.filter_map(|(end, target)| Some((end?, target))).chain([(f64::INFINITY, rest)])
        {
            match pieces.last_mut() {
                Some(last) if end <= last.0 => {}
                Some(last) if target == last.1 => last.0 = end,
                _ => pieces.push((end, target)),
            }
        }
        let gap_target = branches.iter().find(|(clause, _)| clause.set.gap).map_or(rest, |branch| branch.1);
        let gap_piece = pieces.iter().position(|piece| piece.1 == gap_target);
        let yes = self.search(column, &pieces, gap_piece);
        match gap_piece {
            Some(_) => yes,
            None => {
                self.add(Node::Compare { column, at_most: f64::INFINITY, gap: false, yes, no: gap_target })
            }
        }
    }

    fn search(&mut self, column: usize, pieces: &[(f64, usize)], gap_piece: Option<usize>) -> usize {
        if let [(_, target)] = pieces {
            return *target;
        }
        let (low, high) = pieces.split_at(pieces.len() / 2);
        let gap_below = gap_piece.filter(|&piece| piece < low.len());
        let yes = self.search(column, low, gap_below);
        let no = self.search(column, high, gap_piece.and_then(|piece| piece.checked_sub(low.len())));
        self.add(Node::Compare { column, at_most: low[low.len() - 1].0, gap: gap_below.is_some(), yes, no })
    }

    /// Renumbers the nodes that `root` leads to. onnxruntime lets only yes-branches share a node, so a no-branch
    /// reaches a shared one through a comparison that always holds.
    fn in_order_from(mut self, root: usize) -> Vec<Node> {
        let mut ways_in = vec![0; self.nodes.len()];
        for node in &self.nodes {
            if let Node::Compare { yes, no, .. } = *node {
                ways_in[yes] += 1;
                ways_in[no] += 1;
            }
        }
        let mut numbers = vec![None; self.nodes.len()];
        let (mut order, mut ordered) = (vec![root], Vec::new());
        while let Some(&at) = order.get(ordered.len()) {
            let mut node = self.nodes[at];
            if let Node::Compare { column, yes, no, .. } = &mut node {
                if ways_in.get(*no).is_some_and(|&ways| ways > 1) {
                    let never = self.add(Node::Leaf(0));
                    *no = self.add(Node::Compare {
                        column: *column,
                        at_most: f64::INFINITY,
                        gap: true,
                        yes: *no,
                        no: never,
                    });
                    numbers.resize(self.nodes.len(), None);
                }
                for next in [yes, no] {
                    *next = *numbers[*next].get_or_insert_with(|| {
                        order.push(*next);
                        order.len() - 1
                    });
                }
            }
            ordered.push(node);
        }
        ordered
    }
}
