//! One tree as a `CASE` expression.
//!
//! Old SQLite parsers nest only about 15 of them. So each node's most deeply nested branch comes last and continues its
//! parent's list of `WHEN`s, and a chain of any length stays flat.

use tree_core::tree::{AnyTree, Fallback, NodeId, Rule, Test};
use tree_core::{Model, Result};

use super::syntax::{all, any, condition};
use crate::decode::{Clause, merge};

/// Where a branch leads.
#[derive(Clone, Copy)]
enum Target {
    Node(NodeId),
    /// Straight to this node's answer.
    Answer(NodeId),
}

/// A node's branches under their conditions, and the one that takes the remaining rows.
struct Choice {
    branches: Vec<(String, Target)>,
    otherwise: Target,
}

/// A tree's conditions, ready to be written out with any answers.
pub struct Case {
    choices: Vec<Choice>,
}

impl Case {
    pub fn new(model: &Model, tree: &dyn AnyTree) -> Result<Self> {
        let (mut choices, mut nesting) = (Vec::new(), vec![0; tree.n_nodes()]);
        for at in (0..tree.n_nodes() as NodeId).rev() {
            let mut branches = branches(model, tree, at)?;
            let depth =
                |target: Target| if let Target::Node(node) = target { nesting[node as usize] } else { 0 };
            let deepest = (0..branches.len()).max_by_key(|&branch| depth(branches[branch].1));
            let otherwise = deepest.map_or(Target::Answer(at), |branch| branches.remove(branch).1);
            nesting[at as usize] =
                branches.iter().map(|branch| 1 + depth(branch.1)).fold(depth(otherwise), usize::max);
            choices.push(Choice { branches, otherwise });
        }
        choices.reverse();
        Ok(Self { choices })
    }

    /// The expression that gives `answer` for the node where a row stops.
    pub fn write(&self, answer: &dyn Fn(NodeId) -> String) -> String {
        self.write_from(Target::Node(0), answer, "\n    ")
    }

    /// It recurses only as deep as the expression nests, which is the logarithm of the leaves at most.
    fn write_from(&self, mut target: Target, answer: &dyn Fn(NodeId) -> String, indent: &str) -> String {
        let (mut arms, deeper) = (Vec::new(), format!("{indent}  "));
        let otherwise = loop {
            let choice = match target {
                Target::Answer(node) => break answer(node),
                Target::Node(node) => &self.choices[node as usize],
            };
            arms.extend(
                choice.branches.iter().map(|(when, then)| (when, self.write_from(*then, answer, &deeper))),
            );
            target = choice.otherwise;
        };
        while arms.pop_if(|(_, then)| *then == otherwise).is_some() {}
        if arms.is_empty() {
            return otherwise;
        }
        let arms: String =
            arms.into_iter().map(|(when, then)| format!("{indent}WHEN {when} THEN {then}")).collect();
        format!("CASE{arms}{indent}ELSE {otherwise} END")
    }
}

/// Conditions of which every row meets exactly one; none for a leaf.
fn branches(model: &Model, tree: &dyn AnyTree, at: NodeId) -> Result<Vec<(String, Target)>> {
    let Rule::Test(test) = tree.rule(at) else { return Ok(Vec::new()) };
    let (children, sql) =
        (tree.children(at).map(Target::Node), |clause: &Clause| condition(model.schema(), clause));
    if let Test::Multiway(split) = &*test {
        let fallback = Target::Answer(if split.fallback == Fallback::Root { 0 } else { at });
        let all =
            Clause::branches(model, split).zip(children).chain([(Clause::no_branch(model, split), fallback)]);
        return all.map(|(clause, target)| Ok((sql(&clause)?, target))).collect();
    }
    let sides = merge(test.conditions().iter().map(|condition| Clause::of(model, condition)));
    let inside = all(sides.iter().map(sql).collect::<Result<_>>()?);
    let outside = any(sides.iter().map(|side| sql(&side.negated())).collect::<Result<_>>()?);
    Ok([inside, outside].into_iter().zip(children).collect())
}
