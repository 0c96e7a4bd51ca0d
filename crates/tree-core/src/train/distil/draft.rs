//! A tree whose shape is settled, and whose tests may still change.

use std::borrow::Cow;
use std::ops::Range;

use super::lesson::{Lesson, RowScorer};
use super::scope::Scope;
use crate::Result;
use crate::tree::{NodeId, Router, Splits, Test};

pub(super) struct Draft<'a> {
    pub lesson: &'a Lesson,
    scope: &'a Scope,
    tests: Vec<Option<Test>>,
    children: Vec<Range<NodeId>>,
    /// What rows score in each node, by its mean target at the start of the present pass.
    scorers: Vec<RowScorer>,
}

impl<'a> Draft<'a> {
    pub fn new(splits: &Splits, lesson: &'a Lesson, scope: &'a Scope) -> Self {
        let nodes = 0..splits.nodes().len() as NodeId;
        let tests = nodes.clone().map(|at| splits.test(at).map(Cow::into_owned)).collect();
        let children = nodes.map(|at| splits.children(at)).collect();
        Self { lesson, scope, tests, children, scorers: Vec::new() }
    }

    pub fn splits(&self) -> Splits {
        let mut splits = Splits::default();
        self.tests.iter().for_each(|test| splits.push(test.clone()));
        splits
    }

    /// Top down, lets `revise` replace each two-way test, given the node and its rows. A replacement stands if the
    /// limits on rows still hold below it. Returns whether any did.
    pub fn revise_tests(
        &mut self,
        mut revise: impl FnMut(&Self, NodeId, &Test, &[u32]) -> Option<Test>,
    ) -> Result<bool> {
        let values = self.lesson.node_values(&self.splits());
        self.scorers =
            values.chunks_exact(self.lesson.n_outputs).map(|own| self.lesson.row_scorer(own)).collect();
        let (mut pending, mut has_changed) = (vec![(0, self.lesson.all_rows())], false);
        while let Some((at, rows)) = pending.pop() {
            self.scope.cancel.check()?;
            let Some(old) = self.tests[at as usize].clone() else { continue };
            if !old.conditions().is_empty()
                && let Some(new) = revise(self, at, &old, &rows).filter(|new| *new != old)
            {
                self.tests[at as usize] = Some(new);
                if self.keeps_limits(at, &rows) {
                    has_changed = true;
                } else {
                    self.tests[at as usize] = Some(old);
                }
            }
            let children = self.children[at as usize].clone();
            let mut parts = vec![Vec::new(); children.len()];
            for row in rows {
                if let Some(child) = self.step(at, row) {
                    parts[(child - children.start) as usize].push(row);
                }
            }
            pending.extend(children.zip(parts));
        }
        Ok(has_changed)
    }

    /// How much more a row scores in a node's first subtree than in its second.
    pub fn preference(&self, at: NodeId, row: u32) -> f64 {
        let score =
            |child: NodeId| self.scorers[self.leaf(child, row)].score(self.lesson.target(row as usize));
        let first = self.children[at as usize].start;
        self.lesson.weights[row as usize] * (score(first) - score(first + 1))
    }

    #[inline]
    fn step(&self, at: NodeId, row: u32) -> Option<NodeId> {
        let cell = |feature: usize| self.lesson.columns.get(feature).value(row as usize);
        Some(self.children[at as usize].start + self.tests[at as usize].as_ref()?.branch(cell)? as NodeId)
    }

    #[inline]
    fn leaf(&self, mut at: NodeId, row: u32) -> usize {
        while let Some(child) = self.step(at, row) {
            at = child;
        }
        at as usize
    }

    /// Whether every split from `top` down has the rows and the weight that it needs.
    fn keeps_limits(&self, top: NodeId, rows: &[u32]) -> bool {
        let (mut real_rows, mut weights) = (vec![0.0; self.tests.len()], vec![0.0; self.tests.len()]);
        let matters =
            |row: &&u32| self.scope.min_leaf_weight > 0.0 || self.lesson.real_rows[**row as usize] > 0.0;
        for &row in rows.iter().filter(matters) {
            let leaf = self.leaf(top, row);
            real_rows[leaf] += self.lesson.real_rows[row as usize];
            weights[leaf] += self.lesson.weights[row as usize];
        }
        let (mut subtree, mut listed) = (vec![top], 0);
        while let Some(&at) = subtree.get(listed) {
            subtree.extend(self.children[at as usize].clone());
            listed += 1;
        }
        subtree.into_iter().rev().map(|at| at as usize).filter(|&at| self.tests[at].is_some()).all(|at| {
            let children = self.children[at].start as usize..self.children[at].end as usize;
            real_rows[at] += real_rows[children.clone()].iter().sum::<f64>();
            weights[at] += weights[children.clone()].iter().sum::<f64>();
            self.scope.allows(real_rows[at], &real_rows[children.clone()])
                && weights[children].iter().all(|&weight| weight >= self.scope.min_leaf_weight)
        })
    }
}
