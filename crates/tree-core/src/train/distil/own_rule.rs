//! Growing on a lesson by a learner's own rule.
//!
//! Its further proposals for a node are the splits that it makes when the columns of its earlier ones are hidden.

use super::frontier::Frontier;
use super::lesson::Lesson;
use super::scope::Scope;
use crate::data::{Sample, Target, TrainSet};
use crate::params::CommonParams;
use crate::train::{Grown, GrowthLimits, Learner, Pruner, Workspace};
use crate::tree::{NodeId, RowsByNode, UnprunedTree};
use crate::{Error, Preset, Result};

/// The whole-number weight of a row of mean weight. The engine is fastest on small ones.
const MEAN_WEIGHT: f64 = 32.0;
/// To a rule that weighs evidence, a taught lesson counts as this many times its real rows.
const TAUGHT_EVIDENCE: f64 = 4.0;

/// The best tree of every size that the search finds. `real` is the sample that the lesson was made from.
pub(super) fn search(
    learner: &dyn Learner,
    lesson: &Lesson,
    scope: &Scope,
    real: &Sample<'_>,
) -> Result<Frontier> {
    let (set, real_rows) = with_hard_labels(lesson);
    let mut common = CommonParams::new(Preset::Default);
    common.seed = learner.common().seed;
    let evidence = if lesson.is_taught { TAUGHT_EVIDENCE } else { 1.0 };
    let sample = Sample::new(&set, set.columns(), &common, scope.cancel.clone())?;
    let sample = sample.counted_as(evidence * real.n_counted_rows());

    // The learner sees only weights, which stand in for the real rows until those are counted.
    let per_row = sample.total_weight() as f64 / lesson.total_weight();
    let least = scope.min_leaf_rows.max(scope.min_leaf_weight).max(if lesson.is_taught { 1.0 } else { 0.0 });
    let mut limits = GrowthLimits::new(&common, &sample);
    limits.features_per_split = GrowthLimits::new(learner.common(), real).features_per_split;
    limits.min_leaf_weight = ((least * per_row) as i64).max(1);
    let unit = (per_row * sample.quantum()).recip();
    Search { learner, lesson, scope, limits, real_rows, unit, workspace: Workspace::default() }
        .explore(&sample, 0)
}

/// The lesson as learners take it, with a weighted copy of each row for each class that it may have; and how many real
/// rows each of those counts as.
fn with_hard_labels(lesson: &Lesson) -> (TrainSet, Vec<f64>) {
    let per_weight = MEAN_WEIGHT * lesson.n_rows() as f64 / lesson.total_weight();
    let (mut rows, mut labels, mut weights, mut real_rows) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for row in 0..lesson.n_rows() {
        let shares = if lesson.has_classes() { lesson.target(row) } else { &[1.0] };
        for (&share, class) in shares.iter().zip(0..) {
            let (weight, real) = (share * lesson.weights[row] * per_weight, share * lesson.real_rows[row]);
            if weight >= 0.5 || (real > 0.0 && weight > 0.0) {
                rows.push(row as u32);
                labels.push(class);
                weights.push(if lesson.is_taught { weight.round().max(1.0) } else { weight });
                real_rows.push(real);
            }
        }
    }
    let (target, n_classes) = match lesson.has_classes() {
        true => (Target::Classes(labels), lesson.n_outputs),
        false => (
            Target::Numbers(
                rows.iter().map(|&row| lesson.in_target_units(lesson.targets[row as usize])).collect(),
            ),
            0,
        ),
    };
    (TrainSet::of_columns(lesson.columns.select(&rows), target, n_classes, weights), real_rows)
}

struct Search<'a> {
    learner: &'a dyn Learner,
    lesson: &'a Lesson,
    scope: &'a Scope,
    limits: GrowthLimits,
    real_rows: Vec<f64>,
    /// What a weight of 1 in a tree's statistics stands for, in rows.
    unit: f64,
    workspace: Workspace,
}

impl Search<'_> {
    fn explore(&mut self, sample: &Sample<'_>, depth: usize) -> Result<Frontier> {
        let (width, levels) = (self.scope.width_at(depth), self.scope.max_depth - depth);
        if width == 1 || levels == 0 {
            let tree = self.grow(sample, levels)?;
            return self.frontier_of(&tree, sample, depth, |_, _| Ok(Frontier::default()));
        }
        let (mut best, mut columns) = (Frontier::default(), sample.columns().clone());
        for _ in 0..width {
            let stump = self.grow(&sample.over(&columns), 1)?;
            let Some(feature) = stump.splits.test(0).and_then(|test| test.features().next()) else { break };
            best = best.or(self.frontier_of(&stump, sample, depth, |search, rows| {
                let mut draws = vec![0; sample.columns().n_rows()];
                rows.iter().for_each(|&row| draws[row as usize] = 1);
                search.explore(&sample.drawn(&draws), depth + 1)
            })?);
            columns = columns.with_constant(feature);
        }
        Ok(best)
    }

    fn grow(&mut self, sample: &Sample<'_>, max_depth: usize) -> Result<UnprunedTree> {
        let limits = GrowthLimits { max_depth, ..self.limits.clone() };
        let Grown::Unpruned(tree) = self.learner.grow(sample, &limits, &mut self.workspace)? else {
            return Err(Error::usage(format!("{} cannot use a teacher or a search", self.learner.spec())));
        };
        let mut pruner = Pruner::new(&tree, |depth, _| depth < max_depth);
        self.learner.cut_back(&mut pruner, sample);
        Ok(pruner.apply().unwrap_or(*tree))
    }

    /// The best subtrees of `tree`, whose root is at `depth`. `below` gives those of the rows in one of its leaves.
    fn frontier_of(
        &mut self,
        tree: &UnprunedTree,
        sample: &Sample<'_>,
        depth: usize,
        below: impl Fn(&mut Self, &[u32]) -> Result<Frontier>,
    ) -> Result<Frontier> {
        let rows = RowsByNode::route(&tree.splits, sample.columns(), sample.rows());
        let (mut frontiers, mut real_rows) =
            (vec![Frontier::default(); tree.n_nodes()], vec![0.0; tree.n_nodes()]);
        for at in (0..tree.n_nodes()).rev() {
            let (own, children) = (rows.of(at as NodeId), tree.children(at as NodeId));
            let range = children.start as usize..children.end as usize;
            let counts =
                own.iter().map(|&row| &self.real_rows[row as usize]).chain(&real_rows[range.clone()]);
            real_rows[at] = counts.sum();
            let Some(test) = tree.splits.test(at as NodeId) else {
                if !own.is_empty() {
                    frontiers[at] = below(self, own)?;
                }
                continue;
            };
            if self.scope.allows(real_rows[at], &real_rows[range.clone()]) {
                let loss = |at: NodeId| self.lesson.loss(tree.stats.of(at)) * self.unit;
                let gain = loss(at as NodeId) - children.map(loss).sum::<f64>();
                frontiers[at] =
                    Frontier::of_split(&test, gain, &frontiers[range], self.scope.max_size - depth);
            }
        }
        Ok(frontiers.swap_remove(0))
    }
}
