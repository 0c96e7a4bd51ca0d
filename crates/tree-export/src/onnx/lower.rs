//! Lowers a tree to nodes that each ask `x <= t` of an input column, the one test that runtimes agree on.
//!
//! A set of values becomes a binary search over its intervals. Several nodes may then lead to one subtree, which
//! is shared and not copied: copies would grow exponentially with depth.

use tree_core::tree::{AnyTree, Fallback, NodeId, Rule, Test};
use tree_core::{Error, Model, Result};

use crate::decode::Clause;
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
        missing: bool,
        yes: usize,
        no: usize,
    },
}

/// The nodes of one tree that routes by tests, the root first.
pub fn lower(model: &Model, tree: &dyn AnyTree) -> Result<Vec<Node>> {
    let mut graph = Graph { model, nodes: Vec::new(), heights: Vec::new() };
    let mut entries = vec![0; tree.n_nodes()];
    for at in (0..tree.n_nodes() as NodeId).rev() {
        let children = tree.children(at);
        let children = &entries[children.start as usize..children.end as usize];
        entries[at as usize] = match tree.rule(at) {
            Rule::Leaf | Rule::Nearest(_) => graph.add(Node::Leaf(at)),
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
        // No cell lies between two categories' codes.
        let last_before =
            |cut: Cut| if is_categorical { cut.last_before().floor() } else { cut.last_before() };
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
        let missing_target =
            branches.iter().find(|(clause, _)| clause.set.missing).map_or(rest, |branch| branch.1);
        let missing_interval = pieces.iter().position(|piece| piece.1 == missing_target);
        let yes = self.search(column, &pieces, missing_interval);
        match missing_interval {
            Some(_) => yes,
            None => self.add(Node::Compare {
                column,
                at_most: f64::INFINITY,
                missing: false,
                yes,
                no: missing_target,
            }),
        }
    }

    fn search(&mut self, column: usize, pieces: &[(f64, usize)], missing_interval: Option<usize>) -> usize {
        if let [(_, target)] = pieces {
            return *target;
        }
        let (low, high) = pieces.split_at(pieces.len() / 2);
        let missing_below = missing_interval.filter(|&piece| piece < low.len());
        let yes = self.search(column, low, missing_below);
        let no = self.search(column, high, missing_interval.and_then(|piece| piece.checked_sub(low.len())));
        self.add(Node::Compare {
            column,
            at_most: low[low.len() - 1].0,
            missing: missing_below.is_some(),
            yes,
            no,
        })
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
                        missing: true,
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

#[cfg(test)]
mod tests {
    use tree_core::data::UNSEEN;
    use tree_core::tree::{
        ClassCounts, Condition, Estimates, Multiway, NodeStats, Router, Splits, Tree, Values,
    };
    use tree_core::{Criterion, Feature, Learner, Schema, Seed};

    use super::*;

    const NUMBERS: [f64; 7] = [f64::NEG_INFINITY, -0.0, 0.0, 5e-324, 1.0, 1f64.next_up(), f64::INFINITY];

    /// Column 0 is numeric, and column 1 has five categories.
    fn random_test(random: &mut Seed) -> Test {
        let subset = |random: &mut Seed| (0..5).filter(|_| random.below(2) == 0).collect::<Vec<u32>>();
        let condition = |random: &mut Seed| {
            let mut bound = || NUMBERS.get(random.below(NUMBERS.len() + 2)).copied();
            let (above, at_most) = (bound(), bound());
            let (feature, values) = match random.below(4) {
                0 => (0, Values::Range { above, at_most }),
                1 => (0, above.map_or(Values::OneOf(Vec::new()), Values::Equal)),
                2 => (1, Values::OneOf(subset(random))),
                _ => (1, Values::NoneOf(subset(random))),
            };
            Condition { feature, values, missing: random.below(2) == 0 }
        };
        match random.below(3) {
            0 => Test::If(condition(random)),
            1 => Test::Inside((0..random.below(4)).map(|_| condition(random)).collect()),
            _ => {
                let categories = subset(random);
                let missing = random.below(categories.len() + 2).checked_sub(1);
                let fallback = [Fallback::Node, Fallback::Root][random.below(2)];
                Test::Multiway(Multiway { feature: 1, categories, missing, fallback })
            }
        }
    }

    fn random_model(mut random: Seed) -> Model {
        let (mut splits, mut counts, mut promised) = (Splits::default(), ClassCounts::default(), 1);
        while counts.n_nodes() < promised {
            let test = (promised < 12).then(|| random_test(&mut random));
            promised += test.as_ref().map_or(0, Test::n_branches);
            splits.push(test);
            counts.push([]);
        }
        let estimates = Estimates::new(splits.nodes(), NodeStats::Classes(counts), 1, 0.0, Criterion::Gini);
        let features = vec![Feature::numeric("x"), Feature::categorical("y", ["a", "b", "c", "d", "e"])];
        let schema = Schema { features, target: "class".into(), classes: vec!["only".into()] };
        let tree = Tree::new(splits, estimates).unwrap();
        Model::from_tree((&tree_cart::Cart::default() as &dyn Learner).origin(false), schema, Box::new(tree))
            .unwrap()
    }

    #[test]
    fn comparisons_lead_where_the_tree_does() {
        for seed in 0..1000 {
            let model = random_model(Seed::new(seed));
            let tree = &*model.trees()[0];
            let nodes = lower(&model, tree).unwrap();
            let answer = |row: [f64; 2]| {
                let mut at = 0;
                loop {
                    at = match nodes[at] {
                        Node::Leaf(answer) => return answer,
                        Node::Compare { column, at_most, missing, yes, no } => {
                            if row[column] <= at_most || (missing && row[column].is_nan()) { yes } else { no }
                        }
                    }
                }
            };
            for x in NUMBERS.into_iter().chain([-1.0, 0.5, f64::MAX, f64::NAN]) {
                for y in [UNSEEN, 0.0, 1.0, 2.0, 3.0, 4.0, f64::NAN] {
                    assert_eq!(answer([x, y]), tree.path(&[x, y]).1, "seed {seed}, row [{x}, {y}]");
                }
            }
        }
    }
}
