//! Small trees that are as accurate as they can be: `teacher` and `search`.
//!
//! | Step | Makes | Where |
//! | --- | --- | --- |
//! | 1. Merge and order the training rows; with a teacher, make more and have it label them | `Lesson` | `lesson`, `synthesis`, `teacher` |
//! | 2. Try splits: the learner's own, or those of greatest gain | `Frontier`: the best tree of every size | `own_rule`, `by_gain` |
//! | 3. Take one tree, refit its nodes and shorten its thresholds | `Draft` | `refit`, `thresholds` |
//! | 4. Count the real rows at each node | `UnprunedTree` | here |

mod bins;
mod by_gain;
mod draft;
mod frontier;
mod lesson;
mod own_rule;
mod refit;
mod scan;
mod scope;
mod synthesis;
mod teacher;
mod thresholds;

use std::sync::Arc;

use crate::data::{Sample, TrainSet};
use crate::params::AutoOr;
use crate::train::validation::Dealer;
use crate::train::{GrowthLimits, Learner, Pruner};
use crate::tree::{AnyTree, NodeId, Router, Tree, UnprunedTree};
use crate::{Result, limits};
use draft::Draft;
use frontier::Frontier;
use lesson::Lesson;
use scope::Scope;
pub(super) use scope::width;

/// The rows that each condition of a taught tree must gain under `prune=auto`: next to none within a budget, and else
/// enough to keep the tree readable.
const PRICE_WITHIN_BUDGET: f64 = 0.02;
const PRICE_WITHOUT_BUDGET: f64 = 0.3;

/// Makes the trees of learners that have the same `teacher` and `search`.
pub(super) struct Distiller<'a> {
    sample: &'a Sample<'a>,
    lesson: Lesson,
    /// The searches made so far, each under the settings that decided it.
    frontiers: Vec<(Vec<String>, Frontier)>,
}

impl<'a> Distiller<'a> {
    pub fn new(
        learner: &dyn Learner,
        set: &TrainSet,
        sample: &'a Sample<'a>,
        dealer: &Dealer<'_>,
    ) -> Result<Self> {
        limits::DISTILLED_CLASSES.check(sample.n_outputs())?;
        let mut lesson = Lesson::of_real_rows(set, sample);
        if let Some(teacher) = teacher::fit(learner, set, sample, dealer)? {
            lesson = synthesis::extend(lesson, &teacher, sample)?;
        }
        Ok(Self { sample, lesson: lesson.with_class_weights(sample.class_factors()), frontiers: Vec::new() })
    }

    /// Whether a teacher was fitted. If not, trees are pruned and given values like any other.
    pub fn has_teacher(&self) -> bool {
        self.lesson.is_taught
    }

    /// The best tree that the search finds within a learner's limits, with the statistics of the real rows.
    pub fn searched_tree(&mut self, learner: &dyn Learner) -> Result<UnprunedTree> {
        let scope = Scope::new(learner, self.sample, &self.lesson);
        let settings = search_settings(learner, &scope);
        let known = self.frontiers.iter().position(|(own, _)| *own == settings);
        let is_by_gain = scope.width > 1 && learner.splits_by_gain();
        if known.is_none() {
            let frontier = match is_by_gain {
                true => by_gain::search(&self.lesson, &scope)?,
                false => own_rule::search(learner, &self.lesson, &scope, self.sample)?,
            };
            self.frontiers.push((settings, frontier));
        }
        let frontier = &self.frontiers[known.unwrap_or(self.frontiers.len() - 1)].1;

        let params = learner.regularisation();
        let noise = self.lesson.noise(frontier.greatest_gain());
        let price = match params.prune {
            _ if !self.has_teacher() => 0.0,
            AutoOr::Fixed(errors) => errors,
            AutoOr::Auto if params.max_size.is_some() => PRICE_WITHIN_BUDGET * noise,
            AutoOr::Auto => PRICE_WITHOUT_BUDGET * noise,
        };
        let splits = frontier.best_tree(params.max_size.unwrap_or(usize::MAX), price);
        let mut draft = Draft::new(&splits, &self.lesson, &scope);
        if is_by_gain {
            refit::refit(&mut draft)?;
        }
        thresholds::shorten(&mut draft, noise)?;
        UnprunedTree::from_splits(draft.splits(), self.sample).map(|tree| self.tidied(learner, tree))
    }

    /// The same tree with the teacher's predictions as its values.
    pub fn taught_tree(&mut self, learner: &dyn Learner) -> Result<Arc<dyn AnyTree>> {
        let tree = self.searched_tree(learner)?;
        let values = self
            .lesson
            .node_values(&tree.splits)
            .into_iter()
            .map(|value| self.lesson.in_target_units(value))
            .collect();
        let (splits, estimates) = tree.into_parts(0.0, self.sample);
        let estimates = estimates.with_taught_values(values);
        let exemplars = learner.exemplars(&splits, &estimates, self.sample)?;
        Ok(Arc::new(Tree::new(splits, estimates.with_exemplars(exemplars))?))
    }

    /// Closes the splits whose branches all say the same, and those that leave too few real rows in a branch, which a
    /// search on a sample of the rows can only estimate.
    fn tidied(&self, learner: &dyn Learner, tree: UnprunedTree) -> UnprunedTree {
        let limits = GrowthLimits::new(learner.common(), self.sample);
        let values = self.lesson.node_values(&tree.splits);
        let value = |at: NodeId| &values[at as usize * self.lesson.n_outputs..][..self.lesson.n_outputs];
        let mut is_leaf = vec![true; tree.splits.nodes().len()];
        for at in (0..is_leaf.len() as NodeId).rev() {
            let first = tree.children(at).start;
            let repeats =
                |child| is_leaf[child as usize] && self.lesson.say_the_same(value(child), value(first));
            let is_small = |child| tree.counted_rows[child as usize] < limits.min_leaf_rows;
            is_leaf[at as usize] = tree.children(at).all(repeats) || tree.children(at).any(is_small);
        }
        let mut pruner = Pruner::new(&tree, |depth, rows| limits.may_split(depth, rows));
        pruner.close_where(|at| is_leaf[at as usize]);
        pruner.apply().unwrap_or(tree)
    }
}

/// All that decides a search. Learners that agree in it take their trees from one frontier.
fn search_settings(learner: &dyn Learner, scope: &Scope) -> Vec<String> {
    let decides = |key: &str| !["max_size", "prune", "shrink", "blend", "threshold", "costs"].contains(&key);
    let settings = learner.full_spec().settings.into_iter().filter(|(key, _)| decides(key));
    settings.map(|(_, value)| value).chain([scope.max_size.to_string()]).collect()
}
